test_that("the criteria of linear models follow their definitions", {
  fits <- list(small = lm(mpg ~ wt, mtcars), large = lm(mpg ~ wt + hp + qsec, mtcars))
  table <- criteria(fits)
  each <- function(f) unname(vapply(fits, f, numeric(1)))
  mse <- each(function(fit) mean(residuals(fit)^2))
  p <- c(2, 4) / 32
  expect_equal(as.list(table), list(
    model = names(fits), df = c(2, 4), train_mse = mse, cp = mse + 2 * p * sigma(fits$large)^2,
    aic = each(AIC),
    bic = each(BIC),
    adj_r_squared = each(function(fit) summary(fit)$adj.r.squared),
    gcv = mse / (1 - p)^2,
    loo_mse = each(function(fit) mean(rstandard(fit, type = "predictive")^2)),
    vc = mse / (1 - sqrt(p - p * log(p) + log(32) / 64))
  ))
  expect_equal(criteria(fits, sigma2 = 4)$cp, mse + 8 * p)
  ours <- criteria(
    small = levnet(mpg ~ wt, mtcars, 0),
    large = levnet(mpg ~ wt + hp + qsec, mtcars, 0)
  )
  expect_equal(ours, table)
})

test_that("every kind of model has criteria", {
  data <- wave_data(80)
  network <- seeded(levnet(y ~ x, data))
  smooth <- mgcv::gam(y ~ s(x), data = data)
  fits <- list(
    network, committee(network), smooth, glm(y ~ x, data = data),
    nls(y ~ a * sin(b * x), data, list(a = 1, b = 1)),
    levnls(y ~ a * sin(b * x), data, list(a = 1, b = 1)),
    rpart::rpart(y ~ x, data)
  )
  table <- criteria(fits)
  expect_equal(
    table$train_mse,
    vapply(fits, function(fit) mean((data$y - predict(fit, data))^2), 0)
  )
  expect_equal(table$aic[1:6], vapply(fits[1:6], AIC, numeric(1)))
  expect_same(table$gcv[3], smooth$gcv.ubre)
  expect_equal(table$loo_mse[4], criteria(lm(y ~ x, data))$loo_mse)
  expect_equal(table$df[1], network$edf)

  logistic <- glm(low ~ lwt + smoke, binomial, MASS::birthwt)
  real <- 2 * cross_validate(logistic, leave_one_out(), loss = "log")$risk
  expect_equal(criteria(logistic)$loo_mse, real, tolerance = 1e-3)
  expect_equal(criteria(logistic)$cp, AIC(logistic) / 189)
  expect_identical(criteria(logistic)$model, "logistic")
})

test_that("fits on other rows or responses are refused", {
  fit <- lm(Ozone ~ Wind, airquality)
  others <- list(
    lm(Ozone ~ Solar.R, airquality), lm(log(Ozone) ~ Wind, airquality),
    lm(Ozone ~ Wind, airquality, weights = Temp)
  )
  for (other in others) {
    expect_refusal(criteria(fit, other), "not_comparable", "other")
    expect_refusal(select_model(list(fit, other)), "not_comparable")
  }
  expect_refusal(criteria(fit, 3), "argument")
})

test_that("on birthwt, Cp, BIC and adjusted R-squared choose the same subset", {
  data <- as.data.frame(model.matrix(~ . - low, transform(MASS::birthwt, race = factor(race)))[,
    -1
  ])
  inputs <- setdiff(names(data), "bwt")
  models <- lapply(seq_along(inputs), function(size) {
    subsets <- utils::combn(inputs, size, simplify = FALSE)
    rss <- vapply(
      subsets,
      function(kept) sum(lm.fit(cbind(1, as.matrix(data[kept])), data$bwt)$residuals^2),
      0
    )
    lm(reformulate(subsets[[which.min(rss)]], "bwt"), data)
  })
  expect_true(all(diff(criteria(models)$train_mse) < 0))
  for (by in c("cp", "bic", "adj_r_squared")) {
    best <- select_model(models, by)$best
    expect_setequal(names(coef(best))[-1], c("lwt", "race2", "race3", "smoke", "ht", "ui"))
    expect_equal(criteria(best)$adj_r_squared, 0.2154, tolerance = 3e-4)
  }
})
