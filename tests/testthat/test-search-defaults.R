# What the default search gives a user. A search amplifies rounding, so the choice among minima is
# tried on pools made by hand.

problem_of <- function(n, ...) new_problem(levnet(y ~ ., teacher_data(n), size = 0, ...))
few_rows <- problem_of(100)

# Finished minima, each of which predicts the constant `level`. Its Ep is `error`, and its evidence
# is that of a model with an error of `by_evidence`.
hand_pool <- function(error, by_evidence = error, level = seq_along(error), problem = few_rows) {
  pool <- as.list(data.frame(
    loo_rmse = error, log_evidence = -count_rows(problem) * log(by_evidence), size = 1, second = 0,
    edf = 4, form = "plain", status = "ok"
  ))
  pool$theta <- lapply(level, function(level) c(level / problem$scaling$y_scale, numeric(4)))
  pool
}

best_of <- function(...) best_row(hand_pool(...), few_rows)
rivals_of <- function(..., problem = few_rows) {
  rival_rows(hand_pool(..., problem = problem), problem)
}
members_of <- function(...) committee_rows(hand_pool(...), few_rows, NULL)

test_that("the default sees past irrelevant inputs, which one shared decay cannot", {
  set.seed(1)
  data <- as.data.frame(matrix(rnorm(15 * 600), 600))
  truth <- tanh(3 * data$V1)
  data$y <- truth + rnorm(600, 0, 0.2)
  gap <- function(...) {
    fit <- levnet(y ~ ., data[1:100, ], size = 1, ...)
    mean((predict(fit, data) - truth)^2)
  }
  expect_lt(gap(), gap(decay = "evidence") / 2)
})

test_that("a linear model of separable classes is fitted again under a decay", {
  fit <- expect_no_warning(levnet(y ~ x, data.frame(x = 1:40, y = 1:40 > 20), size = 0))
  expect_gt(fit$decay, 0)
})

test_that("a tuned decay keeps the weights of separable classes moderate", {
  fit <- levnet(y ~ x, data.frame(x = 1:400, y = 1:400 > 200), size = 0, decay = "evidence")
  expect_lt(max(abs(predict(fit, type = "link"))), 100)
})

test_that("a minimum that Ep and the evidence both like beats the favourite of either", {
  expect_identical(best_of(c(0.8, 1.4, 1), by_evidence = c(1.4, 0.8, 1)), 3L)
})

test_that("select = \"loo\" takes the most even leverages among nearly the smallest Ep", {
  pool <- c(hand_pool(c(1, 1.01, 1.1)), list(mu = c(0.8, 0.9, 0.99)))
  expect_identical(best_row(pool, problem_of(100, select = "loo")), 2L)
})

test_that("a slightly worse minimum is a rival on few rows, and not on many", {
  expect_identical(rivals_of(c(1, 1.05, 2)), 1:2)
  expect_identical(rivals_of(c(1, 1.05, 2), problem = problem_of(5000)), 1L)
})

test_that("starts that end at one minimum count once", {
  expect_identical(members_of(c(1, 1.001, 1.002), level = c(0, 0.001, 0.2)), c(1L, 3L))
})

test_that("a linear truth of many classes gets no hidden units, since its plane has a decay too", {
  set.seed(1)
  x <- matrix(rnorm(1500), 300)
  odds <- exp(x %*% matrix(rnorm(60, sd = 0.6), 5))
  data <- data.frame(x, y = factor(apply(odds, 1, function(row) sample.int(12, 1, prob = row))))
  fit <- levnet(y ~ ., data)
  expect_identical(fit$size, 0L)
  planes <- subset(candidates(fit), size == 0 & degree == 1)
  expect_identical(planes$strategy, c("none", "evidence"))
  expect_gt(diff(planes$log_evidence), 20)
})

test_that("an exact fit ends the search", {
  data <- transform(teacher_data(30), y = 1 + x1 - x2)
  expect_identical(candidates(seeded(levnet(y ~ ., data)))$size, 0L)
})

test_that("a row that has a level to itself gets no network rejected", {
  set.seed(1)
  data <- data.frame(x = seq(-2, 2, length.out = 41), g = ifelse(1:41 == 21, "lone", "common"))
  data$y <- tanh(data$x) + rnorm(41, 0, 0.02)
  fit <- expect_no_warning(levnet(y ~ x + g, data, size = 0:1, decay = 0))
  expect_identical(fit$size, 1L)
  expect_same(hatvalues(fit)[21], 1)
})

test_that("runs on one circle leave room for a peak between it and the centre", {
  peak <- quote(exp(-((x1 - 0.3)^2 + (x2 + 0.2)^2) / 1.2))
  fit <- seeded(levnet(y ~ ., seeded(composite_runs(peak, 0.02))))
  halfway <- data.frame(x1 = c(0.7, 0, -0.7, 0), x2 = c(0, 0.7, 0, -0.7))
  n_covered <- function(...) {
    limits <- predict(fit, halfway, interval = "confidence", level = 0.99, ...)
    sum(abs(eval(peak, halfway) - limits[, "fit"]) < limits[, "upr"] - limits[, "fit"])
  }
  expect_gte(n_covered(), 3)
  expect_lte(n_covered(method = "delta"), 1)
})

