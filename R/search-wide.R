# The search where bases compete. Each is searched as ordinary data are, and their pools are joined.

search_bases <- function(problem, sizes, n_starts, start, progress) {
  search <- function(basis, sizes) {
    search_ladder(problem_in_basis(problem, basis), sizes, n_starts, start, progress)
  }
  bases <- problem$predictor$wide$bases
  if (!chooses_basis(problem$predictor)) {
    return(search(bases[[1]], sizes))
  }
  hidden <- Filter(function(layers) layers[1] > 0, sizes)
  pool <- if (is.null(sizes) || length(hidden) < length(sizes)) search_planes(problem)
  growing <- is.null(sizes) && !fits_exactly(pool, problem) && !has_passed(problem$deadline)
  if (length(hidden) > 0 || growing) {
    pool <- Reduce(join_pools, search_units(problem, hidden, search), pool)
  }
  replace(pool, "start", list(stats::ave(pool$start, layer_keys(pool), FUN = seq_along)))
}

problem_in_basis <- function(problem, basis) {
  problem$predictor <- in_basis(problem$predictor, basis)
  problem
}

# The linear model in each basis.
search_planes <- function(problem) {
  bases <- Filter(function(basis) !isTRUE(basis$curved), problem$predictor$wide$bases)
  pools <- lapply(bases, function(basis) {
    network <- in_basis(problem$predictor, basis)
    strategy <- decay_strategies(problem, network)
    solve <- if (strategy == "evidence") solve_briefly else solve_linear
    add_to_pool(NULL, solve(problem, network, strategy), problem, network, strategy)
  })
  price_lasso(Reduce(join_pools, pools), problem)
}

# As solve_linear(), but the decay is held once it has roughly settled.
solve_briefly <- function(problem, network, strategy) {
  penalty <- network_penalty(strategy, problem, network)
  first <- possible_start(problem, network, 0 * penalty$decay)
  problem$solver$max_iterations <- policy$brief_iterations
  tuned <- engine_descend(problem, network, cbind(first), list(penalty))
  problem$solver$max_iterations <- policy$linear_iterations
  engine_descend(problem, network, cbind(tuned$theta[[1]]), list(fixed_penalty(tuned$decays[[1]])))
}

# A list of pools with hidden units, of those `sizes` or of any. One size is tried in every basis,
# and the others only in the best of each kind. Where the rows can carry them, the columns
# themselves compete too.
search_units <- function(problem, sizes, search) {
  trial <- if (length(sizes) > 0) sizes[ceiling(length(sizes) / 2)] else policy$least_size
  bases <- Filter(function(basis) {
    isTRUE(basis$curved) || identical(basis$evening, policy$evening)
  }, problem$predictor$wide$bases)
  kinds <- vapply(bases, `[[`, "", "kind")
  tried <- !duplicated(kinds) | vapply(bases, function(basis) {
    is_affordable(with_size(in_basis(problem$predictor, basis), trial[[1]]), problem)
  }, NA)
  pools <- lapply(bases[tried], search, trial)
  scores <- vapply(pools, function(pool) {
    min(selection_scores(pool, "auto", problem)[eligible_rows(pool)], Inf)
  }, 0)
  ranked <- order(scores)
  leads <- !duplicated(kinds[tried][ranked]) & scores[ranked] <= min(scores) + policy$basis_margin
  few <- problem$predictor$n_columns < policy$plain_columns * count_rows(problem)
  further <- c(if (length(sizes) != 1) bases[tried][ranked[leads]], if (few) list(NULL))
  c(pools, lapply(further, function(basis) {
    left <- if (is.null(basis)) sizes else setdiff(sizes, trial)
    pool <- search(basis, if (length(sizes) > 0) left)
    lapply(pool, `[`, pool$size > 0)
  }))
}

# The evidence means nothing in a basis that was scaled to suit the response. So the lasso takes
# that of the best model among the others that choose or shrink columns, moved by the gap between
# their errors on new rows.
price_lasso <- function(pool, problem) {
  kinds <- vapply(problem$predictor$wide$bases, `[[`, "", "kind")[pool$basis]
  lasso <- kinds == "lasso"
  peers <- which(kinds %in% c("whole", "selection"))
  peer <- peers[which.min(selection_scores(pool, "auto", problem)[peers])]
  scores <- function(rule) selection_scores(pool, rule, problem)
  gaps <- count_rows(problem) * (scores("loo") - scores("evidence"))
  cost <- gaps[lasso] - gaps[peer]
  pool$cost[lasso] <- if (isTRUE(is.finite(cost))) cost else 0
  pool
}

# Those `models`, each a `network` and a `penalty`, as a `fold` refits them. The first stands for
# the chosen row. If that is linear it won among many that are much alike, partly by luck, so the
# fold makes the whole choice again.
fold_models <- function(fold, models) {
  if (!chooses_basis(fold$predictor)) {
    return(models)
  }
  networks <- lapply(models, `[[`, "network")
  afresh <- networks[[1]]$size == 0
  others <- if (afresh) Filter(function(basis) basis$kind != "selection", fold$predictor$wide$bases)
  inherited <- seq_along(models) > afresh
  needed <- Filter(length, lapply(networks[inherited], `[[`, "basis"))
  learn_again <- basis_learner(fold, c(others, needed))
  models[inherited] <- lapply(models[inherited], function(model) {
    network <- in_basis(model$network, learn_again(model$network[["basis"]]))
    # A fold's lasso has its own number of columns.
    is_lasso <- identical(network[["basis"]]$kind, "lasso")
    penalty <- if (is_lasso) network_penalty("evidence", fold, network) else model$penalty
    list(network = network, penalty = penalty)
  })
  if (afresh) {
    bases <- c(lapply(others, learn_again), selection_bases(fold, own_columns(fold), FALSE))
    fold$predictor$wide$bases <- number_bases(bases)
    planes <- search_planes(fold)
    row <- best_row(planes, fold)
    models[[1]] <- list(
      network = pool_predictor(planes, row, fold$predictor),
      penalty = fixed_penalty(planes$decays[[row]])
    )
  }
  models
}
