test_that("a straight line is inverted as in the closed form", {
  peer <- lm(dist ~ speed, cars)
  closed_form <- function(y, noise) {
    slope <- coef(peer)[[2]]
    reach <- (qt(0.975, 48) * sigma(peer))^2
    gap <- y - mean(cars$dist)
    roots <- polyroot(c(
      gap^2 - reach * (noise + 1 / 50), -2 * slope * gap, slope^2 - reach / (49 * var(cars$speed))
    ))
    mean(cars$speed) + c(gap / slope, sort(Re(roots)))
  }
  fit <- levnet(dist ~ speed, cars, size = 0)
  answer <- inverse_predict(fit, c(20, 75), replicates = c(1, 3))
  expect_named(answer, c("y", "estimate", "lower", "upper", "status"))
  expected <- rbind(closed_form(20, 1), closed_form(75, 1 / 3))
  expect_equal(unname(as.matrix(answer[2:4])), expected, tolerance = 1e-7)
  level <- inverse_predict(fit, 20, interval = "confidence")
  expect_equal(unname(unlist(level[2:4])), closed_form(20, 0), tolerance = 1e-7)
  expect_true(is.na(inverse_predict(fit, 20, interval = "none")$lower))
})

test_that("a logistic dose is that of dose.p()", {
  fit <- levnet(am ~ wt, mtcars, size = 0, family = binomial())
  doses <- MASS::dose.p(glm(am ~ wt, binomial(), mtcars), p = c(0.5, 0.9))
  answer <- inverse_predict(fit, c(0.5, 0.9))
  expect_equal(answer$estimate, as.vector(doses), tolerance = 1e-6)
  band <- predict(fit, data.frame(wt = answer$upper), type = "response", interval = "confidence")
  expect_equal(unname(band[, "upr"]), c(0.5, 0.9), tolerance = 1e-6)
})

test_that("every solution is found, and neither a pole nor a missing reading is one", {
  withr::local_seed(1)
  rows <- data.frame(x = seq(0.2, 9, length.out = 30))
  rows$y <- 2 * sin(rows$x) + rnorm(30, 0, 0.05)
  fit <- levnls(y ~ a * sin(x), rows)
  first <- asin(1 / coef(fit)[[1]])
  expect_warning(answer <- inverse_predict(fit, c(5, 1, NA)), class = "levnet_warning_no_solution")
  expect_identical(answer$y, c(5, 1, 1, 1, 1, NA))
  expect_equal(answer$estimate, c(NA, first + c(0, pi - 2 * first, 2 * pi, 3 * pi - 2 * first), NA))
  rows$y <- 1 / (rows$x - 4.6) + rnorm(30, 0, 0.05)
  pole <- levnls(y ~ a / (x - 4.6), rows)
  expect_warning(inverse_predict(pole, 0), class = "levnet_warning_no_solution")
})

test_that("a side is open where the curve levels off, and other inputs are held", {
  fit <- levnls(rate ~ top[state] * conc / (half + conc), Puromycin)
  expect_message(answer <- inverse_predict(fit, 190), "state = treated")
  expect_identical(answer$upper, Inf)
  other <- inverse_predict(fit, 100, at = list(state = "untreated"))
  expect_equal(other$estimate, with(as.list(coef(fit)), half * 100 / (top2 - 100)))
  fits <- levnls(rate ~ top * conc / (half + conc) | state, Puromycin)
  expect_equal(inverse_predict(fits, 100)$estimate, with(coef(fits), half * 100 / (top - 100)))
})

test_that("weights that depend on the input go with the reading", {
  fit <- levnet(dist ~ speed, cars, size = 0, weights = 1 / speed)
  answer <- inverse_predict(fit, 40)
  ends <- data.frame(speed = c(answer$lower, answer$upper))
  peer <- lm(dist ~ speed, cars, weights = 1 / speed)
  band <- predict(peer, ends, interval = "prediction", weights = 1 / ends$speed)
  expect_equal(c(band[1, "upr"], band[2, "lwr"]), c(40, 40), tolerance = 1e-7)
  expect_s3_class(ggplot2::ggplot_build(autoplot(answer)), "ggplot_built")
})

test_that("the mean of several counts is read as their sum would be", {
  withr::local_seed(1)
  rows <- data.frame(x = 1:12, y = rpois(12, exp(2 + 0.25 * 1:12)), time = 1)
  fit <- levnet(y ~ x + offset(log(time)), rows, size = 0, family = poisson())
  answer <- inverse_predict(fit, 40, replicates = 4)
  ends <- data.frame(x = answer$lower + c(-0.01, 0.01), time = 4)
  limits <- unname(predict(fit, ends, interval = "prediction")[, "upr"])
  expect_identical(limits >= 160, c(FALSE, TRUE))
})

test_that("a date is solved for as a date", {
  rows <- data.frame(day = as.Date("2020-01-01") + 0:9, y = 0:9 + c(0.1, -0.1))
  answer <- inverse_predict(levnet(y ~ day, rows, size = 0), 4.5)
  expect_equal(answer$estimate, as.Date("2020-01-05") + 0.5)
})

test_that("bad requests are refused", {
  fit <- levnet(mpg ~ wt + hp + factor(am), mtcars, size = 0)
  for (call in expression(
    inverse_predict(fit, 20), inverse_predict(fit, 20, "am"), inverse_predict(fit, "20", "wt"),
    inverse_predict(fit, 20, "wt", at = list(wt = 2)),
    inverse_predict(fit, 20, "wt", list(cyl = 4)), inverse_predict(fit, 20, "wt", replicates = 0)
  )) {
    expect_error(eval(call), class = "levnet_error_argument")
  }
})
