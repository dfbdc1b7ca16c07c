two_classes <- function(n, slope, seed = 1) {
  set.seed(seed)
  data <- data.frame(a = rnorm(n), b = rnorm(n))
  data$p <- plogis(slope * data$a)
  data$y <- rbinom(n, 1, data$p)
  data
}

logistic <- function(formula, data) levnet(formula, data, family = binomial(), size = 0)

limits_of <- function(fit, newdata, ...) {
  suppressWarnings(
    predict(fit, newdata, interval = "confidence", ...), classes = "levnet_warning_extrapolation"
  )
}

wilcoxon_auc <- function(scores, positive) {
  test <- wilcox.test(scores[positive], scores[!positive], exact = FALSE)
  unname(test$statistic) / sum(positive) / sum(!positive)
}

test_that("the AUC is Wilcoxon's, with ties, weights and several classes", {
  set.seed(1)
  classes <- sample(3, 60, TRUE)
  scores <- round(matrix(runif(180), 60) + outer(classes, 1:3, `==`) / 4, 1)
  weights <- sample(0:3, 60, TRUE)
  copies <- rep(1:60, weights)
  pair <- function(i, j) {
    rows <- copies[classes[copies] %in% c(i, j)]
    wilcoxon_auc(scores[rows, i], classes[rows] == i)
  }
  counts <- outer(classes, 1:3, `==`) * weights
  expect_equal(mean_auc(counts[, 1:2], scores[, 2, drop = FALSE]), pair(2, 1))
  pairs <- mapply(pair, c(1, 1, 2, 2, 3, 3), c(2, 3, 1, 3, 1, 2))
  expect_equal(mean_auc(counts, scores), mean(pairs))
})

test_that("the stated AUC and Brier score are those of refits of glm", {
  data <- two_classes(60, 1)
  refits <- sapply(1:60, function(i) predict(glm(y ~ a + b, binomial, data[-i, ]), data))
  fit <- logistic(y ~ a + b, data)
  error <- prediction_error(fit)
  expect_equal(error$brier, mean((data$y - plogis(diag(refits)))^2), tolerance = 0.005)
  standings <- diag(apply(refits, 2, rank))
  expect_equal(error$auc, wilcoxon_auc(standings, data$y == 1), tolerance = 0.005)
  foreign <- cross_validate(glm(y ~ a + b, binomial, data), leave_one_out(), data, loss = "squared")
  expect_equal(foreign$brier, foreign$risk)
  expect_equal(foreign$auc, error$auc, tolerance = 0.01)
  expect_output(print(foreign), "AUC")
  expect_output(print(error), sprintf("AUC: %.3f", error$auc))
  expect_output(print(summary(fit)), sprintf("AUC: %.3f", error$auc))
  expect_equal(as.list(glance(fit)[c("auc", "brier")]), error[c("auc", "brier")])
  expect_equal(tidy(error)$auc, error$auc)
  numeric <- prediction_error(levnet(dist ~ speed, cars, size = 0))
  expect_identical(c(numeric$auc, numeric$brier), c(NA_real_, NA_real_))
})

test_that("holding rows out does not lower the AUC of a constant or of a factor", {
  data <- two_classes(40, 2)
  data$g <- factor(data$a > 0)
  expect_equal(prediction_error(logistic(y ~ 1, data))$auc, 0.5)
  for (scheme in list(leave_one_out(), k_fold(4))) {
    expect_equal(cross_validate(glm(y ~ 1, binomial, data), scheme, data)$auc, 0.5)
  }
  expect_equal(
    prediction_error(logistic(y ~ g, data))$auc, wilcoxon_auc(+(data$a > 0), data$y == 1)
  )
  # Beyond about 1,400 rows, each is compared with a sample of the others.
  large <- two_classes(4000, 1)
  expect_equal(prediction_error(logistic(y ~ 1, large))$auc, 0.5)
  expect_equal(
    prediction_error(logistic(y ~ a + b, large))$auc, wilcoxon_auc(large$a, large$y == 1),
    tolerance = 0.003
  )
})

test_that("the AUC of noise is a half on average", {
  areas <- sapply(1:60, function(seed) {
    prediction_error(logistic(y ~ a + b, two_classes(40, 0, seed)))$auc
  })
  expect_lt(abs(mean(areas) - 0.5), 0.05)
})

