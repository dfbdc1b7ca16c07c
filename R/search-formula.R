# The search over the starts of a formula.

# A model that stops with an error at a random start has merely failed there.
try_start <- function(problem, start) {
  limit <- min(problem$control$max_iterations, policy$trial_iterations)
  tryCatch(
    engine_solve(
      problem, possible_start(problem, problem$predictor, start), limit, problem$control$tolerance
    ),
    levnet_error_model = function(error) {
      problem$training$values <- function(theta) problem$training$weights * NaN
      structure(engine_solve(problem, start, limit), error = error)
    }
  )
}

search_formula <- function(problem, starts) {
  if (ncol(starts) == 1) {
    results <- list(engine_solve(problem, possible_start(problem, problem$predictor, c(starts))))
  } else {
    report <- progress_bar(problem$control$progress)("Fitting", ncol(starts))
    results <- lapply(seq_len(ncol(starts)), function(k) {
      if (!is.null(report)) report(k - 1)
      try_start(problem, starts[, k])
    })
  }
  pool <- add_to_pool(NULL, do.call(Map, c(c, results)), problem, problem$predictor, "none")
  pool$polished[] <- ncol(starts) == 1
  for (row in utils::head(order(pool$rss, na.last = NA), policy$finished_starts)) {
    pool <- polish_row(pool, row, problem)
  }
  if (all(is.na(pool$rss))) {
    abort_failed_starts(problem, starts, attr(results[[1]], "error"))
  }
  settle_nuisance(list(pool = pool, members = which.min(pool$rss)), problem)
}

abort_failed_starts <- function(problem, starts, error) {
  if (!is.null(error)) {
    stop(error)
  }
  means <- guard_model(problem$training$values(starts[, 1]))
  n_bad <- sum(!is.finite(means))
  range <- problem$likelihood$scatter$range
  if (n_bad == 0 && is.finite(range[1]) && any(means <= range[1] | means >= range[2])) {
    levnet_abort("all_failed", c(
      "No start gave means that the {problem$likelihood$family} family allows: they must lie between
       {range[1]} and {range[2]}.",
      i = "The formula gives the mean itself, so write any link in it, as in {.code exp(a + b * x)}
           or {.code plogis(a + b * x)}."
    ))
  }
  levnet_abort("all_failed", c(
    if (ncol(starts) > 1) {
      "The model or its gradient was not finite at any of {ncol(starts)} starts."
    } else if (n_bad > 0) {
      "At {.arg start}, the model is not finite in {n_bad} row{?s}."
    } else {
      "The model's gradient or its sum of squares is not finite."
    },
    i = "Give other values or ranges in {.arg start}, or set bounds."
  ))
}
