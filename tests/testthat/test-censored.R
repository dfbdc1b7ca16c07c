# Censored responses, against survreg() and against R's distributions.

skip_if_not_installed("survival")
Surv <- survival::Surv # nolint: object_name_linter.

lives <- seeded(local({
  data <- data.frame(x = runif(40), z = rnorm(40), lot = gl(8, 5), often = rep(1:2, 20))
  transform(data, y = 1 + 2 * x + z + rnorm(40, 0, 0.5))
}))

tight <- survival::survreg.control(rel.tolerance = 1e-13)

test_that("at size 0, each kind of censoring gives survreg()'s answers", {
  formulas <- list(
    Surv(pmin(y, 2.5), y < 2.5) ~ x + z, Surv(pmin(y, 0.8), y < 0.8) ~ x + z,
    Surv(pmax(y, 1.5), y > 1.5, type = "left") ~ x + z,
    Surv(floor(y), floor(y) + 1, type = "interval2") ~ x + z,
    Surv(ifelse(y < 1, NA, pmin(y, 3)), ifelse(y > 3, NA, pmax(y, 1)), type = "interval2") ~ x + z
  )
  for (formula in formulas) {
    fit <- levnet(formula, lives, size = 0)
    peer <- survival::survreg(formula, lives, dist = "gaussian", control = tight)
    expect_equal(coef(fit), coef(peer), tolerance = 1e-8)
    expect_equal(vcov(fit), vcov(peer)[1:3, 1:3], tolerance = 1e-6)
    expect_equal(c(sigma(fit), AIC(fit)), c(peer$scale, AIC(peer)), tolerance = 1e-8)
    errors <- predict(fit, lives, se.fit = TRUE)$se.fit
    expect_equal(errors, predict(peer, lives, se.fit = TRUE)$se.fit, tolerance = 1e-6)
  }
})

test_that("a formula, frequencies and Student's t agree with survreg() too", {
  side <- Surv(pmin(y, 2.5), y < 2.5) ~ x + z
  fit <- levnls(Surv(pmin(y, 2.5), y < 2.5) ~ a + b * x + d * z, lives, frequencies = often)
  peer <- survival::survreg(side, lives, weights = often, dist = "gaussian", control = tight)
  expect_equal(unname(coef(fit)), unname(coef(peer)), tolerance = 1e-7)
  expect_equal(unname(vcov(fit)), unname(vcov(peer)[1:3, 1:3]), tolerance = 1e-6)
  robust <- levnet(side, lives, size = 0, family = "student")
  peer <- survival::survreg(side, lives, dist = "t", parms = robust$family$df, control = tight)
  expect_equal(coef(robust), coef(peer), tolerance = 1e-6)
  expect_equal(c(logLik(robust)), peer$loglik[2], tolerance = 1e-8)
})

test_that("with no censored row the intervals and the stated error are lm()'s", {
  fit <- levnet(Surv(y, y > -Inf) ~ x + z, lives, size = 0)
  peer <- lm(y ~ x + z, lives)
  expect_equal(confint(fit), confint(peer), tolerance = 1e-6)
  expect_equal(
    predict(fit, lives[1:3, ], interval = "confidence"),
    predict(peer, lives[1:3, ], interval = "confidence"), tolerance = 1e-6
  )
  expect_equal(prediction_error(fit)$risk, mean(rstandard(peer, type = "predictive")^2))
})

test_that("the core keeps its digits far into the tails", {
  z <- c(-1e6, -200, -31, -29, -3.1, -0.2, 0, 1, 2.9, 3.1, 8, 29, 31, 1e3, 1e8)
  for (df in c(3, 10, 50, Inf)) {
    rows <- engine_censored_rows(cbind(z, Inf), df)
    tails <- pt(z, df, lower.tail = FALSE, log.p = TRUE)
    expect_lt(max(abs(rows$log_probability - tails) / pmax(abs(tails), 1e-300)), 1e-10)
    near <- abs(z) <= 1e3
    expect_equal(rows$score[near], exp(dt(z, df, log = TRUE) - tails)[near], tolerance = 1e-9)
    expect_true(all(rows$information > 0 & is.finite(rows$information)))
    expect_equal(engine_censored_rows(cbind(-Inf, -z), df)$score, -rows$score)
    between <- engine_censored_rows(cbind(c(-1, 6, -7), c(0.5, 6.001, -5)), df)$log_probability
    expect_equal(between, log(pt(c(0.5, -6, -5), df) - pt(c(-1, -6.001, -7), df)), tolerance = 1e-9)
  }
})

