#' Several responses that share parameters
#'
#' With a formula such as `cbind(a, b) ~ cbind(f, g)`, [levnls()] fits the responses together. The
#' right side may use the states of [differential()] equations.
#'
#' A *cell* is one response of one row. A missing cell costs only itself. Each response has its own
#' noise, whose variance is estimated from its residuals and their degrees of freedom, so its units
#' do not matter. `noise = ~ 1` gives them all one, which is plain least squares. Any other `noise`
#' is a shape that they share. `weights` and `known_sd` may be matrices, with a column for each
#' response. The errors of a row's cells are taken to be independent.
#'
#' Leverages are for cells. To leave one out, as [virtual_loo()], [prediction_error()] and
#' [cross_validate()] do, is to leave out a row. `frequencies`, [na_impute()] and `serial` are
#' refused.
#'
#' @param object,model A fit from [levnls()] with several responses or with `states`.
#' @param newdata New rows. By default, those that were fitted.
#' @param ... Passed to the method for any fit, such as [predict.levmodel()].
#' @return With several responses:
#' * `predict()`, `fitted()`, `residuals()`, `rstandard()`, `rstudent()`, `hatvalues()` and
#'   `cooks.distance()` give a matrix with a column for each. With an `interval`, `predict()` gives
#'   a list with a matrix for each.
#' * `sigma()` gives a number for each, and [prediction_error()] a list.
#' * [optimise_inputs()] and [suggest_points()] take them all at once.
#' * Any other function sees a fit with a row for each cell, in which the factor `.response` is an
#'   input. So `nobs()` counts cells, and [inverse_predict()] takes `at = list(.response = "b")`.
#' @examples
#' cars <- levnls(cbind(mpg, qsec) ~ cbind(a * wt^-p, b * hp^(-p / 5)), mtcars)
#' sigma(cars)
#' predict(cars, data.frame(wt = 3, hp = 150), interval = "prediction")
#' @name levnls-systems
NULL

# Values that are named by their cells, as a matrix.
by_response <- function(values, fit) {
  cells <- fit$specification[["cells"]]
  if (is.null(cells)) {
    return(values)
  }
  places <- match(cell_labels(cells$labels, cells$responses), names(values))
  dimnames <- unname(cells[c("labels", "responses")])
  table <- matrix(unname(values)[places], length(cells$labels), dimnames = dimnames)
  table[rowSums(array(!is.na(places), dim(table))) > 0, , drop = FALSE]
}

cell_method <- function(generic, fit, ...) by_response(generic(open_fit(fit), ...), fit)

#' @export
fitted.levnls_system <- function(object, ...) cell_method(fitted, object, ...)

#' @export
residuals.levnls_system <- function(object, ...) cell_method(residuals, object, ...)

#' @rdname levnls-systems
#' @export
hatvalues.levnls_system <- function(model, ...) cell_method(hatvalues, model, ...)

#' @export
rstandard.levnls_system <- function(model, ...) cell_method(rstandard, model, ...)

#' @export
rstudent.levnls_system <- function(model, ...) cell_method(rstudent, model, ...)

#' @export
cooks.distance.levnls_system <- function(model, ...) cell_method(cooks.distance, model, ...)

#' @export
sigma.levnls_system <- function(object, ...) {
  fit <- open_fit(object, ...)
  if (has_cells(fit)) response_sigmas(fit) else sigma(fit)
}

response_sigmas <- function(fit) {
  responses <- fit$specification$cells$responses
  setNames(fit_sigma(fit) * sqrt(fit$noise_model$levels %||% rep(1, length(responses))), responses)
}

#' @rdname levnls-systems
#' @export
predict.levnls_system <- function(object, newdata = NULL, ...) {
  fit <- open_fit(object)
  if (!is.null(newdata)) {
    given <- with_coming_runs(fit, newdata)
    fit <- given$fit
    newdata <- given$newdata
  }
  predict_rows <- function(rows) check_integrated(predict(fit, rows, ...), fit, rows)
  if (!has_cells(fit)) {
    return(predict_rows(newdata))
  }
  if (!is.null(newdata)) {
    cells <- lapply(response_views(fit), fill_new_data, newdata)
    return(join_responses(with_warnings_once(lapply(cells, predict_rows))))
  }
  values <- predict(fit, ...)
  if (is.matrix(values) || is.list(values)) split_cells(values, fit) else by_response(values, fit)
}

