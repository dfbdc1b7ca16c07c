test_that("a linear term's importance is the standard deviation of its part of the fit", {
  data <- transform(mtcars, cyl = factor(cyl))
  formula <- mpg ~ wt + cyl + poly(hp, 2)
  expected <- sort(apply(predict(lm(formula, data), type = "terms"), 2, sd), decreasing = TRUE)
  expect_equal(
    input_importance(levnet(formula, data, size = 0)),
    data.frame(term = names(expected), importance = unname(expected))
  )
  curve <- levnls(mpg ~ a + b * wt + d * log(hp), data, list(a = 0, b = 0, d = 0))
  expect_same(
    input_importance(curve)$importance,
    abs(coef(curve)[2:3]) * c(sd(data$wt), sd(log(data$hp)))
  )
  expect_identical(nrow(input_importance(levnet(mpg ~ 1, data))), 0L)
})

test_that("sampled pairs are not fooled by the order of a designed experiment", {
  data <- expand.grid(a = 1:2, b = 1:5, c = 1:10, d = 1:20)
  data$y <- with(data, 40 * a + 10 * b + 2 * c + d / 2)
  found <- input_importance(levnet(y ~ ., data, size = 0))
  expect_same(found$importance / (c(40, 10, 2, 0.5) * sapply(data[1:4], sd)), rep(1, 4), 0.02)
})

test_that("an input that acts only through an interaction counts", {
  set.seed(1)
  data <- data.frame(a = runif(300, -1, 1), b = runif(300, -1, 1), idle = runif(300))
  data$y <- data$a * data$b + rnorm(300, 0, 0.02)
  found <- input_importance(levnet(y ~ ., data, size = 4))
  expect_same(found$importance[1:2], c(1, 1) / 3, 0.1)
  expect_lt(found$importance[found$term == "idle"], 0.01)
})

test_that("the irrelevant inputs of Friedman's function rank last", {
  for (seed in 1:3) {
    set.seed(seed)
    data <- as.data.frame(matrix(runif(2000), 200))
    data$y <- with(data, 10 * sin(pi * V1 * V2) + 20 * (V3 - 0.5)^2 + 10 * V4 + 5 * V5) + rnorm(200)
    fit <- suppressWarnings(levnet(y ~ ., data, size = 4:5), classes = "levnet_warning_convergence")
    expect_setequal(input_importance(fit)$term[6:10], paste0("V", 6:10))
    expect_setequal(input_importance(committee(fit))$term[6:10], paste0("V", 6:10))
  }
})

test_that("for classes it is in probability, and rows without weight take no part", {
  fit <- levnet(am ~ wt, mtcars, size = 0, family = binomial(), weights = c(0, rep(1, 31)))
  expect_same(input_importance(fit)$importance, sd(fitted(fit)[-1]))
  fit <- levnet(Species ~ Sepal.Width, iris[c(TRUE, FALSE), ], size = 0)
  expect_same(input_importance(fit)$importance, sqrt(mean(apply(fitted(fit), 2, var))))
})
