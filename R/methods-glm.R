# The generics of a fit whose loss is a deviance.

#' @rdname levnet-families
#' @export
residuals.levnet_glm <- function(object,
                                 type = c("deviance", "pearson", "working", "response", "partial"),
                                 ...) {
  object <- open_fit(object, ...)
  # Wild values would not show in the deviance residuals of a robust fit.
  robust <- missing(type) && is_robust(object)
  type <- residual_type(type, c("deviance", "pearson", "working", "response"))
  type <- if (robust) "response" else type
  if (type == "partial") {
    return(partial_residuals(object))
  }
  means <- object$fitted.values
  residuals <- switch(type,
    deviance = setNames(loss_residuals(object, rows = rep(TRUE, NROW(means))), row_labels(object)),
    pearson = pearson_residuals(object),
    working = if (has_several_outputs(object)) object$residuals / means else object$residuals,
    response = object$y - means
  )
  naresid(object$na.action, residuals)
}

pearson_residuals <- function(fit) {
  variances <- fit$fitted.values
  if (!is_multiclass(fit)) {
    variances <- link_variance(likelihood_of(fit), unname(fit$linear.predictors))
  }
  (fit$y - fit$fitted.values) * sqrt(fit$prior.weights / pmax(variances, 1e-100))
}

#' @export
logLik.levnet_glm <- function(object, ...) logLik.levmodel(open_fit(object, ...))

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
  residuals <- switch(
    type, pearson = pearson_residuals(model)[weighted_rows(model)], loss_residuals(model)
  )
  standardised <- residuals / (residual_scale(model) * sqrt(1 - rows$hat))
  pad_influence(model, replace(standardised, is.infinite(standardised), NaN))
}

#' @export
rstudent.levnet_glm <- function(model, ...) {
  model <- open_fit(model, ...)
  rows <- row_influence(require_one_output(model))
  residuals <- loss_residuals(model)
  withdrawn <- sign(residuals) * sqrt(residuals^2 + rows$hat * rows$equalised^2)
  # As for glm(), an estimated dispersion is that of the other rows' deviance residuals.
  others <- (sum(residuals^2) - residuals^2 / (1 - rows$hat)) / (model$df.residual - 1)
  pad_influence(model, withdrawn / sqrt(likelihood_of(model)$dispersion %||% pmax(others, 0)))
}

#' @export
simulate.levnet_glm <- function(object, nsim = 1, seed = NULL, ...) {
  object <- open_fit(object, ...)
  simulation_table(object, nsim, seed, function() {
    draws <- draw_response(likelihood_of(object), object, residual_scale(object)^2)
    napredict(object$na.action, draws)
  })
}

#' @export
summary.levnet_glm <- function(object, ..., dispersion = NULL, level = 0.95) {
  object <- open_fit(object, ...)
  summary <- summarise_fit(
    object, check_fraction(level), if (!is.null(dispersion)) check_amount(dispersion)
  )
  if (!is.null(dispersion)) {
    summary$coefficients <- coefficient_table(object, sqrt(dispersion))
  }
  # Deviance residuals, as everywhere else.
  top <- match(row.names(summary$influential), row_labels(object)[weighted_rows(object)])
  summary$influential$residual <- unname(loss_residuals(object)[top])
  withdrawn <- withdrawn_deviances(object, withdrawn_link(object, "tangent"))
  summary$influential$loo_residual <- unname(withdrawn[top])
  summary$deviance <- fit_deviance(object)
  if (!is.null(summary$sizes)) {
    errors <- c("rmse", "loo_rmse")
    summary$sizes[errors] <- count_used(object) * summary$sizes[errors]^2
    names(summary$sizes) <- sub("^(loo_)?rmse", "\\1deviance", names(summary$sizes))
  }
  summary$dispersion <- dispersion %||% (residual_scale(object)^2)
  summary
}
