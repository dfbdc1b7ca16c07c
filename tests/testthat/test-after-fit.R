# select_inputs(), propagate(), the robust optimum and the check in service.

sensors <- seeded(local({
  data <- as.data.frame(matrix(runif(1200, -1, 1), 150))
  data$copy <- data$V1 + rnorm(150, 0, 0.02)
  transform(data, y = V1 + 2 * V2 * V3 + rnorm(150, 0, 0.1))
}))

test_that("inputs that only interact are kept, with one of two copies", {
  fit <- levnet(y ~ ., sensors, size = 0, degree = 2)
  chosen <- select_inputs(fit)
  expect_setequal(sub("copy", "V1", chosen$inputs), c("V1", "V2", "V3"))
  expect_length(chosen$inputs, 3)
  expect_equal(coef(eval(getCall(chosen$fit))), coef(chosen$fit))
  expect_gte(prediction_error(chosen$fit)$rmse, prediction_error(update(chosen$fit))$rmse)
  expect_length(predict(chosen$fit, sensors[chosen$inputs]), 150)
  kept <- select_inputs(fit, c("copy", "V8"))$inputs
  expect_identical(c("copy", "V8", "V2", "V3", "V1") %in% kept, c(TRUE, TRUE, TRUE, TRUE, FALSE))
  expect_match(
    gsub("\n", " ", autoplot(fit, "importance")$labels$caption), "copy and V1|V1 and copy"
  )
  expect_no_error(ggplot2::ggplot_build(autoplot(chosen)))
  expect_error(select_inputs(fit, "V99"), class = "levnet_error_argument")
})

test_that("inputs that only tell the lots apart are not kept", {
  data <- seeded(local({
    lot <- gl(15, 12)
    data <- data.frame(lot, x = runif(180), matrix(rnorm(60), 15)[lot, ])
    transform(data, y = x + rnorm(15)[lot] + rnorm(180, 0, 0.1))
  }))
  expect_identical(select_inputs(levnet(y ~ ., data, size = 0, groups = ~lot))$inputs, "x")
  blind <- levnet(y ~ . - lot, data, size = 0, groups = FALSE, serial = FALSE)
  expect_gt(length(select_inputs(blind)$inputs), 1)
})

test_that("a plane passes on scatter as the closed form says, and keeps its own error apart", {
  fit <- levnet(Volume ~ Girth + Height, trees, size = 0)
  at <- list(Girth = 13, Height = 76)
  found <- propagate(fit, at, list(Girth = 0.5, Height = 2), level = 0.9)
  parts <- unname(coef(fit)[-1] * c(0.5, 2))^2
  expect_equal(found$sd, sqrt(sum(parts)), tolerance = 2e-3)
  expect_equal(found$upper, predict(fit, at)[[1]] + qnorm(0.95) * found$sd, tolerance = 1e-3)
  expect_equal(found$shares$first, proportions(parts), tolerance = 5e-3)
  expect_equal(found$noise, sigma(fit))
  expect_no_error(ggplot2::ggplot_build(autoplot(found)))
  expect_error(propagate(fit, at, list(Girth = -1)), class = "levnet_error_argument")
})

test_that("Ishigami's function has its exact indices", {
  data <- seeded(as.data.frame(matrix(runif(9000, -pi, pi), 3000)))
  data$y <- sin(data$V1) * (1 + 0.1 * data$V3^4) + 7 * sin(data$V2)^2
  fit <- levnls(y ~ sin(V1) * (1 + b * V3^4) + a * sin(V2)^2, data, c(a = 6, b = 0.2))
  shares <- propagate(fit)$shares
  exact <- cbind(c(0.3139, 0.4424, 0), c(0.5576, 0.4424, 0.2437))
  expect_lt(max(abs(as.matrix(shares[order(shares$input), -1]) - exact)), 0.005)
})

test_that("under scatter a broad peak beats a higher, narrow one", {
  data <- data.frame(x = seq(0, 10, 0.05))
  data$y <- seeded(rnorm(201, 1.2 * exp(-(data$x - 2)^2 / 0.1) + exp(-(data$x - 7)^2 / 4), 0.01))
  fit <- levnls(y ~ a * exp(-(x - 2)^2 / 0.1) + b * exp(-(x - 7)^2 / 4), data)
  expect_equal(optimise_inputs(fit)$x[1], 2, tolerance = 0.01)
  robust <- optimise_inputs(fit, sd = c(x = 0.5))
  expect_equal(c(robust$x[1], robust$mean[1]), c(7, 1 / sqrt(1 + 0.25 / 2)), tolerance = 0.01)
})

test_that("a batch is measured against the stated error, and a faulty sensor is named", {
  fit <- levnet(y ~ V1 + V2 * V3 + copy, sensors[1:100, ], size = 0)
  batch <- sensors[101:150, ]
  sound <- prediction_error(fit, newdata = batch)
  limits <- predict(fit, batch, interval = "prediction", level = 0.9) |> suppressWarnings()
  expect_equal(sound$rmse, sqrt(mean((limits[, 1] - batch$y)^2)))
  expect_equal(sound$bias, mean(limits[, 1] - batch$y))
  expect_equal(sound$coverage, mean(batch$y > limits[, 2] & batch$y < limits[, 3]))
  expect_false(sound$drifted)
  expect_length(sound$changed, 0)
  biased <- prediction_error(fit, newdata = transform(batch, V2 = V2 + 0.6))
  expect_true(biased$drifted)
  expect_identical(tidy(biased)$changed, "V2")
  blind <- prediction_error(fit, newdata = transform(batch, y = NULL, V3 = 0.2))
  expect_identical(blind$drifted, NA)
  expect_output(print(blind), "V3 is stuck")
  expect_identical(prediction_error(fit, newdata = transform(batch, V3 = NA))$changed, "V3")
  expect_error(prediction_error(fit, newdata = transform(batch, y = Inf)), "is Inf")
  # Both copies move, and still agree.
  moved <- transform(batch, V1 = V1 + 0.6, copy = copy + 0.6, y = NA)
  expect_length(prediction_error(fit, newdata = moved)$changed, 0)
})

test_that("one new lot is no alarm, however its offset falls", {
  lots <- function(count, first) {
    lot <- rep(first + seq_len(count), each = 25)
    data <- data.frame(lot, x = runif(25 * count), batch = rnorm(count)[lot - first])
    transform(data, y = x + rnorm(count)[lot - first] + rnorm(25 * count, 0, 0.2))
  }
  alarms <- seeded(local({
    fit <- levnet(y ~ x + batch, lots(25, 0), size = 0, groups = ~lot)
    replicate(
      15, with(prediction_error(fit, newdata = lots(1, 99)), drifted || length(changed) > 0)
    )
  }))
  expect_lte(sum(alarms), 1)
})

test_that("the effects figure shows the commonest of many levels, and keeps its scale", {
  data <- seeded(data.frame(x = runif(200), g = factor(c(1:14, sample(15:20, 186, TRUE)))))
  data$y <- seeded(data$x + rnorm(200))
  figure <- autoplot(levnet(y ~ x + g, data, size = 0), "effects")
  expect_identical(sum(figure$data$discrete), 8L)
  expect_lt(diff(figure$coordinates$limits$y), diff(range(figure$data$lwr, figure$data$upr)))
})
