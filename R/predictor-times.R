# Dates and durations in a formula. R does little arithmetic with them, and chooses the unit of a
# difference by its size, so that new data could get another.

time_makers <- c("difftime", "as.difftime", "as.Date", "as.POSIXct", "ISOdate", "ISOdatetime")

# The formula with each time that meets a parameter turned into its number, and each duration kept
# in the unit that it has on `data`. NULL if nothing changes.
with_plain_times <- function(formula, parameters, data) {
  rhs <- formula[[length(formula)]]
  env <- environment(formula)
  objects <- c(unclass(data), if (length(env) > 0) as.list(env))
  if (!any(vapply(objects, is.object, NA)) && !any(all.names(rhs) %in% time_makers)) {
    return(NULL)
  }
  timed <- c(names(Filter(is_time, objects)), time_makers)
  value_of <- function(expr) {
    if (!any(all.vars(expr) %in% parameters)) if_possible(evaluate_quietly(expr, data, env))
  }
  formula[[length(formula)]] <- rewrite_times(rhs, timed, value_of)
  if (!identical(formula[[length(formula)]], rhs)) formula
}

# Only parts that hold one of the `timed` names can change. `value_of` gives NULL for a part that
# holds a parameter.
rewrite_times <- function(expr, timed, value_of, as_number = FALSE) {
  if (rlang::is_call(expr, "function")) {
    return(expr)
  }
  value <- value_of(expr)
  computes <- is.null(value) && rlang::is_call(expr, setdiff(rowwise_words, c("as.numeric", "{")))
  for (k in seq_along(expr)[-1]) {
    if (any(all.names(expr[[k]]) %in% timed)) {
      expr[[k]] <- rewrite_times(expr[[k]], timed, value_of, computes)
    }
  }
  if (rlang::is_call(expr, c("-", "difftime", "diff")) && inherits(value, "difftime")) {
    expr <- call("units<-", expr, units(value))
  }
  if (as_number && is_time(value)) call("as.numeric", expr) else expr
}