test_that("most starts without a decay reach the lowest minimum", {
  # Three in four do, and one in three if they do not begin under a decay that fades.
  rss <- candidates(seeded(levnet(y ~ x, wave_data(), size = 2, decay = 0, n_starts = 200)))$rss
  expect_gt(mean(rss < 1.1 * min(rss)), 0.55)
})

test_that("the noise of precise rows is found, though a first fit misses them by far more", {
  set.seed(1)
  data <- data.frame(x = runif(200), g = c("precise", "rough"))
  data$y <- data$x + rnorm(200, 0, c(0.01, 10))
  fit <- levnet(y ~ x, data, size = 0, noise = ~g)
  expect_same(sigma(fit) / sqrt(weights(fit)[1:2]) / c(0.01, 10), c(1, 1), 0.3)
})

test_that("from 20,000 rows, only a few starts see them all", {
  expect_lte(nrow(candidates(seeded(levnet(y ~ ., teacher_data(20000), size = 2)))), 2)
})

test_that("a slow start of a formula may overtake the leader", {
  # From the left, a descent is soon caught by the sine. From the right it creeps down the slope.
  data <- data.frame(u = c(1, 0, 1), v = c(0, 1, 1))
  data$y <- exp(3) * data$u + sin(3) * data$v
  problem <- new_problem(levnls(y ~ exp(a) * u + sin(a) * v, data, start = list(a = 2)))
  plan <- formula_plan(problem, list(from = 0, to = 0), 1)
  search <- search_formula(problem, replace(plan, "starts", list(rbind(c(-20, 250)))), 2)
  expect_identical(search$members, 2L)
  expect_same(search$pool$theta[[2]], 3)
})

test_that("a range over many decades gets starts in each, and a narrow one is even", {
  box <- list(lower = c(-Inf, -Inf), upper = c(Inf, Inf))
  starts <- seeded(draw_parameters(600, list(from = c(1e-3, 1), to = c(1e3, 50)), box))
  expect_gt(min(table(cut(log10(starts[1, ]), -3:3))), 50)
  expect_equal(mean(starts[2, ]), 25.5, tolerance = 0.1)
})

test_that("with no start, a narrow peak far from 1 is found", {
  data <- data.frame(x = 5e5 + 0:60)
  data$y <- 3e7 * exp(-((data$x - 500020) / 4)^2) + 1e4 * sin(1:61)
  fit <- seeded(levnls(y ~ a * exp(-((x - m) / s)^2), data))
  expect_same(abs(coef(fit)[c("a", "m", "s")] - c(0, 5e5, 0)) / c(3e7, 20, 4), rep(1, 3), 0.01)
})

test_that("a start on the wrong wave is rescued", {
  data <- data.frame(t = seq(0, 10, 0.1))
  data$y <- 2 * sin(2.3 * data$t) + cos(1:101 * 2.5) / 10
  fit <- suppressMessages(levnls(y ~ a * sin(w * t), data, c(a = 1, w = 0.5)))
  expect_same(coef(fit), c(2, 2.3), 0.01)
})

test_that("on a small table with a long-tailed input, a plane is not lost to lucky curves", {
  skip_on_cran()
  ratios <- seeded(replicate(40, {
    data <- data.frame(a = rnorm(430), b = rlnorm(430), c = rnorm(430), d = rt(430, 3))
    truth <- with(data, a + 0.4 * b - 0.5 * c)
    data$y <- truth + rt(430, 5)
    fits <- list(suppressWarnings(levnet(y ~ ., data[1:30, ])), lm(y ~ ., data[1:30, ]))
    errors <- vapply(fits, function(fit) mean((data$y - predict(fit, data))[-(1:30)]^2), 0)
    sqrt(errors[1] / errors[2])
  }))
  expect_lt(mean(ratios), 1.1)
})

test_that("a small design with little noise gets lm()'s surface, near enough", {
  runs <- seeded(composite_runs(quote(x1 - 2 * x1^2 - x2^2 + x1 * x2 + x2), 0.05))
  fit <- seeded(levnet(y ~ ., runs))
  expect_same(coef(fit), coef(surface_lm(runs)), 0.005)
  expect_gte(df.residual(fit), 3)
})

test_that("with many rows one network may have two layers, and with few it has one", {
  skip_on_cran()
  data <- seeded(data.frame(a = runif(600, -2, 2), b = runif(600, -2, 2)))
  data$y <- tanh(data$a * data$b) + seeded(rnorm(600, 0, 0.3), 2)
  deepest <- function(rows) max(candidates(seeded(levnet(y ~ ., data[rows, ])))$second)
  expect_gt(deepest(1:600), 0)
  expect_identical(deepest(1:200), 0L)
})
