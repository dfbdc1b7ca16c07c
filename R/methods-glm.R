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
#' Three defaults differ from `glm`'s: `predict()` gives the mean and not the link, [confint()] is a
#' Wald interval and not a profile, and [dfbeta.levmodel()] uses Pearson residuals.
#'
#' [simulate()] takes whole-number weights on a numeric binomial response as its trials, and draws
#' proportions. A factor or a logical has one trial in each row.
#'
#' @param object,model A fit with one of these families.
#' @param newdata,se.fit,level,vcov,na.action,terms As in [predict.levmodel()].
#' @param dispersion A multiple of the family's variance, for the standard errors.
#' @param type For `predict()`: the mean or probability, the link, the likeliest class or, with
#'   `size = 0`, each term's share of the link. For the residuals, as in [residuals.glm()] and
#'   [rstandard()]; `"predictive"` gives the leave-one-out deviance residuals.
#' @param interval `"confidence"` builds the interval on the link scale and maps it back. With
#'   several classes, each probability's is built on its own log odds.
#' @param method `"delta"`, or `"minima"`, the default wherever networks were in the running.
#'   Unless you name one, the band on the link scale widens away from the data, as in
#'   [predict.levmodel()]; and where classes are nearly separated the limits follow the deviance,
#'   so that a row deep inside a class does not get 0 to 1. `se.fit` stays Wald's.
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
                               type = c("response", "link", "class", "terms"),
                               na.action = na.pass, dispersion = NULL, terms = NULL) {
  object <- open_fit(object, ...)
  types <- c("response", "link", if (!is.null(object$levels) || missing(type)) "class", "terms")
  type <- check_choice(type, types)
  interval <- check_choice(interval, c("none", "confidence"))
  scale <- if (is.null(dispersion)) 1 else sqrt(check_amount(dispersion))
  if (type == "terms") {
    shares <- predict.levmodel(
      require_one_output(object), newdata, se.fit, interval, level, method, vcov,
      type = type, terms = terms, scale = scale, na.action = na.action
    )
    return(if (is.list(shares)) shares[names(shares) != "df"] else shares)
  }
  if (identical(method, "calibrated")) {
    require_gaussian(object, "A calibrated interval")
  }
  request <- list(
    method = check_choice(method %||% plain_method(object), c("delta", "minima"), "method"),
    vcov = check_vcov(vcov), level = check_fraction(level), type = type, scale = scale, df = Inf
  )
  uncertain <- check_flag(se.fit) || interval != "none"
  if (type == "class" && uncertain) {
    levnet_abort(
      "argument", "A class has no standard error or interval: use {.code type = \"response\"}."
    )
  }
  inputs <- model_inputs(object, newdata, na.action)
  finish <- function(values) {
    values <- name_predictions(values, inputs$row_names, object$levels)
    if (is.null(newdata)) napredict(object$na.action, values) else values
  }
  link <- model_values(object, inputs)
  means <- inverse_link(likelihood_of(object), link)
  values <- finish(switch(
    type, link = link, response = means, class = most_probable(means, object$levels)
  ))
  if (!uncertain) {
    return(values)
  }

  places <- warn_extrapolation(place_rows(object, newdata, inputs), inputs$row_names)
  request$places <- if (is.null(method)) places
  request$default <- is.null(method) && interval != "none"
  spread <- lapply(link_spread(object, inputs, link, request), finish)
  if (interval != "none") {
    values <- do.call(
      if (is_multiclass(object)) list else cbind,
      c(list(fit = values), spread[c("lwr", "upr")])
    )
  }
  if (se.fit) list(fit = values, se.fit = spread$se, residual.scale = scale) else values
}

# The standard errors `se` and the limits `lwr` and `upr`, on the scale that is asked for.
link_spread <- function(fit, inputs, link, request) {
  scales <- function(link) interval_scales(likelihood_of(fit), link, request$type)
  distributions <- widened_distributions(fit, inputs, link, request, scales = scales)
  columns <- Map(distributions, scales(link), f = function(distribution, scale) {
    limits <- distribution_limits(distribution, request$level)
    limits <- default_limits(likelihood_of(fit), limits, fit, inputs, distribution, scale, request)
    errors <- sqrt(distribution$variance)
    if (request$type == "link") {
      return(c(list(se = errors), limits))
    }
    c(list(se = errors * scale$slope(distribution$centre)), lapply(limits, scale$back))
  })
  lapply(do.call(Map, c(cbind, columns)), drop_column)
}

