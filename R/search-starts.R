# Where the descents begin.

# The input weights of random units, one to a column, for a network of that `shape`. Each turns at a
# training row, in a random direction, so none starts saturated or out of sight of the data. Most
# start gentle and a few steep; the more units share an input, the steeper they may be.
draw_units <- function(n_units, shape, x, gentlest, steepest) {
  n_slopes <- shape$n_inputs - 1
  steepness <- exp(runif(n_units, log(gentlest), log(steepest))) * sqrt(shape$size^(1 / n_slopes))
  slopes <- matrix(rnorm(n_units * n_slopes), n_units)
  slopes <- slopes * steepness / sqrt(rowSums(slopes^2))
  centres <- x[sample.int(nrow(x), n_units, replace = TRUE), -1, drop = FALSE]
  rbind(-rowSums(slopes * centres), t(slopes))
}

# One network to a column, with no direct weights yet.
join_units <- function(units, output_weights, shape, n_networks) {
  rbind(
    matrix(0, shape$n_outputs * shape$n_direct, n_networks),
    matrix(rbind(output_weights, units), ncol = n_networks)
  )
}

# Plain least squares has many poor minima, so its starts get two kinds of help. Under a decay the
# help would only make the minima more alike, and early stopping must set out from small weights.
is_plain_search <- function(problem) {
  identical(problem$decay, 0) && is_least_squares(problem) && is.null(problem$validation)
}

# The starts take these in turn: see Penalty::fading. One in three has next to none, since the
# lowest minimum may need large weights.
fading_decays <- c(3, 3, 0.1)

# Each start of a plain search keeps the best quarter of some random units.
draw_starts <- function(problem, shape, n_starts) {
  n_units <- shape$size * n_starts
  if (is_plain_search(problem)) {
    offered <- draw_units(4 * n_units, shape, problem$sample$x, 0.15, 2.5)
    wide <- replace(shape, "size", 4L * shape$size)
    return(engine_select_units(problem, wide, join_units(offered, 0, wide, n_starts), shape$size))
  }
  units <- draw_units(n_units, shape, problem$sample$x, 0.1, 4)
  output_weights <- matrix(rnorm(n_units * shape$n_outputs, sd = 0.03), shape$n_outputs)
  join_units(units, output_weights, shape, n_starts)
}
