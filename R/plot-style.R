# What the figures share.

# From Okabe and Ito's palette, which colour-blind readers can tell apart.
colours <- list(model = "#0072B2", highlight = "#D55E00", data = "grey25", guide = "grey55")

figure <- function(data, x, y) {
  ggplot2::ggplot(data, ggplot2::aes(.data[[x]], .data[[y]]))
}

# Smaller and fainter as they grow in number.
data_points <- function(n, ...) {
  ggplot2::geom_point(
    ...,
    colour = colours$data,
    size = if (n > 2000) 0.4 else 1.4,
    alpha = max(0.1, min(0.8, 20 / sqrt(n)))
  )
}

# The training rows that carry weight, in the order of the influence measures.
row_table <- function(fit) {
  used <- weighted_rows(fit)
  data.frame(
    row = row_labels(fit)[used], position = fit$rows[used],
    fitted = as.matrix(fit$fitted.values)[used, 1], observed = as.matrix(fit$y)[used, 1],
    leverage = fit$tangent$leverages
  )
}

# Marks and names some rows of a figure's data.
label_rows <- function(rows) {
  list(
    ggplot2::coord_cartesian(clip = "off"),
    ggplot2::geom_point(data = rows, colour = colours$highlight, size = 1.8),
    ggplot2::geom_label(
      ggplot2::aes(label = .data$row),
      data = rows, colour = colours$highlight, size = 2.8, alpha = 0.85, hjust = "inward",
      vjust = ifelse(seq_len(nrow(rows)) %% 2 == 1, -0.25, 1.25),
      label.padding = ggplot2::unit(0.12, "lines")
    )
  )
}

most_influential <- function(fit, rows) rows[match(rownames(influential_rows(fit)), rows$row), ]

has_intervals <- function(fit) has_full_rank(fit) && fit$df.residual > 0

no_interval_caption <- "No intervals: the data do not determine all the parameters."
