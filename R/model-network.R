# The layout of a network's parameters: the direct weights, intercept first, then for each hidden
# unit its output weight and its input weights. The inputs include the constant column.

network_shape <- function(n_inputs, size, skip) {
  list(n_inputs = n_inputs, n_direct = if (size == 0 || skip) n_inputs else 1L, size = size)
}

count_parameters <- function(shape) shape$n_direct + shape$size * (shape$n_inputs + 1)

# For each parameter, its hidden unit (0 if direct) and its input (0 for an output weight).
parameter_layout <- function(shape) {
  list(
    unit = c(integer(shape$n_direct), rep(seq_len(shape$size), each = shape$n_inputs + 1)),
    input = c(seq_len(shape$n_direct), rep(0:shape$n_inputs, shape$size))
  )
}

parameter_names <- function(shape, columns) {
  layout <- parameter_layout(shape)
  hidden <- paste0("h", layout$unit, c("", paste0(":", columns))[layout$input + 1])
  make.unique(ifelse(layout$unit == 0, c("", columns)[layout$input + 1], hidden))
}

# The linear part of the map from standardised parameters to the data's units, on each column.
# An input weight w becomes w / scale, and its unit's bias gives up w centre / scale.
rescale_parameters <- function(theta, shape, scaling) {
  layout <- parameter_layout(shape)
  theta <- as.matrix(theta) / c(1, scaling$x_scale)[layout$input + 1]
  biases <- layout$input == 1
  theta[biases, ] <- theta[biases, ] -
    rowsum(theta * c(0, scaling$x_centre)[layout$input + 1], layout$unit)
  theta * ifelse(layout$unit == 0 | layout$input == 0, scaling$y_scale, 1)
}

to_data_units <- function(theta, shape, scaling) {
  coefficients <- drop(rescale_parameters(theta, shape, scaling))
  coefficients[1] <- coefficients[1] + scaling$y_centre
  coefficients
}

to_standard_units <- function(coefficients, shape, scaling) {
  inverse <- list(
    x_centre = -scaling$x_centre / scaling$x_scale, x_scale = 1 / scaling$x_scale,
    y_centre = -scaling$y_centre / scaling$y_scale, y_scale = 1 / scaling$y_scale
  )
  to_data_units(unname(coefficients), shape, inverse)
}

# Random starts, one to a column. Each unit turns at a training row, in a random direction, so
# none starts saturated or out of sight of the data. Most start gentle and a few steep; the more
# units share an input, the steeper they may be.
draw_starts <- function(shape, x, n_starts) {
  n_units <- shape$size * n_starts
  n_slopes <- shape$n_inputs - 1
  steepness <- exp(runif(n_units, log(0.1), log(4))) * sqrt(shape$size^(1 / n_slopes))
  slopes <- matrix(rnorm(n_units * n_slopes), n_units)
  slopes <- slopes * steepness / sqrt(rowSums(slopes^2))
  centres <- x[sample.int(nrow(x), n_units, replace = TRUE), -1, drop = FALSE]
  units <- rbind(rnorm(n_units, sd = 0.03), -rowSums(slopes * centres), t(slopes))
  rbind(matrix(0, shape$n_direct, n_starts), matrix(units, ncol = n_starts))
}

#' @export
model_inputs.levnet <- function(fit, newdata = NULL, na_action = na.pass) {
  frame <- fit$model
  if (!is.null(newdata)) {
    newdata <- check_new_data(newdata, input_names(fit), fit$data)
    # Spline bases refuse an empty input.
    frame <- if (is.data.frame(newdata) && nrow(newdata) == 0) {
      frame[0, , drop = FALSE]
    } else {
      new_model_frame(delete.response(fit$terms), newdata, fit$xlevels, fit$call$offset, na_action)
    }
  }
  design <- design_matrix(frame, fit$contrasts, fit$xlevels)
  list(
    design = design, x = keep_columns(design, fit$network$kept),
    offset = frame_offset(frame) %||% 0, row_names = rownames(design), frame = frame,
    is_new = !is.null(newdata)
  )
}

keep_columns <- function(x, kept) if (all(kept)) x else x[, kept, drop = FALSE]

#' @export
model_values.levnet <- function(fit, inputs, theta = estimated_coefficients(fit)) {
  values <- engine_predict(fit$network$shape, inputs$x, as.double(theta)) + inputs$offset
  replace(values, is.na(values), NA)
}

#' @export
model_jacobian.levnet <- function(fit, inputs) {
  engine_jacobian(fit$network$shape, inputs$x, estimated_coefficients(fit))
}

#' @export
model_variance.levnet <- function(fit, inputs, root) {
  engine_variance(fit$network$shape, inputs$x, estimated_coefficients(fit), root)
}

# The fit as the solver saw it.
standardised_minimum <- function(fit) {
  list(
    problem = fit_problem(fit), shape = fit$network$shape,
    theta = fit$search$pool$theta[[fit$search$row]],
    decays = fit$search$pool$decays[[fit$search$row]]
  )
}

#' @export
model_curved_leverages.levnet <- function(fit) {
  do.call(engine_curved_leverages, standardised_minimum(fit))
}

#' @export
model_refit_residuals.levnet <- function(fit) {
  progress <- progress_bar(fit$settings$control$progress)
  arguments <- c(standardised_minimum(fit), list(report = progress("Refitting", nobs(fit))))
  do.call(engine_refit_residuals, arguments) * fit$settings$scaling$y_scale
}

# The size and the decay are held. A committee's members each move by themselves.
#' @export
model_follow.levmodel <- function(fit, inputs, change, counts) {
  problem <- fit_problem(fit)
  problem$sample$y <- problem$sample$y + change / problem$scaling$y_scale
  problem$sample$weights <- problem$sample$weights * counts
  # An early stop is stood in for by its decay.
  problem[c("decay", "validation")] <- NULL
  pool <- fit$search$pool
  mean_over(fit$members %||% fit$search$row, function(row) {
    shape <- problem_shape(problem, pool$size[row])
    moved <- engine_descend(
      problem,
      shape,
      cbind(pool$theta[[row]]),
      list(fixed_penalty(pool$decays[[row]]))
    )
    moved$size <- shape$size
    values <- network_values(pool_network(moved, 1, problem), inputs)
    # A linear model that loses all the rows of a level cannot predict it.
    if (shape$size == 0 && !isTRUE(moved$rank == count_parameters(shape))) values * NA else values
  })
}
