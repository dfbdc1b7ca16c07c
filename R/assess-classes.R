# The AUC and the Brier score. `counts` has a row for each prediction and a column for each class,
# with the weight of its trials of that class. Scores and probabilities have a column for each
# class, or one for the second of two.

no_class_scores <- list(auc = NA_real_, brier = NA_real_)

# The `counts`, `probabilities` and `standings` of the rows whose `held` output is `known`.
held_out_classes <- function(fit, inputs, held) {
  likelihood <- likelihood_of(fit)
  rows <- list(
    counts = response_columns(take(fit$y, weighted_rows(fit)), fit$levels) * prior_weights(fit),
    probabilities = as.matrix(inverse_link(likelihood, held$outputs)),
    standings = held_out_standings(fit, inputs, held$outputs)
  )
  known <- complete.cases(rows$probabilities, rows$standings)
  c(lapply(rows, function(values) unname(values[known, , drop = FALSE])), list(known = known))
}

stated_scores <- function(likelihood, ...) UseMethod("stated_scores")

stated_scores.default <- function(likelihood, ...) no_class_scores

stated_scores.levnet_classes <- function(likelihood, fit, inputs, held) {
  rows <- held_out_classes(fit, inputs, held)
  list(
    auc = mean_auc(rows$counts, rows$standings),
    brier = brier_score(rows$counts, rows$probabilities)
  )
}

# The mean over trials, so that grouping equal rows changes nothing.
brier_score <- function(counts, probabilities) {
  if (!isTRUE(sum(counts) > 0)) {
    return(NA_real_)
  }
  losses <- if (ncol(probabilities) == 1) {
    cbind(probabilities, 1 - probabilities)^2
  } else {
    rowSums(probabilities^2) + 1 - 2 * probabilities
  }
  sum(counts * losses) / sum(counts)
}

# Hand and Till's mean over the ordered pairs of classes. Only rows of one block are compared.
mean_auc <- function(counts, scores, blocks = rep(1L, nrow(counts))) {
  classes <- utils::tail(seq_len(ncol(counts)), ncol(scores))
  areas <- if (nrow(counts) > 0) {
    unlist(lapply(seq_along(classes), function(k) {
      class_areas(counts, scores[, k], blocks, classes[k])
    }))
  }
  if (any(is.finite(areas))) mean(areas[is.finite(areas)]) else NA_real_
}

# The chance that a trial of `class` outscores one of each other class. A tie counts a half.
class_areas <- function(counts, scores, blocks, class) {
  steps <- score_steps(counts, scores, blocks)
  own <- steps$counts[, class]
  vapply(seq_len(ncol(counts))[-class], function(other) {
    rest <- steps$counts[, other]
    below <- stats::ave(rest, steps$blocks, FUN = cumsum) - rest / 2
    sum(own * below) / sum(rowsum(own, steps$blocks) * rowsum(rest, steps$blocks))
  }, 0)
}

# The `counts` at each distinct score of each of the `blocks`, in rising order.
score_steps <- function(counts, scores, blocks = rep(1L, nrow(counts))) {
  sorted <- order(blocks, scores)
  changes <- function(values) c(TRUE, values[sorted][-1] != values[sorted][-length(sorted)])
  first <- changes(blocks) | changes(scores)
  list(
    counts = unname(rowsum(counts[sorted, , drop = FALSE], cumsum(first), reorder = FALSE)),
    blocks = blocks[sorted][first]
  )
}

sample_counts <- function(sample, rows) {
  observed <- sample$observed[rows]
  if (is.factor(observed)) {
    observed <- outer(as.integer(observed), seq_along(sample$levels), `==`)
  }
  response_columns(observed, sample$levels) * sample$importance[rows]
}

# Rows of one fold were predicted by one fit, and can be compared as they are. Where most lie in
# folds that lack a class, as under leave-one-out, rows are compared across folds by standings.
needs_standings <- function(sample, splits) {
  if (is.null(sample$levels)) {
    return(FALSE)
  }
  tests <- lapply(splits, `[[`, "test")
  n_classes <- function(rows) sum(colSums(sample_counts(sample, rows), na.rm = TRUE) > 0)
  whole <- lengths(tests) > 1 & vapply(tests, n_classes, 0) == n_classes(unlist(tests))
  sum(lengths(tests)[whole]) < sum(lengths(tests)) / 2
}

# Where a fold's `predicted` rows stand among its fit's predictions for its own training rows.
fold_standings <- function(fit, train, predicted, n_rows = 500) {
  rows <- train$data[evenly(seq_len(nrow(train$data)), n_rows), , drop = FALSE]
  among <- if (!is.null(fit)) collect_conditions(risk_predictions(fit, rows, train$levels))$value
  if (is.null(among) || anyNA(among)) {
    return(NA * predicted)
  }
  for (k in seq_len(ncol(predicted))) {
    values <- signif(as.matrix(among)[, k], 14)
    shares <- (rank(values) - 0.5) / length(values)
    # The ends lie beyond any probability.
    predicted[, k] <- stats::approx(
      c(-1, values, 2), c(0, shares, 1), signif(predicted[, k], 14), ties = min
    )$y
  }
  predicted
}

# The scores of the held-out `rows` of a sample, of which those that are `known` count.
fold_scores <- function(folds, sample, rows, fold, predicted, known) {
  if (is.null(sample$levels)) {
    return(no_class_scores)
  }
  counts <- sample_counts(sample, rows)
  known <- known & complete.cases(counts)
  standings <- do.call(rbind, lapply(folds, `[[`, "standings"))
  scores <- standings %||% predicted
  ranked <- known & complete.cases(scores)
  blocks <- if (is.null(standings)) fold else 0 * fold
  list(
    auc = mean_auc(counts[ranked, , drop = FALSE], scores[ranked, , drop = FALSE], blocks[ranked]),
    brier = brier_score(counts[known, , drop = FALSE], predicted[known, , drop = FALSE])
  )
}

# NULL unless `x` has the scores.
describe_class_scores <- function(x) {
  if (isTRUE(x$brier >= 0)) {
    sprintf("Held-out AUC: %.3f,  Brier score: %s", x$auc, format(x$brier, digits = 3))
  }
}
