# The predictive distribution of a dynamic model, and its domain.

covariance_draws <- 16 # directions: the variance that they give has an error of a third

# The outputs of each of some `minima`, in columns, on the scale of the log.
minima_runs <- function(fit, minima, table, horizon) {
  outputs <- lapply(minima, function(one) {
    recursion <- recursion_predictor(ncol(table$x), one$size, fit$lags[[1]])
    run_outputs(recursion, table, one$theta, horizon, fit$specification$control$threads)
  })
  do.call(cbind, outputs)
}

dynamic_members <- function(fit) fit$minima[seq_len(fit$n_members)]

average_run <- function(fit, table, horizon) {
  central_means(minima_runs(fit, dynamic_members(fit), table, horizon))
}

# How the first member's outputs move along each column of `directions`, to first order.
run_moves <- function(fit, table, horizon, directions) {
  first <- fit$minima[[1]]
  small <- 1e-4
  first$theta <- first$theta + small * cbind(0, directions)
  outputs <- minima_runs(fit, list(first), table, horizon)
  (outputs[, -1, drop = FALSE] - outputs[, 1]) / small
}

# A root of few columns that gives about the same variances, by Hutchinson's random signs.
sketched_root <- function(root) {
  if (ncol(root) <= covariance_draws) {
    return(root)
  }
  signs <- with_own_stream(sample(c(-1, 1), ncol(root) * covariance_draws, TRUE))
  root %*% matrix(signs, ncol(root)) / sqrt(covariance_draws)
}

# The variance of the `centre` from the error of the coefficients, and from the gap to other minima.
run_variance <- function(fit, table, horizon, centre) {
  rowSums(run_moves(fit, table, horizon, sketched_root(fit$root))^2) +
    central_means((minima_runs(fit, fit$minima, table, horizon) - centre)^2)
}

# The held-out variance and its df at any `leads`, between those of the ladder. Beyond it, that of
# a process that drifts grows as a random walk's.
held_out_variance <- function(fit, leads) {
  errors <- fit$errors[fit$errors$lead > c(0, cummax(fit$errors$lead)[-nrow(fit$errors)]), ]
  between <- function(values) {
    knots <- c(0, errors$lead)
    logs <- log(pmin(pmax(values, .Machine$double.xmin), .Machine$double.xmax))
    exp(stats::approx(log(knots + (knots == 0) / 2), c(logs[1], logs), log(leads), rule = 2)$y)
  }
  slopes <- (errors$rmse^2 - errors$rmse[1]^2) / errors$lead
  slope <- if (is_drifting(fit)) min(max(utils::tail(slopes, 2), 0), .Machine$double.xmax) else 0
  growth <- slope * pmax(leads - max(errors$lead), 0)
  list(variance = between(errors$rmse^2) + growth, df = between(errors$df))
}

# For the rows of a `table`, in the response's units, as predictive_distributions() gives one. The
# held-out variance already holds the model's usual share, so the two add only as squares.
run_distribution <- function(fit, table, horizon, centre, remoteness, observation) {
  drift <- if (any(fit$size > 0)) pmax(remoteness - 1, 0)^2 else 0
  model <- (run_variance(fit, table, horizon, centre) + drift) * fit$moments[2, 1]^2
  held <- held_out_variance(fit, row_leads(table, horizon))
  distribution <- list(centre = in_response_units(centre, fit), variance = model, df = held$df)
  if (observation) with_observation(distribution, sqrt(held$variance^2 + model^2)) else distribution
}

# The lagged columns as the model is fed them, with its own `outputs` in place of responses that are
# missing or, at a `horizon` above 1, not yet known.
fed_columns <- function(table, response_lags, horizon, outputs) {
  x <- table$x[, -1, drop = FALSE]
  for (k in seq_along(response_lags)) {
    own <- which(table$places >= response_lags[k] & (is.na(x[, k]) | response_lags[k] < horizon))
    x[own, k] <- outputs[own - response_lags[k]]
  }
  x
}

# The ranges of the lagged columns and their cloud, as measured and in the model's own runs.
learn_run_domain <- function(fit, log) {
  table <- lag_table(log, fit$lags)
  x <- do.call(rbind, lapply(unique(c(1, fit$horizon)), function(horizon) {
    fed_columns(table, fit$lags[[1]], horizon, average_run(fit, table, horizon))
  }))
  variables <- lag_columns(fit$lags, log$term)$variable
  limits <- apply(cbind(log$y, log$u), 2, range, na.rm = TRUE)[, variables, drop = FALSE]
  near <- Reduce(`&`, lapply(seq_along(variables), function(j) {
    range_ratios(x[, j], limits[, j]) <= domain_rules$margin
  }))
  list(limits = limits, leverage = learn_leverage(keep_rows(x, near & !is.na(near)), list()))
}

