# More columns than rows, or nearly.

wide_data <- function(n, p, truth, noise, seed = 1) {
  set.seed(seed)
  x <- matrix(rnorm(n * p), n)
  data.frame(y = truth(x) + rnorm(n, sd = noise), x)
}

three_inputs <- function(x) 2 * x[, 5] - 1.5 * x[, 17] + x[, 33]

# Three peaks of random heights on a sloping baseline.
spectra <- function(n, truth, noise, seed = 1) {
  set.seed(seed)
  heights <- matrix(rnorm(n * 4), n)
  channels <- seq(0, 1, length.out = 60)
  shapes <- rbind(exp(-outer(c(0.3, 0.45, 0.7), channels, `-`)^2 / 0.02), 2 + channels)
  data <- data.frame(y = truth(heights) + rnorm(n, sd = noise))
  data$x <- heights %*% shapes + rnorm(n * 60, sd = 0.1)
  data
}

no_refits <- levnet_control(refits = 0)
chosen_basis <- function(fit) as.list(candidates(fit)[fit$members, c("basis", "inputs")])
test_error <- function(fit, data) sqrt(mean((predict(fit, data) - data$y)^2))

test_that("a given decay is ridge regression on all the columns, with its whole covariance", {
  data <- wide_data(30, 40, three_inputs, 1)
  data[-1] <- Map(function(x, k) k * (x + 3), data[-1], 1:40)
  data$g <- rep_len(c("a", "b", "c"), 30)
  training <- data[1:24, ]
  w <- rep(c(1, 3), 12)
  fit <- expect_no_warning(levnet(y ~ ., training, size = 0, decay = 4, weights = w / 2))

  x <- model.matrix(y ~ ., data)
  moments <- cov.wt(cbind(training$y, x[1:24, -1]), w, method = "ML")
  scales <- sqrt(diag(moments$cov)[-1] * 24 / 23)
  to_standard <- rbind(c(1, -moments$center[-1] / scales), cbind(0, diag(1 / scales)))
  z <- x[1:24, ] %*% to_standard
  inverse <- solve(crossprod(z * sqrt(w / 2)) + diag(4, ncol(z)))
  slopes <- to_standard %*% inverse %*% crossprod(z, w / 2 * (training$y - moments$center[1]))
  expect_equal(unname(coef(fit)), c(slopes) + c(moments$center[[1]], numeric(42)))
  expect_named(coef(fit), colnames(x))
  expect_equal(hatvalues(fit), w / 2 * rowSums(z %*% inverse * z), ignore_attr = TRUE)

  covariance <- sigma(fit)^2 * to_standard %*% inverse %*% t(to_standard)
  expect_equal(vcov(fit), covariance, ignore_attr = TRUE)
  expect_equal(coef(summary(fit))[, 2], sqrt(diag(covariance)), ignore_attr = TRUE)
  errors <- suppressWarnings(predict(fit, data[25:30, ], se.fit = TRUE)$se.fit)
  expect_equal(errors^2, rowSums(x %*% covariance * x)[25:30])
})

test_that("with a given decay, a network is at a minimum of the cost in all its weights", {
  data <- wide_data(20, 35, function(x) tanh(three_inputs(x)), 0.1)
  data[] <- lapply(data, function(column) c(scale(column)))
  fit <- levnet(y ~ ., data[1:20, ], size = 2, decay = 0.5, skip = TRUE, n_starts = 2)
  z <- jacobian_matrix(fit)
  expect_equal(ncol(z), 36 + 2 * 37)
  expect_equal(drop(crossprod(z, residuals(fit))), 0.5 * coef(fit), tolerance = 1e-6)
  covariance <- sigma(fit)^2 * solve(crossprod(z) + diag(0.5, ncol(z)))
  expect_equal(vcov(fit), covariance, tolerance = 1e-6)

  new <- data[1:3, ]
  new[-1] <- new[36:2] / 2
  slopes <- jacobian_matrix(fit, new)
  errors <- predict(fit, new, se.fit = TRUE, method = "delta")$se.fit
  expect_equal(errors^2, rowSums(slopes %*% covariance * slopes), tolerance = 1e-6)

  again <- update(fit, start = coef(fit), n_starts = NULL)
  expect_equal(coef(again), coef(fit), tolerance = 1e-5)
})

