# The solver works on standardised data. Centring needs an intercept to absorb it.

# R cannot see the solver's memory, so it would let the temporaries of a large `x` pile up beside
# it. Short columns leave too little to be worth a collection each.
release_temporaries <- function(x) {
  if (length(x) > 5e6 && NROW(x) > 1e5) {
    gc(full = FALSE)
  }
}

# Weighted mean and standard deviation; equal weights give mean() and sd().
centre_and_scale <- function(values, weights, centred) {
  shares <- weights / sum(weights)
  centre <- if (centred) sum(shares * values) else 0
  deviations <- values - centre
  largest <- max(abs(deviations))
  # What varies only by rounding is constant.
  if (largest <= 4 * .Machine$double.eps * abs(centre)) {
    return(c(centre = centre, scale = 0))
  }
  n <- length(values)
  c(
    centre = centre,
    scale = largest * sqrt(sum(shares * (deviations / largest)^2) * n / max(n - 1, 1))
  )
}

no_scaling <- function(n_columns) {
  list(x_centre = numeric(n_columns), x_scale = rep(1, n_columns), y_centre = 0, y_scale = 1)
}

# The likelihood supplies the `response`'s centre and scale.
learn_scaling <- function(x, weights, intercept, response) {
  scaling <- no_scaling(ncol(x))
  for (j in setdiff(seq_len(ncol(x)), if (intercept) 1)) {
    moments <- centre_and_scale(column_of(x, j), weights, intercept)
    release_temporaries(x)
    scaling$x_centre[j] <- moments[["centre"]]
    scaling$x_scale[j] <- moments[["scale"]]
  }
  replace(scaling, c("y_centre", "y_scale"), response)
}

standardise_inputs <- function(x, scaling) {
  x <- unname(x)
  for (j in seq_len(ncol(x))) {
    x[, j] <- (x[, j] - scaling$x_centre[j]) / scaling$x_scale[j]
    release_temporaries(x)
  }
  x
}

# Beyond these magnitudes, variances and covariances overflow or underflow.
check_magnitudes <- function(columns, names) {
  for (j in seq_along(names)) {
    largest <- max(abs(column_of(columns, j)))
    if (largest > 1e75 || (largest > 0 && largest < 1e-75)) {
      levnet_abort("magnitude", c(
        "{.var {names[j]}} is of order {format(largest, digits = 1)}, outside 1e-75 to 1e75.",
        i = "Express it in other units."
      ))
    }
  }
}
