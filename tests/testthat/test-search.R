test_that("mcycle with defaults has a five-fold RMSE of at most 24.5", {
  data <- MASS::mcycle
  set.seed(1)
  # One partition alone varies by about 0.5.
  errors <- replicate(3, {
    fold <- sample(rep_len(1:5, nrow(data)))
    unlist(lapply(1:5, function(k) {
      data$accel[fold == k] - predict(levnet(accel ~ times, data[fold != k, ]), data[fold == k, ])
    }))
  })
  expect_lt(sqrt(mean(errors^2)), 24.5)
})

test_that("the main job runs on the smaller standard sets, and beats the linear model", {
  problems <- reference_csv("uci", "problems.csv")
  for (i in match(c("yacht", "boston"), problems$name)) {
    data <- reference_csv("uci", paste0(problems$name[i], ".csv"))
    splits <- reference_csv("uci", paste0(problems$name[i], "-test-rows.csv"))
    test <- splits$row[splits$split == 1]
    formula <- reformulate(".", problems$response[i])
    fit <- suppressWarnings(
      seeded(levnet(formula, data[-test, ])),
      classes = "levnet_warning_aliased"
    )
    expect_true(summary(fit)$converged)
    limits <- predict(fit, data, interval = "prediction") |>
      suppressWarnings(classes = "levnet_warning_extrapolation")
    expect_true(all(limits[, "lwr"] < limits[, "upr"]))
    errors <- function(predicted) data[test, problems$response[i]] - predicted[test]
    linear <- suppressWarnings(predict(lm(formula, data[-test, ]), data))
    ratio <- sqrt(mean(errors(limits[, "fit"])^2) / mean(errors(linear)^2))
    expect_lt(ratio, 0.9, label = problems$name[i])
    withr::with_pdf(NULL, expect_silent(plot(fit)))
  }
})

test_that("an automatic search finds the size of the truth", {
  expect_identical(seeded(levnet(y ~ ., teacher_data()))$size, 2L)
  # On about one data set in twenty, a third unit scores as well by chance.
  sizes <- vapply(2:21, function(seed) levnet(y ~ ., teacher_data(seed = seed))$size, 0L)
  expect_gte(sum(sizes == 2), 18)
  expect_identical(seeded(levnet(y ~ ., teacher_data(noise = 0)))$size, 2L)
})

test_that("an interaction is found though one unit is of little use", {
  set.seed(1)
  data <- data.frame(a = runif(200, -1, 1), b = runif(200, -1, 1))
  data$y <- data$a * data$b + rnorm(200, 0, 0.05)
  expect_lt(sigma(levnet(y ~ a + b, data)), 0.07)
})

test_that("candidates() has a row per start, and the chosen one is the fit", {
  fit <- seeded(levnet(y ~ x, wave_data(), size = c(3, 0, 1), n_starts = 4))
  table <- candidates(fit)
  expect_named(table, c(
    "size", "start", "decay", "rss", "edf", "rank", "condition", "max_leverage", "loo_rmse", "mu",
    "log_evidence", "iterations", "converged", "status", "chosen", "strategy", "degree", "second"
  ))
  expect_identical(table$size, rep(c(0L, 1L, 3L), c(1, 4, 4)))
  loo <- virtual_loo(fit)
  expect_same(
    unlist(table[table$chosen, c("rss", "edf", "max_leverage", "loo_rmse", "mu", "decay")]),
    c(deviance(fit), fit$edf, max(hatvalues(fit)), loo$rmse, loo$mu, fit$decay)
  )
})

test_that("each rule chooses what it says", {
  data <- sinc_data()
  table_by <- function(select, decay) {
    fit <- seeded(levnet(y ~ x, data, size = 1:5, decay = decay, select = select, n_starts = 10))
    candidates(fit)
  }
  rss <- suppressWarnings(table_by("rss", 0), classes = "levnet_warning_convergence")
  expect_identical(which(rss$chosen), which.min(rss$rss))
  expect_true(all(rss$status == "ok"))

  evidence <- table_by("evidence", "evidence")
  expect_identical(which(evidence$chosen), which.max(evidence$log_evidence))

  loo <- table_by("loo", 0)
  expect_true(any(loo$status != "ok"))
  expect_true(all(loo$status[loo$condition > 1e8] != "ok"))
  accepted <- loo[loo$status == "ok", ]
  tied <- accepted[accepted$loo_rmse <= 1.02 * min(accepted$loo_rmse), ]
  expect_true(tied$chosen[which.max(tied$mu)])
})

test_that("use_candidate() gives that minimum, polished, without drawing a random number", {
  data <- teacher_data()
  fit <- seeded(levnet(y ~ ., data, size = 0:2, decay = 0, n_starts = 3))
  state <- .Random.seed
  other <- use_candidate(fit, 2)
  expect_identical(.Random.seed, state)
  expect_identical(other$size, 1L)
  expect_identical(which(candidates(other)$chosen), 2L)
  expect_equal(deviance(other), candidates(fit)$rss[2], tolerance = 1e-3)
  expect_lt(relative_gradient(other), 1e-9)
  expect_same(coef(use_candidate(fit, 1)), coef(lm(y ~ ., data)))
  expect_identical(coef(use_candidate(other, which(candidates(fit)$chosen))), coef(fit))
  expect_refusal(use_candidate(fit, 99), "argument", "row")
})

test_that("`start` is in the data's units, and gives the size", {
  data <- transform(teacher_data(), x1 = 100 + 10 * x1, y = 50 * y)
  fit <- seeded(levnet(y ~ ., data, size = 2, decay = 0))
  again <- levnet(y ~ ., data, decay = 0, start = coef(fit))
  expect_same(coef(again), coef(fit))
  expect_identical(nrow(candidates(again)), 1L)
  expect_refusal(levnet(y ~ ., data, size = 2, start = 1:3), "argument", "9 coefficients")
  expect_refusal(levnet(y ~ ., data, size = 1:2, start = 1:5), "argument", "one `size`")
})

test_that("if every minimum is rejected, the warning says why", {
  expect_caution(
    fit <- seeded(levnet(y ~ x, wave_data(8), size = 4, decay = 0)),
    "all_rejected", "rank deficient.*13 parameters for 8 rows"
  )
  expect_false(check_rank(fit)$full_rank)
})

test_that("on pure noise and on birthwt, the default is within 4% of the better simple model", {
  noise <- function(n) as.data.frame(matrix(rnorm(6 * n), n))
  set.seed(1)
  test <- noise(2000)
  errors <- replicate(24, {
    train <- noise(100)
    c(mean((test$V6 - predict(levnet(V6 ~ ., train), test))^2), mean((test$V6 - mean(train$V6))^2))
  })
  expect_lt(sqrt(mean(errors[1, ]) / mean(errors[2, ])), 1.04)

  data <- transform(MASS::birthwt[-1], race = factor(race))
  # One division into folds moves the ratio by about 2%.
  folds <- replicate(3, sample(rep_len(1:5, nrow(data))), simplify = FALSE)
  tests <- unlist(lapply(folds, split, x = seq_len(nrow(data))), recursive = FALSE)
  risk <- function(fitter) {
    sqrt(mean(unlist(lapply(tests, function(test) {
      data$bwt[test] - predict(fitter(bwt ~ ., data[-test, ]), data[test, ])
    }))^2))
  }
  expect_lt(risk(levnet), 1.03 * risk(lm))
})
