# Inputs lie in clusters and on curves, which a Gaussian cannot follow. Its errors are then alike in
# rows that are alike, so a hole is corrected by the errors of its neighbours among the `donors`.

# The mean squared gap from each row of `z` to each donor, over the cells that the row has.
donor_gaps <- function(z, donors) {
  known <- !is.na(z)
  z[!known] <- 0
  sums <- rowSums(z^2) - 2 * tcrossprod(z, donors) + tcrossprod(known, donors^2)
  pmax(sums, 0) / pmax(rowSums(known), 1) + fill_rules$least_gap
}

# The mean of `errors`, a row for each donor, with weights that fall as a `power` of the gaps.
neighbours_mean <- function(gaps, errors, power) {
  weights <- (1 / gaps)^power
  (weights %*% errors) / pmax(rowSums(weights), .Machine$double.xmin)
}

# The distinct `donors` with their `holes`, and for each column the `power` and the `trust` in the
# neighbours' error that do best when each donor is left out. `left` is the share of the Gaussian's
# squared error that then remains. NULL if no column gains.
learn_neighbours <- function(centred, holes, errors, blocks) {
  rows <- evenly(which(!duplicated(replace(centred, holes, NA))), fill_rules$most_donors)
  donors <- centred[rows, , drop = FALSE]
  holes <- holes[rows, , drop = FALSE]
  errors <- errors[rows, , drop = FALSE]
  tuned <- vapply(split(seq_along(blocks), blocks), function(j) {
    known <- !holes[, j[1]]
    if (sum(known) < thresholds$least_rows) {
      return(c(power = 1, trust = 0, left = 1))
    }
    others <- donors[known, -j, drop = FALSE]
    gaps <- donor_gaps(replace(others, holes[known, -j, drop = FALSE], NA), others)
    diag(gaps) <- Inf
    tune_neighbours(gaps, errors[known, j, drop = FALSE])
  }, numeric(3))[, blocks, drop = FALSE]
  if (any(tuned[2, ] > 0)) {
    list(
      donors = donors, holes = holes, power = unname(tuned[1, ]), trust = unname(tuned[2, ]),
      left = unname(tuned[3, ])
    )
  }
}

# The trust is the slope of the errors on their neighbours', less what chance would give it.
tune_neighbours <- function(gaps, errors) {
  tried <- vapply(fill_rules$powers, function(power) {
    guesses <- neighbours_mean(gaps, errors, power)
    slope <- sum(guesses * errors) / sum(guesses^2)
    variance <- sum(rowSums(guesses * (errors - slope * guesses))^2) / sum(guesses^2)^2
    trust <- if (isTRUE(slope > 0)) min(max(slope - 4 * variance / slope, 0), 1) else 0
    left <- if (trust > 0) sum((errors - trust * guesses)^2) / sum(errors^2) else 1
    c(power = power, trust = trust, left = left)
  }, numeric(3))
  tried[, which.min(tried["left", ])]
}

# What to add to the Gaussian's guesses at the `columns` that the `centred` rows lack. `errors` are
# the donors' own, had they lacked the same. A donor that does lack a column has no say in it, so a
# training row never corrects itself.
neighbours_correction <- function(neighbours, centred, columns, errors) {
  gaps <- donor_gaps(centred[, -columns, drop = FALSE], neighbours$donors[, -columns, drop = FALSE])
  correction <- matrix(0, nrow(centred), length(columns))
  for (k in which(neighbours$trust[columns] > 0)) {
    j <- columns[k]
    known <- !neighbours$holes[, j]
    correction[, k] <- neighbours$trust[j] *
      neighbours_mean(gaps[, known, drop = FALSE], errors[known, k], neighbours$power[j])
  }
  correction
}
