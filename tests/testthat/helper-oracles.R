# Answers that owe nothing to the package's own numerics.

# A network's output from its documented layout. `x` has no constant column.
network_by_hand <- function(theta, x, size, skip = FALSE) {
  x <- cbind(1, as.matrix(x))
  n_direct <- if (skip || size == 0) ncol(x) else 1
  output <- x[, seq_len(n_direct), drop = FALSE] %*% theta[seq_len(n_direct)]
  units <- matrix(theta[-seq_len(n_direct)], ncol(x) + 1)
  unname(drop(output + tanh(x %*% units[-1, , drop = FALSE]) %*% units[1, ]))
}

finite_jacobian <- function(fun, theta, step = 1e-5) {
  unname(sapply(seq_along(theta), function(j) {
    change <- replace(0 * theta, j, step)
    (fun(theta + change) - fun(theta - change)) / (2 * step)
  }))
}

# The cosine between the residuals and the tangent plane: 0 at a stationary point.
relative_gradient <- function(fit) {
  projected <- qr.fitted(qr(jacobian_matrix(fit), tol = 1e-14), residuals(fit))
  sqrt(sum(projected^2) / deviance(fit))
}

expect_same <- function(object, expected, tolerance = 1e-8, ...) {
  testthat::expect_equal(object, expected, tolerance = tolerance, ignore_attr = TRUE, ...)
}

expect_refusal <- function(object, cause, pattern = NULL) {
  error <- testthat::expect_error(object, pattern, class = paste0("levnet_error_", cause))
  testthat::expect_s3_class(error, "levnet_error")
}

expect_caution <- function(object, cause, pattern = NULL) {
  warning <- testthat::expect_warning(object, pattern, class = paste0("levnet_warning_", cause))
  testthat::expect_s3_class(warning, "levnet_warning")
}

seeded <- function(expr, seed = 1) withr::with_seed(seed, expr)

# For real counts, which often draw that warning.
overdispersed <- function(expr) suppressWarnings(expr, classes = "levnet_warning_overdispersed")

# One of the package's own functions is another until the test ends.
local_replaced <- function(name, value, env = parent.frame()) {
  original <- get(name, asNamespace("levnet"))
  utils::assignInNamespace(name, value, "levnet")
  withr::defer(utils::assignInNamespace(name, original, "levnet"), env)
}
