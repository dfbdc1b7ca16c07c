# A dynamic model's response to a step in each input.

step_rules <- list(
  longest = 2000, # steps before the step, to settle, and after it
  settled = 0.05 # of the largest response, which is the engineer's usual band
)

# A quantity steps from its mean by half a standard deviation, and a dummy from 0 to 1. The other
# inputs stay at their means. Each input column gets the `size` of its step, and the `response` of
# the output from the step's own row on, with its standard `error`.
step_responses <- function(fit, log = read_log(fit)) {
  n <- step_rules$longest + max(unlist(fit$lags))
  lapply(setNames(seq_len(ncol(log$u)), colnames(log$u)), function(j) {
    values <- c(na.omit(log$u[, j]))
    ends <- if (has_three_values(values)) c(0, 0.5) else range(values)
    # The second record has no step, and shows what the response would have done anyway.
    u <- matrix(0, 4 * n, ncol(log$u))
    u[, j] <- rep(ends[c(1, 2, 1, 1)], each = n)
    steady <- list(y = numeric(4 * n), u = u, term = log$term, stretch = rep(1:2, each = 2 * n))
    table <- lag_table(steady, fit$lags)
    after <- match(n + seq_len(step_rules$longest), table$rows)
    change <- function(runs) take(runs, after) - take(runs, after + length(table$rows) / 2)
    runs <- change(minima_runs(fit, fit$minima, table, Inf))
    response <- central_means(runs[, seq_len(fit$n_members), drop = FALSE])
    moves <- change(run_moves(fit, table, Inf, sketched_root(fit$root)))
    scale <- fit$moments[2, 1]
    list(
      size = diff(ends) * fit$moments[2, 1 + j], response = response * scale,
      error = sqrt(rowSums(moves^2) + central_means((runs - response)^2)) * scale
    )
  })
}

# The `gain` is the last change over the step's size. The `delay` is the first step at which the
# response is plainly not 0, and `settling` the first from which it stays near its last value. A
# response that is still moving has neither gain nor settling time.
step_table <- function(steps) {
  figures <- vapply(steps, FUN.VALUE = numeric(4), function(own) {
    n <- length(own$response)
    away <- abs(own$response - own$response[n]) > step_rules$settled * max(abs(own$response))
    settling <- max(which(away), 0)
    settled <- if (isTRUE(settling < n / 2) && !anyNA(away)) 1 else NA
    plain <- abs(own$response) > thresholds$usual * own$error + 1e-8 * max(abs(own$response))
    gain <- c(own$response[n], own$error[n]) / own$size
    c(gain * settled, which(plain)[1] - 1, settling * settled)
  })
  data.frame(
    input = as.character(names(steps)), gain = figures[1, ], std.error = figures[2, ],
    delay = figures[3, ], settling = figures[4, ], row.names = NULL
  )
}
