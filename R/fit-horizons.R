# A dynamic model's errors on the stretches of time that were held out, by how far ahead it looks.

horizon_ladder <- c(1, 2, 3, 5, 8, 12, 20, 30, 50, 100)

set_number <- function(fit) Position(function(set) identical(set, fit$lags), fit$sets)

# For each row of the search's `table` and each of the `horizons`, the errors of the `model`, of the
# `linear` model and of `no_change`, in the response's units. They are NA where a row is nearer to
# the start of its run. NULL asks for the ladder, as far as the runs allow, and the whole run.
held_out_errors <- function(fit, horizons, log) {
  log <- sampled_log(log)
  tables <- shared_tables(log, fit$sets)
  table <- tables[[set_number(fit)]]
  longest <- max(table$places) + 1
  ladder <- c(1, horizon_ladder[horizon_ladder <= longest / 2], fit$horizon[fit$horizon < longest])
  horizons <- horizons %||% sort(unique(c(ladder, Inf)))
  folds <- time_folds(table)
  finalists <- if (fit$n_members == 1) fit$folds$finalists[1] else fit$folds$finalists
  leads <- vapply(horizons, row_leads, numeric(length(folds)), table = table)
  last <- last_known(!is.na(log$y), log$stretch)
  outputs <- list(
    model = mean_over(finalists, function(minima) held_out_runs(table, minima, folds, horizons)),
    linear = held_out_runs(tables[[fit$folds$linear_set]], fit$folds$linear, folds, horizons),
    no_change = array(log$y[last[pmax(table$rows - leads, 1)]], dim(leads))
  )
  least_leads <- ifelse(horizons < longest, horizons, 1)
  counted <- outer(table$places + 1, least_leads, `>=`) & !is.na(table$y)
  errors <- lapply(outputs, function(own) {
    errors <- (table$y - own) * fit$moments[2, 1]
    replace(replace(errors, is.nan(errors), Inf), !counted, NA)
  })
  c(errors, list(
    horizons = horizons, leads = replace(leads, !counted, NA),
    rows = (log$sampled %||% seq_along(log$y))[table$rows]
  ))
}

# Errors that follow each other are taken in blocks, which hardly do. This gives each block's share
# of their mean square, less its due.
error_parts <- function(errors) {
  squares <- errors[!is.na(errors)]^2
  blocks <- ceiling(2 * thresholds$least_rows * seq_along(squares) / length(squares))
  parts <- c(rowsum(squares / mean(squares) - 1, blocks)) / length(squares)
  replace(parts, !is.finite(parts), 0)
}

# For each horizon, the `rmse` of the model with the `df` of that figure, those of the two
# baselines, and the mean `lead` of the rows.
horizon_errors <- function(fit, horizons, log = read_log(fit)) {
  held <- held_out_errors(fit, horizons, log)
  rms <- function(errors) sqrt(colMeans(errors^2, na.rm = TRUE))
  scatter <- apply(held$model, 2, function(errors) sum(error_parts(errors)^2))
  data.frame(
    horizon = held$horizons, rmse = rms(held$model), linear = rms(held$linear),
    no_change = rms(held$no_change), df = pmax(2 / scatter, thresholds$least_df),
    lead = colMeans(held$leads, na.rm = TRUE)
  )
}

are_trusted <- function(rmse, fit) !is.na(rmse) & rmse <= fit$moments[2, 1] / 2

# The last step up to which the error stays under half of the response's standard deviation. A
# process that drifts is trusted no farther than it was tried.
trusted_horizon <- function(fit) {
  errors <- fit$errors
  beyond <- which(!are_trusted(errors$rmse, fit) | is_drifting(fit) & errors$horizon == Inf)
  if (length(beyond) == 0) Inf else c(0, errors$horizon)[beyond[1]]
}

# A slow process also passes for one with a unit root. It differs in that its inputs hold the whole
# run in place, and the linear model of that run forgets within the length of the log.
is_drifting <- function(fit) {
  linear <- list(lags = fit$sets[[fit$folds$linear_set]][[1]])
  radius <- function(minimum) pole_radius(linear, minimum$theta)
  fit$integrating && (
    !are_trusted(fit$errors$rmse[nrow(fit$errors)], fit) ||
      median(vapply(fit$folds$linear, radius, 0)) > 1 - 1 / length(fit$leverages)
  )
}

describe_lags <- function(lags) {
  spell <- function(own) {
    spans <- split(own, cumsum(diff(c(-Inf, own)) != 1))
    ends <- vapply(spans, function(span) paste(unique(range(span)), collapse = "-"), "")
    if (length(own) == 0) "none" else toString(ends)
  }
  paste(names(lags), vapply(lags, spell, ""), collapse = "; ")
}
