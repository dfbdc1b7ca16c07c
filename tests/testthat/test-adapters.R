patchy_cars <- function() {
  data <- transform(mtcars, cyl = factor(cyl), w = qsec / 18)
  data$hp[c(3, 9)] <- NA
  data
}

test_that("broom's verbs match those of lm and glm", {
  skip_if_not_installed("broom")
  data <- patchy_cars()
  fit <- levnet(mpg ~ hp + cyl, data, size = 0, weights = w)
  reference <- lm(mpg ~ hp + cyl, data, weights = w)
  expect_equal(broom::tidy(fit, conf.int = TRUE), broom::tidy(reference, conf.int = TRUE))
  shared <- c("r.squared", "adj.r.squared", "sigma", "logLik", "AIC", "BIC", "deviance", "nobs")
  expect_same(broom::glance(fit)[shared], broom::glance(reference)[shared])
  shared <- c(".rownames", "mpg", ".fitted", ".resid", ".hat", ".cooksd", ".std.resid")
  expect_same(broom::augment(fit)[shared], broom::augment(reference)[shared])
  new <- function(fit) {
    broom::augment(fit, newdata = data[1:4, ], se_fit = TRUE, interval = "confidence")
  }
  expect_same(new(fit)[names(new(reference))], new(reference))

  whole <- augment(fit, data)
  expect_identical(which(is.na(whole$.fitted)), c(3L, 9L))
  expect_same(whole$.loo.resid[-c(3, 9)], rstandard(reference, type = "predictive"))
  reversed <- levnet(mpg ~ wt, data, size = 0, subset = 32:1)
  expect_same(augment(reversed, data)$.resid, residuals(lm(mpg ~ wt, data)))
  expect_refusal(augment(fit, data[1:5, ]), "data", "newdata")

  odds <- levnet(am ~ wt, data, size = 0, family = binomial())
  reference <- glm(am ~ wt, binomial, data, epsilon = 1e-14)
  expect_equal(tidy(odds), broom::tidy(reference), tolerance = 1e-6)
  expect_same(glance(odds)$null.deviance, reference$null.deviance)
  expect_same(augment(odds)$.fitted, fitted(reference), 1e-6)
})

test_that("broom's verbs take every kind of fit", {
  network <- seeded(levnet(mpg ~ wt + hp, mtcars, size = 1:2))
  classes <- seeded(levnet(Species ~ Petal.Width, iris, size = 1))
  curve <- levnls(rate ~ SSmicmen(conc, top, half), Puromycin)
  for (fit in list(network, committee(network), classes, curve)) {
    expect_s3_class(tidy(fit), "tbl_df")
    expect_identical(glance(fit)$nobs, nobs(fit))
    expect_same(augment(fit)$.hat, hatvalues(fit))
  }
  expect_identical(tidy(committee(network))$member, committee(network)$members)
  rows <- augment(classes, newdata = iris[c(1, 150), ], se_fit = TRUE, interval = "confidence")
  expect_identical(as.character(rows$.fitted), c("setosa", "virginica"))
  expect_same(rows$.prob_virginica, predict(classes, iris[c(1, 150), ])[, 3])
  expect_true(all(rows$.lower_setosa < rows$.prob_setosa))
  one_sided <- levnls(~ mpg - a / wt, mtcars, list(a = 1))
  expect_false(".resid" %in% names(augment(one_sided, newdata = mtcars[1:2, ])))
  aliased <- suppressWarnings(levnet(mpg ~ wt + I(2 * wt) + hp, mtcars, size = 0))
  expect_same(tidy(aliased)$estimate, coef(lm(mpg ~ wt + I(2 * wt) + hp, mtcars)))
})

