dose_data <- function(n = 40, noise = 0.15, seed = 1) {
  withr::with_seed(seed, {
    data <- data.frame(dose = runif(n, 1, 50), age = runif(n, 20, 80), site = rnorm(n))
    within(data, y <- plogis((dose - 20) / 4) - age / 100 + site^2 / 5 + rnorm(n, 0, noise))
  })
}

known_ways <- c(dose = 1, age = -1)

# At random points, most of them far outside the data.
expect_monotone <- function(fit, ways = known_ways, n = 2000, ...) {
  points <- withr::with_seed(1, as.data.frame(lapply(dose_data()[1:3], function(values) {
    mean(values) + sd(values) * rnorm(n) * 10^runif(n, -1, 2)
  })))
  predicted <- function(rows) suppressWarnings(predict(fit, rows, ...))
  for (name in names(ways)) {
    moved <- replace(points, name, points[[name]] + 10^seq(-3, 2, length.out = n))
    changes <- ways[[name]] * (predicted(moved) - predicted(points))
    expect_gt(min(changes), -1e-12)
    expect_gt(max(changes), 0.01)
  }
}

test_that("the output keeps its direction everywhere, in every kind of fit", {
  data <- dose_data()
  fit <- seeded(levnet(y ~ ., data, monotone = known_ways))
  expect_true(all(1:2 %in% lengths(tried_layers(fit$pool))))
  expect_monotone(fit, n = 1e5)
  expect_monotone(committee(fit))
  expect_monotone(use_candidate(fit, 3))
  expect_exported(committee(fit, n = 3), data[1:3, ])
  expect_output(print(summary(fit)), "never falls with dose.*never rises with age")
  for (type in c("effects", "network", "leverage", "selection")) {
    expect_draws(autoplot(fit, type))
  }
  settings <- list(
    list(size = 3, skip = TRUE), list(size = 2, decay = 0), list(size = 3, early_stop = 0.2),
    list(size = 3, smoothness = 0.1), list(size = 2, family = "student"),
    list(size = 2, noise = ~ dose)
  )
  for (setting in settings) {
    arguments <- c(list(y ~ ., data, monotone = known_ways, n_starts = 3), setting)
    expect_monotone(suppressWarnings(seeded(do.call(levnet, arguments))))
  }
  data$y <- data$y > median(data$y)
  expect_monotone(seeded(levnet(y ~ ., data, size = 2, monotone = known_ways)), type = "response")
})

test_that("a linear fit is least squares within its signs", {
  for (seed in 1:8) {
    set.seed(seed)
    x <- matrix(rnorm(100), 25) %*% chol(0.7 + 0.3 * diag(4))
    data <- data.frame(x, y = drop(x %*% c(0.2, -0.1, 0.1, 1)) + rnorm(25))
    ways <- c(X1 = 1, X2 = -1, X3 = 1)
    fit <- suppressWarnings(levnet(y ~ ., data, size = 0, monotone = ways))
    # Of the fits on each subset of the signed inputs, it is the best that keeps the signs.
    subsets <- lapply(0:7, function(k) names(ways)[bitwAnd(k, c(1, 2, 4)) > 0])
    fits <- lapply(subsets, function(kept) lm(reformulate(c(kept, "X4"), "y"), data))
    fits <- Filter(function(one) all(coef(one)[names(ways)] * ways > 0, na.rm = TRUE), fits)
    best <- fits[[which.min(vapply(fits, deviance, 0))]]
    free <- names(coef(best))
    expect_same(coef(fit)[free], coef(best))
    expect_same(hatvalues(fit), hatvalues(best))
    expect_same(df.residual(fit), df.residual(best))
    expect_same(coef(summary(fit))[free, ], coef(summary(best)))
    for (held in setdiff(names(ways), free)) {
      expect_identical(coef(summary(fit))[held, 1:2], c(Estimate = 0, `Std. Error` = NA))
      expect_same(confint(fit)[held, ], if (ways[held] > 0) c(0, NA) else c(NA, 0))
    }
    expect_true(all(confint(fit)[names(ways), ] * ways >= 0, na.rm = TRUE))
  }
  expect_refusal(drop1(fit), "unsupported", "monotone")
  expect_false("F" %in% names(anova(fit)))
})

test_that("a weight that rests on its bound adds nothing to a network's leverages", {
  data <- as.data.frame(scale(dose_data()))
  ways <- c(dose = 1, age = -1, site = 1)
  fit <- suppressWarnings(seeded(levnet(y ~ ., data, size = 3, decay = 0.01, monotone = ways)))
  theta <- coef(fit)
  z <- finite_jacobian(function(theta) network_by_hand(theta, data[1:3], 3), theta)
  free <- theta != 0
  expect_gt(sum(!free), 0)
  # The cost is level along the free weights, and rises into the bounds' interior.
  descent <- drop(crossprod(z, residuals(fit))) - 0.01 * theta
  expect_lt(max(abs(descent[free])), 1e-6)
  expect_true(all((descent * c(0, rep(c(1, 0, ways), 3)))[!free] <= 1e-8))
  z <- z[, free]
  leverages <- rowSums(z %*% solve(crossprod(z) + diag(0.01, sum(free))) * z)
  expect_same(hatvalues(fit), leverages, 1e-6)
  expect_same(fit$edf, sum(leverages), 1e-6)
})

