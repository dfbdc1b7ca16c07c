# The figures of rows that belong together.

# The residuals in time, or in the order of the rows, above their autocorrelation.
plot_order <- function(fit) {
  rows <- row_table(fit)
  used <- weighted_rows(fit)
  time <- dependence_of(fit)$time
  series <- if (is_grouped(fit)) group_codes(fit$clusters)[used] else character(nrow(rows))
  track <- data.frame(
    series, x = fit[["times"]][used] %||% rows$position, y = unname(loss_residuals(fit))
  )
  track <- track[order(track$series, track$x), ]
  lags <- seq_len(min(10 * log10(nrow(track)), max(table(series)) - 1))
  centred <- track$y - mean(track$y)
  correlations <- vapply(lags, FUN.VALUE = 0, function(lag) {
    first <- which(utils::head(track$series, -lag) == utils::tail(track$series, -lag))
    sum(centred[first] * centred[first + lag]) / sum(centred^2)
  })
  along <- if (is.language(time)) deparse1(time) else "row"
  panels <- in_order(c(paste("Residual, by", along), "Autocorrelation, by rows apart"))
  track$panel <- panels[1]
  bars <- data.frame(x = lags, y = correlations, panel = panels[rep(2, length(lags))])
  chance <- data.frame(y = c(-2, 2) / sqrt(nrow(track)), panel = panels[2])
  figure(track, "x", "y") +
    ggplot2::geom_hline(yintercept = 0, colour = colours$guide) +
    ggplot2::geom_line(ggplot2::aes(group = .data$series), colour = colours$model, alpha = 0.4) +
    data_points(nrow(track)) +
    ggplot2::geom_segment(
      ggplot2::aes(xend = .data$x, yend = 0), bars, colour = colours$model, linewidth = 1.2
    ) +
    ggplot2::geom_hline(ggplot2::aes(yintercept = .data$y), chance, linetype = "dashed") +
    ggplot2::facet_wrap(~panel, ncol = 1, scales = "free") +
    captioned(
      NULL, NULL, title = "Whether the residuals follow each other",
      "Independent residuals mostly stay within the dashed lines.",
      if (is_serial(fit)) "This fit allows for their correlation.",
      if (is_grouped(fit)) "Each group is a series of its own."
    )
}

# A panel for each group of the last grouping, with its rows and its own curve. Where the model is
# no curve, it has their residuals from the population instead.
plot_each_group <- function(fit, most = 24) {
  if (!is_grouped(fit)) {
    levnet_abort("unsupported", "This figure needs a fit with {.arg groups}.")
  }
  grouping <- rev(groupings(require_one_output(fit)))[1]
  labels <- in_order(make.unique(group_labels(grouping[[1]]$keys)))
  levels <- grouping[[1]]$level[weighted_rows(fit)]
  shown <- utils::head(sort(unique(levels)), most)
  rows <- cbind(row_table(fit), group = labels[levels])
  along <- varying_input(fit, levels)
  count <- length(labels)
  cut_short <- if (count > most) sprintf("The first %d of %d groups.", most, count)
  title <- paste("The rows of each", names(grouping))
  if (is.null(along)) {
    return(plot_group_offsets(fit, rows, levels %in% shown, title, cut_short))
  }
  rows$input <- training_inputs(fit)[[along]]
  axis <- input_axis(fit, along)
  sweep <- axis_sweep(axis, rows$input, 80)
  firsts <- which(weighted_rows(fit))[match(shown, levels)]
  grid <- variable_rows(fit$data, rep(firsts, each = length(sweep)))
  grid[[along]] <- rep(sweep, length(shown))
  grid[setdiff(all.vars(dependence_of(fit)$time), input_names(fit))] <- NULL
  kinds <- in_order(c("The group's own curve", "The population's"))
  curves <- do.call(rbind, lapply(1:2, function(k) {
    data.frame(
      input = grid[[along]], observed = predict(fit, grid, conditional = k == 1),
      group = rep(labels[shown], each = length(sweep)), kind = kinds[k]
    )
  }))
  y_axis <- response_axis(fit, along, rows)
  figure(rows[levels %in% shown, ], "input", "observed") +
    ggplot2::geom_line(ggplot2::aes(linetype = .data$kind), curves, colour = colours$model) +
    response_points(rows[levels %in% shown, ]) +
    axis_scale(axis) +
    response_scale(y_axis) +
    ggplot2::facet_wrap(~group) +
    ggplot2::scale_linetype_manual(NULL, values = c("solid", "dashed")) +
    captioned(axis$title, y_axis$title, title = title, cut_short, censored_caption(rows))
}

# The one input that varies within the groups, if it is a number and the model can move it.
varying_input <- function(fit, levels) {
  inputs <- training_inputs(fit)[measured_inputs(fit)]
  varies <- vapply(inputs, function(x) !identical(x, take(x, match(levels, levels))), NA)
  name <- names(which(varies))
  if (length(name) == 1 && is_continuous(inputs[[name]]) && name %in% single_inputs(fit)) name
}

plot_group_offsets <- function(fit, rows, shown, title, caption) {
  means <- inverse_link(likelihood_of(fit), population_outputs(fit))[weighted_rows(fit)]
  rows$error <- rows$observed - means
  effects <- stats::aggregate(list(error = rows$fitted - means), rows["group"], mean)
  figure(rows[shown, ], "error", "group") +
    ggplot2::geom_vline(xintercept = 0, colour = colours$guide) +
    response_points(rows[shown, ], across = TRUE, bars = FALSE) +
    ggplot2::geom_point(
      data = effects[effects$group %in% rows$group[shown], ], colour = colours$highlight,
      shape = 124, size = 5
    ) +
    captioned(
      paste(response_name(fit), "less the population's prediction"), NULL, title = title,
      "A bar marks the group's own effect.", caption
    )
}
