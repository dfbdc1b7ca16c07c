test_that("two suggested points remove the uncertainty about where a step lies", {
  measure <- function(x) data.frame(x, y = 0.3 * x + tanh(2 * (x - 5)) + rnorm(length(x), 0, 0.05))
  fit_step <- function(data) seeded(levnet(y ~ x, data, size = 1, skip = TRUE, decay = 0))
  grid <- data.frame(x = seq(0, 10, 0.05))
  errors <- function(fit) predict(fit, grid, se.fit = TRUE, method = "delta")$se.fit / sigma(fit)
  for (seed in 1:5) {
    set.seed(seed)
    data <- measure(c(seq(0, 4, length.out = 20), seq(6, 10, length.out = 20)))
    before <- fit_step(data)
    expect_gt(max(errors(before)), 3)

    suggested <- suggest_points(before, grid, 2)
    expect_true(all(suggested$x > 4 & suggested$x < 6))
    data <- rbind(data, measure(suggested$x))
    after <- fit_step(data)
    expect_lt(max(errors(after)), max(errors(before)) / 3)
    # Where the first guess of the step was poor, a second round finishes the job.
    again <- fit_step(rbind(data, measure(suggest_points(after, grid, 2)$x)))
    expect_lt(max(errors(again)), 1.2)
  }
})

test_that("each point is the least certain one given the earlier picks", {
  set.seed(1)
  data <- data.frame(a = runif(12), b = runif(12), y = rnorm(12))
  pool <- data.frame(a = c(NA, runif(50)), b = runif(51), y = 0)
  picked <- suggest_points(levnet(y ~ a * b, data, size = 0), pool, 6)
  for (k in 1:6) {
    best <- which.max(predict(lm(y ~ a * b, data), pool, se.fit = TRUE)$se.fit)
    expect_identical(picked[k, ], pool[best, ])
    data <- rbind(data, pool[best, ])
    pool <- pool[-best, ]
  }
  expect_refusal(
    suggest_points(levnet(y ~ a, data, size = 0), pool[1:3, ], 3),
    "argument",
    "1 to 2"
  )
})
