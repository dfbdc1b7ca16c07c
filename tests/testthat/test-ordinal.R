# Grades, against MASS::polr().

housing <- MASS::housing
satisfied <- Sat ~ Infl + Type + Cont
peer <- MASS::polr(satisfied, housing, weights = Freq, Hess = TRUE, control = list(reltol = 1e-15))
graded <- seeded(local({
  data <- data.frame(x = runif(150, 0, 6), z = rnorm(150))
  latent <- 4 * tanh(data$x - 3) + rlogis(150)
  cbind(data, grade = cut(latent, c(-Inf, -3, 0, 3, Inf), letters[1:4], ordered_result = TRUE))
}))

test_that("at size 0 the fit is polr()'s", {
  fit <- levnet(satisfied, housing, frequencies = Freq, family = "ordinal", size = 0)
  expect_equal(coef(fit), c(coef(peer), peer$zeta), tolerance = 1e-7)
  expect_equal(vcov(fit), vcov(peer), tolerance = 1e-6)
  expect_equal(summary(fit)$coefficients[, 2], sqrt(diag(vcov(peer))), tolerance = 1e-6)
  expect_equal(confint(fit)[, 2], coef(fit) + qnorm(0.975) * sqrt(diag(vcov(fit))))
  expect_equal(c(AIC(fit), df.residual(fit)), c(AIC(peer), peer$df.residual))
  expect_equal(predict(fit, housing), predict(peer, housing, "probs"), tolerance = 1e-6)
  again <- update(fit, start = coef(fit))
  expect_equal(coef(again), coef(fit), tolerance = 1e-7)
})

test_that("the error of a probability holds that of the thresholds", {
  fit <- levnet(satisfied, housing, frequencies = Freq, family = "ordinal", size = 0)
  x <- model.matrix(satisfied, housing)[40, -1]
  chances <- function(values) diff(c(0, plogis(values[7:8] - sum(x * values[1:6])), 1))
  slopes <- finite_jacobian(chances, unname(coef(fit)))
  errors <- predict(fit, housing[40, ], se.fit = TRUE)$se.fit
  expect_equal(c(errors), sqrt(diag(slopes %*% vcov(peer) %*% t(slopes))), tolerance = 1e-5)
  gap <- derived(fit, `Medium|High` - `Low|Medium`)
  expect_equal(gap$std.error^2, sum(vcov(peer)[7:8, 7:8] * c(1, -1, -1, 1)), tolerance = 1e-5)
})

test_that("a formula may have a constant or leave it to the thresholds", {
  plane <- levnet(grade ~ x + z, graded, family = "ordinal", size = 0)
  bare <- levnls(grade ~ b * x + d * z, graded, family = "ordinal")
  expect_equal(unname(vcov(bare)), unname(vcov(plane)), tolerance = 1e-5)
  with_constant <- levnls(grade ~ a + b * x + d * z, graded, family = "ordinal")
  expect_equal(logLik(with_constant), logLik(plane), tolerance = 1e-8)
  expect_equal(coef(with_constant)[["a"]], -coef(plane)[["a|b"]], tolerance = 1e-6)
})

test_that("under monotone the higher grades never get less likely, and the export agrees", {
  fit <- seeded(levnet(grade ~ x, graded, family = "ordinal", monotone = c(x = 1), size = 2))
  new <- data.frame(x = seq(0, 6, 0.1))
  chances <- predict(fit, new)
  expect_true(all(diff(t(apply(chances, 1, cumsum))) < 1e-12))
  expect_equal(unname(rowSums(chances)), rep(1, 61))
  expect_gt(logLik(fit), logLik(update(fit, size = 0)))
  expect_equal(c(eval(str2lang(export_equation(fit)), new)), c(chances), tolerance = 1e-8)
  expect_identical(levels(predict(fit, new, type = "class")), letters[1:4])
})

test_that("a default fit points to the family, and faulty grades are named", {
  expect_message(levnet(grade ~ x, graded, size = 0), "ordinal")
  expect_warning(
    fit <- levnet(grade ~ x, graded[graded$grade != "b", ], family = "ordinal", size = 0),
    "no rows in grade \"b\""
  )
  expect_named(coef(fit), c("x", "a|c", "c|d"))
  expect_error(levnet(as.character(grade) ~ x, graded, family = "ordinal"), "order")
  expect_error(levnls(grade ~ b * x, graded, family = "ordinal", by = ~ z > 0), "by")
})

test_that("sorted grades are reported as separated, or get a decay", {
  for (each in c(3, 4, 30)) {
    sorted <- data.frame(x = 0.37 * seq_len(3 * each), grade = gl(3, each, ordered = TRUE))
    expect_warning(
      free <- levnet(grade ~ x, sorted, family = "ordinal", size = 0, decay = 0),
      class = "levnet_warning_separation"
    )
    expect_lt(deviance(free), 1e-4)
    fit <- levnet(grade ~ x, sorted, family = "ordinal", size = 0)
    expect_gt(fit$decay, 0)
    expect_identical(unname(predict(fit, type = "class")), sorted$grade)
  }
})

test_that("sharp grades, whose thresholds lie far apart, reach the peak of the likelihood", {
  data <- seeded(transform(data.frame(x = runif(2000, 0, 3)), error = rlogis(2000)))
  data$grade <- cut(600 * data$x + data$error, c(-Inf, 600, 1200, Inf), ordered_result = TRUE)
  fit <- levnet(grade ~ x, data, family = "ordinal", size = 0, decay = 0)
  # So far apart, each threshold sees only its two grades: this is one logistic regression.
  upper <- as.numeric(data$x > 1.5)
  above <- as.integer(data$grade) > 1 + upper
  peer <- suppressWarnings(glm(above ~ x + upper, binomial, data, epsilon = 1e-14, maxit = 100))
  expect_equal(coef(fit)[["x"]], coef(peer)[["x"]], tolerance = 1e-4)
  expect_equal(vcov(fit)["x", "x"], vcov(peer)["x", "x"], tolerance = 0.01)
})

test_that("the exported code gives the probabilities of the grades", {
  data <- wave_data(80)
  data$y <- cut(data$y + seeded(rnorm(80, sd = 0.3)), 4, ordered_result = TRUE)
  expect_exported(seeded(levnet(y ~ x, data, size = 2, family = "ordinal")), data[1:5, ])
})
