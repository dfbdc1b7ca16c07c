# Refits on inner folds. The virtual score follows one minimum, so it cannot see where the search
# would have ended without a row. Fresh starts without the row can.

# NULL where the fit is to have only the virtual score. Otherwise the rows' `groups` and `n_folds`,
# which is 0 where the virtual score is as good, and the results of refit_on_folds(). `rows` are the
# members, which are to be `averaged` or else predict alone.
run_refits <- function(problem, pool, rows, progress, averaged = FALSE, warm = FALSE) {
  asked <- problem$control$refits
  # These ask for the thesis's own procedure, or for no search at all. A `warm` start has had one.
  plain <- problem$select %in% c("loo", "rss") || sum(pool$size > 0) == 1 && !warm
  off <- identical(asked, 0L) || has_passed(problem$deadline)
  if (off || may_skip_refits(all(pool$size == 0) || (is.null(asked) && plain), problem)) {
    return(NULL)
  }
  part <- problem$training
  minimum <- pool_minimum(pool, rows[1], problem$predictor)
  groups <- problem$groups %||%
    holdout_groups(part$x, part$weights, any(pool$size[rows] > 0), virtual_errors(problem, minimum))
  n_folds <- min(asked %||% count_folds(pool, rows, problem), max(groups))
  needless <- n_folds < 2 || may_skip_refits(all(pool$size[rows] == 0), problem)
  results <- if (!needless) {
    folds <- assign_folds(length(groups), n_folds, groups = groups)
    models <- refit_rows(pool, problem, rows, averaged, n_folds)
    refit_on_folds(problem, pool, models, folds, averaged, progress)
  }
  if (!has_passed(problem$deadline)) {
    c(list(groups = groups, n_folds = if (needless) 0 else n_folds), results)
  }
}

# The rows of the pool whose like each fold refits, a column for each fold. A network that predicts
# alone comes first, and its rivals show how far starts differ.
refit_rows <- function(pool, problem, rows, averaged, n_folds) {
  others <- if (averaged) rows else rival_rows(pool, problem)
  count <- n_folds * (policy$starts_per_fold - !averaged)
  others <- rep_len(others[sample.int(length(others))], count)
  rbind(if (!averaged) rows, matrix(others, ncol = n_folds))
}

# However `needless` they seem, only refits can see what a choice of basis owes to luck.
may_skip_refits <- function(needless, problem) needless && !chooses_basis(problem$predictor)

# On the solver's scale. They are 0 unless the noise is plain: classes and counts repeat by chance.
virtual_errors <- function(problem, minimum) {
  part <- problem$training
  if (!problem$likelihood$plain) {
    return(0 * part$weights)
  }
  residuals <- part$y - engine_predict(minimum$predictor, part$x, minimum$theta)
  engine_leave_one_out(residuals, engine_tangent(problem, minimum, FALSE)$leverages)$residuals
}

# The folds that those rows of the pool need.
count_folds <- function(pool, rows, problem) {
  n_rows <- count_rows(problem)
  if (may_skip_refits(n_rows >= policy$ample_rows * max(pool$edf[rows]), problem)) {
    return(0)
  }
  policy$folds %/% (1 + (n_rows > policy$many_rows))
}

# For each training row, the held-out `outputs`, their `variance` in units of the noise's, the
# `average` of its fold's refits, and the variance between those (`gap`). All are on the solver's
# scale. `models` is from refit_rows().
refit_on_folds <- function(problem, pool, models, folds, averaged, progress) {
  tasks <- fold_tasks(problem, pool, models, folds)
  solver <- utils::modifyList(problem$solver, list(
    max_iterations = min(problem$control$max_iterations, policy$brief_iterations),
    tolerance = problem$control$tolerance * max(policy$roughness)
  ))
  report <- progress("Refitting on folds", length(tasks))
  ends <- engine_refit_folds(tasks, solver, problem$control$threads, report, problem$deadline)
  by_fold <- lapply(seq_len(ncol(models)), function(k) {
    combine_refits(ends[col(models) == k], pool$loo_rmse[models[, k]], averaged)
  })
  lapply(do.call(Map, c(rbind, by_fold)), function(values) {
    drop_column(values[order(order(folds)), , drop = FALSE])
  })
}

# A fresh start for each of `models`, which are rows of the pool with a column for each fold. It has
# that row's size, and its decays set out from that row's. Its weights would leak the test rows,
# and so would its basis.
fold_tasks <- function(problem, pool, models, folds) {
  rows <- unique(c(models))
  networks <- vector("list", length(rows))
  starts <- vector("list", length(models))
  for (alike in by_shape(pool, rows)) {
    network <- pool_predictor(pool, alike[1], problem$predictor)
    networks[match(alike, rows)] <- list(network)
    places <- which(models %in% alike)
    if (is_blind_start(problem, network)) {
      starts[places] <- asplit(draw_starts(problem, network, length(places)), 2)
    }
  }
  templates <- Map(refit_model, rows, networks, MoreArgs = list(pool = pool, problem = problem))
  unlist(recursive = FALSE, lapply(seq_len(ncol(models)), function(k) {
    apart <- rows_apart(folds == k, problem$training[["clock"]])
    training <- merge_copies(problem_rows(problem, apart))
    x <- problem$training$x[folds == k, , drop = FALSE]
    own <- fold_models(training, templates[match(models[, k], rows)])
    Map(own, starts[col(models) == k], f = function(model, start) {
      network <- model$network
      start <- start %||%
        if (network$size > 0) draw_starts(training, network, 1) else 0 * model$penalty$decay
      list(problem = training, predictor = network, start = start, penalty = model$penalty, x = x)
    })
  }))
}

# Whether a start can be drawn from all the rows, since it owes nothing to their responses.
is_blind_start <- function(problem, network) {
  network$size > 0 && network$form != "peak" && !is_plain_search(problem) && !is_wide(network)
}

# A row's `network`, and the `penalty` from which its refits set out.
refit_model <- function(row, network, pool, problem) {
  penalty <- pool_penalty(row, pool, problem, held = c("loo", "raised"), network)
  penalty$decay <- explicit_decays(take_minimum(row, pool))
  list(network = network, penalty = penalty)
}

# `expected` is the Ep of each refit's model. Those stuck in a poor minimum are left out.
combine_refits <- function(ends, expected, averaged) {
  ratios <- vapply(ends, `[[`, 0, "loo_rmse") / expected
  ratios[is.na(ratios)] <- .Machine$double.xmax
  ends <- ends[ratios <= policy$stuck_ratio * min(ratios)]
  average <- mean_over(ends, function(end) end$outputs)
  spread <- mean_over(ends, function(end) rowSums((end$outputs - average)^2))
  own <- if (averaged) ends else ends[1]
  list(
    outputs = mean_over(own, function(end) end$outputs), average = average,
    variance = cbind(mean_over(own, function(end) end$variance)),
    gap = cbind(spread * length(ends) / max(length(ends) - 1, 1))
  )
}
