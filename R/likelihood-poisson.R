# Counts. The output is the logarithm of their mean.

poisson_likelihood <- function(levels = NULL) {
  new_likelihood(c("poisson", "deviance"), "poisson", "log", stats = poisson)
}

parse_response.levnet_poisson <- function(likelihood, frame) {
  list(y = check_counts(parse_response(gaussian_likelihood(), frame)$y, frame))
}

check_response.levnet_poisson <- function(likelihood, response, name) {
  if (all(response$y[(response$weights %||% 1) > 0] == 0)) {
    levnet_abort("response", "Every count in {.var {name}} is zero, so there is nothing to fit.")
  }
}

# Centred on the logarithm of the overall rate.
output_scaling.levnet_poisson <- function(likelihood, response, intercept) {
  highest <- max(response$offset)
  exposure <- sum(response$weights * exp(response$offset - highest))
  list(if (intercept) log(sum(response$weights * response$y) / exposure) - highest else 0, 1)
}

inverse_link.levnet_poisson <- function(likelihood, link) exp(link)

link_variance.levnet_poisson <- function(likelihood, link) exp(link)

draw_response.levnet_poisson <- function(likelihood, fit) rpois(length(fit$y), fit$fitted.values)
