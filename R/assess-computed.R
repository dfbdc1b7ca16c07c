# A term that looks at other rows cannot be computed from a fold. It is computed once, on all the
# rows, and travels with them as a column of the sample. A recipe then names that column in its
# place.

# A syntactic name, since some packages parse their terms again. Only an offset comes as values.
computed_name <- function(expr) {
  text <- if (is.language(expr)) deparse1(expr) else "offset"
  paste(".computed", substr(make.names(text), 1, 30), substr(rlang::hash(text), 1, 8), sep = "_")
}

is_computed <- function(names) startsWith(as.character(names), ".computed_")

use_computed <- function(expr, columns) {
  if (is.null(expr) || is.name(expr) || !any(is_computed(columns))) {
    return(expr)
  }
  if ((is.call(expr) || length(expr) > 1) && computed_name(expr) %in% columns) {
    column <- as.name(computed_name(expr))
    return(if (rlang::is_call(expr, "offset")) call("offset", column) else column)
  }
  for (k in if (is.call(expr)) which(vapply(as.list(expr), is.call, NA)[-1]) + 1) {
    expr[[k]] <- use_computed(expr[[k]], columns)
  }
  expr
}

# `data` with the columns of a model frame of the same rows that are named in `wanted`.
add_frame_columns <- function(data, frame, fit, wanted) {
  written <- as.list(attr(fit$terms, "variables"))[-1]
  names(written) <- names(fit$model)[seq_along(written)]
  written[["(offset)"]] <- fit$call$offset
  for (name in intersect(wanted, names(frame))) {
    data[[computed_name(written[[name]])]] <- frame[[name]]
  }
  data
}

# The columns of a fit's model frame that look at other rows. Where it did not note them, they are
# those that parts of its `data` do not reproduce.
reaching_columns <- function(fit, data = fit$data) {
  names(attr(fit$terms, "reach")) %||% {
    expressions <- column_expressions(fit$terms, fit$call$offset)
    Filter(function(name) {
      term_reach(expressions[[name]], data, environment(fit$terms), fit$model[[name]]) != "row"
    }, names(expressions))
  }
}

# The data of one of our fits, ready to be split.
splittable_data <- function(fit) {
  data <- add_frame_columns(given_variables(fit), fit$model, fit, reaching_columns(fit))
  if ("(model)" %in% names(unmovable_terms(fit))) {
    data[[".computed_row"]] <- seq_len(nrow(data))
  }
  data
}

# New data, with the columns that refits on `sample` need.
with_computed <- function(newdata, fit, sample) {
  needed <- Filter(is_computed, setdiff(names(sample$data), names(newdata)))
  if (length(needed) == 0) {
    return(newdata)
  }
  if (!inherits(fit, "levmodel") || ".computed_row" %in% needed) {
    abort_other_rows("Refits cannot predict new data", "(model)")
  }
  frame <- apply_blueprint(fit, newdata, na.pass)
  add_frame_columns(newdata, frame, fit, reaching_columns(fit))
}

# A nonlinear model that looks at other rows always runs on all of them, and a fold takes its share.
on_all_rows <- function(formula, data, columns) {
  if (!".computed_row" %in% columns) {
    abort_other_rows("This fit cannot be resampled on other data", "(model)")
  }
  lookups <- lapply(setNames(nm = names(data)), function(name) bquote(.all_rows()[[.(name)]]))
  rhs <- do.call(substitute, list(rlang::f_rhs(formula), lookups))
  formula[[length(formula)]] <- bquote((.(rhs))[.computed_row])
  all_rows <- rlang::new_function(NULL, data, baseenv())
  environment(formula) <- rlang::env(environment(formula), .all_rows = all_rows)
  formula
}

# The variables of a formula of terms, as written.
written_variables <- function(formula) {
  as.list(attr(terms(formula, allowDotAsName = TRUE), "variables"))[-1]
}

# The computed columns for any model's formula and offset, on all the rows of `data`.
computed_columns <- function(fit, data) {
  formula <- model_formula(fit)
  env <- environment(formula)
  search <- function(expr) {
    values <- if (!is.name(expr)) if_possible(evaluate_quietly(expr, data, env))
    if (!is.atomic(values) || NROW(values) != nrow(data)) {
      # Such as mgcv's s(), which only describes a term.
      return(if (is.call(expr)) do.call(c, unname(lapply(Filter(is.call, as.list(expr)), search))))
    }
    if (term_reach(makepredictcall(values, expr), data, env, values) != "row") {
      setNames(list(values), computed_name(expr))
    }
  }
  nonlinear <- inherits(fit, c("nls", "levnls"))
  written <- if (nonlinear) list(rlang::f_lhs(formula)) else written_variables(formula)
  do.call(c, lapply(c(written, list(getCall(fit)$offset)), search))
}

# An input such as ave(y, g) holds the row's own response, which no fold can then hide.
check_leakage <- function(formula, data) {
  response <- intersect(all.vars(rlang::f_lhs(formula)), names(data))
  inputs <- if (any(response %in% all.vars(rlang::f_rhs(formula)))) {
    Filter(function(expr) computed_name(expr) %in% names(data), if_possible(
      written_variables(formula)[-1]
    ))
  }
  row <- ceiling(nrow(data) / 2)
  for (expr in inputs) {
    changed <- data
    for (name in response) {
      changed[[name]][row] <- data[[name]][which.max(data[[name]] != data[[name]][row])]
    }
    own <- function(data) take(evaluate_quietly(expr, data, environment(formula)), row)
    if (isFALSE(if_possible(all(agreement(own(changed), own(data)))))) {
      levnet_abort("other_rows", c(
        "{.var {deparse1(expr)}} is computed from the responses of several rows, each row's own
         among them, so no row can be held out.",
        i = "Leave it out of the formula, or compute it from other data."
      ))
    }
  }
}

# A fit from nls() can be refitted only through its own formula.
check_nls_reach <- function(fit) {
  objects <- as.list(fit$m$getEnv())
  n <- length(fit$m$resid())
  per_row <- vapply(objects, NROW, 0) == n & names(objects) %in% names(fit$dataClasses)
  data <- take_rows(objects[per_row], seq_len(n), seq_len(n))
  reach <- if_possible(model_reach(rlang::f_rhs(formula(fit)), list(), data, fit$m$getEnv()))
  if (any(per_row) && !identical(fit$call$algorithm, "plinear") && isTRUE(reach != "row")) {
    abort_other_rows("This fit cannot be resampled", "(model)")
  }
}
