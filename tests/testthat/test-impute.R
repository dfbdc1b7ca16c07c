# Three inputs with correlations of 0.8, and a plane with little noise.
patchy_data <- function(n = 120, share = 0.1, seed = 1) {
  withr::local_seed(seed)
  x <- matrix(rnorm(3 * n), n) %*% chol(0.8 + 0.2 * diag(3))
  data <- data.frame(a = x[, 1], b = x[, 2], c = x[, 3], mean = drop(x %*% c(2, -1, 1)))
  data$y <- data$mean + rnorm(n, 0, 0.2)
  for (name in c("a", "b", "c")) {
    data[[name]][runif(n) < share] <- NA
  }
  data
}

plane <- function(data, formula = y ~ a + b + c) {
  levnet(formula, data, size = 0, na.action = na_impute)
}

widths <- function(limits) unname(limits[, "upr"] - limits[, "lwr"])

test_that("a hole takes its conditional mean, and its row's variance follows", {
  fit <- plane(patchy_data(2000))
  new <- data.frame(a = c(NA, NA, 1), b = c(1, NA, 1), c = c(0.5, -1, 0.5))
  filled <- na_impute(new, fit)
  expect_equal(filled$a, c(1.5 * 0.8 / 1.8, -0.8, 1), tolerance = 0.05)
  expect_equal(predict(fit, new), predict(fit, filled))
  # Var(a | b, c) = 1 - 2 0.8^2 / 1.8, and a and b have a covariance of 0.16 given c.
  truth <- c(4 * (1 - 1.28 / 1.8), 5 * 0.36 - 4 * 0.16)
  variances <- function(rows) unname(predict(fit, rows, se.fit = TRUE)$se.fit^2)
  expect_equal(variances(new) - variances(filled), c(truth, 0), tolerance = 0.1)
  expect_equal(sigma(fit), 0.2, tolerance = 0.1)
  expect_equal(unname(coef(fit)[-1]), c(2, -1, 1), tolerance = 0.02)
  expect_equal(summary(fit)$filled$r.squared, rep(1.28 / 1.8, 3), tolerance = 0.05)
})

test_that("intervals cover complete and filled rows alike, and the stated error is true", {
  fit <- plane(patchy_data(400))
  test <- patchy_data(2000, seed = 2)
  filled <- !complete.cases(test)
  set.seed(1)
  for (method in c("delta", "calibrated", "bootstrap", "cv+")) {
    limits <- suppressWarnings(predict(
      fit, test, interval = "prediction", method = method,
      n_resamples = switch(method, `cv+` = 3, bootstrap = 20)
    ))
    covered <- tapply(test$y >= limits[, "lwr"] & test$y <= limits[, "upr"], filled, mean)
    expect_lt(max(abs(covered - 0.95)), 0.03)
    expect_gt(mean(widths(limits)[filled]), 3 * mean(widths(limits)[!filled]))
  }
  for (method in c("delta", "bootstrap")) {
    rows <- test[filled, ]
    limits <- suppressWarnings(predict(fit, rows, interval = "confidence", method = method))
    expect_lt(abs(mean(abs(rows$mean - limits[, "fit"]) < widths(limits) / 2) - 0.95), 0.03)
  }
  expect_equal(prediction_error(fit)$rmse, sqrt(mean((test$y - predict(fit, test))^2)),
               tolerance = 0.15)
})

test_that("a linear fit is lm() on the filled rows, with its weights", {
  data <- patchy_data()
  fit <- plane(data)
  reference <- lm(y ~ a + b + c, na_impute(data, fit), weights = weights(fit))
  expect_equal(coef(summary(fit)), coef(summary(reference)))
  expect_equal(predict(fit, data), fitted(fit))
  expect_identical(unname(weights(fit) == 1), complete.cases(data))
  expect_equal(predict(fit, interval = "confidence"), predict(fit, data, interval = "confidence"))
  expect_error(drop1(fit), "filled inputs", class = "levnet_error_unsupported")
  expect_error(anova(plane(data, y ~ a + b), fit), class = "levnet_error_not_comparable")
})

test_that("a filled row is suspect only for a value that is wrong in itself", {
  data <- transform(patchy_data(60), y = mean)
  expect_silent(plane(data))
  row <- which(is.na(data$a) & !is.na(data$b))[1]
  data$b[row] <- -999
  found <- suspect_rows(suppressWarnings(plane(data)))
  expect_identical(found$column[found$row == row], "b")
  expect_false(any(is.na(data[cbind(found$row, match(found$column, names(data)))])))
})

