polynomials <- function(data, degrees = 1:7) {
  setNames(
    lapply(degrees, function(degree) lm(y ~ poly(x, degree), data)),
    paste("degree", degrees)
  )
}

test_that("models are scored on the same splits, and the selection predicts like its best", {
  data <- wave_data(60, 0.3)
  models <- polynomials(data)
  folds <- split(1:60, rep(1:6, 10))
  selection <- select_model(models, folds)
  results <- unname(lapply(models, cross_validate, folds))
  risks <- vapply(results, `[[`, numeric(1), "risk")
  expect_equal(selection$table$risk, risks)
  expect_identical(selection$best, models[[which.min(risks)]])
  expect_identical(predict(selection, data[1:3, ]), predict(selection$best, data[1:3, ]))
  expect_output(print(selection), paste("Selected by 6 given splits:", selection$name))

  simplest <- min(which(risks <= min(risks) + results[[which.min(risks)]]$se))
  expect_identical(select_model(rev(models), folds, "one_se")$name, names(models)[simplest])
  twins <- select_model(models[c(3, 3)], k_fold(5))$table
  expect_identical(twins$risk[1], twins$risk[2])
  expect_refusal(select_model(models, "aic", "one_se"), "argument", "scheme")
  expect_refusal(select_model(models[[1]]), "argument", "models")
})

test_that("cross-validation chooses a tree's cp as pruning in a loop does", {
  data <- MASS::Boston
  group <- rep_len(1:5, 506)
  cps <- c(0.2, 0.05, 0.01, 0.003, 0.001)
  trees <- lapply(setNames(nm = cps), function(cp) rpart::rpart(medv ~ ., data, cp = cp, xval = 0))
  selection <- select_model(trees, split(1:506, group))
  theirs <- Reduce(`+`, lapply(1:5, function(k) {
    full <- rpart::rpart(medv ~ ., data[group != k, ], cp = 0, xval = 0)
    test <- data[group == k, ]
    vapply(cps, function(cp) sum((test$medv - predict(rpart::prune(full, cp), test))^2), 0)
  })) / 506
  expect_same(selection$table$risk, theirs, 0.01)
  expect_identical(selection$name, as.character(cps[which.min(theirs)]))
  pruned <- select_model(trees, split(1:506, group), "one_se")
  expect_lt(nrow(pruned$best$frame), nrow(selection$best$frame))
})

test_that("among 100 models of noise, the plain estimate shows skill and the nested one none", {
  set.seed(1)
  skill <- replicate(2, {
    data <- as.data.frame(matrix(rnorm(24 * 101), 24))
    models <- lapply(1:100, function(j) lm(reformulate(paste0("V", j), "V101"), data))
    selection <- select_model(models, k_fold(3))
    c(plain = min(selection$table$risk), nested = cross_validate(selection, k_fold(4))$risk) /
      var(data$V101)
  })
  expect_lt(mean(skill["plain", ]), 0.85)
  expect_gt(mean(skill["nested", ]), 1)
})

test_that("nesting equals the three-way procedure done by hand", {
  data <- wave_data(60, 0.3)
  test <- seq(1, 60, 3)
  validation <- seq(2, 60, 3)
  error <- function(fit, rows) mean((data$y[rows] - predict(fit, data[rows, ]))^2)
  degree <- which.min(vapply(polynomials(data[-c(test, validation), ]), error, 0, validation))
  result <- cross_validate(select_model(polynomials(data), list(validation)), list(test))
  expect_identical(result$folds$model, names(degree))
  expect_equal(result$risk, error(polynomials(data[-test, ])[[degree]], test))

  by_bic <- cross_validate(select_model(polynomials(data), "bic"), list(test))
  rivals <- polynomials(data[-test, ])
  expect_equal(by_bic$risk, error(rivals[[which.min(vapply(rivals, BIC, 0))]], test))
  random <- cross_validate(select_model(polynomials(data), holdout(1 / 2)), holdout(1 / 3))
  expect_identical(unlist(random$folds[c("n_train", "n_test")]), c(n_train = 40L, n_test = 20L))
})

test_that("models of different kinds compete, on the rows that all can predict", {
  data <- transform(wave_data(), g = replace(g, 7, "rare"))
  models <- list(
    line = lm(y ~ x + g, data), network = seeded(levnet(y ~ x, data, size = 2)),
    wave = levnls(y ~ a * sin(x), data, list(a = 1))
  )
  expect_caution(
    selection <- seeded(select_model(models, k_fold(4))),
    "fold_failed",
    "line.*39 of 40"
  )
  expect_identical(selection$name, "wave")
  expect_identical(selection$table$n_failed, c(1L, 0L, 0L))
})

test_that("levnet() selects by a criterion or a scheme", {
  data <- transform(sinc_data(80), batch = 1:8)
  for (name in c("aic", "bic", "cp", "gcv", "vc")) {
    fit <- seeded(levnet(y ~ x, data, size = 0:5, n_starts = 3, select = name))
    rivals <- lapply(seq_len(nrow(candidates(fit))), use_candidate, fit = fit)
    expect_equal(
      criteria(rivals)[[name]][candidates(fit)$chosen],
      min(criteria(rivals)[[name]]),
      tolerance = 2e-3
    )
  }
  by_folds <- function(...) {
    seeded(levnet(y ~ x, data, 0:5, n_starts = 3, select = k_fold(4, groups = batch), ...))
  }
  fit <- by_folds()
  sizes <- summary(fit)$sizes
  expect_identical(fit$size, sizes$size[which.min(sizes$cv_rmse)])
  expect_gt(fit$size, 1)
  expect_lte(by_folds(rule = "one_se")$size, fit$size)
  expect_lt(seeded(cross_validate(fit, k_fold(2)))$rmse, 0.2)
})
