# Whether the residuals scatter as the likelihood says they should.

dispersion_rules <- list(
  plain_excess = 1.5, # a variance this many times too large makes a 95% interval one of 89%
  level = 0.001,
  least_variance = 0.2 # of a row's count; the squared residuals of sparser rows are rare spikes
)

# Against known standard deviations: the `statistic`, its `df` and its `p.value`.
chi_squared_test <- function(fit) {
  if (isTRUE(fit$family[["known"]])) {
    statistic <- fit_deviance(fit)
    df <- fit$df.residual
    p_value <- if (df > 0) pchisq(statistic, df, lower.tail = FALSE) else NaN
    list(statistic = statistic, df = df, p.value = p_value)
  }
}

describe_chi_squared <- function(test, digits = 4) {
  p_value <- if (isTRUE(test$p.value < 1e-4)) "p < 0.0001" else sprintf("p = %.2g", test$p.value)
  paste(
    "Chi-squared:", format(test$statistic, digits = digits), "on",
    format(round(test$df, 1), scientific = FALSE), "degrees of freedom,", p_value
  )
}

doubt_known_sd <- function(fit) {
  test <- chi_squared_test(fit)
  if (isTRUE(abs(test$p.value - 0.5) > 0.5 - dispersion_rules$level)) {
    paste0(
      "The residuals are ", signif(sqrt(test$statistic / test$df), 2), " times as large as ",
      "`known_sd` says. Check ", if (test$p.value < 0.5) "the model and ", "the stated errors; ",
      "`weights = 1 / sd^2` would rescale them."
    )
  }
}

# The family that allows for more scatter than this one, or NULL if that cannot be seen.
wider_family <- function(likelihood, fit) UseMethod("wider_family")

wider_family.default <- function(likelihood, fit) NULL

wider_family.levnet_poisson <- function(likelihood, fit) "\"negbin\", or quasipoisson()"

wider_family.levnet_binomial <- function(likelihood, fit) {
  if (!is.null(likelihood$dispersion) && has_numeric_outcome(fit)) "quasibinomial()"
}

# A sentence if Pearson's statistic is plainly above its `expected` mean. The square of a residual
# whose count has the variance v has itself a variance of at most 2 + 1 / v.
doubt_dispersion <- function(fit, expected = 1) {
  likelihood <- likelihood_of(fit)
  wider <- wider_family(likelihood, fit)
  if (is.null(wider)) {
    return(NULL)
  }
  variances <- row_weights(fit) * link_variance(likelihood, fitted_outputs(fit))
  rows <- variances >= dispersion_rules$least_variance
  df <- sum(1 - fit$tangent$leverages[rows])
  ratio <- sum(scaled_residuals(fit)[rows]^2) / df
  shape <- df / mean(2 + 1 / variances[rows])
  plain <- df >= 1 && ratio / expected > dispersion_rules$plain_excess &&
    pgamma(ratio / expected, shape, shape, lower.tail = FALSE) < dispersion_rules$level
  if (isTRUE(plain)) {
    paste0(
      "The response is overdispersed: its variance is ", signif(ratio, 2), " times what the ",
      likelihood$family, " family allows. The intervals are too narrow",
      if (has_hidden_units(fit)) ", and the network may be fitting noise", ". Use family = ", wider,
      ", unless the model lacks an input or a term."
    )
  }
}

warn_overdispersed <- function(fit) {
  doubt <- doubt_dispersion(fit)
  if (!is.null(doubt)) {
    levnet_warn("overdispersed", "{doubt}")
  }
  fit
}

# The rows that a robust fit treats as wild, worst first. NULL for other fits.
discounted_rows <- function(fit) {
  if (!is_robust(fit)) {
    return(NULL)
  }
  z <- unname(standard_scores(likelihood_of(fit), fit$residuals, fit$prior.weights))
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
