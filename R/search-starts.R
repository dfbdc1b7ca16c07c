# Where the descents begin.

# Random networks, one to a column. Each unit turns at a training row, in a random direction, so
# none starts saturated or out of sight of the data. Most start gentle and a few steep; the more
# units will share an input, the steeper they may be.
draw_networks <- function(shape, x, n_networks, n_sharing = shape$size) {
  n_units <- shape$size * n_networks
  n_slopes <- shape$n_inputs - 1
  steepness <- exp(runif(n_units, log(0.1), log(4))) * sqrt(n_sharing^(1 / n_slopes))
  slopes <- matrix(rnorm(n_units * n_slopes), n_units)
  slopes <- slopes * steepness / sqrt(rowSums(slopes^2))
  centres <- x[sample.int(nrow(x), n_units, replace = TRUE), -1, drop = FALSE]
  output_weights <- matrix(rnorm(n_units * shape$n_outputs, sd = 0.03), shape$n_outputs)
  units <- rbind(output_weights, -rowSums(slopes * centres), t(slopes))
  rbind(matrix(0, shape$n_outputs * shape$n_direct, n_networks), matrix(units, ncol = n_networks))
}

# Plain least squares has many poor minima, so its starts get two kinds of help. Under a decay the
# help would only make the minima more alike, and early stopping must set out from small weights.
is_plain_search <- function(problem) {
  identical(problem$decay, 0) && is_least_squares(problem) && is.null(problem$validation)
}

# The starts take these in turn: see Penalty::fading. One in three goes without, since the lowest
# minimum may need large weights.
fading_decays <- c(3, 3, 0)

# Each start of a plain search keeps the best quarter of some random units.
draw_starts <- function(problem, shape, n_starts) {
  if (!is_plain_search(problem)) {
    return(draw_networks(shape, problem$sample$x, n_starts))
  }
  wide <- replace(shape, "size", 4L * shape$size)
  offered <- draw_networks(wide, problem$sample$x, n_starts, shape$size)
  engine_select_units(problem, wide, offered, shape$size)
}
