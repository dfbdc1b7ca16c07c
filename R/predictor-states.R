# A formula in the states of differential equations. Its right side is
#   .integrated(output, list(the rates, the initial values), time, any run)
# in which .own("P") stands for a name that is neither a parameter nor a variable of the rows: a
# state, an input, or the time within a rate.

integrated_call <- function(output, equations, columns) {
  as.call(c(quote(.integrated), output, as.call(c(quote(list), equations)), columns))
}

is_integrated <- function(rhs) rlang::is_call(rhs, ".integrated")

mark_own <- function(expr, names) {
  replace_calls(expr, function(part) {
    if (is.name(part) && as.character(part) %in% names) {
      call(".own", as.character(part))
    } else if (rlang::is_call(part, c("$", "@", "::"))) {
      part
    }
  })
}

unmark_own <- function(expr) {
  replace_calls(expr, function(part) if (rlang::is_call(part, ".own")) as.name(part[[2]]))
}

# As formula_functions(). The core has the tape only if both the equations and the output compile.
state_functions <- function(formula, skeleton, data, interpreted, system) {
  n <- .row_names_info(data, 2L)
  env <- environment(formula)
  output <- unmark_own(formula[[3]][[2]])
  equations <- as.list(unmark_own(formula[[3]][[3]]))[-1]
  states <- names(system$rates)
  moving <- c(states, system$time)
  if (n == 0) {
    return(called_functions(function(theta) numeric(), 0, NULL))
  }
  times <- system_times(system, data)
  plan <- plan_courses(system, data, intersect(all.vars(formula[[3]][[3]]), names(data)))
  rows <- replace(unclass(data), names(system$schedule$values), inputs_at(plan, times, system))
  rows_env <- list2env(rows, parent = env)
  compiled <- if (!interpreted) compile_equations(equations, skeleton, moving, plan, env)
  integrate <- state_solver(compiled, equations, moving, plan, times, env)
  values <- function(theta) {
    parameters <- with_values(skeleton, theta)
    solved <- setNames(asplit(integrate(theta, parameters), 2), states)
    result <- model_result(eval(output, c(parameters, lapply(solved, c)), rows_env), n)
    replace(result, is.na(times + plan$course), NA)
  }
  places <- cbind(times, plan$course, as.double(data[[".response"]] %||% 1), deparse.level = 0)
  taped <- if (!is.null(compiled)) compile_tape(output, skeleton, rows_env, n, c(states, ".time"))
  if (is.null(taped)) {
    return(called_functions(values, n, places[, 1, drop = FALSE]))
  }
  taped$columns <- cbind(taped$columns, places)
  taped$system <- c(plan$segments, compiled[c("tape", "columns")])
  taped_functions(taped, values)
}

# The inputs that were fitted, as each row has them.
inputs_at <- function(plan, times, system) {
  inputs <- plan$values[names(system$schedule$values)]
  if (length(inputs) == 0) {
    return(list())
  }
  segments <- plan$segments
  sorted <- order(c(segments$courses, plan$course), c(segments$starts, times))
  latest <- cummax(sorted * (sorted <= length(segments$starts)))[order(sorted)]
  lapply(inputs, `[`, pmax(latest[-seq_along(segments$starts)], 1))
}

# A tape with a row for each segment. It is `plain` if it has only R's own functions of one row.
compile_equations <- function(equations, skeleton, moving, plan, env) {
  segments <- list2env(plan$values, parent = env)
  n <- length(plan$segments$starts)
  compiled <- compile_tape(equations, skeleton, segments, n, moving, one_row = TRUE)
  if (!is.null(compiled)) {
    known <- are_known_functions(called_names(as.expression(equations)), env)
    c(compiled, list(plain = compiled$rowwise && known))
  }
}

# A function that gives the states at the rows. Unless the tape is plain it has R compute the rates,
# so that every fit can check its tape against them.
state_solver <- function(compiled, equations, moving, plan, times, env) {
  if (isTRUE(compiled$plain)) {
    core <- c(plan$segments, compiled[c("tape", "columns")])
    return(function(theta, parameters) engine_integrate(core, theta, plan$course, times))
  }
  places <- c(seq_along(moving)[-1] + 1, 2)
  reading <- Map(function(name, k) bquote(.(as.name(name)) <- .at[[.(k)]]), moving, places)
  body <- as.call(c(quote(`{`), unname(reading), as.call(c(quote(base::c), equations))))
  shared <- new.env(parent = env)
  functions <- lapply(seq_along(plan$segments$starts), function(k) {
    scope <- list2env(lapply(plan$values, take, k), parent = shared)
    eval(call("function", formals(function(.at) NULL), body), scope)
  })
  core <- c(plan$segments, call = function(at) functions[[at[[1]] + 1]](at))
  function(theta, parameters) {
    list2env(parameters, shared)
    suppressWarnings(engine_integrate(core, theta, plan$course, times))
  }
}

describe_system <- function(system) {
  sides <- function(formulas) vapply(formulas, deparse1, "")
  initial <- toString(paste(names(system$initial), "=", sides(system$initial)))
  c(
    sprintf("  d%s/d%s = %s", names(system$rates), system$time, sides(system$rates)),
    if (length(system$initial) > 0) sprintf("  At %s = %s: %s", system$time, system$from, initial),
    if (NROW(system$events) > 0) paste0("  With ", count_of(nrow(system$events), "dose"))
  )
}
