# The one splitter, for cross-validation, inner refits, the lasso and CV+.

# The rows in a random order within each stratum. Dealing them out in turn balances the folds.
stratified_order <- function(n, strata) {
  if (is.null(strata)) sample.int(n) else order(xtfrm(strata), runif(n))
}

# Each of `n` rows gets one of `k` folds. The rows of a group stay together.
assign_folds <- function(n, k, strata = NULL, groups = NULL) {
  unit <- if (is.null(groups)) seq_len(n) else match(groups, unique(groups))
  n_units <- max(unit)
  if (k > n_units) {
    units <- count_of(n_units, if (is.null(groups)) "row" else "group")
    levnet_abort("argument", "{.arg k} is {k}, but there are only {units}.")
  }
  if (!is.null(groups) && !is.null(strata)) {
    strata <- tapply(xtfrm(strata), unit, median)
  }
  # Each deal goes round in a new order, or sorted numbers would always give fold 1 the lowest.
  deals <- c(replicate(ceiling(n_units / k), sample.int(k)))
  continuous <- is.numeric(strata) && length(unique(strata)) > few_levels
  fold <- integer(n_units)
  fold[stratified_order(n_units, strata)] <- rep_len(
    if (continuous) deals else deals[seq_len(k)],
    n_units
  )
  fold[unit]
}
