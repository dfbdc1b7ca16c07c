# The bases that compete where the columns are many for the rows. Such a predictor has a plan,
# `wide`: see plan_wide(). Its `bases` are learnt from the problem, and each has a `kind`:
#   whole       all the principal components, in which a decay is exactly that on the columns
#   components  the leading ones
#   selection   a few columns, which were picked for their straight or `curved` effects
#   lasso       the lasso's columns, each scaled by its importance
# The last two look at the response, so they pay a `cost` from the evidence, which is -2 log of
# their prior, and `optimism` from the leave-one-out score. A `least_decay` bounds a tuned one.

sees_response <- function(basis) isTRUE(basis$kind %in% c("selection", "lasso"))

# The columns that come first in every basis, as they are, and are in no other input.
own_columns <- function(problem) union(if (problem$intercept) 1L, problem$predictor$wide$own)

with_bases <- function(problem) {
  if (is_wide(problem$predictor)) {
    problem$predictor$wide$bases <- number_bases(learn_bases(merge_copies(problem)))
  }
  problem
}

# Copies of a row agree exactly, which passes for noise of 0 in a model that can meet every row. One
# row with the sum of their weights gives the same minima, and honest scores. Near-copies give it
# their mean inputs.
merge_copies <- function(problem) {
  part <- problem$training
  if (!is_wide(problem$predictor) || !is.null(problem$curvature %||% problem[["effects"]])) {
    return(problem)
  }
  copies <- part[["copies"]] %||% number_settings(do.call(cbind, part[names(part) != "weights"]))
  problem$training <- lapply(part, take, !duplicated(copies))
  if (!is.null(part[["copies"]])) {
    totals <- rowsum(cbind(part$weights, part$x * part$weights), copies, reorder = FALSE)
    problem$training$x[] <- totals[, -1] / totals[, 1]
  }
  for (name in intersect(c("weights", "information"), names(part))) {
    problem$training[[name]] <- c(rowsum(part[[name]], copies, reorder = FALSE))
  }
  problem
}

number_bases <- function(bases) {
  bases <- Filter(length, bases)
  lapply(seq_along(bases), function(k) replace(bases[[k]], "number", k))
}

learn_bases <- function(problem) {
  own <- own_columns(problem)
  components <- principal_components(problem$training, union(own, problem$predictor$wide$dummies))
  whole <- whole_basis(components, problem)
  if (!chooses_basis(problem$predictor)) {
    return(list(whole))
  }
  in_time <- function() !has_passed(problem[["deadline"]])
  linear <- any(unlist(problem$sizes %||% 0) == 0)
  shared <- linear && problem$decay %in% c("auto", "evidence")
  c(
    list(if (shared || (linear && problem$decay == "loo")) whole),
    component_bases(components, count_rows(problem)),
    if (linear) selection_bases(problem, own, FALSE),
    if (any(unlist(problem$sizes %||% 1) > 0) && in_time()) selection_bases(problem, own, TRUE),
    list(if (shared && problem$likelihood$n_outputs == 1 && in_time()) tune_lasso(problem, own))
  )
}

# NULL for the columns themselves, which have the number 0.
numbered_basis <- function(number, predictor) if (isTRUE(number > 0)) predictor$wide$bases[[number]]

pool_basis <- function(row, pool, predictor) numbered_basis(pool[["basis"]][row], predictor)

# The pool's further columns, for `count` starts of a network.
basis_columns <- function(network, count) {
  if (!is_wide(network)) {
    return(NULL)
  }
  basis <- network[["basis"]]
  lapply(FUN = rep, times = count, list(
    basis = basis$number %||% 0L, width = network$n_columns - 1L, cost = basis$cost %||% 0,
    optimism = basis$optimism %||% 0
  ))
}

# On wide data a decay for each input is one more choice for each, at AIC's price. And as a
# network's edf nears the number of observations, its scores grow optimistic in the way that AICc
# corrects.
wide_handicap <- function(pool, problem) {
  if (is.null(pool[["basis"]])) {
    return(0)
  }
  n <- count_rows(problem) * problem$likelihood$n_outputs
  crowding <- pool$edf^2 / pmax(n - pool$edf, 1)
  policy$crowding_price * crowding * (pool$size > 0) +
    2 * pool$width * (pool$strategy == "relevance")
}

# A function that gives the like of any of those `bases`, learnt from the rows of a `fold` alone.
# The whole basis restricts nothing, so it stays.
basis_learner <- function(fold, bases) {
  own <- own_columns(fold)
  learn_for <- function(wanted, learn) {
    alike <- Filter(wanted, bases)
    if (length(alike) > 0) learn(alike[[1]], max(vapply(alike, count_basis_inputs, 0)))
  }
  components <- learn_for(function(basis) basis$kind == "components", function(basis, most) {
    principal_components(fold$training, basis$columns, most)
  })
  orders <- lapply(c(FALSE, TRUE), function(curved) {
    learn_for(function(basis) identical(basis$curved, curved), function(basis, most) {
      rank_columns(fold, own, curved, most - length(own))$order
    })
  })
  lasso <- learn_for(function(basis) basis$kind == "lasso", function(basis, most) {
    c(lasso_basis(fold, own, basis$penalty), basis["optimism"])
  })
  function(basis) {
    switch(basis$kind %||% "whole",
      whole = basis, lasso = lasso,
      components = leading_basis(components, ncol(basis$loadings), basis$evening),
      selection = choose_again(basis, c(own, orders[[1 + basis$curved]]))
    )
  }
}
