#' Classes and counts
#'
#' With `family = binomial()`, `poisson()` or `"multinomial"`, [levnet()] minimises the deviance,
#' and the fit behaves like one from [glm()]. With `size = 0` it equals `glm()`, or
#' `nnet::multinom()`.
#'
#' A binomial response is a factor, a logical, 0 and 1, a proportion with its trials as weights, or
#' `cbind(successes, failures)`. A multinomial one is a factor or a column of counts for each class;
#' its outputs are the log odds against the first class. Only the usual links are supported, and
#' `smoothness` and `noise` are not. Where the inputs separate the classes perfectly, the default
#' puts a decay on the linear model too.
#'
#' Leverages come from the Jacobian weighted by the information. With several classes a row's
#' leverage is the trace of its block, and may reach the number of classes less 1. [virtual_loo()]
#' takes one step of Fisher scoring without each row.
#'
#' @param object,model A fit with one of these families.
#' @param newdata,se.fit,level,vcov,na.action As in [predict.levmodel()].
#' @param type For `predict()`: the mean or probability, the link, or the likeliest class. For the
#'   residuals, as in [residuals.glm()] and [rstandard()]; `"predictive"` gives the leave-one-out
#'   deviance residuals.
#' @param interval `"confidence"` builds the interval on the link scale and maps it back. With
#'   several classes, each probability's is built on its own log odds.
#' @param method `"delta"`, or `"minima"`, the default wherever networks were in the running.
#' @param ... Unused; anything here draws a warning.
#' @return `predict()` returns the shapes of [predict.levmodel()]. With several classes it has a
#'   column for each, and with an interval it returns a list of the matrices `fit`, `lwr` and `upr`.
#' @examples
#' set.seed(1)
#' fit <- levnet(Species ~ Petal.Length + Petal.Width, iris)
#' summary(fit)
#' predict(fit, iris[c(1, 71), ])
#'
#' counts <- levnet(breaks ~ wool + tension, warpbreaks, family = poisson())
#' predict(counts, warpbreaks[1:2, ], interval = "confidence")
#' @name levnet-families
NULL

#' @rdname levnet-families
#' @export
predict.levnet_glm <- function(object, newdata = NULL, se.fit = FALSE,
                               interval = c("none", "confidence"), level = 0.95, method = NULL,
                               vcov = "bayesian", ...,
                               type = c("response", "link", "class"), na.action = na.pass) {
  check_call(object, ...)
  type <- check_choice(
    type,
    c("response", "link", if (!is.null(object$levels) || missing(type)) "class")
  )
  interval <- check_choice(interval, c("none", "confidence"))
  request <- list(
    method = check_choice(
      method %||% default_method(object), c("delta", "minima"), "method"
    ),
    vcov = check_vcov(vcov), level = check_fraction(level), type = type
  )
  uncertain <- check_flag(se.fit) || interval != "none"
  if (type == "class" && uncertain) {
    levnet_abort(
      "argument",
      "A class has no standard error or interval: use {.code type = \"response\"}."
    )
  }
  inputs <- model_inputs(object, newdata, na.action)
  finish <- function(values) {
    values <- name_predictions(values, inputs$row_names, object$levels)
    if (is.null(newdata)) napredict(object$na.action, values) else values
  }
  link <- model_values(object, inputs)
  means <- inverse_link(link, object$family)
  values <- finish(switch(
    type, link = link, response = means, class = most_probable(means, object$levels)
  ))
  if (!uncertain) {
    return(values)
  }

  if (has_hidden_units(object) && !is.null(newdata)) {
    warn_extrapolation(object, inputs)
  }
  spread <- lapply(link_spread(object, inputs, link, request), finish)
  if (interval != "none") {
    values <- do.call(
      if (is_multiclass(object)) list else cbind,
      c(list(fit = values), spread[c("lwr", "upr")])
    )
  }
  if (se.fit) list(fit = values, se.fit = spread$se, residual.scale = 1) else values
}

# The standard errors `se` and the limits `lwr` and `upr`, on the scale that is asked for.
link_spread <- function(fit, inputs, link, request) {
  require_full_rank(fit)
  family <- fit$family
  if (is_multiclass(fit)) {
    scales <- class_scales(link, request$type)
    family <- binomial()
  } else {
    scales <- list(list(value = identity))
  }
  centres <- drop_column(do.call(cbind, lapply(scales, function(scale) scale$value(link))))
  errors <- drop_column(do.call(cbind, lapply(scales, function(scale) {
    inputs$mix <- scale$mix
    sqrt(
      delta_variance(fit, inputs, 1, request$vcov) +
        rival_variance(fit, inputs, link, request$method, scale$value)
    )
  })))
  half_widths <- qnorm((1 + request$level) / 2) * errors
  if (request$type == "link") {
    return(list(se = errors, lwr = centres - half_widths, upr = centres + half_widths))
  }
  back <- if (family$family == "poisson") exp else function(values) 1 / (1 + exp(-values))
  slopes <- back(centres) * if (family$family == "poisson") 1 else back(-centres)
  list(se = errors * slopes, lwr = back(centres - half_widths), upr = back(centres + half_widths))
}