test_that("sandwich's covariances match those of lm, glm and nls", {
  skip_if_not_installed("sandwich")
  data <- patchy_cars()
  fit <- levnet(mpg ~ hp + cyl, data, size = 0, weights = w, na.action = na.exclude)
  reference <- lm(mpg ~ hp + cyl, data, weights = w, na.action = na.exclude)
  for (type in c("HC0", "HC1", "HC3")) {
    expect_equal(sandwich::vcovHC(fit, type), sandwich::vcovHC(reference, type))
  }
  expect_same(sandwich::estfun(fit), sandwich::estfun(reference))
  clustered <- function(fit) sandwich::vcovCL(fit, data$gear, type = "HC0")
  expect_equal(clustered(fit), clustered(reference))

  data$w[1:2] <- 0
  without <- lm(mpg ~ hp + cyl, data[-(1:2), ], weights = w)
  expect_equal(sandwich::vcovHC(update(fit, data = data)), sandwich::vcovHC(without))
  expect_equal(sandwich::sandwich(update(fit, data = data)), sandwich::sandwich(without))

  counts <- levnet(carb ~ wt, data, size = 0, family = poisson())
  reference <- glm(carb ~ wt, poisson, data, epsilon = 1e-14)
  expect_same(sandwich::vcovHC(counts), sandwich::vcovHC(reference), 1e-6)
  model <- rate ~ SSmicmen(conc, top, half)
  expect_same(
    sandwich::sandwich(levnls(model, Puromycin)),
    sandwich::sandwich(nls(model, Puromycin)),
    1e-4
  )
})

test_that("sandwich's covariance of a network is the textbook's", {
  skip_if_not_installed("sandwich")
  fit <- seeded(levnet(y ~ ., teacher_data(), size = 2))
  z <- jacobian_matrix(fit)
  inverse <- vcov(fit) / sigma(fit)^2
  expected <- inverse %*% crossprod(z * residuals(fit) / (1 - hatvalues(fit))) %*% inverse
  expect_same(sandwich::vcovHC(fit), expected)
  classes <- levnet(Species ~ Sepal.Width, iris, size = 0)
  residuals <- (model.matrix(~ 0 + Species, iris) - fitted(classes))[, 2:3]
  expect_same(
    sandwich::estfun(classes),
    residuals[, c(1, 1, 2, 2)] * cbind(1, iris$Sepal.Width)[, c(1, 2, 1, 2)]
  )
})

test_that("emmeans matches lm and glm, non-estimable cells and offsets included", {
  skip_if_not_installed("emmeans")
  means <- function(fit, ...) as.data.frame(suppressMessages(emmeans::emmeans(fit, ...)))
  formula <- log(mpg) ~ factor(cyl) * factor(gear) + poly(wt, 2)
  fit <- suppressWarnings(levnet(formula, mtcars, size = 0))
  reference <- do.call(lm, list(formula, mtcars))
  expect_same(
    means(fit, ~ cyl | gear, type = "response"), means(reference, ~ cyl | gear, type = "response")
  )
  expect_true(anyNA(means(fit, ~ cyl | gear)$emmean))
  formula <- Claims ~ District + Age + offset(log(Holders))
  claims <- overdispersed(levnet(formula, MASS::Insurance, size = 0, family = poisson()))
  expect_same(
    means(claims, ~Age, type = "response"),
    means(glm(formula, poisson, MASS::Insurance, epsilon = 1e-14), ~Age, type = "response"), 1e-6
  )
  classes <- levnet(Species ~ Sepal.Width, iris, size = 0)
  reference <- nnet::multinom(Species ~ Sepal.Width, iris, trace = FALSE, reltol = 1e-14)
  expect_same(means(classes, ~Species)[1:3], means(reference, ~Species)[1:3], 1e-5)
})

test_that("emmeans averages a network's, a committee's or a curve's predictions", {
  skip_if_not_installed("emmeans")
  data <- wave_data(80)
  fit <- seeded(levnet(y ~ x + g, data, size = 2:3))
  grid <- expand.grid(g = c("a", "b"), x = c(1, 4))
  found <- emmeans::emmeans(fit, ~x, at = list(x = c(1, 4)))
  average <- kronecker(diag(2), t(c(0.5, 0.5)))
  slopes <- average %*% jacobian_matrix(fit, grid)
  expect_same(summary(found)$emmean, drop(average %*% predict(fit, grid)))
  plain <- emmeans::emmeans(fit, ~x, at = list(x = c(1, 4)), vcov. = vcov(fit))
  expect_same(vcov(plain), slopes %*% vcov(fit) %*% t(slopes))

  together <- committee(fit)
  found <- summary(emmeans::emmeans(together, ~ g * x, at = list(x = c(1, 4))))
  expect_same(found$SE, predict(together, grid, se.fit = TRUE)$se.fit)

  curve <- seeded(levnls(rate ~ top[state] * conc / (half + conc), Puromycin))
  found <- summary(emmeans::emmeans(curve, ~state, at = list(conc = 0.5)))
  expected <- predict(curve, data.frame(state = levels(Puromycin$state), conc = 0.5), se.fit = TRUE)
  expect_same(found[c("emmean", "SE")], expected[c("fit", "se.fit")])
})

