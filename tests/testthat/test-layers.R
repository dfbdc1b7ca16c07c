# From the documented names of the coefficients, for the output whose names start with `class`.
two_layers_by_hand <- function(theta, x, layers, class = "") {
  x <- cbind(`(Intercept)` = 1, as.matrix(x))
  layer <- function(units, sources) {
    values <- sapply(units, function(unit) sources %*% theta[paste0(unit, ":", colnames(sources))])
    cbind(`(Intercept)` = 1, tanh(values))
  }
  second <- layer(paste0("g", seq_len(layers[2])), layer(paste0("h", seq_len(layers[1])), x))
  terms <- cbind(second, x[, intersect(colnames(x)[-1], names(theta)), drop = FALSE])
  unname(drop(terms %*% theta[paste0(class, colnames(terms))]))
}

# A bump, which one layer needs many units to make.
bump_data <- function(n, noise = 0.05, seed = 1) {
  withr::with_seed(seed, {
    x <- scale(cbind(a = runif(n), b = runif(n), c = runif(n)))
    data.frame(x, y = drop(scale(exp(-rowSums(x^2)) + rnorm(n, 0, noise))))
  })
}

for (kernel in supported_kernels()) {
  test_that(paste("two layers have the values and derivatives of their formula:", kernel), {
    withr::local_options(levnet.kernel = kernel)
    for (case in list(list(37, c(3L, 2L), FALSE), list(141, c(2L, 5L), TRUE))) {
      data <- bump_data(case[[1]])
      layers <- case[[2]]
      fit <- seeded(levnet(y ~ ., data, list(layers), 0.02, skip = case[[3]], n_starts = 2))
      expect_identical(fit$layers, layers)
      expect_identical(fit$size, layers[1])
      by_hand <- function(theta) two_layers_by_hand(theta, data[1:3], layers)
      theta <- coef(fit)
      z <- jacobian_matrix(fit)
      expect_same(fitted(fit), by_hand(theta), 1e-12)
      expect_same(z, finite_jacobian(by_hand, theta), 1e-7)
      expect_lt(max(abs(crossprod(z, residuals(fit)) - 0.02 * theta)), 1e-8)
      a <- crossprod(z) + diag(0.02, length(theta))
      expect_same(hatvalues(fit), rowSums(z %*% solve(a) * z))

      slope <- function(theta) -crossprod(finite_jacobian(by_hand, theta), data$y - by_hand(theta))
      hessian <- finite_jacobian(slope, theta, 1e-4) + diag(0.02, length(theta))
      minimum <- fit_minimum(fit)
      expect_same(
        engine_curved_leverages(minimum$problem, minimum), rowSums(z %*% solve(hessian) * z), 1e-3
      )
    }
  })

  test_that(paste("a step of two layers bends as that of the same function does:", kernel), {
    withr::local_options(levnet.kernel = kernel)
    data <- bump_data(45)
    fit <- levnet(y ~ ., data, size = 0, skip = TRUE)
    problem <- new_problem(fit)
    network <- with_size(fit$predictor, 3:2)
    x <- problem$training$x
    objective <- core_objective(problem, network, problem$training)
    written <- replace(objective, "predictor", list(list(
      kind = "function", values = function(theta) engine_predict(network, x, theta),
      jacobian = function(theta) engine_jacobian(network, x, theta)
    )))
    start <- seeded(cbind(rnorm(count_parameters(network), 0, 0.5)))
    step <- function(objective) {
      solver <- replace(problem$solver, "max_iterations", 1L)
      penalty <- list(fixed_penalty(rep(0.1, length(start))))
      cpp_descend(objective, start, penalty, solver, NULL, FALSE, runtime())$theta[[1]] - start
    }
    expect_same(step(objective), step(written), 0.005)
  })
}