test_that("complete data give the usual fit, which can still fill new data", {
  data <- patchy_data(share = 0)
  fit <- plane(data)
  expect_equal(coef(fit), coef(lm(y ~ a + b + c, data)))
  expect_null(summary(fit)$filled)
  new <- data.frame(a = NA, b = 1, c = 0)
  expect_equal(na_impute(new, fit)$a, unname(predict(lm(a ~ b + c, data), new)), tolerance = 0.05)
  nothing <- predict(fit, data.frame(a = NA, b = NA, c = NA), interval = "prediction")
  expect_equal(nothing[, "fit"], mean(data$y), tolerance = 0.1)
  expect_equal(widths(nothing), 4 * sd(data$y), tolerance = 0.1)
  expect_length(predict(fit, new[0, ]), 0)
  expect_error(predict(fit, new[-1]), "`a`", class = "levnet_error_new_data")
  plain <- levnet(y ~ a + b + c, data, size = 0)
  expect_error(na_impute(new, plain), class = "levnet_error_unsupported")
  expect_error(predict(plain, new, na.action = na_impute), class = "levnet_error_unsupported")
})

test_that("the filling owes nothing to the response, the order of the columns or their units", {
  data <- patchy_data()
  fit <- plane(data)
  other <- plane(transform(data, y = rev(y)))
  expect_identical(other$data[c("a", "b", "c")], fit$data[c("a", "b", "c")])
  moved <- transform(data, a = 1e6 + 1000 * a, b = b / 50)
  expect_equal(
    predict(plane(moved, y ~ c + b + a), moved, interval = "prediction"),
    predict(fit, data, interval = "prediction"), tolerance = 1e-5
  )
})

test_that("each fold learns its own filling", {
  data <- patchy_data(60)
  result <- cross_validate(plane(data), k_fold(3))
  rows <- result$pointwise
  for (k in 1:3) {
    test <- as.integer(rows$row[rows$fold == k])
    expect_equal(
      rows$predicted[rows$fold == k], unname(predict(plane(data[-test, ]), data[test, ]))
    )
  }
  expect_identical(nrow(cross_validate(plane(data), k_fold(2), data = data)$pointwise), 60L)
})

test_that("every kind of input keeps its type, and terms follow the filled variable", {
  set.seed(1)
  x <- runif(80, 1, 9)
  whole <- data.frame(
    x, f = cut(x, 3, c("low", "middle", "high")), text = ifelse(x > 5, "p", "q"), flag = x > 3,
    day = as.Date("2020-01-01") + round(20 * x), code = 2L * (x > 6) + 4L, dose = 10^(x / 2)
  )
  whole$m <- cbind(x, -x) + rnorm(160, 0, 0.1)
  whole$y <- x + rnorm(80)
  data <- whole
  rows <- order(x)[c(2, 79)]
  data[rows, c("f", "text", "flag", "day", "code", "dose")] <- NA
  data$m[rows, 2] <- NA
  data$x[40] <- NA
  formula <- y ~ poly(x, 2) + f + text + flag:x + day + factor(code) + log(dose) + m
  fit <- suppressWarnings(plane(data, formula), classes = "levnet_warning_aliased")
  filled <- na_impute(data, fit)
  expect_identical(lapply(filled, class)[1:6], lapply(whole, class)[1:6])
  expect_identical(filled[c("f", "text", "flag", "code")], whole[c("f", "text", "flag", "code")])
  expect_lt(max(abs(filled$day - whole$day)), 8)
  expect_lt(max(abs(log10(filled$dose / whole$dose)), abs(filled$m - whole$m)), 0.4)
  expect_equal(fit$model[["log(dose)"]], log(filled$dose))
  expect_equal(predict(fit, data[rows[1], ]), fitted(fit)[rows[1]])
})

test_that("neighbours follow a curve, and a mixture keeps its sum", {
  set.seed(1)
  x <- runif(150, -1, 1)
  filled <- na_impute(data.frame(x, square = replace(x^2, 1:15, NA)))
  expect_lt(sqrt(mean((filled$square - x^2)[1:15]^2)), 0.1 * sd(x^2))
  blend <- as.data.frame(prop.table(matrix(rexp(180), 60), 1))
  blend$V1[1:8] <- blend$V2[6:12] <- NA
  filled <- na_impute(blend)
  expect_equal(unname(rowSums(filled)), rep(1, 60), tolerance = 1e-10)
  expect_gte(min(filled), 0)
})

