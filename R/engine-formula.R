# The calls into C++ for formulas. `inputs` come from formula_functions().

engine_formula_values <- function(inputs, thetas) {
  operations <- as.double(inputs$n) * ncol(thetas) * length(inputs$tape$operations)
  cpp_formula_values(c(inputs, kind = "function"), inputs$n, thetas, runtime_for(operations))
}

engine_formula_jacobian <- function(inputs, theta) {
  operations <- as.double(inputs$n) * (length(theta) + length(inputs$tape$operations))
  cpp_formula_jacobian(c(inputs, kind = "function"), inputs$n, theta, runtime_for(operations))
}

# The states of a `system`, in columns: see cpp_integrate().
engine_integrate <- function(system, theta, courses, times) {
  cpp_integrate(system, as.double(theta), courses, times, runtime_for(1e4 * length(system$starts)))
}

# How deep the calls of an expression nest, and how many there are.
engine_expression_size <- function(expr) cpp_expression_size(expr)

# A tolerance of 0 runs on to within `precision` standard errors of a stationary point. A start that
# is `near` it needs less caution.
descent_options <- function(max_iterations, tolerance = 0, precision = 1e-9, near = FALSE) {
  list(max_iterations = max_iterations, tolerance = tolerance, precision = precision, near = near)
}

# For about that many descents, each of some dozens of iterations.
formula_runtime <- function(problem, n_descents, report = NULL) {
  n_parameters <- length(problem$predictor$box$lower)
  per_row <- length(problem$training$tape$operations) + n_parameters^2
  per_row <- per_row + 100 * n_parameters * length(problem$training$system$tape$operations)
  operations <- 50 * n_descents * (count_rows(problem) + 16) * per_row
  if (operations < 3e7) runtime(0L) else runtime(problem$control$threads, report)
}

# Each column of `starts` is a start.
engine_solve <- function(problem, starts, max_iterations = problem$control$max_iterations,
                         tolerance = 0, report = NULL) {
  if (!is.null(problem[["effects"]])) {
    return(engine_settle_variances(problem, problem$predictor, starts, max_iterations))
  }
  on_objective(
    cpp_solve, problem, problem$predictor, starts, descent_options(max_iterations, tolerance),
    formula_runtime(problem, NCOL(starts), report)
  )
}

# A `plan` comes from formula_plan().
engine_search_formula <- function(problem, plan) {
  n_descents <- if (plan$exploring == "never") 1 else max(plan$n_descents, 50)
  on_objective(
    cpp_search_formula, problem, problem$predictor, plan, formula_runtime(problem, n_descents)
  )
}

# The `twins` of theta that descents find from the columns of `images`, and the `roles` of its
# elements: see cpp_find_twins().
engine_find_twins <- function(problem, theta, images) {
  found <- on_objective(
    cpp_find_twins, problem, problem$predictor, theta, images,
    formula_runtime(problem, ncol(images))
  )
  list(roles = c("linear", "location", "other")[found[, 1]], twins = found[, -1, drop = FALSE])
}

# A column for each of the `changes`: see cpp_follow_formula().
engine_follow_formula <- function(problem, theta, changes, by_response) {
  options <- descent_options(problem$control$max_iterations, 1e-10, 1e-5, near = TRUE)
  on_objective(
    cpp_follow_formula, problem, problem$predictor, theta, changes, by_response, options,
    formula_runtime(problem, ncol(changes))
  )
}
