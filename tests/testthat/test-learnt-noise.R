# Noise that is learnt, misstated or uneven must wreck neither a fit nor its intervals.

test_that("a noise model does not give up the loud rows of a curve that spans decades", {
  skip_on_cran()
  x <- seq(0, 1, length.out = 40)
  truths <- list(50 * exp(-9 * x), exp(7 * x), 10 * pmax(x - 0.6, 0))
  for (k in 1:6) {
    truth <- truths[[k %% 3 + 1]]
    data <- data.frame(x, y = truth * exp(seeded(rnorm(40, 0, 0.12), k)))
    fit <- seeded(levnet(y ~ x, data, noise = if (k > 3) ~x else ~.fitted))
    expect_lt(sqrt(mean((fitted(fit) - truth)^2)), 0.25 * sd(truth))
    expect_true(all(is.finite(predict(fit, interval = "prediction"))))
  }
})

test_that("Student's scale does not collapse onto tied responses", {
  data <- data.frame(x = seq(0, 10, length.out = 70))
  data$y <- pmax(2 * (data$x - 7.5) + seeded(rnorm(70, 0, 0.5)), 0)
  fits <- list(
    seeded(levnet(y ~ x, data, family = "student")),
    seeded(levnls(y ~ b * pmax(x - a, 0), data, family = "student"))
  )
  for (fit in fits) {
    expect_same(sigma(fit), 0.5, 0.5)
    expect_same(predict(fit, data.frame(x = 9.5)), 4, 0.15)
  }
})

test_that("a surface with more terms than rows leaves some to measure the noise", {
  data <- as.data.frame(matrix(seeded(rnorm(230 * 9)), 230))
  data$y <- 2 * data$V1 - data$V2^2 + seeded(rnorm(230, 0, 0.4), 2)
  for (size in list(0, NULL)) {
    fit <- seeded(levnet(y ~ ., data[1:30, ], size, degree = 2))
    limits <- suppressWarnings(predict(fit, data[-(1:30), ], interval = "prediction"))
    expect_gte(df.residual(fit), 3 - 1e-6)
    expect_gt(mean(data$y[-(1:30)] > limits[, "lwr"] & data$y[-(1:30)] < limits[, "upr"]), 0.85)
  }
})

test_that("a search does not fit scatter that known_sd or the family denies", {
  skip_on_cran()
  x <- seq(0, 5, length.out = 60)
  data <- seeded(data.frame(
    x, y = sin(x) + rnorm(60, 0, 0.4), count = rnbinom(60, 4, mu = 80 * exp(sin(x) / 2)),
    hits = rbinom(60, 200, plogis(sin(x) + rnorm(60, 0, 0.5)))
  ), 2)
  cases <- list(
    list(quote(levnet(y ~ x, data, known_sd = 0.04)), sin(x), data$y),
    list(quote(levnet(count ~ x, data, family = poisson())), 80 * exp(sin(x) / 2), data$count),
    list(quote(levnet(cbind(hits, 200 - hits) ~ x, data, family = binomial)), NULL, data$hits / 200)
  )
  holds <- function(limits, values) mean(values >= limits[, "lwr"] & values <= limits[, "upr"])
  for (case in cases) {
    expect_caution(fit <- seeded(eval(case[[1]])), "overdispersed", "allow for that")
    expect_lt(fit$edf, 9)
    expect_gt(holds(predict(fit, interval = "confidence"), case[[2]] %||% plogis(sin(x))), 0.8)
    expect_gt(holds(predict(fit, interval = "prediction"), case[[3]]), 0.88)
  }
  expect_no_warning(right <- seeded(levnet(y ~ x, data, known_sd = 0.4)))
  expect_identical(residual_scale(right), 1)
})

test_that("a right known_sd lets few rows follow a curve that they would take for noise", {
  x <- seq(0, 4.75, length.out = 15)
  data <- data.frame(x, y = sin(3 * x) + seeded(rnorm(15, 0, 0.01)))
  fit <- seeded(suppressWarnings(levnet(y ~ x, data, known_sd = 0.01)))
  between <- data.frame(x = x[-1] - 0.17)
  expect_lt(sd(predict(fit, between) - sin(3 * between$x)), 0.15)
  expect_identical(residual_scale(fit), 1)
})

test_that("counts with far too many zeros are named, and ordinary ones are not", {
  data <- seeded(data.frame(x = runif(200), kept = rbinom(200, 1, 0.7)))
  data$y <- seeded(rpois(200, exp(2.5 + data$x)), 2)
  for (family in c("poisson", "quasipoisson", "negbin")) {
    said <- capture_warnings(fit <- levnet(y * kept ~ x, data, size = 0, family = family))
    expect_match(said, "of the counts are 0", all = FALSE)
    expect_true("zeros" %in% names(summary(fit)$checks))
  }
  data$sparse <- seeded(rnbinom(200, 0.5, mu = exp(data$x)), 3)
  expect_no_warning(levnet(sparse ~ x, data, size = 0, family = "negbin"))
})

plate <- function(spread) {
  data <- data.frame(dose = rep(300 / 2^(0:7), 3))
  means <- 0.1 + 2 / (1 + 150 / data$dose)
  transform(data, y = means + rnorm(24) * spread(means))
}
assay <- y ~ low + (top - low) / (1 + half / dose)
assay_start <- c(low = 0.1, top = 2.1, half = 150)

test_that("a parameter's interval covers under a constant relative error, and blames no row", {
  skip_on_cran()
  fits <- seeded(replicate(150, simplify = FALSE, {
    suppressWarnings(levnls(assay, plate(function(means) 0.07 * means), assay_start))
  }))
  holds <- function(fit, ...) findInterval(150, confint(fit, "half", ...)) == 1
  expect_gt(mean(vapply(fits, holds, NA)), 0.91)
  expect_lt(mean(vapply(fits, holds, NA, method = "profile")), 0.88)
  expect_lte(sum(vapply(lapply(fits[1:40], suspect_rows), nrow, 0) > 0), 3)
})

test_that("uneven noise moves the intervals alone, and even noise moves nothing", {
  data <- seeded(plate(function(means) 0.07 * means))
  fit <- levnls(assay, data, assay_start)
  oracle <- nls(assay, data, assay_start)
  expect_same(vcov(fit), vcov(oracle), 1e-4)
  expect_same(residuals(fit, "pearson"), residuals(oracle, "pearson"), 1e-4)
  expect_same(unlist(derived(fit, 2 * half)[4:5]), 2 * confint(fit, "half"), 1e-3)
  expect_gt(diff(confint(fit, "half")[1, ]), diff(confint(fit, "half", method = "profile")[1, ]))
  expect_match(summary(fit)$notes, "noise varies", all = FALSE)
  even <- levnls(assay, seeded(plate(function(means) 0.05)), assay_start)
  expect_identical(confint(even), confint(even, method = "profile"))
})

test_that("logLik() counts the parameters of the noise, as gnls() does", {
  data <- seeded(plate(function(means) 0.07 * means))
  oracle <- nlme::gnls(assay, data, start = assay_start, weights = nlme::varPower())
  own <- logLik(levnls(assay, data, assay_start, noise = ~.fitted))
  expect_equal(attr(own, "df"), attr(logLik(oracle), "df"))
  expect_same(own, logLik(oracle), 0.01)
})
