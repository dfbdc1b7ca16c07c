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
  fit <- open_fit(fit)
  require_gaussian(fit, "A measurement interval")
  require_full_rank(fit)
  measured <- fit$fitted.values + fit$residuals
  half_width <- t_quantile(level, test_df(fit)) * residual_scale(fit) / sqrt(fit$weights %||% 1)
  naresid(fit$na.action, cbind(measured, lwr = measured - half_width, upr = measured + half_width))
}
