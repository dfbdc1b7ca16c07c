# Noise that is learnt beside the coefficients, or known: negative binomial, Student, a power of
# the mean, and given standard deviations.

test_that("\"negbin\" equals glm.nb(), for a linear model and for a formula", {
  formula <- clumped ~ x + z + offset(log(trials))
  oracle <- MASS::glm.nb(formula, family_data, epsilon = 1e-13)
  fits <- list(
    levnet(formula, family_data, size = 0, family = "negbin"),
    seeded(levnls(
      clumped ~ trials * exp(a + b * x + c * z), family_data, list(a = 0, b = 0, c = 0),
      family = "negbin"
    ))
  )
  for (fit in fits) {
    expect_same(fit$theta, oracle$theta, 1e-6)
    for (answer in c(coef, vcov, hatvalues, deviance, logLik, AIC)) {
      expect_same(answer(fit), answer(oracle), 1e-6)
    }
    expect_same(candidates(fit)$rss[fit$members], deviance(oracle), 1e-6)
  }
  smaller <- update(fits[[1]], . ~ . - x)
  ratio <- anova(MASS::glm.nb(clumped ~ z + offset(log(trials)), family_data), oracle)
  expect_same(anova(smaller, fits[[1]])$`Pr(>Chi)`, ratio$`Pr(Chi)`, 1e-4)
})

test_that("counts with no extra variance give Poisson's fit, without a warning", {
  even <- data.frame(x = 1:30, y = round(exp(1 + (1:30) / 15)))
  fit <- expect_silent(levnet(y ~ x, even, size = 0, family = "negbin"))
  expect_same(vcov(fit), vcov(glm(y ~ x, poisson(), even)), 1e-4)
})

test_that("a negative binomial network does not take clumps for structure", {
  set.seed(2)
  data <- data.frame(x = runif(200), z = runif(200))
  data$y <- rnbinom(200, 2, mu = 60 * exp(sin(5 * data$x)))
  error <- function(fit) sd(log(fitted(fit)) - sin(5 * data$x))
  control <- levnet_control(refits = 0)
  expect_caution(
    naive <- levnet(y ~ x + z, data, size = 0:5, family = poisson(), control = control),
    "overdispersed", "negbin"
  )
  fit <- levnet(y ~ x + z, data, family = "negbin", control = control)
  expect_same(fit$theta, 2, 0.25)
  expect_lt(max(error(fit), error(naive)), 0.2)
})

test_that("only plain overdispersion warns, and it names the family", {
  warns <- function(...) {
    call <- substitute(levnet(..., size = 0))
    !is.null(rlang::catch_cnd(eval(call), "levnet_warning_overdispersed"))
  }
  set.seed(1)
  x <- runif(60)
  for (level in rep(c(-3, 2), 15)) {
    y <- rpois(60, exp(level + 4 * x))
    expect_false(warns(y ~ x, family = poisson()))
  }
  hits <- rbinom(60, 20, rbeta(60, 2, 3))
  expect_caution(
    fit <- levnet(cbind(hits, 20 - hits) ~ x, size = 0, family = binomial()), "overdispersed",
    "quasibinomial"
  )
  expect_match(summary(fit)$checks[["dispersion"]], "quasibinomial")
  expect_false(warns(cbind(hits, 20 - hits) ~ x, family = quasibinomial()))
  expect_false(warns(hits > 8 ~ x, weights = hits + 0.5, family = binomial()))
})

test_that("a Student fit maximises the likelihood that it reports", {
  set.seed(3)
  data <- data.frame(x = runif(300), w = runif(300, 0.5, 2))
  data$y <- 1 + 2 * data$x + 0.5 * rt(300, 6) / sqrt(data$w)
  fit <- levnet(y ~ x, data, size = 0, family = "student", weights = w)
  scales <- sigma(fit) / sqrt(data$w)
  log_likelihood <- function(theta) {
    errors <- (data$y - theta[1] - theta[2] * data$x) / scales
    sum(dt(errors, fit$family$df, log = TRUE) - log(scales))
  }
  best <- optim(
    c(1, 2), log_likelihood, control = list(fnscale = -1, reltol = 1e-14), hessian = TRUE
  )
  expect_same(coef(fit), best$par, 1e-5)
  expect_same(logLik(fit), best$value)
  expect_same(vcov(fit) / solve(-best$hessian), rep(1, 4), 0.1)
  expect_same(sigma(fit), 0.5, 0.12)
  expect_true(fit$family$df %in% 4:10)
  expect_same(residuals(fit), data$y - fitted(fit))
})

