# Student's t: Gaussian noise with a share of wild values, which the fit discounts. The deviance is
# in the units of a sum of squares, so the dispersion is the square of the scale.

student_rules <- list(
  # The degrees of freedom that are tried. Fewer cost more in precision than they gain in safety.
  dfs = c(3, 4, 6, 10, 20, 50),
  caution = 0.5, # few rows cannot show their tails, so the prior goes as this power of 1 / df
  first_df = 4,
  discounted = 4 # scales: a row this far out is listed, if it has also lost half of its weight
)

student_likelihood <- function(family, levels = NULL) {
  df <- family[["df"]] %||% student_rules$first_df
  scale <- family[["scale"]] %||% 1
  scatter <- variances$constant
  scatter$core <- list(kind = "student", df = df, scale = scale)
  linked_likelihood(
    "student", family, scatter, dispersion = scale^2, nuisance = c("scale", "df"),
    stride = (df + 3) / (df + 1), refuses = "smoothness"
  )
}

robust_spread <- function(y) {
  spreads <- c(mad(y), mean(abs(y - median(y))), abs(y[1]), 1)
  spreads[spreads > 0][1]
}

guess_nuisance.levnet_student <- function(likelihood, response) {
  weights <- response$weights %||% rep(1, length(response$y))
  scale <- robust_spread(response$y[weights > 0]) * sqrt(median(weights[weights > 0]))
  replace(likelihood$stored, c("df", "scale", "rough"), list(student_rules$first_df, scale, TRUE))
}

# For each df, the scale is the EM algorithm's fixed point, with N - edf for N. So it cannot
# collapse onto rows that the model meets exactly. Nor can it collapse onto a pile of equal
# responses, which says nothing of the noise elsewhere, and so counts as one row.
learn_nuisance.levnet_student <- function(likelihood, response, means, edf, flexible) {
  squares <- response$precisions * (response$y - means)^2
  counts <- distinct_counts(response$y)
  trust <- response$weights * counts
  edf <- edf * mean(counts)
  free <- max(sum(trust) - edf, 1)
  least <- max((1e-13 * median(abs(response$y)))^2 * median(response$precisions), 1e-200)
  ends <- log(c(least, 2 * max(squares * length(squares) / free, least)))
  fits <- lapply(student_rules$dfs, function(df) {
    excess <- function(log_variance) {
      sum(trust * (df + 1) * squares / (df * exp(log_variance) + squares)) - free
    }
    variance <- exp(if (excess(ends[1]) > 0) uniroot(excess, ends, tol = 1e-10)$root else ends[1])
    log_likelihood <- max(sum(counts) - edf, 1) * (dt(0, df, log = TRUE) - log(variance) / 2) -
      (df + 1) / 2 * sum(counts * log1p(squares / (df * variance))) -
      student_rules$caution * log(df)
    family <- replace(likelihood$stored, c("df", "scale"), list(df, sqrt(variance)))
    list(family = replace(family, "rough", NULL), log_likelihood = log_likelihood)
  })
  fits[[which.max(vapply(fits, `[[`, 0, "log_likelihood"))]]
}

distinct_counts <- function(y) {
  piled <- is_piled(y)
  ifelse(piled, 1 / sum(piled), 1)
}

# A weight is a precision. What multiplies a row's loss is the trust in it.
core_response.levnet_student <- function(likelihood, training, rows, scaling) {
  response <- NextMethod()
  trust <- training[["trust"]][rows] %||% rep(1, sum(rows))
  c(replace(response, "weights", list(trust)), list(precisions = response$weights))
}

output_scaling.levnet_student <- function(likelihood, response, intercept) {
  y <- response$y - response$offset
  list(intercept * median(y), if (intercept) robust_spread(y) else robust_spread(c(y, -y)))
}

typical_response.levnet_student <- function(likelihood, response) median(response$y)

# A residual over the scale.
standard_scores <- function(likelihood, residuals, weights) {
  residuals * sqrt(weights) / likelihood$stored$scale
}

unit_deviances.levnet_student <- function(likelihood, y, link, weights) {
  family <- likelihood$stored
  z <- standard_scores(likelihood, y - link, weights)
  (family$df + 1) * family$scale^2 * log1p(z^2 / family$df)
}

fitted_fields.levnet_student <- function(likelihood, training, link) {
  fields <- NextMethod()
  df <- likelihood$stored$df
  z <- standard_scores(likelihood, unname(fields$residuals), fields$prior.weights)
  fields$working_weights <- fields$prior.weights * (df + 1) / (df + z^2) / likelihood$stride *
    training[["trust"]] %||% 1
  fields
}

log_likelihood.levnet_student <- function(likelihood, fit, deviance) {
  family <- likelihood$stored
  weights <- row_weights(fit)
  constant <- sum(dt(0, family$df, log = TRUE) + log(sqrt(weights) / family$scale))
  structure(constant - deviance / (2 * family$scale^2), df = 2)
}

response_quantile.levnet_student <- function(likelihood, p, means, weights, dispersion) {
  means + sqrt(dispersion / weights) * qt(p, likelihood$stored$df)
}

likelihood_words.levnet_student <- function(likelihood, response) {
  family <- likelihood$stored
  replace(NextMethod(), "description", sprintf(
    "Family: student, with scale %s and %g degrees of freedom", format(family$scale, digits = 4),
    family$df
  ))
}
