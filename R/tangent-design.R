#' Where to measure next
#'
#' Picks the row of `newdata` whose prediction is the least certain, works out how a measurement
#' there would narrow all the intervals, and picks again. That needs no measured value, and it is
#' the sequential D-optimal design on the model's tangent plane.
#'
#' It trusts the model: it will not point at a gap that the model bridges with confidence. Where
#' the fit is very uncertain, measure a few points, fit again and ask again. A new
#' measurement is taken to have the mean weight of the old ones. Where the family or a `noise` model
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
  information <- without_omitted(new_information(likelihood_of(fit), fit, link, newdata), inputs)
  # A row u of `gains` is what a measurement there adds, where the covariance so far is I.
  gains <- sqrt(information) * uncertain_directions(fit, newdata, inputs, link)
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
uncertain_directions <- function(fit, newdata, inputs, link) {
  if (!is.null(fit$coefficients)) {
    return(model_jacobian(fit, inputs) %*% covariance_root(fit))
  }
  joint_root(fit, newdata, inputs, link, "bayesian", calibrated = FALSE) / residual_scale(fit)
}

# What a new measurement says of each of those outputs.
new_information <- function(likelihood, fit, link, newdata) {
  weights <- mean(prior_weights(fit)) / if (knows_noise(fit, newdata)) relative_noise(fit, newdata) else 1
  means <- inverse_link(likelihood, link)
  possible <- means >= likelihood$scatter$range[1] & means <= likelihood$scatter$range[2]
  variances <- ifelse(possible, pmax(link_variance(likelihood, link), 1e-100), NA)
  weights * likelihood$links$slope(link)^2 / (variances * likelihood$stride)
}

knows_noise <- function(fit, newdata) {
  all(intersect(all.vars(fit$noise_model$terms), names(fit$data)) %in% names(newdata))
}
