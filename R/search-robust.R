# Keeping outliers of high leverage from capturing a robust fit.

# Outliers of high leverage draw least squares to themselves, and Student's t then stays there. So
# this is Rousseeuw's least trimmed squares, from subsets that each lack one kind of extreme row.
warm_starts.levnet_student <- function(likelihood, problem, predictor, theta) {
  part <- problem$training
  y <- (part$y - part$offset) / problem$scaling$y_scale
  n <- length(y)
  n_kept <- (n + length(theta) + 1) %/% 2
  if (n_kept >= n) {
    return(list())
  }
  ends <- lapply(extremes(input_matrix(predictor, part), y), function(distances) {
    for (step in seq_len(policy$trimming_steps)) {
      kept <- rank(distances, ties.method = "first") <= n_kept
      trimmed <- least_squares_problem(problem, y, kept * part$precisions)
      theta <- fit_squares(predictor, trimmed, theta)
      distances <- part$precisions * (y - core_outputs(predictor, part, theta))^2
    }
    list(theta = theta, loss = sum(sort(distances, na.last = TRUE)[seq_len(n_kept)]))
  })
  lapply(ends[which.min(vapply(ends, `[[`, 0, "loss"))], `[[`, "theta")
}

# Several measures of how far out each row lies: in its response, in its inputs together, and at
# either end of the input that has the farthest values.
extremes <- function(x, y) {
  standard <- function(values) (values - median(values)) / robust_spread(values)
  graded <- Filter(function(j) has_three_values(x[, j]), seq_len(ncol(x)))
  z <- matrix(vapply(graded, function(j) standard(x[, j]), y), length(y))
  c(list(abs(standard(y))), if (ncol(z) > 0) {
    farthest <- z[, which.max(colSums(z^2))]
    list(rowSums(z^2), farthest, -farthest)
  })
}

# Student's t never quite lets go of a row, and enough leverage, or enough such rows, make up for
# what it takes away. So rows that are wild and far out, or grossly wild, count for next to nothing.
# They are judged by least squares on the rows that agree with the trimmed fit. NULL for none.
learn_trust <- function(problem, minimum) {
  part <- problem$training
  start <- warm_starts(problem$likelihood, problem, minimum$predictor, minimum$theta)
  if (length(start) == 0) {
    return(NULL)
  }
  y <- (part$y - part$offset) / problem$scaling$y_scale
  errors <- function(theta) {
    abs(y - core_outputs(minimum$predictor, part, theta)) * sqrt(part$precisions)
  }
  n <- length(y)
  q <- length(minimum$theta)
  # Rousseeuw and Leroy's factor makes up for the rows that a trimmed fit meets exactly.
  counts <- distinct_counts(part$y)
  spread <- median(errors(start[[1]])[counts == 1]) / qnorm(0.75) * (1 + 5 / (n - q))
  trust <- ifelse(errors(start[[1]]) <= thresholds$usual * spread, 1, sqrt(policy$exact_share))
  df <- sum(counts[trust == 1]) - q
  if (!isTRUE(df > 0 && any(trust < 1))) {
    return(NULL)
  }
  agreeing <- least_squares_problem(problem, y, trust * part$precisions)
  minimum$theta <- fit_squares(minimum$predictor, agreeing, start[[1]])
  reach <- engine_tangent(agreeing, minimum, whole = FALSE)$leverages / trust
  missed <- errors(minimum$theta)
  scores <- missed / sqrt(sum((counts * missed^2)[trust == 1]) / df * (1 + reach))
  wild <- scores > qt(thresholds$strict_level / n, df, lower.tail = FALSE)
  far <- reach > policy$far_leverage * q / n
  aside <- which(trust < 1 & wild & (far | scores > thresholds$gross))
  if (length(aside) > 0) replace(rep(1, n), aside, sqrt(policy$exact_share))
}
