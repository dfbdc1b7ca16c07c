# The scores of a pool's rows. Lower is better.

# Each is on the scale of the logarithm of a squared error, so a difference is a share of the error.
selection_scores <- function(pool, rule, problem) {
  n <- count_rows(problem)
  # Exact fits tie, and the smallest of them wins.
  floor <- max(exact_rss(problem), .Machine$double.xmin) / n
  score <- function(mean_loss) misfit(problem$likelihood, mean_loss, floor)
  # The losses of dependent rows are whitened, each by its own covariance.
  volume <- pool[["log_volume"]] %||% 0
  # A choice of columns that saw the response flatters every score.
  optimism <- ((pool[["optimism"]] %||% 0) + volume) / n
  pool$log_evidence <- pool$log_evidence - (pool[["cost"]] %||% 0) / 2
  loo <- score(pool$loo_rmse^2) + optimism
  scores <- switch(rule,
    loo = loo,
    rss = log(pmax(pool$rss, .Machine$double.xmin)) + volume / n,
    evidence = -2 * pool$log_evidence / n,
    auto = automatic_scores(pool, loo, problem),
    aic = score(pool$rss / n) + 2 * pool$edf / n + optimism,
    bic = score(pool$rss / n) + log(n) * pool$edf / n + optimism,
    optimism + score(penalised_errors(pool$rss, pool$edf, n, problem$likelihood$dispersion)[[
      if (rule == "adj_r_squared") "variance" else rule
    ]])
  )
  replace(scores, is.na(scores), Inf)
}

exact_rss <- function(problem) problem$solver$negligible_loss * problem$scaling$y_scale^2

is_design <- function(problem) fewness(problem) > 0

# 1 for a designed experiment, and falling to 0 as the rows grow.
fewness <- function(problem) {
  ends <- policy$few_rows
  min(max((ends[2] - count_rows(problem)) / (ends[2] - ends[1]), 0), 1)
}

# A blend of Ep and the evidence.
automatic_scores <- function(pool, loo, problem) {
  n <- count_rows(problem)
  if (!is.null(problem$validation)) {
    return(log(pmax(pool$validation_rmse^2, .Machine$double.xmin)))
  }
  if (!is.null(problem$curvature)) {
    # There is no evidence, so AIC's price stands in.
    return(loo + 2 * pool$edf / n)
  }
  share <- sum(policy$evidence_share * c(1 - fewness(problem), fewness(problem)))
  # A sign halves the room of a weight, so its prior is twice as dense.
  credit <- is_monotone(problem$predictor) * 2 * log(2) * pool$edf
  # Many curved models are tried, and only one plane.
  curved <- pool$size > 0 | pool$form != "plain"
  price <- policy$curve_price * curved + wide_handicap(pool, problem)
  share * -2 * pool$log_evidence / n + (1 - share) * loo + (price - credit) / n
}

penalised_errors <- function(deviance, df, n, sigma2 = NULL) {
  variance <- ifelse(df < n, deviance / (n - df), NA)
  sigma2 <- sigma2 %||% variance[which.max(replace(df, is.na(variance), -1))]
  list(
    variance = variance, cp = (deviance + 2 * df * sigma2) / n,
    gcv = deviance / n / pmax(1 - df / n, 0)^2, vc = vc_bound(deviance / n, df, n, 1 / sqrt(n))
  )
}

# Vapnik's bound for regression, which fails with probability `delta`, with its constants set to 1.
vc_bound <- function(error, df, n, delta) {
  p <- pmin(df / n, 1)
  room <- 1 - sqrt(p - ifelse(p > 0, p * log(p), 0) - log(delta) / n)
  ifelse(room > 0, error / room, Inf)
}

# The rows in the running: the accepted ones or, failing that, all that ended somewhere.
eligible_rows <- function(pool) {
  accepted <- which(pool$status == "ok")
  if (length(accepted) > 0) accepted else which(pool$status != "failed")
}

ranked_rows <- function(pool, problem, rule, scores = selection_scores(pool, rule, problem)) {
  rows <- eligible_rows(pool)
  rows[order(scores[rows])]
}

# Twice the negative log likelihood per row, up to a constant. No mean loss counts below `floor`.
misfit <- function(likelihood, mean_loss, floor) {
  known <- likelihood$dispersion
  if (is.null(known)) log(pmax.int(mean_loss, floor)) else mean_loss / known
}
