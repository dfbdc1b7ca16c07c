# Where the descents of a network begin.

# Each further class costs an iteration more than its parameters show.
default_starts <- function(problem, network) {
  cost <- count_rows(problem) * count_parameters(network)^2 * network$n_outputs
  count <- policy$starts[if (is_scouting(problem)) length(network_layers(network)) else 2]
  # Beyond a sample's worth of rows, the minima of smaller networks agree too.
  agreement <- max(count_rows(problem) / thresholds$sample_rows, 1)^2
  if (cost < policy$iteration_costs[1]) {
    if (identical(problem$decay, 0)) policy$plain_starts else 2L * count
  } else if (cost * agreement > policy$iteration_costs[2] && is_scouting(problem)) {
    2L
  } else {
    count
  }
}

# An order of the inputs that their values decide, so that each gets the same random numbers however
# the formula lists them.
input_ranks <- function(x) {
  rows <- evenly(seq_len(nrow(x)), thresholds$sample_rows)
  order(order(colSums(x[rows, -1, drop = FALSE] * sin(seq_along(rows)))))
}

draw_between <- function(n, ends, logarithmic) {
  if (logarithmic) ends[1] * exp(runif(n) * log(ends[2] / ends[1])) else runif(n, ends[1], ends[2])
}

# The input weights of random units, one to a column. Each turns at a training row, in a random
# direction, so none starts saturated or out of sight of the data. The more units share an input,
# the steeper they may be.
draw_units <- function(n_units, network, x, steepness = policy$steepness) {
  n_slopes <- network$n_inputs - 1
  steepness <- draw_between(n_units, steepness, logarithmic = TRUE) *
    sqrt(network$size^(1 / n_slopes))
  slopes <- matrix(rnorm(n_units * n_slopes), n_units)[, input_ranks(x), drop = FALSE]
  slopes <- take_signs(slopes, rep(input_signs(network)[-1], each = n_units))
  slopes <- slopes * steepness / sqrt(rowSums(slopes^2))
  centres <- x[sample.int(nrow(x), n_units, replace = TRUE), -1, drop = FALSE]
  rbind(-rowSums(slopes * centres), t(slopes))
}

# Each start of a plain search keeps the best of more random units than it needs.
draw_starts <- function(problem, network, n_starts) {
  x <- with_products(problem$training$x, network)[, seq_len(network$n_inputs), drop = FALSE]
  if (network$form == "peak" && sum(network_layers(network)) == 1 && network$n_outputs == 1) {
    return(bend_surface(problem, network, x, n_starts))
  }
  if (is_plain_search(problem) && is.null(network$second) && !is_monotone(network)) {
    wide <- with_size(network, policy$units_offered * network$size)
    units <- draw_units(wide$size * n_starts, network, x, policy$plain_steepness)
    offered <- pack_networks(wide, units, 0, n_starts)
    return(engine_select_units(problem, wide, offered, network$size))
  }
  units <- draw_units(network$size * n_starts, network, x)
  outward <- rnorm(last_layer(network) * n_starts * network$n_outputs, sd = policy$output_spread)
  between <- if (!is.null(network$second)) draw_links(network, n_starts)
  starts <- pack_networks(network, units, matrix(outward, network$n_outputs), n_starts, between)
  take_signs(starts, network_signs(network))
}

# The biases and links of second layers. Each unit's sum starts within the bend of its tanh.
draw_links <- function(network, n_starts) {
  n_weights <- network$size + 1
  n_units <- network$second * n_starts
  spreads <- draw_between(n_units, policy$link_spread, logarithmic = TRUE)
  matrix(rnorm(n_weights * n_units, sd = rep(spreads, each = n_weights)), n_weights) /
    sqrt(n_weights)
}

# Peaks that agree with the quadratic surface q to first order: v tanh(a + g (q - mean q)). The
# `bends` a say whether the top or the foot levels off.
bend_surface <- function(problem, network, x, n_starts) {
  surface <- solve_linear(problem, with_size(network, 0L, "quadratic"), "order")$theta[[1]]
  heights <- drop(x %*% surface)
  bends <- atanh(2 * (seq_len(n_starts) - runif(n_starts)) / n_starts - 1)
  gain <- policy$peak_gain / max(sd(heights), policy$output_spread)
  units <- matrix(gain * surface, length(surface), n_starts)
  units[1, ] <- units[1, ] - gain * mean(heights) + bends
  outward <- cosh(bends)^2 / gain
  starts <- pack_networks(network, units, outward, n_starts)
  starts[1, ] <- mean(heights) - outward * tanh(bends)
  starts
}
