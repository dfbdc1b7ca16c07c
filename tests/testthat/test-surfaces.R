dome <- quote(80 + x1 + 0.5 * x2 - 1.4 * x1^2 - x2^2 + 0.25 * x1 * x2)
runs <- seeded(composite_runs(dome, 0.2))
settings <- expand.grid(x1 = c(-0.8, 0.1, 0.9), x2 = c(-0.7, 0.2, 0.6))

lattice_runs <- function() {
  x <- rbind(diag(3), (1 - diag(3)) / 2, 1 / 3, (diag(3) + 1 / 3) / 2, diag(3))
  data <- setNames(as.data.frame(x), c("a", "b", "c"))
  transform(data, y = 12 * a + 9 * b + 16 * c + 19 * a * b - 10 * b * c + sin(1:13) / 4)
}

test_that("size = 0 with degree = 2 is lm's response surface, in any units", {
  data <- transform(runs, x1 = 150 + 10 * x1, x2 = 3e-4 + 5e-5 * x2, block = gl(2, 7)[1:13])
  data$w <- rep_len(1:3, 13)
  fit <- levnet(y ~ x1 + x2 + block, data, weights = w, size = 0, degree = 2)
  reference <- lm(y ~ x1 + x2 + block + I(x1^2) + I(x2^2) + x1:x2, data, weights = w)
  expect_identical(fit$degree, 2L)
  expect_equal(coef(summary(fit)), coef(summary(reference)), tolerance = 1e-7)
  expect_same(model.matrix(fit), model.matrix(reference))
  expect_same(anova(fit), anova(reference), 1e-7)
  expect_same(hatvalues(fit), hatvalues(reference))
  expect_same(
    predict(fit, data, interval = "confidence"), predict(reference, data, interval = "confidence")
  )
})

test_that("a surface for counts is glm's", {
  data <- transform(runs, y = round(3 * (y - 74)))
  expect_same(
    coef(levnet(y ~ ., data, size = 0, degree = 2, family = poisson())),
    coef(glm(formula(surface_lm(data)), poisson, data)), 1e-6
  )
})

test_that("a term that the formula has, or that the runs cannot show, is not added", {
  expect_same(
    fitted(levnet(y ~ x1 * x2, runs, size = 0, degree = 2)), fitted(surface_lm(runs))
  )
  corners <- runs[c(1:4, 9:13), ]
  fit <- levnet(y ~ ., corners, size = 0, degree = 2)
  expect_equal(coef(fit), coef(surface_lm(corners)))
  expect_match(summary(fit)$notes, "cannot tell I(x2^2)", fixed = TRUE)
})

test_that("a surface with more terms than runs gets a decay", {
  data <- seeded(as.data.frame(matrix(runif(90, -1, 1), 18)))
  data$y <- data$V1 - data$V2^2 + sin(1:18) / 20
  fit <- levnet(y ~ ., data, size = 0, degree = 2)
  expect_length(coef(fit), 21)
  expect_gt(fit$decay, 0)
  expect_lt(fit$edf, 18)
})

test_that("units over a surface have the documented layout, and its derivatives", {
  fit <- seeded(levnet(y ~ ., runs, size = 1, degree = 2, decay = 0.1))
  terms <- model.matrix(surface_lm(runs))
  by_hand <- function(theta) {
    drop(terms %*% theta[1:6] + theta[7] * tanh(terms[, 1:3] %*% theta[8:10]))
  }
  expect_named(coef(fit), c(colnames(terms), "h1", "h1:(Intercept)", "h1:x1", "h1:x2"))
  expect_same(fitted(fit), by_hand(coef(fit)))
  expect_same(jacobian_matrix(fit), finite_jacobian(by_hand, coef(fit)), 1e-6)
})

