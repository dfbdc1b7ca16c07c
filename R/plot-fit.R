# The model against the data.

# The variable that the model is a curve of, if there is just one and it is continuous.
curve_variable <- function(fit) {
  name <- input_names(fit)
  if (length(name) != 1 || !is.null(fit$call$offset)) {
    return(NULL)
  }
  values <- fit$data[[name]]
  continuous <- (is.numeric(values) || inherits(values, c("Date", "POSIXct"))) &&
    is.null(dim(values))
  if (continuous && length(fit$xlevels) == 0) name
}

plot_fit <- function(fit, level) {
  name <- curve_variable(fit)
  if (is.null(name) || is_multiclass(fit)) {
    return(plot_observed(fit, level))
  }
  rows <- row_table(fit)
  rows$input <- fit$data[[name]][weighted_rows(fit)]
  curve <- data.frame(input = seq(min(rows$input), max(rows$input), length.out = 300))
  grid <- setNames(curve, name)
  curve$observed <- predict(fit, grid)
  bands <- if (has_intervals(fit)) band_layers(fit, grid, level)
  figure(rows, "input", "observed") +
    bands +
    data_points(nrow(rows)) +
    ggplot2::geom_line(data = curve, colour = colours$model, linewidth = 0.9) +
    label_rows(most_influential(fit, rows)) +
    ggplot2::labs(
      x = name,
      y = if (is.null(fit$levels)) {
        response_name(fit)
      } else {
        paste("Probability that", response_name(fit), "is", fit$levels[2])
      },
      caption = if (is.null(bands)) {
        no_interval_caption
      } else {
        "The most influential rows are labelled."
      }
    )
}

band_layers <- function(fit, grid, level) {
  # A weighted fit has no one noise level to draw.
  intervals <- c(
    if (
      !by_deviance(fit) &&
        is.null(frame_weights(fit$model)) &&
        all(all.vars(fit$noise$terms) %in% names(grid))
    ) {
      "prediction"
    },
    "confidence"
  )
  labels <- paste(percent(level), intervals, "band")
  bands <- do.call(rbind, Map(function(interval, label) {
    limits <- predict(fit, grid, interval = interval, level = level)
    data.frame(input = grid[[1]], limits, band = factor(label, labels))
  }, intervals, labels))
  list(
    ggplot2::geom_ribbon(
      ggplot2::aes(.data$input, ymin = .data$lwr, ymax = .data$upr, alpha = .data$band),
      data = bands, fill = colours$model, inherit.aes = FALSE
    ),
    ggplot2::scale_alpha_manual(NULL, values = utils::tail(c(0.12, 0.3), length(labels))),
    ggplot2::theme(legend.position = "bottom")
  )
}

plot_observed <- function(fit, level) {
  if (!is.null(fit$levels) && all(fit$y %in% 0:1)) {
    return(plot_classes(fit))
  }
  rows <- row_table(fit)
  # Beyond a few thousand, the bars would merge into a smear.
  with_bars <- has_intervals(fit) && nrow(rows) <= 2000
  if (with_bars) {
    limits <- predict(fit, interval = "confidence", level = level)
    rows <- cbind(rows, limits[rows$row, c("lwr", "upr"), drop = FALSE])
  }
  bars <- if (with_bars) {
    ggplot2::geom_linerange(
      ggplot2::aes(ymin = .data$lwr, ymax = .data$upr),
      colour = colours$model, alpha = 0.35
    )
  }
  figure(rows, "observed", "fitted") +
    ggplot2::geom_abline(colour = colours$guide) +
    bars +
    data_points(nrow(rows)) +
    label_rows(most_influential(fit, rows)) +
    ggplot2::labs(
      x = paste("Measured", response_name(fit)), y = paste("Fitted", response_name(fit)),
      caption = paste(c(
        if (with_bars) paste0("Bars: ", percent(level), " confidence intervals."),
        if (!has_intervals(fit)) no_interval_caption,
        "The most influential rows are labelled."
      ), collapse = " ")
    )
}

# How much probability each row's own class gets.
plot_classes <- function(fit) {
  rows <- row_table(fit)
  observed <- response_columns(take(fit$y, weighted_rows(fit)), fit$levels)
  rows$class <- max.col(observed, "first")
  rows$probability <- rowSums(
    observed * response_columns(take(fit$fitted.values, weighted_rows(fit)), fit$levels)
  )
  # Spread by the golden ratio, which needs no random numbers.
  rows$place <- rows$class + 0.6 * ((seq_len(nrow(rows)) * 0.618034) %% 1 - 0.5)
  figure(rows, "place", "probability") +
    data_points(nrow(rows)) +
    label_rows(most_influential(fit, rows)) +
    ggplot2::scale_x_continuous(breaks = seq_along(fit$levels), labels = fit$levels) +
    ggplot2::expand_limits(y = 0:1) +
    ggplot2::labs(
      x = paste("Observed", response_name(fit)), y = "Fitted probability of that class",
      caption = "The most influential rows are labelled."
    )
}
