# A linear model drops a term that its runs cannot tell from the others. It can then speak only of
# rows in which that term is the same combination of the others as it was in the runs.

# A column of weights on the model matrix for each dropped term, which give 0 on every run, in units
# of that term's spread. NULL if there are none. The square of an input with two values is no such
# term, since a straight line between them is what was asked for.
learn_aliases <- function(fit) {
  columns <- if (is_linear(fit) && !is_wide(fit$predictor)) linear_columns(fit)
  if (all(columns$kept)) {
    return(NULL)
  }
  x <- keep_rows(linear_design(fit, model_inputs(fit)), weighted_rows(fit))
  pairs <- if (fit$degree == 2) fit$predictor$products$pairs
  kept <- x[, columns$kept, drop = FALSE]
  straight <- is_square(pairs) & !apply(kept, 2, has_three_values)[pairs[, 1]]
  dropped <- setdiff(which(!columns$kept), length(fit$columns$kept) + which(straight))
  spreads <- vapply(dropped, function(j) sd(x[, j]), 0)
  varies <- spreads > 1e-8 * colMeans(abs(x[, dropped, drop = FALSE]))
  dropped <- dropped[varies]
  if (length(dropped) == 0) {
    return(NULL)
  }
  weights <- `colnames<-`(column_relations(x, columns$kept, dropped), columns$names[dropped])
  weights / rep(spreads[varies], each = ncol(x))
}

alias_gaps <- function(fit, variables, aliases) {
  unname(linear_design(fit, suppressWarnings(model_inputs(fit, variables))) %*% aliases)
}

# Those of the `rows` that need one of the dropped terms.
needs_alias <- function(fit, variables, aliases, rows) {
  gaps <- alias_gaps(fit, variable_rows(variables, rows), aliases)
  rows[which(rowSums(abs(gaps) > domain_rules$resolution) > 0)]
}
