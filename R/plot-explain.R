# Figures of what the inputs do.

require_inputs <- function(names) {
  if (length(names) == 0) {
    levnet_abort("unsupported", c(
      "The model has no input to show.",
      i = "Name single columns of {.arg data} in the formula, and compute beforehand any term that
           depends on other rows."
    ))
  }
  names
}

plot_importance <- function(fit) {
  all_terms <- input_importance(fit)
  require_inputs(all_terms$term)
  terms <- utils::head(all_terms, 30)
  terms$term <- factor(terms$term, rev(terms$term))
  figure(terms, "importance", "term") +
    ggplot2::geom_linerange(
      ggplot2::aes(xmin = 0, xmax = .data$importance), colour = colours$model, linewidth = 1
    ) +
    ggplot2::geom_point(colour = colours$model, size = 2.5) +
    captioned(
      paste("Importance, in units of", fit_words(fit)$unit),
      NULL, "The standard deviation of the prediction that each term causes.",
      omission_caption(nrow(terms), nrow(all_terms))
    )
}

omission_caption <- function(shown, total) {
  if (shown < total) paste0("These are the ", shown, " most important of ", total, ".")
}

plot_effects <- function(fit, level, inputs) {
  available <- require_inputs(ranked_inputs(fit))
  if (!is.null(inputs) && (length(inputs) == 0 || !all(inputs %in% available))) {
    abort_argument("inputs", paste("among", list_some(available, 12)), inputs)
  }
  shown <- inputs %||% utils::head(available, if (NCOL(fit$fitted.values) > 1) 4 else 12)
  curves <- effect_curves(fit, unique(as.character(shown)), level)
  axis <- shared_axis(curves)
  effects <- do.call(rbind, lapply(seq_along(curves), function(k) {
    curve <- curves[[k]]
    data.frame(
      variable = factor(names(curves)[k], names(curves)), input = axis$place(curve$values, k),
      curve$band, discrete = curve$discrete
    )
  }))
  figure(effects, "input", "fit") +
    effect_layers(effects) +
    rug_layer(fit, curves, axis) +
    axis$layers +
    (if (!is.null(effects[["class"]])) {
      ggplot2::facet_grid(class ~ variable, scales = "free_x", switch = "x")
    } else {
      ggplot2::facet_wrap("variable", scales = "free_x", strip.position = "bottom")
    }) +
    ggplot2::theme(
      strip.placement = "outside", strip.background = ggplot2::element_blank(),
      panel.spacing.x = ggplot2::unit(1, "lines")
    ) +
    captioned(
      NULL, fit_words(fit)$mean,
      if (length(input_names(fit)) > 1) "The other inputs are at their median or commonest value.",
      if (has_intervals(fit)) paste(percent(level), "confidence bands.") else no_interval_caption,
      if (is.null(inputs)) omission_caption(length(curves), length(available))
    )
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

# Facets share one kind of scale. Where some hold categories or dates, panel k is laid out from
# 2k to 2k + 1, and labelled by hand. `place` gives the positions of values in panel k.
shared_axis <- function(curves) {
  if (all(vapply(curves, function(curve) is.numeric(curve$values) && !curve$discrete, NA))) {
    return(list(
      place = function(values, k) values,
      layers = ggplot2::scale_x_continuous(n.breaks = if (length(curves) > 2) 4)
    ))
  }
  place <- function(values, k) {
    known <- curves[[k]]$values
    2 * k + if (curves[[k]]$discrete) {
      (match(values, known) - 0.5) / length(known)
    } else {
      (as.numeric(values) - as.numeric(known[1])) / diff(range(as.numeric(known)))
    }
  }
  ticks <- do.call(rbind, lapply(seq_along(curves), function(k) {
    values <- curves[[k]]$values
    if (!curves[[k]]$discrete) {
      values <- pretty(if (inherits(values, "difftime")) as.numeric(values) else values, 4)
    }
    ticks <- data.frame(
      at = place(values, k), label = format(values, trim = TRUE, justify = "none")
    )
    ticks[abs(ticks$at - 2 * k - 0.5) <= 0.55, ]
  }))
  ends <- data.frame(
    variable = in_order(names(curves)),
    input = 2 * seq_along(curves) + rep(0:1, each = length(curves))
  )
  list(place = place, layers = list(
    ggplot2::geom_blank(ggplot2::aes(.data$input), ends, inherit.aes = FALSE),
    ggplot2::scale_x_continuous(
      breaks = ticks$at, labels = ticks$label, minor_breaks = NULL,
      guide = ggplot2::guide_axis(check.overlap = TRUE)
    )
  ))
}
