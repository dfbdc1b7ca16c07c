linear <- function(formula, data, ...) levnet(formula, data, size = 0, decay = 0, ...)

replicated <- function(noise = 0.1) {
  set.seed(1)
  data <- data.frame(x = rep(-2:3, c(2, 3, 1, 4, 2, 3)), w = runif(15, 1, 3))
  data$y <- data$x + 0.3 * data$x^2 + rnorm(15, 0, noise)
  data
}

decay_fit <- function(n, fast = 0, noise = 0.1 * rnorm(n)) {
  data <- data.frame(time = seq(0, 10, length.out = n))
  data$y <- fast * exp(-1.5 * data$time) + 3 * exp(-0.2 * data$time) + noise
  levnls(y ~ a * exp(-k * time), data, start = list(a = 4, k = 0.3))
}

expect_anova <- function(test, model, cells) {
  table <- anova(model, cells)
  expect_equal(
    unname(c(test$statistic, test$parameter, log(test$p.value))),
    c(table$F[2], table$Df[2], table$Res.Df[2], log(table$`Pr(>F)`[2])), tolerance = 1e-6
  )
}

test_that("the pure-error test is anova() against a mean for each setting", {
  data <- replicated()
  expect_s3_class(lack_of_fit(linear(y ~ x, data)), "htest")
  for (formula in c(y ~ x, y ~ I(x^2), y ~ poly(x, 2), y ~ 0 + x, data$y ~ data$x)) {
    cells <- lm(update(formula, . ~ factor(x)), data)
    expect_anova(lack_of_fit(linear(formula, data)), lm(formula, data), cells)
  }
  data$w[c(1, 6)] <- 0
  data$y[8] <- NA
  cells <- lm(y ~ factor(x), data, weights = w)
  model <- lm(y ~ x, data, weights = w)
  fit <- levnet(y ~ x, data, weights = w, size = 0, decay = 0, na.action = na.exclude)
  expect_anova(lack_of_fit(fit), model, cells)
  fit <- levnls(y ~ a + b * x, data, start = list(a = 0, b = 1), weights = w)
  expect_anova(lack_of_fit(fit), model, cells)
})

test_that("offsets and factors are part of a setting, and two centre points are replicates", {
  data <- transform(replicated(), o = rep(0:1, length.out = 15))
  expect_anova(
    lack_of_fit(linear(y ~ x + offset(o), data)), lm(y ~ x + offset(o), data),
    lm(y ~ interaction(x, o), data)
  )
  expect_anova(
    lack_of_fit(linear(breaks ~ wool + tension, warpbreaks)),
    lm(breaks ~ wool + tension, warpbreaks), lm(breaks ~ wool * tension, warpbreaks)
  )
  design <- rbind(expand.grid(rep(list(c(-1, 1)), 5)), 0, 0)
  design$y <- rnorm(34)
  expect_anova(
    lack_of_fit(linear(y ~ ., design)), lm(y ~ ., design), lm(y ~ factor(c(1:33, 33)), design)
  )
})

test_that("copies count once, but replicates that rounding makes equal all count", {
  data <- replicated()
  twice <- lack_of_fit(linear(y ~ x, rbind(data, data)))
  expect_anova(twice, lm(y ~ x, data), lm(y ~ factor(x), data))
  expect_output(print(twice), "copies of others: 15 rows")
  single <- data[!duplicated(data$x), ]
  expect_match(lack_of_fit(linear(y ~ x, rbind(single, single)))$method, "network")
  scores <- data.frame(x = rep(1:4, 20))
  scores$y <- round(scores$x + rnorm(80, 0, 0.7))
  expect_anova(lack_of_fit(linear(y ~ x, scores)), lm(y ~ x, scores), lm(y ~ factor(x), scores))
})

test_that("a chance tie does not decide the test, and `method` does", {
  set.seed(1)
  data <- data.frame(x = c(1:59, 30))
  data$y <- sin(data$x / 10) + rnorm(60, 0, 0.1)
  fit <- linear(y ~ x, data)
  expect_identical(lack_of_fit(fit)$input, "x")
  expect_anova(lack_of_fit(fit, "pure_error"), lm(y ~ x, data), lm(y ~ factor(x), data))
  expect_lt(lack_of_fit(linear(y ~ x, replicated()), "network")$p.value, 0.01)
})

test_that("networks and committees are tested on their effective degrees of freedom", {
  set.seed(1)
  data <- data.frame(x = rep(seq(0, 6, length.out = 20), 2))
  data$y <- sin(2 * data$x) + rnorm(40, 0, 0.1)
  good <- levnet(y ~ x, data, size = 7, n_starts = 5)
  pure <- deviance(lm(y ~ factor(x), data))
  for (fit in list(good, committee(good))) {
    expected <- (deviance(fit) - pure) / (20 - fit$edf) / (pure / 20)
    expect_equal(lack_of_fit(fit)$statistic, c(F = expected))
    expect_gt(lack_of_fit(fit, "network")$p.value, 0.05)
  }
  expect_lt(lack_of_fit(levnet(y ~ x, data, size = 1, n_starts = 3), "network")$p.value, 0.01)
})

test_that("the network finds a second exponential, and seldom rejects a true formula", {
  set.seed(1)
  for (n in c(15, 40, 400)) {
    expect_lt(lack_of_fit(decay_fit(n, fast = 5))$p.value, 0.05)
  }
  for (n in c(12, 30)) {
    p_values <- replicate(40, lack_of_fit(decay_fit(n))$p.value)
    expect_gt(suppressWarnings(ks.test(p_values, "punif"))$p.value, 0.001)
  }
  uneven <- replicate(40, lack_of_fit(decay_fit(40, noise = rnorm(40) * 0.9^(1:40)))$p.value)
  expect_lte(sum(uneven <= 0.05), 7)
})

