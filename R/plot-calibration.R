# Whether a fit's stated probabilities hold on rows that it did not see.

plot_calibration <- function(fit) {
  if (!likelihood_of(fit)$plain) {
    return(plot_held_out_means(likelihood_of(fit), fit))
  }
  rows <- if (has_intervals(fit)) held_out_levels(fit)
  if (NROW(rows) == 0) {
    levnet_abort("unsupported", "This fit has no intervals, or no held-out errors, to compare.")
  }
  third <- ceiling(3 * rank(rows$centre, ties.method = "first") / nrow(rows))
  # A third of fewer rows is all luck.
  parts <- c(
    list(`All rows` = rows$covered),
    if (nrow(rows) >= 45) {
      setNames(split(rows$covered, third), paste(c("Lowest", "Middle", "Highest"), "third"))
    }
  )
  levels <- c(seq(0, 0.95, 0.05), 0.975, 0.99)
  seen <- unlist(lapply(parts, function(part) ecdf(part)(levels)), use.names = FALSE)
  curves <- data.frame(
    stated = levels, seen, part = in_order(rep(names(parts), each = length(levels)))
  )
  chance <- data.frame(
    stated = levels, lwr = qbinom(0.025, nrow(rows), levels) / nrow(rows),
    upr = qbinom(0.975, nrow(rows), levels) / nrow(rows)
  )
  widths <- c(`FALSE` = 0.4, `TRUE` = 1.1)
  in_percent <- function(shares) paste0(100 * shares, "%")
  figure(curves, "stated", "seen") +
    ggplot2::geom_ribbon(
      ggplot2::aes(.data$stated, ymin = .data$lwr, ymax = .data$upr), chance,
      inherit.aes = FALSE, fill = "grey80", alpha = 0.6
    ) +
    ggplot2::geom_abline(colour = colours$guide) +
    ggplot2::geom_line(ggplot2::aes(colour = .data$part, linewidth = .data$part == "All rows")) +
    ggplot2::scale_discrete_manual("linewidth", values = widths, guide = "none") +
    group_colours(NULL, length(parts)) +
    ggplot2::scale_x_continuous(labels = in_percent) +
    ggplot2::scale_y_continuous(labels = in_percent) +
    captioned(
      "Stated level of the prediction interval", "Held-out rows that it covers",
      title = "Do the prediction intervals cover what they state?",
      "Below the diagonal, the intervals are too narrow. Grey: what chance allows for all rows.",
      if (length(parts) > 1) "The thirds are by the size of the prediction.",
      if (!is.null(fit$calibration$terms)) "The intervals were calibrated on these errors."
    )
}

# Rows are grouped by their standings. A held-out prediction leans against the row's own response,
# so grouping by it would sort rows with equal inputs into the low responses and the high ones.
plot_held_out_means <- function(likelihood, fit) UseMethod("plot_held_out_means")

plot_held_out_means.default <- function(likelihood, fit) {
  inputs <- model_inputs(fit)
  held <- held_out_predictions(fit, error_groups(fit, inputs))$outputs
  rows <- na.omit(data.frame(
    stated = c(inverse_link(likelihood, held)), standing = c(held_out_standings(fit, inputs, held)),
    seen = c(take(fit$y, weighted_rows(fit))), weight = prior_weights(fit)
  ))
  bins <- ceiling(count_bins(nrow(rows)) * rank(rows$standing) / nrow(rows))
  means <- do.call(rbind, lapply(split(rows, bins), function(bin) {
    shares <- bin$weight / sum(bin$weight)
    error <- sqrt(sum((shares * (bin$seen - bin$stated))^2))
    data.frame(stated = sum(shares * bin$stated), seen = sum(shares * bin$seen), error)
  }))
  means$lwr <- within_range(means$seen - means$error, likelihood$scatter$range)
  figure(means, "stated", "seen") +
    ggplot2::geom_abline(colour = colours$guide) +
    ggplot2::geom_linerange(
      ggplot2::aes(ymin = .data$lwr, ymax = .data$seen + .data$error),
      colour = colours$model
    ) +
    ggplot2::geom_point(colour = colours$model, size = 2) +
    captioned(
      paste("Held-out prediction:", mean_in_phrase(fit)), "Observed mean",
      title = "Do the predictions hold on rows left out of the fit?",
      "Each point is a group of rows with similar predictions, with one standard error.",
      "The points of a calibrated fit lie along the diagonal."
    )
}

count_bins <- function(n) max(3, min(10, n %/% 20))
