# Each response of a system along its time, or along its one numeric input, with a curve for each
# run. NULL where the rows lie on no such curves.
plot_system <- function(fit, level, most = 24) {
  inputs <- training_inputs(fit)
  numbers <- setdiff(names(inputs), categorical_inputs(fit))
  along <- fit$predictor[["states"]]$time %||% numbers
  if (length(along) != 1 || !is_continuous(inputs[[along]])) {
    return(NULL)
  }
  labels <- intersect(all.vars(as.expression(dependence_of(fit)$variables)), names(fit$data))
  keys <- take(fit$data[setdiff(c(names(inputs), labels), along)], weighted_rows(fit))
  runs <- keys[names(keys) != ".response"]
  rows <- cbind(row_table(fit), input = inputs[[along]], curve = 1, run = "")
  rows$response <- keys[[".response"]] %||% response_name(fit)
  if (length(runs) > 0) {
    named <- unname(Map(paste, names(runs), lapply(runs, format, digits = 3, trim = TRUE)))
    rows$run <- do.call(paste, c(named, sep = ", "))
  }
  rows$run <- factor(rows$run, unique(rows$run[do.call(order, c(unname(runs), list(rows$curve)))]))
  rows$group <- rows$run
  rows$curve <- as.integer(interaction(rows$response, rows$run, drop = TRUE))
  if (max(rows$curve) > nrow(rows) / 2) {
    return(NULL)
  }
  firsts <- match(seq_len(min(max(rows$curve), most)), rows$curve)
  sweep <- system_sweep(fit, rows$input)
  owners <- rep(firsts, each = length(sweep))
  grid <- `row.names<-`(keys[owners, , drop = FALSE], NULL)
  grid[[along]] <- rep(sweep, length(firsts))
  curves <- cbind(rows[owners, c("response", "run")], input = grid[[along]], row.names = NULL)
  curves <- cbind(curves, predicted_band(fit, grid, level, conditional = length(labels) > 0))
  curves$observed <- curves$fit
  axis <- if (wants_logarithm(fit, "x", FALSE)) log_axis(along, curves$input)
  y_axis <- response_axis(fit, along, rows)
  rows_shown <- rows[rows$curve <= most, ]
  figure(rows_shown, "input", "observed") +
    system_layers(curves[is.finite(curves$fit), ], rows_shown) +
    axis_scale(axis) +
    response_scale(y_axis) +
    captioned(
      axis$title %||% along, if (!has_cells(fit)) y_axis$title,
      title = "The data and the fitted curves", censored_caption(rows),
      if (has_intervals(fit)) paste(percent(level), "confidence bands.") else no_interval_caption,
      if (max(rows$curve) > most) sprintf("The first %d of %d curves.", most, max(rows$curve))
    )
}

# A dose is drawn as a jump.
system_sweep <- function(fit, values) {
  system <- fit$predictor[["states"]]
  ends <- range(as.double(values), system$from)
  jumps <- outer(as.double(system$events$time), c(0, 1e-6 * diff(ends)), `+`)
  sweep <- c(seq(ends[1], ends[2], length.out = 200), jumps, evenly(sort(as.double(values)), 500))
  as_like(sort(unique(sweep[sweep <= ends[2]])), values)
}

# A few runs share a panel, in colours.
system_layers <- function(curves, rows) {
  n_runs <- nlevels(rows$run)
  coloured <- n_runs > 1 && n_runs <= length(safe_palette)
  panels <- c(if (n_runs > 1 && !coloured) "run", if (is.factor(rows$response)) "response")
  scales <- if ("response" %in% panels) "free_y" else "fixed"
  list(
    if (coloured) {
      grouped_curves(transform(curves, group = curves$run), rows, NULL)
    } else {
      list(
        if (!is.null(curves$lwr)) {
          ggplot2::geom_ribbon(band_mapping(), curves, fill = colours$model, alpha = 0.25)
        },
        response_points(rows), ggplot2::geom_line(data = curves, colour = colours$model)
      )
    },
    if (length(panels) > 0) {
      ggplot2::facet_wrap(panels, scales = scales, labeller = function(labels) {
        ggplot2::label_value(labels, multi_line = FALSE)
      })
    }
  )
}
