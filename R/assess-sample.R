# The rows on which a fit's risk is estimated. A sample holds the `data`, the `observed`
# response, the `weights` to fit with, the rows' `positions` among the `n_given`, and the `levels`
# of a response that is a class. That of a table has a row for each observation, and the `labels` of
# the table's rows. That of dependent rows has their `clusters` and `times`.

risk_sample <- function(fit, data, env) UseMethod("risk_sample")

risk_sample.levmodel <- function(fit, data, env) {
  fit <- open_fit(fit)
  if (!is.null(data) && (has_cells(fit) || !is.null(fit$predictor[["states"]]$schedule))) {
    levnet_abort("unsupported", c(
      "A fit with several responses or with inputs in time is assessed only on its own rows.",
      i = "Leave out {.arg data}, or {.fn update} the fit first."
    ))
  }
  if (is.null(data)) own_sample(fit) else sample_from_data(fit, check_data(data), env, NULL)
}

own_sample <- function(setup) {
  weights <- frame_weights(setup$model)
  data <- splittable_data(setup)
  sample <- new_risk_sample(setup, data, weights, setup$rows, setup$n_given, fit_formula(setup))
  sample$labels <- attr(setup$na.action, "labels")
  sample$copies <- setup[["copies"]][sample$weighted]
  if (has_cells(setup)) {
    n_rows <- length(setup$specification$cells$labels)
    sample[c("positions", "n_given", "cells")] <- list(sample$copies, n_rows, TRUE)
  }
  sample
}

# Other models keep only the name of their data. What now goes by that name may have changed.
risk_sample.default <- function(fit, data, env) {
  refuse_dynamic(fit)
  if (!is.null(data)) {
    return(sample_from_data(fit, check_data(data), env, dropped = NULL))
  }
  formula <- model_formula(fit)
  sources <- list(
    function() eval(getCall(fit)$data, environment(formula)),
    function() eval(getCall(fit)$data, env), function() fit[["data"]]
  )
  for (source in sources) {
    sample <- if_possible(sample_from_data(fit, source(), env, fit$na.action))
    if (!is.null(sample) && reproduces_fit(fit, sample, source())) {
      return(sample)
    }
  }
  sample_from_fit(fit, env)
}

# The last resort is the fit's own copy, which serves where the formula uses its variables bare.
sample_from_fit <- function(fit, env) {
  data <- if (inherits(fit, "nls")) as.list(fit$m$getEnv()) else fit[["model"]]
  weights <- if (inherits(fit, "nls")) fit$weights else data[["(weights)"]]
  call <- getCall(fit)
  needed <- setdiff(
    c(all.vars(model_formula(fit)), all.vars(call$offset)),
    if (inherits(fit, "nls")) all.vars(formula(fit))
  )
  if (is.null(data) || !all(needed %in% names(data))) {
    abort_data_not_found("Pass them as {.arg data}.")
  }
  data <- per_row_variables(fit, data, env, NULL)
  if (!inherits(fit, "nls")) {
    data <- add_frame_columns(data, fit$model, fit, reaching_columns(fit, data))
  }
  kept <- setdiff(seq_len(nrow(data) + length(fit$na.action)), fit$na.action)
  new_risk_sample(fit, data, weights, kept, nrow(data) + length(fit$na.action))
}

reproduces_fit <- function(fit, sample, data) {
  same <- function(a, b) isTRUE(all.equal(as.vector(a), as.vector(b)))
  if_possible(otherwise = FALSE, suppressWarnings({
    own <- as.matrix(risk_predictions(fit, NULL, sample$levels))
    own <- own[complete.cases(own), , drop = FALSE][sample$weighted, , drop = FALSE]
    response <- fit[["model"]][[1]] %||% if (inherits(fit, "nls")) fit$m$lhs()
    observed <- if (!is.null(response)) read_outcome(fit, response)$observed[sample$weighted]
    again <- if (any(is_computed(names(sample$data)))) {
      whole <- per_row_variables(fit, data, NULL, NULL)
      take(risk_predictions(fit, whole, sample$levels), sample$positions)
    } else {
      risk_predictions(fit, sample$data, sample$levels)
    }
    same(own, again) && (is.null(observed) || same(observed, sample$observed))
  }))
}

# With `.` expanded, in the environment where it was written.
model_formula <- function(fit) {
  formula <- if_possible(formula(fit))
  if (!inherits(formula, "formula") || is.null(getCall(fit))) {
    abort_argument("fit", "a model with a formula, a call and a predict() method", fit)
  }
  environment(formula) <- environment(formula) %||% environment(fit$terms) %||% globalenv()
  formula
}

chosen_fit <- function(fit) {
  fit <- if (inherits(fit, "levnet_selection")) fit$best else fit
  if (inherits(fit, "levmodel")) open_fit(fit) else fit
}

chosen_formula <- function(fit) model_formula(chosen_fit(fit))