test_that("a wide table is filled from its leading components", {
  set.seed(1)
  signal <- matrix(runif(120, -1.7, 1.7), 40) %*% matrix(rnorm(900), 3)
  x <- signal + rnorm(12000, 0, 0.3)
  holes <- runif(12000) < 0.1
  filled <- as.matrix(na_impute(as.data.frame(replace(x, holes, NA))))
  expect_lt(sqrt(mean((filled - x)[holes]^2)), 0.4)
})

test_that("holes that tell of the response get an indicator, and others do not", {
  data <- patchy_data()
  expect_identical(names(coef(plane(data))), c("(Intercept)", "a", "b", "c"))
  expect_named(coef(plane(data, y ~ a + is.na(a))), c("(Intercept)", "a", "a_missing"))
  data$y <- data$y + 3 * is.na(data$b)
  fit <- levnet(y ~ a + b + c, data, size = 0, na.action = na_impute)
  expect_equal(coef(fit)[["b_missing"]], 3, tolerance = 0.15)
  expect_identical(summary(fit)$filled$indicator, c(FALSE, TRUE, FALSE))
  expect_equal(predict(fit, data), fitted(fit))
  expect_identical(deparse(formula(fit)), "y ~ a + b + c")
  expect_equal(coef(update(fit, . ~ .)), coef(fit))
  expect_lt(cross_validate(fit, k_fold(3))$rmse, 0.85)
  expect_false("b_missing" %in% names(suggest_points(fit, n = 1)))
  expect_message(export_equation(fit), "lacks b", class = "levnet_message_complete_rows")
  suppressMessages({
    expect_exported(fit, na.omit(data)[1:5, c("a", "b", "c")])
    expect_length(attr(export_equation(fit, "excel"), "inputs"), 3)
    expect_no_match(export_equation(fit, "latex"), "missing")
  })
})

test_that("noisy filled rows seldom earn an indicator by chance", {
  marked <- vapply(1:200, function(seed) {
    withr::local_seed(seed)
    x <- replace(rnorm(60), 1:6, NA)
    y <- rnorm(60, 0, ifelse(is.na(x), 5, 1))
    length(telling_holes(data.frame(x), cbind(x), data.frame(y)))
  }, 0L)
  expect_lte(sum(marked), 6)
})

test_that("rows without a response, a weight or an offset are dropped", {
  data <- transform(patchy_data(40), w = 1, o = 0)
  data$y[1] <- data$w[2] <- data$o[3] <- NA
  fit <- levnet(y ~ a + b + offset(o), data, size = 0, weights = w, na.action = na_impute)
  expect_identical(fit$na.action, na.action(lm(y ~ offset(o), data, weights = w)))
  fit <- levnet(mean ~ a + b, data, size = 0, subset = a > -1, na.action = na_impute)
  expect_identical(fit$rows, which(data$a > -1))
  fit <- levnet(mean ~ a + b, data, size = 0, weights = a^2, na.action = na_impute)
  expect_identical(fit$rows, which(!is.na(data$a)))
  data$g <- rep(c("u", "v", NA, "u"), 10)
  expect_identical(is.na(plane(data, mean ~ a + addNA(g))$data$g), is.na(data$g))
})

test_that("empty and nearly empty columns are named", {
  data <- patchy_data(40)
  expect_error(plane(transform(data, b = NA)), "`b`", class = "levnet_error_missing_values")
  data$b[-(1:4)] <- NA
  expect_warning(fit <- plane(data), "`b`", class = "levnet_warning_mostly_missing")
  expect_true(all(is.finite(predict(fit, interval = "prediction"))))
})

test_that("a table is filled as its observations would be", {
  data <- transform(patchy_data(40), count = rep(0:3, 10))
  fit <- levnet(y ~ a + b + c, data, size = 0, frequencies = count, na.action = na_impute)
  expanded <- plane(data[rep(1:40, data$count), ])
  expect_equal(coef(fit), coef(expanded))
  expect_equal(fitted(fit), predict(expanded, data))
})

