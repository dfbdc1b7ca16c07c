# The prediction as each input moves.

# With a value in `at` for every input, all the curves pass through that setting.
plot_effects <- function(fit, level = 0.95, inputs = NULL, at = NULL) {
  if (is.null(inputs %||% at) && has_wide_matrix(fit)) {
    return(plot_slopes(fit))
  }
  available <- require_inputs(ranked_inputs(fit))
  if (!is.null(inputs) && (length(inputs) == 0 || !all(inputs %in% available))) {
    abort_argument("inputs", paste("among", list_some(available, 12)), inputs)
  }
  most <- if (NCOL(fit$fitted.values) > 1) 4 else 12
  used <- used_inputs(fit, available)
  shown <- inputs %||% utils::head(used, most)
  slice <- new_slice(fit, at)
  domain <- fit_domain(fit)
  curves <- lapply(setNames(nm = unique(as.character(shown))), function(name) {
    effect_curve(fit, name, slice, level, domain, most_levels = if (length(shown) > 1) 8 else 30)
  })
  axis <- shared_axis(curves)
  effects <- do.call(rbind, lapply(seq_along(curves), function(k) {
    curve <- curves[[k]]
    data.frame(
      variable = factor(names(curves)[k], names(curves)), input = axis$place(curve$values, k),
      curve$band, discrete = curve$discrete
    )
  }))
  titles <- ggplot2::as_labeller(vapply(curves, function(curve) curve$axis$title, ""))
  strips <- ggplot2::labeller(variable = titles)
  marked <- intersect(names(curves), names(slice$given))
  # An input is held only while another moves, and only if the fit uses it.
  idle <- setdiff(available, used)
  held <- setdiff(names(slice$held), c(idle, if (length(curves) == 1) names(curves)))
  figure(effects, "input", "fit") +
    outside_layer(curves, axis) +
    setting_layer(slice$given[marked], curves, axis) +
    effect_layers(effects) +
    rug_layer(fit, curves, axis) +
    axis$layers +
    effect_limits(effects) +
    (if (!is.null(effects[["class"]])) {
      ggplot2::facet_grid(class ~ variable, scales = "free_x", switch = "x", labeller = strips)
    } else {
      ggplot2::facet_wrap(
        "variable", scales = "free_x", strip.position = "bottom", labeller = strips
      )
    }) +
    ggplot2::theme(
      strip.placement = "outside", strip.background = ggplot2::element_blank(),
      panel.spacing.x = ggplot2::unit(1, "lines")
    ) +
    captioned(
      NULL, fit_words(fit)$mean,
      title = "The prediction as one input moves",
      held_caption(slice$held[held], "The others are held at"),
      mixture_caption(slice$mixture, ": other parts make up the rest, in fixed ratios."),
      if (any(vapply(curves, `[[`, NA, "cut"))) "Of many levels, the commonest are shown.",
      if (length(marked) > 0) "Dashed: the chosen setting.",
      if (any(unlist(lapply(curves, `[[`, "outside")))) outside_caption,
      if (!all(effects$discrete)) "Ticks: the data.",
      if (has_intervals(fit)) paste(percent(level), "confidence bands.") else no_interval_caption,
      if (is.null(inputs)) omission_caption(length(curves), length(available))
    )
}

# An input's `axis` and `values`, whether they are `discrete` and `outside`, and their `band`.
# Of many levels, the commonest are shown, in the order of their effects.
effect_curve <- function(fit, name, slice, level, domain, most_levels) {
  values <- training_inputs(fit)[[name]]
  discrete <- name %in% categorical_inputs(fit) || length(unique(values)) <= 2
  # The curve reaches the value that is marked on it.
  if (!is_text(values)) {
    values <- c(values, slice$given[[name]])
  }
  axis <- if (discrete) list(title = name) else input_axis(fit, name, values)
  counts <- if (discrete) tabulate(match(values, sweep_values(values, TRUE)))
  values <- if (discrete) sweep_values(values, TRUE) else axis_sweep(axis, values)
  if (length(counts) > most_levels) {
    axis$title <- sprintf("%s (%d of %d)", name, most_levels, length(counts))
    shown <- utils::head(order(!values %in% slice$given[[name]], -counts), most_levels)
    values <- values[sort(shown)]
  }
  if (length(counts) > 5 && is_text(values) && !is.ordered(values)) {
    band <- predicted_band(fit, slice_rows(slice, setNames(list(values), name))$rows, level)
    values <- values[order(band$fit[seq_along(values)])]
  }
  grid <- slice_rows(slice, setNames(list(values), name))
  rows <- take(grid$rows, grid$possible)
  list(
    axis = axis, span = values, values = values[grid$possible], discrete = discrete,
    cut = length(counts) > most_levels,
    outside = is_outside(fit, rows, domain), band = predicted_band(fit, rows, level)
  )
}

# The bar of a rare level may be so long that it would flatten every curve. It is then cut.
effect_limits <- function(effects) {
  shown <- range(
    effects$fit, effects$lwr[!effects$discrete], effects$upr[!effects$discrete], finite = TRUE
  )
  all <- range(shown, effects$lwr, effects$upr, finite = TRUE)
  room <- shown + c(-0.25, 0.25) * diff(shown)
  if (!all(effects$discrete) && diff(all) > 1.5 * diff(shown)) {
    ggplot2::coord_cartesian(ylim = c(max(all[1], room[1]), min(all[2], room[2])))
  }
}

