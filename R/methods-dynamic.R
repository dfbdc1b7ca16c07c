#' @importFrom generics forecast
#' @export
generics::forecast

#' Predict, forecast and simulate from a dynamic model
#'
#' `predict()` gives a value for each row of `newdata`, from the responses that were measured at
#' least `horizon` rows before it. The model's own values stand in for later ones and for missing
#' ones. So a free run is `horizon = Inf`, or a response that is `NA` after the first rows.
#' `forecast()` goes on from the end of the training data. `simulate()` draws paths that the process
#' might take in a free run, noise included.
#'
#' The first rows of a record, and those after a gap, only set the state, and give `NA`. There are
#' as many as the longest lag. The next rows are predicted from those, whatever the horizon. If a
#' response among them is missing, the last measured one stands in.
#'
#' A confidence interval has the model's own variance at that row. It comes from the error of the
#' coefficients, carried through the run, and from the gap to other minima. A prediction interval
#' starts from the error that the model made that many steps ahead on held-out stretches, and widens
#' where its own variance is large. Both take the inputs as known. A warning says from which row a
#' run is not [in_domain()].
#'
#' Each member of a [committee()] makes its own run. The highest and the lowest quarter are left out
#' of their mean at each row, so that one stray run does no harm.
#'
#' @param object A fit from [levdyn()].
#' @param newdata A log, with the inputs and the response. It needs no response for `forecast()`,
#'   where it holds the inputs of the coming steps. The columns of `time` and `groups` are used if
#'   they are there. The default is the training data.
#' @param horizon The number of steps ahead, or `Inf`.
#' @param interval The kind of interval.
#' @param level Its probability.
#' @param h The number of steps to forecast. The default is all the rows of `newdata`, or else 10.
#' @param nsim,seed The number of paths, and a seed as in [stats::simulate()].
#' @param ... Unused; anything here draws a warning.
#' @return `predict()` gives a vector or, with an interval, a matrix with the columns `fit`, `lwr`
#'   and `upr`. `forecast()` gives a data frame with `step` and those columns. With `groups` it goes
#'   on from the record that `newdata` names, or else from that of the last row. `simulate()` gives
#'   a data frame with a column for each path.
#' @examples
#' set.seed(1)
#' fit <- levdyn(log(lynx) ~ 1)
#' tail(predict(fit, horizon = 3, interval = "prediction"))
#' forecast(fit, h = 12, level = 0.8)
#' matplot(simulate(fit, nsim = 3), type = "l")
#' @export
predict.levdyn <- function(object, newdata = NULL, horizon = 1,
                           interval = c("none", "confidence", "prediction"), level = 0.95, ...) {
  fit <- open_dynamic(object, ...)
  horizon <- check_horizon(horizon)
  interval <- check_choice(interval, c("none", "confidence", "prediction"))
  log <- read_log(fit, newdata)
  table <- if (is.null(newdata)) lag_table(log, fit$lags) else predictable_rows(fit, log)
  values <- predict_run(fit, log, table, horizon, interval, check_fraction(level))
  to_data_rows(values, table$rows, log)
}

