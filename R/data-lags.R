# From a log to the rows of a dynamic model. A log holds the response `y`, the input columns `u`,
# each column's `term`, and each row's `stretch`: see read_log(). `lags` is a list with the
# response's first, and then each term's.

# Each value `by` rows before, or NA where that is outside its stretch.
lagged <- function(values, by, stretch) {
  from <- seq_along(values) - by
  from[from < match(stretch, stretch)] <- NA
  values[from]
}

# For each row, the last one of its stretch at or before it where `known` holds, or NA.
last_known <- function(known, stretch) {
  last <- cummax(seq_along(known) * known)
  replace(last, last < match(stretch, stretch), NA)
}

# For each lagged column, the `variable` of cbind(y, u) that it comes from, and its `lag`.
lag_columns <- function(lags, term) {
  own <- lags[c(1, 1 + term)]
  list(variable = rep(seq_along(own), lengths(own)), lag = as.integer(unlist(own)))
}

lag_names <- function(lags, log) {
  columns <- lag_columns(lags, log$term)
  back <- ifelse(columns$lag == 0, "", paste0("-", columns$lag))
  sprintf("%s[t%s]", c(names(lags)[1], colnames(log$u))[columns$variable], back)
}

# The `rows` of the log that a model with those lags can predict. They come in runs, in which
# `places` count from 0. `x` has the constant and the lagged columns, with NaN where a response is
# missing and the model's own stands in. Before a run it has none, and the last one measured does.
lag_table <- function(log, lags) {
  n <- length(log$y)
  columns <- lag_columns(lags, log$term)
  values <- cbind(log$y, log$u)
  x <- matrix(1, n, 1 + length(columns$lag))
  possible <- rep(TRUE, n)
  for (j in seq_along(columns$lag)) {
    x[, 1 + j] <- lagged(values[, columns$variable[j]], columns$lag[j], log$stretch)
    possible <- possible & (columns$variable[j] == 1 | !is.na(x[, 1 + j]))
  }
  last <- last_known(!is.na(log$y), log$stretch)
  primed <- possible
  if (length(lags[[1]]) > 0) {
    recent <- seq_len(n) - lagged(last, 1, log$stretch) <= max(columns$lag)
    primed <- possible & !is.na(lagged(last, max(lags[[1]]), log$stretch)) & recent
  }
  # A run goes on from its first primed row until a row is impossible, or the stretch ends.
  spells <- cumsum(!possible | !duplicated(log$stretch))
  rows <- which(!is.na(last_known(primed, spells)))
  places <- seq_along(rows) - match(spells[rows], spells[rows])
  x <- x[rows, , drop = FALSE]
  for (k in seq_along(lags[[1]])) {
    before <- which(places < lags[[1]][k])
    x[before, 1 + k] <- log$y[last[rows[before] - lags[[1]][k]]]
  }
  list(x = x, y = log$y[rows], rows = rows, places = places)
}

# The rows that every one of the `sets` of lags can predict, as a table for each.
shared_tables <- function(log, sets, check = require_rows) {
  all <- lapply(seq_along(sets[[1]]), function(k) sort(Reduce(union, lapply(sets, `[[`, k))))
  table <- check(lag_table(log, all))
  keys <- function(lags) do.call(paste, lag_columns(lags, log$term))
  lapply(sets, function(lags) {
    x <- keep_columns(table$x, c(TRUE, keys(all) %in% keys(lags)))
    c(replace(table, "x", list(x)), list(lags = lags))
  })
}

# The table's `x` for runs of `steps` rows, each of which starts from the measurements.
in_runs <- function(table, response_lags, steps) {
  depth <- if (is.finite(steps)) table$places %% steps else table$places
  for (k in seq_along(response_lags)) {
    table$x[depth >= response_lags[k], 1 + k] <- NaN
  }
  table$x
}

# The table with a new run from any row `first`.
restarted <- function(table, first) {
  since <- seq_along(table$places) - c(first, Inf)[1]
  replace(table, "places", list(ifelse(since >= 0, pmin(table$places, since), table$places)))
}

# How far each row of the table is from the last response that its prediction at `horizon` uses.
row_leads <- function(table, horizon) {
  rows <- seq_along(table$y)
  first <- rows - table$places
  last <- c(0, cummax(rows * !is.na(table$y)))[pmax(rows - horizon, 0) + 1]
  rows - pmax(last, first - 1)
}

log_rows <- function(log, rows) {
  breaks <- c(TRUE, diff(rows) != 1 | diff(log$stretch[rows]) != 0)
  list(
    y = log$y[rows], u = take(log$u, rows), term = log$term, stretch = cumsum(breaks),
    sampled = rows
  )
}

# The log with straight lines across its missing responses, to choose lags and starts by.
bridged <- function(log) {
  known <- which(!is.na(log$y))
  log$y <- stats::approx(known, log$y[known], seq_along(log$y), rule = 2)$y
  log
}

# Each stretch of time that is held out needs a few responses, and each lag must leave some spare.
require_rows <- function(table) {
  n <- sum(!is.na(table$y))
  if (n < 2 * thresholds$least_rows) {
    levnet_abort("no_rows", c(
      "A dynamic model needs {2 * thresholds$least_rows} rows that have a response and a past, and
       these data have {n}.",
      i = "A lag never crosses a gap, a record or a missing input. Check {.arg time},
           {.arg groups} and {.arg lags}."
    ))
  }
  table
}
