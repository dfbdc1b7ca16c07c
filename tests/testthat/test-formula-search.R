# Fits with no start or a poor one, and what is said of those that fail.

simulated <- function(model, x, truth, noise = 0.02, seed = 1) {
  set.seed(seed)
  means <- eval(model[[3]], c(as.list(truth), list(x = x)))
  data.frame(x, y = means + rnorm(length(x), 0, noise * diff(range(means))))
}

from_truth <- function(model, data, truth) deviance(levnls(model, data, truth, n_starts = 1))

# Each truth is for an x multiplied by u and a y multiplied by v.
search_cases <- list(
  list(y ~ b + a / (1 + exp(p + q * x)), 1549.5 + 0:59 / 59, quote(c(v, 4 * v, 31002, -20 / u))),
  list(y ~ a * exp(k * x) + b, 1980:2020, quote(c(v * exp(-80), 0.04 / u, v))),
  list(y ~ a * x^h / (m^h + x^h), c(0, 10^(-6:6 / 3)), quote(c(5 * v, 1.5, 2 * u))),
  list(y ~ a * exp(-k * x) * cos(w * x + p), 0:79 / 8, quote(c(v, 0.2 / u, 5 / u, 2))),
  list(y ~ a * dnorm(x, m, s) + b * dnorm(x, m2, s2), 0:99, quote(c(v, 30, 2, v, 70, 6) * u)),
  list(
    y ~ a + b * pmax(x - m, 0) + d * pmax(x - m2, 0), 0:39,
    quote(c(v, v / u, 9 * u, -v / u, 25 * u))
  ),
  list(y ~ m / (1 + (m / m0 - 1) * exp(-k * x)), 0:19, quote(c(9 * v, 0.2 * v, 0.5 / u)))
)

test_that("with no start, models in any units reach the minimum that the truth leads to", {
  for (case in search_cases) {
    for (units in list(c(u = 1, v = 1), c(u = 1e-7, v = 1e5), c(u = 1e6, v = 1e-8))) {
      model <- case[[1]]
      truth <- setNames(eval(case[[3]], as.list(units)), setdiff(all.vars(model), c("x", "y")))
      data <- simulated(model, case[[2]] * units[["u"]], truth)
      expect_silent(fit <- levnls(model, data))
      expect_lte(deviance(fit) / from_truth(model, data, truth), 1 + 1e-7, label = deparse1(model))
    }
  }
})

test_that("a model that runs in R needs no start either", {
  model <- y ~ top * pgamma(x, shape, rate)
  truth <- c(top = 3e4, shape = 4, rate = 6e-4)
  data <- simulated(model, 1:30 * 700, truth)
  expect_same(deviance(levnls(model, data)), from_truth(model, data, truth))
})

test_that("bounds, weights and a partial start hold in the search", {
  model <- y ~ b + a * exp(-k * x)
  data <- transform(simulated(model, 0:19, c(b = -0.2, a = 3, k = 0.3)), w = 1:20)
  reference <- nls(y ~ a * exp(-k * x), data, c(a = 3, k = 0.3), weights = w)
  expect_same(coef(levnls(model, data, weights = w, lower = 0)), c(0, coef(reference)), 1e-5)
  expect_caution(fit <- levnls(model, data, list(k = c(0.01, 9))), "guessed_parameters")
  expect_same(deviance(fit), from_truth(model, data, c(b = 0, a = 3, k = 0.3)))
  expect_identical(nrow(candidates(levnls(model, data, n_starts = 17))), 17L)
})

test_that("of minima that are one curve, every seed gives the plainest", {
  wave <- y ~ a * sin(w * x + p)
  swing <- y ~ lo + (hi - lo) / (1 + (x / m)^h)
  peak <- y ~ a * exp(-((x - m) / s)^2)
  cases <- list(
    list(wave, rep(0:23, 2), c(a = 2, w = 0.5, p = 2.5)), list(peak, 0:30, c(a = 2, m = 9, s = 3)),
    list(swing, 10^(-6:6 / 3), c(lo = 1, hi = 9, m = 2, h = 1.2))
  )
  for (case in cases) {
    data <- simulated(case[[1]], case[[2]], case[[3]], 0.002)
    for (seed in 1:8) {
      set.seed(seed)
      expect_silent(fit <- levnls(case[[1]], data))
      expect_same(coef(fit), case[[3]], 0.02)
    }
  }
})

