# The limits of a new observation, where the noise has a family's shape.

# An observation is the family's quantile at pnorm(u), about a mean whose own error is v, where u
# and v are independent and normal. Its limit is the farthest value on the circle u^2 + v^2 = z^2.
# That is the first-order reliability method: exact where the two add up, and the same on every
# scale.
observation_angles <- seq(0, pi / 2, length.out = 17)

# `link` and `limits` are the outputs and their confidence limits, and `noise` has the `weights` of
# the new observations, the `dispersion`, and the `df` of that figure.
observation_limits <- function(likelihood, link, limits, noise, level) {
  back <- interval_scales(likelihood, link, "response")[[1]]$back
  z <- t_quantile(level, noise$df)
  link <- unname(link)
  weights <- rep_len(noise$weights, length(link))
  rising <- (likelihood$links$core$power %||% 1) > 0
  farthest <- function(limit, sign, outermost) {
    Reduce(outermost, lapply(observation_angles, function(angle) {
      means <- back(link + sin(angle) * (unname(limit) - link))
      usable <- which(is.finite(means) & weights > 0)
      p <- pnorm(sign * min(z * cos(angle), 8))
      means[usable] <-
        response_quantile(likelihood, p, means[usable], weights[usable], noise$dispersion)
      replace(means, is.na(weights) | weights == 0, NA)
    }))
  }
  list(
    lwr = farthest(limits[[if (rising) "lwr" else "upr"]], -1, pmin.int),
    upr = farthest(limits[[if (rising) "upr" else "lwr"]], 1, pmax.int)
  )
}

# An estimated theta is as unsure as an estimated dispersion.
family_noise <- function(fit, weights, scale = residual_scale(fit), df = test_df(fit)) {
  df <- if (is.null(likelihood_of(fit)$nuisance)) df else fit$df.residual
  list(weights = weights, dispersion = scale^2, df = df)
}

# The weight of a new observation at each row of `inputs`.
observation_weights <- function(fit, newdata, inputs, weights) {
  if (inherits(weights, "formula")) {
    weights <- with_levnet_errors(
      eval(weights[[length(weights)]], newdata %||% c(fit$data, fit$model), environment(weights)),
      "argument", "`weights` cannot be evaluated."
    )
  }
  weights <- weights %||% if (is.null(newdata)) {
    (frame_weights(fit$model) %||% 1) * (fit$trials %||% 1)
  } else {
    unstated_weights(likelihood_of(fit), fit, newdata)
  }
  check_per_row(without_omitted(weights, inputs), inputs, "weights")
}

without_omitted <- function(values, inputs) {
  omitted <- inputs$omitted
  whole <- length(omitted) > 0 && length(values) == length(inputs$row_names) + length(omitted)
  if (whole) values[-omitted] else values
}

check_per_row <- function(values, inputs, name) {
  fits <- is.numeric(values) && length(values) %in% c(1, length(inputs$row_names))
  if (!fits || any(values < 0, na.rm = TRUE)) {
    abort_argument(name, "one number of at least 0, or one for each row", values)
  }
  read_integer64(values)
}

# Those of `newdata`, where the user gave none.
unstated_weights <- function(likelihood, fit, newdata) UseMethod("unstated_weights")

unstated_weights.default <- function(likelihood, fit, newdata) {
  if (!is.null(frame_weights(fit$model))) {
    levnet_warn("prediction_weights", c(
      "The fit is weighted, and the new observations are taken to have a weight of 1.",
      i = "Give theirs in {.arg weights}."
    ))
  }
  1
}

unstated_weights.levnet_normal <- function(likelihood, fit, newdata) {
  if (is.null(likelihood$dispersion)) {
    return(NextMethod())
  }
  sd <- value_in(fit$call$known_sd, newdata, fit)
  known <- prior_weights(fit)
  if (is.null(sd) && any(known != known[1])) {
    levnet_warn("prediction_weights", c(
      "{.arg newdata} does not give {.arg known_sd}, so the new observations are taken to have the
       median of the old ones, {signif(1 / sqrt(median(known)), 3)}.",
      i = "Add that column, or give {.code weights = 1 / sd^2}."
    ))
  }
  if (is.null(sd)) median(known) else 1 / sd^2
}

# A weight is a number of trials.
unstated_weights.levnet_binomial <- function(likelihood, fit, newdata) {
  trials <- if (is.null(fit$trials)) {
    value_in(fit$call$weights, newdata, fit)
  } else {
    counts <- value_in(fit$terms[[2]], newdata, fit)
    if (is.matrix(counts)) rowSums(counts)
  }
  known <- prior_weights(fit)
  if (is.null(trials) && any(known != known[1])) {
    levnet_abort("prediction_weights", c(
      "The interval of a new proportion depends on its number of trials, which {.arg newdata} does
       not give.",
      i = "Give it in {.arg weights}."
    ))
  }
  trials %||% known[1]
}

# NULL unless the expression is one of columns that `newdata` has.
value_in <- function(expr, newdata, fit) {
  used <- all.vars(expr)
  columns <- intersect(used, names(fit$data))
  if (length(columns) > 0 && all(columns %in% colnames(newdata) | columns %in% names(newdata))) {
    if_possible(eval(expr, check_data(newdata), environment(fit$terms)))
  }
}

# The variance of a new observation about its mean, for each row.
observation_noise <- function(fit, newdata, inputs, scale, pred_var, weights) {
  if (!is.null(pred_var)) {
    return(check_per_row(pred_var, inputs, "pred.var"))
  }
  weights <- observation_weights(fit, newdata, inputs, weights)
  scale^2 * without_omitted(relative_noise(fit, newdata, widened = TRUE), inputs) / weights
}
