# Figures that compare models.

#' @rdname autoplot-risk
#' @export
autoplot.levnet_selection <- function(object, ...) {
  warn_unused(...)
  models <- object$table[is.finite(object$table[[3]]), ]
  measure <- names(models)[3]
  models$model <- factor(models$model, rev(models$model))
  resampled <- !is.character(object$by)
  best <- models[which.min(models[[3]]), ]
  figure(models, measure, "model") +
    (if (object$rule == "one_se") {
      ggplot2::geom_vline(xintercept = best$risk + best$se, colour = colours$guide, linetype = 2)
    }) +
    (if (resampled) {
      ggplot2::geom_linerange(
        ggplot2::aes(xmin = .data$risk - .data$se, xmax = .data$risk + .data$se),
        colour = colours$model, na.rm = TRUE
      )
    }) +
    ggplot2::geom_point(colour = colours$model, size = 2) +
    ring(models[models$chosen, ]) +
    ggplot2::scale_y_discrete(guide = ggplot2::guide_axis(check.overlap = TRUE)) +
    captioned(
      if (resampled) loss_in_words(object$loss$name) else criterion_labels[[measure]], "Model",
      title = paste("The models compared", if (resampled) "on rows left out of their fits"),
      if (measure == "adj_r_squared") "Higher is better." else "Lower is better.",
      "Ringed: the chosen model.", if (resampled) "Bars: one standard error.",
      if (object$rule == "one_se") "Dashed: one standard error above the lowest."
    )
}

criterion_labels <- c(
  train_mse = "Training error", cp = "Mallows's Cp", aic = "Akaike's criterion (AIC)",
  bic = "Bayesian criterion (BIC)", adj_r_squared = "Adjusted R-squared",
  gcv = "Generalised cross-validation", loo_mse = "Leave-one-out error",
  vc = "Vapnik-Chervonenkis bound"
)

#' @rdname autoplot-risk
#' @export
autoplot.levnet_criteria <- function(object, columns = NULL, ...) {
  warn_unused(...)
  available <- intersect(names(criterion_labels), names(object))
  if (!all(columns %in% available) || !all(c("model", "df") %in% names(object))) {
    abort_argument(
      "columns", paste("among", toString(available), "in a table with model and df"), columns
    )
  }
  # Models of equal complexity would lie on top of each other, so they go by name.
  by_df <- !anyNA(object$df) && !anyDuplicated(round(object$df, 1))
  scores <- do.call(rbind, lapply(columns %||% available, function(column) {
    values <- object[[column]]
    best <- which.min(if (column == "adj_r_squared") -values else values)
    data.frame(
      model = in_order(object$model), df = object$df, criterion = criterion_labels[[column]],
      value = values, best = seq_along(values) %in% best
    )[is.finite(values), ]
  }))
  scores$criterion <- in_order(scores$criterion)
  figure(scores, if (by_df) "df" else "model", "value") +
    (if (by_df && nrow(object) > 1) ggplot2::geom_line(colour = colours$model)) +
    ggplot2::geom_point(colour = colours$model) +
    ring(scores[scores$best, ]) +
    (if (by_df) {
      ggplot2::scale_x_continuous(breaks = whole_breaks, expand = c(0.08, 0))
    } else {
      ggplot2::scale_x_discrete(guide = ggplot2::guide_axis(angle = 45))
    }) +
    ggplot2::scale_y_continuous(expand = c(0.1, 0)) +
    ggplot2::facet_wrap("criterion", scales = "free_y") +
    captioned(
      if (by_df) "Size of the model (degrees of freedom)" else "Model", NULL,
      title = "The models compared by each criterion", "Ringed: the best, which is the lowest.",
      if ("adj_r_squared" %in% (columns %||% available)) "For R-squared it is the highest."
    )
}
