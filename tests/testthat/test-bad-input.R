test_that("numbers read as text are refused, with a value and the remedy", {
  data <- wave_data()
  texts <- list(
    "0,15" = chartr(".", ",", sprintf("%.2f", data$x + 0.15)),
    "12 %" = paste(12:51, "%"),
    "n/a" = replace(as.character(data$x), 5, "n/a"),
    "1,5" = rep(c("1,5", "2,5"), 20),
    "1 kg" = paste(1:40, "kg")
  )
  for (shown in names(texts)) {
    data$x <- texts[[shown]]
    pattern <- paste0("`x`.*\"", shown, "\".*dec.*na.strings")
    expect_refusal(levnet(y ~ x, data), "numbers_as_text", pattern)
    expect_refusal(levnet(y ~ log(x), data), "numbers_as_text", pattern)
    expect_refusal(levnet(x ~ y, data), "numbers_as_text", pattern)
  }
  data$x <- factor(texts[["n/a"]])
  expect_refusal(levnet(y ~ x, data), "numbers_as_text", "n/a")
})

test_that("categories that look like numbers are left alone", {
  data <- transform(wave_data(), code = c("1", "2"), class = c("1st", "1st", "2nd", "3rd"))
  expect_silent(levnet(y ~ x + code, data, size = 0))
  expect_silent(levnet(y ~ x + class, data, size = 0))
  expect_silent(levnet(y ~ factor(dose), transform(data, dose = c("0,5", "1,5")), size = 0))
})

test_that("an identifier is refused, and untidy labels draw a warning", {
  data <- wave_data()
  expect_refusal(levnet(y ~ ., cbind(data, id = paste0("run-", 1:40))), "identifier", "`id`")
  data$g[1] <- "A "
  expect_caution(levnet(y ~ g, data, size = 0), "labels", "\"A \"")
  data$metal <- replace(rep(c("steel", "alloy"), 20), 3, "<b>steel</b>")
  expect_caution(levnet(y ~ metal, data, size = 0), "labels", "<b>steel</b>.*misspelt")
  data$g[1] <- ""
  expect_caution(levnet(y ~ g, data, size = 0), "labels", "blank")
})

test_that("unusable values are named", {
  data <- wave_data()
  expect_refusal(levnet(y ~ log(x), data), "not_finite", "`log\\(x\\)` is -Inf in row 1")
  expect_refusal(levnet(y ~ x, transform(data, y = 1 / x)), "not_finite", "`y`")
  expect_refusal(levnet(y ~ ., transform(data, z = NA)), "missing_values", "`z`")
  expect_refusal(levnet(y ~ x, data[0, ]), "no_rows")
  expect_refusal(levnet(y ~ x, data, subset = x > 100), "no_rows", "subset")
  expect_refusal(levnet(y ~ I(1e200 * x), data), "magnitude", "1e\\+200")
  expect_refusal(levnet(y ~ x, cbind(data, x = 1)), "data", "more than one column named `x`")
  expect_refusal(levnet(y ~ x, transform(data, x = x + 1i)), "data", "complex")
  data$x[1:20] <- NA
  expect_refusal(levnet(y ~ x, data, na.action = na.fail), "missing_values", "in x")
  expect_refusal(levnet(y ~ x, data, na.action = na.pass), "not_finite", "`x` is NA")
  data$z[21:40] <- NA
  expect_refusal(levnet(y ~ x + z, data), "no_rows", "`x` and `z`")
})

test_that("degenerate data give a clear result", {
  constant <- levnet(y ~ x, transform(wave_data(), y = 0.1))
  expect_same(predict(constant, data.frame(x = 1), interval = "prediction"), rep(0.1, 3))
  expect_output(print(summary(constant)), "Linear model")
  forced <- seeded(levnet(y ~ x, transform(wave_data(), y = 0.1), size = 2))
  expect_same(fitted(forced), rep(0.1, 40))
  expect_identical(levnet(y ~ x, wave_data(3))$size, 0L)
  expect_caution(one <- levnet(y ~ x, wave_data(1)), "aliased", "1 row cannot")
  expect_output(print(summary(one)), "0 degrees")
  expect_true(all(is.finite(fitted(seeded(levnet(y ~ x, wave_data(6), size = 5))))))
})

