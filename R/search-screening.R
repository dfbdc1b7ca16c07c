# With many rows, a share of them tells the sizes and the starts apart. Only the most promising
# minima then see all the rows.

search_by_screening <- function(problem, sizes, progress) {
  n <- count_rows(problem)
  n_screened <- median(c(n %/% policy$screening_divisor, policy$screening_rows))
  smaller <- problem_rows(problem, sort(sample.int(n, n_screened)))
  screened <- search_ladder(smaller, sizes, NULL, NULL, progress)
  finalists <- Filter(x = finalist_rows(screened, smaller), function(row) {
    fits_in_memory(pool_predictor(screened, row, problem$predictor), problem)
  })

  pool <- if (0 %in% screened$size) search_linear(NULL, problem, problem$predictor)
  if (surface_leads(screened, smaller)) {
    pool <- search_linear(pool, problem, with_size(problem$predictor, 0L, "quadratic"))
  }
  for (rows in by_shape(screened, finalists[order(layer_keys(screened)[finalists])])) {
    if (any(pool$size > 0) && has_passed(problem$deadline)) break
    label <- paste("Finishing size", describe_layers(pool_layers(rows[1], screened)))
    pool <- descend_again(pool, screened, rows, problem, progress(label, length(rows)))
  }
  pool
}

# The best network, the best of each size near its own, and the best of one layer.
finalist_rows <- function(pool, problem) {
  rows <- ranked_rows(pool, problem, "auto")
  rows <- rows[pool$size[rows] > 0]
  keys <- layer_keys(pool)
  by_size <- rows[!duplicated(keys[rows])]
  by_size <- by_size[order(keys[by_size])]
  steps <- seq_along(by_size) - match(rows[1], by_size)
  near <- by_size[steps %in% policy$nearby]
  shallow <- utils::head(rows[!is_deep(pool)[rows]], 1)
  unique(c(near, shallow))
}