test_that("size = 0 with no decay is still lm(), and ordinary data have no basis", {
  data <- wide_data(20, 35, three_inputs, 1)
  expect_warning(fit <- levnet(y ~ ., data, size = 0), class = "levnet_warning_aliased")
  expect_equal(coef(fit), coef(lm(y ~ ., data)))

  is_planned <- function(...) "basis" %in% names(candidates(levnet(..., size = 0, decay = 1)))
  data <- wide_data(120, 40, three_inputs, 1)
  expect_true(is_planned(y ~ ., data))
  expect_false(is_planned(y ~ . - X40, data))
  expect_false(is_planned(y ~ (X1 + X2 + X3 + X4 + X5 + X6 + X7)^2, data[1:40, ]))
  expect_false(is_planned(y ~ splines::ns(X1, 25), data[1:40, ]))
})

test_that("a few inputs are found among many, whatever the order of the columns", {
  data <- wide_data(250, 70, three_inputs, 0.5)
  set.seed(1)
  fit <- expect_no_warning(levnet(y ~ ., data[1:50, ]))
  expect_named(which(coef(fit)[-1] != 0), c("X5", "X17", "X33"))
  oracle <- lm(y ~ X5 + X17 + X33, data[1:50, ])
  expect_equal(coef(fit)[names(coef(oracle))], coef(oracle), tolerance = 0.02)
  expect_gt(mean(in_domain(fit, data[51:250, ])), 0.97)
  expect_false(in_domain(fit, replace(data[51, ], "X60", 12)))
  expect_match(virtual_loo(fit)$reason, "chose the columns")
  expect_true(all(is.na(coef(summary(fit))[, 4])))
  printed <- capture.output(summary(fit))
  expect_match(printed, "3 of them: X5, X17, X33", all = FALSE)
  expect_lt(length(printed), 40)

  expect_equal(run_r(fit, data), unname(predict(fit, data)))

  set.seed(1)
  reversed <- levnet(y ~ ., rev(data[1:50, ]))
  expect_equal(coef(reversed)[names(coef(fit))], coef(fit))
  expect_equal(prediction_error(reversed)$rmse, prediction_error(fit)$rmse)
})

test_that("inputs that act only through a square or a product are found", {
  data <- wide_data(280, 60, function(x) x[, 5]^2 + 1.5 * x[, 17] * x[, 33], 0.3)
  fit <- levnet(y ~ ., data[1:80, ], size = 4, decay = "relevance", control = no_refits)
  expect_setequal(names(sort(fit$decay))[1:3], c("X5", "X17", "X33"))
  expect_gt(sum(fit$decay == Inf), 55)
  expect_lt(test_error(fit, data[81:280, ]), 0.4 * sd(data$y))
})

test_that("spectra are fitted in their components, and the fit is a network in the channels", {
  data <- spectra(260, function(heights) heights[, 1]^2 + heights[, 2], 0.2)
  training <- data[1:60, ]
  test <- data[61:260, ]
  fit <- levnet(y ~ x, training, size = c(0, 3))
  expect_identical(chosen_basis(fit)$basis, "components")
  expect_lt(test_error(fit, test), 0.4 * sd(test$y))
  expect_lt(test_error(committee(fit), test), 0.4 * sd(test$y))

  units <- matrix(coef(fit)[-1], ncol = 3)
  by_hand <- coef(fit)[[1]] + tanh(cbind(1, test$x) %*% units[-1, ]) %*% units[1, ]
  expect_equal(predict(fit, test), drop(by_hand), ignore_attr = TRUE)
  limits <- suppressWarnings(predict(fit, test, interval = "prediction"))
  expect_gt(mean(test$y > limits[, "lwr"] & test$y < limits[, "upr"]), 0.9)

  # Each channel is in range, but together they are no spectrum.
  expect_gt(mean(in_domain(fit, test)), 0.95)
  expect_lt(mean(in_domain(fit, list(x = apply(test$x, 2, sample)))), 0.05)

  training$y[7] <- training$y[7] + 40
  fit <- suppressWarnings(levnet(y ~ x, training, size = 0, decay = 1))
  expect_identical(suspect_rows(fit)$row, 7L)
})

