# The diagram of a network.

plot_network <- function(fit) {
  if (inherits(fit, "levnls")) {
    levnet_abort("unsupported", c(
      "A {.fn levnls} fit has no network to draw.",
      i = "{.fn export_equation} writes it out, and {.code type = \"effects\"} shows what it does."
    ))
  }
  network <- fit_networks(fit)[[1]]
  shape <- network$shape
  inputs <- fit$network$columns[fit$network$kept]
  inputs[inputs == "(Intercept)"] <- "bias"
  outputs <- if (is_multiclass(fit)) fit$levels[-1] else response_name(fit)
  nodes <- rbind(
    node_layer(0, inputs),
    node_layer(1, sprintf("h%d", seq_len(shape$size))),
    node_layer(2, outputs)
  )

  layout <- parameter_layout(shape)
  unit <- length(inputs) + layout$unit
  from <- nodes[ifelse(layout$input > 0, layout$input, unit), ]
  to <- nodes[ifelse(layout$output > 0, length(inputs) + shape$size + layout$output, unit), ]
  weights <- drop(to_standard_units(network$coefficients, shape, fit$settings$scaling))
  edges <- data.frame(
    x = from$x, y = from$y, xend = to$x, yend = to$y, weight = abs(weights),
    sign = factor(weights < 0, c(FALSE, TRUE), c("Positive", "Negative")),
    direct = layout$unit == 0 & shape$size > 0
  )
  edges <- edges[order(edges$weight), ]
  mapping <- ggplot2::aes(
    xend = .data$xend, yend = .data$yend, colour = .data$sign, linewidth = .data$weight,
    alpha = .data$weight
  )
  text_size <- min(3.2, 70 / max(length(inputs), shape$size))
  figure(nodes, "x", "y") +
    ggplot2::geom_segment(mapping, edges[!edges$direct, ]) +
    # Bent, so that they do not seem to pass through a unit.
    (if (any(edges$direct)) ggplot2::geom_curve(mapping, edges[edges$direct, ], curvature = -0.2)) +
    ggplot2::geom_label(
      ggplot2::aes(label = .data$label),
      hjust = 1 - nodes$x / 2, size = text_size
    ) +
    ggplot2::scale_colour_manual(
      NULL, values = c(Positive = colours$model, Negative = colours$highlight)
    ) +
    ggplot2::scale_linewidth(range = c(0.1, 2.5), limits = c(0, NA), guide = "none") +
    ggplot2::scale_alpha(range = c(0.25, 0.9), limits = c(0, NA), guide = "none") +
    ggplot2::expand_limits(
      x = c(-0.045 * max(nchar(inputs)), 2 + 0.045 * max(nchar(outputs))), y = 0:1
    ) +
    ggplot2::theme_void() +
    captioned(
      NULL, NULL, if (is_committee(fit)) "The committee's best member.",
      paste0(
        "Width: the weight on standardised data, up to ", format(max(edges$weight), digits = 2), "."
      ),
      if (is_multiclass(fit)) paste0("The outputs are log odds against ", fit$levels[1], ".")
    )
}

node_layer <- function(x, labels) {
  data.frame(
    x = rep(x, length(labels)),
    y = 1 - (seq_along(labels) - 0.5) / length(labels),
    label = labels
  )
}