test_that("a Student fit loses little on clean data, and hardly more with outliers", {
  errors <- rowMeans(vapply(1:6, FUN.VALUE = numeric(3), function(seed) {
    clean <- wave_data(80, 0.15, seed)
    wild <- clean
    wild$y[1:5 * 15] <- wild$y[1:5 * 15] + c(3, -2, 40, 1.5, -6)
    error <- function(data, family) {
      control <- levnet_control(refits = 0)
      mean((fitted(levnet(y ~ x, data, 2:3, family = family, control = control)) - sin(data$x))^2)
    }
    c(error(clean, "gaussian"), error(clean, "student"), error(wild, "student"))
  }))
  expect_lt(sqrt(errors[2] / errors[1]), 1.05)
  expect_lt(sqrt(errors[3] / errors[1]), 1.2)
})

test_that("the summary lists the discounted rows, by their places in the data", {
  fit <- expect_silent(seeded(levnet(wild ~ x, family_data, 1, family = "student", subset = -1)))
  expect_setequal(summary(fit)$discounted$row, c(5, 31, 58))
  expect_output(print(summary(fit)), "discounts 3 rows")
  clean <- levnet(dist ~ speed, cars[1:20, ], size = 0, family = "student")
  expect_output(print(summary(clean)), "discounts no row")
})

test_that("outliers of high leverage, or many of them, do not capture a Student fit", {
  set.seed(4)
  data <- data.frame(x = c(rnorm(45), rep(-9, 4)))
  data$y <- c(data$x[1:45], 3:6) + rnorm(49, sd = 0.6)
  slope <- coef(lm(y ~ x, data[1:45, ]))[[2]]
  expect_lt(coef(lm(y ~ x, data))[[2]], 0)
  fits <- list(
    levnet(y ~ x, data, size = 0, family = "student"),
    levnls(y ~ a + b * x, data, list(a = 0, b = -1), family = "student")
  )
  for (fit in fits) {
    expect_same(coef(fit)[[2]], slope, 0.08)
    expect_setequal(summary(fit)$discounted$row, 46:49)
  }
  expect_same(confint(fits[[2]]), confint(fits[[1]]), 0.1)
  network <- suppressWarnings(levnet(y ~ x, data, family = "student"))
  expect_same(diff(predict(network, data.frame(x = c(-1, 1)))) / 2, slope, 0.15)
  # For six years these calls were counted in minutes.
  phones <- levnet(calls ~ year, MASS::phones, size = 0, family = "student")
  expect_same(coef(phones), coef(lm(calls ~ year, MASS::phones, -(14:21))), 0.03)
})

test_that("a Student fit of exact data is exact", {
  fit <- expect_silent(levnet(I(2 * x) ~ x, family_data, family = "student"))
  expect_same(coef(fit), c(0, 2))
})

test_that("noise = ~ .fitted agrees with gnls() and varPower()", {
  formula <- density ~ SSlogis(log(conc), Asym, xmid, scal)
  for (data in list(DNase, DNase[DNase$Run == 1, ])) {
    fit <- levnls(formula, data, noise = ~.fitted)
    oracle <- nlme::gnls(formula, data, weights = nlme::varPower())
    errors <- sqrt(diag(vcov(oracle)))
    expect_lt(max(abs(coef(fit) - coef(oracle)) / errors), 1 / 3)
    expect_same(sqrt(diag(vcov(fit))), errors, 0.05)
  }
})

