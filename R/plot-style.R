# What the figures share.

# Okabe and Ito's palette, which colour-blind readers can tell apart.
safe_palette <- c("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")

colours <- list(
  model = safe_palette[1], highlight = safe_palette[2], data = "grey25", guide = "grey55"
)

# Beyond this many rows, a bar or a stem for each would merge into a smear.
crowd <- 2000

figure <- function(data, x, y) ggplot2::ggplot(data, ggplot2::aes(.data[[x]], .data[[y]]))

# Captions are wrapped for a figure six inches wide. A square panel in it needs a smaller `width`.
captioned <- function(x, y, ..., title, width = 90) {
  caption <- paste(strwrap(paste(c(...), collapse = " "), width), collapse = "\n")
  list(
    ggplot2::labs(
      x = x, y = y, title = paste(strwrap(title, 0.7 * width), collapse = "\n"),
      caption = if (nzchar(caption)) caption
    ),
    ggplot2::theme(
      legend.position = "bottom", plot.title.position = "plot", plot.caption.position = "plot",
      plot.caption = ggplot2::element_text(hjust = 0)
    )
  )
}

group_colours <- function(name, n, aesthetics = "colour") {
  values <- if (n <= length(safe_palette)) safe_palette[seq_len(n)] else grDevices::hcl.colors(n)
  ggplot2::scale_colour_manual(name, values = values, aesthetics = aesthetics)
}

# Smaller and fainter as they grow in number. Mapped colours override the grey.
data_points <- function(n, mapping = NULL, ...) {
  look <- list(
    colour = colours$data, shape = if (n > 10 * crowd) "." else 19,
    size = if (n > crowd) 0.4 else 1.4, alpha = max(0.2, min(0.8, 20 / sqrt(n)))
  )
  do.call(ggplot2::geom_point, c(list(mapping, ...), look[setdiff(names(look), names(mapping))]))
}

# A ring around the chosen points.
ring <- function(data) {
  ggplot2::geom_point(data = data, shape = 1, size = 4.5, stroke = 1, colour = "black")
}

whole_breaks <- function(limits) Filter(function(x) x == round(x), pretty(limits))

# The training rows that carry weight, in the order of the influence measures.
row_table <- function(fit) {
  used <- weighted_rows(fit)
  rows <- data.frame(
    row = row_labels(fit)[used], position = fit$rows[used],
    fitted = unname(as.matrix(fit$fitted.values)[used, 1]),
    observed = unname(as.matrix(fit$y)[used, 1]), leverage = fit$tangent$leverages
  )
  if (is_censored(fit)) {
    rows$kind <- limit_kinds(fit$limits)[used]
    rows[c("from", "to")] <- take(fit$limits, used)
  }
  rows
}

# data_points(), where a censored row is a hollow triangle that points to where its value lies, or a
# bar between its limits. The response is on the vertical axis, unless it is drawn `across`.
response_points <- function(rows, mapping = NULL, across = FALSE, bars = TRUE) {
  if (is.null(rows[["kind"]])) {
    return(data_points(nrow(rows), mapping, data = rows))
  }
  look <- if (is.null(mapping)) list(colour = colours$data)
  layer <- function(geom, kind, own = mapping, ...) {
    do.call(geom, c(list(own, rows[rows$kind == kind, ], ...), look))
  }
  reach <- if (across) {
    ggplot2::aes(xmin = .data$from, xmax = .data$to)
  } else {
    ggplot2::aes(ymin = .data$from, ymax = .data$to)
  }
  shapes <- if (across) c(60, 62) else c(6, 2)
  list(
    data_points(nrow(rows), mapping, data = rows[rows$kind == 0 | rows$kind == 2 & !bars, ]),
    layer(ggplot2::geom_point, -1, shape = shapes[1], size = 2.2 * (1 + across)),
    layer(ggplot2::geom_point, 1, shape = shapes[2], size = 2.2 * (1 + across)),
    if (bars) layer(ggplot2::geom_linerange, 2, ggplot2::aes(!!!reach, !!!mapping))
  )
}

