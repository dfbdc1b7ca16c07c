# Terms that look at other rows. A term's reach is found by computing it on parts of the data:
#
# * "row": each value depends on its own row alone.
# * "summary": also on figures such as mean(x), which are then learnt once, like a spline's knots.
# * "window": on neighbouring rows, and it is NA where those are lacking, as a lag is.
# * "all": anything else, such as a rank or a running total.

# Runs of rows, and rows out of their order.
probe_rows <- function(n) {
  all <- seq_len(n)
  half <- all <= n / 2
  runs <- c(list(all[half], all[!half]), as.list(unique(ceiling(n * c(0.01, 0.4, 1)))))
  lapply(list(runs = runs, mixed = list(rev(all), all[all %% 3 != 2])), Filter, f = length)
}

# The share of a term's range within which two computations of it agree.
reach_tolerance <- c(term = 1e-7, model = 1e-4)

# For each cell whether the values agree, and NA where only `found` is missing.
agreement <- function(found, expected, margin = 0) {
  if (!is.atomic(found) || length(found) != length(expected)) {
    return(FALSE)
  }
  plain <- function(x) if (is.factor(x)) as.character(x) else as.vector(unclass(x))
  found <- plain(found)
  expected <- plain(expected)
  same <- found == expected
  if (is.numeric(found) && is.numeric(expected)) {
    same <- same | abs(found - expected) <= margin + 1e-12 * abs(expected)
  }
  replace(same, is.na(expected), is.na(found)[is.na(expected)])
}

# `compute` gives the term from some rows of `data`, and `values` are those from all of them. A part
# on which it fails, for want of a level say, shows nothing.
find_reach <- function(compute, data, values, tolerance = reach_tolerance[["term"]]) {
  numbers <- if (is.numeric(values)) unclass(values)[is.finite(values)]
  margin <- if (length(numbers) > 0) tolerance * diff(as.double(range(numbers))) else 0
  agreed <- lapply(probe_rows(nrow(data)), function(probes) {
    unlist(lapply(probes, function(rows) {
      part <- variable_rows(data, rows)
      if_possible(unique(agreement(compute(part), take(values, rows), margin)))
    }))
  })
  if (length(unlist(agreed)) > 0 && isTRUE(all(unlist(agreed)))) {
    "row"
  } else if (anyNA(agreed$runs) && all(agreed$runs, na.rm = TRUE)) {
    "window"
  } else {
    "all"
  }
}

evaluate_quietly <- function(expr, data, env) {
  read_integer64(suppressMessages(suppressWarnings(eval(expr, data, env))))
}

term_reach <- function(expr, data, env, values) {
  if (is.name(expr) || !is.atomic(values)) {
    return("row")
  }
  find_reach(function(part) evaluate_quietly(expr, part, env), data, values)
}

# The expression with its summaries of the data, and the constants of any scale() or basis inside
# it, replaced by their values. Parts that hold `parameters` have no value of their own.
learn_summaries <- function(expr, data, env, parameters = NULL) {
  if (!is.call(expr) || rlang::is_call(expr, c("function", "~", "$")) ||
        !any(all.vars(expr) %in% names(data))) {
    return(expr)
  }
  value <- if (!any(all.vars(expr) %in% parameters)) if_possible(evaluate_quietly(expr, data, env))
  is_value <- is.atomic(value) && !is.null(value)
  if (is_value && NROW(value) != nrow(data)) {
    return(value)
  }
  for (k in which(vapply(expr, is.call, NA)[-1]) + 1) {
    expr[[k]] <- learn_summaries(expr[[k]], data, env, parameters)
  }
  if (identical(expr[[1]], quote(base::scale))) {
    expr[[1]] <- quote(scale)
  }
  if (is_value) makepredictcall(value, expr) else expr
}

# What computes each column of the model frame, by its name. `offset` is the fit's argument.
column_expressions <- function(terms, offset) {
  expressions <- as.list(attr(terms, "predvars"))[-1]
  names(expressions) <- names(attr(terms, "dataClasses"))[seq_along(expressions)]
  c(expressions, `(offset)` = if (!is.null(offset)) list(offset))
}

