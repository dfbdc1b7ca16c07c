# Which names in a formula are its parameters.

# R evaluates the `plain` depth safely. Anything but known functions takes walks of our own, whose
# steps need more of the stack.
deepest_formula <- c(plain = 1500, other = 120)

check_depth <- function(formula) {
  size <- engine_expression_size(formula)
  if (size[1] > deepest_formula[["other"]] || size[2] > 1e5) {
    plain <- size[1] <= deepest_formula[["plain"]] && size[2] <= 1e5 &&
      all(called_names(formula) %in% c("~", "|", rowwise_words))
    if (!plain) {
      levnet_abort("too_large", c(
        "The formula is too large. It may hold 100,000 calls, nested {deepest_formula[['plain']]}
         deep, or {deepest_formula[['other']]} deep if it has indices or functions of your own.",
        i = "Group a long sum with brackets, or write it as a function with a loop."
      ))
    }
  }
  formula
}

assigned_names <- function(expr) {
  assignments <- Filter(function(call) rlang::is_call(call, c("<-", "=", "for")), all_calls(expr))
  vapply(assignments, function(call) all.vars(call[[2]])[1], "")
}

# all.vars(), less the arguments of inline functions, local variables, and the names after a `$`.
free_variables <- function(expr) {
  if (!any(all.names(expr) %in% c("function", "<-", "=", "for", "$", "@", "::", ":::"))) {
    return(all.vars(expr))
  }
  bound <- character()
  walk <- function(expr) {
    if (!is.call(expr)) {
      return(if (is.name(expr)) setdiff(as.character(expr), c(bound, "")))
    }
    word <- if (is.name(expr[[1]])) as.character(expr[[1]]) else ""
    if (word == "function") {
      outer <- bound
      on.exit(bound <<- outer)
      bound <<- c(bound, names(expr[[2]]))
      return(unlist(lapply(c(as.list(expr[[2]]), expr[[3]]), walk)))
    }
    if (word %in% c("<-", "=", "for") && is.name(expr[[2]])) {
      found <- walk(expr[[3]])
      bound <<- c(bound, as.character(expr[[2]]))
      return(c(found, if (word == "for") walk(expr[[4]])))
    }
    parts <- switch(word, `$` = , `@` = 2, `::` = , `:::` = 0, if (word == "") TRUE else -1)
    unlist(lapply(as.list(expr)[parts], walk))
  }
  unique(as.character(walk(expr)))
}

# The names that are used as numbers: those that an operator or a known function gets directly.
numeric_names <- function(expr) {
  unlist(lapply(all_calls(expr), function(call) {
    direct <- rlang::is_call(call, c(arithmetic_operators, "(", native_functions))
    if (direct) as.character(Filter(is.name, as.list(call)[-1]))
  }))
}

# The arguments that the self-starting models in an expression take as their parameters.
self_start_names <- function(expr, env) {
  unlist(lapply(all_calls(expr), function(call) {
    model <- if_possible(eval(call[[1]], env))
    if (inherits(model, "selfStart")) {
      arguments <- if_possible(as.list(match.call(model, call)))
      as.character(Filter(is.name, arguments[intersect(attr(model, "pnames"), names(arguments))]))
    }
  }))
}

# Those of the `objects`, which were found outside the data, that the formula cannot have meant:
# F and T, a table, text or a lone date, where a number belongs. Without a start, a self-starting
# model fits all its parameters, as in nls().
false_constants <- function(objects, formula, start, data) {
  rhs <- formula[[length(formula)]]
  is_odd <- function(name) {
    value <- objects[[name]]
    if (is_time(value)) {
      variables <- find_variables(setdiff(all.vars(rhs), name), data, environment(formula))
      return(NROW(value) == 1 && !any(vapply(variables, is_time, NA)))
    }
    name %in% c("T", "F") && is.logical(value) || !is.atomic(value) || is_text(value)
  }
  odd <- Filter(is_odd, names(objects))
  c(
    if (length(odd) > 0) intersect(odd, numeric_names(rhs)),
    names(Filter(Negate(is.atomic), parameter_indices(rhs, names(Filter(is.data.frame, objects))))),
    if (length(start) == 0) intersect(names(objects), self_start_names(rhs, environment(formula)))
  )
}

