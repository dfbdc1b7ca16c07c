# The argument `noise`: a model of the scatter of the leave-one-out residuals, along the variables
# that the user names. Along `.fitted` it may also be a power of the mean. Only its shape is used,
# and the level comes from the fit.

noise_rules <- list(
  power_favour = 3, # the log evidence that a network needs to have more than that power
  # Shares of the mean variance, below which none falls. The next is tried if a network then strays
  least_variances = c(1e-8, 1e-3, 1e-2, 0.1, 1),
  most_gap = 0.25 # from the fit with no noise model by this share of that fit's own squared error
)

with_fitted <- function(data, fit, newdata = NULL) {
  data <- as.list(data)
  means <- if (!is.null(newdata)) model_values(fit, model_inputs(fit, newdata))
  data$.fitted <- unname(means %||% fit$fitted.values)
  data
}

# `fit` is the latest fit, which may already have a noise model. A `step` fixes the prior.
# Several responses each have one of the `levels`, which multiplies any `scatter`.
learn_noise_model <- function(fit, formula, least, step = NULL) {
  if (!has_response_levels(fit)) {
    return(learn_noise_shape(fit, formula, least, step))
  }
  shapes <- relative_shape(fit$noise_model, fit)
  levels <- learn_response_levels(fit, shapes)
  model <- if (!is.null(formula)) {
    learn_noise_shape(fit, formula, least, step, levels[fit$data$.response[weighted_rows(fit)]])
  }
  model[c("levels", "edf")] <- list(levels, sum(model$edf) + length(levels) - 1)
  model
}

squared_errors.default <- function(likelihood, fit) {
  engine_leave_one_out(scaled_residuals(fit), fit$tangent$leverages)$residuals^2
}

learn_noise_shape <- function(fit, formula, least, step, levels = 1) {
  data <- with_fitted(fit$data, fit)
  frame <- with_levnet_errors(model.frame(formula, data), "formula", "`noise` cannot be evaluated.")
  check_finite(frame)
  check_text_inputs(frame)
  design <- internal_design(frame)
  used <- weighted_rows(fit)
  # A formula does not overfit, so r^2 / (1 - h) has the noise's own variance.
  shrink <- if (is_nls(fit)) 1 - fit$tangent$leverages else 1
  squares <- (base_weights(fit)[used] %||% 1) * shrink / row_weights(fit) / levels *
    squared_errors(likelihood_of(fit), fit)
  known <- is.finite(squares)
  # The floor keeps a stretch of exact data from driving the variance to zero.
  squares <- pmax(squares[known] / mean(squares[known]), least, na.rm = TRUE)
  rows <- list(centre = data$.fitted[used], x = unname(take(design, used)))
  # Weights are to follow the variance, which a robust scale would not.
  model <- even_scatter(sqrt(squares), lapply(rows, take, known), 1, df = 1e6)
  one_sided <- ".fitted" %in% names(frame) && (all(rows$centre > 0) || all(rows$centre < 0))
  if (one_sided) {
    power <- c(power_term(rows$centre), sign = sign(rows$centre[1]))
    model <- offer_terms(model, list(power), -Inf, steps = 1)
  }
  alone <- one_sided && ncol(design) == 2
  if (!alone || !is_nls(fit)) {
    # Declared noise may span decades.
    steps <- step %||% c(scatter_rules$steps, 1)
    inputs <- lapply(seq_len(ncol(design)), input_term, rows)
    model <- offer_terms(model, inputs, if (alone) noise_rules$power_favour else -Inf, steps)
  }
  # The mean variance is 1, so that sigma() keeps its meaning.
  model$theta[1] <- model$theta[1] - log(mean(scatter_scale(model, rows, doubt = 0)^2)) / 2
  # A prior leaves the steps an effective number of parameters, as a decay does.
  on_steps <- seq_along(model$theta) > 1 + one_sided
  list(
    terms = learn_reach(attr(frame, "terms"), NULL, variable_rows(data, seq_along(fit$rows))),
    xlevels = .getXlevels(attr(frame, "terms"), frame), contrasts = attr(design, "contrasts"),
    scatter = stored_scatter(model), step = model$step,
    edf = one_sided + round(sum((1 - diag(model$covariance) / model$prior^2)[on_steps]), 4)
  )
}

# The noise variance at each row, relative to sigma^2. `doubt` is as in scatter_scale().
relative_noise <- function(fit, newdata = NULL, doubt = 0) {
  levels <- fit$noise_model[["levels"]]
  if (!is.null(levels)) {
    data <- if (is.null(newdata)) fit$data else fill_new_data(fit, newdata)
    levels <- unname(levels[as.character(check_new_data(data, ".response", fit$data)$.response)])
  }
  (levels %||% 1) * relative_shape(fit$noise_model, fit, newdata, doubt)
}

relative_shape <- function(model, fit, newdata = NULL, doubt = 0) {
  if (is.null(model[["scatter"]])) {
    return(1)
  }
  needed <- intersect(setdiff(all.vars(model$terms), ".fitted"), names(fit$data))
  data <- if (is.null(newdata)) fit$data else fill_new_data(fit, newdata)
  data <- check_new_data(data, needed, fit$data)
  if (is.data.frame(data) && nrow(data) == 0) {
    return(1)
  }
  unmovable <- names(which(attr(model$terms, "reach") != "summary"))
  if (length(unmovable) > 0 && !identical(as.list(data)[needed], as.list(fit$data)[needed])) {
    abort_other_rows("The noise of new data is unknown", unmovable)
  }
  by_mean <- ".fitted" %in% all.vars(model$terms)
  data <- if (by_mean) with_fitted(data, fit, newdata) else data
  frame <- new_model_frame(model$terms, data, model$xlevels, NULL, na.pass)
  x <- design_matrix(frame, model$contrasts, model$xlevels)
  rows <- list(centre = if (by_mean) data$.fitted else numeric(nrow(x)), x = x)
  scatter_scale(model$scatter, rows, doubt = doubt)^2
}
