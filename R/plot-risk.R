#' Plot a scheme or an estimate of risk
#'
#' | of | shows |
#' | --- | --- |
#' | a scheme | Which rows each split fits and tests. The splits are drawn afresh. |
#' | [cross_validate()], `"folds"` | Each fold's risk, and what it chose. |
#' | [cross_validate()], `"predictions"` | Each row's out-of-fold prediction, or a table of them. |
#' | [select_model()] | Each model's score, with its standard error. |
#' | [criteria()] | A panel for each criterion, with its best model. |
#' | [bias_variance()], `"fit"` | The truth, and the mean and spread of the fits. |
#' | [bias_variance()], `"risk"` | The three parts of the risk. |
#'
#' @param object,x A scheme, or the result of one of those functions.
#' @param n The number of rows to split.
#' @param data The data to split, if the scheme names their columns.
#' @param type The kind of figure.
#' @param columns The criteria to show.
#' @param ... Passed from `plot()` to `autoplot()`.
#' @return `autoplot()` returns a ggplot, and `plot()` its argument, invisibly.
#' @examples
#' autoplot(k_fold(5), n = 30)
#' models <- lapply(1:5, function(degree) lm(dist ~ poly(speed, degree), cars))
#' autoplot(criteria(models))
#' autoplot(select_model(models, k_fold(5)))
#' @name autoplot-risk
NULL

#' @rdname autoplot-risk
#' @export
autoplot.levnet_scheme <- function(object, n = NULL, data = NULL, ...) {
  warn_unused(...)
  if (isTRUE(object$strata)) {
    levnet_abort("argument", "A scheme alone has no response: name the column in {.arg strata}.")
  }
  n <- n %||% nrow(check_data(data)) %||% object$n_given %||% given_rows(object)
  sample <- list(data = data, positions = seq_len(check_count(n, 2, 1e6)), n_given = n)
  all_splits <- draw_splits(resolve_scheme(object, sample, function(name) NULL), sample)
  splits <- utils::head(all_splits, 50)
  shown <- seq_len(min(n, 500))
  cells <- do.call(rbind, lapply(seq_along(splits), function(k) {
    used <- shown %in% c(splits[[k]]$train %||% shown, splits[[k]]$test)
    role <- factor(shown %in% splits[[k]]$test, c(FALSE, TRUE), c("Training", "Test"))
    data.frame(split = k, row = shown, role)[used, ]
  }))
  figure(cells, "row", "split") +
    ggplot2::geom_tile(
      ggplot2::aes(fill = .data$role), width = if (n > 100) 1 else 0.9, height = 0.8
    ) +
    ggplot2::scale_fill_manual(NULL, values = c(Training = "grey75", Test = colours$model)) +
    ggplot2::scale_y_reverse(breaks = whole_breaks) +
    captioned(
      "Row", "Split", paste0(describe_scheme(object), "."),
      if (n > length(shown)) paste("The first", length(shown), "rows."),
      if (length(all_splits) > 50) paste("The first 50 of", length(all_splits), "splits.")
    )
}

# As many as the scheme speaks of or, failing that, enough to show it.
given_rows <- function(scheme) {
  spoken_of <- max(
    lengths(scheme[c("strata", "groups")]),
    if (scheme$kind == "listed") unlist(scheme$test)
  )
  if (spoken_of > 1) spoken_of else max(30, scheme[["k"]], scheme[["q"]] + 1)
}

