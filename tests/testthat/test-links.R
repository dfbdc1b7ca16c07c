# R's families and links, against glm(), and the distributions of new observations.

glm_cases <- c(
  lapply(c("log", "inverse", "sqrt", "1/mu^2"), function(link) bquote(gaussian(.(link)))),
  lapply(c("log", "inverse", "identity"), function(link) bquote(Gamma(.(link)))),
  lapply(c("1/mu^2", "log", "identity"), function(link) bquote(inverse.gaussian(.(link)))),
  lapply(c("identity", "sqrt"), function(link) bquote(poisson(.(link)))),
  lapply(c("probit", "cloglog", "cauchit", "log"), function(link) bquote(binomial(.(link)))),
  alist(
    quasipoisson(), quasibinomial(), quasibinomial("probit"), quasi("log", "constant"),
    quasi(power(1 / 3), "mu"), quasi("identity", "mu^2"), quasi("log", "mu^3"),
    MASS::negative.binomial(2.345678), MASS::negative.binomial(4, "sqrt")
  )
)

test_that("size = 0 equals glm() for each family and link", {
  for (call in glm_cases) {
    family <- eval(call)
    formula <- if (endsWith(family$family, "binomial")) {
      cbind(hits, trials - hits) ~ x + z
    } else if (grepl("poisson|Negative", family$family)) {
      clumped ~ x + z
    } else {
      amount ~ x + z
    }
    fit <- suppressWarnings(
      levnet(formula, family_data, size = 0, family = family), "levnet_warning_overdispersed"
    )
    oracle <- glm(formula, family, family_data, etastart = fit$linear.predictors * 1.01)
    oracle <- update(oracle, etastart = oracle$linear.predictors, epsilon = 1e-15, maxit = 200)
    oracle <- update(oracle, etastart = oracle$linear.predictors)
    answers <- function(model) {
      list(
        coef(model), vcov(model), hatvalues(model), deviance(model), AIC(model), rstandard(model),
        rstudent(model), cooks.distance(model), residuals(model, "pearson"),
        summary(model)$coefficients[, 4], summary(model)$dispersion, family(model)$family,
        predict(model, family_data[1:3, ], type = "response", se.fit = TRUE)
      )
    }
    Map(expect_same, answers(fit), answers(oracle), 1e-6, label = deparse1(call))
    expect_same(glance(fit)$null.deviance, oracle$null.deviance)
  }
})

test_that("weights, offsets, no intercept and any units follow glm()", {
  data <- transform(family_data, w = rep_len(c(1, 2, 0.5, 0, 3), 70))
  formulas <- c(amount ~ x + offset(z / 100), amount ~ 0 + x + trials)
  for (formula in formulas) {
    fit <- levnet(formula, data, size = 0, family = Gamma(), weights = w)
    oracle <- glm(formula, Gamma(), data, w, epsilon = 1e-14)
    expect_same(coef(fit), coef(oracle), 1e-6)
    expect_same(vcov(fit), suppressWarnings(vcov(oracle)), 1e-6)
    expect_same(glance(fit)$null.deviance, oracle$null.deviance, 1e-6)
  }
  for (family in list(Gamma(), inverse.gaussian(), gaussian("log"), "student")) {
    fits <- lapply(c(1, 1e-12, 1e12), function(unit) {
      data$y <- unit * data$amount
      fitted(seeded(levnet(y ~ x, data, size = 1, family = family, n_starts = 2))) / unit
    })
    expect_same(fits[[2]], fits[[1]], 1e-4)
    expect_same(fits[[3]], fits[[1]], 1e-4)
  }
})

