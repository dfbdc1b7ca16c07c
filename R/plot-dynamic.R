#' Plot a dynamic model
#'
#' | type | shows |
#' | --- | --- |
#' | `"fit"` | The predictions at `horizon` and their interval, against the measurements. |
#' | `"step"` | The response to a step in each input, as in [summary.levdyn()]. |
#' | `"horizon"` | The held-out error by horizon, beside a linear model's and that of no change. |
#' | `"leverage"` | The leverage of each row, which shows the moments that the fit leans on. |
#' | `"residuals"` | The correlation of the residuals with their own past and with the inputs'. |
#'
#' The first and the fourth draw the last 5,000 rows of a longer log.
#'
#' @param object,x A fit from [levdyn()].
#' @param type The kind of figure. `plot()` takes several.
#' @param newdata A log to draw in place of the training data, for `"fit"`.
#' @param horizon The number of steps ahead, for `"fit"`. The default is the fit's own.
#' @param level The level of the intervals.
#' @param ... Passed from `plot()` to `autoplot()`.
#' @return `autoplot()` returns a ggplot, and `plot()` its argument, invisibly.
#' @examples
#' set.seed(1)
#' fit <- levdyn(log(lynx) ~ 1)
#' autoplot(fit, horizon = 3)
#' autoplot(fit, "horizon")
#' @export
autoplot.levdyn <- function(object, type = "fit", newdata = NULL, horizon = object$horizon,
                            level = 0.95, ...) {
  fit <- open_dynamic(object, ...)
  check_fraction(level)
  switch(check_choice(type, c("fit", "step", "horizon", "leverage", "residuals")),
    fit = plot_run(fit, newdata, check_horizon(horizon), level), step = plot_steps(fit, level),
    horizon = plot_horizons(fit), leverage = plot_run_leverage(fit),
    residuals = plot_run_residuals(fit)
  )
}

#' @rdname autoplot.levdyn
#' @export
plot.levdyn <- function(x, type = "fit", ...) {
  for (one in type) {
    print(autoplot(x, one, ...))
  }
  invisible(x)
}

most_drawn_steps <- 5000
most_drawn_records <- 4

# The last rows of a log, with any further `columns`. A few records with times get a panel each, and
# more are drawn one after another.
log_track <- function(fit, log, data, columns) {
  values_of <- function(expr) {
    row_values(expr, data, length(log$source), environment(fit$terms))[log$rows]
  }
  timed <- !is.null(log$times) && max(log$record) <= most_drawn_records
  keys <- if (timed && max(log$record) > 1) lapply(fit$dependence$variables, values_of)
  track <- data.frame(
    time = if (timed) values_of(fit$dependence$time) else seq_along(log$y), columns,
    observed = in_response_units(log$y, fit), stretch = log$stretch,
    row = log_labels(log, seq_along(log$y))
  )
  track$record <- if (!is.null(keys)) in_order(do.call(paste, c(unname(keys), sep = ", ")))
  along <- if (timed) deparse1(fit$dependence$time) else "Row"
  structure(utils::tail(track, most_drawn_steps), along = along)
}

track_layout <- function(log, track, y, title, ...) {
  cut_short <- if (nrow(track) < length(log$y)) sprintf("These are the last %d rows.", nrow(track))
  list(
    if (!is.null(track[["record"]])) ggplot2::facet_wrap(~record, scales = "free_x", ncol = 1),
    captioned(attr(track, "along"), y, ..., cut_short, title = title)
  )
}

plot_run <- function(fit, newdata, horizon, level) {
  log <- read_log(fit, newdata)
  limits <- predict(fit, newdata, horizon, "prediction", level)[log$rows, , drop = FALSE]
  data <- if (is.null(newdata)) fit$data else log_variables(fit, newdata)
  track <- log_track(fit, log, data, `rownames<-`(limits, NULL))
  # An unstable run must not flatten the measurements.
  ends <- range(track$observed, in_response_units(c(-1, 1), fit), na.rm = TRUE)
  shown <- range(track[c("observed", "lwr", "upr")], finite = TRUE)
  shown <- pmin(pmax(shown, ends[1] - diff(ends)), ends[2] + diff(ends))
  size <- if (nrow(track) > 300) 0.4 else 1.2
  ahead <- if (horizon < Inf) paste("Predictions", count_of(horizon, "step"), "ahead")
  by_stretch <- ggplot2::aes(y = .data$fit, group = .data$stretch)
  figure(track, "time", "observed") +
    ggplot2::geom_ribbon(
      ggplot2::aes(ymin = .data$lwr, ymax = .data$upr, group = .data$stretch),
      fill = colours$model, alpha = 0.2, na.rm = TRUE
    ) +
    ggplot2::geom_point(colour = colours$data, size = size, na.rm = TRUE) +
    ggplot2::geom_line(by_stretch, colour = colours$model, na.rm = TRUE) +
    ggplot2::coord_cartesian(ylim = shown) +
    track_layout(
      log, track, names(fit$lags)[1], ahead %||% "The free run",
      "Points are measurements. The band is the", percent(level), "prediction interval."
    )
}

