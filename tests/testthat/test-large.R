test_that("many rows are screened on a sample, and give the same bits on any number of threads", {
  data <- transform(teacher_data(20001), event = y > 1 + rlogis(20001))
  for (formula in c(y ~ x1 + x2, event ~ x1 + x2)) {
    fits <- lapply(1:2, function(threads) {
      seeded(levnet(formula, data, size = 0:3, control = list(threads = threads)))
    })
    expect_identical(coef(fits[[2]]), coef(fits[[1]]))
    expect_identical(hatvalues(fits[[2]]), hatvalues(fits[[1]]))
    expect_lte(nrow(candidates(fits[[1]])), 6)
    expect_identical(fits[[1]]$size, 2L)
  }
  exact <- seeded(levnet(y ~ x1 + x2, data, size = 2, decay = 0))
  expect_lt(relative_gradient(exact), 1e-10)
  expect_same(hatvalues(exact), hat(jacobian_matrix(exact), intercept = FALSE))
  expect_caution(levnet(y ~ x1 + I(x1 / 3) + x2, data, size = 0), "aliased", "x1/3")
})

test_that("a default fit converges though larger weights would fit the truth ever better", {
  # Tanh units make a square or a line only in the limit of infinite weights.
  for (seed in 1:3) {
    set.seed(seed)
    data <- as.data.frame(matrix(runif(4 * 4000), 4000))
    data$y <- with(data, 10 * sin(pi * V1 * V2) + 20 * (V3 - 0.5)^2 + 10 * V4 + rnorm(4000, 0, 0.3))
    fit <- levnet(y ~ ., data)
    expect_true(fit$converged)
    expect_equal(sigma(fit), 0.3, tolerance = 0.05)
  }
})

test_that("with ample rows the polish ends early, and no interval or leverage would move", {
  data <- teacher_data(3000)
  early <- seeded(levnet(y ~ ., data))
  local_replaced("policy", replace(policy, "settled_share", 0))
  exact <- seeded(levnet(y ~ ., data))
  expect_lt(early$iterations, exact$iterations)
  band <- predict(exact, se.fit = TRUE, method = "delta")
  expect_lt(sqrt(mean(((fitted(early) - band$fit) / band$se.fit)^2)), 0.1)
  expect_equal(hatvalues(early), hatvalues(exact), tolerance = 0.03)
})
