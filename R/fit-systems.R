# A formula with several responses or with states is a *system*. It is rewritten here as a plain
# formula on plain rows, so that all else takes it as any other. Several responses become one, with
# a row for each *cell* and the variable `.response`. The specification keeps what was `written`,
# the `states`, and the `cells`: the `responses`, the `labels` of the rows, and whether each
# response has its `own_noise`. A refit gets the rewritten formula, and finds nothing left to do.

is_system <- function(fit) !is.null(fit$specification[["written"]])

has_cells <- function(fit) !is.null(fit$specification[["cells"]])

# What levnls() returns has a further class, whose methods speak of rows and new inputs. open_fit()
# takes it off.
as_system <- function(fit) {
  if (is_system(fit)) `class<-`(fit, c("levnls_system", class(fit))) else fit
}

is_bound <- function(expr) rlang::is_call(expr, "cbind")

model_output <- function(formula) {
  rhs <- formula[[length(formula)]]
  if (is_integrated(rhs)) rhs[[2]] else rhs
}

is_joint <- function(formula) is_bound(model_output(formula)) && length(model_output(formula)) > 2

# `given` has the `specification`, the `formula`, the `data` and the `call`.
rewrite_system <- function(given, parameters, na_action) {
  specification <- given$specification
  if (!is_system(given) || isTRUE(specification[["rewritten"]])) {
    return(given)
  }
  refused <- c(
    "`frequencies`" = !is.null(given$call$frequencies), "`na_impute`" = imputes(na_action),
    "`serial`" = is_joint(given$formula) && !is.null(specification$dependence$time)
  )
  if (any(refused)) {
    levnet_abort("unsupported", "This model, with its states or several responses, cannot take
      {names(which(refused))}.")
  }
  given$specification$rewritten <- TRUE
  given$parameters <- parameters
  given <- if (!is.null(specification[["states"]])) with_schedule(given) else given
  if (is_joint(given$formula)) with_cells(given) else given
}

chosen_rows <- function(given, labels) subset_positions(evaluate_argument(given, "subset"), labels)

evaluate_argument <- function(given, name) {
  with_levnet_errors(
    eval(given$call[[name]], given$data, environment(given$formula)), "formula",
    paste0("`", name, "` cannot be evaluated.")
  )
}

row_variables <- function(given, names, n) {
  names <- setdiff(names, given$parameters)
  variables <- find_variables(names, given$data, environment(given$formula))
  Filter(function(variable) NROW(variable) == n, variables)
}

row_names_of <- function(data, n) {
  if (is.data.frame(data) && nrow(data) == n) row.names(data) else as.character(seq_len(n))
}

# The inputs leave the rows for the system's schedule, so that a row keeps its past whichever others
# are dropped or held out.
with_schedule <- function(given) {
  system <- given$specification$states
  rhs <- given$formula[[3]]
  n <- NROW(find_variables(system$time, given$data, environment(given$formula))[[1]])
  variables <- row_variables(given, all.vars(rhs), n)
  labels <- row_names_of(given$data, n)
  chosen <- chosen_rows(given, labels)
  times <- system_times(system, variables)
  measured <- !are_empty(evaluate_response(given$formula, given$data))
  fitted <- chosen[measured[chosen]]
  check_not_early(times[fitted], system$from, labels[fitted], "the data")
  some <- lapply(variables, take, chosen)
  rhs[2:3] <- lapply(rhs[2:3], with_summaries, some, environment(given$formula))
  columns <- variables[intersect(all.vars(rhs[[3]]), names(variables))]
  check_numbers_as_text(columns)
  runs <- runs_of(system, variables, n)
  system$known_runs <- unique(runs)
  system$schedule <- learn_schedule(columns, runs, times, chosen, system)
  rhs[2:3] <- lapply(rhs[2:3], mark_own, names(system$schedule$values))
  given$formula[[3]] <- if (needs_runs(system)) rhs else rhs[1:4]
  given$specification$states <- system
  given
}

check_output_reach <- function(fit, outputs) {
  compute <- function(part) model_functions(fit$predictor, part)$values(fit$coefficients)
  if (find_reach(compute, fit$data, outputs, reach_tolerance[["model"]]) != "row") {
    levnet_abort("unsupported", c(
      "With {.arg states}, the formula must give each row from that row's states alone.",
      i = "For a total or a change since the last row, add a state, or fit the running total."
    ))
  }
  fit
}

# The expression with each summary of one column, such as mean(x), as its value.
with_summaries <- function(expr, variables, env) {
  replace_calls(expr, function(part) {
    column <- if (is.call(part) && sum(rlang::names2(part) == "") == 2) all.vars(part)
    if (length(column) == 1 && NROW(variables[[column]]) > 1) {
      value <- if_possible(evaluate_quietly(part, variables, env))
      if (length(value) == 1) value
    }
  })
}

with_cells <- function(given) {
  formula <- given$formula
  outputs <- as.list(model_output(formula))[-1]
  values <- joint_responses(formula, given$data, length(outputs))
  responses <- names(values)
  n <- length(values[[1]])
  labels <- row_names_of(given$data, n)
  long <- function(column) take(column, rep(seq_len(n), length(responses)))
  extras <- as.list(given$call)[intersect(c("weights", "known_sd"), names(given$call))]
  wanted <- as.expression(c(formula[[3]], extras, auxiliary_formula(given$specification)))
  check_unique_names(given$data, all.vars(wanted))
  columns <- lapply(row_variables(given, all.vars(wanted), n), long)
  for (name in names(extras)) {
    value <- evaluate_argument(given, name)
    by_row <- NCOL(value) == 1 && all(all.vars(extras[[name]]) %in% names(columns))
    if (NROW(value) == n && (!by_row || !is.language(extras[[name]]))) {
      columns[[paste0(".", name)]] <- if (NCOL(value) == 1) long(value) else c(as.matrix(value))
      given$call[[name]] <- as.name(paste0(".", name))
    }
  }
  if (!is.null(given$call$subset)) {
    given$call$subset <- c(outer(chosen_rows(given, labels), n * (seq_along(responses) - 1), `+`))
  }
  side <- deparse1(formula[[2]])
  columns[[side]] <- unlist(values, use.names = FALSE)
  columns$.response <- gl(length(responses), n, labels = responses)
  constants <- setdiff(intersect(all.vars(wanted), names(given$data)), names(columns))
  environment(formula) <- list2env(as.list(given$data)[constants], parent = environment(formula))
  output <- Reduce(right = TRUE, init = outputs[[length(outputs)]], function(k, rest) {
    bquote(ifelse(.response == .(responses[k]), .(outputs[[k]]), .(rest)))
  }, seq_along(outputs)[-length(outputs)])
  formula[[2]] <- as.name(side)
  if (is_integrated(formula[[3]])) formula[[c(3, 2)]] <- output else formula[[3]] <- output
  given$specification$cells[c("responses", "labels")] <- list(responses, labels)
  table <- take_rows(columns, seq_len(n * length(responses)), cell_labels(labels, responses))
  replace(given, c("formula", "data"), list(formula, table))
}

cell_labels <- function(labels, responses) {
  paste0(labels, " (", rep(responses, each = length(labels)), ")")
}

# The values of each response, by name.
joint_responses <- function(formula, data, n_outputs) {
  parts <- if (length(formula) == 3) response_parts(formula, data)
  if (length(parts) != n_outputs) {
    levnet_abort("formula", "The formula has {count_of(max(length(parts), 1), 'response')} on the
      left, and {n_outputs} on the right.")
  }
  values <- lapply(parts, function(part) {
    evaluate_response(rlang::new_formula(part, 1, environment(formula)), data)
  })
  check_numbers_as_text(values)
  check_not_empty(values)
  if (!all(vapply(values, is_bare_number, NA)) || length(unique(lengths(values))) > 1) {
    levnet_abort("response", "Each of several responses must have a number for each row.")
  }
  lapply(values, as.double)
}