test_that("the default finds a dome, and says so", {
  fit <- seeded(levnet(y ~ ., runs))
  error <- function(model) sqrt(mean((predict(model, settings) - eval(dome, settings))^2))
  expect_equal(c(fit$size, fit$degree), c(0, 2))
  expect_lt(error(fit), 1.2 * error(surface_lm(runs)))
  expect_lt(error(committee(fit)), 1.2 * error(surface_lm(runs)))
  expect_output(print(summary(fit)), "chose a quadratic surface")
})

test_that("the default keeps a plane where the truth is one", {
  fit <- seeded(levnet(y ~ ., seeded(composite_runs(quote(2 * x1 - x2), 0.3))))
  expect_equal(c(fit$size, fit$degree), c(0, 1))
})

test_that("the default finds a single peak, and can start again from it", {
  data <- seeded(data.frame(x1 = runif(35, -1, 1), x2 = runif(35, -1, 1), e = rnorm(35, 0, 0.03)))
  peak <- quote(exp(-3 * (x1^2 + x2^2)))
  data$y <- eval(peak, data) + data$e
  fit <- seeded(levnet(y ~ x1 + x2, data))
  theta <- coef(fit)
  terms <- model.matrix(surface_lm(data))
  expect_same(fitted(fit), theta[1] + theta[2] * tanh(terms %*% theta[3:8]))
  expect_lt(max(abs(predict(fit, settings) - eval(peak, settings))), 0.06)
  expect_same(fitted(seeded(update(fit, size = 1, start = theta))), fitted(fit), 0.02)
})

test_that("degree = 1, or a given size, tries no surface", {
  expect_setequal(candidates(seeded(levnet(y ~ ., runs, degree = 1)))$degree, 1)
  expect_setequal(candidates(seeded(levnet(y ~ ., runs, size = 0:1)))$degree, 1)
  expect_refusal(levnet(y ~ ., runs, degree = 3), "argument", "degree")
  expect_refusal(levnet(y ~ ., runs, degree = 2, smoothness = 1), "argument", "smoothness")
})

test_that("an input far from 0 loses no digits to its square", {
  far <- transform(runs, x1 = 1.7e9 + 10 * x1)
  fit <- levnet(y ~ ., far, size = 0, degree = 2)
  expect_same(fitted(fit), fitted(surface_lm(runs)), 1e-8)
})

test_that("a mixture is fitted without a warning, with or without its intercept", {
  data <- lattice_runs()
  scheffe <- lm(y ~ 0 + (a + b + c)^2, data)
  for (formula in c(y ~ a + b + c, y ~ 0 + a + b + c)) {
    fit <- expect_no_warning(seeded(levnet(formula, data)))
    expect_same(predict(fit, data), fitted(scheffe), 0.01)
    expect_match(summary(fit)$notes, "constant sum", all = FALSE)
  }
  asked <- levnet(y ~ 0 + a + b + c, data, size = 0, degree = 2)
  expect_same(na.omit(coef(asked)), coef(scheffe))
})

test_that("blocks shift a surface", {
  data <- transform(runs, day = rep(c("Mon", "Tue", "Mon", "Tue"), c(4, 4, 3, 2)))
  data$y <- data$y + 3 * (data$day == "Tue")
  fit <- seeded(levnet(y ~ ., data))
  shift <- predict(fit, cbind(settings, day = "Tue")) - predict(fit, cbind(settings, day = "Mon"))
  expect_same(shift, rep(3, 9), 0.1)
})

test_that("a surface that would go through every run is not chosen", {
  for (seed in 1:6) {
    runs <- seeded(data.frame(matrix(runif(50), 10)), seed)
    runs$y <- with(runs, (X1 - 0.5)^2 + X2 * X3 - X4^2 + X5 / 5)
    fit <- suppressWarnings(seeded(levnet(y ~ ., runs)))
    expect_gte(df.residual(fit), 3)
    expect_true(all(is.finite(suppressWarnings(predict(fit, runs, interval = "prediction")))))
  }
})
