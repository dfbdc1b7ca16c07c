#' @rdname levnet-families
#' @export
predict.levnet_glm <- function(object, newdata = NULL, se.fit = FALSE,
                               interval = c("none", "confidence", "prediction"), level = 0.95,
                               method = NULL, vcov = "bayesian", ...,
                               type = c("response", "link", "class", "terms"),
                               na.action = na.pass, dispersion = NULL, terms = NULL,
                               weights = NULL, resample = "pairs", n_resamples = NULL,
                               conditional = TRUE) {
  object <- open_fit(object, ...)
  types <- c("response", "link", if (!is.null(object$levels) || missing(type)) "class", "terms")
  type <- check_choice(type, types)
  # A program may pass the whole list of a version that had no prediction interval.
  interval <- if (identical(interval, c("none", "confidence"))) "none" else interval
  scale <- if (is.null(dispersion)) residual_scale(object) else sqrt(check_amount(dispersion))
  request <- check_request(
    object, se.fit, interval, level, interval_method(object, method, type, FALSE), vcov,
    if (type == "terms") type else "response", resample, n_resamples
  )
  df <- if (is.null(dispersion)) test_df(object) else Inf
  request[c("type", "scale", "df")] <- list(type, scale, df)
  check_family_request(object, request)
  if (type == "terms") {
    shares <- predict.levmodel(
      require_one_output(object), newdata, se.fit, interval, level, method, vcov,
      type = type, terms = terms, scale = scale, df = request$df, na.action = na.action
    )
    return(if (is.list(shares)) shares[names(shares) != "df"] else shares)
  }
  inputs <- predicted_inputs(object, newdata, na.action, conditional, request)
  finish <- function(values) {
    values <- name_predictions(values, inputs$row_names, object$levels)
    if (is.null(newdata)) napredict(object$na.action, values) else values
  }
  link <- model_values(object, inputs)
  means <- if (type != "link") checked_means(likelihood_of(object), link, inputs$row_names)
  values <- finish(switch(
    type, link = link, response = means,
    class = most_probable(means, object$levels, has_thresholds(object))
  ))
  if (!request$se_fit && request$interval == "none") {
    return(values)
  }

  local_progress("Finding the intervals")
  places <- warn_extrapolation(place_rows(object, newdata, inputs), inputs$row_names)
  if (is.null(method)) {
    request[c("places", "default")] <- list(places, request$interval != "none")
    object$rivals$share <- default_rival_share(object)
  }
  request$filling <- filling_moves(object, newdata, inputs)
  spread <- if (request$interval == "prediction") {
    observation_spread(object, inputs, newdata, link, weights, request)
  } else {
    link_spread(object, inputs, link, request)
  }
  spread <- lapply(spread, finish)
  if (request$interval != "none") {
    values <- do.call(
      if (is.matrix(values)) list else cbind, c(list(fit = values), spread[c("lwr", "upr")])
    )
  }
  if (se.fit) list(fit = values, se.fit = spread$se, residual.scale = scale) else values
}

check_family_request <- function(fit, request) {
  uncertain <- request$se_fit || request$interval != "none"
  if (request$type == "class" && uncertain) {
    levnet_abort(
      "argument", "A class has no standard error or interval: use {.code type = \"response\"}."
    )
  }
  if (request$resample != "pairs") {
    levnet_abort("unsupported", c(
      "The residuals of the {fit$family$family} family cannot be moved from row to row.",
      i = "Use {.code resample = \"pairs\"}."
    ))
  }
  if (request$interval == "prediction" && request$type != "response") {
    levnet_abort("argument", "A prediction interval needs {.code type = \"response\"}.")
  }
  if (request$interval == "prediction" && !has_numeric_outcome(fit)) {
    levnet_abort("argument", c(
      "A new class has no prediction interval: its probability says all that is known of it.",
      i = "Use {.code interval = \"confidence\"} for that probability."
    ))
  }
}

