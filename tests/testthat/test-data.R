test_that("units and shifts change nothing but units", {
  data <- wave_data()
  fit <- seeded(levnet(y ~ x, data))
  scaled <- seeded(levnet(I(1000 * y) ~ I(100 * x), data))
  shifted <- seeded(levnet(y ~ I(x + 1e6), data))
  limits <- predict(fit, data, interval = "prediction")
  expect_same(predict(scaled, data, interval = "prediction") / 1000, limits, 1e-6)
  expect_same(predict(shifted, data, interval = "prediction"), limits, 1e-6)
  expect_same(hatvalues(shifted), hatvalues(fit), 1e-6)
})

test_that("leverages lie in [0, 1] and sum to the edf, in any units", {
  for (seed in 1:12) {
    data <- teacher_data(20 + 10 * seed, noise = 0.3, seed = seed)
    data$w <- runif(nrow(data), 0.5, 2)
    size <- seed %% 4
    decay <- list(0.05, "evidence", "auto")[[seed %% 3 + 1]]
    factors <- 10^runif(2, -8, 8)
    moved <- transform(data, x1 = factors[1] * (x1 + 50), y = factors[2] * (y - 20))
    fits <- lapply(list(data, moved), function(data) {
      seeded(levnet(y ~ x1 + x2, data, size, decay, skip = seed > 6, weights = w), seed)
    })
    leverages <- hatvalues(fits[[1]])
    expect_true(all(leverages >= 0 & leverages <= 1))
    expect_equal(sum(leverages), nrow(data) - df.residual(fits[[1]]))
    expect_true(check_rank(fits[[1]])$tests[["trace"]])
    expect_equal(hatvalues(fits[[2]]), leverages, tolerance = 1e-4)
    expect_equal(fitted(fits[[2]]) / factors[2] + 20, fitted(fits[[1]]), tolerance = 1e-4)
  }
})

test_that("ten seeds give predictions that agree to a third of the noise", {
  data <- wave_data()
  predictions <- sapply(1:10, function(seed) fitted(seeded(levnet(y ~ x, data), seed)))
  expect_lt(max(apply(predictions, 1, sd)), 0.1 / 3)
})

test_that("terms and columns of every kind work on new data", {
  data <- wave_data()
  data$flag <- data$z > 0.5
  data$day <- as.Date("2020-01-01") + seq_len(40)
  data$time <- as.POSIXct("2020-01-01", tz = "UTC") + 60 * seq_len(40)
  data$`odd name {1}` <- data$x
  formulas <- list(
    y ~ x + g, y ~ poly(x, 2), y ~ log(x + 1), y ~ x + flag, y ~ day, y ~ time, y ~ scale(x),
    y ~ `odd name {1}`, y ~ x * g + offset(z), y ~ splines::ns(x, 3), y ~ x + factor(flag)
  )
  for (formula in formulas) {
    fit <- seeded(levnet(formula, tibble::as_tibble(data), size = 2))
    expect_same(predict(fit, data[7, rev(names(data))]), fitted(fit)[7])
    expect_same(predict(levnet(formula, data, size = 0), data[7, ]), fitted(lm(formula, data))[7])
    expect_s3_class(ggplot2::ggplot_build(autoplot(fit)), "ggplot_built")
  }
})

test_that("names with accents work", {
  skip_if_not(l10n_info()$`UTF-8`)
  data <- setNames(wave_data()[c("x", "y")], c("dur\u00e9e", "y"))
  fit <- seeded(levnet(y ~ ., data, size = 2))
  expect_equal(predict(fit, data), fitted(fit))
})