test_that("two layers serve classes, in the data's units", {
  fit <- seeded(levnet(Species ~ ., iris, size = list(3:2), decay = 0.1, n_starts = 2))
  odds <- sapply(c("versicolor:", "virginica:"), function(class) {
    exp(two_layers_by_hand(coef(fit), iris[1:4], 3:2, class))
  })
  expect_same(fitted(fit), cbind(1, odds) / (1 + rowSums(odds)))
  # Newton's method needs the right curvature to end so soon.
  expect_identical(fit$stop_reason, "stationary")
  expect_lt(fit$iterations, 100)
  expect_exported(fit, iris[c(1, 60, 120), ])
})

test_that("each element of a list of sizes is a candidate", {
  data <- bump_data(80)
  fit <- seeded(levnet(y ~ ., data, size = list(c(4, 2), 0, 4, c(4, 2)), n_starts = 3))
  tried <- unique(candidates(fit)[c("size", "second")])
  expect_same(tried, data.frame(size = c(0, 4, 4), second = c(0, 0, 2)))
  expect_same(summary(fit)$sizes$starts, c(1, 3, 3))
  expect_identical(use_candidate(fit, 1)$layers, 0L)
  expect_draws(autoplot(fit, "selection"))

  group <- committee(fit, n = 6)
  expect_setequal(lengths(group$layers), 1:2)
  expect_identical(vapply(group$layers, `[`, 0L, 1), group$size)
  expect_exported(group, data[1:5, ])
  expect_identical(
    coef(seeded(levnet(y ~ ., data, size = list(2, 1)))), coef(seeded(levnet(y ~ ., data, 1:2)))
  )
})

test_that("a scheme tells two layers from the first of them alone", {
  fit <- seeded(levnet(y ~ ., bump_data(90), list(4, c(4, 2)), select = k_fold(3), n_starts = 3))
  expect_identical(fit$resampling$second, c(0L, 2L))
  expect_identical(sum(fit$layers), 4L + fit$resampling$second[which.min(fit$resampling$risk)])
})

test_that("the coefficients of two layers start a fit, and say what its layers are", {
  data <- bump_data(60)
  fit <- seeded(levnet(y ~ ., data, size = list(3:2), decay = 0.05, n_starts = 2))
  for (size in list(NULL, fit$size, list(fit$layers))) {
    expect_same(coef(levnet(y ~ ., data, size, 0.05, start = coef(fit))), coef(fit), 1e-6)
  }
  expect_refusal(levnet(y ~ ., data, size = 2, start = coef(fit)), "argument", "size 2 has")
  expect_output(print(anova(seeded(update(fit, size = 3)), fit)), "size 3 [+] 2.*does not hold")
  edges <- drawn(autoplot(fit, "network"), "GeomSegment")
  expect_identical(nrow(edges), length(coef(fit)) - 1L)
})

test_that("layers that make no network are refused", {
  for (size in list(list(), list(1:3), list(c(0, 2)), list(c(2, 0)), list("2"), list(c(2, NA)))) {
    expect_refusal(levnet(dist ~ speed, cars, size = size), "argument", "size")
  }
  expect_refusal(levnet(dist ~ speed, cars, list(2:3), smoothness = 1), "argument", "one hidden")
  expect_refusal(levnet(dist ~ speed, cars, list(c(1e5, 1e5))), "too_large", "list")
})

test_that("the default search tries two layers where one has paid, and a committee gains by them", {
  data <- bump_data(400)
  fit <- seeded(levnet(y ~ ., data[1:120, ], control = list(refits = 0)))
  expect_true(any(lengths(committee(fit)$layers) == 2))
  shallow <- seeded(update(fit, size = 0:10, degree = 1))
  error <- function(fit) mean((suppressWarnings(predict(committee(fit), data)) - data$y)[-1:-120]^2)
  expect_lt(error(fit), error(shallow))

  is_deepened <- function(...) any(candidates(seeded(levnet(..., n_starts = 2)))$second > 0)
  expect_false(is_deepened(y ~ ., data[1:40, ]))
  expect_false(is_deepened(y ~ ., data[1:80, ], decay = "evidence"))
  expect_false(is_deepened(y ~ ., transform(data[1:80, ], y = a + seeded(rnorm(80)))))
})
