# What the holes might have held. The draws are a fixed design, and so the same at every call.

# Normal scores with a row for each draw, in mirrored pairs. As many columns as can be are
# uncorrelated, which makes the variance of a linear function of them exact.
normal_design <- keeping_latest(function(width) {
  half <- fill_rules$draws / 2
  # The fractional parts of i^2 sqrt(k + pi) scatter like random numbers.
  shares <- outer(seq_len(half)^2, sqrt(seq_len(width) + pi)) %% 1
  ranks <- matrix(apply(shares, 2, rank), half)
  scores <- qnorm(0.5 + (ranks - 0.5) / (2 * half)) * ifelse((1000 * shares) %% 1 < 0.5, -1, 1)
  first <- seq_len(min(width, half))
  scores[, first] <- qr.Q(qr(scores[, first, drop = FALSE]))
  scores <- t(t(scores) / sqrt(colMeans(scores^2)))
  rbind(scores, -scores)
})

# A function of some draws' numbers: a copy of the `variables` for each, one below the other, with
# that draw in the holes.
hole_drawer <- function(filler, variables) {
  z <- encode_variables(filler$codes, variables)
  guess <- hole_guesser(filler, z)
  patterns <- hole_patterns(is.na(z))
  design <- normal_design(max(rowSums(is.na(z)), 1))
  precisions <- precision_diagonal(filler$gaussian)
  drawn <- lapply(patterns, function(pattern) {
    values <- draw_pattern(filler, pattern, guess(pattern), design, precisions)
    keep_possible(filler, z, pattern, values)
  })
  n <- nrow(z)
  function(draws) {
    copies <- rep(seq_len(n), length(draws))
    z <- z[copies, , drop = FALSE]
    for (k in seq_along(patterns)) {
      rows <- patterns[[k]]$rows
      z[outer(rows, n * (seq_along(draws) - 1), `+`), patterns[[k]]$columns] <-
        drawn[[k]][outer(seq_along(rows), length(rows) * (draws - 1), `+`), ]
    }
    decode_holes(filler$codes, variable_rows(variables, copies), z)
  }
}

# The rows of a pattern for each draw in turn. A column's `excess` was measured with the other
# inputs known, so it rescales only that part of the variance, 1 / K_jj.
draw_pattern <- function(filler, pattern, guessed, design, precisions) {
  codes <- filler$codes
  j <- pattern$columns
  normals <- design[, seq_along(j), drop = FALSE]
  variances <- diag(guessed$covariance)
  scales <- sqrt(pmax(1 + (filler$excess[j] - 1) / (precisions[j] * variances), 0))
  errors <- t(t(normals %*% chol(guessed$covariance)) * scales)
  n <- length(pattern$rows)
  draws <- rep(seq_len(nrow(design)), each = n)
  expected <- guessed$values[rep(seq_len(n), nrow(design)), , drop = FALSE]
  values <- expected + errors[draws, , drop = FALSE]
  for (owner in unique(codes$owner[j][is_dummy(codes)[j]])) {
    k <- which(codes$owner[j] == owner)
    chances <- t(t(expected[, k, drop = FALSE]) * codes$scale[j[k]] + codes$centre[j[k]])
    quantiles <- ((rank(normals[, k[1]]) - 0.5) / nrow(design))[draws]
    dummies <- outer(draw_level(chances, quantiles), seq_along(k), `==`)
    values[, k] <- t((t(dummies) - codes$centre[j[k]]) / codes$scale[j[k]])
  }
  values
}

# For each row of `chances`, the level at that quantile.
draw_level <- function(chances, quantiles) {
  sums <- pmax(chances, 0) %*% upper.tri(diag(ncol(chances)), diag = TRUE)
  1 + rowSums(sums < quantiles * sums[, ncol(sums)])
}
