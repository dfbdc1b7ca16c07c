# From the specification of a formula model to its fit.

formula_specification <- function(arguments) {
  constant <- list(decay = 0, select = "rss", smoothness = 0)
  `class<-`(c(arguments, constant), "levnet_formula_specification")
}

# The setup also has the `ranges` of the starts. A refit is told the `parameters`, whatever the
# workspace holds by then.
set_up.levnet_formula_specification <- function(specification, formula, data, call, na_action) {
  start <- specification$start
  parameters <- specification[["parameters"]] %||%
    find_parameters(formula, start, specification[["fixed"]], data)
  given <- list(specification = specification, formula = formula, data = data, call = call)
  given <- rewrite_system(given, parameters, na_action)
  specification <- given$specification
  setup <-
    read_formula_frame(given$formula, parameters, specification, given$data, given$call, na_action)
  setup$copies <- if (has_cells(given)) cell_rows(setup$rows, specification$cells)
  specification <- with_known_sd(specification, setup$model)
  setup <- c(setup, read_response(setup$model, specification$family))
  check_family_options(specification, setup$model)
  if (!is.null(specification[["noise"]])) {
    environment(specification$noise) <- environment(setup$terms)
  }
  learnt <- with_plain_times(setup$formula, parameters, setup$data)
  given <- c(start, specification[["fixed"]])
  learnt <-
    with_labelled_indices(learnt %||% setup$formula, parameters, given, setup$data) %||% learnt
  ranges <- formula_ranges(parameters, specification, learnt %||% setup$formula, setup$data)
  predictor <- formula_predictor(setup$formula, ranges$skeleton, ranges$lower, ranges$upper)
  predictor$learnt <- learnt
  predictor$states <- specification[["states"]]
  predictor$written <- specification[["written"]]
  with_dependence(c(setup, list(
    call = call, specification = specification, offset = NULL, xlevels = frame_levels(setup$model),
    scaling = no_scaling(0), ranges = ranges, predictor = predictor
  )))
}

# describe_parameters(), with the bounds `lower` and `upper`. Those hold the `fixed` parameters.
formula_ranges <- function(parameters, specification, formula, data) {
  start <- specification$start
  fixed <- specification[["fixed"]]
  start <- as.list(start)
  guessed <- length(start) == 0
  if (guessed) {
    start <- self_start(formula, data)
  }
  whole <- names(fixed)[names(fixed) %in% parameters & lengths(fixed) > 1]
  start[whole] <- fixed[whole]
  ranges <- describe_parameters(parameters, start, formula, data)
  check_formula_size(ranges$skeleton, specification$control)
  lower <- expand_bound(specification$lower, -Inf, ranges$skeleton, "lower")
  upper <- expand_bound(specification$upper, Inf, ranges$skeleton, "upper")
  if (length(fixed) > 0) {
    values <- expand_bound(fixed, NA_real_, ranges$skeleton, "fixed")
    held <- !is.na(values)
    ranges$from[held] <- ranges$to[held] <- lower[held] <- upper[held] <- values[held]
  }
  if (guessed) {
    ranges$from <- ranges$to <- pmin.int(pmax.int(ranges$from, lower), upper)
  }
  held <- lower == upper & is.na(ranges$from)
  ranges$from[held] <- ranges$to[held] <- lower[held]
  check_bounds(ranges, lower, upper)
  c(ranges, list(lower = lower, upper = upper))
}

# The model frame holds the response, and each variable that has a value per row.
read_formula_frame <- function(formula, parameters, specification, data, call, na_action) {
  start <- specification$start
  env <- environment(formula)
  rhs <- formula[[length(formula)]]
  free <- free_variables(rhs)
  variables <- find_variables(free[!free %in% parameters], data, env)
  counts <- vapply(variables, NROW, 0)
  if (length(formula) == 3) {
    response <- formula[[2]]
    n <- NROW(if (is.name(response) && as.character(response) %in% names(data)) {
      .subset2(data, as.character(response))
    } else {
      evaluate_response(formula, data)
    })
  } else {
    # The formula is a residual, to be brought close to zero.
    n <- max(counts, 0)
    response <- bquote(numeric(.(n)))
  }
  tables <- names(variables)[counts == n & vapply(variables, is.data.frame, NA)]
  if (length(tables) > 0) {
    levnet_abort("formula", c(
      "{.var {tables}} {?is a data frame/are data frames}, and the model needs columns.",
      i = "Name the columns or, if you meant a parameter, give it a value in {.arg start}."
    ))
  }
  listed <- frame_formula(response, names(variables)[counts == n], env)
  indices <- parameter_indices(rhs, parameters)
  na_action <- for_nonlinear_model(na_action, rhs, indices)
  read <- read_frame(listed, data, call, na_action, auxiliary_formula(specification))
  read$data <- with_index_levels(read$data, indices, start)
  environment(formula) <-
    slim_environment(list(formula), env, c(parameters, names(read$data)), variables[counts != n])
  c(read, list(formula = formula))
}

