# The search over sizes and starts.

# Beyond a few units, one more makes too little difference to be worth its cost.
size_ladder <- c(0:6, 8L, 10L, 13L, 16L, 20L, 25L, 32L)

# An automatic search stays quick by keeping to this many parameters, and to fewer than the rows.
max_automatic_parameters <- 400

check_size <- function(size) {
  if (!is.null(size) && !are_counts(size, 0)) {
    abort_argument("size", "NULL or whole numbers of at least 0", size)
  }
  if (!is.null(size)) sort(unique(as.integer(size)))
}

automatic_sizes <- function(problem) {
  n_parameters <- vapply(
    size_ladder, function(size) count_parameters(problem_shape(problem, size)), 0
  )
  allowed <- n_parameters < count_rows(problem) * problem$n_outputs &
    n_parameters <= problem$control$max_parameters &
    (n_parameters <= max_automatic_parameters | size_ladder <= 2) &
    ncol(problem$sample$x) > 1
  size_ladder[size_ladder == 0 | allowed]
}

# More starts where they are cheap. Without a decay, many more end in a poor minimum.
default_starts <- function(problem, shape) {
  cost <- count_rows(problem) * count_parameters(shape)^2
  most <- if (identical(problem$decay, 0)) 30 else 12
  as.integer(min(most, max(6, 6 * round(2e6 / cost))))
}

# The strategies that the starts of one size take in turn. One decay per input wins where some
# inputs are irrelevant, and a shared one elsewhere, so "auto" tries both, and gives two starts
# in three to the one that leads in the pool so far.
decay_strategies <- function(problem, size, pool) {
  if (is.numeric(problem$decay)) {
    "fixed"
  } else if (problem$decay != "auto") {
    problem$decay
  } else if (size == 0 || !is.null(problem$validation)) {
    "none"
  } else if (ncol(problem$sample$x) == 2) {
    "evidence"
  } else {
    leader <- if (!is.null(pool)) {
      pool$strategy[ranked_rows(pool_table(pool, problem), problem, "auto")[1]]
    }
    c("evidence", "relevance", if (identical(leader, "relevance")) leader else "evidence")
  }
}

search_size <- function(pool, problem, size, n_starts, start, progress) {
  shape <- problem_shape(problem, size)
  strategies <- decay_strategies(problem, size, pool)
  penalties <- lapply(strategies, network_penalty, problem, shape)
  if (size == 0) {
    # A limit meant for networks should not cut the linear solution short.
    problem$solver$max_iterations <- 500L
    zeros <- matrix(0, count_parameters(shape))
    linear <- engine_descend(problem, shape, zeros, penalties)
    if (identical(problem$decay, "auto") && is_separated(summarise_decays(linear))) {
      problem$decay <- "evidence"
      return(search_size(pool, problem, size, n_starts, start, progress))
    }
    return(add_to_pool(pool, linear, size, strategies))
  }
  n_starts <- n_starts %||% if (is.null(start)) default_starts(problem, shape) else 1L
  starts <- cbind(
    if (!is.null(start)) to_standard_units(start, shape, problem$scaling),
    if (n_starts > !is.null(start)) draw_starts(problem, shape, n_starts - !is.null(start))
  )
  if (is.null(start) && is_plain_search(problem)) {
    penalties <- lapply(fading_decays, function(fading) replace(penalties[[1]], "fading", fading))
  }
  report <- progress(paste("Fitting size", size), n_starts)
  add_to_pool(pool, engine_descend(problem, shape, starts, penalties, report), size, strategies)
}

# Whether any of the last three sizes lowered the score by 1%. One unit more may be useless until
# another joins it, as in an interaction.
still_paying <- function(table, problem) {
  # The training error always falls, so it cannot say when to stop. "auto" goes on for as long as a
  # committee would gain.
  rule <- if (problem$select %in% c("auto", "rss")) "average" else problem$select
  scores <- selection_scores(table, rule, problem)
  best <- tapply(replace(scores, table$status != "ok", Inf), table$size, min)
  length(best) < 5 || min(utils::tail(best, 3)) < min(utils::head(best, -3)) - 0.01
}

search_ladder <- function(problem, sizes, n_starts, start, progress) {
  pool <- NULL
  for (size in sizes %||% automatic_sizes(problem)) {
    pool <- search_size(pool, problem, size, n_starts, start, progress)
    exact <- any(pool$loss <= problem$solver$negligible_loss, na.rm = TRUE)
    if (is.null(sizes) && (exact || !still_paying(pool_table(pool, problem), problem))) {
      break
    }
  }
  pool
}

# Returns the pool, the chosen `row`, and whether its size is the largest that was allowed.
# `choose_size`, if given, is a function of the sizes that were tried.
search_networks <- function(problem, sizes, n_starts, start, choose_size = NULL) {
  progress <- progress_bar(problem$control$progress)
  allowed <- sizes %||% automatic_sizes(problem)
  screening <- is.null(n_starts %||% start) &&
    any(allowed > 0) &&
    !is.null(subsample_rows(count_rows(problem)))
  pool <- if (screening) {
    search_subsample(problem, sizes, progress)
  } else {
    search_ladder(problem, sizes, n_starts, start, progress)
  }
  resampling <- if (!is.null(choose_size)) choose_size(unique(pool$size))
  search <- choose_and_polish(
    pool, problem, resampling$size[resampling$chosen], progress("Polishing", 1)
  )
  search$resampling <- resampling
  search$at_limit <- length(allowed) > 1 && search$pool$size[search$row] == max(allowed)
  search
}
