# The pool holds every start of a search, as a list of equally long columns. `theta` and `decays`
# are on the solver's scale, and the scores are in the response's units. A row is added or carried
# on, and never removed or moved, so its number names it.

# The pool's columns for a batch of the core's results.
score_batch <- function(batch, problem, predictor) {
  y_scale <- problem$scaling$y_scale
  shape <- c(length(batch$decays[[1]]), length(batch$decays))
  decays <- `dim<-`(unlist(batch$decays), shape)
  n_penalised <- .colSums(decays > 0, shape[1], shape[2])
  separated <- n_penalised == 0 & is_separated(batch)
  copied <- c(
    "theta", "decays", "implicit_decay", "stop", "iterations", "training_curve", "validation_curve",
    "edf", "condition", "max_leverage", "mu",
    if (!is.null(problem[["effects"]])) c("components", "log_volume")
  )
  c(batch[copied], list(
    rss = batch$loss * y_scale^2, rank = as.integer(batch$rank), separated = separated,
    loo_rmse = batch$loo_rmse * y_scale,
    validation_rmse = sqrt(batch$validation_loss / length(problem$validation$weights)) * y_scale,
    log_evidence = log_evidence(batch, decays, n_penalised, problem),
    status = batch_status(batch, separated, predictor, problem)
  ))
}

# Under separation the likelihood rises for ever along some direction, unless a decay stops it.
is_separated <- function(batch) {
  batch$least_mean < policy$vanishing_mean & !is.na(batch$loss) &
    (batch$condition > policy$separated_condition | batch$loss < sqrt(policy$exact_share))
}

# Why each minimum may not be selected, or "ok".
batch_status <- function(batch, separated, predictor, problem) {
  status <- rep("ok", length(batch$loss))
  if (problem$select != "rss") {
    hidden <- predictor$size > 0
    n <- count_rows(problem) * problem$likelihood$n_outputs
    saturated <- lengths(batch$theta) >= n & batch$edf > n - thresholds$least_df
    unasked <- is.null(problem$sizes) && (hidden || predictor$form != problem$predictor$form)
    status[which(saturated & unasked)] <- "saturated"
    spent <- batch$edf > policy$edf_share * n & chooses_basis(problem$predictor)
    status[which(hidden & spent)] <- "saturated"
    status[which(hidden & batch$n_undefined > problem$n_isolated)] <- "leverage of 1"
    status[which(hidden & batch$condition > problem$control$max_condition)] <- "ill-conditioned"
    status[which(batch$rank < lengths(batch$theta))] <- "rank deficient"
    status[which(hidden & separated)] <- "separated"
  }
  replace(status, batch$stop == "not_finite", "failed")
}

# Laplace's approximation of log p(y | size, decay), in the response's units. A free weight gets a
# prior worth one row. Without any decay there is no prior to speak of, and -BIC / 2 stands in.
log_evidence <- function(batch, decays, n_penalised, problem) {
  if (!is.null(problem$curvature %||% problem$validation)) {
    return(rep(NA_real_, length(batch$loss)))
  }
  weights <- row_information(problem$training)
  n <- length(weights)
  occam <- -nrow(decays) * log(n)
  cost <- batch$loss
  if (any(n_penalised > 0, na.rm = TRUE)) {
    n_free <- nrow(decays) - n_penalised
    sums <- function(values) .colSums(values, nrow(decays), ncol(decays))
    log_prior <- sums(log(decays + (decays == 0))) + n_free * log(sum(weights) / n)
    occam <- replace(log_prior - batch$log_determinant, which(n_penalised == 0), occam)
    cost <- cost + sums(decays * unlist(batch$theta)^2)
  }
  cost <- pmax.int(cost, problem$solver$negligible_loss) * problem$scaling$y_scale^2
  loss_log_likelihood(problem$likelihood, pmax.int(cost, .Machine$double.xmin), weights) +
    (occam - batch$log_volume) / 2
}

add_to_pool <- function(pool, batch, problem, predictor, strategies) {
  size <- predictor$size
  second <- sum(predictor[["second"]])
  begun <- !(batch$stop == "time_limit" & is.na(batch$loss))
  strategies <- rep_len(strategies, length(begun))[begun]
  batch <- if (all(begun)) batch else lapply(batch, `[`, begun)
  count <- length(batch$loss)
  batch <- c(score_batch(batch, problem, predictor), list(
    size = rep(as.integer(size), count), second = rep(second, count),
    form = rep(predictor$form, count),
    start = sum(pool$size %in% size & pool$second == second) + seq_len(count),
    strategy = strategies,
    # A linear model is solved exactly, and an early stop must stay where it is.
    polished = identical(size, 0L) | lengths(batch$training_curve) > 0
  ))
  join_pools(pool, c(batch, basis_columns(predictor, count)))
}

join_pools <- function(pool, more) {
  if (is.null(pool)) more else `names<-`(.mapply(c, list(pool, more), NULL), names(pool))
}

# The units of a row's hidden layers.
pool_layers <- function(row, pool) {
  second <- pool$second[row]
  c(pool$size[row], second[second > 0])
}

