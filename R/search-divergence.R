# Whether a dynamic model would blow up, on its training inputs or on others like them.

divergence_rules <- list(
  reach = 2, # half-ranges from the responses' middle: a run that goes farther has diverged
  haste = 3 # times the speed of the training inputs, in half of a probe
)

# A probe has the training inputs backwards in time, and then faster. They are like the ones that
# were fitted, and in the same range.
probe_log <- function(log) {
  n <- length(log$y)
  probe <- log_rows(bridged(log), seq_len(n))
  probe[c("y", "u", "stretch")] <- lapply(probe[c("y", "u", "stretch")], take, n:1)
  half <- which(seq_len(n) > n / 2)
  hasty <- take(probe$u, 1 + (divergence_rules$haste * half) %% n)
  probe$u[half, ] <- ifelse(is.na(hasty + probe$u[half, ]), probe$u[half, ], hasty)
  probe
}

# The largest pole `radius` and `reach` that a model may have. A process that grows, drifts or
# resonates needs a model that does, so they leave room for the `linear` model of one step.
divergence_limits <- function(table, linear, horizon) {
  recursion <- table_recursion(table, 0L)
  list(
    radius = max(pole_radius(recursion, linear), 1),
    reach = max(2 * run_reach(table, recursion, linear, horizon), divergence_rules$reach)
  )
}

is_long <- function(horizon) horizon > run_rules$shot

# A network for long runs must be stable whatever the process, and forget its start. One for a short
# horizon need not, since a chaotic process does not, and can still be forecast.
diverges <- function(table, recursion, theta, task) {
  strict <- is_long(task$horizon) && recursion$size > 0
  limits <- task$limits
  if (strict && limits$radius > 1) {
    limits <- list(radius = 1, reach = divergence_rules$reach)
  }
  !isTRUE(pole_radius(recursion, theta) <= limits$radius) ||
    run_reach(table, recursion, theta, task$horizon) > limits$reach ||
    strict && !forgets_start(table, recursion, theta)
}

# How far runs go from the middle of the responses, in half-ranges. Long ones take the probe too.
# Short ones start all along the log, and a few of those may find a chaotic process's own way out.
run_reach <- function(table, recursion, theta, horizon) {
  long <- is_long(horizon)
  outputs <- unlist(lapply(if (long) list(table, table$probe) else list(table), function(own) {
    engine_run(recursion, in_runs(own, recursion$lags, if (long) Inf else run_rules$shot), theta)
  }))
  ratios <- range_ratios(outputs, range(table$y, na.rm = TRUE))
  ratios[is.na(ratios)] <- Inf
  if (long) max(ratios) else quantile(ratios, 1 - thresholds$level, names = FALSE)
}

# A run from far above or below must come back, or there is a false resting place out there. A small
# disturbance must not grow, or the fit has hidden an unstable mode that any other start will stir.
forgets_start <- function(table, recursion, theta) {
  last <- which.max(table$places)
  rows <- last - table$places[last]:0
  x <- take(in_runs(table, recursion$lags, Inf), rows)
  past <- x[, feedback_weights(recursion), drop = FALSE]
  run_from <- function(start) {
    x[, feedback_weights(recursion)] <- start
    c(engine_run(recursion, x, theta))
  }
  ends <- range(table$y, na.rm = TRUE)
  far <- mean(ends) + c(-1, 1) * divergence_rules$reach * diff(ends)
  returned <- vapply(far, function(start) run_from(0 * past + start)[length(rows)], 0)
  gaps <- abs(run_from(past + 1e-6 * sin(outer(rows, recursion$lags, `-`)^2)) - run_from(past))
  quarter <- seq_len(ceiling(length(rows) / 4))
  isTRUE(all(range_ratios(returned, ends) <= divergence_rules$reach)) &&
    isTRUE(max(rev(gaps)[quarter]) <= max(gaps[quarter]))
}
