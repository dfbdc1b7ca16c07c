#' Where to measure next
#'
#' Picks the row of `newdata` whose prediction is the least certain, works out how a measurement
#' there would narrow all the intervals, and picks again. That needs no measured value, and it is
#' the sequential D-optimal design on the model's tangent plane.
#'
#' It trusts the model: it will not point at a gap that the model bridges with confidence. Where
#' the fit is very uncertain, measure a few points, fit again and ask again. A new
#' measurement is taken to have the mean weight of the old ones.
#'
#' @inheritParams candidates
#' @param newdata The conditions that could be measured. Each row is picked at most once, so repeat
#'   a row to allow replicates. Incomplete rows are never picked.
#' @param n How many to pick.
#' @return Those rows of `newdata`, in the order picked.
#' @examples
#' fit <- levnls(rate ~ SSmicmen(conc, top, half), Puromycin)
#' suggest_points(fit, data.frame(conc = seq(0.02, 1.1, by = 0.02)), n = 3)
#' @export
suggest_points <- function(fit, newdata, n = 1) {
  fit <- open_fit(fit)
  require_gaussian(fit, "suggest_points()")
  check_class(newdata, "data.frame", "a data frame")
  inputs <- model_inputs(fit, newdata)
  root <- covariance_root(fit) * sqrt(mean(root_weights(fit)^2))
  member <- fit_members(fit)[[1]]
  variances <- predictor_variance(member$predictor, inputs, member$coefficients, root)
  picked <- integer(check_count(n, highest = sum(is.finite(variances))))
  for (k in seq_along(picked)) {
    picked[k] <- which.max(replace(variances, c(picked, which(!is.finite(variances))), NA))
    # Adding the row z turns root root' into root (I + u u')^-1 root', where u = root' z.
    u <- drop(model_jacobian(fit, model_inputs(fit, newdata[picked[k], , drop = FALSE])) %*% root)
    length <- sqrt(1 + sum(u^2))
    root <- root - tcrossprod(root %*% u, u) / (length * (length + 1))
    variances <- predictor_variance(member$predictor, inputs, member$coefficients, root)
  }
  newdata[picked, , drop = FALSE]
}
