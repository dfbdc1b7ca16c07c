# The default search scouts. Each size gets a few starts, which stop well short of their minima, and
# the best sizes get more only where the best minima disagree.

# Whatever is asked for by name gets whole starts. So does a design, where they cost very little.
may_scout <- function(problem, sizes, n_starts, start) {
  is.null(sizes %||% n_starts %||% start) && identical(problem$decay, "auto") &&
    problem$select == "auto" && is_held(problem) && !is_design(problem) &&
    !is_wide(problem$predictor)
}

is_scouting <- function(problem) isTRUE(problem[["scouting"]])

# Each further class costs an iteration more than its parameters show.
count_scouts <- function(problem, network) {
  cost <- iteration_cost(problem, network) * network$n_outputs
  usual <- policy$scouts[length(network_layers(network))]
  if (cost > policy$dear_iteration) {
    return(policy$dear_scouts)
  }
  if (cost < policy$cheap_iteration) 2L * usual else usual
}

# The solver for the starts of a network, before any polish.
rough_solver <- function(problem, network) {
  solver <- problem$solver
  depth <- length(network_layers(network))
  if (depth == 2 && identical(problem$decay, "auto") && is_held(problem)) {
    solver$max_iterations <- min(solver$max_iterations, policy$depth_iterations)
  }
  if (is_scouting(problem)) {
    solver$tolerance <- solver$tolerance * policy$roughness[depth]
  }
  solver
}

# With many rows the decay hardly moves a prediction. Tuned on during the polish, it falls as the
# weights grow, and they follow each other down a valley that may have no end.
keeps_scouted_decay <- function(problem) {
  is_scouting(problem) && count_rows(problem) > policy$tuning_rows
}

# An average of m minima errs by their mean squared gap over m, and the best of more starts is
# better by about as much. So the further starts, which go the whole way, grow with that gap.
reinforce <- function(pool, problem, progress) {
  rows <- utils::head(ranked_rows(pool, problem, "average"), policy$leaders)
  agreeing <- count_rows(problem) > policy$depth_rows || fits_exactly(pool, problem)
  if (agreeing || !isTRUE(pool$size[rows[1]] > 0)) {
    return(pool)
  }
  batches <- floor(mean(rival_gaps(pool, rows, problem)) / policy$gap_per_batch)
  rows <- utils::head(rows[pool$size[rows] > 0], min(batches, policy$most_batches))
  whole <- replace(problem, "scouting", FALSE)
  for (alike in by_shape(pool, rows)) {
    network <- pool_predictor(pool, alike[1], problem$predictor)
    n_starts <- length(alike) * count_scouts(problem, network)
    pool <- search_size(pool, whole, network, n_starts, NULL, progress)
  }
  pool
}
