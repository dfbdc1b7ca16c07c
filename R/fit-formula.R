# From the specification of a formula model to its fit.

formula_specification <- function(arguments) {
  fixed <- list(decay = 0, select = "rss", smoothness = 0)
  `class<-`(c(arguments, fixed), "levnet_formula_specification")
}

# The setup also has the `ranges` of the starts.
set_up.levnet_formula_specification <- function(specification, formula, data, call, na_action) {
  start <- specification$start
  parameters <- find_parameters(formula, start, data)
  setup <- read_formula_frame(formula, parameters, specification, data, call, na_action)
  specification <- with_known_sd(specification, setup$model)
  setup <- c(setup, read_response(setup$model, specification$family))
  check_family_options(specification, setup$model)
  if (!is.null(specification[["noise"]])) {
    environment(specification$noise) <- environment(setup$terms)
  }
  guessed <- length(start) == 0
  ranges <- describe_parameters(
    parameters, if (guessed) self_start(formula, setup$data) else start, setup$formula, setup$data
  )
  check_formula_size(ranges$skeleton, specification$control)
  lower <- expand_bound(specification$lower, -Inf, ranges$skeleton, "lower")
  upper <- expand_bound(specification$upper, Inf, ranges$skeleton, "upper")
  if (guessed) {
    ranges$from <- ranges$to <- pmin(pmax(ranges$from, lower), upper)
  }
  check_bounds(ranges, lower, upper)
  c(setup, list(
    call = call, specification = specification, offset = NULL, xlevels = frame_levels(setup$model),
    scaling = no_scaling(0), ranges = ranges,
    predictor = formula_predictor(setup$formula, ranges$skeleton, lower, upper)
  ))
}

# The model frame holds the response, and each variable that has a value per row.
read_formula_frame <- function(formula, parameters, specification, data, call, na_action) {
  start <- specification$start
  env <- environment(formula)
  rhs <- formula[[length(formula)]]
  variables <- find_variables(setdiff(all.vars(rhs), parameters), data, env)
  if (length(formula) == 3) {
    response <- formula[[2]]
    n <- NROW(with_levnet_errors(
      suppressWarnings(eval(response, data, env)), "formula", "The response cannot be evaluated."
    ))
  } else {
    # The formula is a residual, to be brought close to zero.
    n <- max(vapply(variables, NROW, numeric(1)), 0)
    response <- bquote(numeric(.(n)))
  }
  per_row <- vapply(variables, NROW, numeric(1)) == n
  inputs <- Reduce(function(sum, name) call("+", sum, as.name(name)), names(variables)[per_row], 1)
  frame_formula <- rlang::new_formula(response, inputs, env)
  read <- read_frame(frame_formula, data, call, na_action, specification[["noise"]])

  # An index of text needs levels, unless the parameter's elements have names to match.
  indices <- parameter_indices(rhs, parameters)
  by_position <- vapply(names(indices), function(name) is.null(names(start[[name]])), NA)
  for (name in intersect(vapply(indices[by_position], deparse1, ""), names(read$data))) {
    column <- read$data[[name]]
    if (is.character(column) || is.null(unlist(start[names(indices)])) && is.factor(column)) {
      read$data[[name]] <- factor(read$data[[name]])
    }
  }
  environment(formula) <- slim_environment(
    setdiff(all.names(formula), c(parameters, names(read$data))), env, variables[!per_row]
  )
  c(read, list(formula = formula))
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

fit_setup.levnet_formula_specification <- function(setup, choose_size) {
  fit <- learn_model_reach(warn_unconverged(search_in_rounds(setup, search_and_assemble_formula)))
  if (!has_full_rank(fit)) {
    levnet_warn("rank_deficient", c(
      "The data do not determine {.var {undetermined_coefficients(fit)}}.",
      i = "Simplify the model, or try another {.arg start}."
    ))
  }
  fit
}

# A pilot after the first only carries on from the last one's estimates.
search_and_assemble_formula <- function(setup) {
  problem <- new_problem(setup)
  variables <- setup$data[input_names(setup)]
  fresh <- is.null(setup[["estimates"]]) || is.null(setup[["pilot"]])
  search <- withCallingHandlers(
    search_formula(problem, cbind(
      if (fresh) formula_starts(problem, setup$ranges, variables, setup$specification$n_starts),
      setup[["estimates"]]
    )),
    levnet_error = function(error) check_numbers_as_text(setup$data)
  )
  assemble_fit(setup, problem, search)
}

# As learn_reach(), for the model as a whole. The predictor's formula with its summaries `learnt`
# serves for new data.
learn_model_reach <- function(fit) {
  formula <- fit$predictor$formula
  env <- environment(formula)
  rhs <- rlang::f_rhs(formula)
  if (all(all.names(rhs) %in% c(plain_functions, all.vars(rhs)))) {
    return(fit)
  }
  parameters <- utils::relist(unname(fit$coefficients), fit$predictor$skeleton)
  parts <- if_possible(isolate_parameters(rhs, names(parameters))$parts)
  names(parts) <- if (length(parts) > 0) vapply(parts, deparse1, "")
  values <- lapply(parts, function(part) if_possible(evaluate_quietly(part, fit$data, env)))
  warn_shifted_series(parts, values, fit$data)
  reach_of <- function(rhs) model_reach(rhs, parameters, fit$data, env, unname(fit$fitted.values))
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