censored_caption <- function(rows, bars = TRUE) {
  c(
    if (any(rows[["kind"]] %in% c(-1, 1))) {
      "An open mark is a censored row: it points to where the value lies."
    },
    if (bars && any(rows[["kind"]] == 2)) "A grey bar is a row that lies between two limits."
  )
}

# Marks and names the rows `top` of `rows`, which are drawn at the columns `x` and `y`. A label goes
# above its point or, where an earlier one is in the way, further towards the middle.
label_rows <- function(rows, top, x, y, axis = NULL) {
  marked <- rows[top[is.finite(rows[[y]][top])], ]
  near <- function(column) {
    place <- function(table) axis_places(if (column == x) axis, table[[column]])
    abs(outer(place(marked), place(marked), `-`)) <= 0.1 * diff(range(place(rows), finite = TRUE))
  }
  slots <- rowSums(near(x) & near(y) & lower.tri(diag(nrow(marked))))
  upright <- y %in% c("observed", "residual") && !is.null(marked[["kind"]])
  shapes <- if (upright) c(25, 21, 24, 21)[marked$kind + 2] else 21
  high <- marked[[y]] > mean(range(rows[[y]], finite = TRUE))
  list(
    ggplot2::geom_point(
      data = marked, colour = "black", fill = "#F0E442", shape = shapes, size = 2.2
    ),
    ggplot2::geom_label(
      ggplot2::aes(label = .data$row),
      data = marked, colour = "black", size = 2.8, alpha = 0.8, hjust = "inward",
      vjust = ifelse(slots > 0 & high, 1.3 * slots, -0.3 - 1.3 * slots),
      label.padding = ggplot2::unit(0.12, "lines")
    )
  )
}

# Labels the rows `top`, and crosses the suspects. Only a few more labels can be read.
mark_rows <- function(fit, rows, top, x, y, axis = NULL) {
  suspects <- which(rows$position %in% find_suspects(fit)$row & !duplicated(rows$row))
  labels <- label_rows(rows, union(top, utils::head(setdiff(suspects, top), 5)), x, y, axis)
  if (length(suspects) == 0) {
    return(labels)
  }
  crosses <- ggplot2::geom_point(
    ggplot2::aes(shape = "Looks like a mistake: see suspect_rows()"), rows[suspects, ],
    colour = colours$highlight, size = 3.5, stroke = 1
  )
  # Beside the bands' keys it would run off the page.
  stacked <- ggplot2::theme(legend.box = "vertical", legend.spacing.y = ggplot2::unit(0, "pt"))
  c(labels, crosses, ggplot2::scale_shape_manual(NULL, values = 4), list(stacked))
}

label_influential <- function(fit, rows, x, y, axis = NULL, y_axis = NULL) {
  top <- match(rownames(influential_rows(fit)), rows$row)
  list(mark_rows(fit, rows, top, x, y, axis), response_scale(y_axis, room_above()))
}

room_above <- function(...) {
  ggplot2::scale_y_continuous(..., expand = ggplot2::expansion(c(0.04, 0.1)))
}

# ggplot2's own leave a short range with one tick.
log_breaks <- function(limits) {
  if (limits[2] < 5 * limits[1]) pretty(limits) else grDevices::axisTicks(log10(limits), log = TRUE)
}

plain_labels <- function(breaks) vapply(breaks, format, "")

influential_caption <- "Labelled: the rows that move the fit most."

no_interval_caption <- "No intervals: the data do not determine all the parameters."

# The name of the mean, to follow other words.
mean_in_phrase <- function(fit) sub("^Probability", "probability", fit_words(fit)$mean)

# What is averaged, in words, for the name of a loss.
loss_in_words <- function(loss) {
  switch(loss,
    squared = "Mean squared error", absolute = "Mean absolute error",
    misclassification = "Share of rows misclassified", log = "Mean log loss",
    paste0("Mean loss (", loss, ")")
  )
}

error_in_words <- function(fit) sub("^RMSE", "Root mean square error", fit_words(fit)$error)
