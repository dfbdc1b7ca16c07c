# Positive amounts whose noise grows with their mean.

gamma_likelihood <- function(family, levels = NULL) {
  linked_likelihood("gamma", family, variances$`mu^2`)
}

response_quantile.levnet_gamma <- function(likelihood, p, means, weights, dispersion) {
  means * unit_gamma_quantile(p, dispersion / weights)
}

# Of the Gamma distribution with a mean of 1. Rows mostly share one quantile.
unit_gamma_quantile <- function(p, variance) {
  if (length(p) == 1 && isTRUE(all(variance == variance[1]))) {
    variance <- variance[1]
  }
  shape <- pmin(1 / variance, 1e30)
  qgamma(p, shape, shape)
}

inverse_gaussian_likelihood <- function(family, levels = NULL) {
  linked_likelihood("inverse_gaussian", family, variances$`mu^3`)
}

# By bisection. x is the response over its mean, and has the variance v.
response_quantile.levnet_inverse_gaussian <- function(likelihood, p, means, weights, dispersion) {
  # Beyond this mean the distribution no longer changes.
  means <- pmin(means, 1e8 * weights / dispersion)
  v <- pmax(dispersion * means / weights, 1e-30)
  probability <- function(x) {
    root <- sqrt(v * x)
    # Mills's ratio, where its exponent would cancel.
    beyond <- ifelse(
      v > 1e-6, exp(2 / v + pnorm(-(x + 1) / root, log.p = TRUE)),
      dnorm((x - 1) / root) * root / (x + 1)
    )
    pnorm((x - 1) / root) + beyond
  }
  # The signed root of the deviance, (x - 1) / sqrt(v x), lies a little below a normal quantile.
  z <- qnorm(p) + 0 * v
  ratio <- function(root) exp(2 * asinh(root * sqrt(v) / 2))
  low <- pmin(z, 0) - 3
  high <- z
  for (step in 1:32) {
    middle <- (low + high) / 2
    below <- probability(ratio(middle)) < p
    low <- ifelse(below, middle, low)
    high <- ifelse(below, high, middle)
  }
  means * ratio((low + high) / 2)
}
