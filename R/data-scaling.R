# The solver works on standardised data. Centring needs an intercept to absorb it.

# x[, j] would make a string of every row's name.
column_of <- function(x, j) if (nrow(x) > 0) x[((j - 1) * nrow(x) + 1):(j * nrow(x))] else numeric()

# R cannot see the solver's memory, so it would let the temporaries of a large `x` pile up beside
# it.
release_temporaries <- function(x) {
  if (length(x) > 5e6) {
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

learn_scaling <- function(sample, intercept, enabled) {
  x <- sample$x
  scaling <- list(
    x_centre = numeric(ncol(x)), x_scale = rep(1, ncol(x)), y_centre = 0, y_scale = 1
  )
  if (enabled) {
    for (j in setdiff(seq_len(ncol(x)), if (intercept) 1)) {
      moments <- centre_and_scale(column_of(x, j), sample$weights, intercept)
      release_temporaries(x)
      scaling$x_centre[j] <- moments[["centre"]]
      scaling$x_scale[j] <- moments[["scale"]]
    }
    scaling[c("y_centre", "y_scale")] <- response_scaling(sample, intercept)
  }
  scaling
}

# A link needs no scale. Counts are centred on the log of their overall rate.
response_scaling <- function(sample, intercept) {
  if (is.null(sample$offset)) {
    moments <- centre_and_scale(sample$y, sample$weights, intercept)
    return(list(moments[["centre"]], if (moments[["scale"]] > 0) moments[["scale"]] else 1))
  }
  if (!intercept || ncol(sample$y) > 1) {
    return(list(0, 1))
  }
  highest <- max(sample$offset)
  exposure <- sum(sample$weights * exp(sample$offset - highest))
  list(log(sum(sample$weights * sample$y) / exposure) - highest, 1)
}

standardise <- function(sample, scaling) {
  x <- unname(sample$x)
  for (j in seq_len(ncol(x))) {
    x[, j] <- (x[, j] - scaling$x_centre[j]) / scaling$x_scale[j]
    release_temporaries(x)
  }
  sample$x <- x
  if (is.null(sample$offset)) {
    sample$y <- (sample$y - scaling$y_centre) / scaling$y_scale
  } else {
    sample$offset <- sample$offset + scaling$y_centre
  }
  sample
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
