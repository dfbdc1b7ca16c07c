plain_loop <- function(fitter, data, folds, response = data$y) {
  mean(unlist(lapply(folds, function(test) {
    (response[test] - predict(fitter(data[-test, ]), data[test, , drop = FALSE]))^2
  })))
}

test_that("leave-one-out on lm equals the closed form, with weights too", {
  fit <- lm(mpg ~ wt + hp, mtcars)
  errors <- rstandard(fit, type = "predictive")
  result <- cross_validate(fit, leave_one_out())
  expect_equal(result$risk, mean(errors^2))
  expect_equal(result$se, sd(errors^2) / sqrt(32))
  expect_equal(result$rmse, sqrt(mean(errors^2)))
  expect_equal(result$predictions, mtcars$mpg - errors)

  data <- transform(mtcars, w = replace(1 / disp, 3, 0))
  weighted <- lm(mpg ~ wt, data, weights = w)
  expected <- sum(rstandard(weighted, type = "predictive")^2) / sum(data$w)
  expect_equal(cross_validate(weighted, leave_one_out())$risk, expected)
  expect_equal(
    cross_validate(levnet(mpg ~ wt, data, 0, weights = w), leave_one_out())$risk,
    expected
  )
})

test_that("leave-one-out on glm equals boot::cv.glm, under each loss", {
  data <- MASS::birthwt[c(1:30, 160:189), ]
  fit <- glm(low ~ lwt + smoke, binomial, data)
  costs <- list(
    squared = function(y, p) mean((y - p)^2),
    misclassification = function(y, p) mean(abs(y - p) > 0.5),
    log = function(y, p) -mean(dbinom(y, 1, p, log = TRUE))
  )
  for (name in names(costs)) {
    expected <- boot::cv.glm(data, fit, costs[[name]])$delta[1]
    expect_equal(cross_validate(fit, leave_one_out(), loss = name)$risk, expected)
    expect_equal(cross_validate(fit, leave_one_out(), loss = costs[[name]])$risk, expected)
  }
  labelled <- cross_validate(
    glm(factor(low, labels = c("no", "yes")) ~ lwt + smoke, binomial, data),
    leave_one_out()
  )
  expect_equal(labelled$risk, mean((labelled$predictions == "yes") != data$low))
  counts <- glm(breaks ~ wool + tension, poisson, warpbreaks)
  expect_equal(
    cross_validate(counts, leave_one_out())$risk,
    boot::cv.glm(warpbreaks, counts)$delta[1]
  )
})

test_that("successes and failures count as that many rows", {
  fit <- glm(cbind(ncases, ncontrols) ~ as.integer(agegp), binomial, esoph)
  p <- predict(update(fit, data = esoph[-(1:20 * 4), ]), esoph[1:20 * 4, ], type = "response")
  expected <- with(
    esoph[1:20 * 4, ],
    -sum(ncases * log(p) + ncontrols * log(1 - p)) / sum(ncases + ncontrols)
  )
  expect_equal(cross_validate(fit, list(1:20 * 4), loss = "log")$risk, expected)
})

test_that("leave-2-out equals a plain loop", {
  data <- wave_data(12)
  expected <- plain_loop(
    function(data) lm(y ~ x, data), data, utils::combn(12, 2, simplify = FALSE)
  )
  expect_equal(cross_validate(lm(y ~ x, data), leave_q_out(2))$risk, expected)
})

test_that("every kind of model equals a plain loop", {
  data <- wave_data(60)
  folds <- split(1:60, rep(1:4, 15))
  fitters <- list(
    function(data) nls(y ~ a * sin(b * x), data, list(a = 1, b = 1)),
    function(data) levnls(y ~ a * sin(b * x), data, list(a = 1, b = 1)),
    function(data) rpart::rpart(y ~ x + g, data, minsplit = 6),
    function(data) mgcv::gam(y ~ s(x) + g, data = data),
    function(data) glm(y ~ poly(x, 3), data = data, offset = z),
    function(data) levnet(y ~ x, data, size = 2, decay = 0.01),
    function(data) committee(levnet(y ~ x, data, size = 2, decay = 0.01), 1)
  )
  set.seed(1)
  for (fitter in fitters) {
    expect_equal(
      cross_validate(fitter(data), folds)$risk,
      plain_loop(fitter, data, folds),
      tolerance = 2e-3
    )
  }
})

