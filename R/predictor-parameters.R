# From `start`, `lower` and `upper` to the parameters of a formula.

# For each parameter that the formula indexes, as in a[g], its index expressions.
parameter_indices <- function(expr, parameters) {
  if (is_indexed_parameter(expr, parameters)) {
    return(setNames(list(expr[[3]]), as.character(expr[[2]])))
  }
  if (is.call(expr) && any(c("[", "[[") %in% all.names(expr))) {
    do.call(c, lapply(unname(as.list(expr)[-1]), parameter_indices, parameters), quote = TRUE)
  }
}

# A named list of numeric vectors. A table of two rows gives a range in each column.
as_start_list <- function(start) {
  values <- as.list(if (is.matrix(start)) as.data.frame(start) else start)
  usable <- function(value) is.numeric(value) && length(value) > 0 && all(is.finite(value))
  if (length(values) > 0 && !(rlang::is_dictionaryish(values) && all(vapply(values, usable, NA)))) {
    abort_argument("start", "a named list or vector of finite numbers", start)
  }
  values
}

# The names in the formula that are neither data nor constants. `start` takes precedence over a
# constant, as in nls().
find_parameters <- function(formula, start, data) {
  names <- all.vars(formula[[length(formula)]])
  idle <- setdiff(names(start), names)
  if (length(idle) > 0) {
    levnet_abort("start", "{.arg start} names {.var {idle}}, which the model does not use.")
  }
  clashing <- if (!is.environment(data)) intersect(names(start), names(data))
  if (length(clashing) > 0) {
    levnet_abort("start", "{.var {clashing}} {?is/are} in both {.arg start} and {.arg data}.")
  }
  unknown <- setdiff(
    names, c(names(start), names(find_variables(names, data, environment(formula))))
  )
  if (length(start) > 0 && length(unknown) > 0) {
    levnet_warn("guessed_parameters", c(
      "{.var {unknown}} {?is/are} in neither {.arg start} nor the data, and will be fitted.",
      i = "If you meant a column, check its spelling."
    ))
  }
  parameters <- c(names(start), unknown)
  if (length(parameters) == 0) {
    levnet_abort("start", c(
      "The formula has no parameter: every name in it is in the data or the workspace.",
      i = "Name the parameters in {.arg start}."
    ))
  }
  parameters
}

self_start <- function(formula, data) {
  rhs <- formula[[length(formula)]]
  model <- if (is.call(rhs)) {
    if_possible(eval(rhs[[1]], environment(formula)))
  }
  if (!inherits(model, "selfStart")) {
    return(list())
  }
  # If the model's own guess fails, the random search takes over.
  if_possible(as.list(suppressWarnings(getInitial(formula, data))), list())
}

# The `skeleton`, and the range `from`, `to` of each element's start. NA leaves it to be guessed.
describe_parameters <- function(parameters, start, formula, data) {
  rhs <- formula[[length(formula)]]
  indices <- parameter_indices(rhs, parameters)
  skeleton <- lapply(setNames(nm = parameters), function(name) {
    needed <- vapply(indices[names(indices) == name], function(index) {
      values <- eval(index, data, environment(formula))
      if (is.character(values)) 0 else max(as.integer(values), 1, na.rm = TRUE)
    }, numeric(1))
    value <- start[[name]] %||% rep(NA_real_, max(needed, 1))
    if (length(value) < max(needed, 1)) {
      levnet_abort(
        "start",
        "{.arg start} has {length(value)} value{?s} for {.var {name}}, which needs {max(needed)}."
      )
    }
    value + 0
  })

  # Two values are a range, unless the model needs them both.
  pairs <- setdiff(names(skeleton)[lengths(skeleton) == 2], names(indices))
  ranges <- Filter(function(name) takes_scalar(name, pairs, skeleton, formula, data), pairs)
  ends <- lapply(c(from = min, to = max), function(end) {
    unlist(replace(skeleton, ranges, lapply(skeleton[ranges], end)))
  })
  skeleton[ranges] <- list(NA_real_)
  c(list(skeleton = skeleton), ends)
}

# A model that needs a vector stops, or gives NA (not NaN), when it gets one number.
takes_scalar <- function(name, pairs, skeleton, formula, data) {
  works <- function(scalars) {
    trial <- lapply(skeleton, function(value) replace(value, is.na(value), 1))
    trial[scalars] <- lapply(trial[scalars], mean)
    values <- if_possible(
      suppressWarnings(eval(formula[[length(formula)]], c(trial, data), environment(formula))),
      otherwise = NA
    )
    !all(is.na(values) & !is.nan(values))
  }
  works(pairs) || works(name) || !works(character())
}

# A bound for each element of theta, from names of elements or of whole parameters, or by position.
expand_bound <- function(bound, default, skeleton, name) {
  elements <- names(unlist(skeleton))
  result <- setNames(rep(default, length(elements)), elements)
  if (is.null(bound)) {
    return(result)
  }
  if (!is.numeric(unlist(bound)) || anyNA(unlist(bound))) {
    abort_argument(name, "numeric", bound)
  }
  if (is.null(names(bound))) {
    if (!length(unlist(bound)) %in% c(1, length(elements))) {
      abort_argument(name, paste("named, or of length 1 or", length(elements)), bound)
    }
    return(replace(result, TRUE, unlist(bound)))
  }
  positions <- c(parameter_positions(skeleton), setNames(as.list(seq_along(elements)), elements))
  for (key in names(bound)) {
    if (!length(bound[[key]]) %in% c(1, length(positions[[key]])) || is.null(positions[[key]])) {
      levnet_abort(
        "argument", "{.arg {name}} has {.var {key}}, which fits no parameter of the model."
      )
    }
    result[positions[[key]]] <- bound[[key]]
  }
  result
}

check_bounds <- function(ranges, lower, upper) {
  crossed <- names(lower)[lower > upper]
  if (length(crossed) > 0) {
    levnet_abort("bounds", "{.arg lower} is above {.arg upper} for {.var {crossed}}.")
  }
  outside <- names(lower)[which(ranges$to < lower | ranges$from > upper)]
  if (length(outside) > 0) {
    levnet_abort("bounds", "{.arg start} is outside the bounds for {.var {outside}}.")
  }
}
