# Linear relations among columns, such as the constant sum of a mixture's parts.

# The columns that earlier ones do not explain, in lm()'s order of preference. lm()'s tolerance,
# 1e-7, would drop columns that are merely ill-conditioned; the default allows only for rounding.
independent_columns <- function(x, weights, tolerance = 1e-10) {
  engine_independent_columns(x, weights, tolerance)
}

# Weights N for which x N = 0, with a column for each of the `dependent` columns of x. That one has
# the weight 1, and only those that are `kept` explain it.
column_relations <- function(x, kept, dependent = which(!kept)) {
  force(dependent)
  weights <- matrix(0, ncol(x), length(dependent))
  # On a sample of the rows, a rare dummy may be 0 throughout.
  kept[kept] <- independent_columns(x[, kept, drop = FALSE], rep(1, nrow(x)), 1e-14)
  weights[kept, ] <- -qr.coef(qr(x[, kept, drop = FALSE], tol = 0), x[, dependent, drop = FALSE])
  replace(weights, cbind(dependent, seq_along(dependent)), 1)
}

# The relations x N = c that hold to within `tolerance` standard deviations: the `normals` N and the
# `constants` c. NULL if there are none, or if the rows are too few to leave any `spare`.
constant_combinations <- function(x, tolerance, spare = 2) {
  if (ncol(x) < 2 || max(number_settings(x)) < ncol(x) + spare) {
    return(NULL)
  }
  # Rounding is least beside the column that varies most, so that is the one to be explained.
  order <- order(apply(x, 2, sd))
  z <- scale(x[, order])
  kept <- independent_columns(z, rep(1, nrow(z)), tolerance)
  if (!all(kept)) {
    weights <- column_relations(z, kept)
    weights[abs(weights) < tolerance^2 + 1e-10] <- 0
    normals <- (weights / attr(z, "scaled:scale"))[order(order), , drop = FALSE]
    list(normals = normals, constants = drop(colMeans(x) %*% normals))
  }
}

# The columns of `x` that a relation's `normal` adds up with equal weights, or NULL unless their sum
# is positive, and constant to within `tolerance` of their largest standard deviation.
mixture_parts <- function(normal, x, tolerance) {
  spreads <- apply(x, 2, sd)
  largest <- which.max(abs(normal) * spreads)
  parts <- which(abs(normal / normal[largest] - 1) < 0.5 & spreads > 0)
  totals <- rowSums(x[, parts, drop = FALSE])
  if (totals[1] > 0 && sd(totals) < tolerance * spreads[largest]) unname(parts)
}
