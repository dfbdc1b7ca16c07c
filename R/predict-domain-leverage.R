# The domain's test of leverage. In the linear model of the inputs, a row's leverage is that of its
# categories plus the squared Mahalanobis distance of its numbers `z` from their means in those
# categories, over N. Only the second part is used, since a rare category makes the first 1.
# `codes` has the level of each row, for each factor.

learn_leverage <- function(z, codes) {
  leverage <- category_means(z, c(list(rep(1L, nrow(z))), codes))
  if (ncol(z) == 0) {
    return(leverage)
  }
  deviations <- category_deviations(leverage, z, codes)
  spectrum <- eigen(crossprod(deviations) / nrow(z), symmetric = TRUE)
  variances <- pmax(spectrum$values, 0) + domain_rules$resolution^2
  leverage$root <- spectrum$vectors / rep(sqrt(variances), each = ncol(z))
  # A row pulls the cloud towards itself, and a new one has not: h becomes h / (1 - h).
  dimension <- sum(spectrum$values / variances)
  free <- max(nrow(z) - leverage$rank - dimension, 1) / nrow(z)
  farthest <- max(squared_lengths(deviations, leverage$root), 1)
  c(leverage, list(radius = domain_rules$margin * sqrt(farthest / free)))
}

# The regression of z on indicators of the levels, by its normal equations, which are only counts.
# The data say nothing of a row whose indicators have a part in their `null` space.
category_means <- function(z, codes) {
  sizes <- vapply(codes, max, 0L, 1L)
  counts <- do.call(rbind, Map(function(a, n_a) {
    count <- function(b, n_b) matrix(tabulate(a + n_a * (b - 1L), n_a * n_b), n_a)
    do.call(cbind, Map(count, codes, sizes))
  }, codes, sizes))
  spectrum <- eigen(counts, symmetric = TRUE)
  seen <- spectrum$values > 1e-12 * spectrum$values[1]
  basis <- spectrum$vectors[, seen, drop = FALSE]
  sums <- do.call(rbind, c(list(colSums(z)), lapply(codes[-1], rowsum, x = z)))
  list(
    starts = cumsum(sizes), rank = sum(seen), null = spectrum$vectors[, !seen, drop = FALSE],
    effects = basis %*% (crossprod(basis, sums) / spectrum$values[seen])
  )
}

# For each row, the sum of the `effects` of the intercept and of its levels.
add_effects <- function(effects, starts, codes) {
  sum <- effects[1]
  for (k in seq_along(codes)) {
    sum <- sum + effects[starts[k] + codes[[k]]]
  }
  sum
}

category_deviations <- function(leverage, z, codes) {
  for (j in seq_len(ncol(z))) {
    z[, j] <- z[, j] - add_effects(leverage$effects[, j], leverage$starts, codes)
    release_temporaries(z)
  }
  z
}

squared_lengths <- function(rows, root) rowSums((rows %*% root)^2)

# With a `ridge` r, the inverse of the covariance is (I - root root') / r.
squared_distances <- function(leverage, deviations) {
  along <- squared_lengths(deviations, leverage$root)
  if (is.null(leverage$ridge)) along else pmax(rowSums(deviations^2) - along, 0) / leverage$ridge
}

# Categories that are new together have no distance, and are at least twice as far as the edge.
leverage_ratios <- function(leverage, z, codes) {
  new_level <- Reduce(`|`, lapply(codes, is.na), FALSE)
  codes <- if (!isTRUE(leverage$crowded)) codes
  # One generic direction stands for the whole null space.
  direction <- leverage$null %*% generic_weights(ncol(leverage$null))
  unknown <- abs(add_effects(direction, leverage$starts, codes))
  ratios <- if (ncol(z) > 0) {
    sqrt(squared_distances(leverage, category_deviations(leverage, z, codes))) / leverage$radius
  }
  pmax.int(ratios %||% numeric(nrow(z)), 2 * (new_level | unknown > 1e-6), na.rm = TRUE)
}

# No sum of whole multiples of these is 0.
generic_weights <- function(n) 2 + sin(seq_len(n))
