# The diagram of a network.

plot_network <- function(fit) {
  if (is_nls(fit)) {
    levnet_abort("unsupported", c(
      "A {.fn levnls} fit has no network to draw.",
      i = "{.fn export_equation} writes it out, and {.code type = \"effects\"} shows what it does."
    ))
  }
  member <- fit_members(fit)[[1]]
  network <- member$predictor
  columns <- term_columns(network, fit$columns)
  inputs <- sub("^[(]Intercept[)]$", "bias", columns$names[columns$kept])
  outputs <- fit_words(fit)$outputs
  weights <- unpack_network(network, to_standard_units(network, member$coefficients, fit$scaling))
  n_columns <- length(inputs) - 1
  if (is_wide(network)) {
    drawn <- heaviest_inputs(weights)
    weights$inward <- take(weights$inward, drawn)
    weights$direct <- take(weights$direct, drawn[drawn <= nrow(weights$direct)])
    inputs <- inputs[drawn]
  }
  layers <- node_layers(network, inputs, outputs)
  nodes <- do.call(rbind, layers)
  last <- layers[[if (is.null(network$second)) "first" else "second"]]
  edges <- rbind(
    edge_layer(weights$direct, layers$inputs, layers$outputs, direct = network$size > 0),
    edge_layer(weights$inward, layers$inputs, utils::tail(layers$first, network$size)),
    edge_layer(weights$between, layers$first, layers$second),
    edge_layer(weights$outward, last, layers$outputs)
  )
  edges <- edges[order(edges$weight), ]
  mapping <- ggplot2::aes(
    xend = .data$xend, yend = .data$yend, colour = .data$sign, linewidth = .data$weight,
    alpha = .data$weight
  )
  text_size <- min(3.2, 70 / max(length(inputs), network_layers(network)))
  figure(nodes, "x", "y") +
    ggplot2::geom_segment(mapping, edges[!edges$direct, ]) +
    # Bent, so that they do not seem to pass through a unit.
    (if (any(edges$direct)) ggplot2::geom_curve(mapping, edges[edges$direct, ], curvature = -0.2)) +
    ggplot2::geom_label(
      ggplot2::aes(label = .data$label), hjust = 1 - nodes$x / 2, size = text_size
    ) +
    ggplot2::scale_colour_manual(
      NULL, values = c(Positive = colours$model, Negative = colours$highlight),
      breaks = c("Positive", "Negative")
    ) +
    ggplot2::scale_linewidth(range = c(0.1, 2.5), limits = c(0, NA), guide = "none") +
    ggplot2::scale_alpha(range = c(0.25, 0.9), limits = c(0, NA), guide = "none") +
    ggplot2::expand_limits(
      x = c(-0.045 * max(nchar(inputs)), 2 + 0.045 * max(nchar(outputs))), y = 0:1
    ) +
    ggplot2::theme_void() +
    ggplot2::theme(plot.margin = ggplot2::margin(6, 6, 6, 6)) +
    captioned(
      NULL, NULL, title = "The network and its weights",
      if (length(fit$members) > 1) "The committee's best member.",
      "Inputs are on the left, where bias is a constant.",
      omission_caption(length(inputs) - 1, n_columns),
      if (network$size > 0) "The hidden units are numbered from h1.",
      if (!is.null(network$second)) "Those of the second layer are numbered from g1.",
      paste0(
        "Width: the weight on standardised data, up to ", format(max(edges$weight), digits = 2), "."
      ),
      fit_words(fit)$link
    )
}

# From 0 to 2 across. A second layer's bias stands among the first layer's units.
node_layers <- function(network, inputs, outputs) {
  units <- unit_names(network)
  first <- seq_along(units) <= network$size
  deep <- !all(first)
  list(
    inputs = node_layer(0, inputs),
    first = node_layer(if (deep) 0.75 else 1, c(if (deep) "bias", units[first])),
    second = node_layer(1.4, units[!first]), outputs = node_layer(2, outputs)
  )
}

node_layer <- function(x, labels) {
  heights <- 1 - (seq_along(labels) - 0.5) / length(labels)
  data.frame(x = rep(x, length(labels)), y = heights, label = labels)
}

# `weights` has a row for each of the first nodes `from`, and a column for each node `to`.
edge_layer <- function(weights, from, to, direct = FALSE) {
  data.frame(
    from[c(row(weights)), c("x", "y")], xend = to$x[col(weights)], yend = to$y[col(weights)],
    weight = abs(c(weights)), sign = factor(weights < 0, c(FALSE, TRUE), c("Positive", "Negative")),
    direct = rep(direct, length(weights))
  )
}
