# The search over sizes and starts.

# Without a decay they keep to fewer parameters than rows.
automatic_sizes <- function(problem) {
  sizes <- policy$size_ladder
  allowed <- vapply(sizes, function(size) {
    is_affordable(with_size(problem$predictor, size), problem, size <= policy$least_size)
  }, NA)
  sizes <- sizes[sizes == 0 | (allowed & problem$predictor$n_columns > 1)]
  least <- if (is_monotone(problem$predictor) && is_held(problem)) policy$least_monotone_size else 0
  sizes[sizes == 0 | sizes >= min(least, max(sizes))]
}

# Whether a decay holds the spare parameters.
is_held <- function(problem) !identical(problem$decay, 0) && is.null(problem$validation)

is_affordable <- function(network, problem, however_wide = FALSE) {
  count <- count_parameters(network)
  per_row <- network$n_outputs * if (is_held(problem)) policy$parameters_per_row else 1
  count < per_row * count_rows(problem) && count <= problem$control$max_parameters &&
    (however_wide || count <= policy$most_parameters) && fits_in_memory(network, problem)
}

most_mixed_entries <- 2e7 # of the Jacobian, which is held whole where rows share effects

fits_in_memory <- function(network, problem) {
  entries <- as.double(count_rows(problem)) * network$n_outputs * count_parameters(network)
  is.null(problem[["effects"]]) || entries <= most_mixed_entries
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
  strategy <- decay_strategies(problem, network)
  grown <- add_to_pool(pool, solve_linear(problem, network, strategy), problem, network, strategy)
  if (identical(problem$decay, "auto") && utils::tail(grown$separated, 1)) {
    return(search_linear(pool, replace(problem, "decay", "evidence"), network))
  }
  # BIC charges a plane of several classes or many levels far more than the evidence charges its
  # rivals.
  crowded <- is_scouting(problem) && network$n_outputs > 1 || !is.null(problem[["shrunk"]])
  if (strategy == "none" && crowded) {
    return(search_linear(grown, replace(problem, "decay", "evidence"), network))
  }
  grown
}

search_size <- function(pool, problem, network, n_starts, start, progress) {
  if (!is.null(pool) && has_passed(problem$deadline)) {
    return(pool)
  }
  if (!fits_in_memory(network, problem)) {
    levnet_abort("too_large", c(
      "With {.arg groups} or {.arg serial}, the rows times the parameters may be at most 20
       million.",
      i = "Use a smaller {.arg size}, or average the rows of each group."
    ))
  }
  if (network$size == 0) {
    return(search_linear(pool, problem, network))
  }
  strategies <- decay_strategies(problem, network)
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
  problem$solver <- rough_solver(problem, network)
  report <- progress(paste("Fitting size", describe_layers(network_layers(network))), n_starts)
  batch <- engine_descend(problem, network, starts, penalties, report)
  add_to_pool(pool, batch, problem, network, strategies)
}

# The `pool` with the ends of further descents on this problem, which set out from those `rows` of
# an `earlier` pool. The rows share a predictor.
descend_again <- function(pool, earlier, rows, problem, report = NULL) {
  network <- pool_predictor(earlier, rows[1], problem$predictor)
  penalties <- lapply(rows, pool_penalty, pool = earlier, problem = problem)
  # These starts are near their minima, and even two layers are to be told apart as finely as one.
  problem$solver <- c(rough_solver(problem, with_size(network, 1L)), resumed = TRUE)
  batch <- engine_descend(problem, network, do.call(cbind, earlier$theta[rows]), penalties, report)
  add_to_pool(pool, batch, problem, network, earlier$strategy[rows])
}

# The scores by which a search decides to go on. The training error always falls, so it cannot say
# when to stop.
standing_scores <- function(pool, problem) {
  rule <- if (problem$select == "rss") "auto" else problem$select
  replace(selection_scores(pool, rule, problem), pool$status != "ok", Inf)
}

fits_exactly <- function(pool, problem) any(pool$rss <= exact_rss(problem), na.rm = TRUE)

# Whether any of the latest sizes of one layer has beaten the smaller ones by enough. A few units
# cannot even hold the linear model of several classes, so that is left out.
still_paying <- function(pool, problem) {
  rows <- !is_deep(pool) & (pool$size > 0 | problem$predictor$n_outputs == 1)
  sizes <- pool$size[rows]
  if (length(unique.default(sizes[sizes > 0])) < 2 * policy$patience) {
    return(TRUE)
  }
  latest <- sizes %in% utils::tail(unique.default(sizes), policy$patience)
  scores <- standing_scores(pool, problem)[rows]
  min(scores[latest]) < min(scores[!latest]) - policy$least_gain
}

search_ladder <- function(problem, sizes, n_starts, start, progress) {
  pool <- NULL
  for (size in sizes %||% automatic_sizes(problem)) {
    growing <- is.null(sizes) && !is.null(pool)
    if (growing && (fits_exactly(pool, problem) || !still_paying(pool, problem))) break
    network <- with_size(problem$predictor, size)
    pool <- search_size(pool, problem, network, n_starts, start, progress)
  }
  if (is.null(sizes) && needs_depth(problem)) {
    pool <- search_depth(pool, problem, n_starts, progress)
  }
  if (is.null(start)) search_surfaces(pool, problem, sizes, n_starts, progress) else pool
}
