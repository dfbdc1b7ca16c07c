# The search for a second hidden layer. Its minima differ more than those of one layer, so on few
# rows it serves a committee, and not a network that predicts alone.

# Whether one network needs it: under signs one layer can make few shapes, and many rows can
# determine two.
needs_depth <- function(problem) {
  is_monotone(problem$predictor) || count_rows(problem) > policy$many_rows
}

# It needs inputs to combine, and a first layer that has clearly beaten the linear model. A rule or
# a regulariser that was asked for by name keeps to one layer.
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
    if (!isTRUE(latest < best - policy$least_gain)) {
      break
    }
    best <- latest
  }
  pool
}
