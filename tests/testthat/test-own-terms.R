# Answers keep the terms on which they are given.

hill <- withr::with_seed(1, {
  data <- data.frame(a = runif(30), b = runif(30))
  transform(data, y = 9 - 4 * (a - 0.7)^2 - 4 * (b - 0.8)^2 + rnorm(30, 0, 0.02))
})

test_that("a constraint speaks of one setting, however it is written", {
  fit <- levnet(y ~ a + b, hill, size = 0, degree = 2)
  best <- function(constraint) {
    unlist(suppressMessages(optimise_inputs(fit, constraint = constraint))[1, c("a", "b")])
  }
  cost <- function(a, b) if (a > b) 2 * a else a + b
  expect_same(best(~ sum(a, b) <= 1), c(0.45, 0.55), 0.03)
  expect_same(best(~ cost(a, b) <= 1), c(0.45, 0.55), 0.03)
  expect_same(best(~ min(a, b) <= 0.3), c(0.3, 0.8), 0.03)
  expect_same(best(~ a <= 0.3 || b <= 0.3), c(0.3, 0.8), 0.03)
  expect_same(best(~ all(c(a, b) <= 0.5)), c(0.5, 0.5), 0.03)
  expect_same(best(~ a <= median(a))[1], median(hill$a), 1e-3)
  expect_refusal(best(~ c(a, b) <= 0.5), "argument", "one value")
})

test_that("the table of optima serves as new data, whatever the inputs are called", {
  fit <- levnet(y ~ fit + upr, setNames(hill, c("fit", "upr", "y")), size = 0, degree = 2)
  best <- optimise_inputs(fit)
  expect_named(best, c("fit", "upr", "fit.1", "lwr", "upr.1"))
  expect_same(predict(fit, best), best$fit.1)
})

test_that("a response with a floor is never predicted below it", {
  data <- transform(hill, y = pmax(y - 8, 0))
  fit <- seeded(levnet(y ~ a + b, data, size = 0:3))
  for (one in list(fit, committee(fit))) {
    limits <- predict(one, interval = "confidence")
    expect_identical(min(limits), 0)
    expect_equal(limits[, "fit"], fitted(one))
    expect_gte(suppressMessages(optimise_inputs(one, "min"))$fit[1], 0)
    expect_exported(one, data)
  }
  expect_same(fitted(levnet(y ~ a + b, data, size = 0)), fitted(lm(y ~ a + b, data)))
})

test_that("limits hold their prediction, for amounts near 0 and for rare counts", {
  data <- data.frame(x = seq(0, 10, length.out = 80))
  data$y <- (10.1 - data$x) * exp(seeded(rnorm(80, 0, 0.2)))
  data$count <- seeded(rpois(80, exp(2 - data$x)))
  new <- data.frame(x = c(9, 10, 10.6))
  fits <- list(seeded(levnet(y ~ x, data)), levnet(count ~ x, data, size = 0, family = poisson()))
  for (fit in fits) {
    for (interval in c("confidence", "prediction")) {
      limits <- predict(fit, new, interval = interval)
      expect_true(all(limits[, "lwr"] <= limits[, "fit"] & limits[, "fit"] <= limits[, "upr"]))
    }
  }
  expect_equal(unname(limits[, "upr"]), c(1, 1, 1))
})

test_that("squares that a design cannot separate confine the domain and the optimum", {
  runs <- rbind(expand.grid(a = c(-1, 1), b = c(-1, 1)), data.frame(a = rep(0, 4), b = 0))
  truth <- function(x) 20 + x$a + 2 * x$b - 5 * x$b^2
  runs$y <- truth(runs) + seeded(rnorm(8, 0, 0.2))
  fits <- list(
    levnet(y ~ a + b, runs, size = 0, degree = 2),
    suppressWarnings(levnet(y ~ a + b + I(a^2) + I(b^2), runs, size = 0))
  )
  for (fit in fits) {
    expect_identical(in_domain(fit, data.frame(a = c(0.5, 0.5), b = c(-0.5, 0))), c(TRUE, FALSE))
    expect_message(best <- optimise_inputs(fit)[1, ], class = "levnet_message_aliased")
    expect_true(best$lwr < truth(best) && truth(best) < best$upr)
  }
})

test_that("an interval that reaches a pole is open, even on a ridge", {
  data <- data.frame(t = 0:24, y = 1 + seeded(rnorm(25, 0, 0.3), 4))
  model <- y ~ size / (1 + (size - first) / first * exp(-rate * t))
  fits <- suppressWarnings(list(
    levnls(y ~ a * exp(rate * t), data, c(a = 1, rate = 0.01)),
    levnls(model, data, c(size = 1.2, first = 1, rate = 0.05), fixed = c(size = 2))
  ))
  for (fit in fits) {
    expect_lt(prod(confint(fit, "rate")), 0)
    expect_caution(doubling <- derived(fit, log(2) / rate), "profile", "open")
    expect_identical(sum(is.infinite(c(doubling$conf.low, doubling$conf.high))), 1L)
  }
})

test_that("a column that a wide fit left out has the limits that adding it would give", {
  x <- matrix(seeded(rnorm(40 * 60), 2), 40, dimnames = list(NULL, paste0("v", 1:60)))
  data <- data.frame(x, y = 3 * x[, 1] + seeded(rnorm(40, 0, 0.5), 3))
  fit <- seeded(levnet(y ~ ., data))
  expect_named(which(coef(fit) != 0), c("(Intercept)", "v1"))
  added <- confint(lm(y ~ v1 + v9, data))["v9", ]
  expect_same(confint(fit, "v9"), c(min(added[1], 0), max(added[2], 0)), 0.05)
  expect_true(is.na(coef(summary(fit))["v9", "Std. Error"]))
  expect_refusal(derived(fit, v9 / v1), "unsupported", "v9")
})

test_that("a warm start is judged by fits that never saw its coefficients", {
  data <- teacher_data(60)
  old <- seeded(levnet(y ~ x1 + x2, data, size = 3))
  warm <- seeded(update(old, start = coef(old)))
  expect_identical(prediction_error(warm)$method, "refits")
  folds <- k_fold(3)
  expect_equal(seeded(cross_validate(warm, folds))$risk, seeded(cross_validate(old, folds))$risk)
})

test_that("a function that can only be called is kept near its start and its data", {
  seen <- list()
  tank <- function(t, a, b) {
    seen[[length(seen) + 1]] <<- c(min(t), max(t), a, b)
    b / a * (1 - exp(-a * t))
  }
  data <- data.frame(t = 1:30 / 5)
  # The wave is a plain misfit, which would send a compiled formula exploring.
  data$y <- round(200 * (1 - exp(-data$t)) + 12 * sin(3 * data$t))
  fit <- overdispersed(levnls(y ~ tank(t, a, b), data, c(a = 1.2, b = 180), family = poisson()))
  closed <- overdispersed(update(fit, y ~ b / a * (1 - exp(-a * t))))
  reading <- function(fit) tidy(inverse_predict(fit, 100))
  expect_equal(reading(fit), reading(closed), tolerance = 1e-6)
  suppressWarnings(inverse_predict(fit, c(37, 197)))
  seen <- do.call(rbind, c(seen, environment(environment(formula(fit))$tank)$seen))
  expect_true(all(seen[, 1] >= 0 & seen[, 2] < 200))
  expect_true(all(abs(log(seen[, 3:4] / rep(coef(fit), each = nrow(seen)))) < 1))
})
