# A fit from levdyn(). It is plain data, like any fit, and has the same `format_version`. Its
# `minima` and `folds` are on the scale of a log. ?levdyn lists the fields that users may rely on.
dynamic_schema <- utils::read.table(header = TRUE, text = "
  field          type
  call           language
  specification  list      # the checked arguments
  terms          language  # this and the next seven are from learn_log()
  model          list
  data           list
  xlevels        any
  contrasts      any
  columns        list
  moments        numeric
  dependence     any
  step           any
  lags           list
  horizon        numeric
  minima         list      # the members, and then their rivals
  n_members      numeric
  size           numeric
  steps          numeric
  coefficients   any       # a committee has none
  root           numeric   # of the covariance of the first member's theta
  leverages      numeric   # of the rows of its table
  sets           list      # of lags, which competed
  trials         list      # a table of the recipes
  folds          list      # minima without each stretch: of the `finalists` and the `linear` model
  errors         list      # see horizon_errors()
  integrating    logical   # see has_unit_root()
  timed_out      logical
  domain         any       # see learn_run_domain()
  format_version numeric
")

is_dynamic <- function(fit) inherits(fit, "levdyn")

refuse_dynamic <- function(fit) {
  if (is_dynamic(fit)) {
    levnet_abort("unsupported", c(
      "This needs a model of one row at a time, and a fit from {.fn levdyn} has a state.",
      i = "{.code ?levdyn} lists what such a fit answers."
    ))
  }
}

# The door, as open_fit() is for the others.
open_dynamic <- function(fit, ...) {
  warn_unused(...)
  types <- field_types(.subset(check_format(fit), dynamic_schema$field))
  damaged <- dynamic_schema$field[types != dynamic_schema$type & dynamic_schema$type != "any"]
  if (length(damaged) > 0) {
    levnet_abort("damaged_fit", c(
      "The fit is damaged: {.field {damaged}} {?has/have} the wrong type.",
      i = "Fit the model again."
    ))
  }
  fit
}

# `setup` is from learn_log(), with the `call` and the `specification`.
fit_dynamic <- function(setup) {
  log <- read_log(setup)
  specification <- setup$specification
  local_progress("Fitting", specification$control$progress)
  specification$deadline <- deadline_in(specification$control[["max_seconds"]])
  task <- new_task(log, specification, lag_sets(sampled_log(log), specification$lags))
  trials <- search_runs(task)
  chosen <- final_trials(trials, task)
  linear <- best_trial(Filter(function(trial) trial$size == 0, trials))
  fit <- c(setup, list(
    lags = task$sets[[chosen[[1]]$set]], horizon = task$horizon, sets = task$sets,
    minima = typical_first(chosen, task), timed_out = has_passed(task$deadline),
    trials = trial_table(trials, chosen[[1]]$number, task, setup),
    folds = list(
      finalists = lapply(chosen, `[[`, "minima"), linear = linear$minima, linear_set = linear$set
    ),
    integrating = has_unit_root(shared_tables(sampled_log(bridged(log)), task$sets[1])[[1]])
  ))
  assemble_dynamic(fit, 1, log, task)
}

trial_table <- function(trials, chosen, task, setup) {
  column <- function(name) vapply(trials, function(trial) as.double(sum(trial[[name]])), 0)
  data.frame(
    lags = vapply(task$sets, describe_lags, "")[column("set")], size = column("size"),
    steps = column("steps"), rmse = sqrt(column("error")) * setup$moments[2, 1],
    diverged = max(task$folds) - column("sound"), chosen = seq_along(trials) == chosen
  )
}

# Whether the linear model grows, or Dickey and Fuller's test at 5% cannot tell it from one that
# integrates.
has_unit_root <- function(table) {
  linear <- table_recursion(table, 0L)
  own <- feedback_weights(linear)
  if (length(own) == 0) {
    return(FALSE)
  }
  fit <- stats::lm.fit(table$x, table$y)
  theta <- replace(fit$coefficients, is.na(fit$coefficients), 0)
  kept <- fit$qr$pivot[seq_len(fit$rank)]
  moves <- backsolve(fit$qr$qr, 1 * (kept %in% own), fit$rank, transpose = TRUE)
  error <- sqrt(sum(moves^2) * sum(fit$residuals^2) / max(fit$df.residual, 1))
  pole_radius(linear, theta) > 1 - sqrt(.Machine$double.eps) || sum(theta[own]) - 1 > -2.86 * error
}

# The fit that averages the runs of its first `n` minima. Those go on to all the rows of the log.
assemble_dynamic <- function(fit, n, log = read_log(fit),
                             task = new_task(log, fit$specification, fit$sets)) {
  table <- shared_tables(log, list(fit$lags))[[1]]
  table$probe <- task$tables[[set_number(fit)]]$probe
  task$roughness <- 1
  for (k in setdiff(seq_len(n), seq_len(fit[["n_members"]] %||% 0))) {
    start <- fit$minima[[k]]
    finished <- descend_runs(table, list(start), start$steps, list(TRUE), task)[[1]]
    fit$minima[[k]] <- if (finished$sound) finished else start
  }
  members <- fit$minima[seq_len(n)]
  fit[c("n_members", "size", "steps", "format_version")] <- list(
    n, vapply(members, `[[`, 0L, "size"), vapply(members, `[[`, 0, "steps"), format_version
  )
  fit[c("root", "leverages")] <- run_tangent(table, members[[1]], task)
  fit$coefficients <- if (n == 1) dynamic_coefficients(fit, members[[1]], log)
  fit$errors <- horizon_errors(fit, NULL, log)
  `class<-`(unclass(fit)[intersect(dynamic_schema$field, names(fit))], "levdyn")
}

# The errors of a run follow each other, so its noise counts with its long-run variance, from an
# autoregression. Errors one step ahead count as in lm().
run_tangent <- function(table, minimum, task) {
  problem <- run_problem(table, minimum$size, minimum$steps, TRUE, task)
  tangent <- engine_tangent(problem, c(minimum, list(predictor = problem$predictor)), whole = FALSE)
  x <- in_runs(table, table$lags[[1]], minimum$steps)
  residuals <- c(na.omit(table$y - engine_run(problem$predictor, x, minimum$theta)[, 1]))
  variance <- sum(residuals^2) / max(length(residuals) - sum(tangent$leverages), 1)
  if (minimum$steps > 1 && var(residuals) > 0) {
    series <- stats::ar.yw(residuals, order.max = min(lag_rules$order, length(residuals) - 1))
    variance <- variance * max(series$var.pred / (1 - sum(series$ar))^2 / var(residuals), 1)
  }
  leverages <- tangent$leverages
  if (length(leverages) < length(table$y)) {
    leverages <- replace(numeric(length(table$y)), !is.na(table$y), leverages)
  }
  list(tangent$root * sqrt(variance), leverages)
}

# The scaling of the columns of a lag table, as a network's.
lag_scaling <- function(fit, log) {
  moments <- fit$moments[, lag_columns(fit$lags, log$term)$variable, drop = FALSE]
  list(
    x_centre = c(0, moments[1, ]), x_scale = c(1, moments[2, ]), y_centre = fit$moments[1, 1],
    y_scale = fit$moments[2, 1]
  )
}

minimum_recursion <- function(fit, minimum, log) {
  recursion_predictor(1 + length(lag_columns(fit$lags, log$term)$lag), minimum$size, fit$lags[[1]])
}

dynamic_coefficients <- function(fit, minimum, log) {
  recursion <- minimum_recursion(fit, minimum, log)
  setNames(
    c(to_data_units(recursion, minimum$theta, lag_scaling(fit, log))),
    parameter_names(recursion, c("(Intercept)", lag_names(fit$lags, log)), NULL)
  )
}
