held_out_by_hand <- function(data, groups, fitter) {
  unsplit(f = groups, lapply(split(seq_len(nrow(data)), groups), function(test) {
    data$y[test] - unname(predict(fitter(data[-test, ]), data[test, ], type = "response"))
  }))
}

test_that("a linear model's error is that of real leave-one-out, weights and gaps included", {
  data <- transform(wave_data(), w = rep_len(c(1, 2, 4), 40), z = replace(z, 3, NA))
  error <- prediction_error(levnet(y ~ x + z, data, size = 0, weights = w, na.action = na.exclude))
  known <- data[-3, ]
  errors <- held_out_by_hand(known, 1:39, function(rows) lm(y ~ x + z, rows, weights = w))
  expect_same(error$residuals, append(errors, NA, 2))
  expect_equal(error$risk, weighted.mean(errors^2, known$w))
  expect_equal(error$rmse, sqrt(error$risk))
  expect_identical(c(error$method, error$question), c("leave-one-out", "new row"))
})

test_that("near-copies are held out together, and true replicates are not", {
  set.seed(1)
  settings <- data.frame(x = runif(12), lack = rnorm(12))[rep(1:12, 3), ]
  groups <- rep(1:12, 3)
  line <- function(rows) lm(y ~ x, rows)
  copies <- transform(settings, y = x + lack + rnorm(36, 0, 0.01))
  error <- prediction_error(levnet(y ~ x, copies, size = 0, groups = FALSE))
  expect_same(error$residuals, held_out_by_hand(copies, groups, line))
  expect_output(print(error), "new\\s+setting")
  replicates <- transform(settings, y = x + rnorm(36))
  error <- prediction_error(levnet(y ~ x, replicates, size = 0))
  expect_same(error$residuals, held_out_by_hand(replicates, 1:36, line))
  expect_output(print(error), "new\\s+row")
})

test_that("copies of the rows do not flatter a network", {
  data <- teacher_data(50, noise = 0.5)
  copies <- transform(data[rep(1:50, 3), ], y = y + rnorm(150, 0, 0.01))
  fit <- seeded(levnet(y ~ ., copies, size = 8), 2)
  fresh <- teacher_data(2000, noise = 0.5, seed = 2)
  truth <- sqrt(mean((fresh$y - predict(fit, fresh))^2))
  expect_gt(prediction_error(fit)$rmse, 0.85 * truth)
  expect_lt(prediction_error(fit)$rmse, 2 * truth)
  plain <- seeded(update(fit, groups = FALSE), 2)
  expect_lt(virtual_loo(plain)$rmse, 0.6 * truth)
  expect_gt(prediction_error(plain)$rmse, 0.85 * truth)
  expect_identical(prediction_error(plain)$question, "new setting")
})

test_that("refits correct a virtual score that is too low, for a network and its committee", {
  friedman <- function(n) {
    data <- as.data.frame(matrix(runif(n * 6), n))
    transform(data, y = 10 * sin(pi * V1 * V2) + 20 * (V3 - 0.5)^2 + 10 * V4 + rnorm(n))
  }
  set.seed(1)
  fresh <- friedman(2000)
  # One ratio has a standard deviation of 0.18.
  ratios <- replicate(16, {
    fit <- levnet(y ~ ., friedman(70))
    sapply(list(fit, committee(fit)), function(model) {
      truth <- sqrt(mean((fresh$y - predict(model, fresh))^2))
      log(c(prediction_error(model)$rmse, virtual_loo(model)$rmse) / truth)
    })
  })
  bias <- apply(ratios, 1:2, mean)
  expect_lt(max(abs(bias[1, ])), 0.15)
  expect_lt(bias[2, 2], bias[1, 2] - 0.05)
})

test_that("the 90% range holds the true error about nine times in ten", {
  set.seed(1)
  held <- replicate(200, {
    data <- data.frame(x = rnorm(30), z = rnorm(30))
    fit <- levnet(y ~ ., transform(data, y = x + rnorm(30)), size = 0)
    truth <- sqrt(1 + sum((coef(fit) - c(0, 1, 0))^2))
    with(prediction_error(fit), lower <= truth && truth <= upper)
  })
  expect_gt(mean(held), 0.85)
  expect_lt(mean(held), 0.97)
})

test_that("classes and counts have the risk that cross_validate() gives them", {
  set.seed(1)
  data <- data.frame(x = rnorm(150), exposure = rep(1:3, 50))
  data$y <- rpois(150, data$exposure * exp(data$x))
  counts <- levnet(y ~ x + offset(log(exposure)), data, size = 0, family = poisson())
  fitter <- function(rows) glm(y ~ x + offset(log(exposure)), poisson, rows)
  expect_same(prediction_error(counts)$residuals, held_out_by_hand(data, 1:150, fitter), 0.01)

  data$y <- rbinom(150, 1, plogis(2 * data$x))
  error <- prediction_error(levnet(y ~ x, data, size = 0, family = binomial()))
  errors <- held_out_by_hand(data, 1:150, function(rows) glm(y ~ x, binomial, rows))
  expect_equal(error$risk, mean(abs(errors) > 0.5))
  expect_identical(error$rmse, NA_real_)
  exact <- binom.test(round(150 * error$risk), 150, conf.level = 0.9)
  expect_same(c(error$lower, error$upper), exact$conf.int, 0.03)

  apart <- suppressWarnings(seeded(levnet(Species ~ ., droplevels(iris[1:100, ]))))
  expect_identical(prediction_error(apart)$risk, 0)
  expect_gt(prediction_error(apart)$upper, 0.01)
})

