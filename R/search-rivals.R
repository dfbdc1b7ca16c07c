# Rivals are the minima that fit about as well as the best.

# Best first. The margin closes as the data grow, and a unique minimum is left with no rival.
rival_rows <- function(pool, problem, rule = "auto", most = policy$most_rivals,
                       design_margin = policy$design_margin) {
  scores <- selection_scores(pool, rule, problem)
  rows <- ranked_rows(pool, problem, rule, scores)
  # The edf grows with the classes, and what an average forgives does not.
  forgiven <- if (rule == "average") policy$average_margin_per_edf else 0
  per_edf <- 1 + forgiven / problem$likelihood$n_outputs
  # A plane on picked columns, or of many classes, overfits little for its edf, so weaker models
  # would only dilute it.
  picked <- sees_response(pool_basis(rows[1], pool, problem$predictor))
  if (rule == "average" && (picked || has_many_classes(problem)) && pool$size[rows[1]] == 0) {
    per_edf <- 0
  }
  margin <- policy$rival_margin + per_edf * pool$edf[rows[1]]
  margin <- (margin + (design_margin - margin) * fewness(problem)) / count_rows(problem)
  utils::head(rows[scores[rows] <= scores[rows[1]] + margin], most)
}

# Settings a `step` of the way between pairs of the rows of `x`, where models that agree at the rows
# may differ. Each takes its dummies `from` the first row of the pair.
between_runs <- function(x, count, step = 0.5) {
  n <- nrow(x)
  from <- (seq_len(count) - 1) %% n + 1
  # Steps of the golden ratio spread the partners evenly, whatever the order of the rows.
  to <- (from + floor((n - 1) * (seq_len(count) * 0.618034) %% 1)) %% n + 1
  graded <- apply(x, 2, has_three_values)
  between <- x[from, , drop = FALSE]
  between[, graded] <- (1 - step) * between[, graded] + step * x[to, graded]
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

# Each rival's mean squared gap to their average, as a share of the squared error.
rival_gaps <- function(pool, rows, problem, shares = rep(1, length(rows))) {
  predictions <- probe_predictions(pool, rows, problem)
  average <- drop(predictions %*% proportions(shares))
  gaps <- colMeans((predictions - average)^2) / error_variance(pool, rows, problem)
  replace(gaps, !is.finite(gaps), 0)
}

# Settings as far from the rows as a new row would be.
beside_rows <- function(problem) {
  part <- sampled_rows(problem)
  step <- min(policy$probe_step, policy$probe_reach / count_rows(problem))
  beside <- between_runs(part$x, max(nrow(part$x), policy$least_probes), step)
  replace(lapply(part, take, beside$from), "x", beside["x"])
}

# Each rival's gap to a committee's average, beside the rows. That is near what it would add to the
# committee's error on new data.
committee_gaps <- function(pool, rows, problem) {
  members <- rival_rows(pool, problem, "average", policy$most_members)
  predictions <- probe_predictions(pool, c(rows, members), problem, beside_rows(problem))
  own <- seq_along(rows)
  average <- drop(predictions[, -own, drop = FALSE] %*% proportions(rev(seq_along(members))))
  gaps <- colMeans((predictions[, own, drop = FALSE] - average)^2)
  gaps <- gaps / error_variance(pool, rows, problem)
  replace(gaps, !is.finite(gaps), 0)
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

distinct_rivals <- function(pool, problem, design_margin) {
  rows <- rival_rows(pool, problem, "auto", policy$rivals_screened, design_margin)
  if (length(rows) > 1) distinct_rows(pool, rows, problem, policy$most_rivals) else rows
}

# The distinct rivals of the chosen row, and their mean squared gap to it. A formula has none.
describe_rivals <- function(pool, row, problem) {
  rows <- if (!is.na(pool$size[row])) distinct_rivals(pool, problem, policy$design_interval_margin)
  if (is.null(rows) || identical(rows, row)) {
    return(list(rows = rows, gap = 0))
  }
  predictions <- probe_predictions(pool, c(row, rows), problem, sampled_rows(problem))
  list(rows = rows, gap = mean((predictions[, -1] - predictions[, 1])^2))
}

# The rows in the order in which a committee takes them: `all`, and those `worth` averaging.
committee_ranking <- function(pool, problem) {
  worth <- rival_rows(pool, problem, "average", policy$most_members)
  list(all = ranked_rows(pool, problem, "average"), worth = worth)
}

# The `n` best distinct minima or, by default, those that are worth averaging.
committee_rows <- function(pool, problem, n, ranking = committee_ranking(pool, problem)) {
  distinct_rows(pool, if (is.null(n)) ranking$worth else ranking$all, problem, n %||% Inf)
}
