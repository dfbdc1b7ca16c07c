# Figures of the tangent model.

plot_leverage <- function(fit) {
  rows <- row_table(fit)
  name <- curve_variables(fit)$along
  rows$input <- if (is.null(name)) rows$position else training_inputs(fit)[[name]]
  n_labels <- min(10, max(3, sum(rows$leverage > thresholds$leverage * largest_leverage(fit))))
  stems <- if (nrow(rows) <= crowd) {
    ggplot2::geom_linerange(ggplot2::aes(ymin = 0, ymax = .data$leverage), colour = "grey70")
  }
  axis <- if (!is.null(name)) input_axis(fit, name)
  figure(rows, "input", "leverage") +
    stems +
    data_points(nrow(rows)) +
    ggplot2::geom_hline(yintercept = mean(rows$leverage), colour = colours$model, linetype = 2) +
    mark_rows(fit, rows, most_leverage(rows, n_labels), "input", "leverage", axis) +
    axis_scale(axis) +
    room_above(limits = c(0, NA)) +
    captioned(
      axis$title %||% "Row", "Leverage", title = "How strongly each row pulls the fit to itself",
      "Dashed: the mean. Labelled: the highest.",
      paste0("At ", largest_leverage(fit), ", the fit follows the row whatever its value.")
    )
}

# The observations of one row of a table share a label.
most_leverage <- function(rows, n) {
  utils::head(setdiff(order(-rows$leverage), which(duplicated(rows$row))), n)
}

plot_residuals <- function(fit) {
  rows <- row_table(fit)
  rows$residual <- unname(loss_residuals(fit))
  withdrawn <- unname(rstandard(fit, type = "predictive")[rows$row])
  # A row that nothing else predicts has a residual without limit.
  rows$withdrawn <- replace(withdrawn, is.na(withdrawn), Inf)
  axis <- fitted_axis(fit)
  rows$fitted <- axis$values
  with_tails <- nrow(rows) <= crowd
  figure(rows, "fitted", "residual") +
    ggplot2::geom_hline(yintercept = 0, colour = colours$guide) +
    (if (with_tails) {
      ggplot2::geom_segment(
        ggplot2::aes(xend = .data$fitted, yend = .data$withdrawn), colour = colours$highlight
      )
    }) +
    response_points(rows, bars = FALSE) +
    label_influential(fit, rows, "fitted", "residual") +
    captioned(
      axis$name,
      fit_words(fit)$residual %||% if (is.null(fit$weights)) "Residual" else "Weighted residual",
      title = "What the fit leaves unexplained",
      if (with_tails) "Each tail ends at the residual that the row has when left out of the fit:",
      if (with_tails) "long tails mean overfitting.", censored_caption(rows, bars = FALSE),
      influential_caption
    )
}

plot_singular_values <- function(fit) {
  spectra <- member_spectra(fit)
  values <- do.call(rbind, lapply(seq_along(spectra), function(member) {
    shares <- spectra[[member]]$singular_values / spectra[[member]]$singular_values[1]
    index <- seq_along(shares)
    data.frame(
      member, index,
      share = pmax(shares, 1e-18, na.rm = TRUE), lost = index > spectra[[member]]$rank
    )
  }))
  limit <- 1 / fit$specification$control$max_condition
  near_limit <- has_hidden_units(fit) && min(values$share) < 1000 * limit
  figure(values, "index", "share") +
    (if (near_limit) ggplot2::geom_hline(yintercept = limit, linetype = 2)) +
    (if (nrow(values) > length(spectra)) {
      ggplot2::geom_line(ggplot2::aes(group = .data$member), colour = colours$model, alpha = 0.5)
    }) +
    ggplot2::geom_point(
      colour = ifelse(values$lost, colours$highlight, colours$model),
      shape = ifelse(values$lost, 4, 19), size = if (length(spectra) > 1) 0.6 else 1.8
    ) +
    ggplot2::scale_x_continuous(breaks = whole_breaks) +
    ggplot2::scale_y_log10(labels = plain_labels) +
    captioned(
      "Combination of parameters, best determined first",
      "Singular value, relative to the largest (log scale)",
      title = "How well the data determine the parameters",
      "The lower a point, the less that combination changes the fitted values.",
      if (length(spectra) > 1) {
        "A line for each member."
      } else {
        paste0("Rank ", describe_rank(spectra[[1]]), ".")
      },
      if (any(values$lost)) "Crosses: lost in rounding.",
      if (near_limit) "Dashed: the limit that max_condition sets."
    )
}

# Each member's `singular_values`, `rank` and `condition`.
member_spectra <- function(fit) {
  if (!is.null(fit$tangent$singular_values)) {
    return(list(c(fit$tangent, fit["rank"])))
  }
  problem <- new_problem(fit)
  lapply(fit$minima, function(own) engine_tangent(problem, with_predictor(own, fit$predictor)))
}
