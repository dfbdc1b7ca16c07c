# What the held-out errors say of the distribution of a new observation.

calibration_rules <- list(
  least_rows = 10,
  most_rows = 5000, # enough to know a scale to 1%
  tail_dfs = c(4, 6, 10, 30), # from very heavy tails to nearly Gaussian ones
  side_prior = 10, # rows' worth of belief that either side holds half of the errors
  # The log evidence that it takes to leave the plain interval. That of lm() or nls() is what users
  # check against. The noise of an amount nearly always varies with it, so there the odds start the
  # other way, once there are the rows for a false alarm to cost little.
  evidence = c(classical = 5, network = 1, amount = -1),
  amount_rows = 50,
  # The negative responses that must have been expected, and not seen, for 0 to count as a bound.
  negatives = c(classical = 5, network = 0.5)
)

# The training rows as they were when held out, with their `errors` and `groups`.
as_held_out <- function(fit, inputs) {
  groups <- error_groups(fit, inputs)
  held <- held_out_predictions(fit, groups)
  variance <- fit_sigma(fit)^2
  errors <- held$errors %||% (fit$y[weighted_rows(fit)] - held$centre)
  list(
    centre = held$centre, noise = variance / row_weights(fit),
    variance = variance * held$variance + held$gap,
    x = keep_rows(input_matrix(fit$predictor, inputs), weighted_rows(fit)),
    errors = errors * held$correction, groups = groups
  )
}

plain_calibration <- function(fit) list(df = fit$df.residual, below = 0.5)

# Student's `df`, the share of errors `below` the centre, any model of their scatter (`terms`,
# `theta` and its `covariance`), and the `lowest` response if 0 is a bound. With no terms, the
# distribution is the plain one.
learn_calibration <- function(fit, inputs) {
  plain <- plain_calibration(fit)
  plain$lowest <- fit[["floor"]]
  rows <- as_held_out(fit, inputs)
  y <- fit$y[weighted_rows(fit)]
  # A row that lies on the floor, and is predicted there, says nothing of the noise.
  on_both <- !is.null(fit[["floor"]]) & y == 0 & rows$errors == 0
  used <- which(is.finite(rows$errors / sqrt(rows$noise + rows$variance)) & !on_both)
  # Too few rows, or errors that are only rounding, have no pattern to find.
  exact <- isTRUE(median(abs(rows$errors[used])) <= 1e-10 * max(abs(y)))
  if (length(used) < calibration_rules$least_rows || exact) {
    return(plain)
  }
  used <- used[seq(1, length(used), length.out = min(length(used), calibration_rules$most_rows))]
  rows <- lapply(rows, function(values) unname(take(values, used)))
  kind <- if (fit$overview$hidden) "network" else "classical"
  is_amount <- kind == "network" && min(y) >= 0 && length(y) >= calibration_rules$amount_rows
  needed <- calibration_rules$evidence[[if (is_amount) "amount" else kind]]
  calibration <- learn_scatter(rows, plain$df, needed) %||% plain
  if (min(y) >= 0 && is_bounded(calibration, rows, y, calibration_rules$negatives[[kind]])) {
    calibration$lowest <- min(y)
  }
  calibration
}

# NULL unless its log evidence beats the plain distribution's by what is `needed`.
learn_scatter <- function(rows, plain_df, needed) {
  z <- rows$errors / sqrt(rows$noise + rows$variance)
  # Rows that were held out together share part of their error, and count for less.
  groups <- match(rows$groups, unique(rows$groups))
  shared <- max(1 - pure_error_share(z, groups), 0, na.rm = TRUE)
  counts <- 1 / (1 + (tabulate(groups)[groups] - 1) * shared)
  model <- select_scatter_terms(z, counts, rows)
  tails <- fit_tails(model$standardised, counts)
  if (model$evidence + tails$evidence - log_student(z, 1, plain_df, counts) <= needed) {
    return(NULL)
  }
  model$theta[1] <- model$theta[1] + log(tails$scale)
  skewed <- "side" %in% vapply(model$terms, `[[`, "", "kind")
  prior <- calibration_rules$side_prior
  below <- if (skewed) (sum(z < 0) + prior) / (length(z) + 2 * prior) else 0.5
  c(list(df = tails$df, below = below), model[c("terms", "theta", "covariance")])
}

# The best of the tails with its scale, and what they add to the evidence.
fit_tails <- function(z, counts) {
  dfs <- calibration_rules$tail_dfs
  scales <- vapply(dfs, function(df) {
    variance <- 1
    for (step in 1:15) {
      variance <- sum(counts * (df + 1) * z^2 / (df + z^2 / variance)) / sum(counts)
    }
    sqrt(variance)
  }, 0)
  gains <- mapply(log_student, list(z), scales, dfs, list(counts)) -
    log_student(z, 1, scatter_prior$df, counts)
  best <- which.max(gains)
  evidence <- gains[best] + log(mean(exp(gains - gains[best])))
  list(df = dfs[best], scale = scales[best], evidence = evidence)
}

# A response that merely happens to be positive may yet go below 0. Repeated zeros show a bound, and
# so does the want of negative responses where the errors' size would have made some.
is_bounded <- function(calibration, rows, y, needed) {
  chances <- pt(-pmax(rows$centre, 0) / side_scale(calibration, rows, -1), calibration$df)
  sum(y == 0) > 1 || 2 * calibration$below * mean(chances) * length(y) > needed
}
