# Choosing one minimum from the table of candidates.

check_select <- function(select) check_choice(select, c("auto", "loo", "evidence", "rss"))

# What "auto" means. The evidence needs a decay to be more than a rule of thumb.
selection_rule <- function(problem) {
  if (!identical(problem$select, "auto")) {
    problem$select
  } else if (is.numeric(problem$decay)) {
    "loo"
  } else {
    "evidence"
  }
}

# Monari and Dreyfus take the largest mu among the minima with nearly the smallest Ep.
# bench/selection.R compares values of this share.
loo_tie_share <- 0.02

# Lower is better. Scores are logarithms of a squared error, so that a difference is a share.
selection_scores <- function(table, rule, problem) {
  n <- length(problem$sample$y)
  # Exact fits tie, and the smallest of them wins.
  floor <- max(problem$solver$negligible_loss * problem$scaling$y_scale^2, .Machine$double.xmin)
  scores <- switch(rule,
    loo = log(pmax(table$loo_rmse^2, floor / n)),
    rss = log(pmax(table$rss, .Machine$double.xmin)),
    evidence = -2 * table$log_evidence / n
  )
  replace(scores, is.na(scores), Inf)
}

# The rows in the running: the accepted ones or, failing that, all that ended somewhere.
eligible_rows <- function(table) {
  accepted <- which(table$status == "ok")
  if (length(accepted) > 0) accepted else which(table$status != "failed")
}

best_row <- function(table, problem) {
  rule <- selection_rule(problem)
  rows <- eligible_rows(table)
  if (length(rows) == 0) {
    levnet_abort("all_failed", c(
      "Every start failed: the network or its gradient was not finite.",
      i = "Check {.arg start}, and leave {.code scale = TRUE} in {.fn levnet_control}."
    ))
  }
  scores <- selection_scores(table, rule, problem)[rows]
  if (rule == "loo") {
    tied <- rows[scores <= min(scores) + 2 * log1p(loo_tie_share)]
    return(tied[which.max(table$mu[tied])])
  }
  rows[which.min(scores)]
}

# Polishing moves a minimum's scores, and may reveal that it is degenerate, so the choice is made
# again until it falls on a polished one.
choose_and_polish <- function(pool, problem, report = NULL) {
  repeat {
    row <- best_row(pool_table(pool, problem), problem)
    if (pool$polished[row]) {
      return(list(pool = pool, row = row))
    }
    pool <- polish_row(pool, row, problem, report)
  }
}

warn_all_rejected <- function(table, n_rows, n_parameters) {
  counts <- table(table$status)
  levnet_warn("all_rejected", c(
    "Every minimum was rejected ({toString(paste(counts, names(counts)))}); this is the best
     of them.",
    x = if (n_parameters >= n_rows) {
      "The network has {n_parameters} parameters for {n_rows} row{?s}."
    },
    i = "Use a smaller {.arg size}, a {.arg decay}, or more starts."
  ))
}
