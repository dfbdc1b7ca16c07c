# Where the diagnostics of classes and counts differ from those of least squares.

# The outputs of each row that carries weight, from the fit without it.
withdrawn_link <- function(fit, method) {
  if (method == "refit") {
    return(refitted_outputs(fit))
  }
  if (method == "tangent" && !is.null(fit$tangent$withdrawn)) {
    return(fit$tangent$withdrawn)
  }
  if (method == "curvature" && !is.null(fit$predictor$glm)) {
    return(newton_link(fit))
  }
  leverages <- fit$tangent$leverages
  if (method == "curvature") {
    leverages <- curved_leverages(require_one_output(fit))
    withdrawn <- engine_leave_one_out(leverages, leverages * observed_share(fit))$residuals
    return(fitted_outputs(fit) - withdrawn * working_residuals(fit)[weighted_rows(fit)])
  }
  withdrawn <- engine_leave_one_out(working_residuals(fit)[weighted_rows(fit)], leverages)$residuals
  fitted_outputs(fit) - leverages * withdrawn
}

# Each row's observed information over Fisher's, by differences of its score.
observed_share <- function(fit) {
  likelihood <- likelihood_of(fit)
  if (!inherits(likelihood, "levnet_general")) {
    return(1)
  }
  training <- used_response(fit)
  score <- function(link) {
    fields <- fitted_fields(likelihood, training, link)
    likelihood$stride * fields$residuals * fields$working_weights
  }
  link <- unname(fitted_outputs(fit))
  sizes <- pmax(abs(link), 1e-3 * mean(abs(link)))
  step <- 1e-5 * pmin(residual_scale(fit) / root_weights(fit), sizes)
  shares <- (score(link - step) - score(link + step)) / (2 * step * tangent_weights(fit))
  replace(shares, !is.finite(shares), 1)
}

# One Newton step without each row of a glm(). Unless the link is canonical, a row's observed
# information is w - (y - mu) d(mu' / V) / d eta, where the tangent has only its mean w.
newton_link <- function(fit) {
  rows <- weighted_rows(fit)
  link <- fitted_outputs(fit)
  ratio <- function(link) fit$family$mu.eta(link) / fit$family$variance(fit$family$linkinv(link))
  step <- 1e-5 * pmax(abs(link), 1e-3 * mean(abs(link)), 1e-12)
  errors <- row_weights(fit) * (fit$y - fit$fitted.values)[rows]
  bends <- (ratio(link + step) - ratio(link - step)) / (2 * step)
  information <- tangent_weights(fit) - errors * bends
  basis <- qr.Q(qr(fit$predictor$glm$x[rows, , drop = FALSE], tol = 0))
  reach <- rowSums(basis * t(solve(crossprod(basis, information * basis), t(basis), tol = 0)))
  moved <- link - reach * errors * ratio(link) / (1 - reach * information)
  replace(moved, is.nan(withdrawn_link(fit, "tangent")), NaN)
}

# Where a withdrawn mean is impossible, Pearson's residual stands in for the deviance's.
withdrawn_deviances <- function(fit, link) {
  residuals <- loss_residuals(fit, link)
  impossible <- which(is.na(residuals) & !is.na(rowSums(as.matrix(link))))
  if (length(impossible) > 0) {
    pearson <- abs(row_influence(fit)$predictive) * sign(loss_residuals(fit))
    residuals[impossible] <- pearson[impossible]
  }
  residuals
}

loo_score.levnet_glm <- function(fit, method) {
  withdraw <- if (has_cells(fit)) outputs_without_rows else withdrawn_link
  link <- if (is_dependent(fit)) followed_predictions(fit)$outputs else withdraw(fit, method)
  loo <- score_residuals(withdrawn_deviances(fit, link), fit)
  loo$deviance <- loo$press
  if (!is.null(fit$levels)) {
    counts <- response_columns(take(fit$y, weighted_rows(fit)), fit$levels) * row_weights(fit)
    predicted <- most_probable(inverse_link(likelihood_of(fit), link), fit$levels)
    confusion <- crossprod(counts, outer(predicted, fit$levels, `==`) & !is.na(predicted))
    dimnames(confusion) <- list(observed = fit$levels, predicted = fit$levels)
    loo$confusion <- as.table(confusion)
    loo$misclassification <- 1 - sum(diag(confusion)) / sum(confusion)
  }
  loo
}

# Classes and counts repeat by chance.
doubt_duplicates.levnet_glm <- function(fit) NULL

# With several classes the residuals are deviance residuals, and Cook's distance is the row's move
# measured by its information.
row_influence.levnet_glm <- function(fit) {
  hat <- fit$tangent$leverages
  if (!has_several_outputs(fit)) {
    return(NextMethod())
  }
  moves <- cbind(0, fit$tangent$withdrawn - fitted_outputs(fit))
  means <- take(fit$fitted.values, weighted_rows(fit))
  information <- unname(row_weights(fit) * rowSums(means * (moves - rowSums(means * moves))^2))
  list(
    residuals = setNames(loss_residuals(fit), rownames(means)), hat = hat,
    predictive = loss_residuals(fit, fit$tangent$withdrawn), distance = information / fit$edf
  )
}

# With several classes, the rows of each output in turn.
full_jacobian.levnet_glm <- function(fit, inputs) {
  if (!has_several_outputs(fit)) {
    return(NextMethod())
  }
  n <- length(inputs$row_names)
  classes <- fit$levels[-1]
  rows <- paste0(rep(classes, each = n), rep(":", n), inputs$row_names)
  jacobian <- array(NA_real_, c(length(rows), length(fit$coefficients)))
  scales <- interval_scales(likelihood_of(fit), matrix(0, n, length(classes)), "link")
  blocks <- lapply(scales, function(scale) model_jacobian(fit, c(inputs, scale["mix"])))
  jacobian[, !is.na(fit$coefficients)] <- do.call(rbind, blocks)
  `dimnames<-`(jacobian, list(rows, names(fit$coefficients)))
}
