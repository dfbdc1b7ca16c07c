test_that("the three intervals follow their formulas", {
  data <- teacher_data()
  fit <- seeded(levnet(y ~ ., data, size = 2, decay = 0))
  new <- teacher_data(5, seed = 2)
  z <- jacobian_matrix(fit, new)
  spread <- rowSums(z %*% solve(crossprod(jacobian_matrix(fit))) * z)
  t_s <- qt(0.95, 200 - 9) * sqrt(sum(residuals(fit)^2) / (200 - 9))
  around <- function(centre, half_width) centre + outer(half_width, c(0, -1, 1))
  delta <- function(interval) predict(fit, new, interval = interval, level = 0.9, method = "delta")
  expect_same(delta("confidence"), around(predict(fit, new), t_s * sqrt(spread)))
  expect_same(delta("prediction"), around(predict(fit, new), t_s * sqrt(1 + spread)))
  expect_same(measurement_interval(fit, 0.9), around(data$y, rep(t_s, 200)))
})

test_that("a decay has two covariances, and a matrix can replace them", {
  data <- as.data.frame(scale(teacher_data()))
  fit <- seeded(levnet(y ~ ., data, size = 3, decay = 0.3))
  z <- jacobian_matrix(fit)
  inverse <- solve(crossprod(z) + diag(0.3, ncol(z)))
  sandwich <- sigma(fit)^2 * inverse %*% crossprod(z) %*% inverse
  expect_same(vcov(fit, type = "frequentist"), sandwich)
  errors <- function(vcov) predict(fit, se.fit = TRUE, method = "delta", vcov = vcov)$se.fit
  expect_same(errors("frequentist"), sqrt(rowSums(z %*% sandwich * z)))
  expect_same(errors(4 * vcov(fit)), 2 * errors("bayesian"))
  expect_refusal(errors(diag(2)), "argument", "vcov")
})

test_that("a network's intervals far outside the data draw a warning", {
  fit <- seeded(levnet(accel ~ times, MASS::mcycle))
  far <- data.frame(times = c(20, 1000, NA))
  expect_caution(predict(fit, far, interval = "confidence"), "extrapolation", "times.*row 2\\.")
  expect_silent(predict(fit, far))
  expect_silent(predict(fit, data.frame(times = 58), interval = "prediction"))
})

test_that("with no residual degrees of freedom there is a message, not NaN limits", {
  fit <- levnet(y ~ x, data.frame(x = 1:2, y = c(1, 3)))
  expect_refusal(predict(fit, interval = "prediction"), "no_residual_df")
})

test_that("\"minima\" is the default without refits, and adds nothing to a unique minimum", {
  errors <- function(fit, ...) predict(fit, se.fit = TRUE, ...)$se.fit
  unique <- seeded(levnet(y ~ ., teacher_data(2000), size = 0:2))
  expect_equal(errors(unique), errors(unique, method = "delta"), tolerance = 1e-3)
  plain <- levnet_control(refits = 0)
  several <- seeded(levnet(Ozone ~ ., airquality[1:4], size = 3:5, decay = 0.05, control = plain))
  expect_identical(errors(several), errors(several, method = "minima"))
  expect_true(all(errors(several) > errors(several, method = "delta")))
})

test_that("a prediction interval is wider than the confidence interval, however low the noise", {
  fit <- seeded(levnet(Ozone ~ ., airquality[1:4], size = 3:5, decay = 0.05))
  width <- function(fit, ...) drop(predict(fit, ...) %*% c(0, -1, 1))
  for (model in list(fit, committee(fit))) {
    for (scale in c(1, 0.01) * sigma(model)) {
      ratios <- width(model, interval = "prediction", scale = scale) /
        width(model, interval = "confidence", scale = scale)
      expect_gt(min(ratios), 1)
    }
  }
})

test_that("CV+ with a fold per row is the jackknife+", {
  new <- data.frame(speed = c(10, NA, 21))
  left_out <- lapply(1:50, function(i) lm(dist ~ speed, cars[-i, ]))
  errors <- abs(rstandard(lm(dist ~ speed, cars), type = "predictive"))
  centres <- sapply(left_out, predict, new[-2, , drop = FALSE])
  fit <- levnet(dist ~ speed, cars, size = 0)
  limits <- predict(
    fit, new, interval = "prediction", level = 0.9, method = "cv+", n_resamples = 50
  )
  expect_same(limits[-2, "upr"], apply(centres, 1, function(centre) sort(centre + errors)[46]))
  expect_same(limits[-2, "lwr"], apply(centres, 1, function(centre) sort(centre - errors)[5]))
  expect_true(all(is.na(limits[2, ])))
  expect_refusal(
    predict(fit, new, interval = "confidence", method = "cv+"),
    "argument",
    "prediction"
  )
  expect_refusal(
    predict(fit, new, interval = "prediction", method = "cv+", level = 0.99), "argument", "50 rows"
  )
})

