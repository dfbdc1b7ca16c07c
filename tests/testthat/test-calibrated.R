curve_data <- function(n, noise, centre = function(x) sin(x)) {
  data <- data.frame(x = runif(n, 0, 6), z = runif(n))
  transform(data, mean = centre(data$x), y = centre(data$x) + noise(data))
}

covered <- function(limits, y) y >= limits[, "lwr"] & y <= limits[, "upr"]

widths <- function(limits) limits[, "upr"] - limits[, "lwr"]

motorcycle <- seeded(levnet(accel ~ times, MASS::mcycle))

test_that("on mcycle the early band is narrow, and both parts are covered", {
  data <- MASS::mcycle
  set.seed(1)
  fold <- sample(rep_len(1:5, nrow(data)))
  limits <- do.call(rbind, lapply(1:5, function(k) {
    predict(levnet(accel ~ times, data[fold != k, ]), data[fold == k, ], interval = "prediction")
  }))[rownames(data), ]
  early <- data$times < 14
  expect_lt(mean(widths(limits)[early]), mean(widths(limits)[!early]) / 3)
  expect_gte(min(tapply(covered(limits, data$accel), early, mean)), 0.9)
})

test_that("the width follows an input that the mean ignores, and so does the confidence interval", {
  noise <- function(data) rnorm(nrow(data), 0, 0.05 + 0.5 * data$z)
  set.seed(1)
  fit <- levnet(y ~ x + z, curve_data(300, noise), size = 2:4)
  fresh <- curve_data(4000, noise)
  third <- cut(fresh$z, 0:3 / 3)
  for (model in list(fit, committee(fit))) {
    coverage <- function(...) {
      tapply(covered(predict(model, fresh, interval = "prediction", ...), fresh$y), third, mean)
    }
    expect_lt(max(abs(coverage() - 0.95)), 0.045)
    expect_lt(coverage(method = "minima")[3], 0.9)
    errors <- tapply(predict(model, fresh, se.fit = TRUE)$se.fit, third, mean)
    expect_gt(errors[3], 2 * errors[1])
  }
  expect_output(print(summary(fit)), "noise varies with .*z")
})

test_that("skewed errors give skewed limits, each of which misses its share", {
  noise <- function(data) 0.3 * (rexp(nrow(data)) - 1)
  set.seed(1)
  fit <- levnet(y ~ x, curve_data(400, noise), size = 2:4)
  fresh <- curve_data(4000, noise)
  limits <- predict(fit, fresh, interval = "prediction")
  expect_gt(mean(limits[, "upr"] - limits[, "fit"]), 1.5 * mean(limits[, "fit"] - limits[, "lwr"]))
  expect_lt(max(mean(fresh$y > limits[, "upr"]), mean(fresh$y < limits[, "lwr"])), 0.04)
})

test_that("constant Gaussian noise nearly always keeps the plain interval", {
  set.seed(1)
  plain <- replicate(10, {
    fit <- levnet(y ~ x, curve_data(100, function(data) rnorm(100, 0, 0.2)), size = 2:3)
    limits <- function(...) predict(fit, interval = "prediction", ...)
    isTRUE(all.equal(limits(), limits(method = "minima")))
  })
  expect_gte(sum(plain), 7)
})

test_that("0 bounds the limits of an amount, but not of a response that happens to be positive", {
  set.seed(1)
  noise <- function(data) exp(-data$x / 2) * (exp(rnorm(nrow(data), 0, 0.6)) - 1)
  amounts <- curve_data(200, noise, function(x) exp(-x / 2))
  fit <- levnet(y ~ x, amounts, size = 1:2)
  limits <- predict(fit, interval = "prediction")
  expect_true(any(predict(fit, interval = "prediction", method = "minima")[, "lwr"] < 0))
  expect_true(all(limits[limits[, "fit"] > 0, "lwr"] > 0))
  expect_gt(mean(covered(limits, amounts$y)), 0.92)
  expect_true(all(unlist(simulate(fit, 20, seed = 1)) > 0))

  falling <- curve_data(60, function(data) rnorm(60, 0, 0.5), function(x) 12 - x)
  line <- levnls(y ~ a + b * x, falling, list(a = 1, b = 1))
  expect_caution(
    limits <- predict(line, data.frame(x = 11.8), interval = "prediction"), "extrapolation"
  )
  expect_lt(limits[, "lwr"], -0.5)
})

