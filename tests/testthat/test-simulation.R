test_that("for a linear model the covariance penalty is (p + 1) sigma^2, and the parts add up", {
  data <- teacher_data(40)
  fit <- lm(y ~ x1 + x2, data)
  result <- seeded(bias_variance(fit, teacher_mean, sd = 0.5, n_sims = 1000))
  expect_equal(result$covariance, 3 * 0.25, tolerance = 0.08)
  expect_equal(result$df, 3, tolerance = 0.08)
  expect_equal(
    result$bias2,
    mean(residuals(lm(teacher_mean(data) ~ x1 + x2, data))^2),
    tolerance = 0.01
  )
  expect_equal(result$variance / (3 * 0.25 / 40), 1, tolerance = 0.08)
  expect_equal(result$noise, 0.25)
  expect_equal(
    result$bias2 + result$variance + result$noise,
    result$simulated_risk,
    tolerance = 0.02
  )
  expect_equal(mean(result$pointwise$risk), result$risk)
  expect_output(print(result), "degrees of freedom")
})

test_that("a larger network trades bias for variance, on the scale of the formula's response", {
  data <- transform(wave_data(), y = exp(y))
  grid <- data.frame(x = 1:5)
  results <- lapply(c(0, 4), function(size) {
    fit <- seeded(levnet(log(y) ~ x, data, size = size, decay = 0.01, n_starts = 2))
    seeded(bias_variance(fit, function(data) sin(data$x), 0.2, grid, n_sims = 30))
  })
  expect_gt(results[[1]]$bias2, 20 * results[[2]]$bias2)
  expect_lt(results[[1]]$variance, results[[2]]$variance)
  expect_identical(results[[2]]$pointwise$x, 1:5)
  expect_refusal(bias_variance(lm(y ~ x, data), function(data) 1:3, 1), "argument", "truth")
  expect_refusal(bias_variance(glm(am ~ wt, binomial, mtcars), identity, 1), "unsupported")
})

test_that("choosing a model costs degrees of freedom", {
  set.seed(1)
  data <- as.data.frame(matrix(rnorm(30 * 7), 30))
  selection <- select_model(
    lapply(1:6, function(j) lm(reformulate(paste0("V", j), "V7"), data)),
    "aic"
  )
  expect_gt(bias_variance(selection, function(data) 0, 1, n_sims = 60)$df, 2.8)
})

test_that("Hoeffding's bound holds at its level, and is not idle", {
  set.seed(1)
  bounds <- replicate(1000, risk_bound(rbinom(100, 1, 0.5), level = 0.6, cap = 1)$bound)
  expect_gt(mean(bounds >= 0.5), 0.6)
  expect_lt(mean(bounds >= 0.5), 0.97)
  expect_equal(risk_bound(c(0, 1, 9, 2), 0.9, cap = 4)$bound, 7 / 4 + 4 * sqrt(log(10) / 8))
})

test_that("bounds from a hold-out, from folds and from the training error hold in simulation", {
  draw <- function(n) transform(data.frame(x = rnorm(n)), y = x + rnorm(n))
  set.seed(1)
  future <- draw(5000)
  held <- replicate(40, {
    data <- draw(120)
    fit <- lm(y ~ x, data)
    errors <- (future$y - predict(fit, future))^2
    c(
      risk_bound(fit, 0.9, cap = 4, newdata = draw(200))$bound >= mean(pmin(errors, 4)),
      risk_bound(cross_validate(fit, k_fold(2)), 0.9, cap = 4)$bound >= mean(pmin(errors, 4)),
      risk_bound(fit, 0.9)$bound >= mean(errors)
    )
  })
  expect_true(all(rowMeans(held) >= 0.9))
})

test_that("a vacuous bound says so, and why", {
  fit <- glm(type ~ glu, binomial, MASS::Pima.tr[1:40, ])
  expect_false(risk_bound(fit, newdata = MASS::Pima.te)$vacuous)
  expect_output(
    print(risk_bound(cross_validate(fit, leave_one_out()))),
    "vacuous.*largest possible loss"
  )
  expect_output(print(risk_bound(cross_validate(lm(dist ~ speed, cars)))), "vacuous.*`cap`")
  expect_output(print(risk_bound(lm(mpg ~ ., mtcars[1:14, ]))), "vacuous.*too few rows.*heuristic")
  expect_refusal(risk_bound(c(-1, 1), cap = 1), "argument")
  expect_refusal(risk_bound(1:3, newdata = cars), "argument", "newdata")
})