test_that("a bad argument is named", {
  data <- wave_data()
  bad <- list(
    size = -1, size = 1.5, size = NA, size = "2", decay = -1, decay = Inf, decay = "strong",
    decay = 1:2, skip = NA, n_starts = 0, n_starts = 1e9, select = "best", start = c(1, NA),
    control = 3, control = list(thread = 1), weights = letters[rep(1, 40)], na.action = 3
  )
  for (i in seq_along(bad)) {
    expect_refusal(do.call(levnet, c(list(y ~ x, data), bad[i])), "argument", names(bad)[i])
  }
  settings <- list(
    threads = 0, max_iterations = 0.5, tolerance = -1, scale = "yes", max_condition = 0,
    max_parameters = NA, progress = 2
  )
  for (name in names(settings)) {
    expect_refusal(do.call(levnet_control, settings[name]), "argument", name)
  }
  expect_refusal(levnet(y ~ x, data, weights = x - 1), "weights", "negative in rows 1, 2")
  expect_refusal(levnet(y ~ x, data, weights = 0 * x), "weights", "zero")
  expect_refusal(levnet(y ~ x, 1:3), "argument", "data")
  expect_refusal(check_rank(1), "argument", "fit")
})

test_that("a bad formula is explained", {
  data <- wave_data()
  expect_refusal(levnet(~x, data), "argument", "response")
  expect_refusal(levnet(y ~ absent, data), "formula", "absent")
  expect_refusal(levnet(y ~ x, read.csv(text = "x;y\n1;2")), "formula", "1 column \\(x.y\\)")
  expect_refusal(levnet(y ~ x + y, data), "formula", "also an input")
  expect_refusal(levnet(y ~ x - 1, data), "formula", "intercept")
  expect_refusal(levnet(y ~ 0, data, size = 0), "formula", "nothing to fit")
  expect_refusal(levnet(y ~ 1, data, size = 2), "no_inputs")
  expect_refusal(levnet(cbind(y, z) ~ x, data, family = Gamma()), "response", "2 columns")
  expect_same(coef(levnet("y ~ 1", data)), mean(data$y))
})

test_that("a misspelt argument is never ignored in silence", {
  data <- wave_data()
  expect_error(levnet(y ~ x, data, szie = 2), "szie")
  fit <- levnet(y ~ x, data, size = 0)
  expect_caution(predict(fit, new_data = data), "unused_argument", "new_data")
  expect_caution(residuals(fit, typo = 1), "unused_argument", "typo")
  expect_refusal(predict(fit, interval = "tolerance"), "argument", "interval")
  expect_refusal(predict(fit, interval = "confidence", level = 95), "argument", "level")
})

test_that("a model beyond max_parameters is refused before its matrix is built", {
  set.seed(1)
  data <- data.frame(y = rnorm(1e5), x = rnorm(1e5), a = gl(1000, 100), b = gl(1000, 1, 1e5))
  expect_refusal(levnet(y ~ x + a * b, data), "too_large", "`a:b`, with 998001 columns")
  expect_refusal(levnet(y ~ x + a, data, size = 10), "too_large", "`a`")
  expect_refusal(levnet(y ~ x, data, size = 2e9), "too_large", "size = 2000000000")
})

test_that("a damaged fit gives an error, not a crash", {
  fit <- seeded(levnet(y ~ x, wave_data(), size = 2))
  fit$coefficients <- fit$coefficients[1:3]
  expect_refusal(predict(fit), "damaged_fit", "coefficients")
})
