# The only calls into C++.

supported_kernels <- function() cpp_supported_kernels()

# `report` gets the number of finished tasks, twenty times a second.
runtime <- function(threads = 1L, report = NULL) {
  kernels <- supported_kernels()
  list(
    kernel = check_choice(getOption("levnet.kernel", kernels), kernels, "levnet.kernel"),
    threads = threads,
    report = report %||% function(finished) NULL
  )
}

# Work of a few milliseconds at most needs no interrupt, and is not worth starting a thread for.
runtime_for <- function(operations, threads = 1L) runtime(if (operations < 3e6) 0L else threads)

network_objective <- function(problem, shape, sample = problem$sample) {
  kind <- if (is.null(sample$offset)) "gaussian" else problem$family$family
  if (NCOL(sample$y) > 2) kind <- "multinomial"
  list(
    predictor = c(list(kind = "network", x = sample$x), shape),
    loss = c(list(kind = kind), sample),
    smoothness = list(weight = problem$smoothness, inputs = problem$curved_inputs)
  )
}

function_objective <- function(objective) {
  list(
    predictor = c(list(kind = "function"), objective[c("values", "jacobian")]),
    loss = c(list(kind = "gaussian"), objective[c("y", "weights")]),
    box = objective[c("lower", "upper")]
  )
}

engine_descend <- function(problem, shape, starts, penalties, report = NULL) {
  validation <- if (!is.null(problem$validation)) {
    network_objective(problem, shape, problem$validation)
  }
  cpp_descend(
    network_objective(problem, shape), starts, penalties, problem$solver, validation,
    identical(problem$decay, "loo"), runtime(problem$control$threads, report)
  )
}

engine_select_units <- function(problem, wide_shape, offered, size) {
  operations <- as.double(count_rows(problem)) * length(offered) * size
  cpp_select_units(
    network_objective(problem, wide_shape), offered, size,
    runtime_for(operations, problem$control$threads)
  )
}

engine_polish <- function(problem, shape, theta, penalty, max_iterations, report = NULL) {
  problem$solver$max_iterations <- max_iterations
  cpp_polish(
    network_objective(problem, shape), theta, penalty, problem$solver,
    runtime(problem$control$threads, report)
  )
}

engine_tangent <- function(problem, shape, theta, decays, whole = TRUE) {
  operations <- (count_rows(problem) + 10 * length(theta)) * length(theta)^2
  cpp_tangent(
    network_objective(problem, shape), theta, decays, whole, problem$solver$equilibrate,
    runtime_for(operations, problem$control$threads)
  )
}

drop_column <- function(values) if (ncol(values) == 1) values[, 1] else values

# A vector or a matrix, with a column for each output under each column of `theta`.
engine_predict <- function(shape, x, theta) {
  drop_column(cpp_network_predict(shape, x, theta, runtime_for(as.double(nrow(x)) * length(theta))))
}

# With several outputs, these two are of their sum weighted by each row of `mix`.
engine_jacobian <- function(shape, x, theta, mix = NULL) {
  cpp_network_jacobian(shape, x, theta, mix %||% cbind(rep(1, nrow(x))), runtime())
}

engine_variance <- function(shape, x, theta, root, mix = NULL) {
  cpp_network_variance(shape, x, theta, mix %||% cbind(rep(1, nrow(x))), root, runtime())
}

engine_withdrawn_outputs <- function(problem, shape, theta, tangent) {
  drop_column(cpp_withdrawn_outputs(
    network_objective(problem, shape), theta, tangent$root, tangent$leverages, runtime()
  ))
}

engine_leave_one_out <- function(residuals, leverages) cpp_leave_one_out(residuals, leverages)

engine_curved_leverages <- function(problem, shape, theta, decays) {
  cpp_curved_leverages(
    network_objective(problem, shape), theta, decays, runtime(problem$control$threads)
  )
}

engine_refit_outputs <- function(problem, shape, theta, decays, report) {
  drop_column(cpp_refit_outputs(
    network_objective(problem, shape), theta, decays, problem$control$max_iterations,
    runtime(problem$control$threads, report)
  ))
}

engine_refine_linear <- function(sample, root, coefficients) {
  cpp_refine_linear(sample$x, sample$y, sample$weights, root, coefficients)
}

# A model written in R may warn at a trial point, of NaNs for example. The step is just rejected.
guard_model <- function(expr) {
  suppressWarnings(with_levnet_errors(expr, "model", "The model cannot be evaluated."))
}

# A tolerance of 0 runs on to a stationary point.
engine_solve <- function(objective, start, max_iterations, tolerance = 0) {
  options <- list(
    max_iterations = max_iterations, tolerance = tolerance, negligible_loss = 0, equilibrate = TRUE
  )
  guard_model(cpp_solve(function_objective(objective), as.double(start), options, runtime()))
}

engine_function_tangent <- function(objective, theta) {
  decays <- numeric(length(theta))
  guard_model(cpp_tangent(function_objective(objective), theta, decays, TRUE, TRUE, runtime()))
}

engine_function_leverages <- function(objective, theta) {
  decays <- numeric(length(theta))
  guard_model(cpp_curved_leverages(function_objective(objective), theta, decays, runtime()))
}
