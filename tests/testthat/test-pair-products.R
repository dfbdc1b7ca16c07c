# Networks of many units or classes form Z'Z from products of pairs, and are scored from it.

# The numbers of rows fall on both sides of the edges of blocks, groups and slabs.
paired_shapes <- list(
  list(n = 200, inputs = 6, size = 7, classes = 0),
  list(n = 389, inputs = 5, size = 6, classes = 0, skip = TRUE),
  list(n = 410, inputs = 6, size = c(6, 5), classes = 0, skip = TRUE),
  list(n = 8200, inputs = 5, size = 6, classes = 0),
  list(n = 300, inputs = 6, size = 6, classes = 2),
  list(n = 129, inputs = 3, size = 0, classes = 9),
  list(n = 391, inputs = 2, size = 1, classes = 3),
  list(n = 150, inputs = 3, size = 5, classes = 6, skip = TRUE),
  list(n = 101, inputs = 2, size = c(3, 5), classes = 4, skip = TRUE)
)

# A weighted problem, and a point that is no minimum of it.
paired_point <- function(shape) {
  x <- matrix(rnorm(shape$n * shape$inputs), shape$n)
  y <- sin(2 * x[, 1]) + x[, 2] + rnorm(shape$n)
  y <- if (shape$classes > 0) cut(rank(y), shape$classes) else y
  weights <- runif(shape$n, 0.5, 2)
  fit <- suppressWarnings(levnet(
    y ~ x,
    weights = weights, size = if (length(shape$size) > 1) list(shape$size) else shape$size,
    skip = isTRUE(shape$skip), decay = 1, n_starts = 1, control = list(max_iterations = 1)
  ))
  point <- fit_minimum(fit)
  point$theta <- rnorm(length(point$theta), sd = 0.4)
  point
}

descend_from <- function(point, iterations, predictor = point$predictor) {
  point$problem$solver$max_iterations <- iterations
  penalty <- fixed_penalty(rep(1, length(point$theta)))
  engine_descend(point$problem, predictor, cbind(point$theta), list(penalty))
}

# Each row's Jacobian `j`, information `w` and score `s`, all of its outputs.
row_derivatives <- function(point, theta) {
  part <- point$problem$training
  outputs <- cbind(engine_predict(point$predictor, part$x, theta))
  jacobians <- lapply(seq_len(ncol(outputs)), function(k) {
    engine_jacobian(point$predictor, part$x, theta, (col(outputs) == k) + 0)
  })
  means <- exp(outputs) / (1 + rowSums(exp(outputs)))
  y <- cbind(part$y)
  lapply(seq_len(nrow(outputs)), function(i) {
    m <- means[i, ]
    list(
      outputs = outputs[i, ], j = do.call(rbind, lapply(jacobians, function(z) z[i, ])),
      w = part$weights[i] * (diag(m, length(m)) - outer(m, m)), s = part$weights[i] * (y[i, -1] - m)
    )
  })
}

for (kernel in supported_kernels()) {
  test_that(paste("pair products take the steps, and give the scores, of Z itself:", kernel), {
    withr::local_options(levnet.kernel = kernel)
    set.seed(1)
    for (shape in paired_shapes) {
      point <- paired_point(shape)
      # Bounds send the core the long way, through the blocks of Z and their QR.
      limits <- rep(1e6, length(point$theta))
      bounded <- replace(point$predictor, "box", list(list(lower = -limits, upper = limits)))
      if (shape$size[1] > 0) {
        # The first step is in double precision, and the next in single.
        expect_same(descend_from(point, 1L)$theta, descend_from(point, 1L, bounded)$theta, 1e-10)
      }
      short <- descend_from(point, 3L)
      long <- descend_from(point, 3L, bounded)
      for (field in c("theta", "loss", "edf", "log_determinant", "loo_rmse", "max_leverage")) {
        expect_same(short[[field]], long[[field]], 1e-4, label = field)
      }
    }
  })

  test_that(paste("the tangent of several classes is that of R's algebra:", kernel), {
    withr::local_options(levnet.kernel = kernel)
    set.seed(2)
    for (shape in Filter(function(shape) shape$classes > 2, paired_shapes)) {
      point <- paired_point(shape)
      end <- descend_from(point, 20L)
      minimum <- list(predictor = point$predictor, theta = end$theta[[1]], decays = end$decays[[1]])
      rows <- row_derivatives(point, minimum$theta)
      informations <- lapply(rows, function(row) crossprod(row$j, row$w %*% row$j))
      a <- Reduce(`+`, informations, diag(length(minimum$theta)))
      inverse <- solve(a)
      leverages <- vapply(informations, function(own) sum(inverse * own), 0)
      expect_same(end$log_determinant, c(determinant(a)$modulus), 1e-11)
      expect_same(end$edf, sum(leverages), 1e-10)

      tangent <- engine_tangent(point$problem, minimum)
      expect_same(tangent$leverages, leverages, 1e-10)
      withdrawn <- mapply(function(row, own) {
        row$outputs - row$j %*% solve(a - own, crossprod(row$j, row$s))
      }, rows, informations)
      expect_same(engine_withdrawn_outputs(point$problem, minimum, tangent), t(withdrawn), 1e-10)
    }
  })
}

test_that("classes with nearly dependent inputs reach the minimum of independent ones", {
  set.seed(3)
  data <- data.frame(u = rnorm(300), v = rnorm(300))
  data$y <- cut(rank(data$u + data$v + rlogis(300)), 5)
  apart <- levnet(y ~ u + v, data, size = 0)
  close <- levnet(y ~ u + I(u + 1e-6 * v), data, size = 0)
  expect_same(fitted(close), fitted(apart), 1e-7)
  expect_same(hatvalues(close), hatvalues(apart), 1e-7)
})

test_that("a committee of many classes takes no network that is too small for them", {
  set.seed(4)
  x <- matrix(rnorm(3000), 500)
  odds <- exp(x %*% matrix(rnorm(90), 6))
  y <- factor(apply(odds, 1, function(row) sample.int(15, 1, prob = row)))
  fit <- levnet(y ~ x, size = c(0, 3), n_starts = 2, control = list(refits = 0))
  expect_identical(committee(fit)$size, 0L)
})
