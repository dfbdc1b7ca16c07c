# One output, whose link gives the mean about which the response scatters. The loss is the deviance.

# `scatter` is one of the `variances`, or like them. With `canonical`, the core has a loss of its
# own for this link.
linked_likelihood <- function(kinds, family, scatter, levels = NULL, dispersion = NULL,
                              canonical = FALSE, ...) {
  links <- family_link(family)
  dispersion <- family_dispersion(family, dispersion)
  canonical <- canonical && identical(dispersion, 1)
  new_likelihood(
    c(kinds, if (!canonical) "general", "linked", "deviance"), family, levels, links = links,
    scatter = scatter, dispersion = dispersion,
    standard = !links$unitless || !scatter$counted, ...
  )
}

parse_response.levnet_linked <- function(likelihood, frame) {
  y <- numeric_response(frame)
  range <- likelihood$scatter$range
  edge <- likelihood$scatter$edge
  outside <- y < range[1] | y > range[2] | y == range[1] & !edge
  if (any(outside)) {
    needed <- if (is.finite(range[2])) "from 0 to 1" else if (edge) "of at least 0" else "above 0"
    levnet_abort("response", c(
      "The {likelihood$family} family needs a response {needed}, but {.var {names(frame)[1]}} is
       {signif(y[outside][1], 6)} in {name_rows(row.names(frame)[outside])}.",
      i = "Correct the data, or use another family, such as {.code gaussian()} with
           {.code noise = ~ .fitted}."
    ))
  }
  list(y = y)
}

check_response.levnet_linked <- function(likelihood, response, name) {
  centre <- weighted.mean(response$y, response$weights %||% rep(1, length(response$y)))
  on_edge <- centre %in% likelihood$scatter$range
  if (on_edge || !is.finite(suppressWarnings(likelihood$links$to(centre)))) {
    levnet_abort("response", paste(
      "The mean of {.var {name}} is {format(centre, digits = 3)}, which the",
      if (on_edge) "{likelihood$family} family" else "{likelihood$link} link", "cannot give."
    ))
  }
}

inverse_link.levnet_linked <- function(likelihood, link) likelihood$links$mean(link)

unit_deviances.levnet_linked <- function(likelihood, y, link, weights) {
  links <- likelihood$links
  pmax(weights * likelihood$scatter$deviance(y, links$mean(link), links$rest(link)), 0)
}

# Of a response of weight 1, at a dispersion of 1.
link_variance <- function(likelihood, link) {
  likelihood$scatter$variance(likelihood$links$mean(link), likelihood$links$rest(link))
}

# glm's fields. `residuals` are the working ones, so that the fit's tangent model is a weighted
# least-squares one.
fitted_fields.levnet_linked <- function(likelihood, training, link) {
  means <- inverse_link(likelihood, link)
  weights <- row_weights(training, rep(TRUE, length(link)))
  slopes <- likelihood$links$slope(unname(link))
  slopes[abs(slopes) < 1e-100] <- 1e-100
  variances <- pmax(link_variance(likelihood, unname(link)), 1e-100)
  list(
    linear.predictors = link, fitted.values = means, prior.weights = weights,
    residuals = (training$y - means) / slopes, working_weights = weights * slopes^2 / variances,
    theta = likelihood$stored[["theta"]]
  )
}

# Halfway from each response to their mean: near the fit, and clear of the range's edges.
rough_means <- function(likelihood, y, weights) {
  centre <- weighted.mean(y, weights)
  means <- (y + centre) / 2
  if (likelihood$link == "identity") {
    return(means)
  }
  # A Gaussian response may lie where its link cannot.
  means <- centre * pmax(means / centre, 0.1)
  bounded <- likelihood$links$unitless && likelihood$link != "log"
  if (bounded) pmin(means, (1 + centre) / 2) else means
}

core_response.levnet_general <- function(likelihood, training, rows, scaling) {
  y <- training$y[rows]
  weights <- row_weights(training, rows)
  rough <- likelihood$links$to(rough_means(likelihood, y, weights + all(weights == 0)))
  list(
    y = y, weights = weights, rough = rough,
    offset = (training$offset[rows] %||% numeric(sum(rows))) + scaling$y_centre,
    information = weights * likelihood$links$slope(rough)^2 / link_variance(likelihood, rough)
  )
}

