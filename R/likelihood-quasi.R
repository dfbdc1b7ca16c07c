# Families that give only a variance. For a new observation they borrow the usual distribution that
# has that mean and variance.

quasi_likelihood <- function(family, levels = NULL) {
  scatter <- variances[[family[["variance"]]]]
  like <- c(constant = "normal", `mu^2` = "gamma", `mu^3` = "inverse_gaussian", mu = "overcounts")
  kind <- if (family$variance %in% names(like)) like[[family$variance]] else "overshares"
  linked_likelihood(c("quasi", kind), family, scatter)
}

quasipoisson_likelihood <- function(family, levels = NULL) {
  linked_likelihood(c("quasi", "overcounts"), family, variances$mu)
}

quasibinomial_likelihood <- function(family, levels = NULL) {
  kinds <- c("quasi", "overshares", "binomial", "classes")
  linked_likelihood(kinds, family, variances$`mu(1-mu)`, levels)
}

log_likelihood.levnet_quasi <- function(likelihood, fit, deviance) structure(NA_real_, df = 0)

# Whether the responses were counts decides whether a new one is.
guess_nuisance.levnet_overcounts <- function(likelihood, response) {
  replace(likelihood$stored, "whole", !any(is_fractional(response$y)))
}

guess_nuisance.levnet_overshares <- function(likelihood, response) {
  trials <- response$weights %||% 1
  whole <- all(response$y %in% 0:1) || !any(is_fractional(c(trials, response$y * trials)))
  replace(likelihood$stored, "whole", whole)
}

response_quantile.levnet_overcounts <- function(likelihood, p, means, weights, dispersion) {
  variances <- dispersion * means / weights
  if (likelihood$stored$whole) {
    return(count_quantile(p, means, variances))
  }
  ifelse(means > 0, means * unit_gamma_quantile(p, variances / pmax(means, 1e-100)^2), 0)
}

# A negative binomial or, for less than Poisson's variance, a binomial of about that variance.
count_quantile <- function(p, means, variances) {
  p <- rep_len(p, length(means))
  quantiles <- means
  excess <- variances / means - 1
  over <- which(excess > 0 & means < 1e9)
  under <- which(excess <= 0 & means < 1e9)
  many <- which(means >= 1e9 & is.finite(variances))
  quantiles[over] <- qnbinom(p[over], (means / excess)[over], mu = means[over])
  trials <- ceiling(means / pmax(-excess, 1e-6))[under]
  quantiles[under] <- qbinom(p[under], trials, means[under] / trials)
  quantiles[many] <- round(means[many] * unit_gamma_quantile(p[many], (variances / means^2)[many]))
  replace(quantiles, is.na(variances), NA)
}

# A beta distribution with that variance, or a beta-binomial one where the weights are trials.
response_quantile.levnet_overshares <- function(likelihood, p, means, weights, dispersion) {
  share_quantile(p, means, weights, dispersion, likelihood$stored$whole)
}

share_quantile <- function(p, means, weights, dispersion, whole = TRUE) {
  means <- pmin(pmax(means, 1e-12), 1 - 1e-12)
  beta_quantile <- function(p, means, share) {
    size <- pmin(1 / pmin(share, 0.999) - 1, 1e12)
    suppressWarnings(qbeta(p, size * means, size * (1 - means)))
  }
  if (!whole) {
    return(beta_quantile(p, means, dispersion / weights))
  }
  mapply(p, means, pmax(round(weights), 1), FUN = function(p, mean, trials) {
    if (is.na(mean + trials)) {
      return(NA_real_)
    }
    correlation <- min((dispersion - 1) / max(trials - 1, 1), 0.999)
    successes <- if (trials > 1000 || dispersion < 1 && trials > 1) {
      round(trials * beta_quantile(p, mean, dispersion / trials))
    } else if (trials == 1 || correlation < 1e-8) {
      qbinom(p, trials, mean)
    } else {
      shapes <- (1 / correlation - 1) * c(mean, 1 - mean)
      k <- seq_len(trials) - 1
      logs <- lchoose(trials, k) + lbeta(k + shapes[1], trials - k + shapes[2])
      sum(cumsum(exp(logs - lbeta(shapes[1], shapes[2]))) < p)
    }
    successes / trials
  })
}

is_shares <- function(likelihood) is.finite(likelihood$scatter$range[2])

is_counts <- function(likelihood) {
  likelihood$scatter$counted && !is_shares(likelihood) && !isFALSE(likelihood$stored[["whole"]])
}

# The likelihood of the mean of as many counts as its weight.
as_mean_of_counts <- function(likelihood) {
  `class<-`(likelihood, c("levnet_mean_count", class(likelihood)))
}

response_quantile.levnet_mean_count <- function(likelihood, p, means, weights, dispersion) {
  variances <- dispersion * likelihood$scatter$variance(means)
  count_quantile(p, weights * means, weights * variances) / weights
}