# Some links, and any formula, can give a mean that the family cannot have.
checked_means <- function(likelihood, link, row_names) {
  means <- inverse_link(likelihood, link)
  range <- likelihood$scatter$range
  impossible <- if (!is.null(range)) {
    which(means < range[1] | means > range[2] | is.nan(means) & !is.na(link))
  }
  if (length(impossible) > 0) {
    levnet_warn("impossible_mean", c(
      "In {name_rows(row_names[impossible])} the model gives a mean that the {likelihood$family}
       family cannot have.",
      i = "It does not hold there. A {.val log} or {.val logit} link keeps every mean in range."
    ))
  }
  means
}

# For each of the likelihood's interval_scales(), the `centre`, its `variance`, and its limits.
link_limits <- function(fit, inputs, link, request) {
  scales <- function(link) interval_scales(likelihood_of(fit), link, request$type)
  if (request$method == "bootstrap") {
    return(bootstrap_scales(fit, inputs, scales(link), request))
  }
  distributions <- predictive_distributions(fit, inputs, link, request, scales = scales)
  Map(distributions, scales(link), f = function(distribution, scale) {
    limits <- distribution_limits(distribution, request$level)
    limits <- default_limits(likelihood_of(fit), limits, fit, inputs, distribution, scale, request)
    c(distribution[c("centre", "variance")], limits)
  })
}

# The standard errors `se` and the limits `lwr` and `upr`, on the scale that is asked for.
link_spread <- function(fit, inputs, link, request,
                        limits = link_limits(fit, inputs, link, request)) {
  scales <- interval_scales(likelihood_of(fit), link, request$type)
  columns <- Map(limits, scales, f = function(own, scale) {
    errors <- sqrt(own$variance)
    own <- if (request$interval == "none") own else hold_prediction(own, own$centre)
    if (request$type == "link") {
      return(c(list(se = errors), own[c("lwr", "upr")]))
    }
    # A link may fall as the mean rises.
    ends <- lapply(own[c("lwr", "upr")], scale$back)
    list(
      se = errors * scale$slope(own$centre), lwr = pmin(ends$lwr, ends$upr),
      upr = pmax(ends$lwr, ends$upr)
    )
  })
  lapply(do.call(Map, c(cbind, columns)), drop_column)
}

observation_spread <- function(fit, inputs, newdata, link, weights, request) {
  likelihood <- likelihood_of(fit)
  weights <- 1 / observation_noise(fit, newdata, inputs, 1, NULL, weights)
  if (request$method == "cv+") {
    carried <- filling_variance(request$filling, link)
    if (any(carried > 0, na.rm = TRUE)) {
      carried <- carried * unit_information(likelihood, unname(link)) / request$scale^2
    }
    limits <- cv_plus_limits(fit, inputs, newdata, sqrt(1 / weights + carried), request)
    limits <- possible_limits(likelihood, limits, weights)
  } else {
    of_mean <- link_limits(fit, inputs, link, request)
    noise <- family_noise(fit, weights, request$scale, request$df)
    limits <- c(
      link_spread(fit, inputs, link, request, of_mean)["se"],
      observation_limits(likelihood, link, of_mean[[1]], noise, request$level)
    )
  }
  means <- within_range(inverse_link(likelihood, unname(link)), likelihood$scatter$range)
  hold_prediction(limits, means, response_steps(likelihood, weights))
}

# How many values a response can take in each unit, or NULL if it can take any.
response_steps <- function(likelihood, weights) {
  if (likelihood$scatter$counted && !isFALSE(likelihood$stored[["whole"]])) {
    if (is_shares(likelihood)) pmax(round(weights), 1) else 1
  }
}

# The same responses lie between these limits, which are ones that a response can take.
possible_limits <- function(likelihood, limits, weights) {
  limits <- lapply(limits, within_range, likelihood$scatter$range)
  steps <- response_steps(likelihood, weights)
  if (is.null(steps)) {
    return(limits)
  }
  upr <- floor(limits$upr * steps + 1e-9)
  list(lwr = pmin(ceiling(limits$lwr * steps - 1e-9), upr) / steps, upr = upr / steps)
}
