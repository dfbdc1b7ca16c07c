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
