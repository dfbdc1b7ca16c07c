test_that("the chosen minimum is stationary, however loose the tolerance", {
  control <- levnet_control(tolerance = 0.1)
  fit <- seeded(levnet(y ~ ., teacher_data(), size = 2, decay = 0, control = control))
  expect_true(fit$converged)
  expect_identical(fit$stop_reason, "stationary")
  expect_lt(relative_gradient(fit), 1e-10)
})

test_that("a least-squares network is the one that nls finds", {
  data <- teacher_data()
  fit <- seeded(levnet(y ~ ., data, size = 2, decay = 0))
  reference <- nls(
    y ~ network_by_hand(theta, cbind(x1, x2), 2), data,
    start = list(theta = unname(coef(fit)) * 1.02), control = list(tol = 1e-7)
  )
  expect_same(coef(fit), coef(reference), 1e-6)
  expect_same(vcov(fit), vcov(reference), 1e-5)
})

test_that("the thread count changes no bit of the result", {
  fits <- lapply(1:2, function(threads) {
    fit <- seeded(levnet(accel ~ times, MASS::mcycle, control = list(threads = threads)))
    list(coef(fit), candidates(fit), hatvalues(fit))
  })
  expect_identical(fits[[2]], fits[[1]])
})

test_that("too few iterations give a warning with the stopping reason", {
  control <- levnet_control(max_iterations = 2)
  expect_caution(
    fit <- levnet(y ~ x, wave_data(), size = 3, control = control),
    "convergence", "limit of iterations"
  )
  expect_false(fit$converged)
  expect_true(all(candidates(fit)$iterations <= 2))
  expect_match(virtual_loo(fit)$reason, "not at a minimum")
})

test_that("noise-free data converge, with finite intervals", {
  for (data in list(teacher_data(noise = 0), wave_data(noise = 0)[c("x", "y")])) {
    expect_no_warning(fit <- seeded(levnet(y ~ ., data)))
    expect_true(fit$converged)
    expect_lt(sigma(fit), 1e-3)
    expect_true(all(is.finite(predict(fit, interval = "prediction"))))
  }
  line <- levnet(y ~ x, data.frame(x = 1:20, y = 3 + 2 * (1:20)))
  expect_same(coef(line), c(3, 2))
})

test_that("a start that overflows is counted, and the fit goes on", {
  data <- wave_data()
  start <- c(0, 1e200, 0, 1)
  fit <- seeded(levnet(y ~ x, data, size = 1, start = start, n_starts = 4))
  expect_identical(candidates(fit)$status, c("failed", "ok", "ok", "ok"))
  expect_output(print(summary(fit), details = TRUE), "Best minimum")
  expect_refusal(use_candidate(fit, 1), "argument", "failed")
  expect_refusal(levnet(y ~ x, data, size = 1, start = start), "all_failed", "not finite")
})

test_that("the evidence settles at MacKay's fixed point", {
  data <- as.data.frame(scale(teacher_data(noise = 0.3)))
  fit <- seeded(levnet(y ~ ., data, size = 3, decay = "evidence"))
  weights <- coef(fit)[-1]
  expect_equal(fit$decay, sigma(fit)^2 * (fit$edf - 1) / sum(weights^2), tolerance = 0.01)
  gradient <- crossprod(jacobian_matrix(fit), residuals(fit))
  expect_lt(max(abs(gradient - fit$decay * c(0, weights))), 1e-9)
})

test_that("the evidence of a linear model is its marginal likelihood", {
  data <- as.data.frame(scale(mtcars[c("mpg", "wt", "hp", "qsec")]))
  fit <- levnet(mpg ~ ., data, size = 0, decay = 2)
  x <- model.matrix(fit)
  shape <- diag(nrow(x)) + tcrossprod(x) / 2
  variance <- sum(data$mpg * solve(shape, data$mpg)) / nrow(x)
  exact <- -(determinant(2 * pi * variance * shape)$modulus + nrow(x)) / 2
  expect_same(candidates(fit)$log_evidence, exact)
  expect_same(candidates(levnet(mpg ~ ., mtcars, size = 0))$log_evidence,
    logLik(lm(mpg ~ ., mtcars)) - 11 * log(32) / 2
  )
})

