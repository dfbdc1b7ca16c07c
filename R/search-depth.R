# The search for a second hidden layer.

# It needs rows to carry it, inputs to combine, and a first layer that has clearly beaten the linear
# model. Under signs one layer can make few shapes, and two are safe on any data. A rule or a
# regulariser that was asked for by name keeps to one layer.
may_deepen <- function(pool, problem) {
  network <- problem$predictor
  open <- identical(problem$decay, "auto") && problem$select == "auto" &&
    is.null(problem$validation %||% problem$curvature) && network$n_outputs == 1 &&
    !is_wide(network) && !fits_exactly(pool, problem)
  scores <- standing_scores(pool, problem)
  bent <- isTRUE(min(scores) < scores[1] - policy$depth_need)
  open && (is_monotone(network) || (bent && network$n_columns > 2 && !is_design(problem)))
}

# Larger pairs of layers are tried for as long as each beats the smaller ones.
search_depth <- function(pool, problem, n_starts, progress) {
  best <- Inf
  for (layers in if (may_deepen(pool, problem)) policy$depth_ladder) {
    network <- with_size(problem$predictor, layers)
    if (!is_affordable(network, problem)) {
      break
    }
    pool <- search_size(pool, problem, network, n_starts, NULL, progress)
    latest <- min(standing_scores(pool, problem)[is_deep(pool)], Inf)
    if (!isTRUE(latest < best - policy$depth_gain)) {
      break
    }
    best <- latest
  }
  pool
}

# Times edf / N, for each row of the pool. Signs halve the room of a weight, so its prior is twice
# as dense, and they leave two layers little to overfit with.
depth_handicaps <- function(pool, problem, alone) {
  if (is_monotone(problem$predictor)) {
    -policy$monotone_credit
  } else if (alone) {
    policy$depth_handicap * is_deep(pool) +
      policy$erratic_handicap * pool$strategy %in% c("unit", "weight")
  } else {
    policy$crowd_handicap * any(is_deep(pool)) * min(policy$crowd_rows / count_rows(problem), 1)^2
  }
}

# With many rows, two layers take minutes to polish, and one wide layer is mostly as good.
is_slow_in_depth <- function(problem) {
  count_rows(problem) > policy$depth_rows && !is_monotone(problem$predictor)
}

# What each row of the pool pays for that, to be chosen alone.
depth_prices <- function(pool, problem) {
  policy$depth_price * (is_deep(pool) & is_scouting(problem) & is_slow_in_depth(problem))
}

# Whether two layers are the best even for a model that is to predict alone, so that a wide single
# layer is not worth a try.
depth_leads <- function(pool, problem) {
  !is_slow_in_depth(problem) && isTRUE(is_deep(pool)[ranked_rows(pool, problem, "auto")[1]])
}