test_that("a minimum that fits as well and means something else is named", {
  model <- y ~ 100 * ka / (volume * (ka - ke)) * (exp(-ke * x) - exp(-ka * x))
  data <- simulated(model, c(1:4 / 2, 3:6, 8, 12, 24), c(ka = 1.5, volume = 10, ke = 0.2), 0.005)
  expect_caution(fit <- levnls(model, data), "rival_minimum", "volume = 1.3")
  other <- use_candidate(fit, fit$findings$rival)
  expect_same(fitted(other), fitted(fit), 1e-6)
  expect_same(coef(other)[c("ke", "ka")], coef(fit)[c("ka", "ke")], 1e-6)
  expect_named(summary(fit)$checks["rival"], "rival")
  expect_silent(levnls(model, data, upper = c(ke = 1)))

  twins <- data.frame(x = 1:60)
  twins$y <- dnorm(twins$x, 15, 2) + dnorm(twins$x, 45, 2) + sin(2 * (twins$x - 30)^2) / 100
  expect_caution(levnls(y ~ a * dnorm(x, m, 2), twins), "rival_minimum", "m = 45")
})

test_that("a poor start is rescued with a message, and draws no random number", {
  model <- y ~ a * (1 - exp(-k * x))
  data <- simulated(model, 1:30 * 100, c(a = 5, k = 1 / 800))
  best <- coef(nls(model, data, c(a = 5, k = 1 / 800)))
  seed <- .Random.seed
  for (start in list(c(a = 1, k = 1), c(a = 1, k = 50), c(a = 1, k = -1))) {
    expect_message(fit <- levnls(model, data, start), class = "levnet_message_rescued")
    expect_same(coef(fit), best, 1e-5)
  }
  expect_identical(.Random.seed, seed)
  expect_output(print(summary(fit)), "a search found this one")
  expect_warning(levnls(model, data, c(a = 1, k = 1), n_starts = 1), "do not determine .?k")

  bending <- data.frame(x = 1:20, y = 0.5 * (1:20) + 0.003 * (1:20)^2 + sin(1:20 * 2) / 10)
  fit <- suppressMessages(levnls(model, bending, c(a = 20, k = 0.05)))
  expect_same(coef(fit), coef(nls(model, bending, c(a = -40, k = -0.01))), 1e-4)
})

test_that("a parameter that starts at nearly 0 moves freely", {
  model <- y ~ b + a * exp(-k * x)
  data <- simulated(model, 0:29 / 6, c(b = 1, a = 3, k = 0.7))
  best <- coef(nls(model, data, c(b = 1, a = 3, k = 0.7)))
  for (tiny in c(1e-12, -1e-40)) {
    expect_same(coef(levnls(model, data, c(b = tiny, a = 1, k = 1), n_starts = 1)), best, 1e-5)
  }
})

test_that("a ridge or a plateau is no convergence, but a parameter near 0 is", {
  bending <- data.frame(x = 1:20, y = 0.5 * (1:20) + 0.003 * (1:20)^2 + sin(1:20 * 2) / 10)
  saturating <- y ~ a * x / (m + x)
  for (start in list(NULL, c(a = 50, m = 100))) {
    expect_warning(fit <- seeded(levnls(saturating, bending, start, lower = 0)), "do not determine")
    expect_false(fit$converged)
    expect_match(summary(fit)$checks[["convergence"]], "only part of the curve")
  }
  step <- data.frame(x = 1:20, y = (1:20 > 10) + sign(1:20 - 10.5) * 0.01 * 1:20 %% 3)
  expect_warning(seeded(levnls(y ~ plogis((x - m) / s), step)), "do not determine")

  for (exact in list(data.frame(x = 1:20, y = 3), data.frame(x = 1:20, y = 1:20 / 2))) {
    said <- capture_warnings(seeded(levnls(y ~ b + a * (1 - exp(-k * x)), exact)))
    expect_match(said, "do not determine", all = FALSE)
  }
  exact <- data.frame(x = 1:20, y = exp(-1:-20 / 5))
  expect_silent(levnls(y ~ b + a * exp(-k * x), exact))

  even <- data.frame(x = -5:5, y = exp(-(-5:5)^2 / 8) + cos(-5:5 * 2) / 20)
  expect_silent(fit <- levnls(y ~ a * exp(-(x - m)^2 / s), even, c(a = 1, m = 0.3, s = 5)))
  expect_lt(abs(coef(fit)[["m"]]), 1e-8)
})

