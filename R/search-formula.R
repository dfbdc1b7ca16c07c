# The starts of a parametric model, and the search over them.

# Values at which a nonlinear parameter often sits: near 1, of any magnitude, at a position in the
# data, or at a width or a rate on the data's scale. Most such parameters are positive.
guess_values <- function(n, data) {
  variables <- Filter(function(x) is.numeric(x) && length(unique(x)) > 1, as.list(data))
  guesses <- cbind(runif(n, 0, 3), 10^runif(n, -4, 4))
  for (x in variables) {
    width <- diff(range(x)) * 10^runif(n, -1.7, 0.5)
    position <- x[sample.int(length(x), n, replace = TRUE)]
    guesses <- cbind(
      guesses, position, width, 1 / width, width^-sample(c(-2, 1, 2, 3), n, TRUE) / 10
    )
  }
  guesses[cbind(seq_len(n), sample.int(ncol(guesses), n, replace = TRUE))] *
    ifelse(runif(n) < 0.8, 1, -1)
}

# A range over several orders of magnitude is drawn on a logarithmic scale.
draw_between <- function(n, from, to) {
  if (from * to > 0 && max(from / to, to / from) > 100) {
    sign(from) * exp(log(abs(from)) + runif(n) * log(to / from))
  } else {
    runif(n, from, to)
  }
}

# One start to a column, within the bounds.
draw_parameters <- function(n, ranges, objective, data, scatter) {
  draws <- vapply(seq_along(ranges$from), function(j) {
    lower <- objective$lower[[j]]
    upper <- objective$upper[[j]]
    if (!is.na(ranges$from[j])) {
      values <- draw_between(n, max(ranges$from[j], lower), min(ranges$to[j], upper))
      return(pmin(pmax(values * exp(scatter * rnorm(n)), lower), upper))
    }
    if (is.finite(lower) && is.finite(upper)) {
      return(draw_between(n, lower, upper))
    }
    values <- guess_values(n, data)
    ifelse(values < lower, lower + abs(values), ifelse(values > upper, upper - abs(values), values))
  }, numeric(n))
  t(matrix(draws, n))
}

# Sets the linear parameters to their least-squares values, and returns the start with its loss.
complete_start <- function(theta, linear, objective) {
  root_weights <- sqrt(objective$weights)
  if (length(linear) > 0) {
    theta[linear] <- 0
    columns <- symbolic_jacobian(objective$symbolic, theta, length(objective$y))[,
      linear,
      drop = FALSE
    ]
    solution <- qr.coef(
      qr(columns * root_weights),
      (objective$y - objective$values(theta)) * root_weights
    )
    theta[linear] <- replace(solution, is.na(solution), 0)
    theta <- pmin(pmax(theta, objective$lower), objective$upper)
  }
  c(theta, sum((root_weights * (objective$y - objective$values(theta)))^2))
}

# The most promising of many blind draws.
screen_guesses <- function(n_starts, ranges, objective, data) {
  linear <- intersect(linear_parameters(objective$symbolic), which(is.na(ranges$from)))
  draws <- draw_parameters(max(20 * n_starts, 500), ranges, objective, data, scatter = 0)
  scored <- suppressWarnings(apply(draws, 2, function(theta) {
    tryCatch(complete_start(theta, linear, objective), error = function(error) c(theta, NA))
  }))
  # The very best tend to share a basin, so the picks spread over the best quarter.
  picks <- order(scored[nrow(scored), ])[
    1 + round((seq_len(n_starts) - 1)^2 / n_starts^2 * ncol(draws) / 4 + seq_len(n_starts) - 1)
  ]
  scored[-nrow(scored), picks, drop = FALSE]
}

formula_starts <- function(ranges, objective, data, n_starts) {
  if (anyNA(ranges$from)) {
    return(screen_guesses(n_starts %||% 50, ranges, objective, data))
  }
  if (any(ranges$from < ranges$to)) {
    return(draw_parameters(n_starts %||% 20, ranges, objective, data, scatter = 0))
  }
  more <- (n_starts %||% 1) - 1
  cbind(ranges$from, if (more > 0) draw_parameters(more, ranges, objective, data, scatter = 1))
}

polish_formula_row <- function(pool, row, objective, control) {
  left <- control$max_iterations - pool$iterations[row]
  if (!pool$polished[row] && left > 0) {
    pool <- replace_row(pool, row, engine_solve(objective, pool$theta[[row]], left))
  }
  pool$polished[row] <- TRUE
  pool
}

# A model that stops with an error at a random start has merely failed there.
try_start <- function(objective, start, control) {
  limit <- min(control$max_iterations, 100L)
  tryCatch(
    engine_solve(objective, start, limit, control$tolerance),
    levnet_error_model = function(error) {
      nowhere <- replace(objective, "values", list(function(theta) objective$y * NaN))
      structure(engine_solve(nowhere, start, limit), error = error)
    }
  )
}

search_formula <- function(objective, starts, control) {
  if (ncol(starts) == 1) {
    results <- list(engine_solve(objective, starts, control$max_iterations))
  } else {
    report <- progress_bar(control$progress)("Fitting", ncol(starts))
    results <- lapply(seq_len(ncol(starts)), function(k) {
      if (!is.null(report)) report(k - 1)
      try_start(objective, starts[, k], control)
    })
  }
  pool <- add_to_pool(NULL, do.call(Map, c(c, results)), NA, "none")
  pool$polished[] <- ncol(starts) == 1
  # A slow start may yet overtake the leader, so the best few are finished.
  for (row in utils::head(order(pool$loss, na.last = NA), 3)) {
    pool <- polish_formula_row(pool, row, objective, control)
  }
  if (all(is.na(pool$loss))) {
    abort_failed_starts(objective, starts, attr(results[[1]], "error"))
  }
  list(pool = pool, row = which.min(pool$loss))
}

abort_failed_starts <- function(objective, starts, error) {
  if (!is.null(error)) {
    stop(error)
  }
  n_bad <- sum(!is.finite(guard_model(objective$values(starts[, 1]))))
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
