test_that("a linear fit prints like lm, with the diagnostics added", {
  fit <- levnet(mpg ~ wt + hp, mtcars, size = 0)
  withr::local_options(show.signif.stars = FALSE)
  hide_count <- function(lines) sub("after [0-9]+ iterations", "after <n> iterations", lines)
  expect_snapshot(fit)
  expect_snapshot(summary(fit))
  expect_snapshot(print(summary(fit), details = TRUE), transform = hide_count)
  expect_snapshot(check_rank(fit))
  expect_snapshot(virtual_loo(fit))
})

test_that("a good network's summary leads with its error, beside the simple models'", {
  data <- teacher_data(100, noise = 0.3)
  fit <- seeded(levnet(y ~ ., data))
  summary <- summary(fit)
  press <- function(formula) sqrt(mean(rstandard(lm(formula, data), type = "predictive")^2))
  expect_identical(summary$error, prediction_error(fit))
  expect_equal(summary$baselines$linear$rmse, press(y ~ .))
  expect_equal(summary$baselines$mean$rmse, press(y ~ 1))
  expect_equal(glance(fit)$prediction.error, summary$error$rmse)
  figures <- signif(c(summary$error$rmse, summary$error$upper, press(y ~ .), press(y ~ 1)), 3)
  text <- capture_output(print(summary))
  expect_match(text, paste(c(figures, "All checks passed", signif(sigma(fit), 4)), collapse = ".*"))
  expect_no_match(text, "reliable|Rank|influential")

  details <- capture_output(print(summary, details = TRUE))
  expected <- c(
    paste(fit$size, "hidden units"), sprintf("%.1f effective", fit$edf),
    paste("Leave-one-out RMSE:", signif(virtual_loo(fit)$rmse, 4)),
    "(full)", "Converged", "Most influential rows", "Best minimum of each size"
  )
  for (part in expected) {
    expect_match(details, part, fixed = TRUE)
  }
  expect_identical(rownames(summary$influential), names(sort(-cooks.distance(fit)))[1:3])
  expect_identical(summary$sizes$size[summary$sizes$chosen], fit$size)
})

test_that("each check fails where it should, and says what to do", {
  data <- wave_data()
  failing <- suppressWarnings(seeded(list(
    convergence = levnet(y ~ x, data, size = 3, control = list(max_iterations = 2)),
    rank = levnls(y ~ a * b * sin(x), data, list(a = 1, b = 1)),
    bounds = levnls(y ~ a * sin(x), data, list(a = 0.5), upper = 0.9),
    leverage = levnet(y ~ x + I(x == 0), data, size = 0),
    columns = levnet(y ~ x + I(2 * x), data, size = 0),
    size = levnet(accel ~ times, MASS::mcycle, size = 0:2),
    error = levnet(y ~ x + z, data, size = 6, decay = 1e-3, select = "rss"),
    gain = levnet(z ~ g, data, size = 0),
    gain = levnls(dist ~ a * log(speed), cars, list(a = 1)),
    dispersion = levnet(breaks ~ wool, warpbreaks, size = 0, family = poisson())
  )))
  advice <- c(
    "max_iterations", "Simplify", "Widen", "row 1\\.", "collinear: I\\(2", "larger `size`",
    "cross_validate", "other inputs", "linear model predicts", "negbin"
  )
  for (k in seq_along(failing)) {
    summary <- summary(failing[[k]])
    expect_match(summary$checks[[names(failing)[k]]], advice[k])
    expect_no_match(capture_output(print(summary)), "All checks passed")
  }
})
