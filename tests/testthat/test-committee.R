air <- na.omit(airquality[1:4])
air_fit <- seeded(levnet(Ozone ~ ., air, size = 2:5, decay = 0.05, n_starts = 8))

test_that("a committee searches on, the same way each time, and leaves the user's stream alone", {
  fit <- seeded(levnet(y ~ ., teacher_data(150)))
  set.seed(7)
  state <- .Random.seed
  together <- committee(fit)
  expect_identical(.Random.seed, state)
  expect_identical(together, seeded(committee(fit), 8))
  expect_gt(max(candidates(together)$second), max(candidates(fit)$second))
  expect_identical(head(candidates(together)$rss, nrow(candidates(fit))), candidates(fit)$rss)
  expect_identical(fitted(committee(together)), fitted(together))
})

test_that("a committee is the average of its members", {
  together <- committee(air_fit, 4)
  expect_identical(which(candidates(together)$chosen), sort(together$members))
  members <- lapply(together$members, use_candidate, fit = together)
  average <- function(method) rowMeans(sapply(members, method))
  # use_candidate() polishes, and the committee does not.
  expect_equal(fitted(together), average(fitted), tolerance = 0.01)
  expect_equal(hatvalues(together), average(hatvalues), tolerance = 0.03)
  expect_equal(predict(together, air), fitted(together))
  expect_same(residuals(together), air$Ozone - fitted(together))

  variance <- function(fit, method) predict(fit, se.fit = TRUE, scale = 1, method = method)$se.fit^2
  expect_equal(variance(together, "delta"), hatvalues(together))
  spread <- average(function(member) (fitted(member) - fitted(together))^2)
  expect_equal(variance(together, "minima") - hatvalues(together), spread / 2, tolerance = 0.05)
  expect_gt(min(dist(t(sapply(members, fitted)))), 1)
})

test_that("a unique minimum makes a committee of one", {
  fit <- seeded(levnet(y ~ ., teacher_data(), size = 1:2, decay = 0.01))
  expect_equal(fitted(committee(fit)), fitted(fit), tolerance = 1e-5)
  expect_caution(committee(fit, 15), "few_minima", "fewer than")
  expect_same(
    fitted(committee(levnet(dist ~ speed, cars, size = 0))),
    fitted(lm(dist ~ speed, cars))
  )
})

test_that("a committee prints, plots and updates, and says what it lacks", {
  together <- committee(air_fit, 3)
  expect_output(print(together), "Committee of 3 networks")
  expect_output(print(summary(together), details = TRUE), "Best minimum of each size")
  withr::with_pdf(NULL, expect_silent(plot(together)))
  expect_true(all(is.finite(c(
    cooks.distance(together), virtual_loo(together)$rmse, AIC(together)
  ))))
  frequentist <- predict(together, se.fit = TRUE, vcov = "frequentist")$se.fit
  expect_true(all(frequentist < predict(together, se.fit = TRUE)$se.fit))

  smaller <- seeded(update(together, . ~ . - Solar.R, n = 2))
  expect_s3_class(smaller, "levnet_committee")
  expect_length(smaller$members, 2)
  expect_length(predict(smaller, air[c("Wind", "Temp")]), nrow(air))
  expect_identical(unique(seeded(update(together, size = 2, n = 2))$size), 2L)
  for (method in c(coef, vcov, confint, dfbeta, check_rank, jacobian_matrix)) {
    expect_refusal(method(together), "unsupported", "committee")
  }
  expect_refusal(committee(lm(Ozone ~ ., air)), "argument", "levnet")
})

test_that("with several inputs, a committee predicts better than one network", {
  data <- MASS::Boston
  test <- seq(1, 506, 3)
  # Some prices are capped at 50.
  fit <- suppressWarnings(
    seeded(levnet(medv ~ ., data[-test, ], size = 4:6)), classes = "levnet_warning_suspect_rows"
  )
  risk <- function(fit) mean((data$medv[test] - predict(fit, data[test, ]))^2)
  expect_lt(risk(committee(fit)), risk(fit))
})

test_that("a default committee weights its members by rank and leverage", {
  together <- committee(air_fit)
  weights <- tidy(together)$weight
  members <- lapply(together$members, use_candidate, fit = together)
  inflation <- sapply(members, function(member) mean(1 / (1 - hatvalues(member))))
  expect_gt(length(members), 3)
  expect_equal(weights, proportions(rev(seq_along(members)) / inflation), tolerance = 0.03)
  expect_same(fitted(together), drop(sapply(members, fitted) %*% weights), 0.01)
  expect_same(hatvalues(together), drop(sapply(members, hatvalues) %*% weights), 0.03)
  expect_identical(tidy(committee(air_fit, 4))$weight, rep(0.25, 4))
})

test_that("members that differ wildly are pulled to the mean, in the exported code too", {
  data <- transform(air, shift = Temp / 10)
  fit <- seeded(levnet(
    Ozone ~ Solar.R + Wind + offset(shift), data, size = 2:4, decay = 0.01, skip = TRUE
  ))
  together <- committee(fit, 5)
  far <- expand.grid(Solar.R = c(-2000, 150, 3000), Wind = c(-90, 10, 30, 200), shift = 5)
  values <- sapply(fit_members(together), member_values, model_inputs(together, far))
  average <- rowMeans(values)
  centre <- mean(data$Ozone - data$shift) + 5
  excess <- rowMeans(abs(values - average)) - sd(data$Ozone - data$shift)
  expect_true(any(excess > 0) && any(excess < 0))
  moved <- pmin(pmax(excess, 0), abs(average - centre)) * sign(centre - average)
  expect_same(predict(together, far), average + moved)
  expect_match(export_equation(together, "latex"), "\\\\max")
  expect_exported(together, far)
})

test_that("the summary points to a committee where minima disagree, and only there", {
  hint <- function(fit) any(grepl("committee()", summary(fit)$notes, fixed = TRUE))
  uncertain <- seeded(levnet(medv ~ ., MASS::Boston[seq(1, 506, 2), ]))
  expect_true(hint(uncertain))
  expect_false(hint(committee(uncertain)))
  expect_false(hint(seeded(levnet(y ~ ., teacher_data(400)))))
})
