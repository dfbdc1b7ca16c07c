# What goes with a new row: its weight, its columns, and values that the fit never saw.

line <- withr::with_seed(1, {
  data <- data.frame(x = 1:30, g = gl(2, 1, 30, c("a", "b")), w = runif(30, 0.5, 2))
  transform(data, y = 5 + x + rnorm(30, 0, 0.02 * x))
})

test_that("an expression gives a new row the weight that lm() has to be told", {
  precision <- function(x) 1 / x^2
  new <- data.frame(x = c(3, 25), g = c("b", "a"), w = c(4, 0.1))
  cases <- list(
    list(quote(w), new$w), list(quote(1 / x^2), 1 / new$x^2),
    list(quote(precision(x)), 1 / new$x^2), list(quote(max(x) / x), 30 / new$x),
    list(quote(c(1, 3)[g]), c(3, 1)), list(quote(rep(2, 30)), 2)
  )
  for (case in cases) {
    oracle <- eval(bquote(lm(y ~ x, line, weights = .(case[[1]]))))
    expected <- predict(oracle, new, interval = "prediction", weights = case[[2]])
    fits <- eval(bquote(list(
      levnet(y ~ x, line, size = 0, weights = .(case[[1]])),
      levnls(y ~ a + b * x, line, c(a = 1, b = 1), weights = .(case[[1]]))
    )))
    for (fit in fits) {
      for (rows in list(1:2, 2)) {
        limits <- predict(fit, new[rows, ], interval = "prediction", method = "delta")
        expect_same(limits, expected[rows, ], 1e-6)
      }
    }
  }
})

test_that("the prediction stands in for a response that sets the weight", {
  fit <- levnet(y ~ x, line, size = 0, weights = 1 / y^2)
  new <- data.frame(x = c(3, 25))
  expected <- predict(
    lm(y ~ x, line, weights = 1 / y^2), new, interval = "prediction",
    weights = 1 / predict(fit, new)^2
  )
  expect_same(predict(fit, new, interval = "prediction"), expected)
})

test_that("known_sd keeps its summaries and functions, also once saved and in groups", {
  make <- function(...) {
    error <- function(x) 0.02 * x
    levnls(y ~ a + b * x, line, c(a = 1, b = 1), known_sd = error(x) + 0.001 * mean(x), ...)
  }
  new <- data.frame(x = 20, g = "a")
  for (fit in list(make(), make(by = ~g))) {
    fit <- unserialize(serialize(fit, NULL))
    told <- predict(fit, new, interval = "prediction", weights = 1 / (0.4 + 0.0155)^2)
    expect_equal(predict(fit, new, interval = "prediction"), told)
  }
})

test_that("a weight that a new row cannot have is said to be unknown", {
  new <- data.frame(x = c(-1, 2))
  fit <- levnet(y ~ x, line, size = 0, weights = 1 / x)
  expect_caution(
    limits <- predict(fit, new, interval = "prediction"), "prediction_weights", "row 1"
  )
  expect_identical(unname(is.na(limits[, "upr"])), c(TRUE, FALSE))
  ranked <- levnet(y ~ x, line, size = 0, weights = rank(x) / 7)
  expect_caution(predict(ranked, new, interval = "prediction"), "prediction_weights", "weight of 1")
  expect_equal(inverse_predict(fit, 15, weights = ~ 1 / x)$upper, inverse_predict(fit, 15)$upper)
})

test_that("a matrix's columns go by name", {
  x <- cbind(u = line$x, v = line$w, t = sin(line$x))
  fit <- levnet(y ~ m, data.frame(y = line$y, m = I(x)), size = 0)
  given <- function(m) unname(predict(fit, data.frame(m = I(m))))
  expect_same(given(cbind(x[, 3:1], spare = 1)), fitted(fit))
  expect_same(given(unname(x)), fitted(fit))
  expect_caution(given(`colnames<-`(x, 1:3)), "new_names", "u, v, t")
  expect_refusal(given(cbind(x[, 2:3], other = 1)), "new_data", "none named u")
  expect_refusal(given(unname(x)[, 1:2]), "new_data", "has 2")
})

test_that("an infinite input has no prediction from hidden units, and costs no other row its own", {
  fit <- seeded(levnet(y ~ log(x), line, size = 1))
  for (one in list(fit, committee(fit))) {
    expect_caution(values <- predict(one, data.frame(x = c(Inf, 0, 5))), "not_finite", "rows 1, 2")
    expect_equal(unname(values), c(NA, NA, fitted(one)[[5]]))
  }
})

test_that("a new level matters only if the fit used its factor", {
  data <- transform(line, site = "A")
  expect_caution(fit <- levnet(y ~ x + site + g, data, size = 0), "aliased")
  new <- data.frame(x = 5, site = c("A", "B"), g = "a")
  expect_caution(values <- predict(fit, new), "new_level", "row 2")
  expect_same(values, predict(lm(y ~ x + g, line), new))
  expect_refusal(predict(fit, transform(new, site = "A", g = "c")), "new_level", "`g`")
})

test_that("a column with no value may have any type", {
  data <- transform(line, g = replace(g, 1:3, NA), w = replace(w, 4:6, NA))
  fit <- levnet(y ~ x + g + w, data, size = 0, na.action = na_impute)
  expect_identical(
    predict(fit, data.frame(x = 1, g = NA_real_, w = NA_character_)),
    predict(fit, data.frame(x = 1, g = NA, w = NA))
  )
})