test_that("each trial counts, however it is given", {
  data <- data.frame(x = 1:8, s = c(1, 3, 2, 9, 6, 12, 7, 19), n = c(10, 20, 10, 20, 10, 15, 8, 20))
  p <- sapply(1:8, function(i) {
    predict(glm(cbind(s, n - s) ~ x, binomial, data[-i, ]), data[i, ], type = "response")
  })
  y <- rep(rep(1:0, each = 8), c(data$s, data$n - data$s))
  rows <- rep(c(1:8, 1:8), c(data$s, data$n - data$s))
  expected <- list(auc = wilcoxon_auc(rows, y == 1), brier = mean((y - p[rows])^2))
  fits <- list(
    logistic(cbind(s, n - s) ~ x, data),
    levnet(s / n ~ x, data, weights = n, family = binomial(), size = 0)
  )
  for (fit in fits) {
    expect_equal(prediction_error(fit)[names(expected)], expected, tolerance = 0.005)
    expect_equal(cross_validate(fit, leave_one_out())[names(expected)], expected, tolerance = 0.02)
    expect_s3_class(ggplot2::ggplot_build(autoplot(fit, "calibration"))$plot$data, "data.frame")
  }
})

test_that("several classes have the scores that cross-validation gives", {
  fit <- levnet(Species ~ Sepal.Length, iris, size = 0)
  folds <- cross_validate(fit, leave_one_out(), loss = "squared")
  expect_equal(folds$brier, folds$risk)
  scores <- c("auc", "brier")
  expect_equal(prediction_error(fit)[scores], folds[scores], tolerance = 0.01)
  bins <- autoplot(fit, "calibration")$data
  expect_identical(levels(bins$class), levels(iris$Species))
  expect_true(with(bins, all(0 <= lwr & lwr <= seen & seen <= upr & upr <= 1 & lwr < upr)))
  expect_error(autoplot(fit, "roc"), "Species", class = "levnet_error_unsupported")
})

test_that("the ROC curve has the stated area, and the calibration plot the Brier score", {
  fit <- levnet(y ~ a + b, two_classes(80, 2), family = binomial(), size = 1)
  error <- prediction_error(fit)
  curve <- autoplot(fit, "roc")$data
  heights <- (curve$true_positive[-1] + curve$true_positive[-nrow(curve)]) / 2
  expect_equal(sum(diff(curve$false_positive) * heights), error$auc)
  expect_match(autoplot(fit, "calibration")$labels$caption, sprintf("%.3g", error$brier))
  numeric <- levnet(dist ~ speed, cars, size = 0)
  expect_error(autoplot(numeric, "roc"), "dist", class = "levnet_error_unsupported")
})

test_that("the calibration plot does not part rows with equal inputs by their responses", {
  data <- data.frame(group = rep(c("a", "b"), each = 100), y = rep(c(0, 1, 0, 1), c(88, 12, 9, 91)))
  data$count <- seeded(rpois(200, rep(c(3, 9), each = 100)))
  seen <- function(formula, family) {
    fit <- levnet(formula, data, size = 0, family = family)
    autoplot(fit, "calibration")$data$seen
  }
  expect_equal(seen(y ~ group, binomial()), c(0.12, 0.91))
  expect_equal(seen(count ~ group, poisson()), as.vector(tapply(data$count, data$group, mean)))
})

test_that("where classes overlap, the default limits are glm's", {
  data <- two_classes(200, 1)
  wald <- predict(glm(y ~ a + b, binomial, data, epsilon = 1e-12), data, se.fit = TRUE)
  limits <- limits_of(logistic(y ~ a + b, data), data)
  expect_equal(limits[, "upr"], plogis(wald$fit + qnorm(0.975) * wald$se.fit), tolerance = 1e-6)
})