test_that("classes and counts are fitted, with a factor beside the channels", {
  data <- spectra(260, function(heights) heights[, 1] - heights[, 3], 0)
  data$g <- rep_len(c("a", "b"), 260)
  signal <- data$y + (data$g == "b")
  data$class <- cut(signal, c(-Inf, -0.2, 1.2, Inf))
  data$count <- rpois(260, exp(2 + signal / 2))
  fit <- levnet(class ~ x + g, data[1:60, ], size = 0:1, control = no_refits)
  expect_gt(mean(predict(fit, data[61:260, ], type = "class") == data$class[61:260]), 0.85)
  fit <- levnet(count ~ x + g, data[1:60, ], size = 0:1, family = poisson(), control = no_refits)
  expect_lt(sd(predict(fit, data, type = "link") - signal / 2), 0.2)
})

test_that("on pure noise, the stated error does not fall for the choice of columns", {
  ratios <- vapply(1:3, function(seed) {
    data <- wide_data(40, 200, function(x) 0, 1, seed)
    fit <- levnet(y ~ ., data, size = 0:1, n_starts = 1, control = no_refits)
    pool <- fit$pool
    row <- max(which(candidates(fit)$basis == "selection" & pool$size == 0))
    problem <- with_isolated_rows(new_problem(fit))
    problem$control$refits <- 5
    refits <- run_refits(problem, pool, row, progress_bar(FALSE))
    c(
      virtual = pool$loo_rmse[row] / sd(data$y),
      refits = sqrt(mean((refits$outputs - problem$training$y)^2))
    )
  }, numeric(2))
  expect_lt(mean(ratios["virtual", ]), 0.9)
  expect_gt(mean(ratios["refits", ]), 0.97)
})

test_that("a fold's basis owes nothing to its test rows", {
  data <- wide_data(40, 50, three_inputs, 1)
  fit <- levnet(y ~ ., data, size = 0:1, n_starts = 1, control = no_refits)
  fold <- problem_rows(new_problem(fit), 1:30)
  bases <- Filter(function(basis) basis$kind != "whole", fit$predictor$wide$bases)
  learnt <- lapply(bases, basis_learner(fold, bases))
  kinds <- vapply(learnt, `[[`, "", "kind")
  expect_setequal(kinds, c("components", "selection", "lasso"))

  first <- learnt[[which(kinds == "components")[1]]]$loadings[-1, 1]
  expect_equal(abs(sum(first * svd(fold$training$x[, -1])$v[, 1])), sqrt(sum(first^2)))
  # A response that the other rows do not share takes the choice with it.
  fold$training$y <- fold$training$x[, 45]
  picked <- lapply(bases[kinds == "selection"], basis_learner(fold, bases))
  expect_true(all(vapply(picked, function(basis) 45 %in% basis$columns, NA)))
})

test_that("the lasso's path meets its conditions of optimality, and its basis gives its slopes", {
  data <- wide_data(40, 60, three_inputs, 1)
  data$X6 <- data$X5 + data$X6 / 5
  x <- scale(data[-1])
  y <- c(scale(data$y))
  penalties <- c(0.9, 0.3, 0.1, 0.04)
  path <- lasso_path(x, y, penalties)
  pulls <- crossprod(x, y - x %*% path) / 40 / rep(penalties, each = 60)
  expect_equal(pulls[path != 0], sign(path[path != 0]))
  expect_lt(max(abs(pulls[path == 0])), 1)
  expect_gt(sum(path[, 4] != 0), 10)

  problem <- new_problem(levnet(y ~ ., data, size = 0, decay = 1))
  basis <- lasso_basis(problem, 1L, 0.1)
  inputs <- problem$training$x %*% basis$loadings
  ridge <- solve(crossprod(inputs) + diag(basis$least_decay, ncol(inputs)), crossprod(inputs, y))
  expect_equal(drop(basis$loadings %*% ridge)[-1], path[, 3])
})

