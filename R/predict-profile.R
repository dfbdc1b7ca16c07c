# Profile intervals: where tau = sqrt(loss(parameter held) - loss) / s reaches Student's quantile.

# `reaches` has that quantile for each parameter that is `chosen`.
profile_limits <- function(fit, chosen, errors, reaches) {
  problem <- new_problem(fit)
  covariance <- tcrossprod(fit$roots[[1]])
  limits <- t(vapply(setNames(seq_along(chosen), names(chosen)), function(k) {
    steps <- c(-1, 1) * errors[[chosen[k]]]
    vapply(steps, FUN.VALUE = 0, function(step) {
      j <- chosen[[k]]
      nearby_limit(fit, problem, j, sign(step) * reaches[k], covariance) %||%
        profile_limit(fit, problem, j, step, reaches[k])
    })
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

# Venzon and Moolgavkar's iteration, which solves for the end of a profile at once. Each step goes
# to where the quadratic model has the wanted loss, and a slope along parameter j alone. The
# `inverse` of its curvature starts as the fit's and follows BFGS, so that no step needs a
# factorisation. NULL unless the loss is near enough to quadratic for no valley to lie between.
nearby_limit <- function(fit, problem, j, tau, inverse) {
  problem$training <- forgiving(problem$training)
  box <- problem$predictor$box
  at <- list(predictor = problem$predictor, theta = unname(fit$coefficients))
  lowest <- member_column(fit, "rss")
  rise <- (tau * residual_scale(fit))^2
  here <- list(loss = lowest, descent = 0 * at$theta)
  for (iteration in 1:30) {
    newton <- drop(inverse %*% here$descent)
    room <- lowest + rise - here$loss + sum(newton * here$descent)
    pull <- sign(tau) * sqrt(max(room, 0) / inverse[j, j])
    step <- newton + pull * inverse[, j]
    at$theta <- at$theta + step
    if (!isTRUE(room > 0 && all(at$theta >= box$lower & at$theta <= box$upper))) break
    if (sum(step * here$descent) + pull * step[j] < 1e-12 * rise) {
      return(at$theta[j])
    }
    there <- engine_descent(problem, at)
    change <- here$descent - there$descent
    curvature <- sum(step * change)
    if (!isTRUE(curvature > 0 && abs(log(abs(there$loss - lowest) / rise)) < 1)) break
    moved <- drop(inverse %*% change) / curvature
    half <- (1 + sum(moved * change)) / (2 * curvature) * step - moved
    inverse <- inverse + tcrossprod(cbind(half, step), cbind(step, half))
    here <- there
  }
  NULL
}

# The best fit with parameter j held some multiple of `step` from its estimate: its `tau` and its
# `theta`. Each starts from the last one whose tau was below `limit`.
profile_walker <- function(fit, problem, j, step, limit) {
  theta <- unname(fit$coefficients)
  estimate <- theta[j]
  lowest <- member_column(fit, "rss")
  scale <- residual_scale(fit)
  function(distance) {
    start <- replace(theta, j, estimate + distance * step)
    problem$predictor$box$lower[j] <- problem$predictor$box$upper[j] <- start[j]
    held <- engine_solve(problem, start, tolerance = 1e-12)
    tau <- sqrt(max(held$loss - lowest, 0)) / scale
    if (isTRUE(tau < limit)) {
      theta <<- held$theta[[1]]
    }
    list(tau = tau, theta = held$theta[[1]])
  }
}

profile_bound <- function(problem, j, step) {
  problem$predictor$box[[if (step < 0) "lower" else "upper"]][[j]]
}

# Points on one side of the estimate, about `rise` apart in tau, until it passes `limit`. A row has
# tau, with the sign of the step, and then the parameters.
profile_side <- function(fit, problem, j, step, limit, rise, most) {
  held_at <- profile_walker(fit, problem, j, step, limit)
  room <- (profile_bound(problem, j, step) - fit$coefficients[[j]]) / step
  # Beyond this, the profile has all but levelled off.
  farthest <- min(room, 3 * limit)
  points <- NULL
  last <- c(distance = 0, tau = 0, stride = rise)
  while (NROW(points) < most && last[["distance"]] < farthest && last[["tau"]] <= limit) {
    distance <- min(last[["distance"]] + last[["stride"]], room)
    held <- held_at(distance)
    if (is.na(held$tau)) break
    points <- rbind(points, c(sign(step) * held$tau, held$theta))
    pace <- min(max(rise / abs(held$tau - last[["tau"]]), 0.25), 2)
    last[] <- c(distance, held$tau, last[["stride"]] * pace)
  }
  points
}

# Walks away from the estimate in multiples of `step`.
profile_limit <- function(fit, problem, j, step, quantile) {
  estimate <- fit$coefficients[[j]]
  if (estimate + step == estimate) {
    return(estimate)
  }
  bound <- profile_bound(problem, j, step)
  room <- (bound - estimate) / step
  held_at <- profile_walker(fit, problem, j, step, quantile)
  # Where the model is not finite, the parameter is ruled out.
  excess <- function(distance) min(held_at(distance)$tau - quantile, quantile, na.rm = TRUE)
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
