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
