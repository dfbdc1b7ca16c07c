# How uncertain a prediction is.

# The `variance` of each prediction and, for an interval, its limits `lwr` and `upr`.
prediction_spread <- function(fit, inputs, newdata, values, noise, request) {
  added <- noise$added %||% 0
  relative <- if (isTRUE(noise$scale > 0)) {
    sqrt(added) / noise$scale
  } else {
    as.numeric(!is.null(noise$added))
  }
  if (request$method == "cv+") {
    return(cv_plus_limits(
      fit, inputs, newdata, relative, request$level, request$n_resamples %||% 10
    ))
  }
  require_full_rank(fit)
  if (request$method == "bootstrap") {
    n <- request$n_resamples %||% 200
    return(bootstrap_limits(fit, inputs, values, relative, request$level, request$resample, n))
  }
  variance <- if (request$type == "terms") {
    predict_terms(fit, inputs, prediction_root(fit, request$vcov, noise$scale), request$terms)
  } else {
    delta_variance(fit, inputs, noise$scale, request$vcov)
  }
  rivals <- rival_variance(fit, inputs, values, request$method)
  if (request$interval == "none") {
    return(list(variance = variance + rivals))
  }
  unseen <- pmax(rivals - gap_within_noise(fit, added, relative), 0)
  half_width <- t_quantile(request$level, noise$df) * sqrt(variance + unseen + added)
  list(variance = variance + rivals, lwr = values - half_width, upr = values + half_width)
}

# One network's residuals already hold its gap to the rivals at the training rows; an average's do
# not. The cap keeps a prediction interval wider than the confidence interval.
gap_within_noise <- function(fit, added, relative) {
  if (is_committee(fit)) 0 else pmin((fit$rivals$gap %||% 0) * relative^2, added / 2)
}

noise_level <- function(fit, scale, df) {
  if (is.null(scale)) {
    return(list(scale = sigma(fit), df = fit$df.residual))
  }
  if (!is_number(df) || df <= 0) {
    abort_argument("df", "a positive number", df)
  }
  list(scale = check_amount(scale), df = df)
}

# The variance of a new observation about its mean, for each row.
noise_variances <- function(fit, newdata, inputs, scale, pred_var, weights) {
  n <- length(inputs$row_names)
  check_per_row <- function(values, name) {
    if (!is.numeric(values) || !length(values) %in% c(1, n) || any(values < 0, na.rm = TRUE)) {
      abort_argument(name, "one number of at least 0, or one for each row", values)
    }
    values
  }
  if (!is.null(pred_var)) {
    return(check_per_row(pred_var, "pred.var"))
  }
  if (inherits(weights, "formula")) {
    weights <- with_levnet_errors(
      eval(weights[[length(weights)]], newdata %||% c(fit$data, fit$model), environment(weights)),
      "argument", "`weights` cannot be evaluated."
    )
  }
  kept <- function(values) {
    omitted <- omitted_rows(inputs)
    if (length(omitted) > 0 && length(values) == n + length(omitted)) values[-omitted] else values
  }
  given <- frame_weights(fit$model)
  if (is.null(weights) && is.null(newdata)) {
    weights <- given
  } else if (is.null(weights) && !is.null(given)) {
    levnet_warn("prediction_weights", c(
      "The fit is weighted, and the new observations are taken to have a weight of 1.",
      i = "Give theirs in {.arg weights}."
    ))
  }
  scale^2 *
    kept(relative_noise(fit, newdata, widened = TRUE)) /
    check_per_row(kept(weights) %||% 1, "weights")
}
