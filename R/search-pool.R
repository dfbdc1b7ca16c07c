# The pool holds every start of a search: a list of equally long columns, on the standardised scale.

# What the tables need of each start's decays, worked out once. `decay` stands for them all: it is
# their geometric mean over the penalised weights.
summarise_decays <- function(batch) {
  decays <- matrix(unlist(batch$decays), ncol = length(batch$decays))
  if (isTRUE(all(decays == 0))) {
    none <- numeric(ncol(decays))
    return(c(batch, list(decay = none, penalty = none, n_penalised = none, log_decays = none)))
  }
  own <- decays - rep(batch$implicit_decay, each = nrow(decays))
  highest <- row_maxima(t(own))
  relative <- replace(log(own / rep(highest, each = nrow(own))), own <= 0, 0)
  c(batch, list(
    decay = highest * exp(colSums(relative) / pmax(colSums(own > 0), 1)),
    penalty = colSums(decays * do.call(cbind, batch$theta)^2),
    n_penalised = colSums(decays > 0), log_decays = colSums(log(decays + (decays == 0)))
  ))
}

add_to_pool <- function(pool, batch, size, strategies) {
  count <- length(batch$loss)
  batch <- c(summarise_decays(batch), list(
    size = rep(as.integer(size), count),
    start = seq_len(count),
    strategy = rep_len(strategies, count),
    # A linear model is solved exactly, and an early stop must stay where it is.
    polished = identical(size, 0L) | lengths(batch$training_curve) > 0
  ))
  if (is.null(pool)) batch else Map(c, pool, batch)
}

# `result` carries on from where that row stopped.
replace_row <- function(pool, row, result) {
  result <- summarise_decays(result)
  result$iterations <- result$iterations + pool$iterations[row]
  for (column in names(result)) {
    pool[[column]][row] <- result[[column]]
  }
  pool
}

# The penalty with which a row carries on. The strategies in `held` tune it no further.
pool_penalty <- function(row, pool, problem, held = NULL) {
  strategy <- if (pool$strategy[row] %in% held) "none" else pool$strategy[row]
  penalty <- network_penalty(strategy, problem, problem_shape(problem, pool$size[row]))
  replace(penalty, "decay", pool$decays[row])
}

# Takes one start on to a stationary point, within what is left of its iterations.
polish_row <- function(pool, row, problem, report = NULL) {
  if (pool$polished[row]) {
    return(pool)
  }
  shape <- problem_shape(problem, pool$size[row])
  penalty <- pool_penalty(row, pool, problem, held = c("loo", "raised"))
  left <- problem$control$max_iterations - pool$iterations[row]
  if (left > 0) {
    result <- engine_polish(problem, shape, pool$theta[[row]], penalty, left, report)
    pool <- replace_row(pool, row, result)
  } else if (pool$stop[row] == "small_progress") {
    pool$stop[row] <- "iteration_limit"
  }
  pool$polished[row] <- TRUE
  pool
}

has_converged <- function(stop) stop %in% c("stationary", "small_progress", "exact_fit")

# Why each minimum may not be selected, or "ok".
pool_status <- function(pool, problem) {
  status <- rep("ok", length(pool$loss))
  if (!identical(problem$select, "rss")) {
    network <- pool$size > 0
    status[which(network & pool$n_undefined > problem$n_isolated)] <- "leverage of 1"
    status[which(network & pool$condition > problem$control$max_condition)] <- "ill-conditioned"
    status[which(pool$rank < lengths(pool$theta))] <- "rank deficient"
    status[which(network & is_separated(pool))] <- "separated"
  }
  replace(status, pool$stop == "not_finite", "failed")
}

# Laplace's approximation of log p(y | size, decay), in the response's units, with the noise at
# its most probable level. A free weight gets a prior worth one row. Without any decay there is
# no prior to speak of, and -BIC / 2 stands in. A deviance gives it against the saturated model.
pool_log_evidence <- function(pool, problem) {
  weights <- problem$sample$weights
  n <- length(weights)
  if (problem$smoothness > 0 || !is.null(problem$validation)) {
    return(rep(NA_real_, length(pool$loss)))
  }
  n_parameters <- lengths(pool$theta)
  log_prior <- pool$log_decays + (n_parameters - pool$n_penalised) * log(mean(weights))
  occam <- ifelse(pool$n_penalised > 0, log_prior - pool$log_determinant, -n_parameters * log(n))
  cost <- pool$loss + pool$penalty
  if (!is_least_squares(problem)) {
    return((occam - cost) / 2)
  }
  variance <- pmax(cost, problem$solver$negligible_loss, .Machine$double.xmin) / n
  log_likelihood <- gaussian_log_likelihood(n * variance, weights) -
    n * log(problem$scaling$y_scale)
  log_likelihood + occam / 2
}

# The columns of the pool as users see them, in the data's units.
pool_table <- function(pool, problem) {
  y_scale <- problem$scaling$y_scale
  table <- list(
    size = pool$size,
    start = pool$start,
    decay = pool$decay,
    rss = pool$loss * y_scale^2,
    edf = pool$edf,
    rank = as.integer(pool$rank),
    condition = pool$condition,
    max_leverage = pool$max_leverage,
    loo_rmse = pool$loo_rmse * y_scale,
    mu = pool$mu,
    log_evidence = pool_log_evidence(pool, problem),
    iterations = pool$iterations,
    converged = has_converged(pool$stop),
    status = pool_status(pool, problem),
    strategy = pool$strategy
  )
  if (!is.null(problem$validation)) {
    table$validation_rmse <- sqrt(pool$validation_loss / length(problem$validation$weights)) *
      y_scale
  }
  table
}

tabulate_search <- function(search, problem) {
  table <- pool_table(search$pool, problem)
  table$chosen <- seq_along(search$pool$loss) == search$row
  extras <- intersect(c("strategy", "validation_rmse"), names(table))
  search$table <- list2DF(table[c(setdiff(names(table), extras), extras)])
  search
}
