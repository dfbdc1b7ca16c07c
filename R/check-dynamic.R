# The checks of a dynamic model. Each takes the fit, and gives a doubt or nothing.

# Those of the `fit` are told at once, and all of them in the summary.
dynamic_checks <- function(stage) {
  first <- list(
    drift = check_drift, diverged = check_diverged, time = check_run_time, spikes = check_spikes
  )
  if (stage == "fit") first else c(first, gain = check_run_gain, residuals = check_residuals_past)
}

describe_trust <- function(fit) {
  steps <- trusted_horizon(fit)
  if (steps == 0) {
    "Even one step ahead, its error is over half of the response's standard deviation."
  } else {
    paste("Its error stays under half of the response's standard deviation up to",
          count_of(steps, "step"), "ahead.")
  }
}

# It is a warning only for a model that is meant to look farther than it can.
check_drift <- function(fit, summary = NULL) {
  meant <- fit$horizon > max(trusted_horizon(fit), 1)
  if (is_drifting(fit) && (meant || !is.null(summary))) {
    doubt(
      paste(
        "The process is unstable or integrating, or too slow for these data to show otherwise,",
        "so a free run drifts away."
      ),
      paste(describe_trust(fit), if (meant) "Give the `horizon` that you need, and fit again."),
      "unstable"
    )
  }
}

check_diverged <- function(fit, ...) {
  asked <- fit$specification$size
  if (!is.null(asked) && !any(fit$size %in% asked)) {
    doubt(
      "Every network of that size diverged in a free run, so this is a linear model.",
      "Try another `size`, fewer `lags` or a larger `decay`.", "diverged"
    )
  }
}

check_run_time <- function(fit, ...) {
  if (fit$timed_out) {
    doubt(
      "The search ran out of time, so this is the best model so far.",
      "Raise `max_seconds` in levnet_control() for the whole search.", "time_limit"
    )
  }
}

# A lone value far outside all the others spoils every row that has it as a lag.
check_spikes <- function(fit, ...) {
  log <- read_log(fit)
  values <- cbind(log$y, log$u)
  far <- apply(values, 2, function(own) {
    bulk <- quantile(own, c(0.02, 0.98), na.rm = TRUE)
    diff(bulk) > 0 & range_ratios(own, bulk) > thresholds$gross & !is.na(own)
  })
  if (any(far)) {
    names <- c(names(fit$lags)[1], colnames(log$u))[colSums(far) > 0]
    doubt(
      paste0(
        "The value of ", list_some(names), " is far outside all the others in ",
        name_rows(log_labels(log, which(rowSums(far) > 0))), "."
      ),
      "If it is a fault or a code, set it to NA and fit again.", "suspect_rows"
    )
  }
}

check_run_gain <- function(fit, ...) {
  errors <- fit$errors[fit$errors$horizon >= fit$horizon, ][1, ]
  baseline <- min(errors$no_change, fit$moments[2, 1])
  if (!isTRUE(2 * log(baseline / errors$rmse) > run_rules$unit_price)) {
    doubt(
      "At its horizon, the model does hardly better than the last measurement or the mean.",
      "An input may be lacking, or the lags may be too short."
    )
  }
}

# For each row of the `log`, on its scale.
run_residuals <- function(fit, log, horizon) {
  table <- lag_table(log, fit$lags)
  replace(rep(NA_real_, length(log$y)), table$rows, table$y - average_run(fit, table, horizon))
}

# The correlation of `errors` with `values` at each of those `lags`, and its `z` by Bartlett's
# variance, which allows for the autocorrelations of both unless they are one `series`.
lagged_correlations <- function(errors, values, lags, stretch, series = FALSE) {
  correlate <- function(a, b, lags) {
    a <- (a - mean(a, na.rm = TRUE)) / sd(a, na.rm = TRUE)
    b <- (b - mean(b, na.rm = TRUE)) / sd(b, na.rm = TRUE)
    vapply(lags, function(lag) sum(a * lagged(b, lag, stretch), na.rm = TRUE), 0) / sum(!is.na(a))
  }
  own <- seq_len(max(lags))
  shared <- if (!series) correlate(errors, errors, own) * correlate(values, values, own)
  correlation <- correlate(errors, values, lags)
  z <- correlation * sqrt(sum(!is.na(errors)) / max(1 + 2 * sum(shared), 1))
  list(lag = lags, correlation = correlation, z = z)
}

# The lag of the strongest correlation, if that is plain and large enough to matter.
plain_lag <- function(found, n_series = 1) {
  top <- which.max(abs(found$z))
  test <- c(correlation = abs(found$correlation[top]), z = abs(found$z[top]))
  if (length(top) > 0 && is_plain_evidence(test, 2 * length(found$z) * n_series)) found$lag[top]
}

# Those of the residuals at the fit's horizon: with their own past, and with each input's.
residual_correlations <- function(fit) {
  log <- sampled_log(read_log(fit))
  errors <- run_residuals(fit, log, fit$horizon)
  lags <- seq_len(max(unlist(fit$lags)) + 2 * lag_rules$order)
  inputs <- lapply(asplit(log$u, 2), lagged_correlations, errors = errors, c(0, lags), log$stretch)
  c(list(lagged_correlations(errors, errors, lags, log$stretch, TRUE)), inputs)
}

# Errors of several steps overlap, so they follow each other in any model. Rounding has no pattern.
check_residuals_past <- function(fit, ...) {
  if (!isTRUE(fit$errors$rmse[1] > sqrt(policy$exact_share) * fit$moments[2, 1])) {
    return(NULL)
  }
  found <- residual_correlations(fit)
  names(found)[1] <- "their own past"
  found <- if (fit$horizon > 1) found[-1] else found
  lags <- unlist(lapply(found, plain_lag, length(found)))
  if (length(lags) > 0) {
    causes <- list_some(paste(names(lags), "at lag", lags))
    doubt(
      paste0("The residuals are correlated with ", causes, "."),
      "The model misses that effect. Try other `lags`."
    )
  }
}