test_that("columns that are to stay as they are come first in every basis, and in no other input", {
  fit <- levnet(y ~ ., wide_data(40, 50, three_inputs, 1), size = 0, decay = 1)
  problem <- new_problem(fit)
  problem[c("sizes", "decay")] <- list(NULL, "auto")
  problem$predictor$wide[c("exact", "own")] <- list(FALSE, c(9L, 6L))
  bases <- with_bases(problem)$predictor$wide$bases
  expect_setequal(vapply(bases, `[[`, "", "kind"), c("whole", "components", "selection", "lasso"))
  for (basis in bases) {
    expect_identical(basis$columns[1:3], c(1L, 9L, 6L))
    expect_true(!anyDuplicated(basis$columns) && all(basis$loadings[c(1, 9, 6), ] == 0))
  }
})

test_that("copies of rows do not pass for data with no noise", {
  data <- wide_data(240, 60, three_inputs, 0.7)
  fit <- levnet(y ~ ., data[c(1:40, 1:40), ], size = 0:1, control = no_refits)
  expect_lt(fit$edf, 20)
  expect_lt(test_error(fit, data[41:240, ]), 1.1)
})

test_that("only constant columns are dropped, and data beyond the limits are refused", {
  data <- wide_data(12, 40, three_inputs, 1)
  data[c("X1", "X2")] <- list(7, data$X3)
  expect_warning(fit <- levnet(y ~ ., data, size = 0, decay = 1), "`X1`: constant")
  expect_named(which(is.na(coef(fit))), "X1")
  expect_equal(coef(fit)[["X2"]], coef(fit)[["X3"]])

  x <- matrix(1, 12, 20001)
  expect_error(levnet(data$y ~ x), "20000 columns", class = "levnet_error_too_large")
  expect_error(
    levnet(V1 ~ ., as.data.frame(x[, 1:5002])), "matrix column", class = "levnet_error_too_large"
  )
})

test_that("a noise model goes with a matrix column", {
  data <- spectra(40, function(heights) heights[, 1], 0.2)
  data$z <- seq(0, 1, length.out = 40)
  data$y <- data$y + rnorm(40, sd = 2 * data$z^2)
  fit <- levnet(y ~ x, data, size = 0, decay = 10, noise = ~z)
  expect_gt(weights(fit)[1], 3 * weights(fit)[40])
})

test_that("the plots show the columns that are used, and the slopes along a matrix", {
  data <- wide_data(50, 40, three_inputs, 0.3)
  fit <- levnet(y ~ ., data, size = 0, decay = "relevance", control = no_refits)
  used <- c("X5", "X17", "X33")
  expect_setequal(autoplot(fit, "network")$data$label, c("bias", used, "y"))
  expect_setequal(levels(autoplot(fit, "effects")$data$variable), used)
  expect_setequal(levels(autoplot(fit, "importance")$data$term), used)

  data <- spectra(30, function(heights) heights[, 1]^2, 0.2)
  fit <- levnet(y ~ x, data, size = 2, decay = 0.1, n_starts = 1)
  moved <- data
  moved$x[, 20] <- data$x[, 20] + 1e-6 * sd(data$x[, 20])
  slope <- mean(predict(fit, moved) - fitted(fit)) / 1e-6
  expect_equal(autoplot(fit, "effects")$data$slope[20], slope, tolerance = 1e-4)
})

test_that("an equation in thousands of columns can be run", {
  set.seed(1)
  data <- data.frame(y = rnorm(6))
  data$x <- matrix(rnorm(6 * 3200), 6)
  fit <- levnet(y ~ x, data, size = 0, decay = 1000)
  expect_equal(run_python(fit, data[1, ]), unname(fitted(fit)[1]))
})
