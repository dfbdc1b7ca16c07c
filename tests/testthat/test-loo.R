test_that("virtual leave-one-out is close to real refits", {
  data <- teacher_data(150)
  fit <- seeded(levnet(y ~ ., data, size = 2, decay = 0))
  real <- vapply(seq_len(nrow(data)), function(i) {
    without <- levnet(y ~ ., data[-i, ], decay = 0, start = coef(fit))
    data$y[i] - predict(without, data[i, ])
  }, numeric(1))
  loo <- virtual_loo(fit)
  expect_equal(loo$rmse, sqrt(mean(real^2)), tolerance = 0.005)
  # Much closer than the ordinary residuals are.
  expect_lt(sum((loo$residuals - real)^2), 0.01 * sum((residuals(fit) - real)^2))
  expect_equal(loo$press, sum(loo$residuals^2))
  expect_true(loo$reliable)
})

test_that("mu is 1 when all rows have the same influence, and less otherwise", {
  balanced <- data.frame(x = rep(c(-1, 1), 10), y = sin(1:20))
  expect_equal(virtual_loo(levnet(y ~ x, balanced, size = 0))$mu, 1)
  leverages <- hatvalues(lm(dist ~ speed, cars))
  expect_equal(virtual_loo(levnet(dist ~ speed, cars, size = 0))$mu, sum(sqrt(leverages)) / 10)
})

test_that("a row with a leverage of 1 is named, and the score stays finite", {
  data <- wave_data()
  for (size in c(0, 2)) {
    fit <- seeded(levnet(y ~ x + I(x == 0), data, size = size, decay = 0, skip = TRUE)) |>
      suppressWarnings()
    expect_caution(loo <- virtual_loo(fit), "leverage_one", "row 1,")
    expect_true(is.finite(loo$rmse))
    expect_false(loo$reliable)
    expect_true("1" %in% names(check_rank(fit)$high_leverage))
    expect_output(print(summary(fit)), "near 1 in rows? 1")
  }
  expect_lt(sigma(seeded(levnet(y ~ x + I(x == 0), data))), 0.15)
})

test_that("duplicate rows are said to flatter the score, and replicates are not", {
  data <- wave_data()
  loo <- virtual_loo(seeded(levnet(y ~ x, rbind(data, data), size = 2)))
  expect_false(loo$reliable)
  expect_output(print(loo), "40 of the 80 rows are duplicates")
  replicated <- rbind(data, wave_data(seed = 2))
  expect_true(virtual_loo(seeded(levnet(y ~ x, replicated, size = 2)))$reliable)
})

test_that("refits equal brute force, and the curvature comes closer to them than the tangent", {
  data <- transform(teacher_data(60, noise = 0.3), w = runif(60, 0.5, 2))
  fit <- seeded(levnet(y ~ x1 + x2, data, size = 2, decay = 0, weights = w))
  real <- sqrt(data$w) * vapply(1:60, function(i) {
    without <- levnet(y ~ x1 + x2, data[-i, ], decay = 0, start = coef(fit), weights = w)
    data$y[i] - predict(without, data[i, ])
  }, numeric(1))
  refit <- virtual_loo(fit, "refit")
  expect_same(refit$residuals, real, 1e-7)
  expect_equal(refit$rmse, sqrt(mean(real^2)))
  gap <- function(method) median(abs(virtual_loo(fit, method)$residuals - real))
  expect_lt(gap("curvature"), gap("tangent") / 2)
  fit$specification$control$threads <- 1L
  expect_identical(virtual_loo(fit, "refit"), refit)
})

test_that("a curved leverage is the derivative of a fitted value in its own response", {
  data <- as.data.frame(scale(teacher_data(60, noise = 0.5)))
  control <- levnet_control(scale = FALSE)
  refits <- list(
    function(data, start) {
      levnet(y ~ ., data, size = 2, decay = 0.1, start = start, control = control)
    },
    function(data, start) levnls(y ~ a * tanh(b * x1 + c * x2), data, start)
  )
  for (refit in refits) {
    fit <- seeded(refit(data, NULL))
    nudged <- function(by) fitted(refit(within(data, y[7] <- y[7] + by), coef(fit)))[[7]]
    leverage <- 1 - residuals(fit)[[7]] / virtual_loo(fit, "curvature")$residuals[[7]]
    expect_equal(leverage, (nudged(1e-2) - nudged(-1e-2)) / 2e-2, tolerance = 1e-4)
  }
})

test_that("a plain lm gets the exact answer by every method", {
  data <- transform(wave_data(), w = 1 + z, x = replace(x, 4, NA), copy = 2 * z)
  fit <- lm(y ~ x + g + z + copy + offset(z^2), data, weights = w, na.action = na.exclude)
  for (method in c("tangent", "curvature", "refit")) {
    expect_equal(virtual_loo(fit, method)$residuals, rstandard(fit, type = "predictive"))
  }
  expect_identical(check_rank(fit)$rank, fit$rank)
})

test_that("a plain nls gets the answers of levnls, by any algorithm", {
  data <- Puromycin
  formula <- rate ~ top[state] * conc / (half + conc)
  start <- list(top = c(200, 160), half = 0.05)
  ours <- levnls(formula, data, start)
  real <- vapply(seq_len(nrow(data)), function(i) {
    data$rate[i] - predict(nls(formula, data[-i, ], start), data[i, ])
  }, numeric(1))
  expect_same(virtual_loo(ours, "refit")$residuals, real, 1e-4)
  plinear <- rate ~ outer(state, c("treated", "untreated"), "==") * conc / (half + conc)
  fits <- list(
    nls(formula, data, start), nls(formula, data, start, algorithm = "port", lower = 0),
    nls(plinear, data, start["half"], algorithm = "plinear")
  )
  for (fit in fits) {
    for (method in c("tangent", "curvature", "refit")) {
      expect_equal(virtual_loo(fit, method), virtual_loo(ours, method), tolerance = 1e-4)
    }
    expect_equal(check_rank(fit)$condition, check_rank(ours)$condition, tolerance = 1e-4)
  }
})

test_that("the verdict is reliable on mcycle, and points to cross-validation where it is not", {
  expect_true(virtual_loo(seeded(levnet(accel ~ times, MASS::mcycle)))$reliable)
  expect_match(virtual_loo(levnet(dist ~ speed, cars[1:20, ], size = 0))$reason, "few rows")

  data <- MASS::Boston
  test <- seq(2, 506, 3)
  greedy <- seeded(levnet(medv ~ ., data[-test, ], size = 10, decay = "evidence", select = "loo"))
  loo <- virtual_loo(greedy)
  expect_lt(loo$rmse, 0.8 * sqrt(mean((data$medv[test] - predict(greedy, data[test, ]))^2)))
  expect_false(loo$reliable)
  expect_match(loo$reason, "too low.*cross_validate")
  expect_output(print(summary(greedy)), "probably\\s+too\\s+low")
})