# The data's columns, and the formula's other variables that have a value per row.
per_row_variables <- function(fit, data, env, extra) {
  formula <- model_formula(fit)
  names <- setdiff(c(all.vars(formula), all.vars(getCall(fit)$offset), extra), names(data))
  variables <- c(as.list(data), find_variables(names, NULL, environment(formula)))
  lengths <- vapply(variables, NROW, numeric(1))
  longest <- max(lengths[intersect(all.vars(formula), names(variables))], 0)
  n <- if (is.data.frame(data)) nrow(data) else longest
  row_names <- if (is.data.frame(data)) row.names(data) else seq_len(n)
  rlang::duplicate(take_rows(read_integer64(variables[lengths == n], FALSE), seq_len(n), row_names))
}

# `dropped` is the fit's na.action, for the data that it was fitted to.
sample_from_data <- function(fit, data, env, dropped) {
  call <- getCall(fit)
  if (inherits(fit, "levmodel") && is_censored(fit)) {
    data <- read_limits(model_formula(fit), data, fitted = TRUE)$data
  }
  data <- per_row_variables(fit, data, env, all.vars(auxiliary_formula(fit[["specification"]])))
  arguments <- call[intersect(c(frame_arguments, "frequencies"), names(call))]
  scope <- recipe_environment(arguments, model_formula(fit), env, names(data))
  evaluate <- function(expr) {
    with_levnet_errors(
      eval(expr, data, scope), "data_not_found", "The fit's call cannot be evaluated on `data`."
    )
  }
  weights <- call_weights(call, model_formula(fit), evaluate)
  subset <- evaluate(call$subset)
  frequencies <- if (inherits(fit, "levmodel")) own_copy(evaluate(call$frequencies))
  if (is.null(frequencies)) {
    return(sample_from_rows(fit, data, weights, subset, dropped))
  }
  if (!any(all.vars(call$offset) %in% names(data))) {
    data[[computed_name(call$offset)]] <- evaluate(call$offset)
  }
  sample_from_table(fit, data, weights, plan_table(frequencies, subset, row.names(data)))
}

sample_from_table <- function(fit, data, weights, table) {
  repeated <- if (!is.null(weights)) expand_argument(weights, "weights", table)
  sample <- sample_from_rows(fit, expand_rows(data, table), repeated, table$subset, NULL)
  sample$positions <- table$index[sample$positions]
  sample$n_given <- nrow(data)
  observed <- c(sample$positions, which(weights == 0))
  kind <- if (inherits(fit$na.action, "exclude")) "exclude" else "omit"
  needed <- setdiff(intersect(names(fit$data), names(data)), fillable_names(fit))
  layout <- table_layout(table, observed, data[needed], kind)
  c(sample, list(labels = attr(layout, "labels")))
}

sample_from_rows <- function(fit, data, weights, subset, dropped) {
  call <- getCall(fit)
  computed <- computed_columns(fit, fill_new_data(fit, data))
  for (name in names(computed)) {
    data[[name]] <- computed[[name]]
  }
  positions <- setNames(seq_len(nrow(data)), row.names(data))[subset %||% TRUE]
  positions <- if (length(dropped) > 0) positions[-dropped] else positions
  # A tree keeps rows with missing inputs, as does a fit that fills them; other models drop them.
  formula <- model_formula(fit)
  others <- list(formula, call$offset, auxiliary_formula(fit[["specification"]]))
  used <- if (inherits(fit, "rpart")) list(formula[[2]]) else others
  used <- lapply(used, use_computed, names(data))
  required <- setdiff(intersect(unlist(lapply(used, all.vars)), names(data)), fillable_names(fit))
  complete <- complete.cases(data[required], weights %||% numeric(nrow(data)))
  positions <- unname(positions[which(complete[positions])])
  new_risk_sample(fit, data[positions, , drop = FALSE], weights[positions], positions, nrow(data))
}

new_risk_sample <- function(fit, data, weights, positions, n_given, formula = model_formula(fit)) {
  check_leakage(formula, data)
  response <- if (length(formula) == 3) {
    with_levnet_errors(
      eval(use_computed(formula[[2]], names(data)), data, environment(formula)), "data_not_found",
      "The response cannot be evaluated."
    )
  }
  outcome <- read_outcome(fit, response %||% numeric(nrow(data)))
  importance <- (weights %||% 1) * outcome$trials
  sample <- list(
    data = data, observed = outcome$observed, levels = outcome$levels, weights = weights,
    importance = importance, positions = positions, n_given = n_given
  )
  sample$limits <- outcome[["limits"]]
  dependence <- dependence_of(fit[["found"]] %||% fit)
  # Near-copies that were found are known only among the fit's own rows.
  if (!is.null(dependence) && !".sample" %in% setdiff(names(dependence$variables), names(data))) {
    sample$specification$dependence <- dependence
    sample <- c(sample, read_dependence(dependence, data, positions, environment(fit$terms)))
  }
  c(part_of_sample(sample, importance > 0), list(weighted = importance > 0))
}

part_of_sample <- function(sample, rows) {
  sample$data <- sample$data[rows, , drop = FALSE]
  for (name in c("observed", "weights", "importance", "positions")) {
    sample[name] <- list(sample[[name]][rows])
  }
  own <- intersect(c("clusters", "times", "copies", "limits"), names(sample))
  sample[own] <- lapply(sample[own], take, rows)
  sample
}

# Looks for a column in the data that a fit's call names.
column_finder <- function(fit, env) {
  function(name) if_possible(eval(getCall(fit)$data, env)[[name]])
}
