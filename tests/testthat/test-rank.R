# The fit at given weights, with no step taken: saturated units have no gradient to follow.
fit_from <- function(start, data) {
  suppressWarnings(levnet(
    y ~ x, data,
    decay = 0, select = "rss", start = start, control = list(max_iterations = 1)
  ))
}

test_that("case 3: a well-conditioned fit passes every test", {
  fit <- seeded(levnet(y ~ ., teacher_data(), size = 2, decay = 0))
  rank <- check_rank(fit)
  expect_identical(rank$case, 3L)
  expect_true(rank$full_rank)
  expect_identical(rank$tests, c(bounds = TRUE, trace = TRUE, lower_bound = TRUE))
  expect_length(rank$undetermined, 0)
  expect_same(hatvalues(fit), rowSums(svd(jacobian_matrix(fit))$u^2))
  expect_output(print(rank), "Case 3")
})

test_that("case 1: a saturated unit has a zero singular value, and is named", {
  fit <- fit_from(c(0, 1, 3, -1, 0.1, 100, 1), wave_data())
  rank <- check_rank(fit)
  expect_identical(rank$case, 1L)
  expect_identical(rank$rank, 4L)
  expect_identical(min(rank$singular_values), 0)
  expect_setequal(rank$undetermined, c("(Intercept)", "h2", "h2:(Intercept)", "h2:x"))
  expect_equal(sum(hatvalues(fit)), 4)
  expect_output(print(rank), "Under-determined")
})

test_that("case 2: no singular value is zero, but the leverages fail the test", {
  data <- sinc_data()
  search <- seeded(levnet(y ~ x, data, size = 5, decay = 0, select = "rss", n_starts = 40)) |>
    suppressWarnings()
  ranks <- lapply(1:40, function(row) {
    check_rank(suppressWarnings(use_candidate(search, row)))
  })
  second <- Filter(function(rank) rank$case == 2, ranks)
  expect_gt(length(second), 0)
  for (rank in second) {
    expect_gt(min(rank$singular_values), 0)
    expect_gt(rank$condition, 1e8)
  }
  expect_true(any(vapply(second, function(rank) !rank$tests[["trace"]], NA)))
})

test_that("the lower bound applies only with a free constant and equal weights", {
  data <- wave_data()
  lower_bound <- function(...) check_rank(seeded(levnet(..., data = data)))$tests[["lower_bound"]]
  expect_true(lower_bound(y ~ x, size = 2))
  expect_identical(lower_bound(y ~ x, size = 2, decay = 1), NA)
  expect_identical(lower_bound(y ~ 0 + x, size = 0), NA)
  weighted <- levnet(y ~ x, data, size = 0, weights = z)
  expect_identical(check_rank(weighted)$tests[["lower_bound"]], NA)
})

test_that("a rank-deficient fit has no intervals, and says what to do", {
  fit <- fit_from(c(0, 1, 3, -1, 0.1, 100, 1), wave_data())
  expect_refusal(predict(fit, interval = "confidence"), "rank_deficient", "decay")
  expect_refusal(measurement_interval(fit), "rank_deficient")
  expect_length(predict(fit), 40)
  expect_output(print(summary(fit), details = TRUE), "4 of 7 \\(deficient\\)")
  expect_match(autoplot(fit)$labels$caption, "No intervals")
})

test_that("the Jacobian is in the data's units, on new data too", {
  data <- transform(teacher_data(), x1 = 5 + 3 * x1, y = 20 * y)
  fit <- seeded(levnet(y ~ ., data, size = 2, skip = TRUE))
  new <- data[1:7, ]
  expected <- finite_jacobian(theta = coef(fit), step = 1e-6, function(theta) {
    fit$coefficients <- theta
    predict(fit, new)
  })
  expect_same(jacobian_matrix(fit, new), expected, 1e-7)
  expect_identical(dimnames(jacobian_matrix(fit, new)), list(rownames(new), names(coef(fit))))
})

test_that("the columns that are kept are those that qr() keeps, at any scale and for few rows", {
  set.seed(1)
  for (trial in 1:60) {
    n <- sample(c(3, 8, 40, 300), 1)
    basis <- matrix(rnorm(n * 6), n)
    x <- cbind(basis, basis %*% matrix(rbinom(36, 1, 0.3), 6), 0)[, sample(13)]
    weights <- rexp(n)
    reference <- qr(x * sqrt(weights))
    scaled <- x * rep(10^runif(13, -100, 100), each = n)
    expect_identical(
      which(independent_columns(scaled, weights)), sort(reference$pivot[seq_len(reference$rank)])
    )
  }
})
