# More than two classes. The outputs are the log odds of each against the first.

multinomial_likelihood <- function(family, levels = NULL) {
  new_likelihood(
    c("multinomial", "classes", "deviance"), family, levels,
    refuses = c("smoothness", "noise", "offset")
  )
}

inverse_link.levnet_multinomial <- function(likelihood, link) {
  odds <- cbind(numeric(nrow(link)), link)
  odds <- exp(odds - row_maxima(odds))
  odds / rowSums(odds)
}

unit_deviances.levnet_multinomial <- function(likelihood, y, link, weights) {
  pmax(2 * weights * rowSums(divergence(y, inverse_link(likelihood, link))), 0)
}

log_likelihood.levnet_multinomial <- function(likelihood, fit, deviance) {
  y <- take(fit$y, weighted_rows(fit))
  structure(sum(row_weights(fit) * ifelse(y > 0, y * log(y), 0)) - deviance / 2, df = 0)
}

# They have no sign.
deviance_residuals.levnet_multinomial <- function(likelihood, y, link, weights) {
  sqrt(unit_deviances(likelihood, y, link, weights))
}

fitted_fields.levnet_multinomial <- function(likelihood, training, link) {
  means <- name_predictions(inverse_link(likelihood, link), rownames(link), likelihood$levels)
  list(
    linear.predictors = link, fitted.values = means,
    prior.weights = row_weights(training, rep(TRUE, nrow(link))), residuals = training$y - means
  )
}

null_model.levnet_multinomial <- function(likelihood, fit) {
  y <- take(fit$y, weighted_rows(fit))
  totals <- colSums(y * row_weights(fit))
  intercept <- attr(fit$terms, "intercept")
  link <- outer(rep(intercept, nrow(y)), log(totals[-1] / totals[1]))
  deviances <- unit_deviances(likelihood, y, link, row_weights(fit))
  list(deviance = sum(deviances), df = (nrow(y) - intercept) * ncol(link))
}

# A probability's interval is built on its own log odds. Each scale is a contest of two sides, and
# `contest` gives for any rows its log odds, their gradient `mix`, and the sides' `share` together.
interval_scales.levnet_multinomial <- function(likelihood, link, type) {
  outputs <- seq_len(ncol(link))
  indicator <- function(link, k) outer(rep(1, nrow(link)), outputs == k)
  if (type == "link") {
    return(lapply(outputs, function(k) {
      list(value = function(link) link[, k], mix = indicator(link, k), contest = function(link) {
        share <- rowSums(inverse_link(likelihood, link)[, c(1, k + 1), drop = FALSE])
        list(log_odds = link[, k], mix = indicator(link, k), share = share)
      })
    }))
  }
  # Against the other classes together. Their shares come from their own odds, so nothing cancels.
  against_rest <- function(link, k, sloped = TRUE) {
    others <- cbind(numeric(nrow(link)), link)
    own <- others[, k + 1]
    others[, k + 1] <- -Inf
    highest <- row_maxima(others)
    odds <- exp(others - highest)
    mix <- if (sloped) indicator(link, k) - odds[, -1, drop = FALSE] / rowSums(odds)
    list(log_odds = own - highest - log(rowSums(odds)), mix = mix, share = 1)
  }
  lapply(c(0, outputs), function(k) {
    list(
      value = function(link) against_rest(link, k, FALSE)$log_odds, mix = against_rest(link, k)$mix,
      contest = function(link) against_rest(link, k), back = plogis, slope = dlogis
    )
  })
}

likelihood_words.levnet_multinomial <- function(likelihood, response) {
  utils::modifyList(NextMethod(), list(
    mean = "Probability", outputs = likelihood$levels[-1],
    link = paste0("The outputs are log odds against ", likelihood$levels[1], ".")
  ))
}
