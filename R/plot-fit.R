# The model against the data.

is_continuous <- function(values) {
  (is.numeric(values) || inherits(values, c("Date", "POSIXct"))) && is.null(dim(values))
}

# The variable that the model is a curve of, and perhaps one that splits it into a few groups.
curve_variables <- function(fit) {
  group <- categorical_inputs(fit)
  along <- setdiff(measured_inputs(fit), group)
  few_groups <- length(group) == 0 || (length(group) == 1 && !is_multiclass(fit) &&
    length(unique(fit$data[[group]])) <= length(safe_palette))
  is_curve <- length(along) == 1 && few_groups && is_continuous(fit$data[[along]])
  if (is_curve && along %in% single_inputs(fit)) {
    list(along = along, group = if (length(group) > 0) group)
  }
}

plot_fit <- function(fit, level) {
  curves <- if (is_system(fit)) plot_system(fit, level)
  if (!is.null(curves) || is_nls(fit) && is_grouped(fit)) {
    return(curves %||% plot_each_group(fit))
  }
  variables <- curve_variables(fit)
  if (is.null(variables)) {
    return(plot_observed(fit, level))
  }
  inputs <- training_inputs(fit)
  rows <- row_table(fit)
  rows$input <- inputs[[variables$along]]
  axis <- input_axis(fit, variables$along)
  values <- setNames(list(axis_sweep(axis, rows$input, 300)), variables$along)
  for (name in variables$group) {
    values[[name]] <- sweep_values(inputs[[name]], TRUE)
  }
  grid <- expand.grid(values, KEEP.OUT.ATTRS = FALSE, stringsAsFactors = FALSE)
  curve <- cbind(input = grid[[1]], predicted_band(fit, grid, level))
  curve$observed <- curve$fit

  layers <- if (is_multiclass(fit)) {
    # Each row sits on the curve of its own class.
    rows$observed <- own_class(fit)$probability
    rows$group <- factor(own_class(fit)$class, seq_along(fit$levels), fit$levels)
    list(
      grouped_curves(cbind(curve, group = curve$class), rows, response_name(fit)),
      ggplot2::facet_grid(group ~ .), ggplot2::guides(colour = "none", fill = "none")
    )
  } else if (!is.null(variables$group)) {
    rows$group <- factor(inputs[[variables$group]], values[[2]])
    grouped_curves(cbind(curve, group = factor(grid[[2]], values[[2]])), rows, variables$group)
  } else {
    list(
      if (has_intervals(fit)) band_layers(fit, grid, curve, level),
      response_points(rows),
      ggplot2::geom_line(data = curve, colour = colours$model, linewidth = 0.9)
    )
  }
  filled <- filled_rows(fit)[weighted_rows(fit)]
  y_axis <- response_axis(fit, variables$along, rows)
  figure(rows, "input", "observed") +
    layers +
    (if (any(filled)) ggplot2::geom_point(data = rows[filled, ], shape = 4, size = 2.5)) +
    label_influential(fit, rows, "input", "observed", axis, y_axis) +
    axis_scale(axis) +
    captioned(
      axis$title, y_axis$title, title = "The data and the fitted curve",
      if (!has_intervals(fit)) {
        no_interval_caption
      } else if (!is.null(rows$group)) {
        paste(percent(level), "confidence bands.")
      },
      if (is_multiclass(fit)) "Each row is on its own class's curve.",
      if (any(filled)) "A cross marks a row whose inputs were filled.", censored_caption(rows),
      influential_caption
    )
}

band_mapping <- function(...) ggplot2::aes(.data$input, ymin = .data$lwr, ymax = .data$upr, ...)

grouped_curves <- function(curve, rows, name) {
  list(
    if (!is.null(curve$lwr)) {
      ggplot2::geom_ribbon(band_mapping(fill = .data$group), curve, alpha = 0.2)
    },
    response_points(rows, ggplot2::aes(colour = .data$group)),
    ggplot2::geom_line(ggplot2::aes(colour = .data$group), curve, linewidth = 0.9),
    group_colours(name, nlevels(curve$group), c("colour", "fill"))
  )
}