readings <- data.frame(
  t = 1:8, y = c("1.6", "0.83", "0.39", "0.21", "0.11", "0.06", "<0.05", "< 0.05"),
  value = c(1.6, 0.83, 0.39, 0.21, 0.11, 0.06, 0.05, 0.05), seen = 1:8 < 7
)

test_that("text is read as censored, with a message, under a transformation too", {
  peer <- levnls(Surv(log(value), seen, type = "left") ~ a - k * t, readings)
  expect_message(fit <- levnls(log(y) ~ a - k * t, readings), "2 below a limit, 6 exact")
  expect_equal(coef(fit), coef(peer))
  turned <- suppressMessages(levnet(I(-log(y)) ~ t, transform(readings, y = factor(y)), size = 0))
  expect_equal(unname(coef(turned)), unname(coef(peer)) * c(-1, 1), tolerance = 1e-7)
  held_out <- suppressMessages(cross_validate(fit, k_fold(8)))
  expect_equal(held_out$rmse, prediction_error(fit)$rmse, tolerance = 0.15)
  expect_output(print(prediction_error(fit)), "uncensored")
  # A formula that reads the text itself is left to do so, and bands are classes.
  own <- expect_silent(levnet(as.numeric(sub("<", "", y)) ~ t, readings, size = 0))
  expect_equal(coef(own), coef(lm(value ~ t, readings)))
  bands <- data.frame(x = 1:30, y = rep(c("0", "1", ">1"), 10))
  expect_setequal(levnet(y ~ x, bands, size = 0)$levels, bands$y)
})

test_that("a new batch of text may have no censored value", {
  typed <- transform(lives, y = ifelse(y < 1, "<1", y))
  fit <- suppressMessages(levnet(y ~ x + z, typed, size = 0))
  exact <- which(lives$y > 1)
  expect_equal(
    prediction_error(fit, newdata = typed[exact, ])$rmse,
    sqrt(mean((lives$y - predict(fit, lives))[exact]^2))
  )
})

test_that("a response that cannot be fitted says why", {
  expect_error(levnet(Surv(y, y > 99) ~ x, lives), "Every value .* censored: 40 above")
  below <- transform(readings, y = "<0.05")
  expect_error(suppressMessages(levnet(y ~ t, below)), class = "levnet_error_all_censored")
  expect_error(
    levnet(Surv(y, y + (x > 0.05) - 0.5, type = "interval2") ~ x, lives), "wrong order in row"
  )
  expect_error(levnet(y ~ t, transform(readings, y = sub("<.*", "ND", y))), "gives the limit")
  side <- Surv(abs(y), y < 3) ~ x
  expect_error(levnet(side, lives, family = Gamma()), "censored")
  expect_error(levnet(side, lives, known_sd = 1), "censored")
  expect_error(levnet(Surv(x, x + 1, y < 3) ~ z, lives), "counting")
  expect_error(suppressMessages(levnet(cbind(y, value) ~ t, readings)), "censored")
  expect_error(lack_of_fit(levnet(side, lives, size = 0)), "censored")
})

test_that("a network sees below the limit, and a figure shows the rows there", {
  data <- seeded(transform(data.frame(x = runif(80, 0, 6)), y = sin(x) + rnorm(80, 0, 0.15)))
  fit <- seeded(levnet(Surv(pmax(y, 0), y > 0, type = "left") ~ x, data, size = 0:3))
  expect_lt(predict(fit, data.frame(x = 4.2)), -0.3)
  expect_equal(sigma(fit), 0.15, tolerance = 0.25)
  layers <- ggplot2::ggplot_build(autoplot(fit))$data
  marks <- Filter(function(layer) identical(layer$shape[1], 6), layers)
  expect_equal(marks[[1]]$x, data$x[data$y <= 0])
})

test_that("random offsets and a model of the noise are learnt through the censoring", {
  data <- seeded(local({
    rows <- data.frame(x = runif(400, 1, 5), lot = gl(40, 10))
    transform(rows, y = 2 * x + rnorm(40)[lot] + rnorm(400, 0, 0.5), w = x * rnorm(400, 2, 0.3))
  }))
  fit <- levnet(Surv(pmin(y, 8), y < 8) ~ x, data, size = 0, groups = ~lot)
  whole <- levnet(y ~ x, data, size = 0, groups = ~lot)
  expect_lt(max(abs(coef(fit) - coef(whole)) / sqrt(diag(vcov(whole)))), 1)
  expect_equal(variance_components(fit)$sd, variance_components(whole)$sd, tolerance = 0.06)
  noisy <- levnls(Surv(pmin(w, 8), w < 8) ~ b * x, data, noise = ~.fitted)
  expect_equal(noisy$noise_model$scatter$theta[[2]], 1, tolerance = 0.15)
})
