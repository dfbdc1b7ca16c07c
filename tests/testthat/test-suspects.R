# The mistakes are planted, so the truth is known.

warned <- "levnet_warning_suspect_rows"

unwarned <- function(expr) suppressWarnings(expr, classes = warned)

mistype <- function(data, column, rows, values) {
  data[rows, column] <- values
  data
}

wave_rows <- function(n = 60) {
  set.seed(1)
  x <- seq(0.5, 10, length.out = n)
  data.frame(x, y = 5 + 2 * sin(x) + rnorm(n, sd = 0.1))
}

plane_rows <- function(n = 50) {
  set.seed(2)
  data <- data.frame(a = runif(n, 2, 8), b = runif(n, 10, 20))
  transform(data, y = 20 + 3 * a - b + rnorm(n, sd = 0.3))
}

dome_runs <- function(seed) {
  set.seed(seed)
  runs <- data.frame(
    a = c(-1, 1, -1, 1, -1.41, 1.41, rep(0, 7)), b = c(-1, -1, 1, 1, 0, 0, -1.41, 1.41, rep(0, 5))
  )
  transform(runs, y = 80 + 2 * a + b - 6 * a^2 - 4 * b^2 + 2 * a * b + rnorm(13, sd = 0.4))
}

test_that("each kind of mistake is named, with its row, column, value and repair", {
  clean <- plane_rows()
  typed <- mistype(clean, "y", c(4, 11, 30), c(clean$y[c(4, 11)] * c(10, -1), 9999))
  typed <- mistype(typed, "a", 17, clean$a[17] * 10)
  typed <- mistype(typed, "b", 42, -999)
  found <- suspect_rows(unwarned(levnet(y ~ a + b, typed, size = 0)))
  expect_named(found, c("row", "column", "value", "expected", "reason"))
  expect_equal(found$row, c(4, 11, 17, 30, 42))
  expect_equal(found$column, c("y", "y", "a", "y", "b"))
  cells <- cbind(found$row, match(found$column, names(clean)))
  expect_equal(found$value, typed[cells])
  expect_lt(max(abs(found$expected - clean[cells])), 1)
  expect_equal(found$reason, unname(unlist(reasons[c("point", "sign", "point", "code", "code")])))
})

test_that("the expected response is lm()'s without the mistakes", {
  typed <- mistype(plane_rows(), "y", c(4, 11), c(300, 60))
  found <- suspect_rows(unwarned(levnet(y ~ a + b, typed, size = 0)))
  expected <- predict(lm(y ~ a + b, typed[-c(4, 11), ]), typed[c(4, 11), ])
  expect_equal(found$expected, unname(expected), tolerance = 1e-6)
})

test_that("clean data give a table with no row, and no warning", {
  expect_no_warning(fit <- levnet(y ~ x, wave_rows(), size = 3))
  expect_equal(dim(suspect_rows(fit)), c(0, 5))
  expect_false("suspects" %in% names(summary(fit)$checks))
})

test_that("neighbours that mask each other are found, though the network has bent to them", {
  typed <- wave_rows()
  typed$y[30:32] <- typed$y[30:32] + 2
  fit <- unwarned(levnet(y ~ x, typed, size = 8, decay = 1e-4))
  expect_gt(fitted(fit)[[31]] - wave_rows()$y[31], 1)
  expect_equal(suspect_rows(fit)$row, 30:32)
  expect_equal(suspect_rows(committee(fit)), suspect_rows(fit))
})

test_that("a small design's mistake is found, and its corner and axial runs are not accused", {
  for (row in c(1, 6, 10)) {
    runs <- dome_runs(row)
    expect_equal(nrow(suspect_rows(levnet(y ~ a + b, runs, size = 0))), 0)
    typed <- mistype(runs, "y", row, runs$y[row] / 10)
    expect_warning(fit <- levnet(y ~ a + b, typed, size = 0), class = warned)
    expect_equal(as.list(suspect_rows(fit)[c("row", "reason")]), list(
      row = row, reason = reasons$point
    ))
  }
})

