# Figures of the search.

# The starts that ended somewhere, with their errors on the training rows and left out.
start_table <- function(fit) {
  starts <- candidates(fit)
  starts$training <- sqrt(starts$rss / nobs(fit))
  starts$left_out <- starts$loo_rmse
  starts$deep <- is_deep(starts)
  errors <- intersect(c("training", "left_out", "validation_rmse"), names(starts))
  starts[errors] <- starts[errors]^fit_words(fit)$power
  starts[starts$status != "failed", ]
}

# A few wild scores would flatten the rest, so they are drawn at the edge.
capped <- function(values, cap) ifelse(is.finite(values) & values <= cap, values, Inf)

suits_logarithms <- function(values) all(values > 0) && any(is.finite(values))

on_log_scale <- function(label, values = 1) {
  paste0(label, if (suits_logarithms(values)) " (log scale)")
}

# One layer stands at its number of units. Those with two follow, in even steps.
size_axis <- function(starts) {
  keys <- layer_keys(starts)
  widest <- max(starts$size[!starts$deep], 0)
  steps <- match(keys, sort(unique(keys[starts$deep])))
  places <- ifelse(starts$deep, widest + steps * max(widest / 5, 1), starts$size)
  marked <- which(!duplicated(places))
  labels <- vapply(lapply(marked, pool_layers, starts), describe_layers, "")
  scale <- ggplot2::scale_x_continuous(breaks = places[marked], labels = labels)
  list(places = places, scale = scale)
}

error_cap <- function(starts) {
  worst_size <- max(tapply(starts$training, addNA(starts$size), min), na.rm = TRUE)
  max(2 * worst_size, starts$left_out[starts$chosen], na.rm = TRUE)
}

plot_selection <- function(fit) {
  starts <- start_table(fit)
  by_size <- !is_nls(fit)
  axis <- size_axis(starts)
  starts$place <- if (by_size) axis$places else rank(starts$training, ties.method = "first")
  starts$left_out <- capped(starts$left_out, if (by_size) error_cap(starts) else Inf)
  labels <- c(
    training = "On the rows fitted", left_out = "On each row when left out",
    validation_rmse = "On the rows held back"
  )
  measures <- intersect(names(labels), names(starts))
  errors <- data.frame(
    starts[rep(seq_len(nrow(starts)), length(measures)), c("place", "chosen", "status", "deep")],
    error = unlist(starts[measures], use.names = FALSE),
    measure = in_order(rep(labels[measures], each = nrow(starts))), row.names = NULL
  )
  errors$place <- errors$place + 0.1 * (as.integer(errors$measure) - (length(measures) + 1) / 2)
  accepted <- errors[errors$status == "ok" & is.finite(errors$error), ]
  accepted <- accepted[order(accepted$error), ]
  lowest <- accepted[!duplicated(accepted[c("place", "measure")]), ]
  figure(errors, "place", "error") +
    ggplot2::aes(colour = .data$measure) +
    (if (anyDuplicated(lowest[c("measure", "deep")]) > 0) {
      ggplot2::geom_line(ggplot2::aes(group = paste(.data$measure, .data$deep)), lowest)
    }) +
    ggplot2::geom_point(shape = ifelse(errors$status == "ok", 16, 4), alpha = 0.6) +
    ring(errors[errors$chosen & errors$measure == labels[["left_out"]], ]) +
    group_colours(NULL, length(measures)) +
    ggplot2::expand_limits(x = range(starts$place) + c(-0.4, 0.4)) +
    (if (by_size) axis$scale else ggplot2::scale_x_continuous(breaks = whole_breaks)) +
    (if (suits_logarithms(errors$error)) ggplot2::scale_y_log10(breaks = log_breaks)) +
    captioned(
      if (by_size) "Hidden units" else "Starting point, best first",
      on_log_scale(error_in_words(fit), errors$error),
      title = if (by_size) "The error of each size of network" else "The error from each start",
      "A point for each fit that was tried: lower is better.",
      if (any(starts$deep)) "A sum has the units of two layers.",
      search_caption(fit, errors$status, errors$error)
    )
}

search_caption <- function(fit, status, errors) {
  by_consensus <- identical(fit$specification$select, "auto") && !any(fit$held_out, fit$by_hand)
  c(
    "Ringed: the one chosen.",
    if (by_consensus) "The choice also weighs how probable each model is, given the data.",
    if (length(unique(fit$pool$form)) > 1) "Models with quadratic terms are among them.",
    if (any(status != "ok")) "Crosses: rejected, as candidates() explains.",
    if (any(is.infinite(errors))) "At the edge: off the scale."
  )
}

# Monari and Dreyfus's plane, where the best minima are at the top left.
plot_minima <- function(fit) {
  starts <- start_table(fit)
  starts$left_out <- capped(starts$left_out, error_cap(starts))
  starts$size <- starts$size + starts$second
  several_sizes <- length(unique(starts$size)) > 1
  shapes <- ifelse(starts$status == "ok", 16, 4)
  points <- if (several_sizes) {
    list(
      ggplot2::geom_point(ggplot2::aes(colour = .data$size), shape = shapes, size = 2),
      ggplot2::scale_colour_viridis_c("Hidden units", breaks = whole_breaks, end = 0.9)
    )
  } else {
    ggplot2::geom_point(colour = colours$model, shape = shapes, size = 2)
  }
  figure(starts, "left_out", "mu") +
    points +
    ring(starts[starts$chosen, ]) +
    # Starts that found one minimum should not seem to differ.
    ggplot2::expand_limits(x = min(starts$left_out) * c(0.98, 1.05), y = c(0.95, 1)) +
    (if (suits_logarithms(starts$left_out)) ggplot2::scale_x_log10(breaks = log_breaks)) +
    captioned(
      on_log_scale(paste0(error_in_words(fit), ", on each row when left out"), starts$left_out),
      "Evenness of the rows' influence", title = "The fits that the search found",
      "A point for each start. The best are at the top left: they predict well, and rest on",
      "all rows alike.",
      search_caption(fit, starts$status, starts$left_out)
    )
}

plot_training <- function(fit) {
  if (!any(fit$held_out) || !has_hidden_units(fit)) {
    levnet_abort(
      "unsupported",
      "Only a network with hidden units, fitted with {.arg early_stop}, keeps its training curves."
    )
  }
  row <- fit$members[fit$size > 0][1]
  history <- training_history(require_pool(fit)$pool, row, new_problem(fit))
  curves <- data.frame(
    iteration = history$iteration,
    error = c(history$training, history$validation)^fit_words(fit)$power,
    rows = in_order(rep(c("Training rows", "Held-out rows"), each = nrow(history)))
  )
  figure(curves, "iteration", "error") +
    ggplot2::geom_vline(
      xintercept = fit$pool$iterations[row], colour = colours$guide, linetype = 2
    ) +
    ggplot2::geom_line(ggplot2::aes(colour = .data$rows), linewidth = 0.8) +
    group_colours(NULL, 2) +
    ggplot2::scale_y_log10(breaks = log_breaks) +
    captioned(
      "Iteration", on_log_scale(error_in_words(fit)), title = "The error as training goes on",
      if (length(fit$members) > 1) "The committee's best network.",
      "Dashed: the iteration whose weights were kept."
    )
}
