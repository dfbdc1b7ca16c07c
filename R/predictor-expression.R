# A model written as an R expression in parameters and variables. `skeleton` is a named list with
# the shape of each parameter, and theta is its unlisted form.

parameter_positions <- function(skeleton) {
  last <- 0L
  for (k in seq_along(skeleton)) {
    count <- length(skeleton[[k]])
    skeleton[[k]] <- last + seq_len(count)
    last <- last + count
  }
  skeleton
}

is_indexed_parameter <- function(expr, parameters) {
  rlang::is_call(expr, c("[", "[["), n = 2) &&
    is.name(expr[[2]]) && as.character(expr[[2]]) %in% parameters &&
    !any(all.vars(expr[[3]]) %in% parameters)
}

# Replaces each outermost call, or name, for which `replacement` gives something.
replace_calls <- function(expr, replacement) {
  replaced <- if (is.language(expr)) replacement(expr)
  if (!is.null(replaced) || !is.call(expr)) {
    return(replaced %||% expr)
  }
  as.call(c(expr[[1]], lapply(as.list(expr)[-1], replace_calls, replacement)))
}

# The calls in an expression, outermost first, but none inside one that `is_leaf`. A long sum nests
# deeper than a recursion could follow.
all_calls <- function(expr, is_leaf = function(call) FALSE) {
  found <- list()
  level <- if (is.call(expr)) list(expr)
  while (length(level) > 0) {
    found <- c(found, level)
    parts <- lapply(level, function(call) if (!is_leaf(call)) as.vector(call, "list")[-1])
    parts <- unname(do.call(c, parts, quote = TRUE))
    level <- parts[vapply(parts, is.call, NA)]
  }
  found
}

# The largest calls that hold no parameter.
constant_parts <- function(expr, parameters) {
  is_constant <- function(call) !any(all.vars(call) %in% parameters)
  is_function <- function(call) identical(call[[1]], quote(`function`))
  calls <- all_calls(expr, function(call) is_function(call) || is_constant(call))
  Filter(function(call) is_constant(call) && !is_function(call), calls)
}

# The model on the `n` rows of `data`: its `values` and `jacobian` as functions of theta, and its
# `tape` if it has one and is not to be `interpreted`. The values are always R's own, so a fit
# predicts as its formula reads.
formula_functions <- function(formula, skeleton, data, interpreted = FALSE) {
  n <- .row_names_info(data, 2L)
  rhs <- formula[[length(formula)]]
  data_env <- list2env(unclass(data), parent = environment(formula))
  values <- function(theta) {
    if (n == 0) numeric() else model_result(eval(rhs, with_values(skeleton, theta), data_env), n)
  }
  compiled <- if (n > 0 && !interpreted) compile_tape(rhs, skeleton, data_env, n)
  # Every fit checks its tape at the estimates. One that went through a user's function may be wrong
  # in a way that misleads the search, so it is checked first too.
  is_sound <- function(probe = generic_point(skeleton)) {
    are_known_functions(called_names(rhs), environment(formula)) ||
      tape_agrees(compiled, probe, if_possible(suppressWarnings(values(probe)), NA))
  }
  if (!is.null(compiled) && is_sound()) {
    return(taped_functions(compiled, values))
  }
  numbers <- Filter(is.numeric, .subset(data, intersect(all.vars(rhs), names(data))))
  called_functions(values, n, if (n > 0) bind_columns(numbers, n))
}

with_values <- function(skeleton, theta) {
  positions <- parameter_positions(skeleton)
  for (k in seq_along(positions)) {
    skeleton[[k]][] <- theta[positions[[k]]]
  }
  skeleton
}

model_result <- function(result, n) {
  if (!(is.numeric(result) || is.logical(result)) || length(result) != n && length(result) != 1) {
    stop("It gives ", length(result), " values of type ", typeof(result), " for ", n, " rows.")
  }
  rep_len(as.double(result), n)
}

taped_functions <- function(compiled, values) {
  jacobian <- function(theta) engine_formula_jacobian(compiled, as.double(theta))
  c(compiled, list(values = values, jacobian = jacobian))
}

called_functions <- function(values, n, columns) {
  jacobian <- function(theta) {
    matrix(vapply(seq_along(theta), numerical_derivative, numeric(n), values = values,
                  theta = theta), n, length(theta))
  }
  list(
    n = n, values = values, jacobian = jacobian, inaccuracy = derivative_inaccuracy,
    columns = columns, rowwise = FALSE
  )
}

# Near any start, with no two values alike and none 0 or 1, where different models would coincide.
generic_point <- function(skeleton) {
  theta <- unlist(skeleton, use.names = FALSE)
  replace(theta, is.na(theta) | theta == 0, 1) * (1 + sin(seq_along(theta)) / 10)
}

# The same model, but NaN where it stops with an error. `failure()` gives the first such error.
forgiving <- function(inputs) {
  if (!is.null(inputs$tape)) {
    return(inputs)
  }
  failure <- NULL
  forgive <- function(compute, is_matrix) {
    force(compute)
    function(theta) {
      if_possible(
        withCallingHandlers(compute(theta), error = function(error) failure <<- failure %||% error),
        rep(NaN, inputs$n * if (is_matrix) length(theta) else 1)
      )
    }
  }
  inputs$values <- forgive(inputs$values, FALSE)
  inputs$jacobian <- forgive(inputs$jacobian, TRUE)
  c(inputs, failure = function() failure)
}

# For each parameter that the formula indexes, as in a[g], its index expressions.
parameter_indices <- function(expr, parameters) {
  if (!any(c("[", "[[") %in% all.names(expr))) {
    return(NULL)
  }
  if (is_indexed_parameter(expr, parameters)) {
    return(setNames(list(expr[[3]]), as.character(expr[[2]])))
  }
  if (is.call(expr)) {
    do.call(c, lapply(unname(as.list(expr)[-1]), parameter_indices, parameters), quote = TRUE)
  }
}
