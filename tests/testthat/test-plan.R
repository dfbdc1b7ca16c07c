# plan_runs(), against designs that are known to be optimal.

plan <- function(...) suppressMessages(seeded(plan_runs(...)))
square <- list(a = c(-1, 1), b = c(-1, 1))

test_that("the classical designs are found", {
  factorial <- plan(c(square, list(d = c(-1, 1))), 8, "linear")
  expect_equal(unname(crossprod(model.matrix(~ a * b * d, factorial))), 8 * diag(8))
  expect_equal(c(table(plan(square, 9))), rep(1, 9))
  blends <- plan(list(a = c(0, 1), b = c(0, 1), d = c(0, 1)), 6, constraint = ~ a + b + d == 1)
  expect_setequal(
    do.call(paste, 2 * blends), c("2 0 0", "0 2 0", "0 0 2", "1 1 0", "1 0 1", "0 1 1")
  )
  rates <- plan(list(x = c(0, 1000)), 2, y ~ top * x / (half + x), c(top = 1, half = 0.3))
  expect_equal(sort(rates$x), c(0.3, 1000), tolerance = 1e-5)
})

test_that("blocks are orthogonal to the inputs, and values keep their kind", {
  runs <- plan(list(a = c(0, 2), k = 1:5, g = c("p", "q")), 8, "linear", blocks = 2)
  expect_identical(runs$block, gl(2, 4))
  expect_type(runs$k, "integer")
  expect_equal(c(cor(model.matrix(~ a + k + g, runs)[, -1], as.integer(runs$block))), numeric(3))
})

test_that("a filling plan obeys its constraint, and leaves no large gap along an input", {
  runs <- plan(square, 30, "space", constraint = ~ a + b <= 1)
  expect_true(all(runs$a + runs$b <= 1))
  expect_lt(max(diff(sort(runs$a)), diff(sort(runs$b))), 0.2)
  # Random runs would be 0.18 from their nearest neighbour.
  expect_gt(mean(apply(as.matrix(dist(runs)) + diag(30), 1, min)), 0.24)
  expect_no_error(ggplot2::ggplot_build(autoplot(runs)))
})

test_that("a plan may have no range, or only one parameter", {
  levels <- list(g = c("p", "q"), h = c("u", "v", "w"), k = 1:2)
  expect_equal(c(table(plan(levels, 12, ~ g * h * k))), rep(1, 12))
  for (model in c("linear", "quadratic", "space")) {
    expect_equal(c(table(plan(levels, 12, model, blocks = 2)$h)), c(u = 4, v = 4, w = 4))
  }
  expect_equal(plan(list(t = c(0, 10)), 2, y ~ exp(-k * t), c(k = 0.5))$t, c(2, 2))
})

test_that("a constraint may leave only a corner of the ranges", {
  parts <- list(a = c(0, 1), b = c(0, 1))
  runs <- plan(parts, 6, constraint = ~ a + b <= 0.04)
  expect_setequal(
    do.call(paste, round(50 * runs, 1)), c("0 0", "1 0", "2 0", "0 1", "0 2", "1 1")
  )
  # Half of that triangle has a + b under 0.04 / sqrt(2).
  filled <- plan(parts, 30, "space", constraint = ~ a + b <= 0.04)
  expect_equal(median(filled$a + filled$b) / 0.04, sqrt(0.5), tolerance = 0.15)
})

test_that("rounding does not spoil a plan for a steep model", {
  peak <- plan(list(x = c(0, 1)), 3, y ~ h * exp(-((x - m) / w)^2), c(h = 1, m = 0.503, w = 0.004))
  # At 0 and +-u widths the determinant goes as u^3 exp(-2 u^2).
  expect_equal(sort(peak$x - 0.503) / 0.004, c(-1, 0, 1) * sqrt(3) / 2, tolerance = 0.06)
  expect_message(
    runs <- seeded(plan_runs(list(x = c(0, 10)), 2, y ~ a + b * log(x), c(a = 1, b = 1))),
    "not finite"
  )
  expect_gt(min(runs$x), 0)
})

test_that("a plan says what it cannot do", {
  expect_error(plan_runs(list(g = c("p", "q")), 4, y ~ a[g], c(a = 1)), "needs 2")
  expect_error(plan_runs(square, 5), "at least 6 runs")
  expect_error(plan_runs(square, 6, blocks = 2), "at least 7 runs")
  expect_message(seeded(plan_runs(list(a = c(0, 1), k = 1:2), 8)), "k^2", fixed = TRUE)
  expect_message(seeded(plan_runs(square["a"], 6)), "checks")
  expect_length(unique(plan(square["a"], 6, checks = 2)$a), 5)
  expect_error(plan_runs(square, 9, constraint = ~ a + b > 3), class = "levnet_error_infeasible")
  expect_error(plan_runs(square, 9, ~ top * a), "start")
  expect_error(plan_runs(list(a = 1), 9), "inputs$a", fixed = TRUE)
})

campaign <- seeded(local({
  runs <- data.frame(x = runif(40), passes = sample(1:6, 40, TRUE), block = gl(2, 20))
  transform(
    runs, y = 3 * (block == 2) - 8 * (x - 0.6)^2 - (passes - 3.4)^2 / 3 + rnorm(40, 0, 0.02)
  )
}))
surface <- levnet(y ~ ., campaign, size = 0, degree = 2)

test_that("whole numbers stay whole, and a block is averaged over", {
  expect_message(best <- optimise_inputs(surface), "block")
  expect_identical(best$passes, 3L)
  expect_null(best$block)
  expect_equal(best$fit, 1.5 - 0.4^2 / 3, tolerance = 0.02)
  free <- optimise_inputs(surface, whole = FALSE, at = list(block = "1"))
  expect_equal(free$passes, 3.4, tolerance = 0.01)
  expect_type(seeded(suggest_points(surface, n = 3))$passes, "integer")
})

test_that("a held matrix stays one in the table of the best settings", {
  campaign$spectrum <- seeded(matrix(rnorm(80), 40))
  best <- suppressMessages(optimise_inputs(levnet(y ~ x + spectrum, campaign, size = 0)))
  expect_identical(generics::tidy(best)$spectrum, best$spectrum)
})

test_that("a run with no response is not proposed again", {
  candidates <- expand.grid(x = 0:10 / 10, passes = 1:6, block = "1")
  for (goal in list(NULL, "max")) {
    first <- suggest_points(surface, candidates, goal = goal)
    failed <- update(surface, data = rbind(campaign, cbind(first, y = NA)))
    expect_false(rownames(first) %in% rownames(suggest_points(failed, candidates, 3, goal)))
  }
})
