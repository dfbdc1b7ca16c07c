skip_if_not_installed("nlme")

test_that("a linear model with nested groups is lme()'s, and oats gives the split plot's tests", {
  fit <- levnet(Y ~ V * N, MASS::oats, size = 0, groups = ~ B / V)
  peer <- nlme::lme(Y ~ V * N, MASS::oats, ~ 1 | B / V)
  expect_equal(coef(fit), nlme::fixef(peer))
  expect_equal(vcov(fit), vcov(peer), tolerance = 1e-4)
  expect_equal(fitted(fit), fitted(peer), tolerance = 1e-5, ignore_attr = TRUE)
  expect_equal(nlme::ranef(fit)$B[[1]], nlme::ranef(peer)$B[[1]], tolerance = 1e-4)
  deviations <- as.numeric(nlme::VarCorr(peer)[c(2, 4, 5), "StdDev"])
  expect_equal(variance_components(fit)$sd, deviations, tolerance = 1e-4)
  expect_equal(c(logLik(fit, REML = TRUE)), c(logLik(peer)))
  expect_equal(AIC(fit), AIC(nlme::lme(Y ~ V * N, MASS::oats, ~ 1 | B / V, method = "ML")))
  expect_equal(anova(fit), anova(peer)[-1, ], tolerance = 1e-4, ignore_attr = TRUE)
})

test_that("weights and unequal groups give lme()'s estimates and likelihood ratio", {
  set.seed(1)
  data <- transform(lot_data(size = c(2, 5, 9)), w = runif(x, 0.5, 2))
  fit <- levnet(y ~ x + a + (1 | lot), data, size = 0, weights = w)
  peer <- function(formula, ...) {
    nlme::lme(formula, data, ~ 1 | lot, weights = nlme::varFixed(~ I(1 / w)), ...)
  }
  expect_equal(vcov(fit), vcov(peer(y ~ x + a)), tolerance = 1e-4)
  gain <- c(logLik(peer(y ~ x + a, method = "ML")) - logLik(peer(y ~ x, method = "ML")))
  expect_equal(anova(update(fit, . ~ . - a), fit)$Chisq[2], 2 * gain, tolerance = 1e-4)
})

test_that("crossed groups give the leverages and predictions of Henderson's equations", {
  set.seed(2)
  data <- transform(lot_data(), operator = sample(4, 72, TRUE))
  data$y <- data$y + rnorm(4)[data$operator]
  fit <- levnet(y ~ x, data, size = 0, groups = ~ lot + operator)
  design <- function(rows) {
    with(rows, cbind(1, x, outer(lot, 1:12, `==`), outer(operator, 1:4, `==`)))
  }
  sds <- variance_components(fit)$sd
  inverse <- solve(crossprod(design(data)) + diag(rep(c(0, sds[3] / sds[1:2]), c(2, 12, 4))^2))
  spread <- function(rows) rowSums(design(rows) %*% inverse * design(rows))
  expect_equal(hatvalues(fit), spread(data), ignore_attr = TRUE)
  new <- data.frame(x = 1, lot = c(3, 3, 99), operator = c(1, 99, 99))
  predicted <- predict(fit, new, se.fit = TRUE)
  means <- design(new) %*% inverse %*% crossprod(design(data), data$y)
  expect_equal(predicted$fit, c(means), ignore_attr = TRUE)
  expect_equal(predicted$se.fit, sds[3] * sqrt(spread(new)), ignore_attr = TRUE)
  widths <- predict(fit, new, interval = "prediction") %*% c(0, -1, 1)
  expect_true(all(diff(widths) > 0))
  expect_equal(predict(fit, new["x"]), predict(fit, new, conditional = FALSE))
  expect_equal(predict(fit, new["x"])[[1]], predicted$fit[[3]])
})

test_that("the stated error of a linear model is that of fitting it without each group", {
  set.seed(3)
  data <- lot_data(8)
  fit <- levnet(y ~ x + a, data, size = 0, groups = ~lot)
  errors <- unlist(lapply(split(data, data$lot), function(own) {
    own$y - predict(nlme::lme(y ~ x + a, data[data$lot != own$lot[1], ], ~ 1 | lot), own, level = 0)
  }))
  expect_equal(prediction_error(fit)$residuals, errors, tolerance = 1e-4, ignore_attr = TRUE)
  expect_equal(virtual_loo(fit)$rmse, sqrt(mean(errors^2)), tolerance = 1e-4)
  expect_equal(cross_validate(fit)$rmse, sqrt(mean(errors^2)), tolerance = 1e-4)
  expect_identical(prediction_error(fit)$new, "group")
  expect_lt(prediction_error(fit, new = "row")$rmse, 0.5)
  expect_error(prediction_error(fit, new = "time"), "serial")
})

test_that("a network does not learn its lots by heart, and its intervals hold in new ones", {
  set.seed(4)
  draw <- function(n) lot_data(n, 10, truth = function(d) 2 * tanh(2 * d$x))
  fit <- levnet(y ~ ., draw(30), groups = ~lot)
  expect_identical(labels(fit), c("x", "a", "b"))
  new <- draw(200)[-1]
  for (model in list(fit, committee(fit))) {
    limits <- suppressWarnings(predict(model, new, interval = "prediction"))
    error <- sqrt(mean((new$y - limits[, "fit"])^2))
    expect_lt(error, 1.2)
    expect_equal(prediction_error(model)$rmse, error, tolerance = 0.25)
    expect_gt(mean(new$y > limits[, "lwr"] & new$y < limits[, "upr"]), 0.9)
  }
})

