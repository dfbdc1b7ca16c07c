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
# again until it falls on a polished one. A raised decay is meant to move them. `layers`, if given,
# are the only ones in the running.
choose_and_polish <- function(pool, problem, layers = NULL, report = NULL) {
  repeat {
    running <- pool
    running$status[which(pool$size != layers[1] | pool$second != sum(layers[-1]))] <- "failed"
    row <- best_row(running, problem)
    pool <- polish_row(raise_decay(pool, running, row, problem), row, problem, report)
    kept <- pool$strategy[row] == "raised" && pool$status[row] == "ok"
    if (kept || pool$iterations[row] == running$iterations[row]) {
      return(list(pool = pool, members = row))
    }
  }
}

# The evidence sees one minimum. Where the rivals disagree there is variance that it missed, and a
# network that is to predict alone does better with a stronger decay. Polishing then applies it.
raise_decay <- function(pool, running, row, problem) {
  movable <- !pool$polished[row] && pool$iterations[row] < problem$control$max_iterations
  # Rivals in other bases differ for other reasons.
  if (identical(problem$decay, "auto") && problem$select == "auto" && movable &&
        !is_wide(problem$predictor)) {
    factor <- 1 + policy$raise_rate * rival_gap(pool, rival_rows(running, problem), problem)
    # A raised decay is held. With many rows a tuned one would fall as the weights grow, and the two
    # would follow each other down a valley that may have no end.
    if (factor >= policy$least_raise || count_rows(problem) > policy$many_rows) {
      pool$decays[[row]] <- factor * pool$decays[[row]]
      pool$strategy[row] <- "raised"
    }
  }
  pool
}
