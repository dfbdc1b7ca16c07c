# What a committee adds to the search for one network: a second layer, further starts where the best
# minima disagree, and refits like its own members.

# Returns the `pool`, the `members`, their `refits` and whether it `timed_out`. `specification` is
# that of the first search, and `n` is as in committee(). A pool that is `complete` has served a
# committee before.
search_committee <- function(pool, problem, specification, n, complete) {
  progress <- progress_bar(problem$control$progress)
  asked <- .subset(specification, c("size", "n_starts", "start"))
  problem$scouting <- may_scout(problem, asked$size, asked$n_starts, asked$start)
  problem$averaging <- TRUE
  if (!complete && is.null(asked$size %||% asked$start)) {
    problem <- with_isolated_rows(problem)
    if (!needs_depth(problem)) {
      pool <- search_depth(pool, problem, asked$n_starts, progress)
    }
    if (is_scouting(problem)) {
      pool <- reinforce(pool, problem, progress)
    }
  }
  members <- committee_rows(pool, problem, n)
  refits <- run_refits(problem, pool, members, progress, TRUE, !is.null(asked$start))
  list(
    pool = pool, members = members, refits = refits,
    timed_out = if (has_passed(problem$deadline) && is.null(refits)) TRUE
  )
}

# An average of m minima errs by their mean squared gap over m, and the best of more starts is
# better by about as much. So the further starts grow with that gap.
reinforce <- function(pool, problem, progress) {
  rows <- utils::head(ranked_rows(pool, problem, "auto"), policy$most_rivals)
  agreeing <- count_rows(problem) > thresholds$sample_rows || fits_exactly(pool, problem)
  if (agreeing || !isTRUE(pool$size[rows[1]] > 0)) {
    return(pool)
  }
  batches <- floor(rival_gap(pool, rows, problem) / policy$gap_per_batch)
  rows <- utils::head(rows[pool$size[rows] > 0], min(batches, policy$most_batches))
  for (alike in by_shape(pool, rows)) {
    network <- pool_predictor(pool, alike[1], problem$predictor)
    n_starts <- length(alike) * default_starts(problem, network)
    pool <- search_size(pool, problem, network, n_starts, NULL, progress)
  }
  pool
}
