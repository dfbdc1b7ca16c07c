# Small operations on vectors, matrices and tables.

# rlang's calls a further function, which shows in the time of a small fit.
`%||%` <- function(value, otherwise) if (is.null(value)) otherwise else value

# Rows of a vector, a matrix or a data frame.
take <- function(values, rows) {
  if (length(dim(values)) == 2) values[rows, , drop = FALSE] else values[rows]
}

# The same, with no copy where the rows are all TRUE.
take_used <- function(values, rows) {
  if (is.logical(rows) && all(rows)) values else take(values, rows)
}

# x[, j] would make a string of every row's name.
column_of <- function(x, j) if (nrow(x) > 0) x[((j - 1) * nrow(x) + 1):(j * nrow(x))] else numeric()

keep_rows <- function(x, kept) if (all(kept)) x else x[kept, , drop = FALSE]

keep_columns <- function(x, kept) if (all(kept)) x else x[, kept, drop = FALSE]

bind_columns <- function(columns, n) {
  values <- as.double(unlist(columns, use.names = FALSE))
  `dim<-`(values, c(n, length(values) / n))
}

# At most `n` of `values`, evenly spread from the first to the last.
evenly <- function(values, n) {
  if (length(values) <= n) values else values[round(seq.int(1, length(values), length.out = n))]
}

in_batches <- function(rows, size) unname(split(rows, (seq_along(rows) - 1L) %/% as.integer(size)))

drop_column <- function(values) if (ncol(values) == 1) values[, 1] else values

row_maxima <- function(values) values[cbind(seq_len(nrow(values)), max.col(values, "first"))]

# The mean of f(item) over some items, without holding all the results. `shares` add up to 1.
mean_over <- function(items, f, shares = NULL) {
  sum <- 0
  for (k in seq_along(items)) {
    sum <- sum + if (is.null(shares)) f(items[[k]]) else shares[k] * f(items[[k]])
  }
  if (is.null(shares)) sum / length(items) else sum
}

as_tidy <- function(table) {
  structure(
    table, row.names = .set_row_names(nrow(table)), class = c("tbl_df", "tbl", "data.frame"),
    terms = NULL, na.action = NULL
  )
}

# A pure function that keeps its latest result, for those that every small fit calls alike.
keeping_latest <- function(compute) {
  latest <- NULL
  function(...) {
    key <- list(...)
    if (!identical(key, latest$key)) {
      latest <<- list(key = key, result = compute(...))
    }
    latest$result
  }
}

# Whether each value is one on which the rest pile up, as on a floor at 0: the commonest, if it
# holds over a tenth of them, and three times as many as any other.
is_piled <- function(values) {
  firsts <- match(values, values)
  counts <- tabulate(firsts, length(values))
  top <- which.max(counts)
  firsts == top & counts[top] >= max(length(values) / 10, 3 * max(counts[-top], 1))
}

in_order <- function(labels) factor(labels, unique(labels))

# The distance from the middle of the `limits`, over half their span.
range_ratios <- function(values, limits) {
  abs(values - sum(limits) / 2) / ((limits[2] - limits[1]) / 2)
}

# The mean of each row without its highest and its lowest quarter, so that one wild value cannot
# ruin it. NaN counts as highest.
central_means <- function(values) {
  trimmed <- ncol(values) %/% 4
  if (trimmed > 0) {
    sorted <- matrix(values[order(row(values), values)], nrow(values), byrow = TRUE)
    values <- sorted[, (1 + trimmed):(ncol(values) - trimmed), drop = FALSE]
  }
  rowMeans(values)
}
