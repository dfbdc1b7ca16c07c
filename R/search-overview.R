# What a fit keeps of its search, so that it needs the pool no more.

# The `statuses` of the starts with their counts, the `kinds` of model that were tried, whether any
# had `hidden` units, the best `log_evidence`, and a table of the `sizes`. `scores` say which start
# stands for a size.
search_overview <- function(pool, members, scores) {
  statuses <- unique.default(pool$status)
  list(
    statuses = setNames(tabulate(match(pool$status, statuses)), statuses),
    kinds = unique.default(model_kind(pool$size, pool$second, pool$form)),
    hidden = any(pool$size > 0, na.rm = TRUE),
    log_evidence = max(pool$log_evidence[eligible_rows(pool)], -Inf, na.rm = TRUE),
    sizes = if (!anyNA(pool$size)) size_table(pool, members, scores)
  )
}

# The number of hidden layers, and the form.
model_kind <- function(size, second, form) paste((size > 0) + (second > 0), form)

# A row for each choice of layers that was tried, with its best start or its only member.
size_table <- function(pool, members, scores) {
  keys <- layer_keys(pool)
  sizes <- match(keys, sort(unique(keys)))
  count <- function(rows) tabulate(sizes[rows], max(sizes))
  alone <- seq_along(sizes) %in% members & count(members)[sizes] == 1
  ranked <- order(sizes, !alone, pool$status == "failed", pool$status != "ok", scores)
  best <- ranked[!duplicated(sizes[ranked])]
  columns <- c("size", "second", "edf", "rss", "loo_rmse", "mu", "log_evidence", "validation_rmse")
  list2DF(c(lapply(pool[columns], `[`, best), list(
    starts = count(TRUE), accepted = count(pool$status == "ok"),
    degree = unname(form_degrees[pool$form[best]]), chosen = count(members) > 0,
    failed = pool$status[best] == "failed"
  )))
}
