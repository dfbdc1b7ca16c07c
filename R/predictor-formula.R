# A model written as a formula in parameters. It works in the data's own units.

# `lower` and `upper` have a named value for each element of the `skeleton`.
formula_predictor <- function(formula, skeleton, lower, upper) {
  `class<-`(list(
    kind = "function", formula = formula, skeleton = skeleton, size = NA_integer_,
    form = "formula", box = list(lower = lower, upper = upper)
  ), "levnet_formula")
}

# Which parameters their bounds hold at one value.
held_parameters <- function(predictor) {
  box <- .subset2(predictor, "box")
  box$lower == box$upper
}

with_size.levnet_formula <- function(predictor, size, form) predictor

predictor_inputs.levnet_formula <- function(predictor, blueprint, frame) {
  data <- frame %||% blueprint$data
  if (!is.null(frame) && !(any(held_parameters(predictor)) && blueprint$tangent$full_rank)) {
    check_new_indices(predictor, blueprint, frame)
  }
  c(model_functions(predictor, data), list(
    row_names = as.character(attr(data, "row.names")), frame = frame %||% blueprint$model,
    xlevels = blueprint$xlevels
  ))
}

model_functions <- function(predictor, data, interpreted = isTRUE(predictor$interpreted)) {
  formula <- predictor$learnt %||% predictor$formula
  if (is.null(predictor[["states"]])) {
    return(formula_functions(formula, predictor$skeleton, data, interpreted))
  }
  state_functions(formula, predictor$skeleton, data, interpreted, predictor$states)
}

# A group that is numbered, as g is in a[g], has no estimate unless the fit saw it or held it.
check_new_indices <- function(predictor, fit, frame) {
  env <- environment(predictor$formula)
  for (index in parameter_indices(rlang::f_rhs(predictor$formula), names(predictor$skeleton))) {
    values <- function(data) if_possible(as.vector(eval(index, data, env)))
    unseen <- setdiff(values(frame), c(values(fit$data), NA))
    if (length(unseen) > 0) {
      levnet_abort("new_level", c(
        "{.var {deparse1(index)}} has {cli::qty(length(unseen))}{?a value/values} that the fit
         never saw: {.val {unseen}}.",
        i = "The data say nothing of the parameters of such a group."
      ))
    }
  }
}

input_matrix.levnet_formula <- function(predictor, inputs) {
  internal_design(inputs$frame, inputs$xlevels)
}

core_inputs.levnet_formula <- function(predictor, setup, inputs, rows) {
  if (all(rows)) {
    return(inputs)
  }
  # The model may look at rows that carry no weight.
  list(
    n = sum(rows), tape = inputs$tape, columns = inputs$columns[rows, , drop = FALSE],
    system = inputs[["system"]], inaccuracy = inputs$inaccuracy,
    values = function(theta) inputs$values(theta)[rows],
    jacobian = function(theta) inputs$jacobian(theta)[rows, , drop = FALSE],
    frame = inputs$frame[rows, , drop = FALSE], xlevels = inputs$xlevels
  )
}

# The reach of a model with those `parameters`, a named list.
model_reach <- function(rhs, parameters, data, env, values = NULL) {
  compute <- function(part) {
    result <- as.double(evaluate_quietly(rhs, c(parameters, part), env))
    if (length(result) == 1) rep(result, nrow(part)) else result
  }
  find_reach(compute, data, values %||% compute(data), reach_tolerance[["model"]])
}

predictor_values.levnet_formula <- function(predictor, inputs, coefficients) {
  show_progress()
  with_levnet_errors(inputs$values(coefficients), "model", "The model cannot be evaluated.")
}

predictor_jacobian.levnet_formula <- function(predictor, inputs, coefficients) {
  guard_model(inputs$jacobian(coefficients)) * c(inputs$mix %||% 1)
}

predictor_variance.levnet_formula <- function(predictor, inputs, coefficients, root) {
  rowSums((predictor_jacobian(predictor, inputs, coefficients) %*% root)^2)
}

rescale_parameters.levnet_formula <- function(predictor, theta, scaling) {
  if (is.matrix(theta)) theta else cbind(theta, deparse.level = 0)
}

name_coefficients.levnet_formula <- function(predictor, coefficients, setup) {
  setNames(coefficients, names(predictor$box$lower))
}

has_free_constant.levnet_formula <- function(predictor, problem, minimum) {
  jacobian <- predictor_jacobian(predictor, problem$training, minimum$theta)
  constant <- colSums(jacobian != rep(jacobian[1, ], each = nrow(jacobian))) == 0
  any(constant & jacobian[1, ] != 0 & !held_parameters(predictor))
}

refit_outputs.levnet_formula <- function(predictor, problem, minimum) {
  report <- progress_bar(problem$control$progress)("Refitting", count_rows(problem))
  together <- problem$training[["copies"]] %||% seq_len(count_rows(problem))
  vapply(seq_len(count_rows(problem)), function(row) {
    if (!is.null(report)) report(row - 1)
    problem$training$weights[together == together[row]] <- 0
    guard_model(problem$training$values(engine_solve(problem, minimum$theta)$theta[[1]]))[row]
  }, numeric(1))
}

describe_predictor.levnet_formula <- function(predictor) {
  paste("Nonlinear model", deparse1(predictor[["written"]] %||% predictor$formula), "with")
}
