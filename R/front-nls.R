# Calls as they are written for nls(), nlsLM() and nlsList().

# Their settings of tolerances and steps mean nothing to this solver, which runs to full precision.
nls_settings <- c(
  "maxiter", "tol", "minFactor", "printEval", "warnOnly", "scaleOffset", "nDcentral",
  "ftol", "ptol", "gtol", "diag", "epsfcn", "factor", "maxfev", "nprint", "eval.max", "iter.max",
  "trace", "abs.tol", "rel.tol", "x.tol", "step.min"
)

# Their usual limit of 50 counts bolder steps than ours, so only a lower one is meant as a limit.
as_formula_control <- function(control) {
  if (is.list(control) && any(names(control) %in% nls_settings)) {
    limit <- control[["maxiter"]] %||% control[["iter.max"]]
    control <- control[!names(control) %in% nls_settings]
    if (!is.null(limit) && (check_count(limit, name = "maxiter") < 50 || limit > 1000)) {
      control$max_iterations <- limit
    }
  }
  control <- as_control(control)
  if (control$max_seconds < Inf) {
    levnet_abort("unsupported", c(
      "{.arg max_seconds} ends the search of {.fn levnet}, and not that of {.fn levnls}.",
      i = "Limit {.arg n_starts} or {.arg max_iterations} instead."
    ))
  }
  control
}

# For algorithm = "plinear" the formula gives columns, whose coefficients nls() names .lin.
with_linear_terms <- function(formula, start, data) {
  rhs <- formula[[length(formula)]]
  if (is_integrated(rhs)) {
    levnet_abort("unsupported", "{.arg states} cannot go with {.code algorithm = \"plinear\"}.")
  }
  if (any(startsWith(all.vars(rhs), ".lin"))) {
    return(formula)
  }
  columns <- if (rlang::is_call(rhs, "cbind")) {
    terms <- as.list(rhs)[-1]
    unnamed <- rlang::names2(terms) == "" & vapply(terms, is.name, NA)
    setNames(terms, replace(rlang::names2(terms), unnamed, as.character(terms[unnamed])))
  } else {
    scope <- list2env(start, parent = rlang::as_environment(data %||% list(), environment(formula)))
    values <- if_possible(suppressWarnings(eval(rhs, scope)))
    if (NCOL(values) > 1) {
      lapply(setNames(seq_len(ncol(values)), colnames(values)), function(j) bquote(.(rhs)[, .(j)]))
    } else {
      list(rhs)
    }
  }
  names <- names(c(.lin = setNames(seq_along(columns), names(columns))))
  terms <- Map(function(name, column) call("*", as.name(name), column), names, columns)
  formula[[length(formula)]] <- Reduce(function(a, b) call("+", a, b), unname(terms))
  formula
}

# d$x, d[["x"]] and d[, "x"] become the variable x, so that new data can supply it. Where that name
# is taken, the variable is called as it was written.
with_own_columns <- function(formula, data, parameters) {
  if (!any(all.names(formula) %in% c("$", "[[", "["))) {
    return(formula)
  }
  env <- environment(formula)
  columns <- list()
  taken <- c(parameters, unlist(lapply(formula[-1], free_variables)))
  rewritten <- replace_calls(formula, function(part) {
    table <- if (rlang::is_call(part, c("$", "[[", "[")) && is.name(part[[2]])) {
      find_variables(setdiff(as.character(part[[2]]), parameters), data, env)
    }
    table <- if (length(table) == 1 && is.list(table[[1]])) table[[1]]
    values <- if (!is.null(table)) if_possible(eval(part, data, env))
    name <- names(Filter(function(column) identical(column, values), as.list(table)))
    if (length(name) == 0 || NROW(values) < 2 || !is.atomic(values)) {
      return(NULL)
    }
    name <- if (rlang::is_call(part, "$")) as.character(part[[3]]) else name[1]
    other <- if (name %in% names(data)) data[[name]] else columns[[name]]
    if (!identical(other, values) && (!is.null(other) || name %in% taken)) {
      name <- deparse1(part)
    }
    columns[[name]] <<- values
    as.name(name)
  })
  if (length(columns) == 0) formula else eval(rewritten, list2env(columns, parent = env))
}

# As nls() traces its iterations: the sum of squares and the parameters, here where each start ends.
print_trace <- function(fit) {
  ends <- vapply(fit$pool$theta, function(theta) paste(signif(theta, 7), collapse = " "), "")
  writeLines(sprintf(
    "%s: par = (%s) after %d iterations", format(fit$pool$rss), ends, fit$pool$iterations
  ))
}
