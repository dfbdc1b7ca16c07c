# What an experimenter would otherwise fit: a plane, a quadratic and a Gaussian process.

surface_predictions <- function(train, test, degree) {
  numeric <- grep("^x", names(train), value = TRUE)
  products <- c(sprintf("(%s)^2", paste(numeric, collapse = " + ")), sprintf("I(%s^2)", numeric))
  terms <- c(setdiff(names(train), "y"), if (degree == 2) products)
  suppressWarnings(predict(lm(terms(reformulate(terms, "y"), keep.order = TRUE), train), test))
}

# A squared-exponential kernel by maximum likelihood, with a length for each input or one for all.
# `theta` holds the logarithms of the noise's share and of the lengths.
fit_process <- function(train, test, one_length) {
  inputs <- setdiff(names(train), "y")
  x <- scale(model.matrix(~., rbind(train[inputs], test[inputs]))[, -1])
  known <- seq_len(nrow(train))
  y <- train$y - mean(train$y)
  gaps <- function(rows) apply(x, 2, function(column) outer(column[rows], column[known], `-`)^2)
  kernel <- function(gaps, theta) {
    matrix(exp(-gaps %*% rep_len(exp(-2 * theta[-1]), ncol(x)) / 2), ncol = length(y))
  }
  among_known <- gaps(known)
  root <- function(theta) chol(kernel(among_known, theta) + diag(exp(theta[1]), length(y)))
  cost <- function(theta) {
    factor <- root(theta)
    length(y) / 2 * log(sum(backsolve(factor, y, transpose = TRUE)^2)) + sum(log(diag(factor)))
  }
  grid <- as.matrix(expand.grid(seq(-12, 0, 2), seq(-0.5, 3, 0.5)))
  start <- grid[which.min(apply(grid, 1, cost)), c(1, rep(2, if (one_length) 1 else ncol(x)))]
  lower <- replace(0 * start - 1.5, 1, -14)
  theta <- nlminb(start, cost, lower = lower, upper = 5, control = list(rel.tol = 1e-5))$par
  across <- kernel(gaps(-known), theta)
  inverse <- chol2inv(root(theta))
  list(
    means = mean(train$y) + drop(across %*% inverse %*% y), across = across, inverse = inverse,
    variance = drop(y %*% inverse %*% y) / length(y), noise = exp(theta[1]),
    new = t(x[-known, , drop = FALSE]) * rep_len(exp(-theta[-1]), ncol(x))
  )
}

process_predictions <- function(train, test, one_length) fit_process(train, test, one_length)$means

# A batch by expected improvement. Each pick is taken to have measured its own mean.
expected_improvers <- function(train, test, n) {
  process <- fit_process(train, test, FALSE)
  weights <- process$across %*% process$inverse
  left <- 1 - rowSums(weights * process$across)
  learnt <- matrix(0, nrow(test), 0)
  picked <- integer()
  for (k in seq_len(n)) {
    errors <- sqrt(process$variance * pmax(left, 1e-12))
    z <- (process$means - max(train$y)) / errors
    best <- which.max(replace(errors * (z * pnorm(z) + dnorm(z)), picked, NA))
    told <- exp(-colSums((process$new - process$new[, best])^2) / 2) -
      drop(weights %*% process$across[best, ] + learnt %*% learnt[best, ])
    learnt <- cbind(learnt, told / sqrt(max(told[best], 0) + process$noise))
    left <- left - learnt[, k]^2
    picked <- c(picked, best)
  }
  picked
}

peer_errors <- function(train, test) {
  predictions <- list(
    plane = surface_predictions(train, test, 1), quadratic = surface_predictions(train, test, 2),
    process = process_predictions(train, test, FALSE),
    round_process = process_predictions(train, test, TRUE)
  )
  vapply(predictions, function(predicted) rmse(predicted - test$truth), 0)
}
