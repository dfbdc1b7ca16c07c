# From `start`, `lower` and `upper` to the parameters of a formula.

# Numbers such as 101 and 205 are the labels of two groups, and not positions, unless the parameter
# is `given` a value for each position. The formula with such indices as factors, or NULL if it has
# none.
with_labelled_indices <- function(formula, parameters, given, data) {
  rhs <- formula[[length(formula)]]
  if (is.null(parameter_indices(rhs, parameters))) {
    return(NULL)
  }
  formula[[length(formula)]] <- replace_calls(rhs, function(part) {
    index <- if (is_indexed_parameter(part, parameters) && is.name(part[[3]])) part[[3]]
    values <- if (!is.null(index)) data[[as.character(index)]]
    if (!is.numeric(values)) {
      return(NULL)
    }
    labels <- as.double(sort(unique(values)))
    if (!all(labels %in% seq_len(max(length(labels), length(given[[as.character(part[[2]])]]))))) {
      part[[3]] <- call("factor", index, labels)
    }
    part
  })
  if (!identical(formula[[length(formula)]], rhs)) formula
}

# A named list of numeric vectors. A table of two rows gives a range in each column, and a date or a
# duration counts as its number.
as_start_list <- function(start, name = "start") {
  values <- if (is.matrix(start)) as.data.frame(start) else start
  values <- if (is.vector(values)) as.vector(values, "list") else as.list(values)
  names <- names(values)
  usable <- sum(nzchar(names, TRUE), na.rm = TRUE) == length(values) &&
    !anyDuplicated.default(names)
  for (k in seq_along(values)) {
    value <- values[[k]]
    value <- if (is.object(value) && is_time(value)) as.numeric(value) else value
    usable <- usable && is.numeric(value) && length(value) > 0 && all(is.finite(value))
    # The name that a single value brings, as from coef(), is not the parameter's.
    values[k] <- list(if (length(value) == 1) value[[1]] else value)
  }
  if (!usable) {
    abort_argument(name, "a named list or vector of finite numbers", start)
  }
  values
}

# c(a = line[1]) names its value "a.(Intercept)", and coef() names the elements of `top` top1 and
# top2. Both mean the parameter in the formula.
match_start_names <- function(start, formula) {
  names <- all.vars(formula)
  if (all(names(start) %in% names)) {
    return(start)
  }
  for (name in names[order(-nchar(names))]) {
    indexed <- names(parameter_indices(formula[[length(formula)]], name))
    foreign <- !names(start) %in% names
    elements <- match(paste0(name, seq_along(start)), names(start)[foreign])
    elements <- which(foreign)[elements[cumsum(is.na(elements)) == 0 & name %in% indexed]]
    suffixed <- which(foreign & startsWith(names(start), paste0(name, ".")))
    own <- if (length(suffixed) == 1) suffixed else elements
    if (length(own) > 0 && !name %in% names(start)) {
      start[[own[1]]] <- unlist(start[own], use.names = FALSE)
      names(start)[own[1]] <- name
      start[own[-1]] <- NULL
    }
  }
  start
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

# Each parameter's `start`, or NA, with as many elements as its `indices` reach in the `data`.
parameter_skeleton <- function(parameters, indices, start, formula, data) {
  skeleton <- list()
  for (name in parameters) {
    needed <- 1
    for (index in indices[names(indices) == name]) {
      values <- eval(index, data, environment(formula))
      needed <- max(needed, if (!is.character(values)) as.integer(values), na.rm = TRUE)
    }
    value <- start[[name]] %||% rep(NA_real_, needed)
    if (length(value) < needed) {
      levnet_abort(
        "start",
        "{.arg start} has {length(value)} value{?s} for {.var {name}}, which needs {needed}."
      )
    }
    skeleton[[name]] <- value + 0
  }
  skeleton
}

# The `skeleton`, and the range `from`, `to` of each element's start. NA leaves it to be guessed.
describe_parameters <- function(parameters, start, formula, data) {
  rhs <- formula[[length(formula)]]
  indices <- parameter_indices(rhs, parameters)
  skeleton <- parameter_skeleton(parameters, indices, start, formula, data)

  # Two values are a range, unless the model needs them both.
  pairs <- parameters[lengths(skeleton) == 2 & !parameters %in% names(indices)]
  ends <- list(from = skeleton, to = skeleton)
  given <- skeleton
  for (name in pairs) {
    if (is_range(name, pairs, given, formula, data)) {
      ends$from[[name]] <- min(given[[name]])
      ends$to[[name]] <- max(given[[name]])
      skeleton[[name]] <- NA_real_
    }
  }
  list(skeleton = skeleton, from = unlist(ends$from), to = unlist(ends$to))
}

# A model that needs a vector stops, or gives NA (not NaN), when it gets one number. One that sums
# over a vector takes one number too, but then its first row depends on the second element, which
# plain recycling would keep for the second row.
is_range <- function(name, pairs, skeleton, formula, data) {
  trial <- lapply(skeleton, function(value) replace(value, is.na(value), 1))
  values_at <- function(trial) {
    rhs <- formula[[length(formula)]]
    if_possible(suppressWarnings(eval(rhs, c(trial, data), environment(formula))), otherwise = NA)
  }
  works <- function(scalars) {
    values <- values_at(replace(trial, scalars, lapply(trial[scalars], mean)))
    !all(is.na(values) & !is.nan(values))
  }
  whole <- values_at(trial)
  odd_rows <- function(values) values[seq_along(values) %% 2 == 1]
  changed <- values_at(replace(trial, name, list(trial[[name]] * c(1, 1.1) + c(0, 1e-3))))
  sums_over <- is.numeric(whole) && length(whole) == nrow(data) && !anyNA(c(whole, changed)) &&
    any(odd_rows(whole) != odd_rows(changed))
  !sums_over && (works(pairs) || works(name) || !works(character()))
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
