# The default search scouts. Each size gets a few starts, which stop well short of their minima, and
# a committee gives the best sizes more where their minima disagree.

# Whatever is asked for by name gets whole starts.
may_scout <- function(problem, sizes, n_starts, start) {
  is.null(sizes %||% n_starts %||% start) && identical(problem$decay, "auto") &&
    problem$select == "auto" && is_held(problem) && !is_wide(problem$predictor)
}

is_scouting <- function(problem) isTRUE(problem[["scouting"]])

# The solver for the starts of a network, before any polish.
rough_solver <- function(problem, network) {
  solver <- problem$solver
  depth <- length(network_layers(network))
  if (depth == 2 && identical(problem$decay, "auto") && is_held(problem)) {
    solver$max_iterations <- min(solver$max_iterations, policy$brief_iterations)
  }
  if (is_scouting(problem)) {
    solver$tolerance <- solver$tolerance * policy$roughness[depth]
  }
  solver
}
