test_that("on mcycle the band is narrow before the impact, and covers on both sides of it", {
  data <- MASS::mcycle
  set.seed(1)
  fold <- sample(rep_len(1:10, nrow(data)))
  limits <- matrix(NA, nrow(data), 3)
  for (k in 1:10) {
    fit <- levnet(accel ~ times, data[fold != k, ], noise = ~times)
    limits[fold == k, ] <- predict(fit, data[fold == k, ], interval = "prediction")
  }
  early <- data$times < 14
  expect_true(all(tapply(data$accel > limits[, 2] & data$accel < limits[, 3], early, mean) >= 0.9))
  widths <- tapply(limits[, 3] - limits[, 2], early, mean)
  expect_lt(widths[["TRUE"]], widths[["FALSE"]] / 3)
  expect_output(print(summary(fit)), "noise varies with times")
  expect_length(unique(ggplot2::layer_data(autoplot(fit), 1)$group), 2)
})

test_that("a known noise level is recovered, by a number and by a factor, beside case weights", {
  set.seed(1)
  data <- data.frame(x = runif(3000), g = c("a", "b"), w = runif(3000, 0.5, 2))
  noise <- function(data) exp(1.5 * data$x) * ifelse(data$g == "a", 1, 3)
  data$y <- 2 * data$x + rnorm(3000) * noise(data) / sqrt(data$w)
  fit <- levnet(y ~ x, data, size = 0, noise = ~ x + g, weights = w)
  new <- data.frame(x = c(0.1, 0.5, 0.9), g = c("a", "b", "a"))
  limits <- predict(fit, new, interval = "prediction", weights = 4)
  expect_same((limits[, "upr"] - limits[, "fit"]) / 1.96, noise(new) / 2, 0.08)
  expect_same(vcov(fit) * 1e3, vcov(lm(y ~ x, data, weights = w / noise(data)^2)) * 1e3, 0.1)
  expect_length(predict(fit, new["x"]), 3)
  expect_refusal(predict(fit, new["x"], interval = "prediction", weights = 1), "new_data", "`g`")
})

test_that("constant noise stays nearly constant, and missing values drop their rows", {
  data <- transform(teacher_data(300), z = replace(runif(300), 5, NA))
  fit <- seeded(levnet(y ~ x1 + x2, data, size = 2, noise = ~z))
  expect_identical(nobs(fit), 299L)
  expect_lt(max(weights(fit)) / min(weights(fit)), 1.5)
  expect_silent(predict(fit, data[1:6, ], interval = "prediction"))
  for (bad in list(y ~ z, ~1, "z")) {
    expect_refusal(levnet(y ~ x1, data, noise = bad), "argument", "noise")
  }
  expect_refusal(levnet(y ~ x1, data, noise = ~absent), "formula", "absent")
})
