# Figures of the tangent model.

plot_leverage <- function(fit) {
  rows <- row_table(fit)
  name <- curve_variable(fit)
  rows$input <- if (is.null(name)) rows$position else fit$data[[name]][weighted_rows(fit)]
  n_labels <- min(10, max(3, sum(rows$leverage > high_leverage)))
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