#' @rdname levnet-families
#' @export
residuals.levnet_glm <- function(object,
                                 type = c("deviance", "pearson", "working", "response", "partial"),
                                 ...) {
  object <- open_fit(object, ...)
  type <- residual_type(type, c("deviance", "pearson", "working", "response"))
  if (type == "partial") {
    return(partial_residuals(object))
  }
  means <- object$fitted.values
  residuals <- switch(type,
    deviance = setNames(loss_residuals(object, rows = rep(TRUE, NROW(means))), row_labels(object)),
    pearson = object$residuals *
      sqrt(if (is_multiclass(object)) object$prior.weights / means else object$working_weights),
    working = if (is_multiclass(object)) object$residuals / means else object$residuals,
    response = object$y - means
  )
  naresid(object$na.action, residuals)
}

#' @export
logLik.levnet_glm <- function(object, ...) {
  object <- open_fit(object, ...)
  rows <- weighted_rows(object)
  y <- take(object$y, rows)
  weights <- object$prior.weights[rows]
  saturated <- if (is_multiclass(object)) {
    sum(weights * ifelse(y > 0, y * log(y), 0))
  } else if (all(y %in% 0:1) && !is.null(object$levels)) {
    # Weights that are not whole numbers still make sense for 0 and 1.
    0
  } else {
    -family(object)$aic(y, object$trials[rows] %||% 1, y, weights, 0) / 2
  }
  structure(saturated - deviance(object) / 2, nobs = sum(rows), df = object$edf, class = "logLik")
}

#' @export
weights.levnet_glm <- function(object, type = c("prior", "working"), ...) {
  object <- open_fit(object, ...)
  weights <- switch(check_choice(type, c("prior", "working")),
    prior = object$prior.weights, working = require_one_output(object)$working_weights
  )
  napredict(object$na.action, setNames(weights, row_labels(object)))
}

#' @export
influence.levnet_glm <- function(model, ...) {
  measures <- NextMethod()
  model <- open_fit(model)
  c(measures, list(
    dev.res = pad_influence(model, loss_residuals(model)), pear.res = measures$wt.res
  ))
}

#' @rdname levnet-families
#' @export
rstandard.levnet_glm <- function(model, type = c("deviance", "pearson", "predictive"), ...) {
  model <- open_fit(model, ...)
  type <- check_choice(type, c("deviance", "pearson", "predictive"))
  if (type == "predictive") {
    return(leave_one_out_scores(model)$residuals)
  }
  rows <- row_influence(require_one_output(model))
  standardised <- loss_residuals(model) / sqrt(1 - rows$hat)
  pad_influence(model, if (type == "pearson") rows$equalised else standardised)
}

#' @export
rstudent.levnet_glm <- function(model, ...) {
  model <- open_fit(model, ...)
  rows <- row_influence(require_one_output(model))
  residuals <- loss_residuals(model)
  pad_influence(model, sign(residuals) * sqrt(residuals^2 + rows$hat * rows$equalised^2))
}

#' @export
simulate.levnet_glm <- function(object, nsim = 1, seed = NULL, ...) {
  object <- open_fit(object, ...)
  simulation_table(object, nsim, seed, function() {
    napredict(object$na.action, draw_response(likelihood_of(object), object))
  })
}

#' @export
summary.levnet_glm <- function(object, ..., dispersion = NULL) {
  summary <- summary.levmodel(object, ...)
  object <- open_fit(object)
  if (!is.null(dispersion)) {
    summary$coefficients <- coefficient_table(object, sqrt(check_amount(dispersion)))
  }
  # Deviance residuals, as everywhere else.
  top <- match(row.names(summary$influential), row_labels(object)[weighted_rows(object)])
  summary$influential$residual <- unname(loss_residuals(object)[top])
  withdrawn <- loss_residuals(object, withdrawn_link(object, "tangent"))
  summary$influential$loo_residual <- unname(withdrawn[top])
  summary$deviance <- fit_deviance(object)
  errors <- c("rmse", "loo_rmse")
  summary$sizes[errors] <- count_used(object) * summary$sizes[errors]^2
  names(summary$sizes) <- sub("^(loo_)?rmse", "\\1deviance", names(summary$sizes))
  overdispersed <- !is_multiclass(object) && !all(object$y %in% 0:1) &&
    sum(scaled_residuals(object)^2) > 2 * (dispersion %||% 1) * max(object$df.residual, 1)
  summary$checks <- c(summary$checks, dispersion = if (overdispersed) {
    paste(
      "The residuals are over twice as variable as the family allows, so the intervals are too",
      "narrow. Look for a missing input, or fit a transformed response with the default family."
    )
  })
  summary
}
