# What "auto" does about the winner's curse: among many minima, the one that scores best is partly
# the one that overfits best. docs/methods.md gives the reasons for each constant.

# Ep alone favours large networks, whose overfitting it cannot see, and the evidence alone favours
# small ones where the noise is low. A blend does better than either.
automatic_scores <- function(table, loo, problem, share) {
  n <- count_rows(problem)
  if (!is.null(problem$validation)) {
    return(log(pmax(table$validation_rmse^2, .Machine$double.xmin)))
  }
  if (problem$smoothness > 0) {
    return(loo + 2 * table$edf / n)
  }
  # A tuned decay is itself a fitted parameter, unless it has switched its weights off.
  n_tuned <- c(evidence = 1, loo = 1, relevance = ncol(problem$sample$x) + 1)[table$strategy]
  n_tuned <- pmin(replace(unname(n_tuned), is.na(n_tuned), 0), table$edf - 1)
  # The larger the network, the more that a decay per input gains by chance.
  handicap <- (table$strategy == "relevance") * table$edf / (2 * n)
  share * -2 * (table$log_evidence - 1.5 * n_tuned) / n + (1 - share) * loo + handicap
}

most_rivals <- 10

# The rows that fit about as well as the best, best first. Chance alone moves a score by about
# edf / N, so the margin closes as the data grow and a unique minimum is left with no rival.
rival_rows <- function(table, problem, for_average = FALSE, most = most_rivals) {
  rule <- if (for_average) "average" else "auto"
  scores <- selection_scores(table, rule, problem)
  rows <- ranked_rows(table, problem, rule, scores)
  best <- rows[1]
  margin <- (12 + table$edf[best]) / count_rows(problem)
  # An average forgives a weak member, the more so the more that each one overfits.
  if (for_average) {
    margin <- margin + 0.1 + 2 * table$edf[best] / count_rows(problem)
  }
  # Where a decay per input clearly wins, the networks with a shared one all err alike.
  if (all(c("evidence", "relevance") %in% table$strategy[rows])) {
    lowest <- tapply(selection_scores(table, "auto", problem)[rows], table$strategy[rows], min)
    rows <- rows[
      table$strategy[rows] != "evidence" | lowest["evidence"] <= lowest["relevance"] + 0.1
    ]
  }
  utils::head(rows[scores[rows] <= scores[rows[1]] + margin], most)
}

# A raised decay is the choice's own doing, so it does not compete.
ranked_rows <- function(table, problem, rule, scores = selection_scores(table, rule, problem)) {
  rows <- setdiff(eligible_rows(table), which(table$strategy == "raised"))
  rows[order(scores[rows])]
}

# The fitted values of those rows of the pool, a column for each, scaled like residuals. Enough
# training rows are taken to compare them.
probe_predictions <- function(pool, rows, problem) {
  sample <- problem$sample
  probes <- round(seq.int(1, count_rows(problem), length.out = min(count_rows(problem), 2000)))
  x <- sample$x[probes, , drop = FALSE]
  root_weights <- sqrt(sample$weights[probes])
  by_size <- lapply(unique(pool$size[rows]), function(size) which(pool$size[rows] == size))
  predictions <- do.call(cbind, lapply(by_size, function(same) {
    shape <- problem_shape(problem, pool$size[rows[same[1]]])
    outputs <- engine_predict(shape, x, do.call(cbind, pool$theta[rows[same]]))
    if (is_least_squares(problem)) {
      return(as.matrix(outputs) * root_weights * problem$scaling$y_scale)
    }
    apply(array(outputs, c(nrow(x), shape$n_outputs, length(same))), 3, function(link) {
      means <- stabilised_means(drop_column(link) + sample$offset[probes], problem$family)
      c(means * root_weights) * sqrt(NCOL(means))
    })
  }))
  predictions[, match(seq_along(rows), unlist(by_size)), drop = FALSE]
}

# The scale of the squared error that gaps are measured against.
error_variance <- function(table, rows, problem) {
  if (is_least_squares(problem)) min(table$loo_rmse[rows])^2 else 1
}

# Each rival's mean squared gap to their average, as a share of the squared error.
rival_gaps <- function(pool, table, rows, problem) {
  predictions <- probe_predictions(pool, rows, problem)
  gaps <- colMeans((predictions - rowMeans(predictions))^2) / error_variance(table, rows, problem)
  replace(gaps, !is.finite(gaps), 0)
}

# The average of the rivals predicts better than any of them, so the one nearest to it is the best
# bet. Where they agree, the score decides. A linear model that scores best needs no such caution.
typical_row <- function(pool, table, problem) {
  rows <- rival_rows(table, problem)
  if (length(rows) == 1 || table$size[rows[1]] == 0) {
    return(rows[1])
  }
  scores <- selection_scores(table, "auto", problem)[rows]
  rows[which.min(scores + 10 * rival_gaps(pool, table, rows, problem))]
}

# The evidence sees one minimum. Where the rivals disagree there is variance that it missed, and a
# network that is to predict alone does better with a stronger decay. Polishing then applies it.
raise_decay <- function(pool, table, row, problem) {
  movable <- !pool$polished[row] && pool$iterations[row] < problem$control$max_iterations
  if (!identical(problem$decay, "auto") || !movable) {
    return(pool)
  }
  factor <- 1 + 50 * mean(rival_gaps(pool, table, rival_rows(table, problem), problem))
  if (factor >= 1.5) {
    pool$decays[[row]] <- min(factor, 10) * pool$decays[[row]]
    pool$strategy[row] <- "raised"
  }
  pool
}

# The first `most` of those rows that are different minima. Starts that end within a fiftieth of
# the error of each other have found the same one.
distinct_rows <- function(pool, table, rows, problem, most) {
  predictions <- probe_predictions(pool, rows, problem)
  least_gap <- error_variance(table, rows, problem) / 2500
  distinct <- integer()
  left <- seq_along(rows)
  while (length(left) > 0 && length(distinct) < most) {
    distinct <- c(distinct, left[1])
    gaps <- colMeans((predictions[, left[-1], drop = FALSE] - predictions[, left[1]])^2)
    left <- left[-1][which(gaps > least_gap)]
  }
  rows[distinct]
}

# The distinct rivals of the chosen row, and their mean squared gap to it.
describe_rivals <- function(search, problem) {
  rows <- rival_rows(search$table, problem, most = 5 * most_rivals)
  if (identical(rows, search$row)) {
    return(list(rows = rows, gap = 0))
  }
  rows <- distinct_rows(search$pool, search$table, rows, problem, most_rivals)
  predictions <- probe_predictions(search$pool, c(search$row, rows), problem)
  list(rows = rows, gap = mean((predictions[, -1] - predictions[, 1])^2))
}
