# The parameters that a likelihood has of its own, such as theta. A search holds them fixed, and
# they then settle together with the chosen minimum.

with_family <- function(problem, family) {
  with_likelihood(problem, family_likelihood(family, problem$likelihood$levels))
}

# The `search` with its `family`, and its pool scored under that.
settle_nuisance <- function(search, problem) {
  likelihood <- problem$likelihood
  if (is.null(likelihood$nuisance)) {
    return(c(search, list(family = likelihood$stored)))
  }
  pool <- search$pool
  row <- search$members
  # Minima that differ in their scale can be compared only once each has its own.
  starts <- c(pool$theta[row], if (!isTRUE(pool$size[row] > 0)) {
    predictor <- pool_predictor(pool, row, problem$predictor)
    warm_starts(likelihood, problem, predictor, pool$theta[[row]])
  })
  ends <- lapply(starts, function(theta) {
    pool$theta[[row]] <- theta
    settle_row(pool, row, problem)
  })
  best <- ends[[order(-vapply(ends, `[[`, 0, "log_likelihood"))[1]]]
  others <- setdiff(which(pool$status != "failed"), if (is.null(problem$validation)) row)
  search$pool <- rescore_rows(best$pool, others, with_family(problem, best$family))
  c(search, best["family"])
}

settle_row <- function(pool, row, problem) {
  predictor <- pool_predictor(pool, row, problem$predictor)
  hidden <- isTRUE(predictor$size > 0)
  flexible <- hidden || any(pool$decays[[row]] > 0) || !is.null(problem[["effects"]])
  part <- problem$training
  spent <- pool$iterations[row]
  reached <- -Inf
  for (step in seq_len(if (hidden) policy$most_searches else policy$most_rounds)) {
    likelihood <- problem$likelihood
    minimum <- pool_minimum(pool, row, problem$predictor)
    means <- training_means(problem, minimum)
    edf <- spent_df(problem, pool, row)
    learnt <- learn_nuisance(likelihood, part, means, edf, flexible)
    # An early stop must stay where it is.
    if (hidden && !is.null(problem$validation)) break
    if (!is.null(likelihood$joint)) {
      # Under separation the thresholds would part for ever, for ever less gain.
      gain <- abs(learnt$log_likelihood - reached)
      reached <- learnt$log_likelihood
      if (pool$separated[row] && gain < sqrt(policy$exact_share)) {
        learnt$family <- likelihood$stored
        break
      }
      learnt$family <- joint_step(learnt$family, problem, minimum, flexible * edf)
    }
    problem <- with_family(problem, learnt$family)
    pool$polished[row] <- FALSE
    pool$iterations[row] <- 0L
    pool <- polish_row(pool, row, problem)
    pool$iterations[row] <- max(pool$iterations[row], spent)
    change <- noise_change(likelihood, problem$likelihood, means)
    if (change < if (hidden) policy$noise_drift / 10 else 1e-9) break
  }
  c(learnt, list(pool = pool))
}

# With the effects of the rows' groups. Grades have no link of the usual kind, and keep their
# output.
training_means <- function(problem, minimum) {
  outputs <- if (is.null(problem[["effects"]])) {
    core_outputs(minimum$predictor, problem$training, minimum$theta)
  } else {
    drop_column(engine_condition(problem, minimum, problem$training)$outputs)
  }
  link <- problem$training$offset + problem$scaling$y_scale * outputs
  (problem$likelihood[["links"]]$mean %||% identity)(link)
}

# With those of the effects.
spent_df <- function(problem, pool, row) {
  if (is.null(problem[["effects"]])) {
    return(pool$edf[row])
  }
  minimum <- pool_minimum(pool, row, problem$predictor)
  root <- engine_tangent(problem, minimum, whole = FALSE)$root
  sum(engine_mixed_influence(problem, minimum, root, FALSE)$leverages)
}

# How far the variance of a typical response differs between two likelihoods, on a logarithmic
# scale.
noise_change <- function(old, new, means) {
  if (!is.null(old$joint)) {
    return(2 * max(abs(new$joint - old$joint)))
  }
  variance <- function(likelihood) {
    (likelihood$stored[["scale"]] %||% 1)^2 * likelihood$scatter$variance(pmax(means, 1e-100))
  }
  mean(abs(log(variance(new) / variance(old))))
}

# Those rows' scores under the problem's likelihood, at the minima that they had.
rescore_rows <- function(pool, rows, problem) {
  stopped_early <- !is.null(problem$validation)
  problem[c("validation", "decay")] <- NULL
  problem$solver$max_iterations <- 0L
  columns <- c("rss", "loo_rmse", "edf", "max_leverage", "mu", if (!stopped_early) "log_evidence")
  columns <- c(columns, intersect(c("components", "log_volume"), names(pool)))
  for (alike in by_shape(pool, rows)) {
    predictor <- pool_predictor(pool, alike[1], problem$predictor)
    scores <- score_batch(score_minima(predictor, problem, pool, alike), problem, predictor)
    for (column in columns) {
      pool[[column]][alike] <- scores[[column]]
    }
  }
  pool
}

score_minima <- function(predictor, problem, pool, rows) UseMethod("score_minima")

score_minima.levnet_network <- function(predictor, problem, pool, rows) {
  penalties <- lapply(pool$decays[rows], fixed_penalty)
  engine_descend(problem, predictor, do.call(cbind, pool$theta[rows]), penalties)
}

score_minima.levnet_formula <- function(predictor, problem, pool, rows) {
  engine_solve(problem, do.call(cbind, pool$theta[rows]), 0L, 1)
}