#' @rdname autoplot-risk
#' @export
autoplot.levnet_cv <- function(object, type = c("folds", "predictions"), ...) {
  warn_unused(...)
  if (check_choice(type, c("folds", "predictions")) == "predictions") {
    return(plot_held_out(object))
  }
  folds <- object$folds[!is.na(object$folds$risk), ]
  choice <- intersect(c("model", "size"), names(folds))[1]
  labelled <- !is.na(choice) && nrow(folds) <= 30
  if (labelled) {
    folds$choice <- if (choice == "size") round(folds$size, 1) else folds$model
  }
  figure(folds, "fold", "risk") +
    (if (is.finite(object$se)) {
      ggplot2::annotate(
        "rect",
        xmin = -Inf, xmax = Inf, ymin = object$risk - object$se, ymax = object$risk + object$se,
        fill = colours$model, alpha = 0.2
      )
    }) +
    ggplot2::geom_hline(yintercept = object$risk, colour = colours$model) +
    data_points(nrow(folds)) +
    (if (labelled) ggplot2::geom_text(ggplot2::aes(label = .data$choice), vjust = -0.8, size = 3)) +
    ggplot2::scale_x_continuous(
      breaks = if (nrow(folds) <= 15) folds$fold else whole_breaks, expand = c(0.08, 0)
    ) +
    room_above() +
    captioned(
      "Fold", paste0("Risk (", object$loss, " loss)"),
      "Line and band: the overall risk and its standard error.",
      if (labelled) paste0("Labels: the ", choice, " that each fold chose."),
      if (object$n_failed > 0) paste(count_of(object$n_failed, "prediction"), "failed.")
    )
}

plot_held_out <- function(result) {
  rows <- result$pointwise[!is.na(result$pointwise$loss), ]
  axes <- paste(c("Observed", "Out-of-fold prediction of"), result$response)
  if (is.factor(rows$predicted)) {
    counts <- as.data.frame(table(rows[c("observed", "predicted")]))
    return(
      figure(counts, "observed", "predicted") +
        ggplot2::geom_tile(ggplot2::aes(fill = .data$Freq), colour = "grey70") +
        ggplot2::geom_text(ggplot2::aes(label = .data$Freq)) +
        ggplot2::scale_fill_gradient(low = "white", high = safe_palette[6], guide = "none") +
        captioned(axes[1], axes[2], "The number of held-out rows.")
    )
  }
  classes <- if (is.factor(result$predictions) && all(rows$observed %in% 0:1)) {
    levels(result$predictions)
  }
  if (!is.null(classes)) {
    rows$observed <- spread_out(rows$observed)
    axes[2] <- paste("Out-of-fold probability of", classes[2])
  }
  worst <- order(-rows$loss, -abs(rows$observed - rows$predicted))
  figure(rows, "observed", "predicted") +
    (if (is.null(classes)) {
      ggplot2::geom_abline(colour = colours$guide)
    } else {
      ggplot2::scale_x_continuous(breaks = 0:1, labels = classes)
    }) +
    data_points(nrow(rows)) +
    label_rows(rows, utils::head(worst[!duplicated(rows$row[worst])], 3), "observed", "predicted") +
    room_above() +
    captioned(axes[1], axes[2], "The worst predicted rows are labelled.")
}

#' @rdname autoplot-risk
#' @export
autoplot.levnet_selection <- function(object, ...) {
  warn_unused(...)
  models <- object$table[is.finite(object$table[[3]]), ]
  measure <- names(models)[3]
  models$model <- factor(models$model, rev(models$model))
  resampled <- !is.character(object$by)
  best <- models[which.min(models[[3]]), ]
  figure(models, measure, "model") +
    (if (object$rule == "one_se") {
      ggplot2::geom_vline(xintercept = best$risk + best$se, colour = colours$guide, linetype = 2)
    }) +
    (if (resampled) {
      ggplot2::geom_linerange(
        ggplot2::aes(xmin = .data$risk - .data$se, xmax = .data$risk + .data$se),
        colour = colours$model, na.rm = TRUE
      )
    }) +
    ggplot2::geom_point(colour = colours$model, size = 2) +
    ring(models[models$chosen, ]) +
    ggplot2::scale_y_discrete(guide = ggplot2::guide_axis(check.overlap = TRUE)) +
    captioned(
      if (resampled) paste0("Risk (", object$loss$name, " loss)") else criterion_labels[[measure]],
      NULL, "Ringed: chosen.", if (resampled) "Bars: one standard error.",
      if (object$rule == "one_se") "Dashed: one standard error above the lowest."
    )
}

criterion_labels <- c(
  train_mse = "Training error", cp = "Cp", aic = "AIC", bic = "BIC",
  adj_r_squared = "Adjusted R-squared", gcv = "GCV", loo_mse = "Leave-one-out", vc = "VC criterion"
)

