# Figures of a plan, of a choice of inputs and of the scatter's shares.

#' @rdname plan_runs
#' @export
autoplot.levnet_plan <- function(object, ...) {
  warn_unused(...)
  all <- intersect(attr(object, "inputs") %||% names(object), names(object))
  names <- utils::head(require_inputs(all), 6)
  object <- list2DF(c(object))
  if (length(names) == 1) {
    object$Run <- seq_len(nrow(object))
  }
  pairs <- if (length(names) == 1) cbind(c(names, "Run")) else utils::combn(names, 2)
  # Each input has a stretch of both axes to itself, so that each can have its own labels.
  names <- unique(c(pairs))
  place <- function(values, name) {
    known <- xtfrm(
      if (is.numeric(values)) values else factor(values, levels(factor(object[[name]])))
    )
    ends <- range(xtfrm(if (is.numeric(values)) object[[name]] else factor(object[[name]])))
    2 * match(name, names) + (known - ends[1]) / max(diff(ends), 1e-300)
  }
  points <- do.call(rbind, lapply(asplit(pairs, 2), function(pair) {
    data.frame(
      across = factor(pair[1], names), up = factor(pair[2], names),
      block = object[["block"]] %||% "",
      x = place(object[[pair[1]]], pair[1]), y = place(object[[pair[2]]], pair[2])
    )
  }))
  ticks <- do.call(rbind, lapply(names, function(name) {
    values <- object[[name]]
    values <- if (is.numeric(values) && length(unique(values)) > 3) {
      pretty(values, 3)
    } else {
      sort(unique(values))
    }
    ticks <- data.frame(
      at = place(values, name), label = format(values, trim = TRUE, justify = "none", digits = 3)
    )
    ticks[abs(ticks$at - 2 * match(name, names) - 0.5) <= 0.55, ]
  }))
  axis <- function(scale) {
    scale(
      breaks = ticks$at, labels = ticks$label, minor_breaks = NULL,
      expand = ggplot2::expansion(0.12)
    )
  }
  blocked <- !is.null(object[["block"]])
  repeated <- anyDuplicated(points) > 0
  # Blocks that share a setting are drawn side by side.
  if (blocked && anyDuplicated(points[names(points) != "block"]) > 0) {
    points$block <- factor(points$block)
    points$x <- points$x + 0.1 * ((as.integer(points$block) - 0.5) / nlevels(points$block) - 0.5)
  }
  figure(points, "x", "y") +
    (if (blocked) {
      list(
        ggplot2::geom_count(ggplot2::aes(colour = .data$block), alpha = 0.8),
        group_colours("Block", length(unique(object$block)))
      )
    } else {
      ggplot2::geom_count(colour = colours$model, alpha = 0.8)
    }) +
    ggplot2::scale_size_area(
      "Runs", max_size = if (repeated) 5 else 2, breaks = if (repeated) whole_breaks
    ) +
    axis(ggplot2::scale_x_continuous) + axis(ggplot2::scale_y_continuous) +
    ggplot2::facet_grid(up ~ across, scales = "free", switch = "both") +
    ggplot2::theme(strip.placement = "outside", strip.background = ggplot2::element_blank()) +
    captioned(
      NULL, NULL, title = paste("The", nrow(object), "planned runs"),
      if (length(all) > 6) sprintf("The first 6 of %d inputs.", length(all))
    )
}

#' @rdname select_inputs
#' @export
autoplot.levnet_inputs <- function(object, ...) {
  warn_unused(...)
  path <- object$path
  path$size <- in_order(as.character(path$size))
  figure(path, "size", "error") +
    ggplot2::geom_pointrange(
      ggplot2::aes(ymin = .data$lower, ymax = .data$upper), colour = colours$model
    ) +
    ring(path[path$chosen, ]) +
    ggplot2::scale_x_discrete(limits = levels(path$size)) +
    captioned(
      "Number of inputs", "Error on new data", title = "What the inputs are worth",
      "Bars: 90% ranges. Ringed: the choice,",
      paste0(
        "which keeps ", list_some(c(object$inputs, "none"[length(object$inputs) == 0]), 12), "."
      )
    )
}

#' @rdname propagate
#' @export
autoplot.levnet_propagation <- function(object, ...) {
  warn_unused(...)
  shares <- utils::head(object$shares, 30)
  parts <- data.frame(
    input = factor(shares$input, rev(shares$input)),
    share = c(shares$first, shares$total - shares$first),
    part = factor(rep(c("By itself", "With other inputs"), each = nrow(shares)))
  )
  figure(parts, "share", "input") +
    ggplot2::geom_col(
      ggplot2::aes(fill = .data$part), width = 0.6,
      position = ggplot2::position_stack(reverse = TRUE)
    ) +
    group_colours(NULL, 2, "fill") +
    ggplot2::scale_x_continuous(labels = function(shares) paste0(100 * shares, "%")) +
    captioned(
      paste("Share of the variance of", object$response), NULL, title = "Whose scatter matters",
      paste0("The scatter gives a standard deviation of ", format(object$sd, digits = 3), "."),
      "An interaction counts for each of its inputs.",
      omission_caption(nrow(shares), nrow(object$shares))
    )
}