test_that("a classification tree is scored on its classes", {
  fit <- rpart::rpart(Species ~ ., iris)
  test <- seq(1, 150, 2)
  predicted <- predict(rpart::rpart(Species ~ ., iris[-test, ]), iris[test, ], type = "class")
  result <- cross_validate(fit, list(test))
  expect_equal(result$risk, mean(predicted != iris$Species[test]))
  expect_identical(result$predictions[test], predicted)
})

test_that("each fold chooses its own size, and the result shows it", {
  data <- sinc_data(40, 0.1)
  result <- seeded(cross_validate(levnet(y ~ x, data), k_fold(8)))
  expect_gt(length(unique(result$folds$size)), 1)
  expect_output(print(result), "8-fold.*Risk by fold.*Size chosen")
  expect_equal(result$risk, weighted.mean(result$folds$risk, result$folds$n_test))
  expect_equal(result$se, sd(result$folds$risk) / sqrt(8))
})

test_that("a model from inside a function, with a transformed response and dropped rows, works", {
  source <- transform(wave_data(), y = y + 2, z = replace(z, c(3, 9), NA))
  inside <- function() {
    local_data <- source
    degree <- 2
    list(
      lm(log(y) ~ poly(x, degree) + z, local_data, subset = x < 5.5, na.action = na.exclude),
      levnet(log(y) ~ poly(x, degree) + z, local_data, subset = x < 5.5, size = 0)
    )
  }
  fits <- inside()
  expected <- mean(rstandard(fits[[1]], type = "predictive")^2, na.rm = TRUE)
  for (fit in fits) {
    expect_equal(cross_validate(fit, leave_one_out())$risk, expected)
    expect_equal(cross_validate(fit, leave_one_out(), data = source)$risk, expected)
  }
})

test_that("data that are out of reach, or have changed, are never mistaken", {
  wrap <- function(formula, rows) lm(formula, rows)
  expected <- mean(rstandard(lm(dist ~ speed, cars), type = "predictive")^2)
  expect_equal(cross_validate(wrap(dist ~ speed, cars), leave_one_out())$risk, expected)
  logged <- wrap(dist ~ log(speed), cars)
  expect_refusal(cross_validate(logged), "data_not_found", "`data`")
  expect_s3_class(cross_validate(logged, data = cars), "levnet_cv")

  data <- cars
  fit <- lm(dist ~ speed, data)
  data$dist <- rev(data$dist)
  expect_equal(cross_validate(fit, leave_one_out())$risk, expected)
  speed <- cars$speed
  dist <- cars$dist
  expect_equal(cross_validate(lm(dist ~ speed), leave_one_out())$risk, expected)
  expect_refusal(cross_validate(1:3), "argument", "fit")
})

test_that("an unseen level costs only its own row, and is reported", {
  data <- transform(wave_data(), g = replace(g, 7, "rare"))
  for (fit in list(lm(y ~ x + g, data), levnet(y ~ x + g, data, size = 0))) {
    expect_caution(result <- cross_validate(fit, list(1:10, 11:20)), "fold_failed", "row 7.*rare")
    expect_identical(result$n_failed, 1L)
    expect_identical(result$folds$status == "ok", c(FALSE, TRUE))
    expect_output(print(result), "1 prediction failed")
  }
})

test_that("a failed fold, and a column constant within a fold, are reported", {
  data <- transform(wave_data(), spike = replace(0 * x, 1:2, 1:2))
  fit <- levnet(y ~ x + spike, data, size = 0)
  expect_caution(cross_validate(fit, list(1:10, 11:20)), "fold_warning", "Dropped `spike`")
  picky <- function(x) if (length(x) == 35) stop("not today") else x
  fit <- lm(y ~ picky(x), data)
  expect_caution(result <- cross_validate(fit, list(1:5, 6:20)), "fold_failed", "not today")
  expect_identical(is.na(result$folds$risk), c(TRUE, FALSE))
  expect_refusal(cross_validate(fit, k_fold(8)), "fold_failed", "not today")
  expect_refusal(cross_validate(fit, loss = "log"), "argument", "loss")
  expect_refusal(cross_validate(fit, loss = function(y, p) 1:2), "loss")
})

test_that("ten folds take ten fits, and the result keeps none of them", {
  log <- withr::local_tempfile()
  counted_lm <- function(...) {
    cat("fit\n", file = log, append = TRUE)
    lm(...)
  }
  fit <- lm(y ~ ., teacher_data(500))
  fit$call[[1]] <- quote(counted_lm)
  ten <- cross_validate(fit, k_fold(10))
  expect_length(readLines(log), 10)
  size <- function(result) length(serialize(result, NULL))
  expect_lt(size(cross_validate(fit, k_fold(50))), 1.1 * size(ten))
})
