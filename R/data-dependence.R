# Rows that belong together. A specification's `dependence` holds
#   variables  the expressions that name groups, and `terms`, the variables that make each grouping
#   time       an expression, or TRUE for the order of the rows
#   random     the parameters of a formula that vary by group, or NULL for all
# A training set then has the values of those, as its `clusters` and `times`.

dependence_of <- function(setup) .subset2(.subset2(setup, "specification"), "dependence")

is_dependent <- function(setup) !is.null(dependence_of(setup))

is_grouped <- function(setup) !is.null(.subset2(setup, "clusters"))

is_serial <- function(setup) !is.null(.subset2(setup, "times"))

require_independent <- function(fit, what, hint = NULL) {
  if (is_dependent(fit)) {
    levnet_abort("unsupported", c(
      "{what} needs independent rows, and this fit has {.arg {dependence_arguments(fit)}}.",
      i = hint
    ))
  }
  invisible(fit)
}

dependence_arguments <- function(setup) {
  dependence <- dependence_of(setup)
  c("groups", "serial")[c(length(dependence$terms) > 0, !is.null(dependence$time))]
}

dependence_expressions <- function(dependence) {
  unname(c(dependence$variables, if (is.language(dependence$time)) list(dependence$time)))
}

# A one-sided formula of all that a row needs beside the model's own variables, or NULL.
auxiliary_formula <- function(specification) {
  noise <- specification[["noise"]]
  others <- dependence_expressions(specification[["dependence"]])
  others <- lapply(others, function(expr) call("I", expr))
  if (length(others) > 0) sum_formula(c(noise[[2]], others)) else noise
}

sum_formula <- function(terms) {
  rlang::new_formula(NULL, Reduce(function(sum, term) call("+", sum, term), terms), baseenv())
}

# The `clusters` and the `times` of some `data`, whose rows had those `positions`.
read_dependence <- function(dependence, data, positions, env) {
  evaluate <- function(expr) row_values(expr, data, length(positions), env)
  time <- dependence$time
  Filter(length, list(
    clusters = if (length(dependence$terms) > 0) list2DF(lapply(dependence$variables, evaluate)),
    times = if (!is.null(time)) as_times(if (isTRUE(time)) positions else evaluate(time), time)
  ))
}

row_values <- function(expr, data, n, env) {
  values <- with_levnet_errors(
    eval(expr, data, env), "formula", paste0("`", deparse1(expr), "` cannot be evaluated.")
  )
  if (!is.atomic(values) || NCOL(values) != 1 || length(values) != n) {
    abort_argument(deparse1(expr), "a column with a value for each row", values)
  }
  unname(values)
}

as_times <- function(values, expr, argument = "serial") {
  if (!is.numeric(values) && !is_time(values)) {
    levnet_abort("data", c(
      "{.arg {argument}} needs numbers or dates, and {.var {deparse1(expr)}} is
       {variable_kind(values)}.",
      i = "Convert it, as with {.fn as.Date} or {.fn as.POSIXct}."
    ))
  }
  as.double(values)
}

# A text for each row of `keys`, which is the same where the rows are, and NA if a key is missing.
# Each value is coded by its place among the `known` keys, so that no two combinations collide.
group_codes <- function(keys, known = keys) {
  codes <- Map(function(key, all) match(key_text(key), key_text(all), 0), keys, known)
  replace(do.call(paste, unname(codes)), !complete.cases(keys), NA)
}

key_text <- function(key) {
  as.character(if (is.numeric(key) || inherits(key, "POSIXct")) as.double(key) else key)
}

group_labels <- function(keys) do.call(paste, c(unname(lapply(keys, as.character)), sep = "/"))

# For each grouping, its `keys` in their order, and each row's `level` among them.
groupings <- function(setup) {
  lapply(dependence_of(setup)$terms, function(variables) {
    columns <- setup$clusters[variables]
    codes <- group_codes(columns)
    firsts <- which(!duplicated(codes))
    firsts <- firsts[do.call(order, c(unname(take(columns, firsts)), method = "radix"))]
    list(keys = take(columns, firsts), level = match(codes, codes[firsts]))
  })
}

# A series is the rows that share all their groups. Each distinct time in one is a `level`, with the
# `gaps` between them in units of their median `step`. A gap is infinite where a series begins.
serial_levels <- function(setup) {
  times <- setup$times
  codes <- if (is_grouped(setup)) group_codes(setup$clusters) else numeric(length(times))
  series <- match(codes, codes)
  order <- order(series, times)
  gaps <- c(Inf, ifelse(diff(series[order]) == 0, diff(times[order]), Inf))
  step <- median(gaps[gaps > 0 & is.finite(gaps)])
  # Rounding must not part equal times.
  distinct <- gaps > 1e-6 * step
  level <- cumsum(distinct)[order(order)]
  list(level = level, gaps = gaps[distinct] / step, step = step, series = series)
}

# The questions that a stated error can answer, from the most demanding down.
error_questions <- function(setup) {
  c("group", "time", "row")[c(is_grouped(setup), is_serial(setup), TRUE)]
}

# For the rows that carry weight, the `units` that are held out together to answer that question:
# the groups of the first grouping, or `k` stretches of time. Stretches also have a `clock`, which
# is each row's place in its series, from 0 to 1.
held_out_units <- function(setup, k, new = error_questions(setup)[1], rows = weighted_rows(setup)) {
  if (new == "group") {
    levels <- groupings(setup)[[1]]$level[rows]
    return(list(units = match(levels, unique(levels))))
  }
  places <- function(times) (rank(times) - 0.5) / length(times)
  clock <- stats::ave(setup$times[rows], serial_levels(setup)$series[rows], FUN = places)
  stretches <- ceiling(k * clock)
  list(units = match(stretches, sort(unique(stretches))), clock = clock)
}

stretch_gap <- 0.05 # of a series, on each side of a stretch that is held out

# The rows to fit without those that are `tested`, a logical vector, or any near them on a `clock`.
rows_apart <- function(tested, clock = NULL) {
  if (is.null(clock)) {
    return(which(!tested))
  }
  marks <- sort(clock[tested])
  which(findInterval(clock - stretch_gap, marks) == findInterval(clock + stretch_gap, marks))
}
