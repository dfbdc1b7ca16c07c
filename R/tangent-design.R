#' Where to measure next
#'
#' Picks the row of `newdata` whose prediction is the least certain, works out how a measurement
#' there would narrow all the intervals, and picks again. That needs no measured value, and it is
#' the sequential D-optimal design on the model's tangent plane.
#'
#' It trusts the model: it will not point at a gap that the model bridges with confidence. Where
#' the fit is very uncertain, measure a few points, fit again and ask again. A new
#' measurement is taken to have the mean weight of the old ones. Where the family
#' makes some measurements noisier than others, a prediction's uncertainty counts relative to that
#' noise. More than two classes are not supported.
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
  require_one_output(fit)
  check_class(newdata, "data.frame", "a data frame")
  inputs <- model_inputs(fit, newdata)
  link <- unname(model_values(fit, inputs))
  information <- mean(row_weights(fit)) * unit_information(likelihood_of(fit), link)
  # A row u of `gains` is what a measurement there adds, where the covariance so far is I.
  gains <- sqrt(information) * output_root(fit, newdata, inputs, link)
  variances <- rowSums(gains^2)
  picked <- integer(check_count(n, highest = sum(is.finite(variances))))
  for (k in seq_along(picked)) {
    picked[k] <- which.max(replace(variances, c(picked, which(!is.finite(variances))), NA))
    # Adding it turns that covariance into (I + u u')^-1.
    u <- gains[picked[k], ]
    length <- sqrt(1 + sum(u^2))
    gains <- gains - tcrossprod(gains %*% u, u) / (length * (length + 1))
    variances <- rowSums(gains^2)
  }
  newdata[picked, , drop = FALSE]
}

# A root of the outputs' covariance, in units of the noise's.
output_root <- function(fit, newdata, inputs, link) {
  if (!is.null(fit$coefficients)) {
    return(model_jacobian(fit, inputs) %*% covariance_root(fit))
  }
  joint_root(fit, newdata, inputs, link, "bayesian", calibrated = FALSE) / residual_scale(fit)
}

# What a measurement of weight 1 says of each of those outputs. NA where its mean is impossible.
unit_information <- function(likelihood, link) {
  means <- inverse_link(likelihood, link)
  possible <- means == within_range(means, likelihood$scatter$range)
  variances <- ifelse(possible, pmax(link_variance(likelihood, link), 1e-100), NA)
  likelihood$links$slope(link)^2 / (variances * likelihood$stride)
}
