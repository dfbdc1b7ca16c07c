test_that("relevance gives each input a decay, and a large one to an irrelevant input", {
  data <- transform(teacher_data(), idle = rnorm(200))
  fit <- seeded(levnet(y ~ ., data, size = 2, decay = "relevance"))
  expect_named(fit$decay, c("x1", "x2", "idle"))
  expect_gt(fit$decay[["idle"]], 100 * max(fit$decay[c("x1", "x2")]))
  expect_lt(fit$edf, 10.5)
  expect_output(print(summary(fit)), "decay")
})

test_that("decay = \"loo\" finds the ridge with the lowest real leave-one-out error", {
  x <- cbind(1, scale(mtcars[-1]))
  real_error <- function(decay) {
    sqrt(mean(vapply(1:32, function(i) {
      theta <- solve(
        crossprod(x[-i, ]) + diag(c(0, rep(decay, 10))),
        crossprod(x[-i, ], mtcars$mpg[-i])
      )
      (mtcars$mpg[i] - sum(x[i, ] * theta))^2
    }, numeric(1))))
  }
  fit <- levnet(mpg ~ ., mtcars, size = 0, decay = "loo")
  expect_equal(fit$decay, optimize(real_error, c(0.1, 100))$minimum, tolerance = 0.15)
  expect_equal(virtual_loo(fit)$rmse, real_error(fit$decay))

  by_strategy <- function(decay) {
    seeded(levnet(y ~ x, sinc_data(), size = 5, decay = decay, select = "loo"))
  }
  expect_lte(
    virtual_loo(by_strategy("loo"))$rmse,
    1.001 * virtual_loo(by_strategy("evidence"))$rmse
  )
})

test_that("a smoothed fit minimises the stated cost, and its leverages are those of that cost", {
  data <- as.data.frame(scale(teacher_data(150, noise = 0.3)))
  x <- as.matrix(data[1:2])
  control <- levnet_control(scale = FALSE)
  fit <- seeded(levnet(y ~ ., data, 2, decay = 0.01, smoothness = 0.2, control = control))
  # The second derivative of tanh is -2 tanh (1 - tanh^2).
  curvatures <- function(theta) {
    units <- matrix(theta[-1], 4)
    a <- tanh(cbind(1, x) %*% units[-1, ])
    c((-2 * a * (1 - a^2)) %*% (units[1, ] * t(units[3:4, ])^2))
  }
  theta <- unname(coef(fit))
  z <- jacobian_matrix(fit)
  s <- finite_jacobian(curvatures, theta)
  gradient <- crossprod(z, residuals(fit)) - 0.2 * crossprod(s, curvatures(theta)) - 0.01 * theta
  expect_lt(max(abs(gradient)), 1e-6)
  a <- crossprod(z) + 0.2 * crossprod(s) + diag(0.01, 9)
  expect_same(hatvalues(fit), rowSums(z %*% solve(a) * z), 1e-7)
  expect_same(vcov(fit), sigma(fit)^2 * solve(a), 1e-7)
  expect_true(check_rank(fit)$tests[["trace"]])

  nudged <- function(by) {
    fitted(update(fit, data = within(data, y[7] <- y[7] + by), start = theta))[[7]]
  }
  leverage <- 1 - residuals(fit)[[7]] / virtual_loo(fit, "curvature")$residuals[[7]]
  expect_equal(leverage, (nudged(1e-2) - nudged(-1e-2)) / 2e-2, tolerance = 1e-5)
  expect_equal(virtual_loo(fit, "refit")$rmse, virtual_loo(fit)$rmse, tolerance = 0.005)
})

test_that("more smoothness gives less curvature, down to a straight line", {
  data <- wave_data()
  roughness <- vapply(c(0, 0.1, 1e4), function(smoothness) {
    fit <- seeded(levnet(y ~ x, data, size = 3, decay = 1e-3, smoothness = smoothness))
    sum(diff(fitted(fit), differences = 2)^2)
  }, numeric(1))
  expect_true(all(diff(roughness) < 0))
  expect_lt(roughness[3], 1e-4 * roughness[1])
  expect_lt(sigma(seeded(levnet(y ~ x + g, data, smoothness = 0.001))), 0.13)
})

test_that("early stopping keeps the curves and the best weights, and says it is no minimum", {
  data <- sinc_data(90)
  held <- seq(3, 90, 3)
  expect_silent(fit <- seeded(levnet(y ~ x, data, size = 15, early_stop = held)))
  history <- fit$history
  best <- which.min(history$validation)
  expect_identical(history$iteration[best], fit$iterations)
  expect_lt(best, nrow(history))
  expect_true(all(diff(history$training) <= 0))
  errors <- data$y - predict(fit, data)
  expect_equal(history$validation[best], sqrt(mean(errors[held]^2)))
  expect_equal(history$training[best], sqrt(mean(errors[-held]^2)))
  expect_equal(history$validation[best], min(candidates(fit)$validation_rmse))

  expect_identical(nobs(fit), 60L)
  expect_false(fit$converged)
  expect_false(check_rank(fit)$at_minimum)
  expect_match(virtual_loo(fit)$reason, "stopped early, so it is not at a minimum")
  expect_output(print(summary(fit)), "stopped early.*30 rows held out")
  expect_lt(fit$edf, 25)
  expect_true(all(is.finite(predict(fit, interval = "prediction"))))
  expect_same(ggplot2::layer_data(autoplot(fit, "training"), 1)$xintercept, fit$iterations)

  fresh <- sinc_data(500, seed = 2)
  overfitted <- suppressWarnings(seeded(levnet(
    y ~ x, data, 15, decay = 0, select = "rss", n_starts = 4
  )))
  risk <- function(fit) mean((fresh$y - predict(fit, fresh))^2)
  expect_lt(risk(fit), 0.02)
  expect_lt(risk(fit), risk(overfitted))
})

test_that("early_stop takes a share, or row numbers of the data as given", {
  data <- transform(sinc_data(), x = replace(x, 2, NA))
  expect_identical(sum(seeded(levnet(y ~ x, data, early_stop = 0.2))$held_out), 10L)
  fit <- seeded(levnet(y ~ x, data, size = 3, early_stop = 1:10))
  expect_named(residuals(fit)[fit$held_out], as.character(c(1, 3:10)))
  for (bad in list(0, 1.5, 51, 1:50, "some", NA)) {
    expect_refusal(levnet(y ~ x, data, early_stop = bad), "argument", "early_stop")
  }
  expect_refusal(levnet(y ~ x, data, early_stop = 0.2, select = "evidence"), "argument", "evidence")
  expect_refusal(levnet(y ~ x, data, smoothness = -1), "argument", "smoothness")
  expect_refusal(autoplot(levnet(y ~ x, data, size = 0), "training"), "unsupported", "early_stop")
})
