gapped <- transform(mtcars[c("mpg", "qsec", "wt", "hp")], qsec = replace(qsec, 3, NA))

test_that("linear models of several responses are lm()'s", {
  fit <- levnet(cbind(mpg, qsec) ~ ., gapped, size = 0, na.action = na.exclude)
  peer <- lm(cbind(mpg, qsec) ~ ., gapped, na.action = na.exclude)
  for (method in c(
    coef, fitted, residuals, vcov, confint, sigma, deviance, nobs, rstandard, rstudent,
    cooks.distance, anova, estVar, model.matrix, labels
  )) {
    expect_equal(method(fit), method(peer))
  }
  expect_equal(model.frame(fit), model.frame(peer), ignore_attr = "terms")
  expect_equal(predict(fit, gapped[1:2, ]), predict(peer, gapped[1:2, ]))
  expect_equal(anova(update(fit, . ~ . - hp), fit), anova(update(peer, . ~ . - hp), peer))
  expect_equal(
    predict(fit, gapped[1, ], interval = "prediction")$mpg,
    predict(lm(mpg ~ wt + hp, gapped[-3, ]), gapped[1, ], interval = "prediction")
  )
  expect_equal(tidy(fit)$estimate, c(coef(peer)))
  expect_identical(glance(fit)$response, c("mpg", "qsec"))
  expect_equal(augment(fit)$.fitted.qsec, unname(fitted(peer)[-3, "qsec"]))
})

test_that("responses may be a matrix, expressions, or outside any data frame", {
  both <- as.matrix(gapped[1:2])
  weight <- gapped$wt
  expect_equal(coef(levnet(both ~ weight, size = 0)), coef(lm(both ~ weight)))
  by_table <- cbind(gapped$mpg, gapped$qsec) ~ weight
  expect_equal(unname(coef(levnet(by_table, size = 0))), unname(coef(lm(by_table))))
  named <- cbind(fuel = 1 / mpg, time = log(qsec)) ~ wt
  expect_equal(
    coef(levnet(named, gapped, size = 0, weights = hp, subset = 2:30)),
    coef(lm(named, gapped, weights = hp, subset = 2:30))
  )
  expect_error(levnet(cbind(mpg, factor(hp)) ~ wt, gapped), "hp", class = "levnet_error_response")
})

test_that("each response gets the model that it would get alone", {
  fit <- withr::with_seed(1, levnet(cbind(mpg, disp) ~ wt + hp, mtcars))
  alone <- withr::with_seed(1, levnet(mpg ~ wt + hp, mtcars))
  expect_identical(predict(fit)[, "mpg"], predict(alone))
  expect_identical(prediction_error(fit)$mpg, prediction_error(alone))
  expect_identical(predict(committee(fit))[, "mpg"], predict(committee(alone)))
  expect_identical(in_domain(fit, mtcars), in_domain(alone, mtcars))
  expect_output(print(fit), "disp\n.*Error on new data")
  expect_named(summary(fit), c("Response mpg", "Response disp"))
  expect_error(lack_of_fit(fit), "fit\\$responses", class = "levnet_error_unsupported")
  drawn <- simulate(fit, seed = 1)
  expect_lt(cor(drawn$mpg[[1]] - fitted(alone), drawn$disp[[1]] - fitted(fit)[, "disp"]), 0.6)
})

test_that("goals on several responses trade off by desirability", {
  runs <- data.frame(x = 0:10, noise = rep_len(c(1e-6, -1e-6), 11))
  fit <- levnet(cbind(gain = x + noise, cost = 2 * x + noise) ~ x, runs, size = 0)
  # The geometric mean of x / 10 and 1 - x / 10 peaks in the middle.
  best <- optimise_inputs(fit, list(gain = "max", cost = "min"))
  expect_equal(c(best$x, best$desirability), c(5, 0.5), tolerance = 1e-3)
  expect_equal(optimise_inputs(fit, c(gain = 3, cost = 6))$x, 3, tolerance = 1e-3)
  expect_error(optimise_inputs(fit, c(3, 6)), class = "levnet_error_argument")
  capped <- optimise_inputs(fit, list(gain = "max", cost = c(-Inf, 6)))
  expect_equal(capped$fit.cost, 6, tolerance = 1e-3)
  expect_message(
    optimise_inputs(fit, list(gain = c(8, Inf), cost = c(-Inf, 6))), "along with the others"
  )
})
