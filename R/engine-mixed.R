# The calls into C++ for rows that share random effects. A minimum's predictor has its `components`.

core_random <- function(problem, predictor, part) {
  effects <- problem[["effects"]]
  if (!is.null(effects)) {
    effects$components <- predictor[["components"]] %||% effects$components
    c(effects, part[c("memberships", "shares")])
  }
}

mixed_runtime <- function(problem, theta) {
  runtime_for(30 * count_rows(problem) * length(theta)^2, problem$control$threads)
}

# Each of its iterations holds several of the effects' own, so it gets a fifth as many.
engine_settle_variances <- function(problem, predictor, start, max_iterations) {
  limit <- ceiling(max_iterations / 5)
  on_objective(cpp_settle_variances, problem, predictor, as.double(start), limit, runtime())
}

# The `effects`, and the `outputs` of the rows of the part that is `asked` about. Given the
# tangent's `root`, also their `covariances`.
engine_condition <- function(problem, minimum, asked, root = NULL) {
  on_objective(
    cpp_condition, problem, minimum$predictor, core_objective(problem, minimum$predictor, asked),
    minimum$theta, root, mixed_runtime(problem, minimum$theta)
  )
}

engine_mixed_influence <- function(problem, minimum, root, withdrawing) {
  on_objective(
    cpp_mixed_influence, problem, minimum$predictor, minimum$theta, root, withdrawing,
    mixed_runtime(problem, minimum$theta)
  )
}

engine_sigma_points <- function(problem, minimum, step) {
  on_objective(
    cpp_sigma_points, problem, minimum$predictor, minimum$theta, minimum$decays, step,
    mixed_runtime(problem, minimum$theta)
  )
}
