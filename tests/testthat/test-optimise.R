dome_runs <- withr::with_seed(1, {
  runs <- expand.grid(a = seq(-1, 1, 0.5), b = seq(-1, 1, 0.5))
  transform(runs, y = 5 - (a - 0.3)^2 - 2 * (b + 0.2)^2 + a * b + rnorm(25, 0, 0.05))
})
dome <- levnet(y ~ a + b, dome_runs, size = 0, degree = 2)
dome_peer <- lm(y ~ a + b + I(a^2) + I(b^2) + a:b, dome_runs)
best_along <- function(rows) {
  optimize(function(t) predict(dome_peer, rows(t)), c(-1, 1), maximum = TRUE, tol = 1e-9)$maximum
}

test_that("the peak of a quadratic is its stationary point, whatever the seed", {
  k <- unname(coef(dome_peer))
  peak <- solve(rbind(c(2 * k[4], k[6]), c(k[6], 2 * k[5])), -k[2:3])
  withr::local_seed(3)
  state <- .Random.seed
  expect_no_message(best <- optimise_inputs(dome))
  expect_identical(.Random.seed, state)
  expect_named(best, c("a", "b", "fit", "lwr", "upr"))
  expect_equal(c(best$a, best$b), peak, tolerance = 1e-4)
  band <- predict(dome_peer, best[1:2], interval = "confidence")
  expect_equal(unlist(best[3:5]), band[1, ], tolerance = 0.01)
  expect_lte(best$lwr, band[, "lwr"] + 1e-9)
  expect_s3_class(ggplot2::ggplot_build(autoplot(best)), "ggplot_built")
})

test_that("held inputs, bounds and constraints are kept", {
  held <- optimise_inputs(dome, at = list(b = 0.5))
  expect_equal(held$a, best_along(function(t) data.frame(a = t, b = 0.5)), tolerance = 1e-4)
  expect_message(bounded <- optimise_inputs(dome, upper = c(a = 0)), "limit of a")
  expect_equal(bounded$b, best_along(function(t) data.frame(a = 0, b = t)), tolerance = 1e-4)
  ruled <- optimise_inputs(dome, constraint = ~ a + b <= -0.5 & a > -1)
  expect_true(ruled$a + ruled$b <= -0.5)
  expect_equal(ruled$b, best_along(function(t) data.frame(a = -0.5 - t, b = t)), tolerance = 1e-3)
  expect_error(optimise_inputs(dome, constraint = ~ a > 9), class = "levnet_error_infeasible")
})

test_that("a target is met, or the nearest is named", {
  expect_equal(optimise_inputs(dome, 4)$fit[1], 4, tolerance = 1e-4)
  expect_message(nearest <- optimise_inputs(dome, c(9, 10)), "cannot be met: the nearest is 4.9")
  expect_equal(nearest$fit, optimise_inputs(dome)$fit, tolerance = 1e-6)
  corners <- suppressMessages(optimise_inputs(dome, "min"))
  expect_equal(c(corners$a[1], corners$b[1]), c(-1, 1))
  expect_false(is.unsorted(corners$fit))
})

test_that("a mixture keeps its sum, and a factor is searched", {
  withr::local_seed(1)
  parts <- matrix(rexp(90), 30)
  runs <- data.frame(parts / rowSums(parts), g = gl(2, 15, labels = c("a", "b")))
  runs$y <- with(runs, 27 * X1 * X2 * X3 + (g == "b") + rnorm(30, 0, 0.02))
  fit <- levnls(y ~ k * X1 * X2 * X3 + shift[g], runs)
  best <- optimise_inputs(fit)
  expect_equal(c(best$X1[1], best$X2[1], best$X3[1]), rep(1 / 3, 3), tolerance = 1e-3)
  expect_identical(best$g[1], factor("b", c("a", "b")))
  expect_equal(rowSums(suggest_points(fit, n = 3)[c("X1", "X2", "X3")]), rep(1, 3))
})

test_that("the search stays among the data, where a corner of their box would be better", {
  fit <- levnet(mpg ~ wt + disp, mtcars, size = 0)
  expect_message(best <- optimise_inputs(levnet(qsec ~ wt + disp, mtcars, size = 0)), "rim")
  expect_true(in_domain(fit, best[1, ]))
  expect_false(in_domain(fit, data.frame(wt = max(mtcars$wt), disp = min(mtcars$disp))))
})

test_that("where the model is all noise, the interval allows for the choice", {
  withr::local_seed(1)
  runs <- data.frame(matrix(runif(120), 30), y = rnorm(30))
  best <- suppressMessages(optimise_inputs(levnet(y ~ ., runs, size = 0)))[1, ]
  plain <- predict(lm(y ~ ., runs), best[1:4], interval = "confidence")
  expect_gt(best$fit - best$lwr, 1.15 * (plain[, "fit"] - plain[, "lwr"]))
})

test_that("a batch for a goal goes near the peak, and does not pile up", {
  withr::local_seed(1)
  pool <- expand.grid(a = seq(-1, 1, 0.02), b = seq(-1, 1, 0.1))
  for (offered in list(pool, NULL)) {
    picks <- suggest_points(dome, offered, 4, "max")
    expect_true(all(predict(dome_peer, picks) > 4.8))
    expect_gt(min(dist(picks)), 0.08)
  }
  expect_true(all(predict(dome_peer, suggest_points(dome, pool, 2, "min")) < 1))
  team <- committee(levnet(y ~ a + b, dome_runs))
  expect_true(all(predict(dome_peer, suggest_points(team, pool, 2, "max")) > 4.7))
  expect_true(all(suggest_points(dome, n = 3, goal = "max", constraint = ~ a < 0)$a < 0))
})

test_that("a model that goes through every run still suggests some", {
  runs <- data.frame(a = c(0, 1, 0), b = c(0, 0, 1), y = 1:3)
  fit <- suppressWarnings(levnet(y ~ a + b, runs, size = 0))
  pool <- data.frame(a = c(0.1, 0.2), b = c(0.1, 0.9))
  expect_identical(suggest_points(fit, pool, 1, "max"), pool[2, ])
})

test_that("bad goals and settings are refused", {
  for (call in expression(
    optimise_inputs(dome, "best"), optimise_inputs(dome, 1:3), optimise_inputs(dome, list(z = 1)),
    optimise_inputs(dome, at = list(a = 0, b = 0)), optimise_inputs(dome, lower = c(z = 0)),
    optimise_inputs(dome, constraint = ~ a + b), optimise_inputs(dome, constraint = "a < 1"),
    suggest_points(dome, dome_runs, at = list(a = 0))
  )) {
    expect_error(eval(call), class = "levnet_error_argument")
  }
})
