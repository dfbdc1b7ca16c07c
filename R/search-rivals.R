# Rivals are the minima that fit about as well as the best.

# Best first. The margin closes as the data grow, and a unique minimum is left with no rival. It is
# wider where the rivals are to be `averaged`.
rival_rows <- function(pool, problem, most = policy$most_rivals, averaged = FALSE) {
  scores <- selection_scores(pool, "auto", problem)
  rows <- ranked_rows(pool, problem, "auto", scores)
  # The edf grows with the classes, and what an average forgives does not.
  per_edf <- 1 + averaged * policy$average_margin_per_edf / problem$likelihood$n_outputs
  # A plane on picked columns, or of several classes, overfits little for its edf, so weaker models
  # would only dilute it.
  picked <- sees_response(pool_basis(rows[1], pool, problem$predictor))
  if (averaged && (picked || problem$likelihood$n_outputs > 1) && pool$size[rows[1]] == 0) {
    per_edf <- 0
  }
  per_edf <- per_edf * (1 - fewness(problem))
  margin <- (policy$rival_margin + per_edf * pool$edf[rows[1]]) / count_rows(problem)
  utils::head(rows[scores[rows] <= scores[rows[1]] + margin], most)
}

# The outputs of those rows of the pool at the training rows, a column for each, scaled like
# residuals.
probe_predictions <- function(pool, rows, problem) {
  probes <- evenly(seq_len(count_rows(problem)), thresholds$sample_rows)
  part <- problem_rows(problem, probes)$training
  shapes <- by_shape(pool, unique(rows))
  predictions <- do.call(cbind, lapply(shapes, function(alike) {
    network <- pool_predictor(pool, alike[1], problem$predictor)
    outputs <- engine_predict(network, part$x, do.call(cbind, pool$theta[alike]))
    stabilise(problem$likelihood, outputs, part, problem$scaling)
  }))
  predictions[, match(rows, unlist(shapes)), drop = FALSE]
}

# The scale of the squared error that gaps are measured against.
error_variance <- function(pool, rows, problem) {
  best <- rows[which.min(pool$loo_rmse[rows])]
  components <- unlist(pool[["components"]][best])
  offsets <- utils::head(components, length(components) - 2 * !is.null(problem[["effects"]]$gaps))
  (problem$likelihood$dispersion %||% (min(pool$loo_rmse[rows])^2)) *
    (1 + sum(offsets) * mean(row_information(problem$training)))
}

# The rivals' mean squared gap to their average, as a share of the squared error.
rival_gap <- function(pool, rows, problem) {
  predictions <- probe_predictions(pool, rows, problem)
  gap <- mean((predictions - rowMeans(predictions))^2) / error_variance(pool, rows, problem)
  if (is.finite(gap)) gap else 0
}

# The first `most` of those rows that are different minima.
distinct_rows <- function(pool, rows, problem, most) {
  predictions <- probe_predictions(pool, rows, problem)
  least <- error_variance(pool, rows, problem) / policy$resolution^2
  distinct <- integer()
  left <- seq_along(rows)
  while (length(left) > 0 && length(distinct) < most) {
    distinct <- c(distinct, left[1])
    gaps <- colMeans((predictions[, left[-1], drop = FALSE] - predictions[, left[1]])^2)
    left <- left[-1][which(gaps > least)]
  }
  rows[distinct]
}

distinct_rivals <- function(pool, problem) {
  rows <- rival_rows(pool, problem, policy$most_members)
  if (length(rows) > 1) distinct_rows(pool, rows, problem, policy$most_rivals) else rows
}

# The distinct rivals of the chosen row as `rows`, and their mean squared `gap` to it. A formula
# has none.
describe_rivals <- function(pool, row, problem) {
  rows <- if (!is.na(pool$size[row])) distinct_rivals(pool, problem)
  rivals <- list(rows = rows, gap = 0)
  if (any(rows != row)) {
    predictions <- probe_predictions(pool, c(row, rows), problem)
    rivals$gap <- mean((predictions[, -1] - predictions[, 1])^2)
  }
  rivals
}

# The `n` best distinct minima or, by default, those that are worth averaging.
committee_rows <- function(pool, problem, n) {
  rows <- if (is.null(n)) {
    rival_rows(pool, problem, policy$most_members, averaged = TRUE)
  } else {
    ranked_rows(pool, problem, "auto")
  }
  distinct_rows(pool, rows, problem, n %||% Inf)
}
