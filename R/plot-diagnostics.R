# Figures of the tangent model.

plot_leverage <- function(fit) {
  rows <- row_table(fit)
  name <- curve_variable(fit)
  rows$input <- if (is.null(name)) rows$position else fit$data[[name]][weighted_rows(fit)]
  n_labels <- min(10, max(3, sum(rows$leverage > high_leverage * count_outputs(fit$levels))))
  stems <- if (nrow(rows) <= 2000) {
    ggplot2::geom_linerange(ggplot2::aes(ymin = 0, ymax = .data$leverage), colour = "grey70")
  }
  figure(rows, "input", "leverage") +
    stems +
    ggplot2::geom_hline(yintercept = mean(rows$leverage), colour = colours$model, linetype = 2) +
    data_points(nrow(rows)) +
    label_rows(utils::head(rows[order(-rows$leverage), ], n_labels)) +
    ggplot2::scale_y_continuous(limits = c(0, NA), expand = ggplot2::expansion(c(0.02, 0.08))) +
    ggplot2::labs(
      x = name %||% "Row", y = "Leverage",
      caption = "Dashed: the mean. At 1, the fit passes through the row whatever its value."
    )
}

plot_training <- function(fit) {
  history <- fit$history
  if (is.null(history)) {
    levnet_abort(
      "unsupported",
      "Only a network fitted with {.arg early_stop} keeps its training curves."
    )
  }
  curves <- data.frame(
    iteration = history$iteration, rmse = c(history$training, history$validation),
    rows = rep(c("Training rows", "Held-out rows"), each = nrow(history))
  )
  figure(curves, "iteration", "rmse") +
    ggplot2::geom_vline(xintercept = fit$iterations, colour = colours$guide, linetype = 2) +
    ggplot2::geom_line(ggplot2::aes(colour = .data$rows), linewidth = 0.8) +
    ggplot2::scale_colour_manual(NULL, values = c(colours$highlight, colours$model)) +
    ggplot2::scale_y_log10() +
    ggplot2::labs(
      x = "Iteration",
      y = paste("RMSE of", response_name(fit)),
      caption = "Dashed: the weights kept."
    ) +
    ggplot2::theme(legend.position = "bottom")
}
