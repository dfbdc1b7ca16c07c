# The family of a fit from glm(), as far as the diagnostics need it.

foreign_likelihood <- function(family, levels) {
  new_likelihood(c("foreign", "deviance"), family, levels, own = family)
}

inverse_link.levnet_foreign <- function(likelihood, link) likelihood$own$linkinv(link)

deviance_residuals.levnet_foreign <- function(likelihood, y, link, weights) {
  means <- inverse_link(likelihood, link)
  sqrt(likelihood$own$dev.resids(y, means, weights)) * sign(y - means)
}