test_that("new data of any length give the usual shape", {
  data <- wave_data()
  fit <- seeded(levnet(y ~ x + g, data, size = 2))
  expect_length(predict(fit, data[0, ]), 0)
  expect_identical(dim(predict(fit, data[0, ], interval = "prediction")), c(0L, 3L))
  expect_identical(dim(predict(fit, data[1, ], interval = "prediction")), c(1L, 3L))
  gaps <- predict(fit, data.frame(x = c(1, NA, 2), g = "a"), interval = "confidence")
  expect_identical(unname(rowSums(is.na(gaps))), c(0, 3, 0))
  expect_same(predict(fit, data.frame(x = NA, g = NA)), NA_real_)
  expect_equal(predict(fit, list(g = "b", x = 1)), predict(fit, data.frame(x = 1, g = "b")))
  curved <- seeded(levnet(y ~ splines::ns(x, 3) + poly(z, 2), data, size = 1))
  expect_length(predict(curved, data[0, ]), 0)
})

test_that("faulty new data get an error that names the column", {
  fit <- seeded(levnet(y ~ x + g, wave_data(), size = 1))
  x <- 1
  expect_refusal(predict(fit, data.frame(g = "a")), "new_data", "no column `x`")
  expect_refusal(predict(fit, data.frame(x = 1, g = "c")), "new_level", "`g`.*\"c\"")
  expect_refusal(predict(fit, data.frame(x = "1,5", g = "a")), "new_data", "`x`.*\"1,5\"")
  expect_refusal(predict(fit, data.frame(x = 1, g = 2)), "new_data", "`g`")
  expect_refusal(predict(fit, 1:3), "argument", "newdata")
})

test_that("weights, subset and offset act on a network as they should", {
  data <- transform(teacher_data(), w = rep(0:3, 50), shift = sin(1:200))
  fit <- seeded(levnet(y ~ x1 + x2, data, size = 2, decay = 0, weights = w))
  refit <- function(formula, data) levnet(formula, data, decay = 0, start = coef(fit))
  expect_same(coef(refit(y ~ x1 + x2, data[rep(1:200, data$w), ])), coef(fit))
  expect_identical(nobs(fit), 150L)

  part <- levnet(y ~ x1 + x2, data, decay = 0, start = coef(fit), subset = w > 1)
  expect_equal(residuals(part), residuals(refit(y ~ x1 + x2, data[data$w > 1, ])))

  plain <- refit(y ~ x1 + x2, data)
  moved <- levnet(I(y + shift) ~ x1 + x2, data, decay = 0, start = coef(fit), offset = shift)
  expect_equal(predict(moved, data[1:5, ]), predict(plain, data[1:5, ]) + data$shift[1:5])
})

test_that("constant and duplicated columns are dropped and named", {
  data <- transform(wave_data(), same = 0.1, copy = 2 * x + 1, one_level = "only")
  clean <- seeded(levnet(y ~ x, data, size = 2))
  for (name in c("same", "copy", "one_level")) {
    expect_caution(
      fit <- seeded(levnet(reformulate(c("x", name), "y"), data, size = 2)), "aliased", name
    )
    expect_equal(predict(fit, data), predict(clean, data))
    expect_output(print(summary(fit)), paste("collinear:", name))
  }
})

test_that("a column taken out of the formula is not needed again", {
  data <- transform(wave_data(), id = paste0("row", 1:40))
  fit <- seeded(levnet(y ~ . - id + offset(z), data, size = 1))
  expect_equal(predict(fit, data[c("x", "z", "g")]), fitted(fit))
  expect_same(fit$offset, data$z)
})

test_that("a category given as a number is refused, with the way to write it", {
  fit <- levnet(weight ~ Time + Diet, ChickWeight, size = 0)
  expect_refusal(predict(fit, data.frame(Time = 1, Diet = 2)), "new_data", "in quotes")
})

test_that("a mixture is found among many rows, beside a level that is too rare to be sampled", {
  set.seed(1)
  data <- data.frame(a = runif(6000), g = replace(rep("usual", 6000), 2:3, "rare"), y = rnorm(6000))
  fit <- levnet(y ~ g + a + I(1 - a), data, size = 0)
  expect_equal(coef(fit), coef(lm(y ~ g + a + I(1 - a), data)))
})