# For each column of the prediction: the scale on which its interval is built, as a function
# `value` of the outputs, and that function's gradient `mix`.
class_scales <- function(link, type) {
  outputs <- seq_len(ncol(link))
  indicator <- function(k) outer(rep(1, nrow(link)), outputs == k)
  if (type == "link") {
    return(lapply(outputs, function(k) list(value = function(link) link[, k], mix = indicator(k))))
  }
  # Against the other classes together. Their shares come from their own odds, so nothing cancels.
  rest <- function(link, k) {
    others <- cbind(numeric(nrow(link)), link)
    others[, k + 1] <- -Inf
    highest <- row_maxima(others)
    odds <- exp(others - highest)
    list(log_odds = highest + log(rowSums(odds)), shares = odds[, -1, drop = FALSE] / rowSums(odds))
  }
  lapply(c(0, outputs), function(k) {
    list(
      value = function(link) (if (k == 0) 0 else link[, k]) - rest(link, k)$log_odds,
      mix = indicator(k) - rest(link, k)$shares
    )
  })
}

#' @rdname levnet-families
#' @export
residuals.levnet_glm <- function(object, type = c("deviance", "pearson", "working", "response"),
                                 ...) {
  check_call(object, ...)
  means <- object$fitted.values
  residuals <- switch(check_choice(type, c("deviance", "pearson", "working", "response")),
    deviance = setNames(
      deviance_residuals(object, object$linear.predictors, rep(TRUE, NROW(means))),
      row_labels(object)
    ),
    pearson = object$residuals *
      sqrt(if (is_multiclass(object)) object$prior.weights / means else object$working_weights),
    working = if (is_multiclass(object)) object$residuals / means else object$residuals,
    response = object$y - means
  )
  naresid(object$na.action, residuals)
}

#' @export
deviance.levnet_glm <- function(object, ...) {
  check_call(object, ...)
  sum(unit_deviances(object, take(object$linear.predictors, weighted_rows(object))))
}

#' @export
logLik.levnet_glm <- function(object, ...) {
  check_call(object, ...)
  rows <- weighted_rows(object)
  y <- take(object$y, rows)
  weights <- object$prior.weights[rows]
  saturated <- if (is_multiclass(object)) {
    sum(weights * ifelse(y > 0, y * log(y), 0))
  } else {
    # Weights that are not whole numbers still make sense for 0 and 1.
    if (all(y %in% 0:1) && object$family$family == "binomial") {
      0
    } else {
      -family(object)$aic(y, object$trials[rows] %||% 1, y, weights, 0) / 2
    }
  }
  structure(saturated - deviance(object) / 2, nobs = sum(rows), df = object$edf, class = "logLik")
}

#' @export
weights.levnet_glm <- function(object, ...) {
  check_call(object, ...)
  napredict(object$na.action, setNames(object$prior.weights, row_labels(object)))
}

#' @rdname levnet-families
#' @export
rstandard.levnet_glm <- function(model, type = c("deviance", "pearson", "predictive"), ...) {
  check_call(model, ...)
  type <- check_choice(type, c("deviance", "pearson", "predictive"))
  if (type == "predictive") {
    return(leave_one_out_scores(model)$residuals)
  }
  rows <- row_influence(require_one_output(model))
  pad_influence(
    model,
    if (type == "pearson") rows$equalised else fitted_deviance_residuals(model) / sqrt(1 - rows$hat)
  )
}

#' @export
rstudent.levnet_glm <- function(model, ...) {
  check_call(model, ...)
  rows <- row_influence(require_one_output(model))
  residuals <- fitted_deviance_residuals(model)
  pad_influence(model, sign(residuals) * sqrt(residuals^2 + rows$hat * rows$equalised^2))
}

fitted_deviance_residuals <- function(fit) {
  deviance_residuals(fit, take(fit$linear.predictors, weighted_rows(fit)))
}

require_one_output <- function(fit) {
  if (is_multiclass(fit)) {
    levnet_abort("unsupported", c(
      "This is not defined for more than two classes.",
      i = "{.fn hatvalues}, {.fn cooks.distance} and {.fn virtual_loo} are."
    ))
  }
  invisible(fit)
}

require_gaussian <- function(fit, what) {
  if (by_deviance(fit)) {
    levnet_abort("unsupported", "{what} needs Gaussian noise, and this fit is {fit$family$family}.")
  }
}

# One simulated response: counts, or classes in the form in which they were given.
draw_responses <- function(fit) {
  means <- fit$fitted.values
  given <- fit$model[[1]]
  if (fit$family$family == "poisson") {
    return(rpois(length(means), means))
  }
  shares <- response_columns(means, fit$levels)
  trials <- fit$trials %||%
    if (is.numeric(given) && !all(given %in% 0:1)) round(fit$prior.weights) else 1
  counts <- t(mapply(
    function(row, size) rmultinom(1, size, shares[row, ]),
    seq_len(nrow(shares)),
    trials
  ))
  if (is.matrix(given)) {
    return(`dimnames<-`(
      if (fit$arguments$family == "binomial") counts[, 2:1] else counts,
      dimnames(given)
    ))
  }
  if (is.numeric(given) && !is_multiclass(fit)) {
    counts[, 2] / trials
  } else {
    factor(fit$levels[max.col(counts, "first")], fit$levels)
  }
}