#' @rdname predict.levdyn
#' @export
forecast.levdyn <- function(object, h = NULL, newdata = NULL, level = 0.95, ...) {
  fit <- open_dynamic(object, ...)
  if (is.null(newdata) && length(input_names(fit)) > 0) {
    levnet_abort("new_data", "A forecast needs the coming values of {.var {input_names(fit)}}, in
      {.arg newdata}.")
  }
  h <- if (!is.null(h) || is.null(newdata)) check_count(h %||% 10, highest = 1e7, name = "h")
  log <- continued_log(fit, newdata %||% list2DF(nrow = h), h)
  table <- lag_table(log, fit$lags)
  wanted <- match(log$rows_ahead, table$rows)
  if (anyNA(wanted)) {
    levnet_abort("new_data", c(
      "Step {which(is.na(wanted))[1]} cannot be forecast, since its past is missing.",
      i = "The inputs must be there in {.arg newdata}, and in the last
           {count_of(max(unlist(fit$lags)), 'row')} of the training data, which must have no gap."
    ))
  }
  limits <- predict_run(fit, log, table, 1, "prediction", check_fraction(level), wanted)
  data.frame(step = seq_along(wanted), limits[wanted, , drop = FALSE], row.names = NULL)
}

# The last stretch of one training record, and then the first `h` rows of `newdata`, which are its
# `rows_ahead`.
continued_log <- function(fit, newdata, h) {
  past <- read_log(fit)
  coming <- read_log(fit, newdata)
  h <- h %||% length(coming$y)
  if (h > length(coming$y) || coming$stretch[h] != 1) {
    levnet_abort("new_data", "{.arg newdata} must have {count_of(h, 'row')} of one record with no
      gap, and it has {sum(coming$stretch == 1)}.")
  }
  keys <- names(fit$data) %in% all.vars(as.expression(fit$dependence$variables))
  named <- any(keys) && all(names(fit$data)[keys] %in% names(newdata))
  row <- max(which(!is.na(past$source)))
  if (named) {
    first <- take(newdata[names(fit$data)[keys]], coming$rows[1])
    row <- match(group_codes(first, fit$data[keys]), group_codes(fit$data[keys]))
  }
  if (is.na(row)) {
    levnet_abort("new_data", c(
      "{.arg newdata} is of a record that the fit never saw.",
      i = "Give its first responses too, and use {.fn predict}."
    ))
  }
  last <- max(which(past$record == past$record[past$source[row]]))
  if (isTRUE(abs((coming$times[1] - past$times[last]) / fit$step - 1) > uneven_step)) {
    levnet_abort("new_data", c(
      "{.arg newdata} does not start one step after the training data end.",
      i = "For another time, give its first responses too, and use {.fn predict}."
    ))
  }
  before <- which(past$stretch == past$stretch[last])
  list(
    y = c(past$y[before], rep(NA, h)), u = rbind(take(past$u, before), take(coming$u, seq_len(h))),
    term = past$term, stretch = rep(1, length(before) + h), rows = seq_len(length(before) + h),
    rows_ahead = length(before) + seq_len(h),
    labels = c(log_labels(past, before), log_labels(coming, seq_len(h)))
  )
}

#' @rdname predict.levdyn
#' @export
simulate.levdyn <- function(object, nsim = 1, seed = NULL, newdata = NULL, ...) {
  fit <- open_dynamic(object, ...)
  log <- read_log(fit, newdata)
  table <- if (is.null(newdata)) lag_table(log, fit$lags) else predictable_rows(fit, log)
  names <- paste0("sim_", seq_len(check_count(nsim)))
  predict_run(fit, log, table, Inf, "none")
  with_simulation_seed(seed, {
    setNames(data.frame(to_data_rows(draw_runs(fit, table, nsim), table$rows, log)), names)
  })
}

# Each row's value of `compute`, a function of the training table and the outputs at a `horizon`.
by_training_row <- function(fit, horizon, compute) {
  log <- read_log(fit)
  table <- lag_table(log, fit$lags)
  to_data_rows(compute(table, average_run(fit, table, check_horizon(horizon))), table$rows, log)
}

#' @rdname predict.levdyn
#' @export
fitted.levdyn <- function(object, horizon = 1, ...) {
  fit <- open_dynamic(object, ...)
  by_training_row(fit, horizon, function(table, outputs) in_response_units(outputs, fit))
}

#' @rdname predict.levdyn
#' @export
residuals.levdyn <- function(object, horizon = 1, ...) {
  fit <- open_dynamic(object, ...)
  by_training_row(fit, horizon, function(table, outputs) (table$y - outputs) * fit$moments[2, 1])
}

#' @export
hatvalues.levdyn <- function(model, ...) {
  fit <- open_dynamic(model, ...)
  by_training_row(fit, 1, function(table, outputs) fit$leverages)
}

#' @export
nobs.levdyn <- function(object, ...) {
  fit <- open_dynamic(object)
  sum(!is.na(lag_table(read_log(fit), fit$lags)$y))
}

#' @export
df.residual.levdyn <- function(object, ...) nobs(object) - sum(object$leverages)

#' @export
deviance.levdyn <- function(object, ...) {
  fit <- open_dynamic(object, ...)
  sum(run_residuals(fit, read_log(fit), 1)^2, na.rm = TRUE) * fit$moments[2, 1]^2
}

#' @export
sigma.levdyn <- function(object, ...) sqrt(deviance(object, ...) / df.residual(object))

#' @export
formula.levdyn <- function(x, ...) formula(open_dynamic(x)$terms)

#' @export
coef.levdyn <- function(object, ...) {
  open_dynamic(object)$coefficients %||%
    levnet_abort("unsupported", "A committee averages runs, and has no one set of coefficients.")
}

#' @export
vcov.levdyn <- function(object, ...) {
  names <- names(coef(object))
  log <- read_log(object)
  recursion <- minimum_recursion(object, object$minima[[1]], log)
  root <- rescale_parameters(recursion, object$root, lag_scaling(object, log))
  `dimnames<-`(tcrossprod(root), list(names, names))
}

#' @export
confint.levdyn <- function(object, parm, level = 0.95, ...) {
  estimates <- coef(open_dynamic(object, ...))
  half <- t_quantile(level, df.residual(object)) * sqrt(diag(vcov(object)))
  limits <- cbind(estimates - half, estimates + half)
  colnames(limits) <- paste(format(50 + c(-50, 50) * level, trim = TRUE, digits = 3), "%")
  if (missing(parm)) {
    return(limits)
  }
  with_levnet_errors(limits[parm, , drop = FALSE], "argument", "`parm` is no coefficient.")
}