test_that("marginaleffects matches lm, and the derivatives of any fit", {
  skip_if_not_installed("marginaleffects", "0.25.0")
  # Its version 1.0.0 needs this operator, which R has only from 4.4.
  withr::local_environment(list2env(list(`%||%` = rlang::`%||%`)), name = "backport")
  data <- patchy_cars()
  slopes <- function(fit, ...) {
    as.data.frame(marginaleffects::avg_slopes(fit, ...))[c("term", "estimate", "std.error")]
  }
  fit <- levnet(mpg ~ log(hp) * cyl, data, size = 0)
  reference <- lm(mpg ~ log(hp) * cyl, data)
  expect_same(slopes(fit), slopes(reference), 1e-3)
  expect_same(slopes(fit, vcov = "HC3"), slopes(reference, vcov = "HC3"), 1e-3)
  odds <- levnet(am ~ wt, data, size = 0, family = binomial())
  expect_same(slopes(odds), slopes(glm(am ~ wt, binomial, data)), 1e-3)

  network <- seeded(levnet(y ~ ., teacher_data(), size = 2:3))
  curve <- levnls(rate ~ SSmicmen(conc, top, half), Puromycin)
  classes <- seeded(levnet(Species ~ Sepal.Width, iris, size = 1))
  for (fit in list(network, curve, classes)) {
    found <- marginaleffects::predictions(fit)
    expected <- predict(fit, se.fit = TRUE, method = "delta")
    expect_same(found$estimate, c(expected$fit))
    expect_same(found$std.error, c(expected$se.fit), 1e-3)
  }
  theta <- coef(curve)
  expect_same(
    slopes(curve)$estimate,
    mean(theta[1] * theta[2] / (theta[2] + Puromycin$conc)^2),
    1e-4
  )
  together <- committee(network)
  expect_same(marginaleffects::predictions(together)$estimate, fitted(together))
})

test_that("parsnip's engine fits and predicts with its defaults", {
  skip_if_not_installed("parsnip", "1.2.0")
  engine <- function(mode, ...) parsnip::set_engine(parsnip::mlp(mode, ...), "levnet")
  model <- seeded(parsnip::fit(engine("regression"), accel ~ times, MASS::mcycle))
  direct <- seeded(levnet(accel ~ times, MASS::mcycle))
  new <- data.frame(times = c(10, 20))
  expect_same(predict(model, new)$.pred, predict(direct, new))
  for (type in c("conf_int", "pred_int")) {
    found <- predict(model, new, type = type, level = 0.9, std_error = TRUE)
    expected <- predict(direct, new, interval = substr(type, 1, 4), level = 0.9, se.fit = TRUE)
    expect_named(found, c(".pred_lower", ".pred_upper", ".std_error"))
    expect_same(as.matrix(found), cbind(expected$fit[, -1], expected$se.fit))
  }
  weighted <- parsnip::fit(
    engine("regression", hidden_units = 0), mpg ~ wt, mtcars,
    case_weights = parsnip::importance_weights(mtcars$qsec)
  )
  expect_same(coef(weighted$fit), coef(lm(mpg ~ wt, mtcars, weights = qsec)))

  for (data in list(iris, droplevels(iris[51:150, ]))) {
    model <- seeded(parsnip::fit(
      engine("classification", hidden_units = 1, penalty = 0.5), Species ~ ., data
    ))
    expect_identical(model$fit[c("size", "decay")], list(size = 1L, decay = 0.5))
    expect_gt(mean(predict(model, data)$.pred_class == data$Species), 0.9)
    probabilities <- as.matrix(predict(model, data, type = "prob"))
    expect_identical(colnames(probabilities), paste0(".pred_", levels(data$Species)))
    limits <- as.matrix(predict(model, data, type = "conf_int"))
    expect_true(all(
      limits[, c(TRUE, FALSE)] <= probabilities & probabilities <= limits[, c(FALSE, TRUE)]
    ))
  }
})

