# Refits on inner folds. The virtual score follows one minimum, so it cannot see where the search
# would have ended without a row. Fresh starts without the row can.

# NULL where the fit is to have only the virtual score. Otherwise the rows' `groups` and `n_folds`,
# which is 0 where the virtual score is as good, and the results of refit_on_folds(). They serve
# the chosen `row` and any later committee.
run_refits <- function(problem, pool, row, progress, warm = FALSE) {
  asked <- problem$control$refits
  # These ask for the thesis's own procedure, or for no search at all. A `warm` start has had one.
  plain <- problem$select %in% c("loo", "rss") || sum(pool$size > 0) == 1 && !warm
  off <- identical(asked, 0L) || has_passed(problem$deadline)
  if (off || may_skip_refits(all(pool$size == 0) || (is.null(asked) && plain), problem)) {
    return(NULL)
  }
  part <- problem$training
  minimum <- pool_minimum(pool, row, problem$predictor)
  hidden <- pool$size[row] > 0
  groups <- problem$groups %||%
    holdout_groups(part$x, part$weights, hidden, virtual_errors(problem, minimum))
  members <- committee_rows(pool, problem, NULL)
  plan <- plan_refits(pool, c(row, members), problem)
  n_folds <- min(asked %||% plan$n_folds, max(groups))
  refits <- list(row = row, groups = groups, n_folds = if (n_folds > 1) n_folds else 0)
  results <- if (n_folds > 1) {
    refit_on_folds(problem, pool, refits, members, plan$n_starts, progress)
  }
  if (!has_passed(problem$deadline)) c(refits, results)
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

# The `n_folds`, and the `n_starts` in each, that those rows of the pool need.
plan_refits <- function(pool, rows, problem) {
  n_rows <- count_rows(problem)
  room <- n_rows / max(pool$edf[rows])
  slow <- n_rows > policy$slow_rows
  short <- !is_scouting(problem) && length(pool$size) < policy$short_search
  plan <- if (slow && room >= policy$roomy_rows) {
    policy$roomy_refits
  } else {
    n_folds <- if (short || slow) policy$few_folds else policy$folds
    list(n_folds = n_folds, n_starts = policy$starts_per_fold)
  }
  needless <- all(pool$size[rows] == 0) || room >= policy$ample_rows
  if (may_skip_refits(needless, problem)) replace(plan, "n_folds", 0) else plan
}

# For each training row: the outputs of one refit like the chosen row (`single`), the `average` of
# those and of some like the committee's members, their variances in units of the noise's, and the
# variance between the refits (`gap`). All are on the solver's scale.
refit_on_folds <- function(problem, pool, refits, members, n_starts, progress) {
  n_folds <- refits$n_folds
  folds <- sample(rep_len(seq_len(n_folds), max(refits$groups)))[refits$groups]
  others <- rep_len(members[sample.int(length(members))], n_folds * (n_starts - 1))
  models <- rbind(refits$row, matrix(others, ncol = n_folds))
  tasks <- fold_tasks(problem, pool, models, folds)
  least <- if (is_scouting(problem)) policy$rough_refit_tolerance else policy$refit_tolerance
  solver <- utils::modifyList(problem$solver, list(
    max_iterations = min(problem$control$max_iterations, policy$refit_iterations),
    tolerance = max(problem$control$tolerance, least)
  ))
  report <- progress("Refitting on folds", length(tasks))
  ends <- engine_refit_folds(tasks, solver, problem$control$threads, report, problem$deadline)
  by_fold <- lapply(seq_len(n_folds), function(k) {
    combine_refits(ends[col(models) == k], pool$loo_rmse[models[, k]])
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
    training <- merge_copies(problem_rows(problem, which(folds != k)))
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
  strategy <- pool$strategy[row]
  # A surface that was released from its decay may need it without a fold's runs.
  if (strategy == "none" && has_decay_by_order(network, problem)) {
    return(list(network = network, penalty = network_penalty("order", problem, network)))
  }
  penalty <- pool_penalty(row, pool, problem, held = c("loo", "raised"), network)
  list(network = network, penalty = replace(penalty, "decay", list(explicit_decays(pool, row))))
}

# `expected` is the Ep of each refit's model. Those stuck in a poor minimum are left out.
combine_refits <- function(ends, expected) {
  ratios <- vapply(ends, `[[`, 0, "loo_rmse") / expected
  ratios[is.na(ratios)] <- .Machine$double.xmax
  ends <- ends[ratios <= policy$stuck_ratio * min(ratios)]
  average <- mean_over(ends, function(end) end$outputs)
  spread <- mean_over(ends, function(end) rowSums((end$outputs - average)^2))
  list(
    single = ends[[1]]$outputs, average = average, single_variance = cbind(ends[[1]]$variance),
    average_variance = cbind(mean_over(ends, function(end) end$variance)),
    gap = cbind(spread * length(ends) / max(length(ends) - 1, 1))
  )
}
