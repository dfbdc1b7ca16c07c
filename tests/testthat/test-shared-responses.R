rows <- seeded(data.frame(time = 1:20) |> transform(
  left = 50 * exp(-0.15 * time) + rnorm(20, 0, 1),
  made = 20 * (1 - exp(-0.15 * time)) + rnorm(20, 0, 0.1)
))
rows$left[c(4, 11)] <- NA
model <- cbind(left, made) ~ cbind(a * exp(-k * time), b * (1 - exp(-k * time)))
start <- c(a = 40, k = 0.1, b = 15)
fit <- levnls(model, rows, start)

stacked_nls <- function(data, weights = c(1, 1)) {
  cells <- data.frame(time = data$time, y = unlist(data[-1]), is_left = rep(1:0, each = 20))
  cells$w <- weights[2 - cells$is_left]
  curve <- y ~ is_left * a * exp(-k * time) + (1 - is_left) * b * (1 - exp(-k * time))
  nls(curve, na.omit(cells), start, weights = w, control = list(tol = 1e-8))
}

test_that("one noise is nls() on the stacked cells, and a missing cell costs only itself", {
  plain <- levnls(model, rows, start, noise = ~1)
  reference <- stacked_nls(rows)
  expect_equal(coef(plain), coef(reference), tolerance = 1e-7)
  expect_equal(vcov(plain), vcov(reference), tolerance = 1e-5)
  expect_same(sigma(plain), rep(sigma(reference), 2), 1e-7)
  expect_identical(nobs(plain), 38L)
  expect_identical(unname(is.na(residuals(plain))), unname(is.na(as.matrix(rows[-1]))))
  known <- levnls(model, rows, start, known_sd = cbind(rep(1, 20), 0.1))
  expect_equal(coef(known), coef(stacked_nls(rows, c(1, 100))), tolerance = 1e-7)
})

test_that("each response has the noise of its own residuals, whatever its units", {
  df <- colSums(1 - hatvalues(fit), na.rm = TRUE)
  expect_equal(sigma(fit), sqrt(colSums(residuals(fit)^2, na.rm = TRUE) / df), tolerance = 1e-3)
  expect_equal(coef(fit), coef(stacked_nls(rows, 1 / sigma(fit)^2)), tolerance = 1e-6)
  scaled <- seeded(levnls(model, transform(rows, made = made * 1e-7)))
  expect_equal(coef(scaled) * c(1, 1, 1e7), coef(fit), tolerance = 1e-5)
  expect_equal(sigma(scaled) * c(1, 1e7), sigma(fit), tolerance = 1e-3)
  expect_identical(attr(logLik(fit), "df"), 5)
  smaller <- update(fit, fixed = c(k = 0.14))
  expect_equal(anova(smaller, fit)$Chisq[2], 2 * c(logLik(fit) - logLik(smaller)))
})

test_that("predictions have a column or a table for each response", {
  new <- data.frame(time = c(2, 9))
  means <- eval(model[[3]], c(new, coef(fit)))
  expect_same(predict(fit, new), means)
  expect_same(eval(str2lang(export_equation(fit)), new), means)
  expect_match(export_equation(fit, "latex"), "text.left. &=.*text.made. &=")
  expect_identical(colnames(predict(fit, new)), c("left", "made"))
  limits <- predict(fit, new, interval = "prediction", method = "delta")
  expect_same(limits$made, predict(fit, interval = "prediction", method = "delta")$made[c(2, 9), ])
  halves <- sapply(limits, function(own) own[, "upr"] - own[, "fit"])
  expect_same(halves[2, ] / sigma(fit), c(2.1, 2.1), 0.06)
  expect_same(augment(fit, newdata = new)$.fitted, c(means))
  found <- inverse_predict(fit, means[2, 2], at = list(.response = "made"))
  expect_equal(found$estimate, 9, tolerance = 1e-6)
  expect_draws(autoplot(fit))
})

test_that("leaving one out leaves out a row", {
  line <- levnls(cbind(left, made) ~ cbind(a - k * time, k * time), rows, noise = ~1)
  errors <- t(sapply(1:20, function(i) {
    without <- suppressWarnings(update(line, subset = -i, start = coef(line)))
    unlist(rows[i, -1]) - predict(without, rows[i, ])
  }))
  for (method in c("tangent", "refit")) {
    expect_same(virtual_loo(line, method)$residuals, na.omit(c(errors)), 1e-6)
  }
  stated <- vapply(prediction_error(line), `[[`, 0, "rmse")
  expect_same(stated, sqrt(colMeans(errors^2, na.rm = TRUE)), 1e-6)
  expect_equal(cross_validate(line, leave_one_out())$risk, mean(errors^2, na.rm = TRUE))
  expect_identical(seeded(select_model(list(line = line, curves = fit), k_fold(3)))$name, "curves")
})

test_that("the next row is the one whose cells together say the most", {
  grid <- data.frame(time = seq(0.5, 30, by = 0.5))
  volume <- function(time) {
    means <- function(theta) c(eval(model[[3]], c(time = time, as.list(theta)))) / sigma(fit)
    det(solve(vcov(fit)) + crossprod(finite_jacobian(means, coef(fit))))
  }
  expect_identical(suggest_points(fit, grid)$time, grid$time[which.max(sapply(grid$time, volume))])
})

test_that("each group of `by` has its own joint fit", {
  both <- rbind(cbind(rows, lot = "a"), cbind(transform(rows, left = 2 * left), lot = "b"))
  fits <- levnls(model, both, start, by = ~lot)
  expect_equal(coef(fits[["a"]]), coef(fit))
  expect_same(predict(fits, both[22, ]), predict(fit, rows[2, ]) * 2:1, 1e-6)
  expect_identical(dim(residuals(fits)), c(40L, 2L))
})

test_that("what several responses cannot take is named", {
  expect_refusal(levnls(cbind(left, made) ~ cbind(a, b, k * time), rows), "formula", "2 responses")
  expect_same(coef(levnls(made ~ cbind(a * time), rows)), coef(lm(made ~ time - 1, rows)))
  expect_refusal(levnls(model, rows, serial = ~time), "unsupported", "serial")
  expect_refusal(levnls(model, rows, frequencies = time), "unsupported", "frequencies")
  expect_refusal(levnls(model, transform(rows, made = NA)), "missing_values", "made")
  expect_refusal(levnls(left ~ a * exp(-k * time), rows, noise = ~1), "argument", "noise")
})

test_that("a formula's band under uneven noise covers where the rows are quiet", {
  new <- data.frame(time = c(2, 28))
  covered <- sapply(1:30, function(seed) {
    data <- data.frame(time = 0:39 * 0.75)
    data$y <- 100 * exp(-0.1 * data$time) * seeded(rnorm(40, 1, 0.08), seed)
    own <- suppressWarnings(levnls(y ~ a * exp(-k * time), data, c(a = 90, k = 0.1)))
    band <- predict(own, new, interval = "confidence")
    band[, "lwr"] < 100 * exp(-0.1 * new$time) & 100 * exp(-0.1 * new$time) < band[, "upr"]
  })
  expect_true(all(rowMeans(covered) > 0.8))
})