test_that("a factorial's interaction does not make a second run share the blame", {
  runs <- rbind(expand.grid(a = c(-1, 1), b = c(-1, 1), c = c(-1, 1)), 0, 0, 0)
  for (row in 1:4) {
    set.seed(row)
    runs$y <- with(runs, 50 + 6 * a + 4 * b + 3 * a * b - 5 * c^2 + rnorm(11, sd = 0.05))
    fit <- unwarned(levnet(y ~ ., mistype(runs, "y", row, 9999), size = 0))
    expect_equal(suspect_rows(fit)$row, row)
  }
})

test_that("a formula's mistakes are found, and a dilution series is none", {
  set.seed(3)
  doses <- data.frame(dose = rep(10^(-2:3), each = 2))
  doses$y <- 100 * doses$dose / (3 + doses$dose) + rnorm(12)
  model <- y ~ top * dose / (half + dose)
  expect_equal(nrow(suspect_rows(levnls(model, doses))), 0)
  typed <- mistype(doses, "y", 8, -doses$y[8])
  expect_warning(fit <- levnls(model, typed), "Row 8: `y` is -7", class = warned)
  expect_equal(suspect_rows(fit)$row, 8)
  expect_equal(suspect_rows(fit)$expected, doses$y[8], tolerance = 0.05)
})

test_that("rows are counted in the data as given", {
  typed <- mistype(plane_rows(), "y", c(3, 20, 25), c(NA, 9999, -999))
  rownames(typed) <- paste0("{run", 1:50, "}")
  typed$w <- replace(rep(1, 50), 25, 0)
  expect_warning(
    fit <- levnet(y ~ a + b, typed, size = 0, subset = -1, weights = w, na.action = na.exclude),
    "Row {run20}: `y` is 9999", fixed = TRUE, class = warned
  )
  expect_equal(suspect_rows(fit)$row, 20)
  expect_identical(row.names(suspect_rows(fit)), "{run20}")
  expect_match(summary(fit)$checks[["suspects"]], "row {run20}", fixed = TRUE)
})

test_that("weights, offsets and factors explain what would otherwise be mistakes", {
  data <- plane_rows()
  data$w <- replace(rep(1, 50), 5, 1e-4)
  data$shift <- replace(numeric(50), 9, 25)
  data$g <- factor(replace(rep("usual", 50), c(14, 15), "rare"))
  data$y <- data$y + data$shift + 20 * (data$g == "rare") + 30 * (data$w < 1)
  data$y[40] <- data$y[40] + 5
  fit <- unwarned(levnet(y ~ a + b + g, data, size = 0, weights = w, offset = shift))
  expect_equal(suspect_rows(fit)$row, 40)
  expect_equal(suspect_rows(unwarned(levnet(y ~ a + b, data, size = 0)))$row, c(5, 9, 14, 15, 40))
})

test_that("a transformed variable is reported in its own units", {
  set.seed(4)
  clean <- data.frame(x = runif(40, 1, 9))
  clean$y <- 3 * clean$x^2 * exp(rnorm(40, sd = 0.02))
  typed <- mistype(mistype(clean, "y", 7, clean$y[7] * 10), "x", 21, 9999)
  found <- suspect_rows(unwarned(levnet(log(y) ~ log(x), typed, size = 0)))
  expect_equal(found$column, c("y", "x"))
  expect_equal(found$value, c(typed$y[7], 9999))
  expect_equal(found$expected, c(clean$y[7], clean$x[21]), tolerance = 0.1)
})

test_that("counts are judged with their exposure, and classes by their inputs", {
  set.seed(5)
  data <- data.frame(x = runif(80, 0, 3), hours = sample(c(1, 5, 25), 80, TRUE))
  data$n <- rpois(80, data$hours * exp(1 + data$x / 2))
  counted <- function(data) levnet(n ~ x + offset(log(hours)), data, size = 0, family = poisson)
  expect_equal(nrow(suspect_rows(counted(data))), 0)
  expect_warning(fit <- overdispersed(counted(mistype(data, "n", 12, 9999))), class = warned)
  expect_equal(suspect_rows(fit)$row, 12)
  typed <- mistype(iris, "Sepal.Width", 60, -999)
  expect_warning(fit <- levnet(Species ~ ., typed, size = 0), class = warned)
  found <- suspect_rows(fit)
  expect_equal(as.list(found[1:3]), list(row = 60, column = "Sepal.Width", value = -999))
})

