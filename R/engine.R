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

engine_descend <- function(problem, shape, starts, penalties, report = NULL) {
  cpp_network_descend(
    shape, problem, starts, penalties, identical(problem$decay, "loo"),
    runtime(problem$control$threads, report)
  )
}

engine_select_units <- function(problem, wide_shape, offered, size) {
  operations <- as.double(count_rows(problem)) * length(offered) * size
  cpp_select_units(
    wide_shape, problem$sample, offered, size, runtime_for(operations, problem$control$threads)
  )
}

engine_polish <- function(problem, shape, theta, penalty, max_iterations, report = NULL) {
  problem$solver$max_iterations <- max_iterations
  cpp_network_polish(shape, problem, theta, penalty, runtime(problem$control$threads, report))
}

engine_tangent <- function(problem, shape, theta, decays, whole = TRUE) {
  operations <- (count_rows(problem) + 10 * length(theta)) * length(theta)^2
  cpp_network_tangent(
    shape, problem, theta, decays, whole, runtime_for(operations, problem$control$threads)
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
  drop_column(cpp_network_withdrawn_outputs(shape, problem, theta, tangent, runtime()))
}

engine_leave_one_out <- function(residuals, leverages) cpp_leave_one_out(residuals, leverages)

engine_curved_leverages <- function(problem, shape, theta, decays) {
  cpp_network_curved_leverages(shape, problem, theta, decays, runtime(problem$control$threads))
}

engine_refit_outputs <- function(problem, shape, theta, decays, report) {
  drop_column(cpp_network_refit_outputs(
    shape, problem, theta, decays, problem$control$max_iterations,
    runtime(problem$control$threads, report)
  ))
}

engine_refine_linear <- function(sample, root, coefficients) {
  cpp_refine_linear(sample, root, coefficients)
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
  guard_model(cpp_function_solve(objective, as.double(start), options, runtime()))
}

engine_function_tangent <- function(objective, theta) {
  guard_model(cpp_function_tangent(objective, theta, runtime()))
}

engine_function_leverages <- function(objective, theta) {
  guard_model(cpp_function_curved_leverages(objective, theta, runtime()))
}
