# How well a fit ranks classes, and whether its probabilities hold, on rows that it did not see.

plot_roc <- function(fit) {
  if (length(fit[["levels"]]) != 2) {
    found <- if (length(fit[["levels"]]) > 2) "has {length(fit$levels)}" else "is a number"
    levnet_abort("unsupported", c(
      paste0("The {.val roc} plot needs two classes, and {.var {response_name(fit)}} ", found, "."),
      i = "Use {.code type = \"calibration\"}, or {.fn prediction_error}."
    ))
  }
  rows <- plotted_classes(fit)
  counts <- score_steps(rows$counts, -rows$standings[, 1])$counts
  rate <- function(class) c(0, cumsum(counts[, class])) / sum(counts[, class])
  curve <- data.frame(false_positive = rate(1), true_positive = rate(2))
  classes <- dQuote(fit$levels, FALSE)
  area <- mean_auc(rows$counts, rows$standings)
  figure(curve, "false_positive", "true_positive") +
    ggplot2::geom_abline(colour = colours$guide) +
    ggplot2::geom_path(colour = colours$model, linewidth = 0.9) +
    unit_square() +
    captioned(
      paste("Share of", classes[1], "taken for", classes[2], "(false positives)"),
      paste("Share of", classes[2], "found (true positives)"),
      title = "ROC curve, on rows left out of the fit",
      sprintf("Area under the curve (AUC): %.3f, of at most 1.", area),
      paste0("Rows are ranked by the ", mean_in_phrase(fit), "."), "The diagonal is guessing.",
      width = 60
    )
}

plotted_classes <- function(fit) {
  inputs <- model_inputs(fit)
  rows <- held_out_classes(fit, inputs, held_out_predictions(fit, error_groups(fit, inputs)))
  if (sum(colSums(rows$counts) > 0) < 2) {
    levnet_abort("unsupported", c(
      "This fit has held-out predictions for fewer than two classes.",
      i = "It follows the other rows whatever their values. Fit a smaller model."
    ))
  }
  rows
}

unit_square <- function() {
  list(
    ggplot2::coord_fixed(xlim = 0:1, ylim = 0:1),
    ggplot2::scale_x_continuous(breaks = 0:4 / 4, labels = as.character)
  )
}

# With several classes each has a panel, against the others together.
plot_held_out_means.levnet_classes <- function(likelihood, fit) {
  rows <- plotted_classes(fit)
  classes <- utils::tail(seq_along(fit$levels), ncol(rows$probabilities))
  weights <- rowSums(rows$counts)
  trials <- row_trials(fit)[rows$known]
  bins <- do.call(rbind, lapply(seq_along(classes), function(k) {
    seen <- rows$counts[, classes[k]] / weights
    data.frame(
      class = factor(fit$levels, fit$levels)[classes[k]],
      probability_bins(rows$probabilities[, k], rows$standings[, k], seen, weights, trials)
    )
  }))
  several <- length(classes) > 1
  figure(bins, "stated", "seen") +
    ggplot2::geom_abline(colour = colours$guide) +
    ggplot2::geom_linerange(
      ggplot2::aes(ymin = .data$lwr, ymax = .data$upr), colour = colours$model
    ) +
    ggplot2::geom_point(colour = colours$model, size = 2) +
    (if (several) ggplot2::facet_wrap("class")) +
    unit_square() +
    captioned(
      paste("Held-out", mean_in_phrase(fit)), "Observed share",
      title = "Do the probabilities hold on unseen rows?",
      "Mean squared error of the probabilities (Brier score):",
      sprintf("%.3g.", brier_score(rows$counts, rows$probabilities)),
      "Each point is a group of rows with similar predictions.",
      "If the fit is calibrated, about 95% of the bars cross the diagonal.", width = 60
    )
}

# As in glm(), the weights of proportions are their trials.
row_trials <- function(fit) {
  weights <- prior_weights(fit)
  fit$trials[weighted_rows(fit)] %||% if (all(fit$y %in% 0:1)) 1 + 0 * weights else weights
}

# The mean `stated` and `seen` probability in each bin, with Jeffreys's limits. The bins are even in
# the average of the probability and its rank. By rank alone, well separated classes would leave
# none between 0 and 1; by probability alone, a rare class would have a single one.
probability_bins <- function(stated, standings, seen, weights, trials) {
  ranks <- rank(standings)
  places <- (sort(stated)[ranks] + (ranks - 0.5) / length(stated)) / 2
  bins <- ceiling(count_bins(sum(trials)) * places)
  sums <- rowsum(weights * cbind(total = 1, stated, seen, squares = weights / trials), bins)
  means <- data.frame(sums[, c("stated", "seen"), drop = FALSE] / sums[, "total"])
  limits <- mapply(share_range, means$seen, sums[, "total"]^2 / sums[, "squares"], 0.95)
  cbind(means, lwr = limits[1, ], upr = limits[2, ])
}
