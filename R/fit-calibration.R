# What the held-out errors say of the distribution of a new observation.

calibration_rules <- list(
  # The log evidence that it takes to leave the plain interval. That of lm() or nls() is what users
  # check against. One network's is too narrow for the search behind it, so there the odds start the
  # other way.
  evidence = c(classical = 4, committee = 0, network = -2),
  power_evidence = 2, # and to widen a profile interval: see power_noise()
  # The negative responses that must have been expected, and not seen, for 0 to count as a bound.
  negatives = c(classical = 5, network = 0.5)
)

# The training rows as they were when held out: what scatter_scale() reads, their `errors`, the
# `plain` standard deviations of those, and their `groups`.
as_held_out <- function(fit, inputs) {
  groups <- error_groups(fit, inputs)
  held <- held_out_predictions(fit, groups, inputs)
  variance <- fit_sigma(fit)^2
  errors <- held$errors %||% (fit$y[weighted_rows(fit)] - held$centre)
  x <- keep_rows(input_matrix(fit$predictor, inputs), weighted_rows(fit))
  noise <- variance / (fit$weights %||% 1)
  if (is_dependent(fit)) {
    noise <- observation_variance(fit, inputs, noise, sqrt(variance))$variance
  }
  noise <- rep_len(noise, length(fit$rows))[weighted_rows(fit)]
  c(
    scatter_rows(held$centre, x, noise, variance * held$variance + held$gap),
    list(errors = errors * held$correction, groups = groups)
  )
}

# `noise` and `variance` are the plain variances of the noise and of the prediction.
scatter_rows <- function(centre, x, noise, variance) {
  total <- noise + variance
  share <- noise / total
  list(centre = centre, x = x, share = replace(share, is.nan(share), 1), plain = sqrt(total))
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
  used <- which(is.finite(rows$errors / rows$plain) & !on_both)
  # Too few rows, or errors that are only rounding, have no pattern to find.
  exact <- isTRUE(median(abs(rows$errors[used])) <= 1e-10 * max(abs(y)))
  if (length(used) < thresholds$least_rows || exact) {
    return(plain)
  }
  used <- evenly(used, thresholds$sample_rows)
  rows <- lapply(rows, function(values) unname(take(values, used)))
  kind <- if (fit$overview$hidden) "network" else "classical"
  averaged <- kind == "network" && length(fit$minima) > 1
  needed <- calibration_rules$evidence[[if (averaged) "committee" else kind]]
  # Dependent rows have fewer independent errors than they seem to.
  needed <- if (is_dependent(fit)) max(calibration_rules$evidence) else needed
  calibration <- learn_scatter(rows, plain$df, needed) %||% plain
  if (min(y) >= 0 && is_bounded(calibration, rows, y, calibration_rules$negatives[[kind]])) {
    calibration$lowest <- min(y)
  }
  calibration
}

# NULL unless its log evidence beats the plain distribution's by what is `needed`.
learn_scatter <- function(rows, plain_df, needed) {
  z <- rows$errors / rows$plain
  # Rows that were held out together share part of their error, and count for less.
  groups <- match(rows$groups, unique(rows$groups))
  shared <- max(1 - pure_error_share(z, groups), 0, na.rm = TRUE)
  counts <- 1 / (1 + (tabulate(groups)[groups] - 1) * shared)
  knots <- place_knots(rows$centre)
  model <- even_scatter(z, rows, counts) |>
    offer_terms(list(list(kind = "prediction", knots = knots))) |>
    offer_terms(list(list(kind = "variance", mean_share = mean(rows$share)))) |>
    # Skew needs more rows to show than size does.
    offer_terms(list(list(kind = "side", knots = evenly(knots, scatter_rules$knots %/% 2)))) |>
    offer_inputs()
  tails <- fit_tails(z / model$scales, counts)
  if (model$evidence + tails$evidence - log_student(z, 1, plain_df, counts) <= needed) {
    return(NULL)
  }
  model$theta[1] <- model$theta[1] + log(tails$scale)
  skewed <- "side" %in% vapply(model$terms, `[[`, "", "kind")
  prior <- thresholds$least_rows
  below <- if (skewed) (sum(z < 0) + prior) / (length(z) + 2 * prior) else 0.5
  c(list(df = tails$df, below = below), stored_scatter(model))
}

# The best of the tails with its scale, and what they add to the evidence.
fit_tails <- function(z, counts) {
  dfs <- student_rules$dfs[-1]
  scales <- vapply(dfs, function(df) {
    variance <- 1
    for (step in 1:15) {
      variance <- sum(counts * (df + 1) * z^2 / (df + z^2 / variance)) / sum(counts)
    }
    sqrt(variance)
  }, 0)
  gains <- mapply(log_student, list(z), scales, dfs, list(counts)) -
    log_student(z, 1, scatter_rules$df, counts)
  best <- which.max(gains)
  evidence <- gains[best] + log(mean(exp(gains - gains[best])))
  list(df = dfs[best], scale = scales[best], evidence = evidence)
}

# A response that merely happens to be positive may yet go below 0. Repeated zeros show a bound, and
# so does the want of negative responses where the errors' size would have made some.
is_bounded <- function(calibration, rows, y, needed) {
  scales <- rows$plain * scatter_scale(calibration, rows, -1)
  chances <- pt(-pmax(rows$centre, 0) / scales, calibration$df)
  sum(y == 0) > 1 || 2 * calibration$below * mean(chances) * length(y) > needed
}
