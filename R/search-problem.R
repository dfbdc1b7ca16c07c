# All that a search needs. A fit keeps only the settings, and rebuilds the rest.

# A start that has not settled by then waits, and goes on only if it is chosen.
screening_iterations <- 300L

# The training rows that carry weight, with the offset taken off the response.
weighted_sample <- function(x, frame) {
  weights <- frame_weights(frame) %||% rep(1, nrow(x))
  y <- frame_response(frame) - (frame_offset(frame) %||% 0)
  used <- weights > 0
  list(x = if (all(used)) x else x[used, , drop = FALSE], y = y[used], weights = weights[used])
}

# `settings` holds skip, decay, select, control, intercept, scaling and n_isolated.
new_problem <- function(original, settings) {
  control <- settings$control
  sample <- standardise(original, settings$scaling)
  solver <- list(
    max_iterations = min(control$max_iterations, screening_iterations),
    tolerance = control$tolerance,
    # A residual of a millionth of the response's spread is an exact fit.
    negligible_loss = 1e-12 * sum(sample$weights * sample$y^2),
    equilibrate = !control$scale
  )
  c(settings, list(original = original, sample = sample, solver = solver))
}

fit_problem <- function(fit) {
  new_problem(weighted_sample(model_inputs(fit)$x, fit$model), fit$settings)
}

problem_shape <- function(problem, size) {
  network_shape(ncol(problem$sample$x), size, problem$skip)
}

# Rows that the inputs single out, as a factor level with one row does. They can have a leverage
# of 1 in any model, so that is no reason to reject a network.
count_isolated_rows <- function(problem) {
  shape <- problem_shape(problem, 0)
  zeros <- numeric(count_parameters(shape))
  leverages <- engine_tangent(problem, shape, zeros, zeros)$leverages
  sum(is.nan(engine_leave_one_out(leverages, leverages)$residuals))
}
