# The search over sizes and starts.

# Without a decay they keep to fewer parameters than rows.
automatic_sizes <- function(problem) {
  sizes <- policy$size_ladder
  allowed <- vapply(sizes, function(size) {
    is_affordable(with_size(problem$predictor, size), problem, size <= policy$always_tried)
  }, NA)
  sizes[sizes == 0 | (allowed & problem$predictor$n_columns > 1)]
}

is_affordable <- function(network, problem, however_wide = FALSE) {
  count <- count_parameters(network)
  held <- !identical(problem$decay, 0) && is.null(problem$validation)
  per_row <- network$n_outputs * if (held) policy$parameters_per_row else 1
  count < per_row * count_rows(problem) && count <= problem$control$max_parameters &&
    (however_wide || count <= policy$most_parameters)
}

# The lowest minimum from any of the starts that the likelihood needs.
solve_linear <- function(problem, network, strategy) {
  problem$solver$max_iterations <- policy$linear_iterations
  penalty <- network_penalty(strategy, problem, network)
  first <- possible_start(problem, network, numeric(count_parameters(network)))
  starts <- do.call(cbind, c(list(first), warm_starts(problem$likelihood, problem, network, first)))
  ends <- engine_descend(problem, network, starts, list(penalty))
  lapply(ends, `[`, order(ends$loss)[1])
}

search_linear <- function(pool, problem, network) {
  strategy <- decay_strategies(problem, network, pool)
  grown <- add_to_pool(pool, solve_linear(problem, network, strategy), problem, network, strategy)
  if (identical(problem$decay, "auto") && utils::tail(grown$separated, 1)) {
    return(search_linear(pool, replace(problem, "decay", "evidence"), network))
  }
  if (strategy == "order") release_surface(grown, problem, network) else grown
}

search_size <- function(pool, problem, network, n_starts, start, progress) {
  if (network$size == 0) {
    return(search_linear(pool, problem, network))
  }
  strategies <- decay_strategies(problem, network, pool)
  penalties <- lapply(strategies, network_penalty, problem, network)
  n_starts <- n_starts %||% if (is.null(start)) default_starts(problem, network) else 1L
  starts <- cbind(
    if (!is.null(start)) {
      enter_basis(network, to_standard_units(in_columns(network), start, problem$scaling))
    },
    if (n_starts > !is.null(start)) draw_starts(problem, network, n_starts - !is.null(start))
  )
  if (is.null(start) && is_plain_search(problem)) {
    penalties <- lapply(policy$fading_decays, replace, x = penalties[[1]], list = "fading")
  }
  report <- progress(paste("Fitting size", describe_layers(network_layers(network))), n_starts)
  batch <- engine_descend(problem, network, starts, penalties, report)
  add_to_pool(pool, batch, problem, network, strategies)
}

# Whether any of the latest sizes lowered the score enough.
still_paying <- function(pool, problem) {
  # The training error always falls, so it cannot say when to stop. "auto" goes on for as long as a
  # committee would gain.
  rule <- if (problem$select %in% c("auto", "rss")) "average" else problem$select
  scores <- selection_scores(pool, rule, problem)
  best <- tapply(replace(scores, pool$status != "ok", Inf), pool$size, min)
  latest <- seq_along(best) > length(best) - policy$patience
  length(best) < policy$least_sizes || min(best[latest]) < min(best[!latest]) - policy$least_gain
}

search_ladder <- function(problem, sizes, n_starts, start, progress) {
  pool <- NULL
  for (size in sizes %||% automatic_sizes(problem)) {
    network <- with_size(problem$predictor, size)
    pool <- search_size(pool, problem, network, n_starts, start, progress)
    exact <- any(pool$rss <= exact_rss(problem), na.rm = TRUE)
    if (is.null(sizes) && (exact || !still_paying(pool, problem))) {
      break
    }
  }
  if (is.null(start)) search_surfaces(pool, problem, sizes, n_starts, progress) else pool
}

# Returns the `pool`, its chosen row as `members`, whether its size is `at_limit`, the `family` and
# `refits`. `choose_size`, if given, is a function of the layers that were tried.
search_networks <- function(problem, sizes, n_starts, start, choose_size = NULL) {
  progress <- progress_bar(problem$control$progress)
  problem <- with_isolated_rows(problem)
  release_temporaries(problem$training$x)
  many_rows <- count_rows(problem) >= policy$screening_from &&
    any(unlist(sizes %||% automatic_sizes(problem)) > 0)
  merged <- merge_copies(problem)
  pool <- if (is_wide(problem$predictor)) {
    search_bases(merged, sizes, n_starts, start, progress)
  } else if (many_rows && is.null(n_starts %||% start)) {
    search_by_screening(problem, sizes, progress)
  } else {
    search_ladder(problem, sizes, n_starts, start, progress)
  }
  tried <- tried_layers(pool)
  resampling <- if (!is.null(choose_size)) choose_size(tried)
  chosen <- unlist(tried[resampling$chosen])
  search <- choose_and_polish(pool, merged, chosen, progress("Polishing", 1))
  search <- settle_nuisance(search, problem)
  problem <- with_family(problem, search$family)
  basis <- pool_basis(search$members, search$pool, problem$predictor)
  allowed <- sizes %||% automatic_sizes(problem_in_basis(problem, basis))
  largest <- allowed[[length(allowed)]]
  at_limit <- length(allowed) > 1 && identical(pool_layers(search$members, search$pool), largest)
  refits <- run_refits(problem, search$pool, search$members, progress)
  c(search, list(resampling = resampling, at_limit = at_limit, refits = refits))
}
