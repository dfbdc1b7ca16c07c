# The search over the starts of a formula.

# A model that stops with an error at a random start has merely failed there.
try_start <- function(problem, start) {
  limit <- min(problem$control$max_iterations, policy$trial_iterations)
  tryCatch(
    engine_solve(problem, start, limit, problem$control$tolerance),
    levnet_error_model = function(error) {
      problem$training$values <- function(theta) problem$training$y * NaN
      structure(engine_solve(problem, start, limit), error = error)
    }
  )
}

search_formula <- function(problem, starts) {
  if (ncol(starts) == 1) {
    results <- list(engine_solve(problem, starts))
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
    abort_failed_starts(problem$training, starts, attr(results[[1]], "error"))
  }
  list(pool = pool, members = which.min(pool$rss))
}

abort_failed_starts <- function(part, starts, error) {
  if (!is.null(error)) {
    stop(error)
  }
  n_bad <- sum(!is.finite(guard_model(part$values(starts[, 1]))))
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
