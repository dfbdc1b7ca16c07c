#' Confidence intervals for the coefficients
#'
#' For [levnet()] they are Wald intervals on Student's t, which are exact for a linear model, and on
#' the normal distribution where the dispersion is known. For [levnls()] they are profile intervals:
#' the values at which the best fit with that parameter held is just significantly worse. A limit is
#' the bound where the profile meets one, and `NA`, with a warning, where it never rises far enough.
#' Under `monotone` a limit stops at 0, and a weight that rests on 0 has `NA` as its other limit.
#' A column that a wide linear fit left out gets the limits that it would have if it alone were
#' added, widened to hold 0.
#'
#' A profile takes the noise to be the same in all rows. Where a formula's residuals plainly grow
#' with the prediction or with an input, the *calibrated* interval follows the profile farther, or
#' less far, by as much as that noise changes the parameter's error. Otherwise the two are equal.
#' The estimates and [vcov()] stay those of [nls()]; `noise` in [levnls()] improves them too. The
#' calibrated interval then allows for the error of the weights that were learnt.
#'
#' For rows that [belong together][levnet-dependence], the intervals are Wald's, with
#' Satterthwaite's degrees of freedom. Where that was found and not declared, the calibrated
#' interval allows for it.
#'
#' @param object A fit.
#' @param parm The coefficients wanted, by name or position. By default, all. The name of an indexed
#'   parameter gives all its elements, and `'half["treated"]'` gives one.
#' @param level The confidence level.
#' @param ... Unused; anything here draws a warning.
#' @param method `"calibrated"`, or `"profile"` for the interval of [lm()] or [nls()].
#' @return A matrix with a row per coefficient.
#' @examples
#' confint(levnet(dist ~ speed, cars, size = 0))
#' @export
confint.levmodel <- function(object, parm, level = 0.95, ..., method = c("calibrated", "profile")) {
  local_progress("Profiling")
  object <- open_fit(object, ...)
  calibrated <- check_choice(method, c("calibrated", "profile")) == "calibrated"
  chosen <- chosen_coefficients(require_coefficients(object), if (missing(parm)) TRUE else parm)
  require_full_rank(object)
  estimated <- !is.na(object$coefficients)
  errors <- replace(object$coefficients, estimated, coefficient_errors(object))
  limits <- if (is_nls(object) && !is_dependent(object) && !has_thresholds(object)) {
    slopes <- diag(length(errors))[chosen, , drop = FALSE]
    reaches <- profile_reaches(object, slopes, level, calibrated) * nuisance_ratios(object, slopes)
    profile_limits(object, chosen, errors, reaches)
  } else {
    quantile <- replace(errors, estimated, if (calibrated && !is.null(object[["found"]])) {
      found_reaches(object, diag(sum(estimated)), level)
    } else {
      t_quantile(level, contrast_df(object)) * scale_shortfall(object)
    })
    with_threshold_rows(object, wald_limits(object, errors, quantile), function(at, errors) {
      at + outer(errors, c(-1, 1) * t_quantile(level, test_df(object)))
    })[chosen, , drop = FALSE]
  }
  tails <- 100 * (1 + c(-1, 1) * level) / 2
  colnames(limits) <- paste(format(tails, trim = TRUE, scientific = FALSE, digits = 3), "%")
  limits
}

wald_limits <- function(fit, errors, quantile) {
  limits <- fit$coefficients + outer(errors * quantile, c(-1, 1))
  left_out <- which(!is.na(fit$coefficients))[left_out_coefficients(fit)]
  if (length(left_out) > 0) {
    limits[left_out, ] <- added_column_limits(fit, quantile[left_out])
  }
  within_signs(limits, fit)
}

# A weight that rests on 0 has no standard error to say how far from 0 it might be.
within_signs <- function(limits, fit) {
  signs <- pinned <- numeric(nrow(limits))
  signs[!is.na(fit$coefficients)] <- network_signs(fit_predictor(fit))
  pinned[!is.na(fit$coefficients)] <- is_fixed(fit)
  limits[which(signs * limits < 0)] <- 0
  limits[cbind(which(pinned > 0), 1 + (signs[pinned > 0] > 0))] <- NA
  limits
}

