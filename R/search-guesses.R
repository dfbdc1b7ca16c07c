# Where the descents of a formula begin.

# Values at which a nonlinear parameter often sits: near 1, of any magnitude, at a position in the
# data, or at a width or a rate on the data's scale.
guess_values <- function(n, data) {
  variables <- Filter(function(x) is.numeric(x) && length(unique(x)) > 1, as.list(data))
  guesses <- cbind(
    runif(n, 0, policy$guess_near_one), 10^runif(n, -policy$guess_decades, policy$guess_decades)
  )
  decades <- policy$guess_width_decades
  for (x in variables) {
    width <- diff(range(x)) * 10^runif(n, decades[1], decades[2])
    position <- x[sample.int(length(x), n, replace = TRUE)]
    power <- width^-sample(policy$guess_powers, n, TRUE) / policy$guess_power_divisor
    guesses <- cbind(guesses, position, width, 1 / width, power)
  }
  guesses[cbind(seq_len(n), sample.int(ncol(guesses), n, replace = TRUE))] *
    ifelse(runif(n) < policy$guess_positive, 1, -1)
}

draw_between <- function(n, from, to) {
  if (from * to > 0 && max(from / to, to / from) > policy$wide_range) {
    sign(from) * exp(log(abs(from)) + runif(n) * log(to / from))
  } else {
    runif(n, from, to)
  }
}

# One start to a column, within the bounds.
draw_parameters <- function(n, ranges, box, data, scatter) {
  draws <- vapply(seq_along(ranges$from), function(j) {
    lower <- box$lower[[j]]
    upper <- box$upper[[j]]
    if (!is.na(ranges$from[j])) {
      values <- draw_between(n, max(ranges$from[j], lower), min(ranges$to[j], upper))
      return(pmin(pmax(values * exp(scatter * rnorm(n)), lower), upper))
    }
    if (is.finite(lower) && is.finite(upper)) {
      return(draw_between(n, lower, upper))
    }
    values <- guess_values(n, data)
    ifelse(values < lower, lower + abs(values), ifelse(values > upper, upper - abs(values), values))
  }, numeric(n))
  t(matrix(draws, n))
}

# Sets the linear parameters to their least-squares values, and returns the start with its loss.
complete_start <- function(theta, linear, part, box) {
  root_weights <- sqrt(row_information(part))
  residuals <- function(theta) (part$y - part$values(theta)) * root_weights
  if (length(linear) > 0) {
    theta[linear] <- 0
    columns <- symbolic_jacobian(part$symbolic, theta, length(part$y))[, linear, drop = FALSE]
    solution <- qr.coef(qr(columns * root_weights), residuals(theta))
    theta[linear] <- replace(solution, is.na(solution), 0)
    theta <- pmin(pmax(theta, box$lower), box$upper)
  }
  c(theta, sum(residuals(theta)^2))
}

# The most promising of many blind draws.
screen_guesses <- function(n_starts, ranges, part, box, data) {
  linear <- intersect(linear_parameters(part$symbolic), which(is.na(ranges$from)))
  n_draws <- max(policy$draws_per_start * n_starts, policy$least_draws)
  draws <- draw_parameters(n_draws, ranges, box, data, scatter = 0)
  scored <- suppressWarnings(apply(draws, 2, function(theta) {
    if_possible(complete_start(theta, linear, part, box), c(theta, NA))
  }))
  steps <- seq_len(n_starts) - 1
  ranks <- 1 + round(steps^2 / n_starts^2 * n_draws * policy$promising_share + steps)
  scored[-nrow(scored), order(scored[nrow(scored), ])[ranks], drop = FALSE]
}

formula_starts <- function(problem, ranges, data, n_starts) {
  box <- problem$predictor$box
  if (anyNA(ranges$from)) {
    return(screen_guesses(n_starts %||% policy$guessed_starts, ranges, problem$training, box, data))
  }
  if (any(ranges$from < ranges$to)) {
    return(draw_parameters(n_starts %||% policy$range_starts, ranges, box, data, scatter = 0))
  }
  more <- (n_starts %||% 1) - 1
  cbind(ranges$from, if (more > 0) draw_parameters(more, ranges, box, data, scatter = 1))
}
