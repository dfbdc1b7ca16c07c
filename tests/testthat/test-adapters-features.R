# Other packages must get from a fit what its own methods give, and nothing that they withhold.

two_responses <- function() {
  data <- seeded(data.frame(x = runif(30), z = runif(30), w = rep(1:3, 10)))
  seeded(transform(data, u = x + rnorm(30), v = z - x + rnorm(30)), 2)
}

holed_rows <- function() {
  data <- seeded(data.frame(x = runif(60), z = runif(60), lot = rep(1:12, 5)))
  data$y <- data$x + 2 * data$z + seeded(rnorm(60, 0, 0.2), 2)
  data$z[c(4, 11, 30)] <- NA
  data
}

test_that("lmtest tests nothing in a fit that chose its columns", {
  skip_if_not_installed("lmtest")
  data <- as.data.frame(matrix(seeded(rnorm(30 * 50)), 30))
  data$y <- 4 * data$V1 + seeded(rnorm(30, 0, 0.3), 2)
  fit <- seeded(levnet(y ~ ., data))
  expect_same(lmtest::coeftest(fit)[, 4], coef(summary(fit))[, 4])
  left_out <- names(which(coef(fit) == 0))
  expect_gt(length(left_out), 0)
  expect_equal(lmtest::coefci(fit, left_out), confint(fit, left_out))
  expect_refusal(lmtest::lrtest(fit, . ~ . - V1), "unsupported", "wide fit")
  expect_refusal(lmtest::waldtest(fit, . ~ . - V1), "unsupported", "wide fit")
})

test_that("a filled fit is compared with no other filling, and its clusters are left alone", {
  skip_if_not_installed("lmtest")
  skip_if_not_installed("sandwich")
  data <- holed_rows()
  fit <- do.call(levnet, list(y ~ x + z, data, size = 0, na.action = quote(na_impute)))
  expect_refusal(lmtest::lrtest(fit, . ~ . - x), "not_comparable", "fills")
  expect_no_warning(by_name <- sandwich::vcovCL(fit, cluster = ~lot))
  expect_equal(by_name, sandwich::vcovCL(fit, cluster = data$lot))
})

test_that("several responses get lm()'s tests, with weights too", {
  skip_if_not_installed("lmtest")
  data <- two_responses()
  fit <- levnet(cbind(u, v) ~ x + z, data, size = 0)
  oracle <- lm(cbind(u, v) ~ x + z, data)
  expect_same(lmtest::coeftest(fit)[, ], lmtest::coeftest(oracle)[, ])
  doubled <- function(model) lmtest::coefci(model, vcov. = 4 * vcov(model))
  expect_same(doubled(fit), doubled(oracle))
  whitened <- lm(I(sqrt(w) * cbind(u, v)) ~ 0 + sqrt(w) + I(sqrt(w) * x) + I(sqrt(w) * z), data)
  expect_same(anova(update(fit, weights = w))$Pillai, anova(whitened)$Pillai)
})

test_that("parsnip names the predictions of several responses", {
  skip_if_not_installed("parsnip", "1.2.0")
  data <- two_responses()
  engine <- parsnip::set_engine(parsnip::mlp("regression", hidden_units = 1), "levnet")
  model <- seeded(parsnip::fit(engine, cbind(u, v) ~ x, data))
  expect_named(predict(model, data), c(".pred_u", ".pred_v"))
  limits <- predict(model, data, type = "conf_int")
  own <- predict(model$fit$responses$v, data, interval = "confidence")
  expect_same(limits$.pred_upper_v, own[, "upr"])
})

test_that("the sandwich of a Student fit matches the scatter of its estimates", {
  skip_on_cran()
  skip_if_not_installed("sandwich")
  data <- data.frame(x = seq(-1, 1, length.out = 150))
  slopes <- seeded(replicate(100, {
    data$y <- data$x + rt(150, 3) * (0.2 + abs(data$x))
    fit <- levnet(y ~ x, data, size = 0, family = "student")
    c(coef(fit)[[2]], sandwich::sandwich(fit)[2, 2])
  }))
  expect_same(sqrt(mean(slopes[2, ])), sd(slopes[1, ]), 0.12)
})

test_that("every family has the functions of its link", {
  data <- transform(two_responses(), count = w)
  expect_identical(family(levnet(u ~ x, data, size = 0, family = "student"))$linkinv(2), 2)
  counts <- suppressWarnings(levnet(count ~ x, data, size = 0, family = "negbin"))
  expect_same(family(counts)$linkinv(predict(counts, type = "link")), fitted(counts))
})

test_that("simulate() seeds the user's own generator, as lm()'s method does", {
  withr::local_seed(1, .rng_kind = "L'Ecuyer-CMRG")
  data <- two_responses()
  expect_same(
    simulate(levnet(u ~ x, data, size = 0), 2, seed = 3), simulate(lm(u ~ x, data), 2, seed = 3)
  )
})