# The terms with their summaries learnt, and with the attribute `reach` for the columns that look at
# other rows. `data` has all the rows as given.
learn_reach <- function(terms, offset, data) {
  env <- environment(terms)
  expressions <- column_expressions(terms, offset)
  values <- lapply(expressions, function(expr) {
    if (is.name(expr)) .subset2(data, as.character(expr)) else
      if_possible(evaluate_quietly(expr, data, env))
  })
  warn_shifted_series(expressions, values, data)
  reach <- character()
  for (k in which(vapply(values, NROW, 0) == nrow(data))) {
    found <- term_reach(expressions[[k]], data, env, values[[k]])
    if (found != "row") {
      learnt <- learn_summaries(expressions[[k]], data, env)
      if (term_reach(learnt, data, env, values[[k]]) == "row") {
        found <- "summary"
        if (names(expressions)[k] == "(offset)") {
          attr(terms, "learnt_offset") <- learnt
        } else {
          attr(terms, "predvars")[[k + 1]] <- learnt
        }
      }
      reach[names(expressions)[k]] <- found
    }
  }
  structure(terms, reach = if (length(reach) > 0) reach)
}

# stats::lag() moves a series' times and not its values, and a model frame ignores the times.
warn_shifted_series <- function(expressions, values, data) {
  times <- lapply(values, attr, "tsp")
  shifted <- Filter(function(name) {
    expr <- expressions[[name]]
    sources <- if (is.name(expr)) values[vapply(expressions, is.name, NA)] else
      .subset(data, intersect(all.vars(expr), names(data)))
    usual <- c(unlist(lapply(sources, attr, "tsp")), 1, nrow(data), 1)[1:3]
    usual[3] == times[[name]][3] && abs(usual[1] - times[[name]][1]) * usual[3] > 0.5
  }, names(times)[lengths(times) > 0])
  if (length(shifted) > 0) {
    levnet_warn("time_shift", c(
      "The time shift of {.var {shifted}} is ignored: rows are matched by position, so there is no
       lag.",
      i = "Align the series with {.fn ts.intersect}, or shift the values themselves, as in
           {.code c(NA, head(x, -1))}."
    ))
  }
}

# The inputs whose values cannot be computed from one row, with their reach. A nonlinear formula
# counts as one input, "(model)".
unmovable_terms <- function(fit) {
  reach <- attr(fit$terms, "reach")
  reach[reach != "summary" & names(reach) != names(fit$model)[1]]
}

describe_reach <- function(names) {
  labels <- paste0("`", names, "`")
  labels[names == "(model)"] <- "the model"
  labels[names == "(offset)"] <- "the offset"
  verb <- if (length(names) == 1) "depends" else "depend"
  paste(list_some(labels), verb, "on the other rows, or on a row's position")
}

abort_other_rows <- function(refusal, names) {
  levnet_abort("other_rows", c(
    "{refusal}: {describe_reach(names)}.",
    i = "Compute what depends on them as a column of the data, and fit again."
  ))
}

require_own_rows <- function(fit, refusal) {
  if (length(unmovable_terms(fit)) > 0) {
    abort_other_rows(refusal, names(unmovable_terms(fit)))
  }
}

# Whether `newdata` are the data of the fit, which holds their `rows`.
repeats_training <- function(fit, newdata, rows, n) {
  needed <- input_names(fit)
  NROW(if (is.data.frame(newdata)) newdata else newdata[[1]]) == n &&
    all(vapply(needed, function(name) {
      isTRUE(all(agreement(take(newdata[[name]], rows), fit$data[[name]])))
    }, NA))
}

# The fit's own rows may lack the neighbours from which their terms were computed.
needs_own_frame <- function(fit, newdata) {
  length(unmovable_terms(fit)) > 0 && length(input_names(fit)) > 0 &&
    repeats_training(fit, newdata, seq_len(nrow(fit$model)), nrow(fit$model))
}

# New data form a series of their own, as for lm(). That suits a lag or a running total, but a rank
# among other rows is another quantity than the one that was fitted.
check_new_rows <- function(fit, newdata) {
  reach <- unmovable_terms(fit)
  if (length(reach) == 0 || needs_own_frame(fit, newdata) ||
        repeats_training(fit, newdata, fit$rows, fit$n_given)) {
    return(invisible())
  }
  if (is.numeric(fit$call$offset) && NROW(newdata[[1]]) != length(fit$call$offset)) {
    abort_other_rows("There is no prediction for new data", "(offset)")
  }
  levnet_warn("other_rows", c(
    "In this fit {describe_reach(names(reach))}.",
    i = "The predictions take {.arg newdata} as a whole series, in the order given. If that is
         not meant, compute what depends on other rows as a column, and fit again."
  ))
}