plot_steps <- function(fit, level) {
  steps <- step_responses(fit)
  if (length(steps) == 0) {
    levnet_abort("unsupported", "This figure needs a model with an input.")
  }
  settling <- step_table(steps)$settling
  shown <- seq_len(min(1.5 * max(replace(settling, is.na(settling), 50)) + 5, step_rules$longest))
  curves <- do.call(rbind, Map(steps, names(steps), f = function(own, name) {
    data.frame(
      step = shown - 1, response = own$response[shown],
      half = qnorm((1 + level) / 2) * own$error[shown],
      input = paste(name, "rises by", format(own$size, digits = 3))
    )
  }))
  curves$input <- in_order(curves$input)
  figure(curves, "step", "response") +
    ggplot2::geom_hline(yintercept = 0, colour = colours$guide) +
    ggplot2::geom_ribbon(
      ggplot2::aes(ymin = .data$response - .data$half, ymax = .data$response + .data$half),
      fill = colours$model, alpha = 0.2
    ) +
    ggplot2::geom_line(colour = colours$model) +
    ggplot2::facet_wrap(~input) +
    captioned(
      "Steps since the change", paste("Change in", names(fit$lags)[1]),
      title = "The response to a step in each input",
      "The band is the", percent(level), "confidence interval. Other inputs are at their means."
    )
}

plot_horizons <- function(fit) {
  errors <- fit$errors
  labels <- in_order(sub("Inf", "free run", format(errors$horizon, trim = TRUE)))
  models <- in_order(c("This model", "The best linear model", "No change"))
  lines <- data.frame(
    horizon = labels, rmse = unlist(errors[c("rmse", "linear", "no_change")], use.names = FALSE),
    model = rep(models, each = nrow(errors))
  )
  lines <- lines[is.finite(log(lines$rmse)), ]
  figure(lines[order(-xtfrm(lines$model)), ], "horizon", "rmse") +
    ggplot2::aes(colour = .data$model, group = .data$model, linetype = .data$model) +
    ggplot2::geom_line() +
    ggplot2::geom_point() +
    group_colours(NULL, 3) +
    ggplot2::scale_linetype_manual(NULL, values = c("solid", "dashed", "dotted")) +
    ggplot2::scale_y_log10(breaks = log_breaks, labels = plain_labels) +
    captioned(
      "Steps ahead", "Root mean square error (log scale)", title = "The error by horizon",
      "It is measured on stretches of time that were held out."
    )
}

plot_run_leverage <- function(fit) {
  log <- read_log(fit)
  track <- log_track(fit, log, fit$data, list(leverage = unname(hatvalues(fit))[log$rows]))
  figure(track[!is.na(track$leverage), ], "time", "leverage") +
    ggplot2::geom_segment(ggplot2::aes(xend = .data$time, yend = 0), colour = colours$model) +
    ggplot2::geom_label(
      ggplot2::aes(label = .data$row), track[which.max(track$leverage), ], size = 2.8,
      hjust = "inward"
    ) +
    room_above() +
    track_layout(
      log, track, "Leverage", "The moments that the fit leans on",
      "A row's leverage is the share of its own response in its fitted value. The largest has its",
      "row's name."
    )
}

plot_run_residuals <- function(fit) {
  found <- residual_correlations(fit)
  bars <- do.call(rbind, Map(data.frame, found, panel = c("Their own past", names(found)[-1])))
  bars$panel <- in_order(bars$panel)
  bars$chance <- 2 * abs(bars$correlation / bars$z)
  figure(bars, "lag", "correlation") +
    ggplot2::geom_ribbon(
      ggplot2::aes(ymin = -.data$chance, ymax = .data$chance), fill = colours$guide, alpha = 0.3
    ) +
    ggplot2::geom_segment(
      ggplot2::aes(xend = .data$lag, yend = 0), colour = colours$model, linewidth = 1.2
    ) +
    ggplot2::facet_wrap(~panel) +
    captioned(
      "Steps before", "Correlation", title = "What the residuals still follow",
      "Chance alone keeps most bars within the grey band.",
      if (fit$horizon > 1) "Beyond one step ahead, residuals are expected to follow their own past."
    )
}
