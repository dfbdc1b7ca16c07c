# prediction_error() for a dynamic model.
dynamic_error <- function(fit, level, new, horizon) {
  check_choice(new %||% "time", "time", "new")
  horizon <- check_horizon(horizon %||% fit$horizon)
  log <- read_log(fit)
  held <- held_out_errors(fit, horizon, log)
  errors <- held$model[, 1]
  if (horizon < Inf && horizon > max(held$leads, na.rm = TRUE)) {
    levnet_abort("argument", c(
      "No held-out run is as long as {horizon} steps.",
      i = "{.code horizon = Inf} gives the error over the whole of each."
    ))
  }
  risk <- mean(errors^2, na.rm = TRUE)
  limits <- sqrt(risk * variance_range(error_parts(errors), 0, level))
  structure(class = "levnet_prediction_error", list(
    risk = risk, rmse = sqrt(risk), lower = limits[1], upper = limits[2], level = level,
    loss = "squared", residuals = to_data_rows(errors, held$rows, log), method = "refits",
    folds = length(fit$folds$linear),
    question = if (horizon < Inf) paste(count_of(horizon, "step"), "ahead") else "in a free run",
    auc = NA_real_, brier = NA_real_, new = "time", horizon = horizon
  ))
}
