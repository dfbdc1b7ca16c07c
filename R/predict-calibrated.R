# From the plain distribution to the calibrated one.

# A fit that keeps none has one from its virtual errors.
fit_calibration <- function(fit) fit$calibration %||% learn_calibration(fit, model_inputs(fit))

# The model's `own` variance comes from the noise, and follows its local size. The gap to the
# `rivals` already has that size, and only half of a gap between two networks is the error of
# either. Their average predicts better than one network, so a new observation is centred halfway to
# it.
calibrate <- function(plain, fit, inputs, noise, own, rivals) {
  calibration <- fit$calibration
  distribution <- plain
  if (!is.null(calibration$terms)) {
    centre <- plain$centre + fit$rivals$seen * rivals$shift / 2
    x <- input_matrix(fit$predictor, inputs)
    typical <- scatter_rows(centre, x, fit_sigma(fit)^2 / mean(row_weights(fit)), plain$variance)
    distribution$variance <- own * local_noise(calibration, typical, plain$df)^2 +
      rivals$variance / (1 + fit$rivals$seen)
    if (!is.null(noise)) {
      rows <- scatter_rows(centre, x, noise, plain$variance)
      distribution$observation <- calibrated_observation(calibration, rows)
    }
    distribution <- plain_where_known(distribution, plain, inputs[["known"]]$shares, fit)
  }
  # A formula is not local: its error at a quiet row comes from the loud rows too.
  uneven <- uneven_noise(fit)
  if (!is.null(uneven)) {
    distribution$variance <- own * variance_ratios(fit, model_jacobian(fit, inputs), uneven)
  }
  # Held-out errors mix the two, and so understate a power. They keep the last word on other shapes.
  kinds <- vapply(calibration$terms, `[[`, "", "kind")
  if (!is.null(uneven$model) && !is.null(noise) && !any(kinds %in% c("input", "side"))) {
    local <- noise * scatter_scale(uneven$model, plain["centre"])^2
    distribution$observation <- NULL
    distribution <- with_observation(
      distribution, distribution$variance + local, min(plain$df, calibration$df)
    )
  }
  if (is.null(calibration$lowest)) distribution else bounded(distribution, fit, calibration$lowest)
}

# The errors on new groups say little of further rows in known ones, which keep the `plain` form.
plain_where_known <- function(distribution, plain, shares, fit) {
  if (is.null(shares) || !is_grouped(fit)) {
    return(distribution)
  }
  pick <- function(own, other) {
    if (is.list(own)) Map(pick, own, other[names(own)]) else ifelse(shares[, 1] == 1, other, own)
  }
  pick(distribution, plain)
}

# A prediction a little below 0 is the model's error. One far below contradicts the bound, as a line
# does beyond the data, and is left to speak for itself.
bounded <- function(distribution, fit, lowest) {
  possible <-
    distribution$centre > -thresholds$usual * sqrt(distribution$variance + fit_sigma(fit)^2)
  distribution$lowest <- ifelse(possible, lowest, NA)
  if (!is.null(distribution$observation)) {
    centre <- distribution$observation$centre
    distribution$observation$centre <- ifelse(possible, pmax(centre, 0), centre)
  }
  distribution
}

calibrated_observation <- function(calibration, rows) {
  c(calibration[c("df", "below")], list(
    centre = rows$centre, lower = rows$plain * scatter_scale(calibration, rows, -1),
    upper = rows$plain * scatter_scale(calibration, rows, 1)
  ))
}

# The width of the 95% interval over the plain one's. The standard error follows it.
local_noise <- function(calibration, rows, plain_df) {
  sides <- scatter_scale(calibration, rows, -1) + scatter_scale(calibration, rows, 1)
  sides / 2 * qt(0.975, calibration$df) / qt(0.975, plain_df)
}

# For each held-out row, its `centre`, and the lowest level whose interval would have `covered` it.
held_out_levels <- function(fit) {
  rows <- as_held_out(fit, model_inputs(fit))
  calibrated <- default_method(fit) == "calibrated"
  calibration <- if (calibrated) fit_calibration(fit) else plain_calibration(fit)
  shape <- calibrated_observation(calibration, rows)
  low <- rows$errors < 0
  tails <- 2 * ifelse(low, shape$below, 1 - shape$below) *
    pt(-abs(rows$errors) / ifelse(low, shape$lower, shape$upper), shape$df)
  na.omit(data.frame(centre = rows$centre, covered = abs(1 - 2 * tails)))
}