test_that("a step or a start outside the mean's range is brought back", {
  # glm() finds no valid coefficients here by itself.
  data <- data.frame(x = 1:12, y = c(1, 0, 0, 1, 0, 1, 2, 1, 6, 9, 14, 30))
  expect_error(suppressWarnings(glm(y ~ x, poisson("identity"), data)), "no valid set")
  deviance_at <- function(theta) {
    means <- theta[1] + theta[2] * data$x
    if (any(means <= 0)) Inf else sum(poisson()$dev.resids(data$y, means, 1))
  }
  best <- optim(c(1, 1), deviance_at, control = list(reltol = 1e-14))$par
  suppressWarnings(classes = "levnet_warning_overdispersed", {
    expect_same(coef(levnet(y ~ x, data, size = 0, family = poisson("identity"))), best, 1e-5)
    fit <- levnls(y ~ a + b * x, data, list(a = -50, b = 1), family = poisson())
  })
  expect_same(coef(fit), best, 1e-5)
  expect_false(anyNA(virtual_loo(fit)$residuals))
  expect_caution(predict(fit, data.frame(x = c(1, -5))), "impossible_mean", "row 2")
  expect_refusal(
    levnls(y ~ -exp(a * x), data, list(a = 0.1), family = poisson()), "all_failed", "mean itself"
  )
  # A mean may lie on the edge where the response does.
  data <- data.frame(x = 0:5, y = c(0, 3, 3, 7, 9, 8))
  expect_same(coef(levnls(y ~ b * x, data, list(b = 1), family = poisson())), 30 / 15)
})

test_that("a formula with the link written in equals glm()", {
  fit <- levnls(cbind(hits, trials - hits) ~ plogis(a + b * x), family_data, family = binomial())
  oracle <- glm(cbind(hits, trials - hits) ~ x, binomial(), family_data, epsilon = 1e-14)
  for (answer in c(coef, vcov, hatvalues, deviance, logLik, fitted)) {
    expect_same(answer(fit), answer(oracle), 1e-6)
  }
  expect_same(confint(fit), suppressMessages(confint(oracle)), 1e-4)
  wald <- predict(oracle, family_data[1:3, ], se.fit = TRUE)
  expect_same(
    predict(fit, family_data[1:3, ], interval = "confidence"),
    plogis(wald$fit + outer(wald$se.fit, qnorm(c(0.5, 0.025, 0.975)))), 1e-6
  )
  amounts <- levnls(amount ~ exp(a + b * x), family_data, list(a = 1, b = 0), family = Gamma())
  oracle <- glm(amount ~ x, Gamma("log"), family_data, epsilon = 1e-14)
  expect_same(vcov(amounts), vcov(oracle), 1e-6)
  expect_message(
    update(amounts, family = Gamma("log")), "gives the mean itself", class = "levnet_message_link"
  )
})

test_that("leave-one-out takes the observed information where it is asked for", {
  fit <- levnet(amount ~ x + z, family_data, size = 0, family = Gamma("identity"))
  oracle <- glm(amount ~ x + z, Gamma("identity"), family_data, epsilon = 1e-14)
  for (method in c("tangent", "curvature", "refit")) {
    expect_same(virtual_loo(fit, method)$residuals, virtual_loo(oracle, method)$residuals, 1e-5)
  }
  fit <- update(fit, family = "student")
  gap <- function(method) {
    sd(virtual_loo(fit, method)$residuals - virtual_loo(fit, "refit")$residuals)
  }
  expect_lt(gap("curvature"), gap("tangent") / 3)
})

test_that("anova() tests on F where the dispersion is estimated", {
  fits <- lapply(c(amount ~ 1, amount ~ x), levnet, family_data, 0, family = Gamma("log"))
  oracles <- lapply(c(amount ~ 1, amount ~ x), glm, Gamma("log"), family_data)
  expect_same(do.call(anova, fits), do.call(anova, c(oracles, test = "F")), 1e-5)
  expect_same(drop1(fits[[2]], test = "F"), drop1(oracles[[2]], test = "F"), 1e-5)
})

