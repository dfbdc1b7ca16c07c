# Gaussian noise: weighted least squares. Its level is estimated, unless the weights are the known
# precisions.

gaussian_likelihood <- function(family = new_family("gaussian", "identity"), levels = NULL) {
  dispersion <- family_dispersion(family, if (isTRUE(family[["known"]])) 1)
  if (family$link != "identity") {
    return(linked_likelihood("normal", family, variances$constant, dispersion = dispersion))
  }
  new_likelihood(
    c("gaussian", "normal"), family, dispersion = dispersion, plain = is.null(dispersion),
    standard = TRUE, quadratic = TRUE, refuses = NULL, fit_class = NULL, links = power_link(1),
    scatter = variances$constant
  )
}

parse_response.levnet_gaussian <- function(likelihood, frame) list(y = numeric_response(frame))

numeric_response <- function(frame) {
  y <- .subset2(frame, 1)
  name <- names(frame)[1]
  if (!is.numeric(y) && !is.logical(y) && !inherits(y, "difftime")) {
    levnet_abort("response", c(
      "For this family the response {.var {name}} must be numeric, not {class(y)[1]}.",
      i = if (!is.null(parse_limits(y))) "Only the Gaussian and Student families may be censored."
    ))
  }
  if (NCOL(y) != 1) {
    levnet_abort("response", c(
      "The response {.var {name}} has {NCOL(y)} columns.",
      i = "Fit one at a time or, for successes and failures, use {.code family = binomial()}."
    ))
  }
  as.double(y)
}

check_response.levnet_gaussian <- function(likelihood, response, name) invisible()

core_response.levnet_gaussian <- function(likelihood, training, rows, scaling) {
  y <- take_used(training$y, rows) - (training$offset[rows] %||% 0)
  list(y = (y - scaling$y_centre) / scaling$y_scale, weights = row_weights(training, rows))
}

response_size.levnet_gaussian <- function(likelihood, part) sum(part$weights * part$y^2)

output_scaling.levnet_gaussian <- function(likelihood, response, intercept) {
  moments <- centre_and_scale(response$y, response$weights, intercept)
  list(moments[["centre"]], if (moments[["scale"]] > 0) moments[["scale"]] else 1)
}

inverse_link.levnet_gaussian <- function(likelihood, link) link

deviance_residuals.levnet_gaussian <- function(likelihood, y, link, weights) {
  (y - link) * sqrt(weights)
}

fitted_fields.levnet_gaussian <- function(likelihood, training, link) {
  list(fitted.values = link, residuals = training$y - link)
}

stabilise.levnet_gaussian <- function(likelihood, outputs, response, scaling) {
  as.matrix(outputs) * sqrt(response$weights) * scaling$y_scale
}

core_loss.levnet_gaussian <- function(likelihood, scaling) {
  list(kind = "gaussian", dispersion = core_dispersion(likelihood, scaling))
}

log_likelihood.levnet_normal <- function(likelihood, fit, deviance) {
  weights <- row_weights(fit)
  known <- !is.null(likelihood$dispersion)
  constant <- if (known) sum(log(weights / (2 * pi))) / 2 else 0
  structure(loss_log_likelihood(likelihood, deviance, weights) + constant, df = 1 - known)
}

response_quantile.levnet_normal <- function(likelihood, p, means, weights, dispersion) {
  means + sqrt(dispersion / weights) * qnorm(p)
}

withdrawn_outputs.levnet_gaussian <- function(likelihood, ...) NULL

refine_linear.levnet_gaussian <- function(likelihood, coefficients, x, training, root) {
  response <- core_response(likelihood, training, weighted_rows(training), no_scaling(0))
  engine_refine_linear(keep_rows(x, weighted_rows(training)), response, root, coefficients)
}

# Without an intercept, the squares are about zero.
null_model.levnet_gaussian <- function(likelihood, fit) {
  y <- fit$fitted.values + fit$residuals - (fit$offset %||% 0)
  weights <- (fit$weights %||% 1) * weighted_rows(fit)
  centred <- attr(fit$terms, "intercept")
  list(
    deviance = sum(weights * (y - centred * weighted.mean(y, weights))^2),
    df = count_used(fit) - centred
  )
}

likelihood_words.levnet_gaussian <- function(likelihood, response) {
  list(
    mean = response, unit = response, outputs = response, error = paste("RMSE of", response),
    power = 1, guess = "response"
  )
}