test_that("CV+ and the bootstrap cover new observations, for every kind of fit", {
  data <- teacher_data(150)
  fresh <- teacher_data(1000, seed = 2)
  network <- seeded(levnet(y ~ ., data, size = 2:3, n_starts = 4))
  parametric <- levnls(
    y ~ a + b * tanh(c * x1 - x2 + 0.5) - 1.5 * tanh(x1 + 2 * x2 - 1), data, c(a = 1, b = 1, c = 1)
  )
  options <- list(
    list(method = "cv+", n_resamples = 5), list(method = "bootstrap", n_resamples = 40),
    list(method = "bootstrap", resample = "residuals", n_resamples = 40)
  )
  for (fit in list(network, committee(network), parametric)) {
    for (option in options) {
      arguments <- c(list(fit, fresh, interval = "prediction", level = 0.9), option)
      limits <- seeded(do.call(predict, arguments)) |>
        suppressWarnings(classes = "levnet_warning_extrapolation")
      expect_equal(
        mean(fresh$y > limits[, "lwr"] & fresh$y < limits[, "upr"]),
        0.9,
        tolerance = 0.07
      )
    }
  }
})

test_that("the residual bootstrap gives lm's errors, and the pairs the sandwich's", {
  set.seed(1)
  data <- data.frame(x = runif(200))
  data$y <- data$x + data$x^2 * rnorm(200)
  fit <- levnet(y ~ x, data, size = 0)
  new <- data.frame(x = c(0, 1))
  errors <- function(...) 100 * predict(fit, new, se.fit = TRUE, ...)$se.fit
  bread <- solve(crossprod(model.matrix(fit)))
  sandwich <- bread %*% crossprod(model.matrix(fit) * residuals(fit)) %*% bread
  booted <- function(resample) errors(method = "bootstrap", resample = resample, n_resamples = 1000)
  expect_equal(booted("residuals"), errors(), tolerance = 0.08)
  expect_equal(booted("pairs"), errors(vcov = sandwich), tolerance = 0.08)
})

test_that("default confidence intervals cover a known truth", {
  grid <- data.frame(x = seq(1, 14, 0.5))
  covered <- vapply(1:25, function(seed) {
    limits <- predict(levnet(y ~ x, sinc_data(80, 0.05, seed)), grid, interval = "confidence")
    mean(abs(limits[, "fit"] - sin(grid$x) / grid$x) < limits[, "upr"] - limits[, "fit"])
  }, numeric(1))
  expect_gt(mean(covered), 0.9)
  expect_lt(mean(covered), 0.99)
})

test_that("a linear model that only just beat networks counts them as rivals", {
  fit <- seeded(levnet(dist ~ speed, cars, size = 0:2, control = list(refits = 0)))
  line <- use_candidate(fit, 1)
  errors <- function(fit) predict(fit, cars, se.fit = TRUE)$se.fit
  expect_true(all(errors(line) > errors(lm(dist ~ speed, cars))))
})

test_that("the limits from refits are the order statistics that sorting gives", {
  set.seed(1)
  for (sizes in list(1, c(5, 0, 2), c(300, 299, 41), rep(7, 40))) {
    lists <- lapply(sizes, function(n) round(rnorm(n), 1))
    centres <- matrix(rnorm(4 * length(sizes)), 4)
    scales <- matrix(rpois(length(centres), 2), 4)
    sorted <- sapply(1:4, function(i) {
      c(sort(unlist(Map(function(v, c, s) c + s * v, lists, centres[i, ], scales[i, ]))), Inf)
    })
    for (rank in unique(ceiling(sum(sizes) * c(0.001, 0.05, 0.5, 0.9, 1)))) {
      expect_same(engine_order_statistics(lists, centres, scales, rank), t(sorted[rank + 0:1, ]))
    }
  }
  deviations <- rbind(matrix(rnorm(90), 3), NA)
  for (errors in list(0, rexp(11) - 1)) {
    distances <- bootstrap_distances(deviations, c(0, 1, 2, 1), errors, 0.9)
    expected <- sapply(1:4, function(i) {
      draws <- outer(-deviations[i, ], c(0, 1, 2, 1)[i] * errors, `+`)
      quantile(draws, c(0.05, 0.95), type = 6, na.rm = TRUE)
    })
    expect_same(rbind(-distances$below, distances$above), expected)
  }
})

test_that("CV+ holds out near-copies together, so that they cannot vouch for each other", {
  skip_on_cran()
  draw <- function(n) transform(data.frame(a = runif(n), b = runif(n)), y = a + rnorm(n, 0, 0.3))
  data <- seeded(draw(32))[rep(1:32, each = 4), ]
  data$y <- data$y + seeded(rnorm(128, 0, 0.003), 2)
  new <- seeded(draw(300), 3)
  fit <- seeded(suppressWarnings(levnet(y ~ a + b, data, size = 10, decay = 1e-4, n_starts = 2)))
  limits <- seeded(suppressWarnings(predict(fit, new, interval = "prediction", method = "cv+")))
  expect_gt(mean(new$y > limits[, "lwr"] & new$y < limits[, "upr"]), 0.85)
})
