# A Gaussian process on coordinates between 0 and 1, with Matern's kernel of order 5/2 and a length
# for each coordinate. `theta` holds the logarithms of the noise's share and of the lengths.

matern <- function(r) (1 + r + r^2 / 3) * exp(-r)

# Given the correlations among the runs: the `mean` and the `variance` that are likeliest, and the
# `weights` of the runs.
condition_process <- function(correlations, y, theta) {
  root <- chol(correlations + diag(exp(theta[1]), length(y)))
  inverse <- chol2inv(root)
  mean <- sum(inverse %*% y) / sum(inverse)
  weights <- drop(inverse %*% (y - mean))
  variance <- max(sum(weights * (y - mean)) / length(y), 1e-12)
  list(root = root, inverse = inverse, mean = mean, weights = weights, variance = variance)
}

# The most probable theta. A priori the noise has a twentieth of the variance, and a length is half
# of the diagonal; both are vague.
tune_process <- function(x, y) {
  gaps <- matrix(apply(x, 2, function(column) outer(column, column, `-`)^2), ncol = ncol(x))
  centre <- c(-3, rep(log(sqrt(ncol(x)) / 2), ncol(x)))
  precision <- c(1 / 4, rep(1, ncol(x)))
  at <- keeping_latest(function(theta) {
    r <- sqrt(5 * drop(gaps %*% exp(-2 * theta[-1])))
    own <- condition_process(matrix(matern(r), length(y)), y, theta)
    change <- own$inverse - tcrossprod(own$weights) / own$variance
    lengths <- drop(crossprod(gaps, c(change) * (1 + r) * exp(-r))) * exp(-2 * theta[-1]) * 5 / 6
    list(
      cost = length(y) / 2 * log(own$variance) + sum(log(diag(own$root))) +
        sum(precision * (theta - centre)^2) / 2,
      slope = c(sum(diag(change)) * exp(theta[1]) / 2, lengths) + precision * (theta - centre)
    )
  })
  nlminb(
    centre, function(theta) at(theta + 0)$cost, function(theta) at(theta + 0)$slope,
    lower = -9, upper = 5, control = list(rel.tol = 1e-3, iter.max = 30)
  )$par
}

# At the `new` rows: the `means`, their `variances`, and their `covariances` with one row. Also the
# `noise`, and the leave-one-out `errors` of the `runs` that were used.
smooth_surface <- function(x, y, new) {
  ranking <- order(y, decreasing = TRUE)
  ranking <- ranking[complete.cases(x)[ranking]]
  some <- function(most) {
    top <- utils::head(ranking, most / 2)
    c(top, evenly(setdiff(ranking, top), most / 2))
  }
  tuning <- some(hoping$tuning_runs)
  theta <- tune_process(take(x, tuning), y[tuning])
  runs <- some(hoping$most_runs)
  stretch <- function(rows) t(t(rows) * exp(-theta[-1]))
  x <- stretch(take(x, runs))
  new <- stretch(new)
  correlate <- function(a, b) {
    matern(sqrt(5 * pmax(outer(rowSums(a^2), rowSums(b^2), `+`) - 2 * tcrossprod(a, b), 0)))
  }
  own <- condition_process(correlate(x, x), y[runs], theta)
  across <- correlate(x, new)
  explained <- backsolve(own$root, across, transpose = TRUE)
  list(
    means = own$mean + drop(crossprod(across, own$weights)),
    variances = own$variance * pmax(1 - colSums(explained^2), 1e-9),
    covariances = function(row) {
      own$variance * drop(correlate(new, take(new, row)) - crossprod(explained, explained[, row]))
    },
    noise = own$variance * exp(theta[1]), runs = runs, errors = own$weights / diag(own$inverse)
  )
}
