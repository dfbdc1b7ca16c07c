# Figures of splits, and of what was held out.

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
      "Row", "Split", title = "The rows that each split fits and tests",
      paste0(describe_scheme(object), "."),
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
  chosen <- c(model = "model", size = "number of hidden units")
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
      "Fold (a set of rows left out of the fit)", loss_in_words(object$loss),
      title = paste("Cross-validated error in predicting", object$response),
      "Lower is better. Line and band: all folds together, and one standard error.",
      if (labelled) paste0("Labels: the ", chosen[[choice]], " that each fold chose."),
      if (object$n_failed > 0) paste(count_of(object$n_failed, "prediction"), "failed.")
    )
}

plot_held_out <- function(result) {
  rows <- result$pointwise[!is.na(result$pointwise$loss), ]
  axes <- paste(c("Observed", "Predicted"), result$response)
  title <- "Each row, predicted by a fit that did not see it"
  if (is.factor(rows$predicted)) {
    counts <- as.data.frame(table(rows[c("observed", "predicted")]))
    return(
      figure(counts, "observed", "predicted") +
        ggplot2::geom_tile(ggplot2::aes(fill = .data$Freq), colour = "grey70") +
        ggplot2::geom_text(ggplot2::aes(label = .data$Freq)) +
        ggplot2::scale_fill_gradient(low = "white", high = safe_palette[6], guide = "none") +
        captioned(axes[1], axes[2], title = title, "Each cell counts rows.")
    )
  }
  classes <- if (is.factor(result$predictions) && all(rows$observed %in% 0:1)) {
    levels(result$predictions)
  }
  if (!is.null(classes)) {
    rows$observed <- spread_out(rows$observed)
    axes[2] <- paste("Predicted probability of", classes[2])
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
    captioned(
      axes[1], axes[2], title = title, if (is.null(classes)) "On the diagonal they agree.",
      "Labelled: the rows that are predicted worst."
    )
}
