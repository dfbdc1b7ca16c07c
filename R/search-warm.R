# Where a descent sets out, for likelihoods that cannot set out from just anywhere. Least squares
# leads the way.

# A start whose means are impossible has no slope to follow. It is fitted to the response or,
# failing that, to means ever farther inside their range. The core does the same for a formula.
possible_start <- function(problem, predictor, theta) {
  likelihood <- problem$likelihood
  part <- problem$training
  is_possible <- function(theta) {
    link <- part$offset + problem$scaling$y_scale * core_outputs(predictor, part, theta)
    is.finite(sum(unit_deviances(likelihood, part$y, link, part$weights)))
  }
  if (is.null(part[["rough"]]) || !is.null(likelihood$joint) || is_possible(theta)) {
    return(theta)
  }
  links <- likelihood$links
  working <- part$rough + (part$y - links$mean(part$rough)) / links$slope(part$rough)
  for (target in list(working, part$rough, mean(part$rough))) {
    y <- (target - part$offset) / problem$scaling$y_scale
    start <- fit_squares(predictor, least_squares_problem(problem, y, part$information), theta)
    if (is_possible(start)) {
      return(start)
    }
  }
  theta
}

# Starts that may lead to a better minimum than `theta` does, as a list.
warm_starts <- function(likelihood, problem, predictor, theta) UseMethod("warm_starts")

warm_starts.default <- function(likelihood, problem, predictor, theta) list()

# The outputs of the rows of a part, on the solver's scale.
core_outputs <- function(predictor, part, theta) UseMethod("core_outputs")

core_outputs.levnet_network <- function(predictor, part, theta) {
  engine_predict(predictor, part$x, theta)
}

core_outputs.levnet_formula <- function(predictor, part, theta) guard_model(part$values(theta))

# Roughly the theta of least squares.
fit_squares <- function(predictor, problem, theta) UseMethod("fit_squares")

fit_squares.levnet_network <- function(predictor, problem, theta) {
  decays <- rep(decay_rules$lowest_decay * sum(problem$training$weights), length(theta))
  engine_descend(problem, predictor, cbind(0 * theta), list(fixed_penalty(decays)))$theta[[1]]
}

fit_squares.levnet_formula <- function(predictor, problem, theta) {
  engine_solve(problem, theta, policy$brief_iterations, problem$control$tolerance)$theta[[1]]
}
