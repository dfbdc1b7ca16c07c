# A network with direct terms that is fed its own past. Its columns are those of lag_table().

recursion_predictor <- function(n_columns, size, response_lags) {
  network <- network_predictor(n_columns, size, skip = TRUE)
  network$lags <- response_lags
  network
}

# The positions of the direct weights on the response's past.
feedback_weights <- function(recursion) 1 + seq_along(recursion$lags)

# The largest modulus among the poles of the linear part. The units are bounded, so below 1 bounded
# inputs give a bounded run.
pole_radius <- function(recursion, theta) {
  order <- max(recursion$lags, 0)
  if (order == 0 || !all(is.finite(theta))) {
    return(if (order == 0) 0 else Inf)
  }
  weights <- replace(numeric(order), recursion$lags, theta[feedback_weights(recursion)])
  max(Mod(eigen(rbind(weights, diag(1, order - 1, order)), FALSE, TRUE)$values))
}

# Each row's output from the responses at least `horizon` rows before it, for each of `thetas`.
run_outputs <- function(recursion, table, thetas, horizon, threads = 1L) {
  if (horizon == 1 || horizon > max(table$places)) {
    x <- in_runs(table, recursion$lags, if (horizon == 1) 1 else Inf)
    return(engine_run(recursion, x, thetas, threads = threads))
  }
  engine_run_ahead(recursion, table$x, thetas, horizon, table$places, threads)
}

# The same under one theta at several rising `horizons`, for one stretch of `wanted` rows.
outputs_at <- function(recursion, table, theta, horizons, wanted) {
  whole <- horizons > max(table$places)
  outputs <- matrix(NA_real_, sum(wanted), length(horizons))
  if (any(whole)) {
    outputs[, whole] <- run_outputs(recursion, table, theta, Inf)[wanted]
  }
  if (!all(whole)) {
    # Earlier rows matter only through the outputs that stand in for missing responses.
    first <- if (anyNA(table$x)) 1 else max(min(which(wanted)) - max(horizons[!whole]), 1)
    rows <- first:max(which(wanted))
    outputs[, !whole] <- engine_run_ahead(
      recursion, take(table$x, rows), theta, horizons[!whole], table$places[rows]
    )[wanted[rows], ]
  }
  outputs
}
