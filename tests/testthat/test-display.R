test_that("a linear fit prints like lm, with the diagnostics added", {
  fit <- levnet(mpg ~ wt + hp, mtcars, size = 0)
  withr::local_options(show.signif.stars = FALSE)
  hide_count <- function(lines) sub("after [0-9]+ iterations", "after <n> iterations", lines)
  expect_snapshot(fit)
  expect_snapshot(summary(fit), transform = hide_count)
  expect_snapshot(check_rank(fit))
  expect_snapshot(virtual_loo(fit))
})

test_that("a network's summary has its size, errors, rank, rows, convergence and rivals", {
  fit <- seeded(levnet(accel ~ times, MASS::mcycle))
  summary <- summary(fit)
  text <- capture_output(print(summary))
  expected <- c(
    paste(fit$size, "hidden units"), sprintf("%.1f effective", fit$edf),
    paste("Residual standard error:", signif(sigma(fit), 4)),
    paste("Leave-one-out RMSE:", signif(virtual_loo(fit)$rmse, 4)),
    "(full)", "Converged", "Most influential rows", "Best minimum of each size"
  )
  for (part in expected) {
    expect_match(text, part, fixed = TRUE)
  }
  expect_identical(rownames(summary$influential), names(sort(-cooks.distance(fit)))[1:3])
  expect_identical(summary$sizes$size[summary$sizes$chosen], fit$size)
  expect_no_match(text, "largest that was allowed")
})

test_that("the summary says when the size is the largest allowed", {
  fit <- seeded(levnet(accel ~ times, MASS::mcycle, size = 0:2))
  expect_output(print(summary(fit)), "largest that was allowed")
})
