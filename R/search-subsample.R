# With many rows, a sample of them tells the sizes and the starts apart. Only the most promising
# minima then see all the rows.

subsample_rows <- function(n) if (n >= 20000) min(max(5000, n %/% 16), 25000)

search_subsample <- function(problem, sizes, progress) {
  rows <- sort(sample.int(count_rows(problem), subsample_rows(count_rows(problem))))
  part <- problem
  part$sample <- lapply(problem$sample, take, rows)
  part$solver$negligible_loss <- problem$solver$negligible_loss * length(rows) / count_rows(problem)
  screened <- search_ladder(part, sizes, NULL, NULL, progress)
  finalists <- finalist_rows(pool_table(screened, part), part)

  pool <- if (0 %in% screened$size) search_size(NULL, problem, 0L, NULL, NULL, progress)
  for (rows in split(finalists, screened$size[finalists])) {
    shape <- problem_shape(problem, screened$size[rows[1]])
    penalties <- lapply(rows, pool_penalty, pool = screened, problem = problem)
    report <- progress(paste("Finishing size", shape$size), length(rows))
    batch <- engine_descend(problem, shape, do.call(cbind, screened$theta[rows]), penalties, report)
    pool <- add_to_pool(pool, batch, shape$size, screened$strategy[rows])
  }
  pool
}

# The two best networks, and the best of the size below and of the two above: more rows may show
# that a unit is idle, or support another.
finalist_rows <- function(table, problem) {
  rows <- ranked_rows(table, problem, "average")
  rows <- rows[table$size[rows] > 0]
  by_size <- rows[!duplicated(table$size[rows])]
  by_size <- by_size[order(table$size[by_size])]
  steps <- seq_along(by_size) - match(rows[1], by_size)
  union(utils::head(rows, 2), by_size[steps %in% -1:2])
}
