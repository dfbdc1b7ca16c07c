# A combination of columns this much shorter than they are may be only their error.
derivative_inaccuracy <- 1e-9

# The derivative of values(theta) in theta[j], to about ten digits.
#
# The size of a parameter says little about the scale on which the model varies with it (a peak at
# 1e6 may be 1 wide), so the step adapts. It grows while the change is lost in rounding, and shrinks
# until differences over h and h / 2 agree. Richardson's extrapolation then cancels their error.
numerical_derivative <- function(values, theta, j) {
  centre <- values(theta)
  rows <- is.finite(centre)
  norm <- function(x) sqrt(sum(x[rows]^2))
  step <- if (theta[j] == 0) 1e-4 else 1e-4 * abs(theta[j])
  best <- list(derivative = NULL, disagreement = Inf)
  shrunk <- FALSE
  for (attempt in 1:12) {
    pair <- difference_pair(values, theta, j, step, centre, rows)
    # A step that clears a peak on both sides finds no slope, which is no agreement.
    change <- norm(pair$change) / norm(centre)
    disagreement <- if (isTRUE(all(pair$change[rows] == 0))) {
      0
    } else {
      norm(pair$fine - pair$coarse) / norm(pair$fine)
    }
    # Rounding alone would make the differences disagree by about 1e-16 / change.
    too_small <- isTRUE(change < 1e-6 && !isTRUE(change * disagreement > 1e-13))
    if (isTRUE(disagreement < best$disagreement)) {
      best <- list(derivative = pair$extrapolated, disagreement = disagreement)
    }
    if (too_small && !shrunk) {
      step <- step * 100
    } else if (isTRUE(disagreement < 1e-5)) {
      return(pair$extrapolated)
    } else {
      step <- step / 16
      shrunk <- TRUE
    }
  }
  best$derivative %||% pair$extrapolated
}

# Central differences or, at the edge of the model's domain, one-sided ones.
difference_pair <- function(values, theta, j, step, centre, rows) {
  at <- function(offset) {
    moved <- replace(theta, j, theta[j] + offset)
    list(position = moved[j], values = if (offset == 0) centre else values(moved))
  }
  slope <- function(from, to) (to$values - from$values) / (to$position - from$position)
  ends <- list(at(-step), at(step))
  inside <- vapply(ends, function(end) all(is.finite(end$values[rows])), NA)
  ends[!inside] <- list(at(0))
  coarse <- slope(ends[[1]], ends[[2]])
  fine <- slope(at(-inside[1] * step / 2), at(inside[2] * step / 2))
  # The error falls as h^2 for central differences, and as h for one-sided ones.
  list(
    change = abs(ends[[1]]$values - centre) + abs(ends[[2]]$values - centre), coarse = coarse,
    fine = fine, extrapolated = fine + (fine - coarse) / if (all(inside)) 3 else 1
  )
}
