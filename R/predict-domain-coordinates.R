# The coordinates in which rows are compared. The model matrix would not do: its powers, products
# and splines bend a straight line between two rows out of the data.

# The expressions of the inputs, by name. log(x) stays as it is, a basis such as poly(x, 2) gives
# way to its arguments, and I(x^2) beside x is left out. An offset is no input.
coordinate_expressions <- function(fit) {
  variables <- as.list(attr(fit$terms, "variables"))[-1]
  inputs <- setdiff(seq_along(variables), c(1, attr(fit$terms, "offset")))
  used <- function(expr) intersect(all.vars(expr), names(fit$data))
  expressions <- do.call(c, lapply(inputs, function(j) {
    is_basis <- is.matrix(fit$model[[j]]) && rlang::is_call(variables[[j]]) &&
      !rlang::is_call(variables[[j]], c("[", "[[", "$", "I"))
    has_summary <- isTRUE(attr(fit$terms, "reach")[names(fit$model)[j]] == "summary")
    written <- attr(fit$terms, if (has_summary) "predvars" else "variables")[[j + 1]]
    if (is_basis) Filter(by_row(fit), as.list(written)[-1]) else variables[j]
  }))
  kept <- list()
  measured <- character()
  for (expr in expressions[order(lengths(lapply(expressions, all.names)))]) {
    if (!all(used(expr) %in% measured)) {
      kept[[if (is.name(expr)) as.character(expr) else deparse1(expr)]] <- expr
      measured <- c(measured, if (stands_for(expr, used(expr), fit)) used(expr))
    }
  }
  kept
}

# Whether an expression is a number made from one vector, so that others made from it add nothing.
stands_for <- function(expr, variables, fit) {
  column <- fit$data[[variables[1]]]
  is.name(expr) || length(variables) == 1 && is.atomic(column) && !is.matrix(column) &&
    is.numeric(evaluate_coordinate(expr, fit, fit$data))
}

# Whether an expression has a value for each row, as the knots of a spline have not.
by_row <- function(fit) {
  function(expr) NROW(evaluate_coordinate(expr, fit, fit$data)) == nrow(fit$model)
}

# The model frame has already given any warning.
evaluate_coordinate <- function(expr, fit, data) {
  if (is.name(expr) && as.character(expr) %in% names(data)) {
    return(.subset2(data, as.character(expr)))
  }
  reach <- attr(fit$terms, "reach")
  name <- if (!is.null(reach)) deparse1(expr)
  if (isTRUE(reach[name] == "summary")) {
    expr <- column_expressions(fit$terms, NULL)[[name]]
  } else if (isTRUE(name %in% names(reach)) && needs_own_frame(fit, data)) {
    return(fit$model[[name]])
  }
  with_levnet_errors(
    suppressWarnings(eval(expr, data, environment(fit$terms))), "new_data",
    "The formula cannot be evaluated on `newdata`."
  )
}

# A list of plain vectors, which are numbers or categories. A matrix gives one for each column.
coordinate_values <- function(expressions, fit, data) {
  indices <- index_inputs(fit)
  do.call(c, c(list(list()), unname(Map(function(expr, name) {
    values <- evaluate_coordinate(expr, fit, data)
    if (is_categorical(values) || name %in% indices) {
      return(setNames(list(as.factor(values)), name))
    }
    if (NCOL(values) == 1) {
      return(setNames(list(as.double(values)), name))
    }
    columns <- seq_len(ncol(values))
    setNames(lapply(columns, column_of, x = values + 0), paste0(name, "[, ", columns, "]"))
  }, expressions, names(expressions)))))
}

training_inputs <- function(fit) {
  inputs <- fit$data[input_names(fit)]
  if (all(weighted_rows(fit))) inputs else inputs[weighted_rows(fit), , drop = FALSE]
}

# The variables that the model takes as categories: those that are, and numbers inside factor().
categorical_inputs <- function(fit) {
  inputs <- fit$data[input_names(fit)]
  variables <- as.list(attr(fit$terms, "variables"))[-1]
  coded <- unlist(lapply(variables[names(fit$model)[seq_along(variables)] %in% names(fit$xlevels)],
    all.vars
  ))
  names(inputs)[vapply(inputs, is_categorical, NA) | names(inputs) %in% c(coded, index_inputs(fit))]
}

# The variables that pick an element of a parameter, as g does in a[g].
index_inputs <- function(fit) {
  if (!is_nls(fit)) {
    return(character())
  }
  parameters <- names(fit$predictor$skeleton)
  indices <- parameter_indices(rlang::f_rhs(fit_formula(fit)), parameters)
  c(all.vars(as.expression(indices)), fit$predictor[["states"]]$runs)
}

# The categories that a term crosses, as f:g does, for each such term.
crossed_categories <- function(fit, categories) {
  factors <- attr(fit$terms, "factors")
  terms <- lapply(which(attr(fit$terms, "order") > 1), function(j) {
    names(fit$model)[which(factors[, j] > 0)]
  })
  Filter(function(names) all(names %in% categories), terms)
}
