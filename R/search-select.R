# Choosing one minimum from the table of candidates.

check_select <- function(select) {
  if (is_scheme(select)) {
    return(as_scheme(select, "select"))
  }
  check_choice(
    select,
    c("auto", "loo", "evidence", "rss", "aic", "bic", "cp", "gcv", "adj_r_squared", "vc")
  )
}

# Monari and Dreyfus take the largest mu among the minima with nearly the smallest Ep.
# bench/selection.R compares values of this share.
loo_tie_share <- 0.02

# Lower is better. Each score is on the scale of the logarithm of a squared error, so that a
# difference is a share of the error.
selection_scores <- function(table, rule, problem) {
  n <- count_rows(problem)
  # Exact fits tie, and the smallest of them wins.
  floor <- max(problem$solver$negligible_loss * problem$scaling$y_scale^2, .Machine$double.xmin)
  # Twice the negative log likelihood per row, up to a constant.
  misfit <- function(mean_loss) {
    if (is_least_squares(problem)) log(pmax(mean_loss, floor / n)) else mean_loss
  }
  loo <- misfit(table$loo_rmse^2)
  scores <- switch(rule,
    loo = loo,
    rss = log(pmax(table$rss, .Machine$double.xmin)),
    evidence = -2 * table$log_evidence / n,
    auto = automatic_scores(table, loo, problem, share = 0.5),
    # Averaging cancels much of a large network's overfitting, so Ep counts for more.
    average = automatic_scores(table, loo, problem, share = 0.3),
    aic = misfit(table$rss / n) + 2 * table$edf / n,
    bic = misfit(table$rss / n) + log(n) * table$edf / n,
    misfit(penalised_errors(table$rss, table$edf, n, if (!is_least_squares(problem)) 1)[[
      if (rule == "adj_r_squared") "variance" else rule
    ]])
  )
  replace(scores, is.na(scores), Inf)
}

# The rows in the running: the accepted ones or, failing that, all that ended somewhere.
eligible_rows <- function(table) {
  accepted <- which(table$status == "ok")
  if (length(accepted) > 0) accepted else which(table$status != "failed")
}

# The row with the best score, by the table alone.
best_row <- function(table, problem) {
  rows <- eligible_rows(table)
  if (length(rows) == 0) {
    levnet_abort("all_failed", c(
      "Every start failed: the network or its gradient was not finite.",
      i = "Check {.arg start}, and leave {.code scale = TRUE} in {.fn levnet_control}."
    ))
  }
  scores <- selection_scores(table, problem$select, problem)[rows]
  if (problem$select == "loo") {
    tied <- rows[scores <= min(scores) + 2 * log1p(loo_tie_share)]
    return(tied[which.max(table$mu[tied])])
  }
  rows[which.min(scores)]
}

# Polishing moves a minimum's scores, and may reveal that it is degenerate, so the choice is made
# again until it falls on a polished one. The most typical minimum need only stay acceptable.
# `size`, if given, is the only one in the running.
choose_and_polish <- function(pool, problem, size = NULL, report = NULL) {
  by_consensus <- problem$select == "auto" && is.null(problem$validation)
  repeat {
    table <- pool_table(pool, problem)
    if (!is.null(size)) {
      table$status[table$size != size] <- "failed"
    }
    row <- best_row(table, problem)
    if (by_consensus) {
      row <- typical_row(pool, table, problem)
      pool <- raise_decay(pool, table, row, problem)
    }
    pool <- polish_row(pool, row, problem, report)
    kept <- pool$strategy[row] == "raised" ||
      (by_consensus && pool_status(pool, problem)[row] == "ok")
    if (kept || pool$iterations[row] == table$iterations[row]) {
      return(list(pool = pool, row = row))
    }
  }
}

warn_all_rejected <- function(table, n_rows, n_parameters) {
  counts <- table(table$status)
  levnet_warn("all_rejected", c(
    "Every minimum was rejected ({toString(paste(counts, names(counts)))}); this is the best one.",
    x = if (n_parameters >= n_rows) {
      "The network has {n_parameters} parameters for {n_rows} row{?s}."
    },
    i = "Use a smaller {.arg size}, a {.arg decay}, or more starts."
  ))
}
