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
    plot_effects(one, at = as.list(object[1, , drop = FALSE])[settable_inputs(one)]) +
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
  found <- list2DF(c(object))[!is.na(object$estimate), ]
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
