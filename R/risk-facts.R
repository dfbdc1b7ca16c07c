# What the criteria need to know of a model, whichever package made it.

model_df <- function(fit) {
  fit <- chosen_fit(fit)
  if (inherits(fit, "rpart")) {
    as.double(sum(fit$frame$var == "<leaf>"))
  } else if (is.list(fit) && is.numeric(fit[["edf"]])) {
    as.double(sum(fit$edf))
  } else {
    tryCatch(as.double(sum(!is.na(coef(fit)))), error = function(error) NA_real_)
  }
}

# The response and the weights of the rows that carry weight, and their weighted residuals.
fit_outcomes <- function(fit) {
  if (inherits(fit, "glm")) {
    observed <- fit$y
    weights <- fit$prior.weights
  } else if (inherits(fit, "levmodel")) {
    observed <- as.matrix(fit$y) %*% seq_len(NCOL(fit$y))
    weights <- (fit$prior.weights %||% frame_weights(fit$model) %||% 1) * weighted_rows(fit)
  } else if (inherits(fit, "nls")) {
    observed <- fit$m$lhs()
    weights <- fit$weights
  } else if (inherits(fit, "rpart") && fit$method == "anova") {
    observed <- fit$y
    weights <- fit[["wt"]]
  } else if (inherits(fit, "lm") && !inherits(fit, "mlm")) {
    observed <- fit$fitted.values + fit$residuals
    weights <- fit$weights
  } else {
    expected <- "fits from levnet(), levnls(), lm(), glm(), nls(), gam() or a regression tree"
    abort_argument("...", expected, fit)
  }
  weights <- rep_len(as.double(weights %||% 1), length(observed))
  list(observed = as.double(observed)[weights > 0], importance = weights[weights > 0])
}

fit_facts <- function(fit) {
  fit <- chosen_fit(fit)
  facts <- fit_outcomes(fit)
  n <- length(facts$observed)
  facts$df <- model_df(fit)
  if (inherits(fit, "rpart")) {
    facts$deviance <- sum(fit$frame$dev[fit$frame$var == "<leaf>"])
    likelihood <- loss_log_likelihood(gaussian_likelihood(), facts$deviance, facts$importance)
    attr(likelihood, "df") <- facts$df + 1
  } else {
    facts$deviance <- deviance(fit)
    likelihood <- logLik(fit)
  }
  c(facts, list(
    log_likelihood = as.double(likelihood), n_estimated = as.double(attr(likelihood, "df")),
    null_variance = null_variance(fit, facts, n), loo_mse = loo_error(fit, n)
  ))
}

null_variance <- function(fit, facts, n) {
  if (inherits(fit, "glm")) {
    return(fit$null.deviance / fit$df.null)
  }
  if (inherits(fit, c("lm", "levmodel"))) {
    null <- null_model(likelihood_of(fit), fit)
    return(null$deviance / null$df)
  }
  sum(facts$importance * (facts$observed - weighted.mean(facts$observed, facts$importance))^2) /
    (n - 1)
}

loo_error <- function(fit, n) {
  if (inherits(fit, "gam")) {
    return(smooth_loo_deviance(fit) / n)
  }
  if (inherits(fit, "rpart")) NA_real_ else virtual_loo(fit)$rmse^2
}

# Without row i, its linear predictor moves by about -h / (1 - h) of its working residual.
smooth_loo_deviance <- function(fit) {
  used <- fit$prior.weights > 0
  moved <- fit$linear.predictors[used] - fit$residuals[used] * fit$hat / (1 - fit$hat)
  sum(fit$family$dev.resids(fit$y[used], fit$family$linkinv(moved), fit$prior.weights[used]))
}
