#' Fit any nonlinear model by least squares
#'
#' Fits an [nls()] formula with the solver of [levnet()], and gives it the same diagnostics and
#' methods. Starting values are optional.
#'
#' @param formula,data,subset,weights,na.action As in [nls()]. Parameters may be indexed, as in
#'   `a[group]`, and the model may be self-starting.
#' @param start A named list or vector. Each parameter has a value, or a range `c(from, to)` to draw
#'   starts from; an indexed one has a value for each element. Parameters that are left out, or all
#'   of them, are guessed: the solver runs from the most promising of many random values.
#' @param lower,upper Bounds: one number for all, one for each parameter, or named for some.
#' @param n_starts The number of starts: by default 1 from values, 20 from ranges, and 50 from
#'   guesses. Further starts from values are scattered around them.
#' @param control See [levnet_control()]. The model runs in R, on one thread.
#'
#' @details
#' Without `start`, the parameters are the names in the formula that are neither columns of `data`
#' nor objects in the workspace. Guessed starts may end in a local minimum: compare [candidates()].
#'
#' Gradients are symbolic where [deriv()] knows the functions applied to the parameters, and
#' otherwise numerical, to about ten digits. A trial step to where the model is not finite is
#' rejected. An error in the model stops the fit, unless there are other starts to go on with.
#'
#' @return A list of class `levnls`, with the fields of a [levnet()] fit. `size` is `NA`.
#' @examples
#' fit <- levnls(rate ~ top * conc / (half + conc), Puromycin, subset = state == "treated")
#' summary(fit)
#' confint(fit)
#'
#' levnls(rate ~ top[state] * conc / (half + conc), Puromycin, lower = 0)
#' @export
levnls <- function(formula, data, start, subset, weights, na.action, lower, upper,
                   n_starts = NULL, control = levnet_control()) {
  call <- match.call()
  control <- as_control(control)
  if (!is.null(n_starts)) {
    n_starts <- check_count(n_starts, highest = 1e5)
  }
  formula <- check_formula(if (!missing(formula)) formula, parent.frame(), one_sided = TRUE)
  data <- if (!missing(data)) check_data(data)
  start <- as_start_list(if (!missing(start)) start)
  parameters <- find_parameters(formula, start, data)
  fit <- new_formula_fit(
    formula, parameters, start, data, call,
    if (missing(na.action)) getOption("na.action") else na.action
  )
  fit$settings <- list(control = control)
  fit$arguments <- list(
    start = start, lower = if (!missing(lower)) lower, upper = if (!missing(upper)) upper,
    n_starts = n_starts, control = control
  )

  guessed <- length(start) == 0
  ranges <- describe_parameters(
    parameters, if (guessed) self_start(formula, fit$data) else start, fit$formula, fit$data
  )
  fit$skeleton <- ranges$skeleton
  check_formula_size(fit$skeleton, control)
  fit$lower <- expand_bound(fit$arguments$lower, -Inf, fit$skeleton, "lower")
  fit$upper <- expand_bound(fit$arguments$upper, Inf, fit$skeleton, "upper")
  if (guessed) {
    ranges$from <- ranges$to <- pmin(pmax(ranges$from, fit$lower), fit$upper)
  }
  check_bounds(ranges, fit$lower, fit$upper)

  objective <- model_objective(fit)
  search <- withCallingHandlers(
    search_formula(
      objective,
      formula_starts(ranges, objective, fit$data[input_names(fit)], n_starts),
      control
    ),
    levnet_error = function(error) check_numbers_as_text(fit$data)
  )
  fit <- settle_formula(fit, objective, search)
  if (!has_full_rank(fit)) {
    levnet_warn("rank_deficient", c(
      "The data do not determine {.var {check_rank(fit)$undetermined}}.",
      i = "Simplify the model, or try another {.arg start}."
    ))
  }
  fit
}

# The model frame holds the response, and each variable that has a value per row.
new_formula_fit <- function(formula, parameters, start, data, call, na_action) {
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
  read <- read_frame(rlang::new_formula(response, inputs, env), data, call, na_action)

  # An index of text needs levels, unless the parameter's elements have names to match.
  indices <- parameter_indices(rhs, parameters)
  by_position <- vapply(names(indices), function(name) is.null(names(start[[name]])), NA)
  for (name in intersect(vapply(indices[by_position], deparse1, ""), names(read$data))) {
    if (
      is.character(read$data[[name]]) ||
        is.null(unlist(start[names(indices)])) && is.factor(read$data[[name]])
    ) {
      read$data[[name]] <- factor(read$data[[name]])
    }
  }
  environment(formula) <- slim_environment(
    setdiff(all.names(formula), c(parameters, names(read$data))), env, variables[!per_row]
  )
  new_fit(
    "levnls", call, read, read_response(read$frame, "gaussian"),
    formula = formula, xlevels = frame_levels(read$frame),
    size = NA_integer_, decay = 0
  )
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

# Makes row `search$row` of the pool the fit.
settle_formula <- function(fit, objective, search) {
  theta <- search$pool$theta[[search$row]]
  fit$coefficients <- setNames(theta, names(fit$lower))
  fit$aliased <- is.na(fit$coefficients)
  fit$search <- tabulate_search(search, list(
    sample = objective,
    scaling = list(y_scale = 1),
    select = "rss", smoothness = 0, family = fit$family,
    solver = list(negligible_loss = 0)
  ))
  # The objective has the training rows' functions ready, unless it left some rows out.
  inputs <- if (all(weighted_rows(fit))) {
    c(objective, list(row_names = row.names(fit$data)))
  } else {
    model_inputs(fit)
  }
  settle_fit(fit, objective_tangent(objective, theta), inputs)
}

objective_tangent <- function(objective, theta) {
  tangent <- engine_function_tangent(objective, theta)
  jacobian <- guard_model(objective$jacobian(theta))
  constant <- colSums(jacobian != rep(jacobian[1, ], each = nrow(jacobian))) == 0
  tangent$free_constant <- any(constant & jacobian[1, ] != 0)
  tangent
}
