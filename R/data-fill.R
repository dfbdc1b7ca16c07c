# A filler foretells some inputs of a row from its others, and says how unsure it is. It sees no
# response, and draws no random number.

fill_rules <- list(
  most_levels = 30, # a rarer level is never the likeliest
  few_columns = 50, # with more, a whole covariance is slow and neighbours are all equally far
  most_rows = c(few = 2000, many = 400), # enough to learn from
  ridges = c(1e-4, 1e-3, 0.003, 0.01, 0.03, 0.1, 0.2, 0.4, 0.7, 1),
  ranks = c(0:4, 6, 8, 12, 16, 24, 32),
  most_sweeps = 15,
  settled = 0.02, # standard deviations that a sweep moves the guesses, far less than their error
  least_freedom = 0.1, # longer steps overshoot, since all the rows move at once
  most_donors = 500,
  powers = c(1, 2, 4), # from a wide neighbourhood to nearly the nearest row alone
  least_gap = 1e-3, # rows within a thirtieth of a standard deviation count alike
  spare_rows = 5, # complete rows beyond the number of columns, to believe in an exact relation
  draws = 32
)

# The `codes`, the `gaussian`, any `neighbours` and exact `relations`, and for each column the
# `excess` of its real error variance over the Gaussian's.
learn_filler <- function(variables, categories, logged) {
  codes <- learn_codes(variables, categories, logged)
  few <- length(codes$owner) <= fill_rules$few_columns
  most <- fill_rules$most_rows[[if (few) "few" else "many"]]
  z <- encode_variables(codes, variable_rows(variables, evenly(seq_len(nrow(variables)), most)))
  holes <- is.na(z)
  blocks <- cumsum(!(is_dummy(codes) & duplicated(codes$owner)))
  learnt <- learn_gaussian(z, blocks)
  cells <- cell_errors(learnt$gaussian, learnt$centred, blocks)
  neighbours <- if (few && max(blocks) > 1) {
    learn_neighbours(learnt$centred, holes, cells$errors, blocks)
  }
  list(
    codes = codes, gaussian = learnt$gaussian[c("mean", "psi", "v")], neighbours = neighbours,
    excess = error_excess(learnt, cells, holes) * (neighbours$left %||% 1),
    relations = exact_relations(z, !is_dummy(codes))
  )
}

# A score has the variance K_jj, less (K C K)_jj in a row with holes. A column that few rows have
# gives each of them the more leverage.
error_excess <- function(learnt, cells, holes) {
  gaussian <- learnt$gaussian
  n <- nrow(holes)
  counts <- colSums(!holes)
  precisions <- precision_diagonal(gaussian)
  expected <- counts * precisions
  if (is.matrix(learnt$unsure)) {
    k <- diag(1 / gaussian$psi, ncol(holes)) - tcrossprod(gaussian$v)
    expected <- n * precisions - rowSums((k %*% learnt$unsure) * k)
  }
  grow <- 1 + (cells$grow - 1) * rep(n / pmax(counts, 1), each = n)
  excess <- colSums((cells$errors * grow * !holes)^2) * precisions^2 / expected
  ifelse(counts > 1 & is.finite(excess) & excess >= 0, excess, 1)
}

# The constant_combinations() of the complete rows, such as a mixture's sum.
exact_relations <- function(z, numeric) {
  x <- z[complete.cases(z[, numeric, drop = FALSE]), , drop = FALSE]
  columns <- if (nrow(x) > 0) Filter(function(j) has_three_values(x[, j]), which(numeric))
  relations <- constant_combinations(x[, columns, drop = FALSE], 1e-9, fill_rules$spare_rows)
  if (!is.null(relations)) {
    normals <- matrix(0, ncol(z), length(relations$constants))
    normals[columns, ] <- relations$normals
    replace(relations, "normals", list(normals))
  }
}

# The variables, with no hole left in those that the filler knows.
fill_variables <- function(filler, variables) {
  z <- encode_variables(filler$codes, variables)
  guess <- hole_guesser(filler, z)
  for (pattern in hole_patterns(is.na(z))) {
    guessed <- guess(pattern)
    z[pattern$rows, pattern$columns] <- keep_possible(filler, z, pattern, guessed$values)
  }
  decode_holes(filler$codes, variables, z)
}

# A function of a pattern of `z`: the `values` expected in its holes, and their `covariance` C.
hole_guesser <- function(filler, z) {
  gaussian <- filler$gaussian
  neighbours <- filler$neighbours
  centred <- t(t(z) - gaussian$mean)
  scores <- gaussian_scores(gaussian, replace(centred, is.na(z), 0))
  donors <- if (!is.null(neighbours)) gaussian_scores(gaussian, neighbours$donors)
  function(pattern) {
    j <- pattern$columns
    covariance <- hole_covariance(gaussian, j)
    values <- -scores[pattern$rows, j, drop = FALSE] %*% covariance
    if (any(neighbours$trust[j] > 0)) {
      values <- values + neighbours_correction(
        neighbours, centred[pattern$rows, , drop = FALSE], j,
        donors[, j, drop = FALSE] %*% covariance
      )
    }
    list(values = t(t(values) + gaussian$mean[j]), covariance = covariance)
  }
}

# The `values` for the holes of a pattern, within the range of the data and keeping their exact
# relations, which win where the two conflict. The values may be for several copies of the rows.
keep_possible <- function(filler, z, pattern, values) {
  codes <- filler$codes
  j <- pattern$columns
  limits <- (t(codes$limits[, j, drop = FALSE]) - codes$centre[j]) / codes$scale[j]
  clamp <- function(values) t(pmin(pmax(t(values), limits[, 1]), limits[, 2]))
  normals <- filler$relations$normals
  if (is.null(normals) || !any(abs(normals[j, ]) > 1e-6)) {
    return(clamp(values))
  }
  rest <- z[rep_len(pattern$rows, nrow(values)), -j, drop = FALSE] %*% normals[-j, , drop = FALSE]
  targets <- t(filler$relations$constants - t(rest))
  parts <- svd(normals[j, , drop = FALSE])
  kept <- parts$d > 1e-6
  inverse <- parts$v[, kept, drop = FALSE] %*% (t(parts$u[, kept, drop = FALSE]) / parts$d[kept])
  # Projections on two convex sets, in turn, lead to a point of both.
  for (turn in 1:40) {
    values <- clamp(values)
    values <- values + (targets - values %*% normals[j, , drop = FALSE]) %*% inverse
    if (all(abs(clamp(values) - values) < 1e-12)) {
      return(clamp(values))
    }
  }
  values
}

# For each of the `variables` that it was learnt from, the share of its variance that the filler
# foretells from all the others.
explained_by_others <- function(filler, variables) {
  codes <- filler$codes
  z <- encode_variables(codes, variables)
  errors <- filler$excess / precision_diagonal(filler$gaussian)
  unexplained <- rowsum(errors, codes$owner) / rowsum(colMeans(z^2, na.rm = TRUE), codes$owner)
  setNames(pmax(1 - c(unexplained), 0, na.rm = TRUE), codes$names)
}
