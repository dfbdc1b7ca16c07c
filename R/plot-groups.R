#' @rdname levnls_list
#' @param type `"fit"` draws the data and the curve of up to 24 groups. `"coefficients"` draws every
#'   group's estimates, with two standard errors on each side.
#' @param level The level of the confidence bands.
#' @param log The axes that are logarithmic, as in [autoplot.levmodel()].
#' @export
autoplot.levnls_list <- function(object, type = c("fit", "coefficients"), level = 0.95, ...,
                                 log = NULL) {
  object <- open_groups(object, ...)
  if (check_choice(type, c("fit", "coefficients")) == "coefficients") {
    return(plot_group_coefficients(object))
  }
  most <- 24
  fits <- lapply(Filter(length, as.list(object[seq_len(min(length(object), most))])), open_fit)
  if (length(fits) == 0) {
    levnet_abort("unsupported", "None of these groups has a fit to draw.")
  }
  fits <- lapply(fits, with_axes, log)
  along <- group_input(fits)
  stacked <- function(describe) {
    table <- do.call(rbind, Map(cbind, group = names(fits), lapply(fits, describe)))
    replace(table, "group", list(factor(table$group, names(fits))))
  }
  rows <- stacked(function(fit) {
    rows <- row_table(fit)
    cbind(rows, input = if (is.null(along)) rows$fitted else training_inputs(fit)[[along]])
  })
  axis <- if (!is.null(along)) input_axis(fits[[1]], along, rows$input)
  curves <- if (!is.null(along)) stacked(function(fit) group_curve(fit, along, level, axis))
  y_axis <- if (!is.null(along)) response_axis(fits[[1]], along, rows)
  figure(rows, "input", "observed") +
    (if (is.null(along)) ggplot2::geom_abline(colour = colours$guide) else list(
      ggplot2::geom_ribbon(band_mapping(), curves, fill = colours$model, alpha = 0.2, na.rm = TRUE),
      ggplot2::geom_line(data = curves, colour = colours$model)
    )) +
    response_points(rows) +
    axis_scale(axis) +
    response_scale(y_axis) +
    ggplot2::facet_wrap(~group) +
    captioned(
      axis$title %||% "Fitted value", y_axis$title %||% fit_words(fits[[1]])$mean,
      title = paste("The fit for each", grouping_label(object)),
      if (!is.null(along)) paste(percent(level), "confidence bands."), censored_caption(rows),
      if (length(object) > most) sprintf("The first %d of %d groups.", most, length(object))
    )
}

# The one input that varies within the groups, if the model is a curve of it. A dose that each group
# has one of is no obstacle.
group_input <- function(fits) {
  along <- unique(lapply(fits, function(fit) varying_input(fit, rep(1, count_used(fit)))))
  if (length(along) == 1 && !has_cells(fits[[1]])) along[[1]]
}

grouping_label <- function(fits) paste(names(attr(fits, "groups")$keys), collapse = "/")

group_curve <- function(fit, along, level, axis) {
  input <- axis_sweep(axis, training_inputs(fit)[[along]], 80)
  grid <- settings_table(take(training_inputs(fit), 1), setNames(list(input), along))
  band <- predicted_band(fit, grid, level)
  data.frame(input, observed = band$fit, lwr = band$lwr %||% NA_real_, upr = band$upr %||% NA_real_)
}

plot_group_coefficients <- function(fits) {
  table <- stack_groups(fits, function(fit) {
    estimates <- coefficient_table(fit)
    data.frame(.term = rownames(estimates), .estimate = estimates[, 1], .error = estimates[, 2])
  })
  keys <- attr(fits, "groups")$keys
  owners <- match(group_codes(table[seq_along(keys)], keys), group_codes(keys))
  table$.group <- factor(names(fits)[owners], unique(names(fits)))
  table <- table[!is.na(table$.estimate), ]
  table$.term <- in_order(table$.term)
  reach <- ggplot2::aes(
    ymin = .data$.estimate - 2 * .data$.error, ymax = .data$.estimate + 2 * .data$.error
  )
  figure(table, ".group", ".estimate") +
    ggplot2::geom_linerange(reach, colour = colours$model, na.rm = TRUE) +
    data_points(length(fits)) +
    ggplot2::scale_x_discrete(breaks = evenly(levels(table$.group), 12)) +
    ggplot2::facet_grid(.term ~ ., scales = "free_y") +
    captioned(
      grouping_label(fits), "Estimate", title = "The parameters of each group",
      "Bars: two standard errors on each side."
    )
}

#' @rdname levnls_list
#' @export
plot.levnls_list <- function(x, ...) draw_autoplot(x, ...)