# The names that are neither data nor constants. `start` and `fixed` take precedence over a
# constant, as in nls().
find_parameters <- function(formula, start, fixed, data) {
  names <- free_variables(formula[[length(formula)]])
  columns <- if (!is.environment(data)) names(data)
  idle <- names(start)[!names(start) %in% names]
  if (length(idle) > 0) {
    levnet_abort("start", "{.arg start} names {.var {idle}}, which the model does not use.")
  }
  given <- c(names(start), names(fixed)[names(fixed) %in% names])
  if (any(given %in% columns)) {
    clashing <- intersect(given, columns)
    argument <- if (any(clashing %in% names(start))) "start" else "fixed"
    levnet_abort("start", "{.var {clashing}} {?is/are} in both {.arg {argument}} and {.arg data}.")
  }
  others <- names[!names %in% c(given, columns)]
  objects <- if (length(others) > 0) find_variables(others, data, environment(formula))
  if (length(objects) > 0) {
    objects[false_constants(objects, formula, start, data)] <- NULL
  }
  unknown <- others[!others %in% names(objects)]
  all_parameters <- all(names %in% c(given, unknown))
  # Without its response, the call has an error to come that says more.
  response <- if (length(formula) == 3) free_variables(formula[[2]])
  if (length(find_variables(response, data, environment(formula))) == length(response)) {
    warn_guessed(unknown[!startsWith(unknown, ".lin")], start, formula, data, all_parameters)
  }
  parameters <- unique(c(names(start), names[names %in% c(given, unknown)]))
  if (length(parameters) == 0) {
    levnet_abort("start", c(
      "The formula has no parameter: every name in it is in the data or the workspace.",
      i = "Name the parameters in {.arg start}."
    ))
  }
  parameters
}

# A name that is found nowhere is fitted, though it may be a column misspelt or a file misread.
warn_guessed <- function(guessed, start, formula, data, all_parameters) {
  unused <- if (length(guessed) > 0 && is.list(data)) setdiff(names(data), all.vars(formula))
  alike <- unused[tolower(printable(as.character(unused))) %in% tolower(guessed)]
  doubted <- if (length(start) > 0 || all_parameters && length(guessed) > 1 && length(unused) > 0) {
    guessed
  } else {
    guessed[tolower(guessed) %in% tolower(alike)]
  }
  if (length(doubted) > 0) {
    levnet_warn("guessed_parameters", c(
      "{.var {doubted}} {?is/are} in neither {.arg start} nor the data, and will be fitted.",
      i = if (length(alike) > 0) {
        "The data have {.var {alike}}, and names are case-sensitive."
      } else if (all_parameters && length(unused) > 0) {
        "The model uses none of the columns {list_some(unused, 8)}.{misread_hint(guessed, data)}"
      } else {
        "If you meant a column, check its spelling."
      }
    ))
  }
}

# Those of the names that the formula takes as numbers from outside its data, as "k = 3".
describe_constants <- function(formula, names) {
  values <- mget(setdiff(names, "pi"), environment(formula), ifnotfound = list(NULL))
  values <- Filter(is.numeric, values)
  # As a named argument, T or F is plainly a flag.
  for (flag in setdiff(intersect(c("T", "F"), names), names(values))) {
    is_given <- function(call) flag %in% as.character(as.list(call)[rlang::names2(call) == ""])
    if (any(vapply(all_calls(formula), is_given, NA))) values[[flag]] <- as.double(flag == "T")
  }
  shown <- vapply(values, function(value) list_some(signif(value, 7), 3), "")
  if (length(values) > 0) {
    paste(names(values), "=", ifelse(lengths(values) == 1, shown, paste0("(", shown, ")")))
  }
}
