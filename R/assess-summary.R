# From the folds' predictions to a risk.

# `counted` marks the held-out rows that may count, so that rival models are scored on the same.
summarise_folds <- function(folds, splits, sample, loss, counted = TRUE) {
  tests <- lapply(splits, `[[`, "test")
  rows <- unlist(tests)
  fold <- rep(seq_along(splits), lengths(tests))
  predicted <- do.call(rbind, lapply(folds, `[[`, "predicted"))
  known <- complete.cases(predicted) & counted
  losses <- rep(NA_real_, length(rows))
  for (part in split(which(known), fold[known])) {
    losses[part] <- compute_loss(
      loss, sample$observed[rows[part]], as_predictions(predicted[part, , drop = FALSE], sample)
    )
  }
  if (is_censored(sample)) {
    losses[known] <- censored_losses(sample, rows[known], predicted[known, 1])
  }
  weights <- sample$importance[rows] * !is.na(losses)
  fold_risks <- drop(
    rowsum(replace(losses, is.na(losses), 0) * weights, fold) / rowsum(weights, fold)
  )
  count_training <- function(split) length(split$train %||% sample$positions[-split$test])
  table <- data.frame(
    fold = seq_along(splits), n_train = vapply(splits, count_training, integer(1)),
    n_test = lengths(tests), risk = unname(fold_risks), size = vapply(folds, `[[`, 0, "size"),
    model = vapply(folds, `[[`, "", "model"), status = vapply(folds, `[[`, "", "status")
  )
  squares <- if (is.null(sample$levels)) (sample$observed[rows] - predicted[, 1])^2
  squares <- if (is_censored(sample)) losses else squares
  shown <- if (ncol(predicted) > 1) most_probable(predicted, sample$levels) else predicted[, 1]
  labels <- row.names(sample$data)
  labels <- if (is.null(sample$labels)) labels else given_labels(labels)
  listed <- sample$labels %||% labels
  structure(class = "levnet_cv", c(list(
    risk = weighted.mean(losses, weights),
    se = risk_error(fold_risks, losses, weights, rows),
    rmse = if (is.null(sample$levels)) sqrt(weighted.mean(squares, weights)) else NA_real_,
    folds = table[!vapply(table, function(column) all(is.na(column)), NA) | names(table) == "risk"],
    predictions = average_predictions(predicted, match(labels, listed)[rows], listed, sample),
    pointwise = data.frame(
      fold, row = labels[rows], observed = sample$observed[rows], predicted = shown,
      loss = losses, weight = sample$importance[rows]
    ),
    n_failed = sum(is.na(losses)), loss = loss$name, nobs = length(labels)
  ), fold_scores(folds, sample, rows, fold, predicted, known)))
}

as_predictions <- function(predicted, sample) {
  if (ncol(predicted) == 1) predicted[, 1] else `colnames<-`(predicted, sample$levels)
}

# The folds hold as much information as one pass over their rows, however often those recur.
risk_error <- function(fold_risks, losses, weights, rows) {
  if (sum(!is.na(fold_risks)) > 1) {
    n_independent <- sum(!is.na(fold_risks)) * length(unique(rows)) / length(rows)
    return(sd(fold_risks, na.rm = TRUE) / sqrt(n_independent))
  }
  deviations <- (losses - weighted.mean(losses, weights)) * weights / sum(weights)
  n <- sum(weights > 0)
  sqrt(sum(deviations^2, na.rm = TRUE) * n / (n - 1))
}

# `rows` says which of the `labels` each prediction is for.
average_predictions <- function(predicted, rows, labels, sample) {
  known <- complete.cases(predicted)
  means <- matrix(NA_real_, length(labels), ncol(predicted))
  means[sort(unique(rows[known])), ] <- rowsum(predicted[known, , drop = FALSE], rows[known]) /
    drop(rowsum(rep(1, sum(known)), rows[known]))
  means <- as_predictions(means, sample)
  setNames(if (is.null(sample$levels)) means else most_probable(means, sample$levels), labels)
}

describe_choices <- function(choices, label) {
  counts <- sort(table(choices), decreasing = TRUE)
  if (length(counts) > 0) {
    paste0(label, " chosen: ", list_some(paste0(names(counts), " (", counts, "x)"), 8))
  }
}

#' @export
print.levnet_cv <- function(x, digits = max(3, getOption("digits") - 3), ...) {
  show <- function(values) format(values, digits = digits)
  troubled <- sum(x$folds$status != "ok")
  n <- x$nobs %||% length(x$predictions)
  unit <- if (n == length(x$predictions)) "row" else "observation"
  writeLines(c(
    paste0(describe_scheme(x$scheme), " on ", count_of(n, unit)),
    paste0(
      "Risk (", x$loss, " loss): ", show(x$risk), ",  standard error ", format(x$se, digits = 2)
    ),
    if (!is.na(x$rmse)) paste("RMSE:", show(x$rmse)),
    describe_class_scores(x),
    if (nrow(x$folds) > 1) {
      paste(
        "Risk by fold: from", show(min(x$folds$risk, na.rm = TRUE)), "to",
        show(max(x$folds$risk, na.rm = TRUE))
      )
    },
    describe_choices(round(x$folds[["size"]] %||% numeric(), 1), "Size"),
    describe_choices(x$folds[["model"]], "Model"),
    if (x$n_failed > 0) {
      paste(count_of(x$n_failed, "prediction"), "failed, and the risk leaves them out.")
    },
    if (troubled > 0) paste(count_of(troubled, "fold"), "had errors or warnings: see $folds.")
  ))
  invisible(x)
}
