# The limits of a new observation, where the noise has a family's shape.

# An observation is the family's quantile at pnorm(u), about a mean whose own error is v, where u
# and v are independent and normal. Its limit is the farthest value on the circle u^2 + v^2 = z^2.
# That is the first-order reliability method: exact where the two add up, and the same on every
# scale.
observation_angles <- seq(0, pi / 2, length.out = 17)

# `link` and `limits` are the outputs and their confidence limits, and `noise` has the `weights` of
# the new observations, the `dispersion`, and the `df` of that figure.
observation_limits <- function(likelihood, link, limits, noise, level) {
  back <- interval_scales(likelihood, link, "response")[[1]]$back
  z <- t_quantile(level, noise$df)
  link <- unname(link)
  weights <- rep_len(noise$weights, length(link))
  rising <- (likelihood$links$core$power %||% 1) > 0
  farthest <- function(limit, sign, outermost) {
    Reduce(outermost, lapply(observation_angles, function(angle) {
      means <- back(link + sin(angle) * (unname(limit) - link))
      usable <- which(is.finite(means) & weights > 0)
      p <- pnorm(sign * min(z * cos(angle), 8))
      means[usable] <-
        response_quantile(likelihood, p, means[usable], weights[usable], noise$dispersion)
      replace(means, is.na(weights) | weights == 0, NA)
    }))
  }
  list(
    lwr = farthest(limits[[if (rising) "lwr" else "upr"]], -1, pmin.int),
    upr = farthest(limits[[if (rising) "upr" else "lwr"]], 1, pmax.int)
  )
}

# An estimated theta is as unsure as an estimated dispersion.
family_noise <- function(fit, weights, scale = residual_scale(fit), df = test_df(fit)) {
  df <- if (is.null(likelihood_of(fit)$nuisance)) df else scale_df(fit) %||% fit$df.residual
  list(weights = weights, dispersion = (scale * scale_shortfall(fit))^2, df = df)
}
