# Counts whose variance is their mean.

poisson_likelihood <- function(family, levels = NULL) {
  linked_likelihood(
    c("poisson", "counts"), family, variances$mu, dispersion = 1, canonical = family$link == "log"
  )
}

parse_response.levnet_counts <- function(likelihood, frame) {
  list(y = check_counts(numeric_response(frame), frame))
}

check_response.levnet_counts <- function(likelihood, response, name) {
  if (all(response$y[(response$weights %||% 1) > 0] == 0)) {
    levnet_abort("response", "Every count in {.var {name}} is zero, so there is nothing to fit.")
  }
}

# As in glm()'s simulate(), a count has the same distribution whatever its weight.
response_quantile.levnet_poisson <- function(likelihood, p, means, weights, dispersion) {
  if (dispersion > 1) count_quantile(p, means, dispersion * means) else qpois(p, means)
}

draw_response.levnet_poisson <- function(likelihood, fit, dispersion) {
  if (dispersion > 1) NextMethod() else rpois(length(fit$y), fit$fitted.values)
}
