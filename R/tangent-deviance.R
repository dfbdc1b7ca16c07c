# Leave-one-out for fits by deviance.

# The outputs of each row that carries weight, from the fit without it.
withdrawn_link <- function(fit, method) {
  if (method == "refit") {
    return(model_refit_outputs(require_coefficients(fit)))
  }
  if (method == "tangent" && !is.null(fit$tangent$withdrawn)) {
    return(fit$tangent$withdrawn)
  }
  leverages <- if (method == "tangent") {
    fit$tangent$leverages
  } else {
    curved_leverages(require_one_output(fit))
  }
  rows <- weighted_rows(fit)
  fit$linear.predictors[rows] -
    leverages * engine_leave_one_out(fit$residuals[rows], leverages)$residuals
}

deviance_loo <- function(fit, method) {
  link <- withdrawn_link(fit, method)
  loo <- score_residuals(deviance_residuals(fit, link), fit)
  loo$deviance <- loo$press
  if (!is.null(fit$levels)) {
    rows <- weighted_rows(fit)
    counts <- response_columns(take(fit$y, rows), fit$levels) * (fit$weights[rows] %||% 1)
    predicted <- most_probable(inverse_link(link, fit$family), fit$levels)
    confusion <- crossprod(counts, outer(predicted, fit$levels, `==`) & !is.na(predicted))
    dimnames(confusion) <- list(observed = fit$levels, predicted = fit$levels)
    loo$confusion <- as.table(confusion)
    loo$misclassification <- 1 - sum(diag(confusion)) / sum(confusion)
  }
  loo
}

# For several classes, in the place of row_influence()'s: the residuals are deviance residuals, and
# Cook's distance is the row's move measured by its information.
class_influence <- function(fit) {
  rows <- weighted_rows(fit)
  moves <- cbind(0, fit$tangent$withdrawn - fit$linear.predictors[rows, , drop = FALSE])
  means <- fit$fitted.values[rows, , drop = FALSE]
  list(
    residuals = setNames(fitted_deviance_residuals(fit), row_labels(fit)[rows]),
    hat = fit$tangent$leverages,
    predictive = deviance_residuals(fit, fit$tangent$withdrawn),
    distance = unname(
      fit$prior.weights[rows] * rowSums(means * (moves - rowSums(means * moves))^2)
    ) /
      fit$edf
  )
}

# The deviance of the model with no input, which keeps its intercept and its offset.
null_model_deviance <- function(fit) {
  rows <- weighted_rows(fit)
  weights <- fit$prior.weights[rows]
  offset <- fit$offset[rows] %||% numeric(sum(rows))
  intercept <- attr(fit$terms, "intercept")
  link <- if (is_multiclass(fit)) {
    totals <- colSums(fit$y[rows, , drop = FALSE] * weights)
    outer(rep(intercept, sum(rows)), log(totals[-1] / totals[1]))
  } else if (intercept == 1) {
    null <- suppressWarnings(glm.fit(
      cbind(1 + 0 * offset), fit$y[rows], weights, offset = offset, family = family(fit)
    ))
    null$linear.predictors
  } else {
    offset
  }
  list(deviance = sum(unit_deviances(fit, link)), df = (sum(rows) - intercept) * NCOL(link))
}