test_that("a fit at the limits of a double says so", {
  data <- data.frame(year = 1980:2020, y = 100 * exp(0.04 * 0:40) + sin(1:41))
  said <- capture_warnings(seeded(levnls(y ~ a * year^b, data)))
  expect_match(said, "overflow.*rescale", all = FALSE)
  timed <- data.frame(time = as.POSIXct("2024-01-01", "UTC") + 3600 * 0:39, y = exp(-0:-39 / 9))
  said <- capture_warnings(seeded(levnls(y ~ a * exp(-k * time), timed)))
  expect_match(said, "overflow", all = FALSE)
})

test_that("a rank lost inside a function is found, compiled or not", {
  data <- simulated(y ~ 3 * exp(-0.7 * x), 0:39 / 8, NULL)
  clear <- function(x, a, k1, k2) a * exp(-(k1 + k2) * x)
  opaque <- function(x, a, k1, k2) a * exp(-sum(k1, k2) * x)
  start <- c(a = 1, k1 = 0.2, k2 = 1)
  expect_caution(levnls(y ~ clear(x, a, k1, k2), data, start), "rank_deficient", "`k1` and `k2`")
  expect_caution(levnls(y ~ opaque(x, a, k1, k2), data, start), "rank_deficient", "`k1` and `k2`")
})

test_that("a minimum on a kink or on the edge of the domain is reached, and is noted", {
  edge <- data.frame(x = 2:14, y = c(-0.3, 1.5 * (1:12)^0.4 + sin(1:12) / 20))
  fit <- levnls(y ~ a * (x - m)^p, edge, c(a = 1, m = 0, p = 1), n_starts = 1)
  expect_same(deviance(fit), deviance(nls(y ~ a * (x - 2)^p, edge, c(a = 1, p = 0.5))), 1e-4)
  expect_true(fit$converged)
  expect_match(summary(fit)$checks[["corner"]], "in m,")

  kink <- data.frame(x = 0:10, y = abs(0:10 - 4) - (0:10 == 4) + cos(0:10 * 2) / 4)
  fit <- levnls(y ~ b + a * abs(x - m), kink, c(b = 1, a = 2, m = 3), n_starts = 1)
  expect_same(coef(fit), c(coef(lm(y ~ abs(x - 4), kink)), 4), 1e-6)
  expect_identical(fit$stop_reason, "corner")
})

test_that("a jump is put in the best gap", {
  for (seed in 1:5) {
    model <- y ~ ifelse(x < m, a, b)
    data <- simulated(model, 1:80, c(m = 13 * seed + 0.5, a = 1, b = 3), 0.3, seed)
    lowest <- min(vapply(2:80, function(m) deviance(lm(y ~ I(x < m), data)), 0))
    start <- c(m = 40, a = 0, b = 1)
    said <- capture_warnings(fit <- suppressMessages(levnls(model, data, start)))
    expect_same(deviance(fit), lowest)
    expect_match(said, "do not determine `m`", all = FALSE)
  }
})

test_that("the bootstrap refits what nls() would", {
  fit <- levnls(rate ~ top * conc / (half + conc), Puromycin, c(top = 200, half = 0.1))
  found <- seeded(bootstrap_coefficients(fit, "pairs", 5))
  rows <- seeded(matrix(sample.int(23, 23 * 5, replace = TRUE), 23))
  refit <- function(own) coef(nls(formula(fit), Puromycin[own, ], coef(fit)))
  expect_same(found, apply(rows, 2, refit), 1e-5)
})