test_that("resampling draws whole groups", {
  set.seed(5)
  fit <- levnet(y ~ x, lot_data(30), size = 0, groups = ~lot)
  new <- data.frame(x = 0)
  width <- function(...) diff(predict(fit, new, ...)[, c("lwr", "upr")])
  expect_equal(
    width(interval = "confidence", method = "bootstrap", n_resamples = 100),
    width(interval = "confidence"), tolerance = 0.3
  )
  expect_equal(
    width(interval = "prediction", method = "cv+"), width(interval = "prediction"), tolerance = 0.2
  )
})

test_that("counts and classes have the penalised quasi-likelihood estimates of mgcv", {
  skip_if_not_installed("mgcv")
  set.seed(6)
  data <- transform(lot_data(15, 12, 0.7, 0), lot = factor(lot))
  data <- transform(data, count = rpois(y, exp(y + 1)), event = runif(y) < plogis(y))
  for (family in list(poisson(), binomial())) {
    data$z <- if (family$family == "poisson") data$count else data$event
    fit <- levnet(z ~ x, data, size = 0, groups = ~lot, family = family)
    variance <- variance_components(fit)$sd[1]^2
    peer <- mgcv::gam(z ~ x + s(lot, bs = "re"), family, data, method = "REML")
    expect_equal(variance, 1 / peer$sp[[1]], tolerance = 0.1)
    held <- mgcv::gam(z ~ x + s(lot, bs = "re"), family, data, sp = 1 / variance)
    expect_equal(fitted(fit), fitted(held), tolerance = 1e-4, ignore_attr = TRUE)
    expect_equal(vcov(fit), vcov(held)[1:2, 1:2], tolerance = 1e-4)
  }
})

test_that("the offsets of several classes do not depend on which comes first", {
  set.seed(7)
  data <- transform(lot_data(15, 12), grade = cut(y, 3, c("low", "middle", "high")))
  fit <- function(data) levnet(grade ~ a, data, size = 0, groups = ~lot)
  turned <- fit(transform(data, grade = relevel(grade, "high")))
  expect_equal(fitted(fit(data)), fitted(turned)[, levels(data$grade)], tolerance = 1e-3)
  expect_named(nlme::ranef(turned), c("high", "low", "middle"))
})

test_that("a group's offset is no mistake or misfit, and hides neither", {
  set.seed(8)
  data <- lot_data(12, 8, between = 5)
  check <- function(data) levnet(y ~ x, data, size = 0, groups = ~lot)
  expect_identical(nrow(suspect_rows(check(data))), 0L)
  expect_gt(lack_of_fit(check(data))$p.value, 0.05)
  expect_lt(lack_of_fit(check(transform(data, y = y + 0.3 * x^2)))$p.value, 0.01)
  data$y[20] <- data$y[20] + 3
  expect_identical(suspect_rows(suppressWarnings(check(data)))$row, 20L)
})

test_that("labels of any kind and order make the same groups, and a missing one drops its row", {
  set.seed(9)
  data <- lot_data()
  fit <- function(data) levnet(y ~ x, data, size = 0, groups = ~lot)
  for (labels in list(paste("lot", 12:1), factor(1:12, 0:20), as.Date("2020-01-01") + 1:12)) {
    other <- transform(data, lot = labels[lot])[sample(72), ]
    expect_equal(vcov(fit(other)), vcov(fit(data)), tolerance = 1e-5)
    expect_equal(predict(fit(other), other), fitted(fit(other)))
  }
  expect_warning(fit(transform(data, lot = replace(letters[lot], 1:2, "A "))), "case or spaces")
  holed <- transform(data, lot = replace(lot, 1:2, NA))
  expect_equal(coef(fit(holed)), coef(fit(data[-(1:2), ])))
})

test_that("groups that the rows cannot show, and what does not suit them, are refused by name", {
  set.seed(10)
  data <- transform(lot_data(), one = 1, row = seq_along(x), same = -lot)
  fit <- function(..., formula = y ~ x) levnet(formula, data, size = 0, ...)
  expect_error(fit(groups = ~one), "one group", class = "levnet_error_dependence")
  expect_error(fit(groups = ~row), "by itself", class = "levnet_error_dependence")
  expect_error(fit(groups = ~ lot + same), "same groups")
  expect_error(fit(groups = ~lot, formula = y ~ factor(lot)), "already gives")
  expect_error(fit(formula = y ~ (x | lot)), "random slope")
  expect_error(fit(groups = lot), "takes a formula")
  expect_error(fit(groups = ~absent), "absent")
  expect_error(fit(groups = ~lot, early_stop = 0.2), "early_stop")
  grouped <- fit(groups = "lot")
  expect_error(dfbeta(grouped), "independent rows")
  expect_error(drop1(grouped), class = "levnet_error_unsupported")
  expect_message(export_equation(grouped), "new group")
})

test_that("the errors on new groups do not calibrate the rows of known ones", {
  set.seed(8)
  rows <- data.frame(lot = rep(1:60, each = 6), x = runif(360))
  rows$y <- sin(5 * rows$x) + rt(60, 1.5)[rows$lot] + rnorm(360, sd = 0.1)
  fit <- levnet(y ~ x, rows, groups = ~lot)
  limits <- function(...) predict(fit, rows[1:12, ], interval = "prediction", ...)
  expect_equal(limits(), limits(method = "minima"))
  expect_false(isTRUE(all.equal(
    limits(conditional = FALSE), limits(conditional = FALSE, method = "minima")
  )))
})