# A grey block behind each run of values that are outside the domain.
outside_layer <- function(curves, axis) {
  blocks <- do.call(rbind, lapply(seq_along(curves), function(k) {
    curve <- curves[[k]]
    places <- axis$place(curve$values, k)
    runs <- rle(curve$outside)
    last <- cumsum(runs$lengths)[runs$values]
    margin <- if (curve$discrete) 0.5 / length(curve$span) else 0
    data.frame(
      variable = factor(names(curves), names(curves))[rep(k, length(last))],
      from = places[last - runs$lengths[runs$values] + 1] - margin, to = places[last] + margin
    )
  }))
  if (nrow(blocks) > 0) {
    ggplot2::geom_rect(
      ggplot2::aes(xmin = .data$from, xmax = .data$to, ymin = -Inf, ymax = Inf), blocks,
      inherit.aes = FALSE, fill = "grey55", alpha = 0.4
    )
  }
}

setting_layer <- function(settings, curves, axis) {
  if (length(settings) > 0) {
    marks <- data.frame(
      variable = factor(names(settings), names(curves)),
      input = unlist(Map(axis$place, settings, match(names(settings), names(curves))))
    )
    setting_lines(ggplot2::geom_vline, ggplot2::aes(xintercept = .data$input), marks)
  }
}

effect_layers <- function(effects) {
  smooth <- effects[!effects$discrete, ]
  steps <- effects[effects$discrete, ]
  banded <- !is.null(effects$lwr)
  list(
    if (nrow(smooth) > 0) {
      list(
        if (banded) {
          ggplot2::geom_ribbon(band_mapping(), smooth, fill = colours$model, alpha = 0.25)
        },
        ggplot2::geom_line(data = smooth, colour = colours$model, linewidth = 0.8)
      )
    },
    if (nrow(steps) > 0) {
      list(
        if (banded) {
          ggplot2::geom_linerange(
            band_mapping(), steps, colour = colours$model, linewidth = 2, alpha = 0.3
          )
        },
        ggplot2::geom_point(data = steps, colour = colours$model, size = 1.8)
      )
    }
  )
}

# Where the data are: every value, or 200 quantiles.
rug_layer <- function(fit, curves, axis) {
  inputs <- training_inputs(fit)
  ranks <- round(seq(1, nrow(inputs), length.out = min(nrow(inputs), 200)))
  ticks <- lapply(which(!vapply(curves, `[[`, NA, "discrete")), function(k) {
    name <- names(curves)[k]
    data.frame(
      variable = factor(name, names(curves)), input = axis$place(sort(inputs[[name]])[ranks], k)
    )
  })
  if (length(ticks) > 0) {
    ggplot2::geom_rug(
      ggplot2::aes(.data$input), do.call(rbind, ticks), inherit.aes = FALSE, alpha = 0.3
    )
  }
}

# Facets share one kind of scale. Where they need several, panel k is laid out from 2k to 2k + 1,
# and labelled by hand. `place` gives the positions of values in panel k.
shared_axis <- function(curves) {
  numeric <- all(vapply(curves, function(curve) is.numeric(curve$span) && !curve$discrete, NA))
  plain <- all(vapply(curves, function(curve) is.null(curve$axis$trans), NA))
  if (numeric && (plain || length(curves) == 1)) {
    return(list(
      place = function(values, k) values,
      layers = axis_scale(curves[[1]]$axis) %||%
        ggplot2::scale_x_continuous(n.breaks = if (length(curves) > 2) 4)
    ))
  }
  place <- function(values, k) {
    known <- curves[[k]]$span
    2 * k + if (curves[[k]]$discrete) {
      (match(values, known) - 0.5) / length(known)
    } else {
      ends <- range(axis_places(curves[[k]]$axis, known))
      (axis_places(curves[[k]]$axis, values) - ends[1]) / diff(ends)
    }
  }
  ticks <- do.call(rbind, lapply(seq_along(curves), function(k) {
    values <- curves[[k]]$span
    breaks <- curves[[k]]$axis$breaks
    if (!curves[[k]]$discrete) {
      values <- breaks %||% pretty(drawable(values), 4)
    }
    ticks <- data.frame(
      at = place(values, k),
      label = if (is.null(breaks)) {
        attr(values, "labels") %||% format(values, trim = TRUE, justify = "none")
      } else {
        plain_labels(breaks)
      }
    )
    ticks[abs(ticks$at - 2 * k - 0.5) <= 0.55, ]
  }))
  # Names that would not fit side by side are slanted.
  widths <- vapply(curves, FUN.VALUE = 0, function(curve) {
    if (curve$discrete) length(curve$span) * max(nchar(format(curve$span), "width") + 1) else 0
  })
  slanted <- max(widths) > 80 / ceiling(sqrt(length(curves)))
  ticks$label <- ifelse(
    nchar(ticks$label) > 14, paste0(substr(ticks$label, 1, 12), "..."), ticks$label
  )
  ends <- data.frame(
    variable = in_order(names(curves)),
    input = 2 * seq_along(curves) + rep(0:1, each = length(curves))
  )
  list(place = place, layers = list(
    ggplot2::geom_blank(ggplot2::aes(.data$input), ends, inherit.aes = FALSE),
    ggplot2::scale_x_continuous(
      breaks = ticks$at, labels = ticks$label, minor_breaks = NULL,
      guide = if (slanted) {
        ggplot2::guide_axis(angle = 45)
      } else {
        ggplot2::guide_axis(check.overlap = TRUE)
      }
    )
  ))
}
