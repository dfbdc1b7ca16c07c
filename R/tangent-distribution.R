# The predictive distribution, which is under every interval, plot and adapter.

# A linear model that only just beat some networks is no surer than they are.
default_method <- function(fit) {
  if (has_hidden_units(fit) || length(fit$rivals$rows) > 1) "minima" else "delta"
}

# Student's distribution for each row, on one of the likelihood's interval_scales(): its `centre`,
# the `variance` of that, its `df` and, given the `noise` variance, the variance of a new
# `observation`. `request` holds the `method`, the `vcov`, and the noise's `scale` and `df`.
predictive_distribution <- function(fit, inputs, outputs, request, noise = NULL,
                                    scale = list(value = identity)) {
  require_full_rank(fit)
  inputs$mix <- scale$mix
  own <- delta_variance(fit, inputs, request$scale, request$vcov)
  rivals <- if (request$method == "minima") rival_variance(fit, inputs, outputs, scale$value) else 0
  observation <- if (!is.null(noise)) {
    # The cap keeps a prediction interval wider than the confidence interval.
    seen <- pmin(fit$rivals$seen * fit$rivals$gap * noise_spread(noise, request$scale)^2, noise / 2)
    own + pmax(rivals - seen, 0) + noise
  }
  list(
    centre = scale$value(outputs), variance = own + rivals, observation = observation,
    df = request$df
  )
}

# The limits of a new observation or, if the distribution has none, of the mean.
distribution_limits <- function(distribution, level) {
  variance <- distribution$observation %||% distribution$variance
  half_width <- t_quantile(level, distribution$df) * sqrt(variance)
  list(lwr = distribution$centre - half_width, upr = distribution$centre + half_width)
}

# The noise's standard deviation at each row, in units of its `scale`.
noise_spread <- function(noise, scale) if (isTRUE(scale > 0)) sqrt(noise) / scale else 1

# The same variance for several estimates together, which are the function `value` of the outputs.
# `mixes` has the gradient of each block of them, and a rival counts only if it is a member.
joint_covariance <- function(fit, inputs, outputs, vcov, value = c, mixes = list(NULL)) {
  require_full_rank(fit)
  mean_over(fit_members(fit), function(member) {
    slopes <- lapply(mixes, function(mix) member_jacobian(member, c(inputs, list(mix = mix))))
    tcrossprod(cbind(
      do.call(rbind, slopes) %*% member_root(member, fit, vcov, residual_scale(fit)),
      sqrt(fit$rivals$share) * (value(member_values(member, inputs)) - value(outputs))
    ))
  })
}

has_intervals <- function(fit) has_full_rank(fit) && fit$df.residual > 0

t_quantile <- function(level, df) {
  check_fraction(level)
  if (df <= 0) {
    levnet_abort("no_residual_df", c(
      "The fit has as many parameters as rows, so the noise level is unknown.",
      i = "Intervals need a smaller model or more rows."
    ))
  }
  qt((1 + level) / 2, df)
}

# The variance of a new observation about its mean, for each row.
observation_noise <- function(fit, newdata, inputs, scale, pred_var, weights) {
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
    omitted <- inputs$omitted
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
  scale^2 * kept(relative_noise(fit, newdata, widened = TRUE)) /
    check_per_row(kept(weights) %||% 1, "weights")
}