# As in locate_rows(): each row's `remoteness`, and the column that is the `cause` of it, or 0.
locate_run <- function(fit, table, horizon, outputs) {
  x <- fed_columns(table, fit$lags[[1]], horizon, outputs)
  remoteness <- leverage_ratios(fit$domain$leverage, x, list())
  cause <- integer(nrow(x))
  for (j in seq_len(ncol(x))) {
    ratios <- range_ratios(x[, j], fit$domain$limits[, j]) / domain_rules$margin
    cause[which(ratios > 1 & cause == 0)] <- j
    remoteness <- pmax.int(remoteness, ratios)
  }
  remoteness[!is.finite(outputs) | is.na(remoteness)] <- Inf
  list(remoteness = remoteness, cause = cause)
}

warn_run_outside <- function(fit, log, rows, places) {
  outside <- which(places$remoteness > 1)
  if (length(outside) > 0) {
    variable <- lag_columns(fit$lags, log$term)$variable[places$cause[outside[1]]]
    name <- c(names(fit$lags)[1], colnames(log$u))[variable]
    levnet_warn("extrapolation", c(
      "The run leaves the domain of the training data from row
       {log_labels(log, rows[outside[1]])}, and is outside it in
       {count_of(length(outside), 'row')}.",
      i = if (length(name) > 0) {
        "There {.var {name}} is well outside its training range."
      } else {
        "There the recent values are, taken together, unlike any in the training data."
      },
      i = "No data support the run from there on. {.fn in_domain} finds such rows."
    ))
  }
}

# Beyond the horizons that were tried, nothing bounds the error of a process that drifts.
warn_run_drifts <- function(fit, log, rows, leads) {
  tried <- max(fit$errors$horizon[fit$errors$horizon < Inf])
  if (any(leads > tried) && is_drifting(fit)) {
    levnet_warn("unstable", c(
      "The process is unstable or integrating, and from row
       {log_labels(log, rows[which.max(leads > tried)])} the run looks over {tried} steps ahead.",
      i = "Its error was not measured that far, and the intervals may be too narrow."
    ))
  }
}

# The table of a log's rows that can be predicted. A row that only sets the state needs no remark.
predictable_rows <- function(fit, log) {
  table <- lag_table(log, fit$lags)
  order <- max(unlist(fit$lags))
  places <- seq_along(log$y) - match(log$stretch, log$stretch)
  lost <- setdiff(which(places >= order), table$rows)
  needs <- "A run starts after {count_of(order, 'row')} with no gap, which must have the inputs and
    measured values of {.var {names(fit$lags)[1]}}."
  if (length(table$rows) == 0) {
    levnet_abort("new_data", c("No row of {.arg newdata} can be predicted.", i = needs))
  }
  if (length(lost) > 0) {
    levnet_warn("no_state", c(
      "There is no prediction for {name_rows(log_labels(log, lost))}, whose past is missing.",
      i = needs
    ))
  }
  table
}

# The `fit`, `lwr` and `upr` of a table's rows, or the first alone. Only the `wanted` rows draw a
# warning.
predict_run <- function(fit, log, table, horizon, interval, level, wanted = seq_along(table$y)) {
  centre <- average_run(fit, table, horizon)
  places <- locate_run(fit, table, horizon, centre)
  warn_run_outside(fit, log, table$rows[wanted], lapply(places, `[`, wanted))
  warn_run_drifts(fit, log, table$rows[wanted], row_leads(table, horizon)[wanted])
  if (interval == "none") {
    return(in_response_units(centre, fit))
  }
  distribution <-
    run_distribution(fit, table, horizon, centre, places$remoteness, interval == "prediction")
  do.call(cbind, c(list(fit = distribution$centre), distribution_limits(distribution, level)))
}

# Paths of the free run, in columns. Each is driven by a stretch of the model's errors one step
# ahead on the training log, in their order, since y(t) = f(its measured past) + that error whatever
# the noise. Each also takes one minimum's gap, and a draw of the coefficients.
draw_runs <- function(fit, table, n) {
  first <- fit$minima[[1]]
  own <- lag_table(read_log(fit), fit$lags)
  errors <- c(na.omit(own$y - minima_runs(fit, list(first), own, 1)[, 1]))
  errors <- errors * sqrt(length(errors) / max(length(errors) - sum(fit$leverages), 1))
  starts <- sample.int(length(errors), n, TRUE)
  shocks <- errors[1 + outer(seq_along(table$y), starts, `+`) %% length(errors)]
  paths <- engine_run(
    recursion_predictor(ncol(table$x), first$size, fit$lags[[1]]),
    in_runs(table, fit$lags[[1]], Inf), matrix(first$theta, length(first$theta), n),
    matrix(shocks, ncol = n)
  )
  runs <- minima_runs(fit, fit$minima, table, Inf)
  gaps <- runs[, sample.int(ncol(runs), n, TRUE), drop = FALSE] - runs[, 1]
  moves <- run_moves(fit, table, Inf, fit$root %*% matrix(rnorm(ncol(fit$root) * n), ncol = n))
  in_response_units(paths + gaps + moves, fit)
}

# in_domain() for a dynamic model, at its own horizon.
run_in_domain <- function(fit, newdata) {
  log <- read_log(fit, newdata)
  table <- predictable_rows(fit, log)
  places <- locate_run(fit, table, fit$horizon, average_run(fit, table, fit$horizon))
  unname(to_data_rows(places$remoteness <= 1, table$rows, log))
}