test_that("intervals nest, and hold the confidence interval and the fit", {
  new <- data.frame(times = c(3, 10, NA, 20, 30, 55))
  limits <- function(...) predict(motorcycle, new, ...)[-3, ]
  for (level in c(0.1, 0.5, 0.95)) {
    ends <- cbind(
      limits(interval = "prediction", level = level + 0.04)[, 2:3],
      limits(interval = "prediction", level = level)[, 2:3],
      limits(interval = "confidence", level = level)
    )[, c(1, 3, 6, 5, 7, 4, 2)]
    expect_true(all(apply(ends, 1, diff) >= 0))
  }
  expect_true(all(is.na(predict(motorcycle, new, interval = "prediction")[3, ])))
  expect_identical(dim(predict(motorcycle, new[0, , drop = FALSE], interval = "pred")), c(0L, 3L))
  heavy <- limits(interval = "prediction", weights = 9)
  # At the first time the noise is the lesser part of the error.
  expect_true(all(widths(heavy) < c(1, rep(0.7, 4)) * widths(limits(interval = "prediction"))))
})

test_that("the response's units do not change the intervals", {
  rescaled <- seeded(levnet(I(accel / 1024) ~ I(times * 8), MASS::mcycle))
  limits <- function(fit) predict(fit, interval = "prediction")
  expect_same(1024 * limits(rescaled), limits(motorcycle), 1e-3)
})

test_that("simulate(), augment() and the figure use the same distribution", {
  limits <- predict(motorcycle, interval = "prediction", level = 0.8)
  draws <- as.matrix(simulate(motorcycle, 2000, seed = 1))
  expect_lt(max(abs(rowMeans(draws >= limits[, "lwr"] & draws <= limits[, "upr"]) - 0.8)), 0.04)
  expect_same(augment(motorcycle, interval = "prediction", conf.level = 0.8)$.upper, limits[, 3])
  band <- ggplot2::layer_data(autoplot(motorcycle), 1)
  band <- band[band$group == 1, ]
  drawn <- predict(motorcycle, data.frame(times = band$x), interval = "prediction")
  expect_same(band$ymax, drawn[, "upr"])
})

test_that("emmeans has the standard errors of predict()", {
  skip_if_not_installed("emmeans")
  at <- list(times = c(5, 30))
  for (fit in list(motorcycle, committee(motorcycle))) {
    errors <- summary(emmeans::emmeans(fit, ~times, at = at))$SE
    expect_same(errors, predict(fit, data.frame(at), se.fit = TRUE)$se.fit)
  }
})

test_that("a variance that the user gives is not calibrated", {
  limits <- function(...) predict(motorcycle, interval = "prediction", ...)
  for (given in list(list(pred.var = 1), list(scale = 3), list(vcov = vcov(motorcycle)))) {
    expect_identical(do.call(limits, given), do.call(limits, c(given, method = "minima")))
    expect_refusal(do.call(limits, c(given, method = "calibrated")), "argument", "calibrated")
  }
  classes <- levnet(am ~ wt, mtcars, size = 0, family = binomial())
  expect_refusal(predict(classes, method = "calibrated"), "unsupported", "Gaussian")
})

test_that("size = 0 keeps lm's intervals until asked, and a formula follows plainly uneven noise", {
  set.seed(1)
  data <- curve_data(300, function(data) rnorm(300, 0, 0.1 + data$x), function(x) 2 * x - 5)
  ends <- data.frame(x = c(0.3, 5.5))
  ratio <- function(fit, ...) exp(diff(log(widths(predict(fit, ends, interval = "pred", ...)))))
  line <- levnet(y ~ x, data, size = 0)
  expect_same(ratio(line), ratio(lm(y ~ x, data)))
  expect_gt(ratio(line, method = "calibrated"), 4)
  expect_gt(ratio(levnls(y ~ a + b * x, data, list(a = 0, b = 1))), 4)
})

test_that("the calibration figure draws the coverage of real leave-one-out intervals", {
  data <- seeded(curve_data(60, function(data) rnorm(60), identity))
  curves <- autoplot(levnet(y ~ x, data, size = 0), "calibration")$data
  seen <- mean(abs(rstandard(lm(y ~ x, data))) <= qt(0.9, 58))
  expect_equal(subset(curves, part == "All rows" & abs(stated - 0.8) < 1e-9)$seen, seen)
  withr::with_pdf(NULL, expect_silent(plot(motorcycle, "calibration")))
})
