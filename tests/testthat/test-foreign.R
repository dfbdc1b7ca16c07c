test_that("classifiers of other packages are scored by their probabilities", {
  test <- seq(1, 150, by = 3)
  data <- transform(iris, grade = as.ordered(Species))
  models <- list(
    list(MASS::lda(Species ~ Sepal.Width, data), function(...) predict(...)$posterior),
    list(MASS::qda(Species ~ Sepal.Width, data), function(...) predict(...)$posterior),
    list(MASS::polr(grade ~ Sepal.Width, data), function(...) predict(..., type = "probs"))
  )
  for (model in models) {
    call <- getCall(model[[1]])
    fitter <- getExportedValue("MASS", class(model[[1]]))
    probabilities <- model[[2]](fitter(eval(call[[2]]), data[-test, ]), data[test, ])
    expected <- -mean(log(probabilities[cbind(1:50, data$Species[test])]))
    expect_equal(cross_validate(model[[1]], list(test), loss = "log")$risk, expected)
  }
  line <- nnet::nnet(dist ~ speed, cars, size = 0, skip = TRUE, linout = TRUE, trace = FALSE)
  expected <- cross_validate(lm(dist ~ speed, cars), list(1:9))$risk
  expect_equal(cross_validate(line, list(1:9))$risk, expected, tolerance = 1e-3)
})

test_that("criteria recover what a model did not keep, or refuse", {
  data <- transform(cars, w = c(0.5, 4))
  tree <- rpart::rpart(dist ~ speed, data, weights = w, y = FALSE)
  expect_equal(criteria(tree)$aic, AIC(lm(dist ~ factor(tree$where), data, weights = w)))
  full <- glm(am ~ wt, binomial, mtcars)
  expect_equal(criteria(a = update(full, y = FALSE)), criteria(a = full))
  line <- lm(dist ~ speed, data, model = FALSE)
  data <- transform(data, speed = rev(speed), w = 1)
  expect_refusal(criteria(tree), "data_not_found", "changed")
  expect_refusal(criteria(line), "data_not_found", "changed")
})

test_that("the apparent split is left out", {
  skip_if_not_installed("rsample")
  resamples <- rsample::bootstraps(cars, 2, apparent = TRUE)
  expect_identical(nrow(cross_validate(lm(dist ~ speed, cars), resamples)$folds), 2L)
})