test_that("data that plainly disagree draw a warning that names the input", {
  data <- dose_data(60)
  fit_with <- function(ways) seeded(levnet(y ~ ., data, size = 3, monotone = ways))
  expect_no_warning(fit_with(known_ways))
  expect_caution(fit <- fit_with(c(dose = -1, age = -1)), "monotone", "rises with dose, over")
  expect_match(summary(committee(fit))$checks[["monotone"]], "rises with dose")
  expect_caution(fit_with(c(dose = 1, site = 1)), "monotone", "falls with site, over")
})

test_that("an input may come through terms that plainly follow it", {
  trend <- function(term) trend_of(term, quote(x))
  rising <- alist(log(x + 1), I(2 * x - z), sqrt(x) / 3, x^3, I(x > 2), pmin(x, 5), -exp(-x))
  expect_same(vapply(rising, trend, 0), rep(1, 7))
  expect_same(vapply(alist(I(1 - x), I(x < 2), z), trend, 0), c(-1, -1, 0))
  unknown <- alist(x^2, 1 / x, x * z, sin(x), x - log(x), log(x, 0.5), poly(x, 2), log(2, x))
  expect_same(vapply(unknown, trend, 0), rep(NA_real_, 8))

  data <- dose_data()
  slopes <- function(formula, ways) {
    coef(suppressWarnings(levnet(formula, data, size = 0, monotone = ways)))[-1]
  }
  formula <- y ~ log(dose) + I(100 - age)
  expect_same(slopes(formula, known_ways), coef(lm(formula, data))[-1])
  expect_same(slopes(formula, -known_ways), c(0, 0))
  expect_same(slopes(y ~ I(1 / dose), c(`I(1/dose)` = 1)), 0)
  names(data)[1] <- "dose {mg}"
  expect_same(slopes(y ~ scale(`dose {mg}`), list(`dose {mg}` = -1)), 0)
})

test_that("an ordered factor gives isotonic regression", {
  y <- c(1, 3, 2, 5, 4, 3.5, 7, 8)
  data <- data.frame(grade = ordered(rep(letters[1:8], 2)), y = c(y - 1, y + 1), high = y > 3)
  fit <- levnet(y ~ grade, data, size = 0, monotone = c(grade = 1))
  expect_same(predict(fit, data.frame(grade = letters[1:8])), isoreg(y)$yf)
  expect_identical(names(coef(fit))[2], "grade>=b")
  expect_caution(fit <- levnet(y ~ high, data, size = 0, monotone = c(high = -1)), "monotone")
  expect_same(coef(fit), c(mean(y), 0))
})

test_that("folds, filled rows and wide data keep the signs", {
  data <- dose_data()
  wrong <- suppressWarnings(levnet(y ~ dose, data, size = 0, monotone = c(dose = -1)))
  risk <- function(fit) cross_validate(fit, leave_one_out())$risk
  expect_same(risk(wrong), risk(lm(y ~ 1, data)))
  holed <- replace(data, "dose", replace(data$dose, 1:5, NA))
  expect_monotone(seeded(levnet(y ~ ., holed, 2, na.action = na_impute, monotone = known_ways)))

  data$x <- seeded(matrix(rnorm(40 * 50), 40) + data$dose / 20)
  fit <- suppressWarnings(seeded(levnet(y ~ ., data, size = c(0, 2), monotone = c(dose = -1))))
  later <- replace(data, "dose", data$dose + 5)
  expect_lte(suppressWarnings(max(predict(committee(fit), later) - fitted(committee(fit)))), 1e-12)
})

test_that("what cannot be guaranteed is refused", {
  data <- transform(dose_data(), kind = letters[1:4], count = rep(1:5, 8))
  refuses <- function(formula, ways, pattern, ..., cause = "monotone") {
    expect_refusal(levnet(formula, data, monotone = ways, ...), cause, pattern)
  }
  for (ways in list(1, c(dose = 2), c(dose = NA), "dose", c(dose = 1, dose = 1), c(dose = TRUE))) {
    refuses(y ~ dose, ways, "monotone", cause = "argument")
  }
  refuses(y ~ dose, c(dose = 1), "degree", degree = 2, cause = "argument")
  refuses(y ~ dose + age, c(Dose = 1), "not an input")
  refuses(y ~ dose, c(y = 1), "not an input")
  refuses(y ~ 1, c(dose = 1), "not an input")
  refuses(y ~ dose * age, c(dose = 1), "dose:age")
  refuses(y ~ dose + I(dose^2), c(dose = 1), "may rise or fall")
  refuses(y ~ I(dose + age), known_ways, "both to rise and to fall")
  refuses(y ~ dose + offset(-dose), c(dose = 1), "offset")
  refuses(y ~ factor(kind), c(`factor(kind)` = 1), "no order")
  expect_refusal(levnet(y ~ kind, data[data$kind < "c", ], monotone = c(kind = 1)), "monotone")
  refuses(y ~ ordered(kind) - 1, c(`ordered(kind)` = 1), "steps", size = 0)
  refuses(kind ~ dose, c(dose = 1), "more than two classes")
  refuses(count ~ dose, c(dose = 1), "inverse link", family = Gamma())
})
