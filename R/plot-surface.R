# Contours of the prediction over two inputs.

plot_surface <- function(fit, inputs = NULL, at = NULL) {
  slice <- new_slice(fit, at)
  shown <- surface_inputs(fit, inputs, names(slice$given))
  data <- training_inputs(fit)[shown]
  # The axes reach any value that is marked on them.
  spans <- Map(c, data, slice$held[shown])
  axes <- Map(input_axis, list(fit), shown, spans)
  cells <- surface_cells(fit, slice, setNames(Map(even_values, axes, spans), shown))
  marked <- lapply(slice$given[shown], function(value) if (!is.null(value)) drawable(value))
  filling <- filling_parts(slice, shown)
  held <- slice$held[setdiff(names(slice$held), c(shown, filling))]
  figure(cells, "x", "y") +
    surface_bands(cells, fit_words(fit)$mean) +
    (if (any(cells$outside)) {
      # The default fill is a factor, which would reach the scale although it is overridden.
      ggplot2::geom_contour_filled(
        ggplot2::aes(z = as.numeric(.data$outside), fill = ggplot2::after_stat(.data$level_mid)),
        breaks = c(0.5, 1.5), fill = "grey75", alpha = 0.85, show.legend = FALSE
      )
    }) +
    surface_points(fit, data, levels(cells[["class"]])) +
    (if (!is.null(marked[[1]])) setting_lines(ggplot2::geom_vline, xintercept = marked[[1]])) +
    (if (!is.null(marked[[2]])) setting_lines(ggplot2::geom_hline, yintercept = marked[[2]])) +
    axis_scale(axes[[1]]) +
    axis_scale(axes[[2]], ggplot2::scale_y_continuous) +
    (if (!is.null(cells[["class"]])) ggplot2::facet_wrap("class")) +
    captioned(
      axes[[1]]$title, axes[[2]]$title, title = paste("Predicted", mean_in_phrase(fit)),
      held_caption(held, "Held at"), surface_mixture_caption(slice$mixture, shown, filling),
      paste0(
        "Points: the data, coloured by what was observed",
        if (length(held) > 0) ", whatever their other inputs", ".",
        if (any(shown %in% names(fit[["unfilled"]]))) " Some are at filled values."
      ),
      if (all(cells$outside)) {
        "All is grey: no data lie near these values. Choose others with `at`."
      } else if (any(cells$outside)) {
        outside_caption
      },
      if (any(lengths(marked) > 0)) "Dashed: the chosen setting."
    ) +
    ggplot2::theme(
      panel.background = ggplot2::element_blank(), panel.grid = ggplot2::element_blank(),
      panel.spacing = ggplot2::unit(1, "lines")
    )
}

# By default the most important, but those that are `given` or have only two values come last.
surface_inputs <- function(fit, inputs, given) {
  data <- training_inputs(fit)[setdiff(require_inputs(ranked_inputs(fit)), categorical_inputs(fit))]
  counts <- vapply(data, function(values) length(unique(values)), 0L)
  available <- names(data)[order(names(data) %in% given, counts == 2)]
  available <- available[counts[available] > 1]
  if (length(available) < 2) {
    levnet_abort("unsupported", c(
      "A surface needs two inputs that are numbers or dates, and vary. This model has
       {length(available)}.",
      i = "Use {.code type = \"effects\"}."
    ))
  }
  inputs <- inputs %||% intersect(input_names(fit), available[1:2])
  if (!is_text(inputs) || length(inputs) != 2 || sum(available %in% inputs) != 2) {
    abort_argument("inputs", paste("two different names among", list_some(available, 12)), inputs)
  }
  as.character(inputs)
}

even_values <- function(axis, values, n = 81) {
  ends <- range(axis_places(axis, values))
  axis_values(axis, seq(ends[1], ends[2], length.out = n), values)
}

# A row for each pair of `values`, and for several classes for each `class` too.
surface_cells <- function(fit, slice, values) {
  grid <- slice_rows(slice, as.list(expand.grid(values, KEEP.OUT.ATTRS = FALSE)))
  rows <- take(grid$rows, grid$possible)
  predicted <- suppressWarnings(predict(fit, rows, conditional = FALSE))
  cells <- data.frame(
    x = drawable(rows[[names(values)[1]]]), y = drawable(rows[[names(values)[2]]]),
    outside = is_outside(fit, rows)
  )
  cells <- data.frame(take(cells, rep(seq_len(nrow(rows)), NCOL(predicted))), row.names = NULL)
  cells$fit <- as.vector(predicted)
  if (NCOL(predicted) > 1) {
    cells$class <- in_order(rep(colnames(predicted), each = nrow(rows)))
  }
  cells[is.finite(cells$fit), ]
}

# The levels suit the part among the data, so that a wild guess beyond cannot flatten it. The first
# and the last band are open.
surface_bands <- function(cells, name) {
  trusted <- if (all(cells$outside)) cells$fit else cells$fit[!cells$outside]
  limits <- range(trusted)
  if (diff(limits) <= 1e-8 * max(abs(limits))) {
    limits <- limits + c(-0.07, 0.09) * max(abs(limits), all(limits == 0))
  }
  levels <- pretty(limits, 9)
  inner <- levels[-c(1, length(levels))]
  ends <- range(levels, cells$fit) + c(-1, 1) * diff(levels[1:2])
  list(
    ggplot2::geom_contour_filled(
      ggplot2::aes(z = .data$fit, fill = ggplot2::after_stat(.data$level_mid)),
      breaks = c(ends[1], inner, ends[2]), colour = "white", linewidth = 0.2
    ),
    ggplot2::scale_fill_viridis_b(
      name, breaks = inner, limits = range(levels), labels = plain_labels, begin = 0.3,
      guide = ggplot2::guide_coloursteps(barwidth = 17, barheight = 0.7, title.vjust = 1)
    )
  )
}

# With several classes, a row counts as 1 in the panel of its own and as 0 in the others.
surface_points <- function(fit, data, classes) {
  points <- data.frame(x = drawable(data[[1]]), y = drawable(data[[2]]))
  shown <- evenly(seq_len(nrow(points)), crowd)
  points <- if (is.null(classes)) {
    cbind(points, observed = row_table(fit)$observed)[shown, ]
  } else {
    shares <- response_columns(take(fit$y, weighted_rows(fit)), fit$levels)[shown, , drop = FALSE]
    data.frame(
      points[rep(shown, length(classes)), ], observed = c(shares),
      class = in_order(rep(classes, each = length(shown)))
    )
  }
  ggplot2::geom_point(
    ggplot2::aes(fill = .data$observed), points,
    shape = 21, colour = "black", stroke = 0.6, size = if (nrow(points) > 300) 1.4 else 2.2
  )
}

surface_mixture_caption <- function(mixture, shown, filling) {
  mixture_caption(mixture, if (length(filling) > 0) {
    paste0(": the rest is ", list_some(filling), if (length(filling) > 1) " in fixed ratios", ".")
  } else if (all(shown %in% mixture$parts)) {
    ", so only a line of this surface can be made."
  } else {
    " in the data."
  })
}
