# Sizes that fall on, just before and just after the edges of vectors, tiles and blocks.
awkward_shapes <- data.frame(
  n = c(9, 63, 64, 127, 128, 129, 256, 301, 700),
  inputs = c(1, 2, 3, 1, 4, 5, 2, 7, 9),
  size = c(1, 2, 1, 5, 3, 2, 7, 4, 13),
  skip = c(FALSE, TRUE, FALSE, FALSE, TRUE, FALSE, TRUE, FALSE, TRUE)
)

kernel_function <- function(name, x) .Call(`_levnet_cpp_kernel_function`, name, x, runtime(0L))

# R's own ratio fails where the tail underflows. Laplace's continued fraction serves there.
mills_ratio <- function(x) {
  fraction <- Reduce(function(k, rest) x + k / rest, 1:200, x, right = TRUE)
  ifelse(x < 0, NaN, ifelse(x < 3, pnorm(-x) / dnorm(x), 1 / fraction))
}
r_functions <- list(
  exp = exp, expm1 = expm1, log = log, log1p = log1p,
  reciprocal_root = function(x) 1 / sqrt(x + 0), mills_ratio = mills_ratio,
  arccotangent = function(x) ifelse(x < 0, NaN, atan2(1, x))
)

for (kernel in supported_kernels()) {
  test_that(paste("the functions of a column are R's, to the edges of their range:", kernel), {
    withr::local_options(levnet.kernel = kernel)
    x <- c(
      0, 2^(-1074:1023), 2^seq(-1074, 1023.99, length.out = 5001), seq(0, 4, length.out = 10001),
      seq(4, 750, length.out = 5001), 1 + 2^-(1:52), 1 - 2^-(1:53), 709.78, 709.79, 745.1, 745.2,
      .Machine$double.xmax, Inf, NaN
    )
    x <- c(x, -x)
    for (name in names(r_functions)) {
      found <- kernel_function(name, x)
      expected <- suppressWarnings(r_functions[[name]](x))
      finite <- is.finite(expected)
      expect_identical(is.na(found), is.na(expected), label = name)
      expect_equal(found[is.infinite(expected)], expected[is.infinite(expected)], label = name)
      last_place <- pmax(.Machine$double.eps * abs(expected), 2^-1074)
      # R's ratio has the errors of both its parts.
      limit <- if (name == "mills_ratio") 5 else 2.01
      expect_lt(max((abs(found - expected) / last_place)[finite]), limit, label = name)
    }
    expect_identical(kernel_function("exp", c(0, -Inf)), c(1, 0))
    expect_identical(kernel_function("log", 1), 0)
    expect_identical(kernel_function("log", numeric()), numeric())
    expect_error(kernel_function("sin", 1), "name a function")
  })

  test_that(paste("tanh is accurate to rounding:", kernel), {
    withr::local_options(levnet.kernel = kernel)
    x <- c(0, 10^seq(-300, 3, length.out = 2000), seq(0, 22, length.out = 20001), Inf)
    x <- c(x, -x)
    found <- engine_predict(network_predictor(2L, 1L, FALSE), cbind(1, x), c(0, 1, 0, 1))
    expect_lt(max(abs(found - tanh(x)) / pmax(abs(tanh(x)), 1e-300)), 1e-15)
  })

  test_that(paste("values, derivatives and factorisations match R's:", kernel), {
    withr::local_options(levnet.kernel = kernel)
    set.seed(1)
    for (case in split(awkward_shapes, seq_len(nrow(awkward_shapes)))) {
      x <- scale(matrix(rnorm(case$n * case$inputs), case$n))
      y <- drop(scale(sin(2 * x[, 1]) + tanh(rowSums(x)) + rnorm(case$n, 0, 0.2)))
      fit <- levnet(y ~ x, size = case$size, skip = case$skip, decay = 0.5, n_starts = 1)
      by_hand <- function(theta) network_by_hand(theta, x, case$size, case$skip)
      theta <- coef(fit)
      z <- jacobian_matrix(fit)
      expect_same(fitted(fit), by_hand(theta), 1e-13)
      expect_same(z, finite_jacobian(by_hand, theta))

      # The data are already standardised, so the decay acts on these very coefficients.
      a <- crossprod(z) + diag(0.5, length(theta))
      expect_lt(max(abs(crossprod(z, residuals(fit)) - 0.5 * theta)), 1e-9)
      expect_same(hatvalues(fit), rowSums(z %*% solve(a) * z), 1e-11)
      expect_same(candidates(fit)$edf, sum(z %*% solve(a) * z), 1e-11)
      expect_same(check_rank(fit)$singular_values^2, eigen(a)$values, 1e-11)
      expect_same(candidates(fit)$condition, sqrt(kappa(a, exact = TRUE)), 0.05)
      expect_same(vcov(fit), sigma(fit)^2 * solve(a), 1e-10)
    }
  })
}

test_that("an unknown kernel is refused", {
  withr::local_options(levnet.kernel = "sse1")
  expect_refusal(levnet(y ~ x, wave_data()), "argument", "levnet.kernel")
})
