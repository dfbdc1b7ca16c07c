# The sets of lags that compete. Linear least squares one step ahead proposes one. It can miss what
# only a network sees, so others are more generous.

lag_rules <- list(
  order = 10, # lags in a row: more seldom pay, and each takes a row to set the state
  longest = 60, # for a delay or a season,
  longest_share = c(delay = 0.1, season = 0.25), # or this share of the rows
  most_columns = 300, # in the regression that looks for delays
  short = list(response = 1:3, input = 0:5), long = list(response = 1:6, input = 0:9)
)

# `given` has an element for the response and for each term, which is NULL where there is a choice.
lag_sets <- function(log, given) {
  open <- vapply(given, is.null, NA)
  if (!any(open)) {
    return(list(given))
  }
  log <- bridged(log)
  sets <- if (length(given) == 1) series_lags(log) else process_lags(log, given)
  unique(lapply(sets, function(set) setNames(replace(given, open, set[open]), names(given))))
}

# No lag should cost half of the rows, as it would between many gaps.
longest_lag <- function(log, share) {
  spells <- cumsum(!duplicated(log$stretch) | is.na(rowSums(log$u)))
  places <- seq_along(spells) - match(spells, spells)
  as.integer(max(min(lag_rules$longest, share * length(spells), median(places)), 1))
}

# A function that gives the `criterion` of each leading part of the `added` columns, beside the
# `kept` ones. One triangular factor stands for all the rows.
lag_criteria <- function(table) {
  n <- length(table$y)
  factor <- qr.R(qr(cbind(table$x, table$y), tol = 0))
  y <- factor[, ncol(factor)]
  function(kept, added, price = log(n)) {
    columns <- c(1, 1 + kept, 1 + added)
    fit <- stats::.lm.fit(factor[, columns, drop = FALSE], y)
    free <- seq_len(fit$rank)
    gains <- replace(numeric(length(columns)), fit$pivot[free], fit$effects[free]^2)
    counts <- 1 + length(kept) + seq_along(added)
    rss <- sum(fit$residuals^2) + c(rev(cumsum(rev(gains))), 0)[counts + 1]
    n * log(rss + policy$exact_share * n) + price * counts * n / pmax(n - counts - 1, 0)
  }
}

# By BIC, a variable at a time: the response's order, and a window of lags for each input.
process_lags <- function(log, given) {
  widest <- max(lag_rules$most_columns %/% ncol(log$u) - 1, 1)
  reach <- min(longest_lag(log, lag_rules$longest_share[["delay"]]), widest)
  within <- function(lags) lags[lags <= reach]
  all <- c(list(within(seq_len(lag_rules$order))), rep(list(0:reach), length(given) - 1))
  all <- Map(`%||%`, given, all)
  criteria <- lag_criteria(require_rows(lag_table(log, all)))
  columns <- lag_columns(all, log$term)
  owner <- c(0, log$term)[columns$variable] + 1
  best <- Map(`%||%`, given, lapply(rep(lag_rules$short, c(1, length(given) - 1)), within))
  open <- which(vapply(given, is.null, NA))
  for (k in rep(rev(open), 2)) {
    kept <- which(owner != k & mapply(`%in%`, columns$lag, best[owner]))
    firsts <- if (k == 1) 1 else all[[k]]
    scores <- lapply(firsts, function(first) {
      last <- max(lag_rules$order, first + length(lag_rules$short$input) - 1)
      added <- which(owner == k & columns$lag >= first & columns$lag <= last)
      added <- added[order(columns$lag[added])]
      criteria(kept, added)[!duplicated(columns$lag[added], fromLast = TRUE)]
    })
    window <- which.min(vapply(scores, min, 0))
    best[[k]] <- as.integer(firsts[window] - 1 + seq_len(which.min(scores[[window]])))
  }
  # The short window ends just after the delay, if that is beyond it.
  short <- lapply(best[-1], function(own) {
    within(lag_rules$short$input + max(min(own, reach) + 1L - max(lag_rules$short$input), 0L))
  })
  long <- lapply(rep(lag_rules$long, c(1, length(short))), within)
  list(best, c(list(within(lag_rules$short$response)), short), long)
}

# With no input: the orders of BIC and of AIC, and a few lags with the likeliest season's.
series_lags <- function(log) {
  reach <- longest_lag(log, lag_rules$longest_share[["season"]])
  criteria <- lag_criteria(require_rows(lag_table(log, list(seq_len(reach)))))
  orders <- seq_len(min(reach, 10 * log10(length(log$y))))
  few <- seq_len(which.min(criteria(NULL, utils::head(orders, max(lag_rules$short$response)))))
  seasons <- lapply(setdiff(seq_len(reach - 1), c(few, max(few) + 1)), function(lag) lag + 0:1)
  seasonal <- vapply(seasons, function(own) criteria(few, own)[2], 0)
  sets <- list(
    seq_len(which.min(criteria(NULL, orders))), seq_len(which.min(criteria(NULL, orders, 2))), few
  )
  if (any(seasonal < min(criteria(NULL, few)))) {
    sets[[3]] <- c(few, seasons[[which.min(seasonal)]])
  }
  lapply(sets, list)
}