is_deep <- function(pool) pool$second > 0

# For each row, a number that its layers alone decide. It grows with the second, and then the first.
layer_keys <- function(pool) pool$size + (max(pool$size) + 1) * pool$second

# Each choice of layers that the pool has tried, in the order of their keys.
tried_layers <- function(pool) {
  keys <- layer_keys(pool)
  lapply(match(sort(unique(keys)), keys), pool_layers, pool)
}

# A row as plain data, which is all that a fit keeps of it. `basis` is a number, or NULL.
take_minimum <- function(row, pool) {
  columns <- c(
    "form", "basis", "theta", "decays", "implicit_decay", "rss", "edf", "loo_rmse", "separated",
    "optimism", "components", "log_volume"
  )
  c(list(layers = pool_layers(row, pool)), lapply(pool[names(pool) %in% columns], .subset2, row))
}

# The minimum with its own `predictor`, as the engine takes it. `predictor` is the problem's.
with_predictor <- function(minimum, predictor) {
  predictor <- in_basis(predictor, numbered_basis(minimum[["basis"]], predictor))
  predictor <- with_size(predictor, minimum$layers, minimum$form)
  if (!is.null(minimum[["components"]])) {
    predictor$components <- minimum$components
  }
  c(minimum, list(predictor = predictor))
}

pool_predictor <- function(pool, row, predictor) {
  shape <- list(
    layers = pool_layers(row, pool), form = pool$form[row], basis = pool[["basis"]][[row]],
    components = pool[["components"]][[row]]
  )
  with_predictor(shape, predictor)$predictor
}

# Those rows, in groups that share a predictor.
by_shape <- function(pool, rows) {
  shapes <- paste(pool$size[rows], pool$second[rows], pool$form[rows], pool[["basis"]][rows])
  lapply(unique.default(shapes), function(shape) rows[shapes == shape])
}

pool_minimum <- function(pool, row, predictor) with_predictor(take_minimum(row, pool), predictor)

# The penalty with which a row carries on. The strategies in `held` tune it no further.
pool_penalty <- function(row, pool, problem, held = NULL,
                         network = pool_predictor(pool, row, problem$predictor)) {
  strategy <- if (pool$strategy[row] %in% held) "none" else pool$strategy[row]
  replace(network_penalty(strategy, problem, network), "decay", pool$decays[row])
}

# Takes one start on to a stationary point, within what is left of its iterations.
polish_row <- function(pool, row, problem, report = NULL) {
  left <- problem$control$max_iterations - pool$iterations[row]
  if (!pool$polished[row] && left > 0) {
    predictor <- pool_predictor(pool, row, problem$predictor)
    result <- carry_on(predictor, problem, pool, row, left, report)
    result$iterations <- result$iterations + pool$iterations[row]
    result <- score_batch(result, problem, predictor)
    for (column in names(result)) {
      pool[[column]][row] <- result[[column]]
    }
  } else if (!pool$polished[row] && pool$stop[row] == "small_progress") {
    pool$stop[row] <- "iteration_limit"
  }
  pool$polished[row] <- TRUE
  pool
}

carry_on <- function(predictor, problem, pool, row, n_iterations, report) UseMethod("carry_on")

carry_on.levnet_network <- function(predictor, problem, pool, row, n_iterations, report) {
  penalty <- pool_penalty(row, pool, problem, c("loo", "raised"))
  # With ample rows the leverages are small, and nothing rests on an exact minimum.
  ample <- count_rows(problem) > max(policy$many_rows, policy$ample_rows * pool$edf[row])
  if (is_scouting(problem) && isTRUE(ample)) {
    problem$solver$least_gain <- policy$settled_share * pool$edf[row]
  }
  engine_polish(problem, predictor, pool$theta[[row]], penalty, n_iterations, report)
}

carry_on.levnet_formula <- function(predictor, problem, pool, row, n_iterations, report) {
  engine_solve(replace(problem, "predictor", list(predictor)), pool$theta[[row]], n_iterations)
}

# The core's result for where a `minimum` moves on a changed problem. The size and the decay are
# held. An early stop is stood in for by its decay.
follow_minimum <- function(predictor, problem, minimum) UseMethod("follow_minimum")

follow_minimum.levnet_network <- function(predictor, problem, minimum) {
  problem[c("decay", "validation")] <- NULL
  engine_descend(problem, predictor, cbind(minimum$theta), list(fixed_penalty(minimum$decays)))
}

follow_minimum.levnet_formula <- function(predictor, problem, minimum) {
  problem[c("predictor", "training")] <- list(predictor, forgiving(problem$training))
  engine_solve(problem, minimum$theta)
}

# That minimum with its predictor, or NULL if it is lost. A linear model that loses all the rows of
# a level cannot predict it.
moved_minimum <- function(problem, minimum) {
  moved <- follow_minimum(minimum$predictor, problem, minimum)
  if (isTRUE(moved$rank == length(minimum$theta)) || isTRUE(minimum$predictor$size > 0)) {
    minimum$theta <- moved$theta[[1]]
    minimum$predictor$components <- moved$components[[1]]
    minimum
  }
}