# A result of predict() for the fitted cells, as one for each response.
split_cells <- function(values, fit) {
  rows <- rownames(by_response(fitted(fit), fit))
  lapply(setNames(nm = fit$specification$cells$responses), function(response) {
    pick <- function(part) {
      places <- match(cell_labels(rows, response), rownames(cbind(part)))
      if (is.matrix(part)) `rownames<-`(take(part, places), rows) else setNames(part[places], rows)
    }
    if (is.list(values)) replace(values, 1:2, lapply(values[1:2], pick)) else pick(values)
  })
}

with_warnings_once <- function(expr) {
  heard <- character()
  withCallingHandlers(expr, levnet_warning = function(warning) {
    repeated <- conditionMessage(warning) %in% heard
    heard <<- c(heard, conditionMessage(warning))
    if (repeated) invokeRestart("muffleWarning")
  })
}

# The `fit` with the runs of `newdata`, and with the schedule of any inputs that it has.
with_coming_runs <- function(fit, newdata) {
  newdata <- as.data.frame(check_data(newdata, "newdata"), optional = TRUE)
  system <- fit$predictor[["states"]]
  if (is.null(system) || nrow(newdata) == 0 || !system$time %in% names(newdata)) {
    return(list(fit = fit, newdata = newdata))
  }
  check_not_early(system_times(system, newdata), system$from, row.names(newdata), "`newdata`")
  own <- coming_schedule(fit, newdata)
  runs <- runs_of(system, newdata, nrow(newdata))
  coming <- list(labels = row.names(newdata), runs = runs, schedule = own %||% system[["schedule"]])
  fit$predictor$states$coming <- coming
  if (!is.null(fit[["found"]])) fit$found$predictor$states$coming <- coming
  # A run that brings its own inputs may be new or have no name, if nothing else depends on it.
  used <- c(all.vars(fit_formula(fit)[[3]][1:3]), all.vars(auxiliary_formula(fit$specification)))
  if (!is.null(own) && needs_runs(system) && is.null(system$events$run) && !system$runs %in% used) {
    known <- fit$data[[system$runs]]
    newdata[[system$runs]] <- known[match(runs, key_text(known), 1)]
  }
  list(fit = fit, newdata = newdata)
}

# Where the runs are plain, a rate's condition that varies along one is an input too. NULL for none.
coming_schedule <- function(fit, newdata) {
  system <- fit$predictor$states
  times <- system_times(system, newdata)
  runs <- runs_of(system, newdata, nrow(newdata))
  inputs <- system$schedule$values
  rates <- fit_formula(fit)[[c(3, 3)]][seq_len(1 + length(system$rates))]
  conditions <- if (all(system$runs %in% names(newdata))) intersect(all.vars(rates), names(newdata))
  varying <- varying_columns(newdata[conditions], runs)
  if (is.null(new_schedule(newdata[varying], runs, times))) {
    varying <- NULL
  }
  if (length(varying) > 0 || any(names(inputs) %in% names(newdata))) {
    names <- c(varying, names(inputs))
    columns <- check_new_data(newdata, names, c(inputs, fit$data))[names]
    new_schedule(columns, runs, times) %||% abort_unsteady(names, system)
  }
}

# Complete rows have no prediction only from where the integration failed.
check_integrated <- function(predicted, fit, newdata) {
  system <- fit$predictor[["states"]]
  if (!is.null(system) && !is.null(newdata)) {
    means <- cbind(if (is.list(predicted)) predicted$fit else predicted)
    complete <- complete.cases(newdata[intersect(input_names(fit), names(newdata))])
    failed <- complete & row.names(newdata) %in% rownames(means)[!is.finite(means[, 1])]
    if (any(failed)) {
      first <- signif(min(newdata[[system$time]][failed]), 4)
      levnet_abort("integration", c(
        "The model is not finite from {system$time} = {first}.",
        i = "The system blows up by then, or a rate or the formula leaves its domain."
      ))
    }
  }
  predicted
}