test_that("parsnip's engine tunes inside a workflow", {
  skip_on_cran()
  withr::local_envvar(TZ = "UTC")
  skip_if_not_installed("parsnip", "1.2.0")
  for (package in c("rsample", "tune", "workflows")) skip_if_not_installed(package)
  model <- parsnip::mlp("regression", hidden_units = tune::tune(), penalty = tune::tune())
  flow <- workflows::workflow(accel ~ times, parsnip::set_engine(model, "levnet"))
  set.seed(1)
  tuned <- tune::tune_grid(flow, rsample::vfold_cv(MASS::mcycle, 3))
  expect_identical(nrow(tune::collect_notes(tuned)), 0L)
  best <- tune::select_best(tuned, metric = "rmse")
  final <- parsnip::fit(tune::finalize_workflow(flow, best), MASS::mcycle)
  expect_identical(workflows::extract_fit_engine(final)$size, best$hidden_units)
  expect_lt(tune::show_best(tuned, metric = "rmse")$mean[1], 26)
})

test_that("parsnip finds the engine whichever package loads first", {
  skip_if_not_installed("parsnip", "1.2.0")
  skip_on_cran()
  for (order in list(c("levnet", "parsnip"), c("parsnip", "levnet"))) {
    engines <- callr::r(args = list(order), function(order) {
      lapply(order, loadNamespace)
      parsnip::show_engines("mlp")$engine
    })
    expect_identical(sum(engines == "levnet"), 2L)
  }
})

test_that("caret tunes a regression and a classifier", {
  skip_on_cran()
  withr::local_envvar(TZ = "UTC")
  skip_if_not_installed("caret")
  set.seed(1)
  trained <- caret::train(accel ~ times, MASS::mcycle, method = levnet_caret())
  expect_lt(min(trained$results$RMSE), 26)
  expect_gt(trained$bestTune$size, 1)
  expect_same(predict(trained, MASS::mcycle), fitted(trained$finalModel))

  control <- caret::trainControl("cv", 3, classProbs = TRUE, search = "random")
  trained <- caret::train(
    iris[1:4], iris$Species, method = levnet_caret(), trControl = control, weights = rep(1:2, 75)
  )
  expect_gt(max(trained$results$Accuracy), 0.9)
  expect_same(weights(trained$finalModel), rep(1:2, 75))
  expect_same(as.matrix(predict(trained, iris, type = "prob")), fitted(trained$finalModel))
  expect_match(rownames(caret::varImp(trained)$importance)[1], "Petal")
})

test_that("geom_smooth() draws the fit and its band", {
  figure <- ggplot2::ggplot(MASS::mcycle, ggplot2::aes(times, accel)) +
    ggplot2::geom_smooth(method = levnet, formula = y ~ x)
  drawn <- seeded(ggplot2::layer_data(figure))
  fit <- seeded(levnet(accel ~ times, MASS::mcycle))
  expected <- predict(fit, data.frame(times = drawn$x), interval = "confidence")
  expect_same(as.matrix(drawn[c("y", "ymin", "ymax")]), expected)

  figure <- ggplot2::ggplot(mtcars, ggplot2::aes(wt, am)) +
    ggplot2::geom_smooth(method = "levnet", formula = y ~ x, method.args = list(family = binomial))
  drawn <- seeded(ggplot2::layer_data(figure))
  expect_true(all(drawn$ymin > 0 & drawn$ymin < drawn$y & drawn$ymax < 1))
})

test_that("broom's verbs give ratios, dffits, covratio and a cross-validation's folds", {
  counts <- levnet(carb ~ wt, mtcars, size = 0, family = poisson())
  reference <- glm(carb ~ wt, poisson, mtcars, epsilon = 1e-14)
  expect_same(
    as.matrix(tidy(counts, conf.int = TRUE, exponentiate = TRUE)[c(2, 6, 7)]),
    exp(cbind(coef(reference), confint.default(reference))), 1e-6
  )
  rows <- augment(counts, type.predict = "link", type.residuals = "pearson")
  expect_same(rows$.fitted, predict(reference), 1e-6)
  expect_same(rows$.resid, residuals(reference, "pearson"), 1e-6)
  fit <- levnet(mpg ~ hp + cyl, patchy_cars(), size = 0, weights = w)
  reference <- lm(mpg ~ hp + cyl, patchy_cars(), weights = w)
  expect_same(augment(fit)$.dffits, dffits(reference))
  expect_same(augment(fit)$.covratio, covratio(reference))
  result <- seeded(cross_validate(counts, k_fold(4)))
  expect_same(mean(tidy(result)$risk), result$risk)
})

