# The coded inputs as one Gaussian, learnt by EM from rows with holes. It has a `mean`, and its
# precision is K = diag(1 / psi) - V V'. Given the rest of a row, its holes m have the covariance
# C = (K_mm)^-1, and any guess at them is corrected by -C g_m, where g = K z are the row's scores.

gaussian_scores <- function(gaussian, centred) {
  t(t(centred) / gaussian$psi) - tcrossprod(centred %*% gaussian$v, gaussian$v)
}

precision_diagonal <- function(gaussian) 1 / gaussian$psi - rowSums(gaussian$v^2)

# C for those columns. Woodbury's identity serves where they outnumber the components.
hole_covariance <- function(gaussian, columns) {
  psi <- gaussian$psi[columns]
  v <- gaussian$v[columns, , drop = FALSE]
  m <- length(columns)
  if (ncol(v) == 0) {
    diag(psi, m)
  } else if (m <= ncol(v)) {
    chol2inv(chol(diag(1 / psi, m) - tcrossprod(v)))
  } else {
    inner <- chol(diag(ncol(v)) - crossprod(sqrt(psi) * v))
    diag(psi, m) + crossprod(backsolve(inner, t(psi * v), transpose = TRUE))
  }
}

# The `rows` that lack the same `columns`, for each such pattern.
hole_patterns <- function(holes) {
  cells <- which(t(holes), arr.ind = TRUE, useNames = FALSE)
  columns <- split(cells[, 1], cells[, 2])
  keys <- vapply(columns, paste, "", collapse = " ")
  # A long run of rows is cut, to bound the memory that its distances take.
  groups <- split(seq_along(keys), paste(match(keys, keys), seq_along(keys) %/% 5000))
  rows <- as.integer(names(columns))
  lapply(unname(groups), function(own) list(rows = rows[own], columns = columns[[own[1]]]))
}

# The covariance diag(psi) + root root'.
factored_gaussian <- function(root, psi) {
  if (ncol(root) == 0) {
    return(list(psi = psi, v = root))
  }
  inner <- chol(diag(ncol(root)) + crossprod(root / sqrt(psi)))
  list(psi = psi, v = t(backsolve(inner, t(root / psi), transpose = TRUE)))
}

# Candidates, each with the `leverages` of the rows and the `share` of one row in the covariance.
# Few columns shrink their covariance towards I, by at least a row's worth. `unsure` is the sum of
# the rows' C.
ridge_gaussians <- function(centred, unsure) {
  n <- nrow(centred)
  spectrum <- eigen((crossprod(centred) + unsure) / n, symmetric = TRUE)
  values <- pmax(spectrum$values, 0)
  squares <- (centred %*% spectrum$vectors)^2
  lapply(unique(pmax(fill_rules$ridges, 1 / n)), function(ridge) {
    variances <- (1 - ridge) * values + ridge
    share <- (1 - ridge) / n
    list(
      psi = rep(ridge, ncol(centred)),
      v = t(t(spectrum$vectors) * sqrt(pmax(1 / ridge - 1 / variances, 0))),
      share = share, leverages = 1 / n + share * drop(squares %*% (1 / variances))
    )
  })
}

# Many columns keep their leading components, and what those leave of each column's variance.
component_gaussians <- function(centred, unsure) {
  n <- nrow(centred)
  spectrum <- eigen(tcrossprod(centred), symmetric = TRUE)
  most <- min(sum(spectrum$values > 1e-10 * spectrum$values[1]), n / 2)
  ranks <- fill_rules$ranks[fill_rules$ranks <= most]
  scores <- spectrum$vectors[, seq_len(max(ranks)), drop = FALSE]
  loadings <- crossprod(centred, scores) / sqrt(n)
  variances <- (colSums(centred^2) + unsure) / n
  lapply(ranks, function(rank) {
    root <- loadings[, seq_len(rank), drop = FALSE]
    psi <- pmax(variances - rowSums(root^2), min(fill_rules$ridges))
    c(factored_gaussian(root, psi), list(
      share = 0, leverages = 1 / n + rowSums(scores[, seq_len(rank), drop = FALSE]^2)
    ))
  })
}

# The `errors` of foretelling each variable of a row from its others, and by how much they would
# `grow` if the Gaussian had not seen the row. The dummies of a category are foretold together.
cell_errors <- function(gaussian, centred, owner) {
  scores <- gaussian_scores(gaussian, centred)
  errors <- t(t(scores) / precision_diagonal(gaussian))
  own <- errors * scores
  for (k in unique(owner[duplicated(owner)])) {
    j <- which(owner == k)
    errors[, j] <- scores[, j] %*% hole_covariance(gaussian, j)
    own[, j] <- rowSums(errors[, j, drop = FALSE] * scores[, j, drop = FALSE])
  }
  list(errors = errors, grow = 1 / pmax(1 - gaussian$leverages + gaussian$share * own, 1e-8))
}

# The `gaussian`, the rows as it has filled them, `centred`, and the sum of their C as `unsure`, of
# which many columns keep only the diagonal. Each sweep takes the candidate that best foretells the
# known cells. `blocks` numbers the columns, alike for those that are always missing together.
learn_gaussian <- function(z, blocks) {
  holes <- is.na(z)
  patterns <- hole_patterns(holes)
  few <- ncol(z) <= fill_rules$few_columns
  z[holes] <- 0
  unsure <- if (few) diag(colSums(holes) * colMeans(z^2), ncol(z)) else colSums(holes)
  for (sweep in seq_len(fill_rules$most_sweeps)) {
    mean <- colMeans(z)
    centred <- t(t(z) - mean)
    candidates <- (if (few) ridge_gaussians else component_gaussians)(centred, unsure)
    losses <- vapply(candidates, function(gaussian) {
      cells <- cell_errors(gaussian, centred, blocks)
      sum((cells$errors * cells$grow)[!holes]^2)
    }, 0)
    gaussian <- c(candidates[[which.min(losses)]], list(mean = mean))
    expected <- expect_holes(gaussian, centred, patterns, 0 * unsure)
    unsure <- expected$unsure
    z <- z + expected$steps
    if (sum(expected$steps^2) <= fill_rules$settled^2 * sum(holes)) break
  }
  list(gaussian = gaussian, centred = centred, unsure = unsure)
}

# The E step. A row's guesses are part of the Gaussian, which therefore holds on to them. Dividing
# the step by one less the row's leverage gives the guess that the other rows would make.
expect_holes <- function(gaussian, centred, patterns, unsure) {
  scores <- gaussian_scores(gaussian, centred)
  steps <- 0 * centred
  for (pattern in patterns) {
    rows <- pattern$rows
    j <- pattern$columns
    covariance <- hole_covariance(gaussian, j)
    own <- scores[rows, j, drop = FALSE]
    errors <- own %*% covariance
    freedom <- 1 - gaussian$leverages[rows] + gaussian$share * rowSums(errors * own)
    steps[rows, j] <- -errors / pmax(freedom, fill_rules$least_freedom)
    if (is.matrix(unsure)) {
      unsure[j, j] <- unsure[j, j] + length(rows) * covariance
    } else {
      unsure[j] <- unsure[j] + length(rows) * diag(covariance)
    }
  }
  list(steps = steps, unsure = unsure)
}
