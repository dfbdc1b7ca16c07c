# The whole search of a network: the pool, the choice, and the refits.

# Returns the `pool`, its chosen row as `members`, whether its size is `at_limit`, the `family`, the
# `refits` and whether it `timed_out`. `choose_size` is a function of the layers that were tried.
search_networks <- function(problem, sizes, n_starts, start, choose_size) {
  progress <- progress_bar(problem$control$progress)
  last_moment <- problem[["deadline"]]
  asked <- sizes
  sizes <- if (is.null(start)) sizes_in_time(problem, asked) else asked
  problem$deadline <- part_deadline(last_moment, 1 - policy$polishing_time)
  problem$scouting <- may_scout(problem, sizes, n_starts, start)
  problem <- with_isolated_rows(problem)
  release_temporaries(problem$training$x)
  merged <- merge_copies(problem)
  pool <- fill_pool(merged, sizes, n_starts, start, progress)
  tried <- tried_layers(pool)
  resampling <- if (!has_passed(problem$deadline)) choose_size(tried)
  merged$deadline <- last_moment
  chosen <- unlist(tried[resampling$chosen])
  search <- choose_and_polish(pool, merged, chosen, progress("Polishing", 1))
  search <- settle_nuisance(search, replace(problem, "deadline", list(merged$deadline)))
  # Grades show their separation only once the thresholds are free to part.
  if (identical(problem$decay, "auto") && search$pool$separated[search$members]) {
    problem[c("decay", "deadline")] <- list("evidence", last_moment)
    return(search_networks(problem, asked, n_starts, start, choose_size))
  }
  problem <- with_family(problem, search$family)
  # The refits tune their own decays, so they follow the start as it was before any raise.
  refits <- run_refits(problem, pool, search$members, progress, warm = !is.null(start))
  shortened <- !identical(sizes, asked)
  c(search, list(
    resampling = resampling, at_limit = is_at_limit(search, problem, sizes), refits = refits,
    timed_out = if (shortened || has_passed(problem$deadline) && is.null(refits)) TRUE
  ))
}

fill_pool <- function(problem, sizes, n_starts, start, progress) {
  many_rows <- count_rows(problem) >= max(policy$screening_rows) &&
    any(unlist(sizes %||% automatic_sizes(problem)) > 0)
  if (is_wide(problem$predictor)) {
    search_bases(problem, sizes, n_starts, start, progress)
  } else if (many_rows && is.null(n_starts %||% start)) {
    search_by_screening(problem, sizes, progress)
  } else {
    search_ladder(problem, sizes, n_starts, start, progress)
  }
}

# The diagnostics of a minimum cannot be cut short, so a size is tried only if they would end within
# the time left. Where none of the `sizes` would, the largest that would stands in.
sizes_in_time <- function(problem, sizes) {
  if (is.null(problem[["deadline"]]) || is.null(sizes) || is_wide(problem$predictor)) {
    return(sizes)
  }
  in_time <- function(layers) is_in_time(with_size(problem$predictor, layers), problem)
  timely <- Filter(in_time, sizes)
  if (length(timely) > 0) timely else max(Filter(in_time, policy$size_ladder))
}

is_in_time <- function(network, problem) {
  operations <- tangent_operations(count_rows(problem), count_parameters(network))
  network$size == 0 || 2 * operations < policy$diagnostic_pace * seconds_left(problem[["deadline"]])
}

# Whether the chosen layers are the largest of several that were allowed.
is_at_limit <- function(search, problem, sizes) {
  basis <- pool_basis(search$members, search$pool, problem$predictor)
  allowed <- sizes %||% automatic_sizes(problem_in_basis(problem, basis))
  largest <- allowed[[length(allowed)]]
  length(allowed) > 1 && identical(pool_layers(search$members, search$pool), largest)
}