test_that("refits serve every kind of network, and agree with cross_validate()", {
  data <- transform(teacher_data(120, noise = 0.4), w = rep(0:3, 30), shift = rep(1:2, 60) * 10)
  data <- transform(
    data, shifted = y + shift, count = rpois(120, shift * exp(y / 3)), event = y > 1,
    grade = cut(y, c(-Inf, 0, 2, Inf), c("low", "middle", "high"))
  )
  fit <- function(formula, ...) levnet(formula, data, size = 2:3, n_starts = 3, ...)
  set.seed(1)
  fits <- list(
    levnet(y ~ x1 + x2, data, size = 2, weights = w), fit(shifted ~ x1 + x2 + offset(shift)),
    fit(y ~ x1 + x2, early_stop = 0.2), fit(y ~ x1 + x2, smoothness = 1e-3),
    fit(y ~ x1 + x2, noise = ~x1), fit(y ~ x1 + x2, decay = "loo"), fit(event ~ x1 + x2),
    overdispersed(fit(count ~ x1 + x2 + offset(log(shift)), family = poisson())),
    fit(grade ~ x1 + x2)
  )
  for (model in c(fits, lapply(fits[c(1, 9)], committee))) {
    error <- prediction_error(model)
    expect_identical(error$method, "refits")
    risk <- suppressWarnings(cross_validate(model, k_fold(5)))$risk
    expect_lt(abs(log(error$risk / risk)), log(2))
    expect_length(error$residuals, nobs(model))
  }
})

test_that("refits change no coefficient, and do not depend on the threads", {
  data <- teacher_data(80, noise = 0.3)
  fit_with <- function(...) seeded(levnet(y ~ ., data, size = 1:3, control = list(...)))
  fit <- fit_with(threads = 2)
  expect_identical(prediction_error(fit_with(threads = 1)), prediction_error(fit))
  expect_identical(prediction_error(fit_with(refits = 3))$folds, 3L)
  plain <- fit_with(refits = 0)
  expect_identical(coef(plain), coef(fit))
  expect_equal(prediction_error(plain)$rmse, virtual_loo(plain)$rmse)
  limits <- function(model, ...) predict(model, interval = "prediction", ...)
  expect_identical(limits(plain), limits(fit, method = "minima"))
  expect_refusal(levnet_control(refits = 1), "argument", "refits")
})

test_that("there are no refits where they would add nothing, or are not wanted", {
  data <- teacher_data(80, noise = 0.3)
  method <- function(...) prediction_error(seeded(levnet(y ~ ., ..., size = 2)))$method
  expect_identical(method(data), "refits")
  expect_identical(method(teacher_data(600)), "virtual")
  expect_identical(method(data, select = "loo"), "virtual")
  expect_identical(method(data, select = "rss"), "virtual")
  expect_identical(method(data, n_starts = 1), "virtual")
  fit <- seeded(levnet(y ~ ., data, size = 1:2))
  expect_identical(prediction_error(use_candidate(fit, 1))$method, "virtual")
  in_fold <- refit_on(refit_recipe(fit, columns = NULL), risk_sample(fit, NULL))
  expect_identical(prediction_error(in_fold)$method, "virtual")
  expect_caution(
    levnls(y ~ a * x1, data, list(a = 1), control = list(refits = 5)), "unused_argument", "refits"
  )
})

test_that("a formula's error is close to that of real leave-one-out", {
  data <- setNames(Puromycin, c("conc", "y", "state"))[seq(1, 23, 2), ]
  start <- list(top = 200, half = 0.1)
  formula <- y ~ top * conc / (half + conc)
  errors <- held_out_by_hand(data, 1:12, function(rows) nls(formula, rows, start))
  error <- prediction_error(levnls(formula, data, start))
  expect_equal(error$rmse, sqrt(mean(errors^2)), tolerance = 0.03)
  expect_equal(tidy(error)$upper, error$upper)
})

test_that("a row that no other predicts is named, and a selection is refused", {
  fit <- levnet(y ~ x + I(x == 0), wave_data(), size = 0)
  expect_output(print(prediction_error(fit)), "leaves\\s+out\\s+row\\s+1,")
  expect_true(is.finite(prediction_error(fit)$upper))
  selection <- select_model(list(lm(dist ~ speed, cars)), "aic")
  expect_refusal(prediction_error(selection), "unsupported", "cross_validate")
  expect_refusal(prediction_error(fit, 90), "argument", "level")
})
