# Rivals are the minima that fit about as well as the best.

# Best first. The margin closes as the data grow, and a unique minimum is left with no rival. It is
# wider where the rivals are to be `averaged`.
rival_rows <- function(pool, problem, most = policy$most_rivals, averaged = FALSE,
                       design_margin = policy$design_margin) {
  scores <- selection_scores(pool, "auto", problem)
  rows <- ranked_rows(pool, problem, "auto", scores)
  # The edf grows with the classes, and what an average forgives does not.
  per_edf <- 1 + averaged * policy$average_margin_per_edf / problem$likelihood$n_outputs
  # A plane on picked columns, or of many classes, overfits little for its edf, so weaker models
  # would only dilute it.
  picked <- sees_response(pool_basis(rows[1], pool, problem$predictor))
  if (averaged && (picked || has_many_classes(problem)) && pool$size[rows[1]] == 0) {
    per_edf <- 0
  }
  margin <- policy$rival_margin + per_edf * pool$edf[rows[1]]
  margin <- (margin + (design_margin - margin) * fewness(problem)) / count_rows(problem)
  utils::head(rows[scores[rows] <= scores[rows[1]] + margin], most)
}

# Settings halfway between pairs of the rows of `x`, where models that agree at the rows may differ.
# Each takes its dummies `from` the first row of the pair.
between_runs <- function(x, count) {
  n <- nrow(x)
  from <- (seq_len(count) - 1) %% n + 1
  # Steps of the golden ratio spread the partners evenly, whatever the order of the rows.
  to <- (from + floor((n - 1) * (seq_len(count) * 0.618034) %% 1)) %% n + 1
  graded <- apply(x, 2, has_three_values)
  between <- x[from, , drop = FALSE]
  between[, graded] <- (between[, graded] + x[to, graded]) / 2
  list(from = from, x = between)
}

sampled_rows <- function(problem) {
  n <- count_rows(problem)
  problem_rows(problem, round(seq.int(1, n, length.out = min(n, policy$probe_rows))))$training
}

# The settings at which minima are compared.
probe_part <- function(problem) {
  n <- count_rows(problem)
  if (!is_design(problem)) {
    return(sampled_rows(problem))
  }
  between <- between_runs(problem$training$x, ceiling(policy$probes_per_run * n * fewness(problem)))
  part <- problem_rows(problem, c(seq_len(n), between$from))$training
  part$x[-seq_len(n), ] <- between$x
  part
}

# The outputs of those rows of the pool at the probes, a column for each, scaled like residuals.
probe_predictions <- function(pool, rows, problem, part = probe_part(problem)) {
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
  problem$likelihood$dispersion %||% (min(pool$loo_rmse[rows])^2)
}

# The rivals' mean squared gap to their average, as a share of the squared error.
rival_gap <- function(pool, rows, problem) {
  predictions <- probe_predictions(pool, rows, problem)
  gap <- mean((predictions - rowMeans(predictions))^2) / error_variance(pool, rows, problem)
  if (is.finite(gap)) gap else 0
}

# The mean squared gap beyond which two starts have found different minima.
least_gap <- function(pool, rows, problem) error_variance(pool, rows, problem) / policy$resolution^2

# The first `most` of those rows that are different minima.
distinct_rows <- function(pool, rows, problem, most) {
  predictions <- probe_predictions(pool, rows, problem)
  least <- least_gap(pool, rows, problem)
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
  rows <- rival_rows(pool, problem, policy$most_members, FALSE, policy$design_interval_margin)
  if (length(rows) > 1) distinct_rows(pool, rows, problem, policy$most_rivals) else rows
}

# The distinct rivals of the chosen row as `minima`, and their mean squared `gap` to it. A formula
# has none.
describe_rivals <- function(pool, row, problem) {
  rows <- if (!is.na(pool$size[row])) distinct_rivals(pool, problem)
  rivals <- list(minima = lapply(rows, take_minimum, pool), gap = 0)
  if (any(rows != row)) {
    predictions <- probe_predictions(pool, c(row, rows), problem, sampled_rows(problem))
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
