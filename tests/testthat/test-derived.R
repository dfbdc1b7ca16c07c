elimination <- subset(Indometh, Subject == 1 & time < 2)
limits_of <- function(table) unname(as.matrix(table[c("conf.low", "conf.high")]))

test_that("a profile interval is that of the model with the quantity as a parameter", {
  fit <- levnls(conc ~ a * exp(-k * time), elimination)
  answer <- derived(fit, half = log(2) / k, area = a / k)
  start <- c(half = 0.5, area = 1.5)
  peer <- nls(conc ~ area * log(2) / half * 2^(-time / half), elimination, start)
  expect_named(answer, c("term", "estimate", "std.error", "conf.low", "conf.high"))
  expect_equal(answer$estimate, unname(coef(peer)), tolerance = 1e-5)
  expect_equal(answer$std.error, unname(sqrt(diag(vcov(peer)))), tolerance = 1e-4)
  expect_equal(limits_of(answer), unname(suppressMessages(confint(peer))), tolerance = 1e-3)
})

test_that("a ratio in a linear model gets Fieller's limits, and a sum gets Student's", {
  fit <- levnet(dist ~ speed, cars, size = 0)
  peer <- lm(dist ~ speed, cars)
  answer <- derived(fit, zero = -`(Intercept)` / speed, `(Intercept)` + 10 * speed, level = 0.9)
  speeds <- data.frame(speed = c(limits_of(answer)[1, ], 10))
  band <- predict(peer, speeds, interval = "confidence", level = 0.9)
  expect_equal(c(band[1, "upr"], band[2, "lwr"]), c(0, 0), tolerance = 1e-5)
  expect_equal(limits_of(answer)[2, ], unname(band[3, -1]), tolerance = 1e-6)
})

test_that("the profile follows the family, the weights and the decay", {
  counts <- levnet(breaks ~ wool, warpbreaks, size = 0, family = quasipoisson())
  peer <- glm(breaks ~ wool, quasipoisson(), warpbreaks)
  level <- 2 * pnorm(qt(0.975, 52)) - 1
  expected <- exp(suppressMessages(confint(peer, "woolB", level)))
  expect_equal(c(limits_of(derived(counts, exp(woolB)))), unname(expected), tolerance = 1e-3)
  ridge <- levnet(mpg ~ wt + hp, mtcars, size = 0, decay = 3, weights = cyl)
  expect_equal(derived(ridge, wt + hp), derived(ridge, wt + hp, method = "delta"), tolerance = 1e-5)
})

test_that("an interval is open where the data set no limit, and stops at a bound", {
  withr::local_seed(2)
  flat <- data.frame(x = 1:10, y = 5 * exp(-0.01 * 1:10) + rnorm(10, 0, 0.3))
  fit <- levnls(y ~ a * exp(-k * x), flat, list(a = 5, k = 0.01))
  rate <- confint(fit)["k", ]
  expect_warning(answer <- derived(fit, 1 / k, k^2), class = "levnet_warning_profile")
  expect_equal(limits_of(answer), rbind(c(1 / rate[[2]], Inf), c(0, rate[[2]]^2)), tolerance = 1e-5)
  expect_equal(derived(update(fit, lower = c(k = 0)), 2 * k)$conf.low, 0)
})

test_that("the bootstrap is near the profile on many rows", {
  withr::local_seed(1)
  rows <- data.frame(x = runif(200, 0, 5))
  rows$y <- 4 * exp(-0.5 * rows$x) + rnorm(200, 0, 0.2)
  fit <- levnls(y ~ a * exp(-k * x), rows)
  expect_equal(derived(fit, 1 / k, method = "bootstrap"), derived(fit, 1 / k), tolerance = 0.25)
  line <- levnet(y ~ x, rows, size = 0)
  resampled <- derived(line, 2 * x, method = "bootstrap", n_resamples = 60)
  expect_equal(limits_of(resampled), unname(2 * confint(line, "x")), tolerance = 0.05)
})

test_that("groups, indexed and held parameters, and the caller's variables can be used", {
  factor <- 60
  fits <- levnls(rate ~ top * conc / (half + conc) | state, Puromycin)
  answer <- derived(fits, hourly = factor * top, method = "delta")
  expect_identical(as.character(answer$state), names(fits))
  expect_equal(answer$estimate, 60 * coef(fits)$top)
  fit <- levnls(rate ~ top[state] * conc / (half + conc), Puromycin, fixed = c(half = 0.06))
  answer <- derived(fit, top[1] - top[2], top1 - top2, half)
  expect_equal(answer[1, -1], answer[2, -1], ignore_attr = TRUE)
  expect_equal(unlist(answer[3, -1]), c(0.06, 0, 0.06, 0.06), ignore_attr = TRUE)
})

test_that("a quantity that makes no sense is refused", {
  fit <- levnls(conc ~ a * exp(-k * time), elimination)
  expect_error(derived(fit), class = "levnet_error_argument")
  expect_error(derived(fit, 1 / rate), "rate", class = "levnet_error_argument")
  expect_error(derived(fit, log(2)), "none", class = "levnet_error_argument")
  expect_error(derived(fit, c(a, k / 0)), "finite", class = "levnet_error_argument")
  expect_error(derived(fit, f = 1 / k), "named", class = "levnet_error_argument")
  withr::local_seed(1)
  expect_error(derived(levnet(dist ~ speed, cars, 1), speed), class = "levnet_error_unsupported")
})
