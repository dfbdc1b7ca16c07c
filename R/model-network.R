# A network as a model: the methods of model-generics.R.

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
  engine_jacobian(fit$network$shape, inputs$x, estimated_coefficients(fit), inputs$mix)
}

#' @export
model_variance.levnet <- function(fit, inputs, root) {
  engine_variance(fit$network$shape, inputs$x, estimated_coefficients(fit), root, inputs$mix)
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
model_refit_outputs.levnet <- function(fit) {
  progress <- progress_bar(fit$settings$control$progress)
  arguments <- c(standardised_minimum(fit), list(report = progress("Refitting", nobs(fit))))
  restore_outputs(do.call(engine_refit_outputs, arguments), fit)
}

# From the solver's outputs, for the rows that carry weight, to the scale of model_values().
restore_outputs <- function(outputs, fit) {
  scaling <- fit$settings$scaling
  outputs * scaling$y_scale + scaling$y_centre + (fit$offset[weighted_rows(fit)] %||% 0)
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
      problem, shape, cbind(pool$theta[[row]]), list(fixed_penalty(pool$decays[[row]]))
    )
    moved$size <- shape$size
    values <- network_values(pool_networks(moved, 1, problem)[[1]], inputs)
    # A linear model that loses all the rows of a level cannot predict it.
    if (shape$size == 0 && !isTRUE(moved$rank == count_parameters(shape))) values * NA else values
  })
}