test_that("the noise follows the mean on new data, whatever its sign", {
  set.seed(1)
  data <- data.frame(x = runif(400), .fitted = 1)
  for (shift in c(0, -3)) {
    data$y <- shift + (1 + 9 * data$x) * (1 + rnorm(400, sd = 0.1))
    fits <- list(
      levnet(y ~ x, data, size = 0, noise = ~.fitted),
      levnls(y ~ a + b * x, data, list(a = 0, b = 1), noise = ~.fitted)
    )
    for (fit in fits) {
      limits <- predict(fit, data.frame(x = c(0.1, 0.9)), interval = "prediction", method = "delta")
      expect_same((limits[, "upr"] - limits[, "lwr"]) / c(1.9, 9.1), rep(2 * 1.96 * 0.1, 2), 0.2)
    }
  }
  expect_match(summary(fit)$notes, "varies with the mean", all = FALSE)
})

test_that("known standard deviations are not rescaled", {
  data <- transform(family_data, sd = sd / 2)
  oracle <- lm(level ~ x, data, weights = 1 / sd^2)
  covariance <- summary(oracle)$cov.unscaled
  new <- data.frame(x = 1, sd = 0.7)
  half_width <- qnorm(0.975) * sqrt(sum(covariance) + 0.49)
  fits <- overdispersed(list(
    levnet(level ~ x, data, size = 0, known_sd = sd),
    levnls(level ~ a + b * x, data, list(a = 0, b = 0), known_sd = sd)
  ))
  for (fit in fits) {
    expect_same(coef(fit), coef(oracle))
    expect_same(vcov(fit), covariance)
    margins <- outer(sqrt(diag(covariance)), qnorm(c(0.025, 0.975)))
    expect_same(confint(fit), coef(oracle) + margins, 1e-6)
    expect_same(logLik(fit), sum(dnorm(data$level, fitted(oracle), data$sd, log = TRUE)))
    expect_equal(attr(logLik(fit), "df"), 2)
    expect_same(predict(fit, new, interval = "prediction")[, "upr"], sum(coef(oracle)) + half_width)
    expect_same(rstandard(fit), rstandard(oracle, sd = 1))
    statistic <- deviance(oracle)
    expect_same(summary(fit)$chi_squared, list(statistic, 68, pchisq(statistic, 68, 0, FALSE)))
    expect_output(print(summary(fit)), "Chi-squared: .* on 68 degrees of freedom, p < 0.0001")
    expect_match(summary(fit)$checks[["known_sd"]], "times as large")
  }
  expect_caution(predict(fit, data.frame(x = 1), interval = "prediction"), "prediction_weights")
  folds <- seeded(cross_validate(fit, k_fold(3)))$risk
  expect_same(seeded(cross_validate(fit, k_fold(3), data = data))$risk, folds)
  expect_same(seeded(cross_validate(oracle, k_fold(3)))$risk, folds)
})

test_that("known errors give intervals even where the model meets every row", {
  fit <- levnet(y ~ x, data.frame(x = 0:1, y = c(1, 3)), size = 0, known_sd = 0.5)
  limits <- predict(fit, data.frame(x = 0), interval = "confidence")
  expect_same(limits, 1 + 0.5 * qnorm(c(0.5, 0.025, 0.975)))
})

test_that("known errors decide how much a network fits", {
  data <- wave_data(60, 0.1)
  edf <- function(sd) seeded(levnet(y ~ x, data, known_sd = sd))$edf
  expect_lt(edf(3), 3)
  expect_gt(edf(0.1), 4)
})

test_that("faulty standard deviations name their rows", {
  refused <- function(cause, pattern, ...) {
    expect_refusal(eval(substitute(levnet(level ~ x, family_data, size = 0, ...))), cause, pattern)
  }
  refused("weights", "above 0.*rows 2, 7", known_sd = replace(sd, c(2, 7), 0))
  refused("not_finite", "row 3", known_sd = replace(sd, 3, Inf))
  refused("argument", "weights", known_sd = sd, weights = trials)
  refused("argument", "noise", known_sd = sd, noise = ~x)
  gappy <- levnet(level ~ x, family_data, size = 0, known_sd = replace(2 * sd, 3, NA))
  expect_identical(nobs(gappy), 69L)
  none <- NULL
  expect_same(
    vcov(levnet(level ~ x, family_data, size = 0, known_sd = none)),
    vcov(lm(level ~ x, family_data))
  )
})
