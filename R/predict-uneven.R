# Least squares takes the noise to be the same in all rows. Where it is not, the estimate of g'theta
# has the variance sum(a_i v_i), where a_i is the square of row i's pull on it and v_i is that row's
# variance. A profile is then followed to a tau that is larger or smaller in proportion.

# The rows' `variances` in units of sigma^2, and what they vary `along`, and the `model` of a power
# of the mean. NULL where the noise seems even, or where the fit is no formula with a calibrated
# band. A power of the mean shows in fewer rows than the band's freer shapes do, so it comes first.
uneven_noise <- function(fit) {
  own <- is_nls(fit) && is.null(fit[["found"]])
  if (!own || default_method(fit) != "calibrated" || !has_intervals(fit)) {
    return(NULL)
  }
  (if (is.null(fit[["noise_model"]])) power_noise(fit)) %||% calibrated_noise(fit)
}

# Loud rows spoil the residuals of quiet ones, so the tangent model is fitted again under each
# guess of the noise.
power_noise <- function(fit) {
  centre <- unname(fitted_outputs(fit))
  rows <- evenly(seq_along(centre), thresholds$sample_rows)
  if (length(rows) < thresholds$least_rows || is_exact(fit)) {
    return(NULL)
  }
  basis <- take(scaled_jacobian(fit), rows) %*% fit$roots[[1]]
  residuals <- unname(scaled_residuals(fit))[rows] / fit_sigma(fit)
  scales <- 1
  for (round in seq_len(policy$most_rounds)) {
    again <- qr(basis / scales)
    freedom <- pmax(1 - hat(again), 1 - thresholds$leverage)
    z <- scales * qr.resid(again, residuals / scales) / sqrt(freedom)
    even <- even_scatter(z, list(centre = centre[rows]), freedom)
    model <- offer_power(even, -Inf)
    if (max(abs(log(model$scales / scales))) < policy$noise_drift / 10) break
    scales <- model$scales
  }
  if (model$evidence > even$evidence + calibration_rules$power_evidence) {
    variances <- scatter_scale(model, list(centre = centre), doubt = 0)^2
    one_sided <- all(centre > 0) || all(centre < 0)
    list(
      variances = variances, along = "the prediction", model = if (one_sided) stored_scatter(model)
    )
  }
}

calibrated_noise <- function(fit) {
  calibration <- fit_calibration(fit)
  x <- keep_rows(input_matrix(fit$predictor, model_inputs(fit)), weighted_rows(fit))
  along <- scatter_variables(calibration, colnames(x))
  if (length(along) > 0) {
    rows <- scatter_rows(unname(fitted_outputs(fit)), x, 1, fit$tangent$leverages)
    list(variances = local_noise(calibration, rows, fit$df.residual)^2, along = along)
  }
}

# For each row of `slopes`, which is the gradient of a quantity, the tau at which its interval ends.
profile_reaches <- function(fit, slopes, level, calibrated) {
  if (calibrated && !is.null(fit[["found"]])) {
    return(found_reaches(fit, slopes, level))
  }
  quantiles <- t_quantile(level, contrast_df(fit, slopes))
  reaches <- rep_len(quantiles, nrow(slopes)) * scale_shortfall(fit)
  if (!calibrated) {
    return(reaches)
  }
  noise <- uneven_noise(fit)
  ratios <- if (is.null(noise)) 1 else variance_ratios(fit, slopes, noise)
  reaches * sqrt(ratios * weight_ratios(fit, slopes))
}

# Weights that were learnt err by d in their logarithms. That adds |(I - H)(d a)|^2 to the variance
# of an estimate whose pulls are a, and hides as much again (Kackar and Harville). The noise of the
# rows that pull is also less sure than sigma, which calls for the doubt of scatter_scale().
weight_ratios <- function(fit, slopes) {
  model <- fit[["noise_model"]]
  if (is.null(model[["scatter"]]) || is_dependent(fit)) {
    return(1)
  }
  rows <- scaled_jacobian(fit) %*% fit$roots[[1]]
  pulls <- tcrossprod(rows, slopes %*% fit$roots[[1]])
  shape <- relative_shape(model, fit)
  added <- unsure <- 0
  for (move in asplit(symmetric_root(model$scatter$covariance), 2)) {
    moved <- model
    moved$scatter$theta <- model$scatter$theta + c(move)
    errors <- log(relative_shape(moved, fit) / shape)[weighted_rows(fit)]
    shifted <- errors * pulls
    unsure <- unsure + (colSums(shifted * pulls) / colSums(pulls^2) - mean(errors))^2 / 4
    added <- added + colSums(shifted^2) - colSums(crossprod(rows, shifted)^2)
  }
  ifelse(added > 0, (1 + 2 * added / colSums(pulls^2)) * exp(2 * scatter_rules$doubt * unsure), 1)
}

# The variance of each of those quantities under that `noise`, over what least squares states.
variance_ratios <- function(fit, slopes, noise) {
  rows <- scaled_jacobian(fit) %*% fit$roots[[1]]
  slopes <- slopes %*% fit$roots[[1]]
  total <- function(variances) rowSums((slopes %*% crossprod(rows, rows * variances)) * slopes)
  ratios <- total(noise$variances) / total(1)
  unname(ifelse(is.finite(ratios) & ratios > 0, ratios, 1))
}

# As found_distribution() has it.
found_reaches <- function(fit, slopes, level) {
  variances <- function(one) residual_scale(one)^2 * rowSums((slopes %*% one$roots[[1]])^2)
  gaps <- drop(slopes %*% (estimated_coefficients(fit) - estimated_coefficients(fit$found)))
  ratios <- (variances(fit$found) + gaps^2) / variances(fit)
  t_quantile(level, contrast_df(fit$found, slopes)) * sqrt(replace(ratios, is.na(ratios), 1))
}
