test_that("a search adopts the lots that their inputs give away, unless they are denied", {
  set.seed(1)
  draw <- function(n) lot_data(n, 10, truth = function(d) 2 * tanh(d$x))[-1]
  data <- draw(20)
  fit <- levnet(y ~ ., data)
  expect_output(print(fit), "groups\\s+=\\s+~\\s+a:b")
  new <- draw(200)
  expect_lt(sqrt(mean((new$y - predict(fit, new))^2)), 1.2)
  expect_equal(prediction_error(fit)$rmse, sd(data$y - 2 * tanh(data$x)), tolerance = 0.15)
  expect_identical(prediction_error(levnet(y ~ ., data, groups = FALSE, serial = FALSE))$new, "row")
})

test_that("a search adopts serial errors, but sorted rows are no evidence", {
  set.seed(2)
  data <- logged_data(120, 0.9)[-1]
  fit <- function(data, ...) levnet(y ~ x, data, size = 0:1, ...)
  expect_identical(prediction_error(fit(data))$new, "time")
  expect_identical(prediction_error(fit(data, serial = FALSE))$new, "row")
  noisy <- transform(data, y = sin(3 * x) + rnorm(x))
  for (by in noisy) {
    expect_identical(prediction_error(fit(noisy[order(by), ]))$new, "row")
  }
  grid <- transform(expand.grid(x = 1:10, z = 1:9), y = sin(x) * z + rnorm(90, 0, 0.1))
  expect_identical(prediction_error(levnet(y ~ ., grid, size = 0:1))$new, "row")
})

test_that("size 0 keeps the estimates of lm(), and its default intervals allow for the lots", {
  set.seed(3)
  data <- lot_data(20, 8)
  fit <- levnet(y ~ x + a + b, data[-1], size = 0)
  peer <- lm(y ~ x + a + b, data)
  declared <- levnet(y ~ x + a + b, data, size = 0, groups = ~lot)
  expect_equal(coef(fit), coef(peer))
  expect_equal(vcov(fit), vcov(peer))
  expect_equal(confint(fit, method = "profile"), confint(peer))
  expect_equal(confint(fit, "a"), confint(declared, "a"), tolerance = 0.05)
  new <- data.frame(x = 0, a = 0.5, b = 0.5)
  band <- function(model, ...) predict(model, new, interval = "confidence", ...)
  expect_equal(band(fit, method = "delta"), band(peer))
  expect_equal(band(fit), band(declared), tolerance = 0.05)
  expect_equal(prediction_error(fit)$rmse, cross_validate(fit, k_fold(20))$rmse, tolerance = 0.1)
  expect_match(summary(fit)$checks[["dependence"]], "groups = ~ a:b", fixed = TRUE)
})

test_that("a formula's intervals cover under serial errors that nobody declared", {
  set.seed(4)
  covered <- replicate(30, {
    fit <- levnls(y ~ a + b * x, logged_data(100, 0.8)[-1], c(a = 0, b = 1))
    prod(confint(fit, "a")) < 0
  })
  expect_gt(mean(covered), 0.8)
})

test_that("the summary names a column that groups the residuals, and a series along an input", {
  set.seed(5)
  fit <- levnet(y ~ x, lot_data()[sample(72), c("lot", "x", "y")], size = 0)
  expect_match(summary(fit)$checks[["groups"]], "groups = ~ lot", fixed = TRUE)
  fit <- levnet(I(y - x) ~ time, logged_data(), size = 0)
  expect_match(summary(fit)$checks[["order"]], "serial = ~ time", fixed = TRUE)
  expect_length(summary(levnet(y ~ x, lot_data(between = 0), size = 0))$checks, 0)
})

test_that("repeated scans of a sample count as one", {
  set.seed(6)
  loadings <- matrix(rnorm(4 * 60), 4)
  scan <- function(n, times) {
    amounts <- matrix(rnorm(4 * n), n)
    rows <- rep(seq_len(n), each = times)
    spectra <- (amounts %*% loadings + rnorm(60 * n, 0, 0.3))[rows, ]
    data.frame(y = (amounts[, 1] + rnorm(n, 0, 0.5))[rows], x = I(jitter(spectra, amount = 0.01)))
  }
  errors <- replicate(4, {
    fit <- levnet(y ~ x, scan(30, 3), size = 0:1)
    new <- scan(200, 1)
    c(prediction_error(fit)$risk, mean((new$y - predict(fit, new))^2))
  })
  expect_equal(sqrt(mean(errors[1, ])), sqrt(mean(errors[2, ])), tolerance = 0.25)
  guesses <- transform(scan(30, 3), y = rep(runif(30) < 0.5, each = 3))
  expect_gt(prediction_error(levnet(y ~ x, guesses, size = 0:1))$risk, 0.25)
})

test_that("many levels are shrunk, and a new one gets their average with a wider interval", {
  set.seed(7)
  for (n_levels in c(30, 150)) {
    effects <- rnorm(n_levels, 0, 0.5)
    draw <- function(times) {
      data <- data.frame(tool = gl(n_levels, times), x = runif(n_levels * times))
      transform(data, y = x + effects[tool] + rnorm(x))
    }
    data <- draw(3)
    fit <- levnet(y ~ x + factor(tool), data, size = 0)
    shrunk <- levnet(y ~ x + tool, data)
    new <- draw(20)
    error <- function(model) mean((new$y - predict(model, new))^2)
    expect_lt(error(shrunk), 0.98 * error(fit))
    rows <- data.frame(x = 0.5, tool = c(levels(data$tool), "new"))
    limits <- suppressWarnings(predict(shrunk, rows, interval = "prediction"))
    expect_equal(limits[[n_levels + 1, "fit"]], mean(limits[1:n_levels, "fit"]), tolerance = 0.05)
    widths <- limits[, "upr"] - limits[, "lwr"]
    expect_gt(widths[[n_levels + 1]], median(widths))
  }
})

test_that("the spanning order gives the clusters of single linkage", {
  x <- seeded(matrix(rnorm(120), 40))
  tree <- engine_spanning_order(x)
  expected <- hclust(dist(x), "single")
  expect_same(sort(tree$edge)[-40], expected$height)
  height <- mean(expected$height[30:31])
  runs <- cumsum(tree$edge[order(tree$place)] > height)[tree$place]
  expect_identical(match(runs, unique(runs)), unname(cutree(expected, h = height)))
})