core_loss.levnet_general <- function(likelihood, scaling) {
  list(
    kind = "linked", link = likelihood$links$core, scatter = likelihood$scatter$core,
    scale = scaling$y_scale, dispersion = core_dispersion(likelihood, scaling)
  )
}

# The rough means span about half of what the fit will.
output_scaling.levnet_general <- function(likelihood, response, intercept) {
  moments <- centre_and_scale(response$rough - response$offset, response$information, intercept)
  standard <- likelihood$standard && moments[["scale"]] > 0
  list(moments[["centre"]], if (standard) (1 + intercept) * moments[["scale"]] else 1)
}

stabilise.levnet_general <- function(likelihood, outputs, response, scaling) {
  links <- as.matrix(outputs) * scaling$y_scale + response$offset
  means <- within_range(inverse_link(likelihood, links), likelihood$scatter$range)
  # Between the rows, a mean may be impossible.
  steady <- likelihood$scatter$steady(means) * sqrt(response[["precisions"]] %||% response$weights)
  replace(steady, !is.finite(steady), 0)
}

# The constant follows from Fisher scoring, with its steps halved until they lower the deviance.
null_model.levnet_linked <- function(likelihood, fit) {
  rows <- weighted_rows(fit)
  training <- used_response(fit)
  offset <- training$offset %||% numeric(sum(rows))
  loss <- function(constant) {
    sum(unit_deviances(likelihood, response_at(training), offset + constant, training$weights))
  }
  intercept <- attr(fit$terms, "intercept")
  constant <- 0
  if (intercept == 1) {
    typical <- likelihood$links$to(typical_response(likelihood, training))
    guesses <- typical - c(mean(offset), range(offset))
    constant <- guesses[order(vapply(guesses, loss, 0))[1]]
    for (iteration in 1:100) {
      fields <- fitted_fields(likelihood, training, offset + constant)
      full <- likelihood$stride * weighted.mean(fields$residuals, fields$working_weights)
      steps <- full / 2^(0:20)
      lowest <- loss(constant)
      step <- Find(function(step) isTRUE(loss(constant + step) < lowest), steps)
      if (is.null(step)) break
      constant <- constant + step
    }
  }
  list(deviance = loss(constant), df = sum(rows) - intercept)
}

typical_response <- function(likelihood, response) UseMethod("typical_response")

typical_response.default <- function(likelihood, response) {
  weighted.mean(response$y, response$weights)
}

# As glm() has it.
log_likelihood.levnet_linked <- function(likelihood, fit, deviance) {
  rows <- weighted_rows(fit)
  aic <- stats_family(likelihood$stored)$aic(
    fit$y[rows], 1, fit$fitted.values[rows], row_weights(fit), deviance
  )
  estimated <- is.null(likelihood$dispersion)
  structure(estimated - aic / 2, df = as.double(estimated))
}

interval_scales.levnet_linked <- function(likelihood, link, type) {
  links <- likelihood$links
  list(list(
    value = identity, slope = function(link) abs(links$slope(link)),
    back = function(limits) limit_means(links, likelihood$scatter$range, limits, unname(link))
  ))
}

# A row of weight 0 has no noise level.
draw_response.levnet_linked <- function(likelihood, fit, dispersion) {
  weights <- replace(fit$prior.weights, fit$prior.weights == 0, NA)
  means <- unname(fit$fitted.values)
  response_quantile(likelihood, runif(length(means)), means, weights, dispersion)
}

# What a measurement of weight 1 says of each of those outputs. NA where its mean is impossible.
unit_information <- function(likelihood, link) {
  means <- inverse_link(likelihood, link)
  possible <- means == within_range(means, likelihood$scatter$range)
  variances <- ifelse(possible, pmax(link_variance(likelihood, link), 1e-100), NA)
  likelihood$links$slope(link)^2 / (variances * likelihood$stride)
}