band_layers <- function(fit, grid, confidence, level) {
  bands <- list(confidence = confidence)
  # A weighted fit has no one noise level to draw.
  one_noise <- is.null(fit[["levels"]] %||% frame_weights(fit$model)) &&
    all(setdiff(all.vars(fit$noise_model$terms), ".fitted") %in% names(grid))
  if (one_noise) {
    bands <- c(list(prediction = predicted_band(fit, grid, level, "prediction")), bands)
  }
  meanings <- c(prediction = "band, for a new row", confidence = "band, for the curve")
  labels <- in_order(paste(percent(level), names(bands), meanings[names(bands)]))
  bands <- do.call(rbind, Map(function(band, label) {
    data.frame(input = grid[[1]], band[c("lwr", "upr")], band = label)
  }, bands, labels))
  list(
    ggplot2::geom_ribbon(
      band_mapping(alpha = .data$band), bands, fill = colours$model, inherit.aes = FALSE
    ),
    ggplot2::scale_alpha_manual(NULL, values = utils::tail(c(0.12, 0.3), length(labels)))
  )
}

plot_observed <- function(fit, level) {
  if (is_multiclass(fit) || (!is.null(fit$levels) && all(fit$y %in% 0:1))) {
    return(plot_classes(fit))
  }
  rows <- row_table(fit)
  with_bars <- has_intervals(fit) && nrow(rows) <= crowd
  if (with_bars) {
    limits <- predict(fit, interval = "confidence", level = level)
    rows <- cbind(rows, limits[rows$row, c("lwr", "upr"), drop = FALSE])
  }
  with_cross <- with_bars && is_least_squares(likelihood_of(fit))
  figure(rows, "observed", "fitted") +
    ggplot2::geom_abline(colour = colours$guide) +
    (if (with_bars) {
      ggplot2::geom_linerange(
        ggplot2::aes(ymin = .data$lwr, ymax = .data$upr), colour = colours$model, alpha = 0.35
      )
    }) +
    response_points(rows, across = TRUE) +
    (if (with_cross) measurement_bar(fit, rows, level)) +
    label_influential(fit, rows, "observed", "fitted") +
    captioned(
      paste("Measured", response_name(fit)), paste("Fitted", response_name(fit)),
      title = "Fitted against measured values", "On the diagonal they agree.",
      if (with_bars) paste0("Vertical bars: ", percent(level), " intervals of the fitted values."),
      if (with_cross) "Horizontal bar: that of one measurement.",
      if (!has_intervals(fit)) no_interval_caption, censored_caption(rows),
      influential_caption
    )
}

# It is the same for every row of equal weight, so it is drawn once, for the row nearest the middle.
measurement_bar <- function(fit, rows, level) {
  row <- rows[which.min(abs(rows$observed - mean(range(rows$observed)))), ]
  row[c("from", "to")] <- as.list(measurement_interval(fit, level)[row$row, c("lwr", "upr")])
  ggplot2::geom_linerange(
    ggplot2::aes(xmin = .data$from, xmax = .data$to), row,
    colour = colours$highlight, linewidth = 0.9, orientation = "y"
  )
}

# Each row's `class`, the commonest if it has several trials, and the `probability` that it gets.
own_class <- function(fit) {
  used <- weighted_rows(fit)
  class <- max.col(response_columns(take(fit$y, used), fit$levels), "first")
  probabilities <- response_columns(take(fit$fitted.values, used), fit$levels)
  data.frame(class, probability = probabilities[cbind(seq_along(class), class)])
}

# One fitted value for each row, and its `name`.
fitted_axis <- function(fit) {
  if (is_multiclass(fit)) {
    list(values = own_class(fit)$probability, name = "Fitted probability of the observed class")
  } else {
    list(values = row_table(fit)$fitted, name = paste("Fitted", mean_in_phrase(fit)))
  }
}

# Places in a strip, by the golden ratio, which needs no random numbers.
spread_out <- function(centres, width = 0.6) {
  centres + width * ((seq_along(centres) * 0.618034) %% 1 - 0.5)
}

plot_classes <- function(fit) {
  rows <- cbind(row_table(fit), own_class(fit))
  rows$place <- spread_out(rows$class)
  figure(rows, "place", "probability") +
    data_points(nrow(rows)) +
    label_influential(fit, rows, "place", "probability") +
    ggplot2::scale_x_continuous(breaks = seq_along(fit$levels), labels = fit$levels) +
    ggplot2::expand_limits(y = 0:1) +
    captioned(
      paste("Observed", response_name(fit)), "Fitted probability of that class",
      title = "The probability that each row's own class gets",
      "A point for each row: higher is better.", influential_caption
    )
}
