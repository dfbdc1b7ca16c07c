# What "auto" does about the winner's curse: among many minima, the one that scores best is partly
# the one that overfits best. docs/methods.md gives the reasons for each constant.

# Ep alone favours large networks, whose overfitting it cannot see, and the evidence alone favours
# small ones where the noise is low. A blend does better than either.
evidence_share <- 0.5

automatic_scores <- function(table, loo, problem) {
  n <- length(problem$sample$y)
  if (!is.null(problem$validation)) {
    return(log(pmax(table$validation_rmse^2, .Machine$double.xmin)))
  }
  if (problem$smoothness > 0) {
    return(loo + 2 * table$edf / n)
  }
  # A tuned decay is itself a fitted parameter, unless it has switched its weights off.
  n_tuned <- c(evidence = 1, loo = 1, relevance = ncol(problem$sample$x) + 1)[table$strategy]
  log_evidence <- table$log_evidence -
    1.5 * pmin(replace(n_tuned, is.na(n_tuned), 0), table$edf - 1)
  unname(-2 * evidence_share * log_evidence / n + (1 - evidence_share) * loo)
}

# The rows that fit about as well as the best, best first. Chance alone moves a score by about
# edf / N, so the margin closes as the data grow and a unique minimum is left with no rival.
rival_rows <- function(table, problem, most = 10, margin = 0) {
  rows <- eligible_rows(table)
  scores <- selection_scores(table, "auto", problem)[rows]
  rows <- rows[order(scores)]
  margin <- margin + (12 + table$edf[rows[1]]) / length(problem$sample$y)
  utils::head(rows[sort(scores) <= min(scores) + margin], most)
}

# Standardised inputs at which to compare minima: halfway from a row to its nearest neighbour,
# where new data will fall and where no row pins the networks down.
probe_points <- function(problem, most = 600) {
  x <- problem$sample$x
  x <- unique(x[unique(round(seq(1, nrow(x), length.out = most))), , drop = FALSE])
  closeness <- sweep(2 * tcrossprod(x), 2, rowSums(x^2))
  diag(closeness) <- -Inf
  # Rounded, so that a change of units cannot break a tie another way.
  (x + x[max.col(round(closeness, 6), "first"), , drop = FALSE]) / 2
}

# A column for each of those rows of the pool, in the response's units.
probe_predictions <- function(pool, rows, problem) {
  probes <- probe_points(problem)
  predictions <- vapply(rows, function(row) {
    engine_predict(problem_shape(problem, pool$size[row]), probes, pool$theta[[row]])
  }, numeric(nrow(probes)))
  matrix(predictions, nrow(probes)) * problem$scaling$y_scale
}

# The average of the rivals predicts better than any of them, so the one nearest to it is the best
# bet. Where they agree, the score decides.
typical_row <- function(pool, table, problem) {
  rows <- rival_rows(table, problem)
  if (length(rows) < 3) {
    return(rows[1])
  }
  predictions <- probe_predictions(pool, rows, problem)
  gaps <- colMeans((predictions - rowMeans(predictions))^2) / min(table$loo_rmse[rows])^2
  criterion <- selection_scores(table, "auto", problem)[rows] + 10 * gaps
  rows[which.min(replace(criterion, is.na(criterion), Inf))]
}

# The rivals of the chosen row, and their mean squared gap to it.
describe_rivals <- function(search, problem) {
  rows <- rival_rows(search$table, problem)
  if (identical(rows, search$row) || search$pool$size[search$row] == 0) {
    return(list(rows = rows, gap = 0))
  }
  predictions <- probe_predictions(search$pool, c(search$row, rows), problem)
  list(rows = rows, gap = mean((predictions[, -1] - predictions[, 1])^2))
}