test_that("emmeans follows vcov.'s arguments, an offset, nuisance factors and counterfactuals", {
  for (package in c("emmeans", "sandwich")) skip_if_not_installed(package)
  means <- function(...) as.data.frame(suppressMessages(emmeans::emmeans(...)))[2:3]
  data <- transform(mtcars, cyl = factor(cyl), am = factor(am))
  robust <- function(fit, cluster = NULL, ...) sandwich::vcovCL(fit, cluster, type = "HC0")
  fit <- levnet(mpg ~ cyl + wt, data, size = 0, offset = log(hp))
  expected <- means(
    lm(mpg ~ cyl + wt, data, offset = log(hp)), "cyl", vcov. = robust, cluster = data$carb
  )
  expect_same(means(fit, "cyl", vcov. = robust, cluster = data$carb), expected)
  expect_same(means(fit, "cyl", data = data)$emmean, expected$emmean)

  network <- seeded(levnet(mpg ~ cyl + am, data, size = 1))
  cells <- matrix(predict(network, expand.grid(cyl = levels(data$cyl), am = levels(data$am))), 3)
  expect_same(means(network, "cyl", nuisance = "am")$emmean, rowMeans(cells))
  expect_same(
    means(network, "cyl", counterfactuals = "cyl")$emmean, drop(cells %*% table(data$am)) / 32
  )
})

test_that("marginaleffects has a committee's standard errors, and limits for probabilities", {
  skip_if_not_installed("marginaleffects", "0.25.0")
  withr::local_environment(list2env(list(`%||%` = rlang::`%||%`)), name = "backport")
  new <- data.frame(wt = c(2, 4))
  together <- committee(seeded(levnet(mpg ~ wt, mtcars, size = 1:2)), 2)
  expect_same(
    marginaleffects::predictions(together, new)$std.error,
    predict(together, new, se.fit = TRUE, method = "minima")$se.fit, 1e-4
  )
  odds <- levnet(am ~ wt, mtcars, size = 0, family = binomial())
  found <- marginaleffects::predictions(odds, new, type = "invlink(link)")
  wald <- predict(odds, new, interval = "confidence", method = "delta")
  expect_same(cbind(found$conf.low, found$conf.high), wald[, -1], 1e-4)
})

test_that("parsnip's engine names the arguments that it ignores", {
  skip_if_not_installed("parsnip", "1.2.0")
  fit <- function(...) {
    model <- parsnip::set_engine(parsnip::mlp("regression", hidden_units = 0, ...), "levnet")
    parsnip::fit(model, mpg ~ wt, mtcars)$fit
  }
  expect_warning(fit(activation = "relu", epochs = 5), "activation.*epochs")
  expect_warning(fit(dropout = 0.1, learn_rate = 0.1), "dropout.*learn_rate")
  expect_no_warning(plain <- fit(activation = "tanh", dropout = 0))
  expect_same(coef(plain), coef(lm(mpg ~ wt, mtcars)))
})

test_that("lmtest matches lm and glm, and does not take a network for a line", {
  skip_if_not_installed("lmtest")
  counts <- levnet(carb ~ wt, mtcars, size = 0, family = poisson())
  reference <- glm(carb ~ wt, poisson, mtcars, epsilon = 1e-14)
  expect_same(lmtest::coeftest(counts)[, 4], lmtest::coeftest(reference)[, 4], 1e-6)
  expect_same(lmtest::coefci(counts), lmtest::coefci(reference), 1e-6)
  line <- levnet(mpg ~ wt + hp, mtcars, size = 0)
  reference <- lm(mpg ~ wt + hp, mtcars)
  expect_same(lmtest::waldtest(line, "hp"), lmtest::waldtest(reference, "hp"))
  expect_same(lmtest::bptest(line)$p.value, lmtest::bptest(reference)$p.value)
  network <- seeded(update(line, size = 1))
  expect_refusal(lmtest::lrtest(line, network), "not_comparable")
  expect_refusal(lmtest::bptest(network), "unsupported", "bptest")
  expect_refusal(lmtest::dwtest(update(line, degree = 2)), "unsupported", "dwtest")
})

test_that("insight has the fit's own limits and degrees of freedom", {
  skip_if_not_installed("insight")
  network <- seeded(levnet(mpg ~ wt, mtcars, size = 1))
  found <- as.data.frame(insight::get_predicted(network, ci = 0.9))
  expect_same(
    as.matrix(found[c("Predicted", "CI_low", "CI_high")]),
    predict(network, interval = "confidence", level = 0.9)
  )
  expect_identical(insight::get_df(network), df.residual(network))
})
