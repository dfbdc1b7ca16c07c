# Choosing one minimum from the pool.

# The row with the best score. Monari and Dreyfus take the largest mu among the minima with nearly
# the smallest Ep.
best_row <- function(pool, problem) {
  rows <- eligible_rows(pool)
  if (length(rows) == 0) {
    levnet_abort("all_failed", c(
      "Every start failed: the network or its gradient was not finite.",
      i = "Check {.arg start}, and leave {.code scale = TRUE} in {.fn levnet_control}."
    ))
  }
  scores <- selection_scores(pool, problem$select, problem)[rows]
  if (problem$select == "loo") {
    tied <- rows[scores <= min(scores) + 2 * log1p(policy$loo_tie_share)]
    return(tied[which.max(pool$mu[tied])])
  }
  rows[which.min(scores)]
}

# Polishing moves a minimum's scores, and may reveal that it is degenerate, so the choice is made
# again until it falls on a polished one. The most typical minimum need only stay acceptable.
# `layers`, if given, are the only ones in the running.
choose_and_polish <- function(pool, problem, layers = NULL, report = NULL) {
  by_consensus <- problem$select == "auto" && is.null(problem$validation)
  repeat {
    running <- pool
    running$status[which(pool$size != layers[1] | pool$second != sum(layers[-1]))] <- "failed"
    row <- best_row(running, problem)
    if (by_consensus) {
      row <- typical_row(running, problem)
      pool <- raise_decay(pool, running, row, problem)
    }
    pool <- polish_row(pool, row, problem, report)
    kept <- pool$strategy[row] == "raised" || (by_consensus && is_still_fit(pool, row, problem))
    if (kept || pool$iterations[row] == running$iterations[row]) {
      return(list(pool = pool, members = row))
    }
  }
}

# Few runs let a minimum drift far while it is polished, so there it must stay among the rivals.
is_still_fit <- function(pool, row, problem) {
  pool$status[row] == "ok" && (!is_design(problem) || row %in% rival_rows(pool, problem))
}

# Among many minima, the one that scores best is partly the one that overfits best, so "auto" takes
# the rival nearest to an average. Where they agree, the score decides. A linear model that scores
# best needs no such caution.
typical_row <- function(pool, problem) {
  rows <- rival_rows(pool, problem)
  if (length(rows) == 1 || pool$size[rows[1]] == 0) {
    return(rows[1])
  }
  scores <- selection_scores(pool, "auto", problem)
  if (is_design(problem)) {
    # On few runs many starts end at one minimum, which would be its own average.
    rows <- distinct_rivals(pool, problem, policy$design_margin)
    shares <- evidence_shares(scores[rows], problem)^fewness(problem)
    gaps <- rival_gaps(pool, rows, problem, shares)
  } else if (is_wide(problem$predictor)) {
    # A committee of other bases is a poor guide to the best in one.
    gaps <- rival_gaps(pool, rows, problem)
  } else if (is_undisputed(pool, rows, problem)) {
    return(rows[1])
  } else {
    gaps <- committee_gaps(pool, rows, problem)
  }
  rows[which.min(scores[rows] + policy$typicality * gaps)]
}

# Whether the best of the rivals in `rows` leads by the committee's score too, and several starts
# have reached it. Then its lead is no luck, and larger networks would only outvote it.
is_undisputed <- function(pool, rows, problem) {
  leader <- ranked_rows(pool, problem, "average")[1]
  predictions <- probe_predictions(pool, c(leader, rows), problem, beside_rows(problem))
  alike <- colMeans((predictions - predictions[, 2])^2) <= least_gap(pool, rows, problem)
  isTRUE(alike[1] && sum(alike[-1]) >= policy$confirming_starts)
}

# The evidence sees one minimum. Where the rivals disagree there is variance that it missed, and a
# network that is to predict alone does better with a stronger decay. Polishing then applies it.
raise_decay <- function(pool, running, row, problem) {
  movable <- !pool$polished[row] && pool$iterations[row] < problem$control$max_iterations
  # Rivals in other bases differ for other reasons.
  if (!identical(problem$decay, "auto") || !movable || is_wide(problem$predictor)) {
    return(pool)
  }
  rate <- if (is_scouting(problem)) policy$rough_raise_rate else policy$raise_rate
  factor <- 1 + rate * mean(rival_gaps(pool, rival_rows(running, problem), problem))
  if (factor >= policy$least_raise) {
    pool$decays[[row]] <- factor * pool$decays[[row]]
    pool$strategy[row] <- "raised"
  }
  pool
}