test_that("networks, committees and several responses fill, and survive saving", {
  set.seed(2)
  data <- transform(patchy_data(80), z = 3 * tanh(mean / 2) + rnorm(80, 0, 0.2))
  new <- data.frame(a = c(NA, 0), b = 0, c = 0)
  fit <- levnet(cbind(y, z) ~ a + b + c, data, size = 1:2, n_starts = 3, na.action = na_impute)
  file <- withr::local_tempfile()
  saveRDS(committee(fit), file)
  for (limits in predict(readRDS(file), new, interval = "prediction")) {
    expect_gt(widths(limits)[1], 1.5 * widths(limits)[2])
  }
  one <- fit$responses$y
  expect_identical(in_domain(one, new), c(TRUE, TRUE))
  expect_output(print(one), paste(sum(is.na(data[1:3])), "missing values filled"))
  expect_output(print(summary(one)), "for a complete row")
  expect_identical(nrow(suspect_rows(one)), 0L)
  expect_draws(autoplot(one, "effects"))
  curve <- autoplot(plane(data, y ~ a))
  expect_identical(nrow(drawn(curve, "GeomPoint", 2)), sum(is.na(data$a)))
})

test_that("other families carry the filling through their link", {
  data <- patchy_data(300)
  set.seed(1)
  data$count <- rpois(300, exp(2 + data$mean / 4))
  data$class <- cut(data$mean + rnorm(300), c(-Inf, -1, 1, Inf))
  new <- data.frame(a = NA, b = 0, c = 0)
  fit <- levnet(count ~ a + b + c, data, size = 0, family = poisson, na.action = na_impute)
  variance <- function(rows) unname(predict(fit, rows, type = "link", se.fit = TRUE)$se.fit^2)
  expect_equal(
    variance(new) - variance(na_impute(new, fit)), coef(fit)[["a"]]^2 * (1 - 1.28 / 1.8),
    tolerance = 0.2
  )
  fit <- levnet(class ~ a + b + c, data, size = 0, na.action = na_impute)
  width <- function(rows) with(predict(fit, rows, interval = "confidence"), upr - lwr)
  expect_true(all(width(new) > width(na_impute(new, fit))))
})

test_that("a nonlinear formula is filled too, alone or in groups", {
  data <- transform(patchy_data(), g = rep(c("u", "v"), 60))
  formula <- y ~ k0 + k1 * a + k2 * b + k3 * c
  fit <- levnls(formula, data, na.action = na_impute)
  expect_equal(unname(coef(fit)), unname(coef(plane(data))), tolerance = 1e-5)
  groups <- levnls(formula, data, by = ~g, na.action = na_impute)
  expect_equal(unname(coef(groups[["u"]])), unname(coef(plane(data[data$g == "u", ]))),
               tolerance = 1e-5)
  data$g[1:4] <- NA
  indexed <- levnls(y ~ k0[g] + k1 * a, data, na.action = na_impute)
  expect_equal(predict(indexed, data), fitted(indexed))
})

test_that("the option, variables outside a table, and other models", {
  data <- patchy_data(40)
  expected <- coef(plane(data))
  withr::local_options(na.action = "na_impute")
  expect_equal(coef(with(data, levnet(y ~ a + b + c, size = 0))), expected)
  expect_error(levnet(data$y ~ data$a), class = "levnet_error_formula")
  data$y[1] <- NA
  expect_warning(other <- lm(y ~ a + b + c, data), class = "levnet_warning_filled")
  expect_equal(coef(other), coef(lm(data$y[-1] ~ ., na_impute(data[-1, 1:3]))))
  expect_error(na_impute(c(1, NA)), class = "levnet_error_argument")
})

test_that("rows that were filled alike are no replicates", {
  data <- patchy_data(60)
  expect_identical(max(find_replicates(plane(data, y ~ a))$settings), 60L)
})

test_that("the default drops rows as lm() does, and points here when they are many", {
  data <- patchy_data(share = 0.15)
  lost <- sum(!complete.cases(data))
  expect_message(
    fit <- levnet(y ~ a + b + c, data, size = 0), paste("cost", lost, "of the 120 rows"),
    class = "levnet_message_dropped"
  )
  expect_equal(coef(fit), coef(lm(y ~ a + b + c, data)))
  expect_silent(levnet(y ~ a + b + c, data, size = 0, na.action = na.omit))
  expect_silent(levnet(y ~ a + b + c, patchy_data(share = 0.03), size = 0))
  expect_silent(levnet(y ~ mean, transform(data, y = replace(y, 1:60, NA)), size = 0))
})
