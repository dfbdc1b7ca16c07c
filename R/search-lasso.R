# Where many columns matter a little, or a few matter too little to be picked for sure, it is better
# to shrink than to choose. The lasso's slopes b are those of a ridge regression on its active
# columns, each multiplied by sqrt |b|. So those columns are a basis, and its penalty is a decay.

# The columns that are not `own` and the response, weighted, and less what the own columns explain.
lasso_data <- function(problem, own) {
  target <- selection_target(problem)
  root <- sqrt(target$weights)
  x <- root * problem$training$x
  span <- orthonormal_span(x[, own, drop = FALSE])
  x <- without_span(x, span)
  x[, own] <- 0
  list(x = x, y = drop(without_span(root * target$y, span)), span = span)
}

# The slopes that minimise mean((y - x b)^2) / 2 + penalty sum |b|, with a column for each of the
# falling `penalties`, by least angle regression. They stop changing when the columns grow too many.
lasso_path <- function(x, y, penalties) {
  n <- nrow(x)
  slopes <- numeric(ncol(x))
  path <- matrix(0, ncol(x), length(penalties))
  pulls <- drop(y %*% x) / n
  level <- max(abs(pulls))
  active <- which.max(abs(pulls))
  most <- min(policy$edf_share * n, policy$most_terms)
  for (step in seq_len(n + ncol(x))) {
    if (level <= min(penalties) || length(active) > most) break
    fit <- qr(x[, active, drop = FALSE])
    if (fit$rank < length(active)) break
    move <- n * drop(chol2inv(qr.R(fit)) %*% sign(pulls[active]))
    turns <- drop(drop(x[, active, drop = FALSE] %*% move) %*% x) / n
    # How far the level falls before each column enters or, if it is active, leaves.
    falls <- cbind((level - pulls) / (1 - turns), (level + pulls) / (1 + turns))
    falls[abs(1 - cbind(turns, -turns)) < 1e-9] <- Inf
    falls[active, ] <- -slopes[active] / move
    falls[is.na(falls) | falls <= 1e-12 * level] <- Inf
    fall <- min(falls, level)
    passed <- penalties <= level
    path[active, passed] <- slopes[active] + outer(move, pmin(level - penalties[passed], fall))
    slopes[active] <- slopes[active] + fall * move
    pulls <- pulls - fall * turns
    level <- level - fall
    column <- arrayInd(which.min(falls), dim(falls))[1]
    slopes[column] <- path[column, penalties <= level] <- slopes[column] * !column %in% active
    active <- if (column %in% active) setdiff(active, column) else c(active, column)
  }
  path
}

# The basis at the penalty that cross-validation chooses, or NULL if that keeps no column. Its
# optimism is the gap from the leave-one-out error in that basis to the cross-validated one, and
# AIC's price for the penalty.
tune_lasso <- function(problem, own) {
  data <- lasso_data(problem, own)
  n <- nrow(data$x)
  penalties <- max(abs(data$y %*% data$x)) / n * policy$lasso_penalties
  independent <- is.null(problem[["effects"]])
  groups <- if (independent) number_settings(problem$training$x) else problem$groups
  if (penalties[1] < policy$exact_share || max(groups) < policy$folds) {
    return(NULL)
  }
  folds <- assign_folds(n, policy$folds, groups = groups)
  errors <- Reduce(`+`, lapply(seq_len(policy$folds), function(k) {
    out <- folds == k
    # The own columns are fitted again without the fold.
    fit <- qr(data$span[!out, , drop = FALSE])
    shift <- qr.coef(fit, cbind(data$y, data$x)[!out, , drop = FALSE])
    both <- cbind(data$y, data$x) - data$span %*% replace(shift, is.na(shift), 0)
    path <- lasso_path(both[!out, -1, drop = FALSE], both[!out, 1], penalties)
    colSums((both[out, 1] - both[out, -1, drop = FALSE] %*% path)^2)
  }))
  basis <- lasso_basis(problem, own, penalties[which.min(errors)], data)
  if (ncol(basis$loadings) == 0) {
    return(NULL)
  }
  inputs <- data$x %*% basis$loadings
  hat <- inputs %*% solve(crossprod(inputs) + diag(n * basis$penalty, ncol(inputs)))
  leverages <- rowSums(hat * inputs) + rowSums(data$span^2)
  virtual <- (data$y - hat %*% crossprod(inputs, data$y)) / pmax(1 - leverages, 1e-6)
  c(basis, optimism = n * max(log(min(errors) / sum(virtual^2)), 0) + 2)
}

lasso_basis <- function(problem, own, penalty, data = lasso_data(problem, own)) {
  slopes <- drop(lasso_path(data$x, data$y, penalty))
  active <- which(slopes != 0)
  active <- active[order(-abs(slopes[active]))]
  loadings <- matrix(0, length(slopes), length(active))
  loadings[cbind(active, seq_along(active))] <- sqrt(abs(slopes[active]))
  list(
    kind = "lasso", columns = own, loadings = loadings, penalty = penalty,
    least_decay = penalty * selection_target(problem)$information
  )
}
