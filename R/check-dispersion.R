# Whether the residuals scatter as the likelihood says they should.

# Against known standard deviations: the `statistic`, its `df` and its `p.value`.
chi_squared_test <- function(fit) {
  if (isTRUE(fit$family[["known"]])) {
    statistic <- fit_deviance(fit)
    df <- fit$df.residual
    p_value <- if (df > 0) pchisq(statistic, df, lower.tail = FALSE) else NaN
    list(statistic = statistic, df = df, p.value = p_value)
  }
}

# The rows that a robust fit treats as wild, worst first. NULL for other fits.
discounted_rows <- function(fit) {
  if (!is_robust(fit)) {
    return(NULL)
  }
  means <- fit$fitted.values
  nearest <- if (is_censored(fit)) pmin(pmax(means, fit$limits[, 1]), fit$limits[, 2]) else fit$y
  z <- unname(standard_scores(likelihood_of(fit), nearest - means, fit$prior.weights))
  trust <- fit[["trust"]] %||% 1
  weight <- trust * fit$family$df / (fit$family$df + z^2)
  rows <- which(weighted_rows(fit) & (abs(z) > student_rules$discounted & weight < 0.5 | trust < 1))
  rows <- rows[!duplicated(fit$rows[rows])]
  rows <- rows[order(weight[rows])]
  data.frame(
    row = fit$rows[rows], observed = fit$y[rows], fitted = unname(fit$fitted.values[rows]),
    weight = weight[rows], row.names = row_labels(fit)[rows]
  )
}