#' @rdname autoplot-risk
#' @export
autoplot.levnet_criteria <- function(object, columns = NULL, ...) {
  warn_unused(...)
  available <- intersect(names(criterion_labels), names(object))
  if (!all(columns %in% available) || !all(c("model", "df") %in% names(object))) {
    abort_argument(
      "columns",
      paste("among", toString(available), "in a table with model and df"),
      columns
    )
  }
  # Models of equal complexity would lie on top of each other, so they go by name.
  by_df <- !anyNA(object$df) && !anyDuplicated(round(object$df, 1))
  scores <- do.call(rbind, lapply(columns %||% available, function(column) {
    values <- object[[column]]
    best <- which.min(if (column == "adj_r_squared") -values else values)
    data.frame(
      model = in_order(object$model), df = object$df, criterion = criterion_labels[[column]],
      value = values, best = seq_along(values) %in% best
    )[is.finite(values), ]
  }))
  scores$criterion <- in_order(scores$criterion)
  figure(scores, if (by_df) "df" else "model", "value") +
    (if (by_df && nrow(object) > 1) ggplot2::geom_line(colour = colours$model)) +
    ggplot2::geom_point(colour = colours$model) +
    ring(scores[scores$best, ]) +
    (if (by_df) {
      ggplot2::scale_x_continuous(breaks = whole_breaks, expand = c(0.08, 0))
    } else {
      ggplot2::scale_x_discrete(guide = ggplot2::guide_axis(angle = 45))
    }) +
    ggplot2::scale_y_continuous(expand = c(0.1, 0)) +
    ggplot2::facet_wrap("criterion", scales = "free_y") +
    captioned(
      if (by_df) "Degrees of freedom" else NULL, NULL, "Ringed: the best by each criterion."
    )
}

#' @rdname autoplot-risk
#' @export
autoplot.levnet_bias_variance <- function(object, type = c("fit", "risk"), ...) {
  warn_unused(...)
  rows <- object$pointwise
  parts <- c(noise = "Noise", variance = "Variance", bias2 = "Squared bias")
  inputs <- intersect(object$inputs, names(rows))
  curved <- length(inputs) == 1 && is_continuous(rows[[inputs]])
  rows <- data.frame(
    input = rows[[if (curved) inputs else "truth"]],
    rows[c("truth", "mean", names(parts))]
  )
  axis <- if (curved) inputs else paste("True mean of", object$response)
  draw <- if (curved) ggplot2::geom_line else ggplot2::geom_point
  if (check_choice(type, c("fit", "risk")) == "risk") {
    errors <- data.frame(
      input = rows$input, error = unlist(rows[names(parts)], use.names = FALSE),
      part = factor(rep(parts, each = nrow(rows)), rev(parts))
    )
    return(
      figure(errors, "input", "error") +
        draw(ggplot2::aes(colour = .data$part)) +
        group_colours(NULL, 3) +
        captioned(axis, paste("Squared error of", object$response), "The risk is their sum.")
    )
  }
  rows[c("lwr", "upr")] <- rows$mean + outer(sqrt(rows$variance), c(-2, 2))
  figure(rows, "input", "mean") +
    (if (curved) {
      ggplot2::geom_ribbon(band_mapping(), fill = colours$model, alpha = 0.25)
    } else {
      ggplot2::geom_linerange(band_mapping(), colour = colours$model, alpha = 0.25)
    }) +
    draw(colour = colours$model) +
    ggplot2::geom_line(ggplot2::aes(y = .data$truth), linetype = 2) +
    captioned(
      axis, object$response,
      "Dashed: the truth. Blue: the mean of the fits, and two standard deviations."
    )
}

draw_autoplot <- function(x, ...) {
  print(autoplot(x, ...))
  invisible(x)
}

#' @rdname autoplot-risk
#' @export
plot.levnet_scheme <- draw_autoplot

#' @rdname autoplot-risk
#' @export
plot.levnet_cv <- draw_autoplot

#' @rdname autoplot-risk
#' @export
plot.levnet_selection <- draw_autoplot

#' @rdname autoplot-risk
#' @export
plot.levnet_criteria <- draw_autoplot

#' @rdname autoplot-risk
#' @export
plot.levnet_bias_variance <- draw_autoplot
