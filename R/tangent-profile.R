# Profile intervals: where tau = sqrt(loss(parameter held) - loss) / s reaches Student's quantile.

profile_limits <- function(fit, chosen, errors, quantile) {
  problem <- new_problem(fit)
  limits <- t(vapply(chosen, function(j) {
    vapply(c(-1, 1) * errors[[j]], function(step) profile_limit(fit, problem, j, step, quantile), 0)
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
profile_limit <- function(fit, problem, j, step, quantile) {
  theta <- unname(fit$coefficients)
  estimate <- theta[j]
  if (estimate + step == estimate) {
    return(estimate)
  }
  bound <- problem$predictor$box[[if (step < 0) "lower" else "upper"]][[j]]
  room <- (bound - estimate) / step
  lowest <- fit$pool$rss[fit$members]
  scale <- residual_scale(fit)
  excess <- function(distance) {
    start <- replace(theta, j, estimate + distance * step)
    problem$predictor$box$lower[j] <- problem$predictor$box$upper[j] <- start[j]
    held <- engine_solve(problem, start, tolerance = 1e-12)
    tau <- sqrt(max(held$loss - lowest, 0)) / scale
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
        excess, c(inner$distance, distance), f.lower = inner$excess, f.upper = outer, tol = 1e-8
      )
      return(estimate + root$root * step)
    }
    if (distance == room) {
      return(bound)
    }
    inner <- list(distance = distance, excess = outer)
  }
  NA_real_
}