test_that("the best of 100 starts matches each NNbenchmark record", {
  problems <- reference_csv("nnbenchmark", "problems.csv")
  records <- reference_csv("nnbenchmark", "records.csv")
  for (i in which(problems$n <= 500)) {
    data <- reference_csv("nnbenchmark", paste0(problems$name[i], ".csv"))
    fit <- suppressWarnings(classes = "levnet_warning_convergence", seeded(
      levnet(y ~ ., data, size = problems$hidden[i], decay = 0, select = "rss", n_starts = 100)
    ))
    by_hand <- network_by_hand(coef(fit), data[names(data) != "y"], fit$size)
    # The records have four decimals.
    record <- max(records$best_rmse_no_ensemble[records$dataset == problems$name[i]], 5e-5)
    expect_lt(sqrt(mean((data$y - by_hand)^2)), 1.01 * record, label = problems$name[i])
  }
})

test_that("a plain start keeps the units that forward ridge regression keeps", {
  set.seed(1)
  data <- transform(teacher_data(n = 300), w = runif(300))
  for (skip in c(FALSE, TRUE)) {
    fit <- levnet(y ~ x1 + x2, data, size = 1, decay = 0.1, skip = skip, weights = w)
    problem <- new_problem(fit)
    part <- problem$training
    wide <- with_size(problem$predictor, 12L)
    units <- matrix(rnorm(36), 3)
    start <- engine_select_units(problem, wide, pack_networks(wide, units, 0, 1), 3L)

    ridge <- function(chosen) {
      x <- cbind(part$x[, seq_len(wide$n_direct)], tanh(part$x %*% units[, chosen]))
      products <- crossprod(x, part$weights * part$y)
      gram <- crossprod(x, part$weights * x) + diag(0.015 * sum(part$weights), ncol(x))
      list(weights = solve(gram, products), gain = sum(products * solve(gram, products)))
    }
    chosen <- NULL
    for (step in 1:3) {
      left <- setdiff(1:12, chosen)
      chosen <- c(chosen, left[which.max(sapply(left, function(j) ridge(c(chosen, j))$gain))])
    }
    weights <- ridge(chosen)$weights
    expect_same(
      c(start),
      c(head(weights, -3), rbind(tail(c(weights), 3), units[, chosen]))
    )
  }
})

test_that("the decay that helps a plain start leaves no trace", {
  data <- teacher_data()
  for (limit in c(3, 1000)) {
    fit <- suppressWarnings(classes = "levnet_warning_convergence", seeded(
      levnet(y ~ ., data, size = 2, decay = 0, control = list(max_iterations = limit))
    ))
    table <- candidates(fit)
    expect_true(all(table$decay == 0))
    expect_same(table$edf[table$status == "ok"], rep(9, sum(table$status == "ok")))
  }
  expect_lt(relative_gradient(fit), 1e-8)
})

test_that("starts that are behind in a race end sooner, whatever the threads", {
  set.seed(1)
  point <- fit_minimum(suppressWarnings(
    levnet(y ~ x, sinc_data(), size = 4, decay = 0, select = "rss", n_starts = 1)
  ))
  starts <- draw_starts(point$problem, point$predictor, 40)
  descend <- function(problem, threads) {
    problem$control$threads <- threads
    engine_descend(problem, point$predictor, starts, list(fixed_penalty(0 * point$theta)))
  }
  raced <- descend(point$problem, 1L)
  expect_identical(descend(point$problem, 2L), raced)
  point$problem$solver$racing <- FALSE
  whole <- descend(point$problem, 1L)
  expect_identical(raced$theta[1:8], whole$theta[1:8])
  expect_lt(sum(raced$iterations[-(1:8)]), 0.8 * sum(whole$iterations[-(1:8)]))
  cut_short <- raced$iterations < whole$iterations
  expect_gt(min(raced$loss[cut_short]), min(raced$loss[!cut_short]))
})

test_that("a descent on very many rows, which lends its cache to each trial, takes the same path", {
  distinct <- transform(data.frame(x = seq(-2, 2, length.out = 132)), y = sin(4 * x))
  loss_of <- function(data) {
    problem <- new_problem(levnet(y ~ x, data, size = 0, control = list(scale = FALSE)))
    problem$solver$max_iterations <- 12L
    network <- with_size(problem$predictor, 32L)
    start <- cbind(sin(seq_len(count_parameters(network))^2))
    penalty <- fixed_penalty(rep(1e-5 * nrow(data), nrow(start)))
    engine_descend(problem, network, start, list(penalty))$loss / nrow(data)
  }
  expect_equal(loss_of(distinct[rep(1:132, 1000), ]), loss_of(distinct), tolerance = 0.01)
})
