# How precise a row is. A fit keeps the expression behind its weights or its known_sd, so that new
# rows are weighed as the old ones were.

# The weight as a one-sided `formula` with its summaries learnt, and the `variables` that it needs,
# with no rows. NULL if there are no weights, or if a row's weight does not follow from that row.
# `call` has the unevaluated arguments, which gave those `weights` on data of `n` rows.
learn_precision <- function(call, data, env, weights, n, known) {
  if (is.null(weights)) {
    return(NULL)
  }
  expr <- if (known) bquote(1 / (.(call$known_sd))^2) else call$weights
  variables <- find_variables(all.vars(expr), data, env)
  columns <- Filter(function(value) is.atomic(value) && NROW(value) == n, variables)
  given <- variable_rows(columns, seq_len(n))
  values <- if (length(columns) > 0) if_possible(evaluate_quietly(expr, given, env))
  if (length(values) == n) {
    expr <- learn_summaries(expr, given, env)
    if (term_reach(expr, given, env, values) != "row") {
      return(NULL)
    }
  } else if (isTRUE(all(weights == weights[1]))) {
    expr <- as.vector(weights[1])
  } else {
    return(NULL)
  }
  needed <- intersect(all.vars(expr), names(columns))
  constants <- variables[setdiff(intersect(all.vars(expr), names(variables)), needed)]
  list(
    formula = rlang::new_formula(NULL, expr, slim_environment(list(expr), env, needed, constants)),
    variables = lapply(columns[needed], take, 0)
  )
}

# nlme takes a model of the variance where lm() takes weights.
check_weights_kind <- function(weights) {
  if (inherits(weights, c("varFunc", "formula"))) {
    levnet_abort("argument", c(
      "{.arg weights} must be a number for each row, and not a model of the variance.",
      i = "For such a model use {.arg noise}: {.code noise = ~ .fitted} in place of {.fn varPower},
           and {.code noise = ~ g} in place of {.code varIdent(form = ~ 1 | g)}."
    ))
  }
}