test_that("a mistake is found among more rows than a reference is fitted to", {
  typed <- mistype(plane_rows(3000), "y", c(2, 1502), c(-999, 50))
  expect_warning(fit <- levnet(y ~ a + b, typed, size = 0), "Row 2:", class = warned)
  expect_equal(suspect_rows(fit)$row, c(2, 1502))
})

test_that("the warning changes neither the fit nor the random stream, and comes once", {
  typed <- mistype(wave_rows(), "y", 20, 9999)
  set.seed(6)
  expect_warning(fit <- levnet(y ~ x, typed, size = 2), class = warned)
  stream <- .Random.seed
  set.seed(6)
  unchecked <- run_procedure(fit$specification, y ~ x, typed, fit$call, getOption("na.action"))
  expect_identical(.Random.seed, stream)
  expect_identical(coef(fit), coef(unchecked))
  expect_equal(nobs(fit), 60)
  expect_no_warning(class = warned, {
    committee(fit)
    cross_validate(fit, k_fold(2))
    predict(fit, typed[1, ], interval = "confidence", method = "bootstrap", n_resamples = 10)
  })
})

test_that("the summary names the suspects, and the plots cross them", {
  fit <- unwarned(levnet(y ~ a + b, mistype(plane_rows(), "y", c(8, 31), c(90, 9999)), size = 0))
  expect_match(summary(fit)$checks[["suspects"]], "rows 8, 31")
  for (type in c("fit", "residuals", "leverage")) {
    crosses <- Filter(function(layer) !is.null(layer$mapping$shape), autoplot(fit, type)$layers)
    expect_equal(crosses[[1]]$data$position, c(8, 31))
  }
})

test_that("the result prints each value in its own digits, and tidies to a plain table", {
  typed <- mistype(plane_rows(), "y", c(8, 31), c(0.012345, 9999))
  found <- suspect_rows(unwarned(levnet(y ~ a + b, typed, size = 0)))
  expect_output(print(found), "2 values look mistaken.* 0.012345 .* 9999 .*code for a missing")
  expect_output(print(found[0, ]), "No value looks")
  expect_output(print(found["row"]), "31")
  expect_s3_class(tidy(found), c("tbl_df", "tbl", "data.frame"), exact = TRUE)
  expect_equal(as.list(tidy(found)), as.list(found))
})

test_that("a long tail is no mistake, in an input or in the response", {
  for (seed in 1:3) {
    set.seed(seed)
    data <- data.frame(a = rlnorm(60, sdlog = 1.5), b = rexp(60))
    data$y <- 2 * data$a + data$b + rnorm(60, sd = 0.3)
    expect_no_warning(fit <- levnet(y ~ a + b, data, size = 0), class = warned)
    expect_equal(nrow(suspect_rows(fit)), 0)
  }
})

test_that("a 99 draws a warning only if it is far out", {
  expect_no_warning(fit <- levnet(type ~ ., MASS::Pima.tr, size = 0), class = warned)
  expect_equal(suspect_rows(fit)$value, 99)
  expect_warning(levnet(y ~ a + b, mistype(plane_rows(), "b", 3, 99), size = 0), class = warned)
})

test_that("only the package's own fits are taken", {
  expect_error(suspect_rows(cars), class = "levnet_error")
})

test_that("a curve that turns at the end of the data draws no warning", {
  data <- data.frame(x = seq(0, 10, length.out = 12))
  data$y <- 5 * exp(-3 * data$x) + 3 * exp(-0.2 * data$x) + sin(1:12) / 50
  expect_no_warning(levnls(y ~ a * exp(-k * x), data, list(a = 5, k = 0.3)))
})

test_that("a summary of many rows names a mistake that is too small for a warning", {
  data <- teacher_data(300)
  expect_false("suspects" %in% names(summary(seeded(levnet(y ~ ., data, size = 3)))$checks))
  data$y[17] <- teacher_mean(data)[17] + 0.75
  expect_no_warning(fit <- seeded(levnet(y ~ ., data, size = 3)))
  expect_match(summary(fit)$checks[["suspects"]], "row 17")
})