test_that("the quantiles of a new observation are those of its distribution", {
  quantile_of <- function(family, p, mean, weight, dispersion, whole = TRUE) {
    likelihood <- family_likelihood(c(check_family(family), whole = whole))
    response_quantile(likelihood, p, rep(mean, length(p)), weight, dispersion)
  }
  p <- c(0.001, 0.025, 0.5, 0.975)
  for (dispersion in c(1e-9, 0.02, 3, 200)) {
    density <- function(y) exp(-(y - 2)^2 / (8 * dispersion * y)) / sqrt(2 * pi * dispersion * y^3)
    quantiles <- quantile_of(inverse.gaussian(), p, 2, 1, dispersion)
    between <- mapply(quantiles[-4], quantiles[-1], FUN = function(from, to) {
      integrate(density, from, to, rel.tol = 1e-9)$value
    })
    expect_same(between, diff(p), 1e-6)
  }
  moments <- function(...) {
    draws <- quantile_of(p = ppoints(2000), ...)
    c(mean(draws), var(draws))
  }
  expect_same(moments(Gamma(), 3, 2, 0.5), c(3, 0.5 * 9 / 2), 0.01)
  expect_same(moments(quasipoisson(), 7, 1, 3), c(7, 21), 0.01)
  expect_same(moments(quasipoisson(), 70, 1, 0.5), c(70, 35), 0.01)
  expect_same(moments(quasipoisson(), 0.7, 1, 0.1, FALSE), c(0.7, 0.07), 0.01)
  expect_same(moments(quasibinomial(), 0.3, 20, 4) * c(1, 20), c(0.3, 4 * 0.21), 0.01)
  expect_same(moments(quasibinomial(), 0.3, 1, 0.2, FALSE) * c(1, 5), c(0.3, 0.21), 0.01)
})

test_that("a prediction interval is lm()'s where the noise and the error simply add", {
  fit <- levnet(level ~ x, family_data, size = 0, family = quasi("identity", "constant"))
  new <- data.frame(x = c(0.1, 1.5, 3))
  expect_same(
    predict(fit, new, interval = "prediction"),
    predict(lm(level ~ x, family_data), new, interval = "prediction"), 1e-3
  )
})

test_that("a proportion's interval takes its trials from the new rows, or asks for them", {
  fit <- levnet(cbind(hits, trials - hits) ~ x, family_data, size = 0, family = binomial())
  limits <- predict(fit, data.frame(x = 1, hits = 0, trials = 40), interval = "prediction")
  expect_identical(predict(fit, data.frame(x = 1), interval = "prediction", weights = 40), limits)
  expect_same(40 * limits[, -1], qbinom(c(0.025, 0.975), 40, limits[, 1]), 0.06)
  expect_refusal(predict(fit, data.frame(x = 1), interval = "prediction"), "prediction_weights")
  classes <- levnet(z > 0 ~ x, family_data, size = 0, family = binomial())
  expect_refusal(predict(classes, interval = "prediction"), "argument", "class")
})

test_that("what a family cannot do is refused by name", {
  refused <- function(cause, pattern, formula, ...) {
    expect_refusal(eval(substitute(levnet(formula, family_data, size = 0, ...))), cause, pattern)
  }
  refused("response", "Gamma.*above 0.*rows 11, 12", I(amount - 5) ~ x, family = Gamma())
  refused("response", "at least 0.*rows", z ~ x, family = quasipoisson())
  refused("response", "from 0 to 1.*rows", x ~ z, family = quasi("logit", "mu(1-mu)"))
  refused("response", "between 0 and 1.*rows", x ~ z, family = quasibinomial())
  refused("counts", "fractional.*rows", amount ~ x, family = "negbin")
  refused("response", "log link cannot", I(-amount) ~ x, family = gaussian("log"))
  refused("unsupported", "Tweedie", amount ~ x, family = mgcv::Tweedie(1.5))
  refused("unsupported", "Gamma.*noise", amount ~ x, family = Gamma(), noise = ~x)
  refused("unsupported", "student.*known_sd", amount ~ x, family = "student", known_sd = sd)
  # A name does not make a family.
  guessing <- replace(binomial(), "linkinv", c(function(link) (1 + plogis(link)) / 2))
  refused("unsupported", "link \"logit\"", z > 0 ~ x, family = guessing)
  wider <- replace(poisson(), "variance", c(function(mean) 2 * mean))
  refused("unsupported", "family \"poisson\"", count ~ x, family = wider)
  expect_refusal(levnls(Species ~ a, iris, family = "multinomial"), "unsupported", "multinomial")
  fit <- levnet(amount ~ x, family_data, size = 0, family = Gamma())
  expect_refusal(predict(fit, interval = "prediction", method = "calibrated"), "unsupported")
  expect_refusal(measurement_interval(fit), "unsupported", "Gamma")
})
