# Counts with the variance mean + mean^2 / theta.

# MASS::negative.binomial() fixes theta, and glm() then estimates a dispersion too.
negative_binomial_likelihood <- function(family, levels = NULL) {
  linked_likelihood(c("negbin", "counts"), family, negative_binomial_variance(family[["theta"]]))
}

negbin_likelihood <- function(family, levels = NULL) {
  linked_likelihood(
    c("negbin", "counts"), family, negative_binomial_variance(family[["theta"]] %||% 1),
    dispersion = 1, nuisance = "theta"
  )
}

# The theta that would explain half of the response's variance.
guess_nuisance.levnet_negbin <- function(likelihood, response) {
  if (is.null(likelihood$nuisance)) {
    return(NextMethod())
  }
  y <- response$y
  theta <- 2 * mean(y)^2 / max(mean((y - mean(y))^2) - mean(y), mean(y) / 100)
  replace(likelihood$stored, c("theta", "rough"), list(theta, TRUE))
}

# The maximum likelihood of MASS::glm.nb(). A flexible model takes up part of the scatter, which
# Cox and Reid's term gives back.
learn_nuisance.levnet_negbin <- function(likelihood, response, means, edf, flexible) {
  y <- response$y
  weights <- response$weights
  leverage <- flexible * edf / length(y)
  score <- function(log_theta) {
    theta <- exp(log_theta)
    own <- digamma(y + theta) - digamma(theta) - log1p(means / theta) +
      (means - y) / (means + theta)
    sum(weights * theta * own - leverage * means / (2 * (theta + means)))
  }
  # At the upper end, the counts cannot be told from Poisson's.
  ends <- log(c(1e-4, 1e5 * max(mean(means), 1)))
  signs <- c(score(ends[1]), score(ends[2]))
  theta <- exp(if (signs[2] >= 0) {
    ends[2]
  } else if (signs[1] <= 0) {
    ends[1]
  } else {
    uniroot(score, ends, f.lower = signs[1], f.upper = signs[2], tol = 1e-11)$root
  })
  list(
    family = replace(replace(likelihood$stored, "theta", theta), "rough", NULL),
    log_likelihood = sum(weights * dnbinom(y, theta, mu = means, log = TRUE))
  )
}

log_likelihood.levnet_negbin <- function(likelihood, fit, deviance) {
  rows <- weighted_rows(fit)
  densities <- dnbinom(
    round(fit$y[rows]), likelihood$stored$theta, mu = fit$fitted.values[rows], log = TRUE
  )
  structure(sum(row_weights(fit) * densities), df = length(likelihood$nuisance))
}

response_quantile.levnet_negbin <- function(likelihood, p, means, weights, dispersion) {
  count_quantile(p, means, dispersion * likelihood$scatter$variance(means))
}

likelihood_words.levnet_negbin <- function(likelihood, response) {
  words <- NextMethod()
  theta <- format(likelihood$stored$theta, digits = 4)
  replace(words, "description", paste0(words$description, ", with theta ", theta))
}
