# What the criteria need to know of a model, whichever package made it.

model_df <- function(fit) {
  fit <- chosen_fit(fit)
  if (inherits(fit, "rpart")) {
    as.double(sum(fit$frame$var == "<leaf>"))
  } else if (is.list(fit) && is.numeric(fit[["edf"]])) {
    as.double(sum(fit$edf))
  } else {
    if_possible(as.double(sum(!is.na(coef(fit)))), NA_real_)
  }
}

# The response and the weights of the rows that carry weight, and their weighted residuals.
fit_outcomes <- function(fit) {
  refuse_dynamic(fit)
  if (inherits(fit, "glm")) {
    observed <- glm_response(fit)
    weights <- fit$prior.weights
  } else if (inherits(fit, "levmodel")) {
    observed <- as.matrix(fit$y) %*% seq_len(NCOL(fit$y))
    given <- if (is.null(fit[["fill_weights"]])) fit$prior.weights
    weights <- (given %||% frame_weights(fit$model) %||% 1) * weighted_rows(fit)
  } else if (inherits(fit, "nls")) {
    observed <- fit$m$lhs()
    weights <- fit$weights
  } else if (inherits(fit, "rpart") && fit$method == "anova") {
    return(tree_outcomes(fit))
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

# A tree keeps its weights only if asked to. Those found in its data must add up to its root's.
tree_outcomes <- function(fit) {
  weights <- fit[["wt"]] %||% if (is.null(fit$call$weights)) rep(1, length(fit$where))
  found <- list(observed = as.double(fit[["y"]])[weights > 0], importance = weights[weights > 0])
  if (is.null(weights) || is.null(fit[["y"]])) {
    found <- if_possible(risk_sample(fit, NULL, globalenv()))[c("observed", "importance")]
  }
  total <- sum(found$importance)
  mean <- sum(found$importance * found$observed) / total
  root <- c(total, mean, sum(found$importance * (found$observed - mean)^2))
  if (!isTRUE(all.equal(root, unlist(fit$frame[1, c("wt", "yval", "dev")], use.names = FALSE)))) {
    abort_data_not_found("Fit the tree again with {.code x = TRUE, y = TRUE}.")
  }
  lapply(found, as.double)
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
  if (inherits(fit, c("rpart", "negbin"))) NA_real_ else virtual_loo(fit)$rmse^2
}

# Without row i, its linear predictor moves by about -h / (1 - h) of its working residual.
smooth_loo_deviance <- function(fit) {
  used <- fit$prior.weights > 0
  moved <- fit$linear.predictors[used] - fit$residuals[used] * fit$hat / (1 - fit$hat)
  sum(fit$family$dev.resids(fit$y[used], fit$family$linkinv(moved), fit$prior.weights[used]))
}
