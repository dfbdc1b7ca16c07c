#' Intervals around the measurements
#'
#' \eqn{y \pm t s / \sqrt{w}}{y +/- t s / sqrt(w)} for each training row: where the true mean lies,
#' judging from that measurement alone. The confidence interval of [predict.levmodel()] judges from
#' the model instead, and is narrower by the square root of the row's leverage.
#'
#' @inheritParams candidates
#' @param level The confidence level.
#' @return A matrix with the columns `measured`, `lwr` and `upr`.
#' @examples
#' head(measurement_interval(levnet(dist ~ speed, cars)))
#' @export
measurement_interval <- function(fit, level = 0.95) {
  require_gaussian(check_fit(fit), "A measurement interval")
  require_full_rank(fit)
  measured <- fit$fitted.values + fit$residuals
  half_width <- t_quantile(level, fit$df.residual) * sigma(fit) / sqrt(fit$weights %||% 1)
  naresid(fit$na.action, cbind(measured, lwr = measured - half_width, upr = measured + half_width))
}

t_quantile <- function(level, df) {
  check_fraction(level)
  if (df <= 0) {
    levnet_abort("no_residual_df", c(
      "The fit has as many parameters as rows, so the noise level is unknown.",
      i = "Intervals need a smaller model or more rows."
    ))
  }
  qt((1 + level) / 2, df)
}

# tanh saturates, so a network's band levels off however far from the data it is asked to go.
warn_extrapolation <- function(fit, inputs) {
  training <- model_inputs(fit)$x[weighted_rows(fit), , drop = FALSE]
  outside <- vapply(seq_len(ncol(training)), function(j) {
    limits <- range(training[, j])
    margin <- 0.2 * diff(limits)
    inputs$x[, j] < limits[1] - margin | inputs$x[, j] > limits[2] + margin
  }, logical(nrow(inputs$x)))
  dim(outside) <- dim(inputs$x)
  rows <- inputs$row_names[rowSums(outside, na.rm = TRUE) > 0]
  if (length(rows) > 0) {
    columns <- colnames(training)[colSums(outside, na.rm = TRUE) > 0]
    levnet_warn("extrapolation", c(
      "{.var {columns}} {?is/are} well outside the training range in {name_rows(rows)}.",
      i = "A network cannot extrapolate, and its intervals there are too narrow."
    ))
  }
}