test_that("a misfit is found in the rows of least weight", {
  set.seed(1)
  data <- data.frame(x = seq(0, 10, length.out = 12))
  p_values <- replicate(5, {
    data$y <- with(data, 5 * exp(-1.5 * x) + 3 * exp(-0.2 * x) + 0.2 * exp(-0.4 * x) * rnorm(12))
    fit <- levnls(y ~ a * exp(-k * x), data, start = list(a = 8, k = 0.4), weights = exp(0.8 * x))
    lack_of_fit(fit)$p.value
  })
  expect_lt(max(p_values), 0.05)
})

test_that("the input is named, whatever its units", {
  set.seed(1)
  data <- data.frame(a = runif(80), b = 10^runif(80, -3, 0), g = gl(2, 40), e = rnorm(80, 0, 0.1))
  tested <- function(y) lack_of_fit(linear(y ~ a + log(b) + g, cbind(data, y = y + data$e)))
  expect_identical(tested(sin(6 * data$a))$input, "a")
  expect_identical(tested(log(data$b)^2 / 10)$input, "b")
  crossed <- tested(data$a * (data$g == 1))
  expect_output(print(crossed), "misses structure in a:g")
  expect_gt(crossed$inputs$p.value[crossed$inputs$input == "b"], 0.05)
  expect_identical(tidy(crossed)$input, "a:g")
  before <- tested(sin(6 * data$a))$statistic
  y <- sin(6 * data$a)
  data <- transform(data, a = 1e6 + 100 * a, e = 1000 * e)
  expect_equal(tested(1000 * y)$statistic, before, tolerance = 1e-5)
})

test_that("rounding is not structure, but a misfit without noise is", {
  set.seed(1)
  expect_identical(lack_of_fit(decay_fit(30, noise = 0))$p.value, 1)
  expect_identical(lack_of_fit(linear(y ~ x + I(x^2), replicated(0)))$p.value, 1)
  expect_lt(lack_of_fit(decay_fit(30, fast = 0.01, noise = 0))$p.value, 0.01)
})

test_that("counts are tested by their deviance, unless they are small", {
  set.seed(1)
  data <- data.frame(x = rep(1:6, 5))
  data$y <- rpois(30, 10 + data$x^2)
  table <- anova(glm(y ~ x, poisson, data), glm(y ~ factor(x), poisson, data), test = "Chisq")
  test <- lack_of_fit(linear(y ~ x, data, family = poisson))
  expect_equal(test$p.value, table$`Pr(>Chi)`[2], tolerance = 1e-5)
  data <- data.frame(x = rep(seq(-2, 2, length.out = 100), 2))
  data$y <- rbinom(200, 1, plogis(2 - 2 * data$x^2))
  fit <- linear(y ~ x, data, family = binomial)
  expect_lt(lack_of_fit(fit)$inputs$p.value, 0.01)
  expect_error(lack_of_fit(fit, "pure_error"), "too small", class = "levnet_error_untestable")
})

test_that("what cannot be tested is refused with the reason", {
  untestable <- function(fit, reason, ...) {
    expect_error(lack_of_fit(fit, ...), reason, class = "levnet_error_untestable")
  }
  untestable(linear(breaks ~ tension, warpbreaks), "3 settings")
  untestable(linear(breaks ~ 1, warpbreaks), "1 setting")
  untestable(linear(weight ~ height, women), "no pure error", "pure_error")
  untestable(linear(weight ~ height, women[1:3, ]), "1 degree of freedom")
  expect_error(lack_of_fit(levnls(~ dist - a * speed, cars, start = list(a = 1))), "one-sided")
  untestable(linear(dist ~ speed + seq_along(speed), cars), "no pure error", "pure_error")
  expect_error(lack_of_fit(levnet(Species ~ Sepal.Width, iris, size = 0)), "one output")
  expect_error(lack_of_fit(linear(dist ~ speed, cars), "F"), class = "levnet_error_argument")
})

test_that("the summary reports a failure that matters, and draws no random numbers", {
  reported <- function(formula, data) {
    fit <- linear(formula, data)
    seed <- .Random.seed
    checks <- summary(fit)$checks
    expect_identical(.Random.seed, seed)
    "lack_of_fit" %in% names(checks)
  }
  expect_true(reported(y ~ x, replicated()))
  expect_false(reported(y ~ x + I(x^2), replicated()))
  slight <- data.frame(x = rep(1:5, 1000))
  slight$y <- slight$x + 0.06 * slight$x^2 + rnorm(5000)
  expect_lt(lack_of_fit(linear(y ~ x, slight))$p.value, 0.01)
  expect_false(reported(y ~ x, slight))
  readings <- data.frame(x = rep(runif(60), 2), e = rep(rnorm(60, 0, 0.1), 2) + rnorm(120, 0, 0.01))
  expect_false(reported(I(x + e) ~ x, readings))
  expect_true(reported(I(sin(5 * x) + e) ~ x, readings))
})

test_that("with a known standard deviation, the misfit of replicates is chi-squared", {
  set.seed(1)
  runs <- data.frame(x = rep(1:6, 3), y = rnorm(18, 0, 0.5))
  misfit <- deviance(lm(y ~ x, runs)) - deviance(lm(y ~ factor(x), runs))
  test <- lack_of_fit(levnet(y ~ x, runs, size = 0, known_sd = 0.5))
  expect_equal(test$p.value, pchisq(misfit / 0.25, 4, lower.tail = FALSE))
})
