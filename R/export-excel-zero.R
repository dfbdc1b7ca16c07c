# R passes through an infinite step, as in 1 / (1 + half / dose) at a dose of 0, and comes to a
# finite value. A spreadsheet stops at that step, so such a part gets its value at 0 by a test.

# A lowered `term` of the `model`, with those tests.
with_limits_at_zero <- function(term, model) {
  for (name in intersect(all.vars(term), names(Filter(is_quantity, model$variables)))) {
    values <- lapply(model$values, take, evenly(seq_len(NROW(model$values[[name]])), 1000))
    values[[name]][] <- 0
    term <- guard_zero(term, name, values)$expr
  }
  term
}

is_quantity <- function(values) is.numeric(values) && !is.matrix(values)

# The `expr` with its guards, and whether it is still `infinite` in some of the rows `values`, where
# the variable `name` is 0.
guard_zero <- function(expr, name, values) {
  if (!is.call(expr) || !name %in% all.vars(expr)) {
    return(list(expr = expr, infinite = FALSE))
  }
  limits <- suppressWarnings(eval(expr, c(values, own_operations), baseenv()))
  parts <- lapply(as.list(expr)[-1], guard_zero, name, values)
  guarded <- as.call(c(expr[[1]], lapply(parts, `[[`, "expr")))
  # A spreadsheet computes only the branch that it takes.
  absorbs <- all(is.finite(limits)) && any(vapply(parts, `[[`, NA, "infinite")) &&
    !rlang::is_call(expr, ".choose")
  limit <- if (absorbs) limit_expression(limits, values[setdiff(all.vars(expr), name)], name)
  if (!is.null(limit)) {
    guarded <- call(".choose", call("==", as.name(name), 0), limit, guarded)
  }
  list(expr = guarded, infinite = any(is.infinite(limits)))
}

# One number, or one for each category of the `others`. NULL, with a warning, if it takes more.
limit_expression <- function(limits, others, name) {
  if (all(limits == limits[1])) {
    return(as.double(limits[1]))
  }
  if (length(others) == 1 && is_text(others[[1]])) {
    first <- !duplicated(others[[1]])
    return(call(".lookup", as.name(names(others)), as.character(others[[1]][first]), limits[first]))
  }
  levnet_warn("export", "Where {.var {name}} is 0 the equation divides by 0, so a spreadsheet gives
    an error there, although R gives a value.")
  NULL
}
