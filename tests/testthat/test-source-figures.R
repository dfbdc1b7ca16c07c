# The objects that a vignette's script makes.
run_figures <- function(name) {
  skip_on_cran()
  withr::local_preserve_seed()
  figures <- new.env()
  script <- system.file("figures", name, package = "levnet")
  suppressWarnings(source(script, figures), classes = "levnet_warning")
  figures
}

thesis <- run_figures("overfitting.R")

# The half-width of the confidence band that autoplot() draws.
band_of <- function(fit) {
  bands <- ggplot2::layer_data(autoplot(fit), 1)
  band <- bands[bands$group == 2, ]
  data.frame(x = band$x, width = (band$ymax - band$ymin) / 2)
}

test_that("2.1 and 2.2: the rigid family has the bias, and the supple one the variance", {
  errors <- sapply(split(thesis$families$data, thesis$families$data$family), function(curves) {
    centre <- ave(curves$y, curves$x)
    c(bias = mean((centre - thesis$hill(curves$x))^2), variance = mean((curves$y - centre)^2))
  })
  expect_gt(errors["bias", 1], 10 * max(errors["bias", 2:3]))
  expect_identical(order(errors["variance", ]), 1:3)
  expect_same(which.min(colSums(errors)), 2)
})

test_that("2.3: every row is tested once, in folds of equal size", {
  tested <- subset(thesis$folds$data, role == "Test")
  expect_identical(sort(tested$row), 1:30)
  expect_same(c(table(tested$split)), rep(6, 5))
})

test_that("2.4: the training error keeps falling, while the held-out error turns", {
  curves <- autoplot(thesis$stopped, "training")$data
  errors <- split(curves$error, curves$rows)
  expect_true(all(diff(errors[["Training rows"]]) <= 0))
  expect_same(which.min(errors[["Held-out rows"]]) - 1, thesis$stopped$iterations)
  expect_gt(tail(errors[["Held-out rows"]], 1), 1.1 * min(errors[["Held-out rows"]]))
})

test_that("2.5: a rank-deficient fit passes through the rows whose leverage is 1", {
  rank <- check_rank(thesis$overfitted)
  expect_false(rank$full_rank)
  expect_false(all(rank$tests))
  followed <- residuals(thesis$overfitted)[hatvalues(thesis$overfitted) > 0.9999]
  expect_gt(length(followed), 0)
  expect_lt(max(abs(followed)), sigma(thesis$overfitted) / 100)
})

test_that("2.6 and 2.8: the two intervals are perpendicular, and the model's is the shorter", {
  across <- ggplot2::layer_data(thesis$perpendicular, 2)
  up <- ggplot2::layer_data(thesis$perpendicular, 3)
  expect_same((up$ymax - up$ymin) / (across$xmax - across$xmin), sqrt(hatvalues(thesis$fit)[1]))

  figure <- autoplot(thesis$fit, "observed")
  up <- ggplot2::layer_data(figure, 2)
  across <- ggplot2::layer_data(figure, 4)
  expect_identical(c(nrow(up), nrow(across)), c(nobs(thesis$fit), 1L))
  expect_same(across$xmax - across$xmin, 2 * qt(0.975, df.residual(thesis$fit)) * sigma(thesis$fit))
  expect_lt(max(up$ymax - up$ymin), across$xmax - across$xmin)
})

test_that("2.7: the band holds the truth, and is wider where rows are few", {
  band <- band_of(thesis$fit)
  expect_gt(mean(band$width[band$x > 5]), 1.4 * mean(band$width[band$x < 5]))
  expect_gt(mean(abs(predict(thesis$fit, band) - thesis$hill(band$x)) < band$width), 0.9)
})

test_that("2.9: the band of a line is narrowest where there are no points", {
  band <- band_of(thesis$line)
  expect_false(any(thesis$apart$x > 3 & thesis$apart$x < 7))
  expect_lt(abs(band$x[which.min(band$width)] - 5), 1)
})

test_that("2.10 and 2.11: the band swells in the gap, and two points there repair it", {
  before <- band_of(thesis$gap)
  inside <- before$x > 4 & before$x < 6
  expect_gt(max(before$width[inside]), 4 * max(before$width[!inside]))
  expect_true(all(thesis$wanted$x > 4 & thesis$wanted$x < 6))
  expect_lt(max(band_of(thesis$repaired)$width), max(before$width) / 3)
})

lecture <- run_figures("risk.R")

test_that("the training error falls with complexity, and the test error turns", {
  means <- with(lecture$complexity$data, tapply(error, list(size, rows), mean))
  expect_true(all(diff(means[, "Training rows"]) < 0))
  expect_true(names(which.min(means[, "New rows"])) %in% c("2", "3"))
  expect_gt(means["8", "New rows"], 1.1 * min(means[, "New rows"]))
  expect_true(all(diff(means[3:6, "New rows"] - means[3:6, "Training rows"]) > 0))
})

test_that("Birthwt: the training error takes every column, and three criteria take the same six", {
  best <- subset(lecture$panels$data, best)
  expect_identical(as.character(best$model), c("9", "6", "6", "6"))
  expect_same(best$value[4], 0.2154, 1e-3)
  expect_named(
    coef(lecture$best_subsets[["6"]])[-1],
    c("lwt", "race2", "race3", "smoke", "ht", "ui")
  )
})