#' Simulate responses from a fit
#'
#' Draws from the fitted distribution, as for [lm()] and [glm()]. Where the calibrated interval of
#' [predict.levmodel()] is not the plain one, it draws from the distribution behind that interval.
#' A numeric response in a row with a zero weight has no noise level, and gets `NA`.
#' With `frequencies` there is a draw for each observation, in the order of `model.frame()`.
#'
#' @inheritParams confint.levmodel
#' @param nsim,seed As in [simulate()].
#' @return A data frame with a column per simulation.
#' @examples
#' head(simulate(levnet(dist ~ speed, cars), nsim = 2, seed = 1))
#' @export
simulate.levmodel <- function(object, nsim = 1, seed = NULL, ...) {
  object <- open_fit(object, ...)
  independent <- !is_dependent(object[["found"]] %||% object)
  calibration <- if (independent && default_method(object) == "calibrated") fit_calibration(object)
  varied <- !is.null(calibration$terms %||% calibration$lowest)
  draw <- if (varied) calibrated_draws(object) else plain_draws(object)
  simulation_table(object, nsim, seed, draw)
}

plain_draws <- function(fit) {
  means <- fitted(fit)
  spreads <- residual_scale(fit) / sqrt(weights(fit) %||% 1)
  spreads[is.infinite(spreads)] <- NA
  draw <- if (is_serial(fit)) serial_draws(fit) else function() rnorm(length(means))
  function() unname(means + spreads * draw())
}

calibrated_draws <- function(fit) {
  inputs <- model_inputs(fit)
  noise <- observation_noise(fit, NULL, inputs, fit_sigma(fit), NULL, NULL)
  request <- c(default_request(fit), list(filling = filling_moves(fit, NULL, inputs)))
  distribution <- predictive_distributions(fit, inputs, fit$fitted.values, request, noise)[[1]]
  function() {
    draws <- unname(observation_quantile(distribution, runif(length(fit$y))))
    napredict(fit$na.action, replace(draws, !is.finite(draws), NA))
  }
}

# A column from each call of `draw`.
simulation_table <- function(fit, nsim, seed, draw) {
  names <- paste0("sim_", seq_len(check_count(nsim)))
  draws <- with_simulation_seed(seed, lapply(setNames(nm = names), function(name) draw()))
  structure(draws, class = "data.frame", row.names = rownames(as.matrix(fitted(fit))))
}

# The seed is handled, and noted on the result, as simulate() documents.
with_simulation_seed <- function(seed, expr) {
  if (!exists(".Random.seed", globalenv(), inherits = FALSE)) {
    runif(1)
  }
  state <- get(".Random.seed", globalenv())
  if (!is.null(seed)) {
    previous <- state
    on.exit(assign(".Random.seed", previous, globalenv()))
    set.seed(seed)
    state <- structure(seed, kind = as.list(RNGkind()))
  }
  structure(expr, seed = state)
}

# Their limits: those that each would have if its column alone were added to a linear fit, widened
# to hold 0. A network has no such answer.
added_column_limits <- function(fit, quantile) {
  left_out <- left_out_coefficients(fit)
  if (!is_linear(fit) || NCOL(fit$y) > 1 || is_dependent(fit)) {
    return(matrix(NA_real_, sum(left_out), 2))
  }
  x <- scaled_jacobian(fit)
  basis <- x %*% fit$roots[[1]]
  x <- x[, left_out, drop = FALSE]
  information <- colSums(x^2) - colSums(crossprod(basis, x)^2)
  information[information <= 1e-10 * colSums(x^2)] <- NA
  slopes <- drop(crossprod(x, scaled_residuals(fit))) / information
  reach <- quantile * residual_scale(fit) / sqrt(information)
  cbind(pmin(slopes - reach, 0), pmax(slopes + reach, 0))
}
