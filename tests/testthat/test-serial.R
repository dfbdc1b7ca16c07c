skip_if_not_installed("nlme")

test_that("a linear model with serial errors is gls()'s, with or without white noise on top", {
  set.seed(1)
  data <- logged_data()
  agree <- function(fit, peer) {
    expect_equal(coef(fit), coef(peer), tolerance = 1e-4)
    expect_equal(vcov(fit), vcov(peer), tolerance = 1e-3)
    expect_equal(logLik(fit, REML = TRUE), logLik(peer), tolerance = 1e-6, ignore_attr = TRUE)
    expect_equal(residuals(fit), residuals(peer), tolerance = 1e-4, ignore_attr = TRUE)
  }
  fit <- levnet(y ~ x, data, size = 0, serial = TRUE)
  peer <- nlme::gls(y ~ x, data, nlme::corAR1())
  agree(fit, peer)
  phi <- coef(peer$modelStruct$corStruct, FALSE)[[1]]
  expect_equal(variance_components(fit)$correlation, phi, tolerance = 1e-4)
  uneven <- transform(logged_data(400, 0.9), y = y + rnorm(y, 0, 0.4))[sample(400, 250), ]
  agree(
    levnet(y ~ x, uneven, size = 0, serial = ~time),
    nlme::gls(y ~ x, uneven, nlme::corExp(form = ~time, nugget = TRUE))
  )
})

test_that("each group has a series of its own, as in lme()", {
  set.seed(2)
  data <- do.call(rbind, lapply(1:10, function(lot) {
    transform(logged_data(20, 0.6), lot = lot, y = y + rnorm(1))
  }))
  fit <- levnet(y ~ x, data, size = 0, groups = ~lot, serial = ~time)
  peer <- nlme::lme(y ~ x, data, ~ 1 | lot, correlation = nlme::corCAR1(form = ~time))
  expect_equal(vcov(fit), vcov(peer), tolerance = 1e-3)
  expect_equal(fitted(fit), fitted(peer), tolerance = 1e-3, ignore_attr = TRUE)
  error <- function(new) prediction_error(fit, new = new)$rmse
  expect_lt(error("row"), error("time"))
  expect_lt(error("time"), error("group"))
})

test_that("a prediction soon after the data uses the last residual", {
  set.seed(3)
  data <- transform(logged_data(), day = as.Date("2021-01-01") + 2 * time)
  fit <- levnet(y ~ x, data, size = 0, serial = ~day)
  phi <- variance_components(fit)$correlation
  new <- data.frame(x = 0, day = max(data$day) + 2 * c(1, 3, 500))
  limits <- predict(fit, new, interval = "prediction")
  expect_equal(
    limits[, "fit"], coef(fit)[[1]] + phi^c(1, 3, 500) * residuals(fit)[[150]],
    tolerance = 1e-4, ignore_attr = TRUE
  )
  widths <- drop(limits %*% c(0, -1, 1))
  expect_equal(widths[[1]] / widths[[3]], sqrt(1 - phi^2), tolerance = 0.1)
  expect_equal(predict(fit, data), fitted(fit))
})

test_that("folds are stretches of time, with a gap on each side", {
  set.seed(4)
  data <- logged_data(200)[sample(200), ]
  result <- cross_validate(levnet(y ~ x, data, size = 0, serial = ~time), k_fold(4))
  times <- split(data[result$pointwise$row, "time"], result$pointwise$fold)
  expect_true(all(vapply(times, function(own) diff(range(own)), 0) == 49))
  expect_true(all(result$folds$n_train <= 141))
})

test_that("repeated times are readings of one state, and simulated errors follow each other", {
  set.seed(5)
  data <- transform(logged_data(100)[rep(1:100, 2), ], y = y + rnorm(y, 0, 0.2))
  fit <- levnet(y ~ x, data, size = 0, serial = ~time)
  peer <- nlme::gls(y ~ x, transform(data, time = time + rep(0:1, each = 100) * 1e-7),
                    nlme::corExp(c(4, 0.1), form = ~time, nugget = TRUE))
  expect_equal(vcov(fit), vcov(peer), tolerance = 1e-2)
  noise <- (as.matrix(simulate(fit, 50)) - fitted(fit))[1:100, ]
  expect_equal(
    cor(c(noise[-1, ]), c(noise[-100, ])), variance_components(fit)$correlation, tolerance = 0.1
  )
})

test_that("times that make no series are refused by name", {
  data <- transform(logged_data(40), text = letters[1:20], still = 1, count = 1:2)
  expect_error(levnet(y ~ x, data, serial = ~text), "numbers or dates")
  expect_error(levnet(y ~ x, data, serial = ~still), "Times must differ")
  expect_error(levnet(count ~ x, data, serial = ~time, family = poisson()), "Gaussian")
})

test_that("the number of threads changes no bit, with rows enough to share between them", {
  set.seed(6)
  data <- transform(logged_data(5000), lot = rep(1:50, each = 100))
  fit <- function(threads) {
    control <- levnet_control(threads, refits = 0, max_iterations = 14)
    model <- function() {
      levnet(y ~ x, data, 1, n_starts = 1, control = control, groups = ~lot, serial = ~time)
    }
    suppressWarnings(seeded(model()))$minima
  }
  expect_identical(fit(1), fit(2))
})
