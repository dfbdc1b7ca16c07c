# Profile intervals: where tau = sqrt(RSS(parameter held) - RSS) / s reaches Student's quantile.

profile_limits <- function(fit, chosen, errors, quantile) {
  objective <- model_objective(fit)
  limits <- t(vapply(chosen, function(j) {
    vapply(
      c(-1, 1),
      function(side) profile_limit(fit, objective, j, side * errors[[j]], quantile),
      0
    )
  }, numeric(2)))
  open <- names(chosen)[rowSums(is.na(limits)) > 0]
  if (length(open) > 0) {
    levnet_warn("profile", c(
      "The profile of {.var {open}} never rises to this level on one side, so that limit is NA.",
      i = "The data do not bound the parameter there."
    ))
  }
  limits
}

# Walks away from the estimate in multiples of `step`, each fit starting from the last one inside.
profile_limit <- function(fit, objective, j, step, quantile) {
  theta <- estimated_coefficients(fit)
  estimate <- theta[j]
  if (estimate + step == estimate) {
    return(estimate)
  }
  room <- ((if (step < 0) objective$lower[[j]] else objective$upper[[j]]) - estimate) / step
  excess <- function(distance) {
    start <- replace(theta, j, estimate + distance * step)
    objective$lower[j] <- objective$upper[j] <- start[j]
    held <- engine_solve(objective, start, fit$settings$control$max_iterations, 1e-12)
    tau <- sqrt(max(held$loss - deviance(fit), 0)) / sigma(fit)
    # Where the model is not finite, the parameter is ruled out.
    if (is.na(tau)) {
      return(quantile)
    }
    if (tau < quantile) {
      theta <<- held$theta[[1]]
    }
    tau - quantile
  }
  inner <- list(distance = 0, excess = -quantile)
  for (distance in pmin(quantile / 4 * c(1:5, 5 * 1.4^(1:25)), room)) {
    outer <- excess(distance)
    if (outer >= 0) {
      root <- uniroot(
        excess, c(inner$distance, distance),
        f.lower = inner$excess, f.upper = outer, tol = 1e-8
      )
      return(estimate + root$root * step)
    }
    if (distance == room) {
      return(if (step < 0) objective$lower[[j]] else objective$upper[[j]])
    }
    inner <- list(distance = distance, excess = outer)
  }
  NA_real_
}