evaluate_response <- function(formula, data) {
  env <- environment(formula)
  side <- formula[[2]]
  with_levnet_errors(
    suppressWarnings(eval(side, data, env)), "formula",
    describe_formula_failure(side, find_variables(all.vars(side), data, env), data, "The response")
  )
}

frame_formula <- function(response, names, env) {
  inputs <- 1
  for (name in names) {
    inputs <- call("+", inputs, as.name(name))
  }
  `attributes<-`(call("~", response, inputs), list(class = "formula", .Environment = env))
}

# An index of text needs levels, unless the parameter's elements have names to match.
with_index_levels <- function(data, indices, start) {
  for (k in seq_along(indices)) {
    name <- deparse1(indices[[k]])
    column <- if (is.null(names(start[[names(indices)[k]]]))) data[[name]]
    if (is.character(column) || is.null(unlist(start[names(indices)])) && is.factor(column)) {
      data[[name]] <- factor(column)
    }
  }
  data
}

check_formula_size <- function(skeleton, control) {
  counts <- lengths(skeleton)
  if (sum(counts) > control$max_parameters) {
    levnet_abort("too_large", c(
      "The model has {sum(counts)} parameters, and {.arg max_parameters} is
       {control$max_parameters}.",
      x = "The longest is {.var {names(which.max(counts))}}, with {max(counts)} element{?s}.",
      i = "Use fewer, or raise the limit in {.fn levnet_control}."
    ))
  }
}

fit_setup.levnet_formula_specification <- function(setup) {
  setup$inputs <- inputs <- model_inputs(setup)
  fit <- search_in_rounds(setup, search_and_assemble_formula)
  outputs <- population_outputs(fit, inputs)
  if (!is.null(inputs$tape) && !tape_agrees(inputs, fit$coefficients, outputs)) {
    setup$predictor$interpreted <- TRUE
    return(fit_setup(setup))
  }
  if (inputs$rowwise) {
    return(fit)
  }
  settle <- if (is.null(fit$predictor[["states"]])) learn_model_reach else check_output_reach
  settle(fit, unname(outputs))
}

# A pilot after the first only carries on from the last one's estimates.
search_and_assemble_formula <- function(setup) {
  problem <- new_problem(setup)
  estimates <- setup[["estimates"]]
  ranges <- setup$ranges
  n_starts <- setup$specification$n_starts
  if (!is.null(estimates) && !is.null(setup[["pilot"]])) {
    ranges$from <- ranges$to <- estimates
    estimates <- NULL
    n_starts <- 1L
  }
  start <- unname(ranges$from + ranges$to) / 2
  plan <- c(formula_plan(problem, ranges, n_starts), pilot = setup[["pilot"]])
  search <- withCallingHandlers(
    search_formula(problem, plan, start, estimates),
    levnet_error = function(error) check_formula_types(setup$formula, setup$data, error)
  )
  assemble_fit(setup, problem, search)
}

# Columns whose type may be why the model failed.
check_formula_types <- function(formula, data, error) {
  check_numbers_as_text(data)
  labels <- intersect(numeric_names(formula), names(Filter(is_text, data)))
  if (length(labels) > 0) {
    levnet_abort("model", c(
      "The model computes with {.var {labels}}, which {?is/are} text or a factor.",
      i = "For a parameter with a value at each level, write {.code a[{labels[1]}]}."
    ))
  }
  times <- names(Filter(is_time, data))
  if (length(times) > 0 && inherits(error, "levnet_error_model")) {
    levnet_abort("model", c(
      "{conditionMessage(error)}",
      i = "{.var {times}} {?is a time/are times}. If a function of yours needs a number, give it
           {.code as.numeric({times[1]})}."
    ))
  }
}

# As learn_reach(), for the model as a whole. The predictor's formula with its summaries `learnt`
# serves for new data.
learn_model_reach <- function(fit, outputs) {
  formula <- fit$predictor$learnt %||% fit$predictor$formula
  env <- environment(formula)
  rhs <- rlang::f_rhs(formula)
  parameters <- utils::relist(unname(fit$coefficients), fit$predictor$skeleton)
  parts <- constant_parts(rhs, names(parameters))
  names(parts) <- if (length(parts) > 0) vapply(parts, deparse1, "")
  values <- lapply(parts, function(part) if_possible(evaluate_quietly(part, fit$data, env)))
  warn_shifted_series(parts, values, fit$data)
  reach_of <- function(rhs) model_reach(rhs, parameters, fit$data, env, outputs)
  reach <- reach_of(rhs)
  if (reach != "row") {
    formula[[length(formula)]] <- learn_summaries(rhs, fit$data, env, names(parameters))
    if (reach_of(rlang::f_rhs(formula)) == "row") {
      reach <- "summary"
      fit$predictor$learnt <- formula
    }
    attr(fit$terms, "reach") <- c(attr(fit$terms, "reach"), `(model)` = reach)
  }
  fit
}