test_that("perfect separation has narrow intervals only under a decay", {
  data <- data.frame(x = c(-20:-1, 1:20), y = rep(0:1, each = 20))
  deep <- data.frame(x = -15)
  set.seed(1)
  fit <- levnet(y ~ x, data, family = binomial())
  expect_lt(limits_of(fit, deep)[, "upr"], limits_of(fit, deep, method = "minima")[, "upr"] / 4)
  expect_lt(limits_of(logistic(y ~ x, data), deep)[, "upr"], 0.05)
  free <- suppressWarnings(levnet(y ~ x, data, family = binomial(), size = 0, decay = 0))
  expect_equal(limits_of(free, deep), limits_of(free, deep, method = "delta"))
})

test_that("a row deep inside a class has a narrow interval, unless a method is named", {
  data <- two_classes(100, 15, 2)
  fit <- logistic(y ~ a + b, data)
  deep <- data.frame(a = c(-1.5, NA, 1.5), b = 0)
  widths <- function(limits) limits[-2, "upr"] - limits[-2, "lwr"]
  expect_lt(max(widths(limits_of(fit, deep))), 0.01)
  expect_gt(min(widths(limits_of(fit, deep, method = "delta"))), 0.1)
  expect_equal(limits_of(fit, deep), plogis(limits_of(fit, deep, type = "link")))
  expect_equal(limits_of(fit, deep)[3, ], limits_of(fit, deep[3, ])[1, ])
  expect_true(all(limits_of(fit, data, level = 0.8)[, "upr"] <= limits_of(fit, data)[, "upr"]))

  set.seed(1)
  flowers <- levnet(Species ~ Petal.Length + Petal.Width, iris, size = 1)
  for (one in list(flowers, committee(flowers))) {
    expect_gt(min(diag(limits_of(one, iris[c(8, 100, 103), ])$lwr)), 0.8)
  }
})

test_that("the limits cover the truth near separation", {
  covered <- sapply(1:40, function(seed) {
    test <- two_classes(30, 10, -seed)
    limits <- limits_of(logistic(y ~ a + b, two_classes(100, 10, seed)), test)
    mean(test$p > limits[, "lwr"] - 1e-6 & test$p < limits[, "upr"] + 1e-6)
  })
  expect_gt(mean(covered), 0.93)
})

test_that("the walk and the bias are those of all the rows, even from a sample of them", {
  for (n in c(100, 3000)) {
    data <- two_classes(n, 8)
    fit <- logistic(y ~ a + b, data)
    member <- fit_members(fit)[[1]]
    witnesses <- witness_rows(fit, member, model_inputs(fit), 2)
    expect_lte(length(witnesses$weights), separation_rules$rows + 1)
    basis <- cbind(1, data$a, data$b) %*% member$root
    link <- predict(fit, type = "link")
    paths <- rbind(diag(3), -diag(3))
    expected <- apply(paths, 1, function(path) {
      moved <- function(t) (2 * data$y - 1) * (link + t * basis %*% path)
      rise <- function(t) -2 * sum(plogis(moved(t), log.p = TRUE)) - deviance(fit)
      uniroot(function(t) rise(t) - 4, c(0, 20), tol = 1e-8)$root
    })
    expect_equal(walk_paths(witnesses, paths, rep(2, 6)), expected, tolerance = 0.01)
    firth <- crossprod(basis, hatvalues(fit) * (0.5 - fitted(fit)))
    expect_lt(max(abs(jeffreys_pull(witnesses) - firth)), 0.03)
  }
})

test_that("the limits of three classes cover near separation, and are not absurd", {
  draw <- function(n) {
    x <- matrix(rnorm(2 * n), n)
    odds <- exp(cbind(0, 10 * x))
    p <- odds / rowSums(odds)
    list(rows = data.frame(x, y = factor(max.col(log(p) - log(rexp(3 * n))))), p = p)
  }
  scores <- seeded(replicate(20, {
    fit <- suppressWarnings(levnet(y ~ ., draw(150)$rows, size = 0))
    test <- draw(30)
    limits <- suppressWarnings(predict(fit, test$rows, interval = "confidence"))
    c(
      covered = mean(test$p > limits$lwr - 1e-6 & test$p < limits$upr + 1e-6),
      absurd = mean(abs(test$p - 0.5) > 0.499 & limits$upr - limits$lwr > 0.9)
    )
  }))
  expect_gt(mean(scores["covered", ]), 0.92)
  expect_lt(mean(scores["absurd", ]), 0.005)
})
