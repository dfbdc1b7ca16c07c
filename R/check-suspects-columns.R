# What one column says by itself: which of its values lie apart from the rest.

most_mistakes <- function(n) min(max(ceiling(suspicion$most_share * n), 2), (n - 1) %/% 3)

is_skewed <- function(values) {
  above <- values - min(values)
  max(above) > (1 + suspicion$skew) * median(above)
}

# The variables that are plain numbers. A transformed response is blamed on its first.
plain_numbers <- function(fit, names) {
  names[vapply(.subset(fit$data, names), function(x) is.numeric(x) && is.null(dim(x)), NA)]
}

response_column <- function(fit) {
  names <- all.vars(fit$terms[[2]])
  plain_numbers(fit, utils::head(names[names %in% names(fit$data)], 1))
}

# For each value: whether it lies `apart`, beyond a gap in its column; whether it is also `far`,
# because no long tail explains the gap or the rest are positive; whether it is merely in the `tail`
# of a skewed column, where gaps are natural; and whether it is a `code`.
place_values <- function(values) {
  marks <- engine_place_values(values, suspicion)
  far <- marks[, 2]
  tail <- marks[, 1] & !far & marks[, 4]
  if (any(tail) && !isTRUE(is_skewed(values[!far]))) {
    tail[] <- FALSE
  }
  list(apart = marks[, 1], far = far, tail = tail, code = marks[, 3])
}
