test_that("anova() between fits equals lm's and nls's", {
  formulas <- c(mpg ~ wt, mpg ~ wt + hp, mpg ~ wt * hp + qsec)
  expect_same(
    do.call(anova, lapply(formulas, levnet, mtcars, size = 0)),
    do.call(anova, lapply(formulas, lm, mtcars))
  )
  small <- list(rate ~ top * conc / (half + conc), Puromycin, list(top = 200, half = 0.1))
  large <- list(
    rate ~ top[state] * conc / (half + conc),
    Puromycin,
    list(top = 1:2 * 99, half = 0.1)
  )
  expect_same(
    anova(do.call(levnls, small), do.call(levnls, large)),
    anova(do.call(nls, small), do.call(nls, large)), 1e-6
  )
})

test_that("anova() gives no F test between sizes, and refuses other data", {
  data <- wave_data()
  fits <- lapply(1:2, function(size) seeded(levnet(y ~ x, data, size = size)))
  table <- do.call(anova, fits)
  expect_named(table, c("Res.Df", "RSS", "Df", "Sum of Sq"))
  expect_output(print(table), "F test does not hold")
  expect_equal(table$Res.Df, 40 - c(fits[[1]]$edf, fits[[2]]$edf))
  expect_refusal(anova(fits[[1]], levnet(y ~ x, data[-1, ], size = 0)), "not_comparable")
  expect_refusal(anova(fits[[1]], levnet(z ~ x, data, size = 0)), "not_comparable")
})

test_that("simulate() draws what lm's does, and restores the seed", {
  data <- transform(wave_data(), w = 1 + z)
  fit <- levnet(y ~ x, data, size = 0, weights = w)
  state <- .Random.seed
  expect_equal(simulate(fit, 3, seed = 7), simulate(lm(y ~ x, data, weights = w), 3, seed = 7))
  expect_identical(.Random.seed, state)
  data$x[4] <- NA
  draws <- simulate(update(fit, na.action = na.exclude))
  expect_identical(which(is.na(draws$sim_1)), 4L)
})

test_that("update() changes a network's formula, data and arguments", {
  data <- wave_data()
  fit <- levnet(y ~ ., data, size = 0, weights = 1 + z)
  reference <- lm(y ~ ., data, weights = 1 + z)
  local_term <- data$x^2
  expect_equal(
    coef(update(fit, . ~ . - g + local_term)), coef(update(reference, . ~ . - g + local_term))
  )
  expect_equal(coef(update(fit, data = data[1:20, ])), coef(update(reference, data = data[1:20, ])))
  expect_equal(coef(update(fit, weights = NULL)), coef(lm(y ~ ., data)))
  expect_identical(update(fit, size = 2)$size, 2L)
  expect_type(update(fit, evaluate = FALSE), "language")

  made_elsewhere <- local({
    degree <- 2
    formula <- y ~ poly(x, degree)
    levnet(formula, data, size = 0)
  })
  expect_equal(
    fitted(update(made_elsewhere, data = data[-1, ])),
    fitted(lm(y ~ poly(x, 2), data[-1, ]))
  )
})

test_that("update() leaves a nonlinear formula whole", {
  fit <- levnls(conc ~ a * exp(-b * time), Indometh, list(a = 1, b = 1))
  wider <- update(fit, . ~ . + level, start = c(coef(fit), level = 0))
  expect_identical(deparse(formula(wider)), "conc ~ a * exp(-b * time) + level")
  expect_lt(deviance(wider), deviance(fit))
  logged <- update(fit, log(.) ~ log(.))
  expect_same(coef(logged)[["b"]], -coef(lm(log(conc) ~ time, Indometh))[[2]])
})

test_that("with a decay, the generics use the effective degrees of freedom", {
  fit <- seeded(levnet(y ~ x, wave_data(), size = 5))
  edf <- sum(hatvalues(fit))
  expect_lt(edf, 12)
  expect_equal(df.residual(fit), 40 - edf)
  expect_equal(sigma(fit)^2, sum(residuals(fit)^2) / (40 - edf))
  expect_equal(AIC(fit), -2 * c(logLik(fit)) + 2 * (edf + 1))
  expect_equal(confint(fit)[, 2] - coef(fit), qt(0.975, 40 - edf) * sqrt(diag(vcov(fit))))
})

test_that("a network's dfbeta is close to real withdrawals", {
  data <- teacher_data(300, noise = 0.02)
  fit <- seeded(levnet(y ~ ., data, size = 2, decay = 0))
  without <- levnet(y ~ ., data[-5, ], decay = 0, start = coef(fit))
  expect_equal(1e6 * dfbeta(fit)[5, ], 1e6 * (coef(fit) - coef(without)), tolerance = 0.03)
})

test_that("every method works at sizes 0 and 1, and with direct terms", {
  data <- wave_data()
  methods <- c(
    coef,
    vcov,
    confint,
    fitted,
    residuals,
    sigma,
    deviance,
    df.residual,
    nobs,
    logLik,
    model.matrix,
    hatvalues, rstandard, rstudent, cooks.distance, dfbeta, dfbetas, influence, predict, simulate,
    measurement_interval, jacobian_matrix, function(fit) anova(fit)[, 2],
    function(fit) virtual_loo(fit, "refit")$rmse, function(fit) virtual_loo(fit, "curvature")$rmse,
    function(fit) suggest_points(fit, data, 2)$x, function(fit) coef(update(fit))
  )
  for (size in 0:1) {
    for (skip in c(FALSE, TRUE)) {
      fit <- seeded(levnet(y ~ x + g, data, size = size, skip = skip))
      for (method in methods) {
        expect_true(all(is.finite(unlist(method(fit)))))
      }
    }
  }
})
