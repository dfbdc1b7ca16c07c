# Pictures of the answers that a fit gives.

# Subsetting a table can drop what it was computed from.
answer_source <- function(answer, name) {
  source <- attr(answer, name)
  if (is.null(source) || nrow(answer) == 0) {
    levnet_abort("argument", "Only the whole result can be drawn, not a part of it.")
  }
  source
}

#' @rdname optimise_inputs
#' @export
autoplot.levnet_optima <- function(object, ...) {
  warn_unused(...)
  fit <- answer_source(object, "fit")
  draw <- function(one) {
    one <- open_fit(one)
    plot_effects(
      one, at = as.list(object[1, , drop = FALSE])[intersect(settable_inputs(one), names(object))]
    ) +
      ggplot2::labs(title = "The prediction around the best settings")
  }
  if (has_responses(fit)) each_response(fit, draw) else draw(fit)
}

#' @rdname inverse_predict
#' @export
autoplot.levnet_inverse <- function(object, ...) {
  warn_unused(...)
  line <- answer_source(object, "line")
  request <- attr(object, "request")
  fit <- line$fit
  values <- training_inputs(fit)[[line$name]]
  axis <- input_axis(fit, line$name)
  input <- axis_sweep(axis, values, 300)
  banded <- request$interval != "none"
  curve <- if (banded) {
    line_band(line, request)(as.numeric(input), min(request$replicates))
  } else {
    data.frame(fit = mean_at(fit, line$rows(as.numeric(input))))
  }
  curve$input <- drawable(input)
  found <- list2DF(c(object))[object$status %in% "ok", c("y", "estimate", "lower", "upper")]
  found[-1] <- lapply(found[-1], function(x) {
    drawable(as_like(pmin(pmax(as.numeric(x), min(line$values)), max(line$values)), values))
  })
  rows <- data.frame(input = drawable(values), fit = row_table(fit)$observed)
  figure(curve, "input", "fit") +
    (if (banded) ggplot2::geom_ribbon(band_mapping(), fill = colours$model, alpha = 0.2)) +
    (if (length(settable_inputs(fit)) == 1) data_points(nrow(rows), data = rows)) +
    ggplot2::geom_line(colour = colours$model, linewidth = 0.8) +
    reading_layers(found, banded) +
    axis_scale(axis) +
    captioned(
      axis$title, fit_words(fit)$mean, title = "From a response back to the input",
      "Each dashed line is a reading, and the dot on it is its estimate.",
      if (!all(object$status %in% "ok")) "Readings outside the standards are left out.",
      if (banded) {
        paste(
          "The bar is its interval, where the", percent(request$level), request$interval,
          "band holds the reading. Bars are cut at the ends of the data."
        )
      }
    )
}

reading_layers <- function(found, banded) {
  list(
    ggplot2::geom_hline(yintercept = unique(found$y), linetype = 2, colour = colours$guide),
    if (banded) {
      ggplot2::geom_segment(
        ggplot2::aes(.data$lower, .data$y, xend = .data$upper, yend = .data$y), found,
        colour = colours$highlight, linewidth = 1.5
      )
    },
    ggplot2::geom_point(
      ggplot2::aes(.data$estimate, .data$y), found, shape = 21, size = 2.2, fill = "white"
    )
  )
}

#' @rdname detection_limits
#' @export
autoplot.levnet_detection <- function(object, ...) {
  warn_unused(...)
  profile <- answer_source(object, "profile")
  line <- attr(object, "line")
  cv <- attr(object, "request")$cv
  top <- max(2.5 * cv, 2 * min(profile$cv, na.rm = TRUE))
  names <- c(decision = "Decision", detection = "Detection", lower = "Quantification")
  marks <- na.omit(data.frame(input = unlist(object), limit = in_order(names[c(1:3, 3)])))
  shown <- c(marks$input, line$values[line$values > 0], profile$input[which(profile$cv <= top)])
  axis <- if (min(shown) > 0 && max(shown) > 30 * min(shown)) log_axis(line$name, shown)
  figure(profile[profile$input >= min(shown), ], "input", "cv") +
    ggplot2::geom_hline(yintercept = cv, colour = colours$guide) +
    ggplot2::geom_vline(
      ggplot2::aes(xintercept = .data$input, linetype = .data$limit), marks,
      colour = colours$highlight
    ) +
    ggplot2::geom_line(colour = colours$model, linewidth = 0.9, na.rm = TRUE) +
    ggplot2::scale_linetype_manual("Limit of", values = setNames(c(3, 2, 1), names)) +
    ggplot2::scale_y_continuous(labels = function(shares) paste0(100 * shares, "%")) +
    ggplot2::coord_cartesian(ylim = c(0, top)) +
    axis_scale(axis) +
    captioned(
      axis$title %||% line$name, "Coefficient of variation", title = "The precision profile",
      "The standard deviation of a value that is read off the curve, over that value.",
      paste0("Grey: the ", percent(cv), " that counts as a measurement.")
    )
}
