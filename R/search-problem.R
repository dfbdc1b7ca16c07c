# All that a search needs. A fit keeps only the settings, and rebuilds the rest.

# A start that has not settled by then waits, and goes on only if it is chosen.
screening_iterations <- 150L

# Some training rows. Least squares takes the offset off the response; a deviance keeps it apart.
take_sample <- function(fit, x, rows = weighted_rows(fit)) {
  sample <- list(
    x = if (all(rows)) x else x[rows, , drop = FALSE],
    weights = fit$weights[rows] %||% rep(1, sum(rows))
  )
  offset <- fit$offset[rows] %||% numeric(sum(rows))
  if (by_deviance(fit)) {
    c(sample, list(y = response_columns(take(fit$y, rows), fit$levels), offset = offset))
  } else {
    c(sample, list(y = fit$y[rows] - offset))
  }
}

count_rows <- function(problem) length(problem$sample$weights)

is_least_squares <- function(problem) problem$family$family == "gaussian"

fit_problem <- function(fit, x = model_inputs(fit)$x) {
  settings <- fit$settings
  control <- settings$control
  inputs <- list(x = x, offset = fit$offset %||% 0, row_names = rownames(x))
  original <- take_sample(fit, x)
  sample <- standardise(original, settings$scaling)
  stopping_early <- any(fit$held_out)
  solver <- list(
    max_iterations = min(control$max_iterations, if (!stopping_early) screening_iterations),
    tolerance = control$tolerance,
    # A residual of a millionth of the response's spread is an exact fit.
    negligible_loss = if (by_deviance(fit)) 0 else 1e-12 * sum(sample$weights * sample$y^2),
    equilibrate = !control$scale
  )
  problem <- c(
    settings,
    list(inputs = inputs, original = original, sample = sample, solver = solver)
  )
  if (stopping_early) {
    problem$validation <- standardise(take_sample(fit, x, fit$held_out), settings$scaling)
  }
  if (settings$smoothness > 0) {
    # Curvature means nothing along a dummy variable.
    problem$curved_inputs <- which(apply(sample$x, 2, function(column) length(unique(column)) > 2))
  }
  problem
}

problem_shape <- function(problem, size) {
  network_shape(ncol(problem$sample$x), size, problem$skip, problem$n_outputs)
}

# Rows that the inputs single out, as a factor level with one row does. They can have a leverage
# of 1 in any model, so that is no reason to reject a network.
count_isolated_rows <- function(problem) {
  shape <- network_shape(ncol(problem$sample$x), 0, FALSE)
  problem$sample <- c(problem$sample[c("x", "weights")], list(y = numeric(count_rows(problem))))
  zeros <- numeric(count_parameters(shape))
  leverages <- engine_tangent(problem, shape, zeros, zeros, whole = FALSE)$leverages
  sum(is.nan(engine_leave_one_out(leverages, leverages)$residuals))
}

# Which rows of the model frame `early_stop` holds out.
held_out_rows <- function(early_stop, fit) {
  usable <- which(weighted_rows(fit))
  if (is_number(early_stop) && early_stop > 0 && early_stop < 1) {
    rows <- usable[sample.int(length(usable), max(1, round(early_stop * length(usable))))]
  } else if (are_counts(early_stop, 1) && max(early_stop) <= fit$n_given) {
    rows <- intersect(which(fit$rows %in% early_stop), usable)
  } else {
    abort_argument("early_stop", "a share between 0 and 1, or row numbers of the data", early_stop)
  }
  if (length(rows) %in% c(0, length(usable))) {
    levnet_abort("argument", "{.arg early_stop} must leave rows both to fit and to stop on.")
  }
  seq_along(fit$rows) %in% rows
}
