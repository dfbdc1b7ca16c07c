bent <- seeded(plant_log(250, saturating_step))
later <- seeded(plant_log(400, saturating_step), 2)
network <- seeded(levdyn(y ~ u, bent, lags = list(y = 1:2, u = 1), size = 2))

# The network's output after the responses `past`, latest first, from its coefficients alone.
step_by_hand <- function(theta, past, u) {
  network_by_hand(theta, cbind(past[1], past[2], u), 2, skip = TRUE)
}

run_by_hand <- function(theta, data, from = 3, to = nrow(data)) {
  y <- data$y
  for (t in from:to) y[t] <- step_by_hand(theta, y[t - 1:2], data$u[t - 1])
  y[from:to]
}

test_that("a linear model of one step is lm() on the lagged columns", {
  fit <- arx_fit(bent)
  reference <- lm(y ~ shifted(y, 1) + shifted(y, 2) + shifted(u, 1), bent, na.action = na.exclude)
  expect_named(coef(fit), c("(Intercept)", "y[t-1]", "y[t-2]", "u[t-1]"))
  for (method in c(coef, vcov, confint, fitted, residuals, sigma, nobs, deviance, df.residual)) {
    expect_same(method(fit), method(reference))
  }
  expect_same(hatvalues(fit)[-(1:2)], hatvalues(reference)[-(1:2)])
  expect_same(tidy(fit)$std.error, sqrt(diag(vcov(reference))))
})

test_that("a series is forecast as its autoregression does", {
  fit <- levdyn(lh ~ 1, lags = list(lh = 1:2), size = 0)
  reference <- ar.ols(lh, aic = FALSE, order.max = 2)
  expect_same(forecast(fit, 8)$fit, c(predict(reference, n.ahead = 8)$pred), 1e-6)
  expect_named(forecast(fit), c("step", "fit", "lwr", "upr"))
})

test_that("each horizon uses the responses that were known by then", {
  theta <- coef(network)
  expect_same(predict(network, later, Inf), c(NA, NA, run_by_hand(theta, later)))
  for (horizon in c(1, 4)) {
    by_hand <- vapply(10:30, function(t) run_by_hand(theta, later, t - horizon + 1, t)[horizon], 0)
    expect_same(predict(network, later, horizon)[10:30], by_hand)
  }
  hidden <- transform(later, y = replace(y, -(1:2), NA))
  expect_equal(predict(network, hidden), predict(network, later, Inf))
  coming <- later[1:6, "u", drop = FALSE]
  continued <- rbind(bent[c("u", "y")], cbind(coming, y = NA))
  expect_same(forecast(network, newdata = coming)$fit, run_by_hand(theta, continued, 251))
})

test_that("a run's leverages come from its exact Jacobian", {
  fit <- seeded(levdyn(y ~ u, bent[1:120, ], list(y = 1:2, u = 1), size = 2, decay = 0))
  expect_gt(fit$steps, 1)
  firsts <- seq(3, 120, min(fit$steps, 120))
  runs <- function(theta) {
    unlist(Map(run_by_hand, list(theta), list(bent), firsts, c(firsts[-1] - 1, 120)))
  }
  leverages <- hat(finite_jacobian(runs, coef(fit), 1e-6), intercept = FALSE)
  expect_same(hatvalues(fit)[-(1:2)], leverages, 1e-3)
})

test_that("the search finds a bend, and its free run nears the noise", {
  fit <- seeded(levdyn(y ~ u, bent))
  error <- function(model) {
    run <- suppressWarnings(predict(model, later, Inf), "levnet_warning_extrapolation")
    sqrt(mean((later$y - run)[-(1:20)]^2))
  }
  expect_gt(fit$size, 0)
  expect_lt(error(fit), 1.5 * 0.05)
  expect_lt(error(committee(fit)), 1.5 * 0.05)
  expect_gt(error(arx_fit(bent)), 3 * 0.05)
  expect_identical(sum(candidates(fit)$chosen), 1L)
  expect_output(print(committee(fit, 3)), "Committee of 3")
  expect_refusal(coef(committee(fit, 2)), "unsupported")
})

test_that("a linear process gets a linear model, with its gain, delay and settling time", {
  slow <- seeded(transform(plant_log(400), y = c(
    stats::filter(0.4 * c(numeric(7), utils::head(u, -7)) + rnorm(400, 0, 0.02), 0.8, "recursive")
  )))
  fit <- seeded(levdyn(y ~ u, slow))
  expect_identical(fit$size, 0L)
  report <- summary(fit)
  expect_equal(report$inputs$gain, 2, tolerance = 0.03)
  expect_identical(report$inputs$delay, 7)
  expect_lte(abs(report$inputs$settling - (6 + log(0.05) / log(0.8))), 2)
  expect_length(report$checks, 0)
  expect_equal(report$horizons$no_change[1], sqrt(mean(diff(slow$y)^2)), tolerance = 0.05)
  expect_output(print(report), "linear model no change")
})

test_that("intervals and stated errors hold at each horizon", {
  results <- sapply(1:6, function(seed) {
    draw <- function(n) plant_log(n, state = 0.05 * (seed %% 2), reading = 0.05)
    fit <- seeded(levdyn(y ~ u, draw(300), list(y = 1:3, u = 1:2), size = 0), seed)
    new <- seeded(draw(600), -seed)
    sapply(c(1, 10, Inf), function(horizon) {
      limits <- suppressWarnings(predict(fit, new, horizon, "prediction"))[-(1:20), ]
      y <- new$y[-(1:20)]
      error <- sqrt(mean((y - limits[, "fit"])^2))
      c(
        mean(y > limits[, "lwr"] & y < limits[, "upr"]),
        prediction_error(fit, horizon = horizon)$rmse / error
      )
    })
  })
  means <- matrix(rowMeans(results), 2)
  expect_true(all(means[1, ] > 0.92 & means[1, ] < 0.98))
  expect_true(all(means[2, ] > 0.85 & means[2, ] < 1.2))
})

test_that("simulated paths scatter as the process does", {
  rows <- seeded(plant_log(500, function(s, u) 0.8 * s[1] + u, state = 0.1, reading = 0))
  fit <- arx_fit(rows)
  paths <- simulate(fit, 200, seed = 1)
  expect_identical(paths, simulate(fit, 200, seed = 1))
  expect_equal(mean(apply(paths[-(1:20), ], 1, sd)), 0.1 / sqrt(1 - 0.8^2), tolerance = 0.12)
  expect_lt(mean(abs(rowMeans(paths) - predict(fit, horizon = Inf)), na.rm = TRUE), 0.03)
})

test_that("a process that integrates is named, with the horizon to trust", {
  walk <- function(n) plant_log(n, function(s, u) s[1] + 0.3 * u)
  rows <- seeded(walk(200))
  expect_caution(fit <- seeded(levdyn(y ~ u, rows, size = 0)), "unstable", "integrating")
  expect_output(print(fit), "up\\s+to\\s+[0-9]+\\s+steps")
  expect_lt(summary(fit)$trusted, Inf)
  expect_caution(predict(fit, horizon = Inf), "unstable", "from\\s+row")
  expect_silent(levdyn(y ~ u, rows, size = 0, horizon = 5))
  expect_identical(summary(network)$trusted, Inf)
})

test_that("a run stays bounded far outside its domain, and says from which row", {
  wild <- transform(later, u = ifelse(t < 100, u, 20 * u + 30))
  expect_caution(run <- predict(network, wild, Inf), "extrapolation", "from\\s+row\\s+101")
  expect_true(all(is.finite(run[-(1:2)])))
  expect_identical(which(!in_domain(network, wild))[1], 101L)
})

test_that("an unstable minimum counts as diverging, and a chaotic series is still forecast", {
  log <- read_log(network)
  task <- new_task(log, network$specification, network$sets)
  judge <- function(theta) {
    diverges(task$tables[[1]], table_recursion(task$tables[[1]], 0L), theta, task)
  }
  expect_false(judge(c(0, 1.2, -0.5, 0.2)))
  expect_true(judge(c(0, 1.6, -0.5, 0.2)))
  expect_true(judge(c(0, 1.2, -0.5, 20)))
  chaos <- Reduce(function(x, t) 3.9 * x * (1 - x), 1:152, 0.3, accumulate = TRUE)
  fit <- seeded(levdyn(y ~ 1, ts(chaos[1:150]), list(y = 1)))
  expect_equal(forecast(fit, 3)$fit, chaos[151:153], tolerance = 0.02)
})

test_that("the checks find a missed input, a missed lag, a spike and a useless model", {
  echo <- transform(bent, y = y + 0.4 * c(numeric(12), utils::head(u, -12)))
  expect_match(summary(arx_fit(echo))$checks, "u at lag 1[0-4]")
  short <- levdyn(y ~ 1, log(lynx), list(y = 1), size = 0)
  expect_match(summary(short)$checks, "their own past")
  expect_caution(arx_fit(transform(bent, y = replace(y, 70, -999))), "suspect_rows", "row\\s+70")
  noise <- seeded(levdyn(y ~ u, transform(bent, y = rnorm(250)), size = 0))
  expect_match(summary(noise)$checks, "hardly better")
})

test_that("the result does not depend on the threads or the units", {
  fit <- function(data, threads) {
    control <- levnet_control(threads = threads)
    seeded(levdyn(y ~ u, data, list(y = 1:2, u = 1), size = 2, control = control))
  }
  expect_identical(coef(fit(bent, 2)), coef(fit(bent, 1)))
  scaled <- fit(transform(bent, y = 1e-6 * y + 1e-3, u = 1e6 * u), 1)
  expect_equal((predict(scaled) - 1e-3) * 1e6, predict(network), tolerance = 1e-3)
})

test_that("the exported step follows the free run, in each language", {
  skip_on_cran()
  skip_if(Sys.which("python3") == "", "python3 is not installed")
  inputs <- later$u[1:15]
  literals <- function(x) toString(sprintf("%.17g", x))
  for (fit in list(network, arx_fit(bent), committee(network, 4))) {
    expected <- forecast(fit, newdata = data.frame(u = inputs))$fit
    code <- export_equation(fit, "R")
    start <- attr(code, "state")
    states <- Reduce(eval(str2lang(code)), inputs, start, accumulate = TRUE)
    expect_same(vapply(states[-1], `[`, 0, 1), expected, 1e-10)

    files <- withr::local_tempfile(fileext = c(".c", ".exe", ".py"))
    writeLines(con = files[1], c(
      export_equation(fit, "C"), "#include <stdio.h>", "int main(void) {",
      sprintf("double s[] = {%s};", literals(start)),
      sprintf("predict(s, %.17g, s); printf(\"%%a\\n\", s[0]);", inputs), "}"
    ))
    compile_c(files[1], files[2])
    expect_same(read_numbers(system2(files[2], stdout = TRUE)), expected, 1e-10)
    writeLines(con = files[3], c(
      export_equation(fit, "python"), sprintf("s = [%s]", literals(start)),
      sprintf("s = predict(s, %.17g); print(s[0])", inputs)
    ))
    expect_same(read_numbers(system2("python3", shQuote(files[3]), stdout = TRUE)), expected, 1e-10)
  }
  expect_refusal(export_equation(network, "latex"), "unsupported", "R, C or Python")
})

test_that("each figure holds the fit's own numbers", {
  expect_same(autoplot(network)$data$fit, predict(network, horizon = Inf))
  expect_same(autoplot(network, "leverage")$data$leverage, hatvalues(network)[-(1:2)])
  expect_true(all(summary(network)$horizons$rmse %in% autoplot(network, "horizon")$data$rmse))
  step <- autoplot(network, "step")$data$response
  gain <- summary(network)$inputs$gain
  expect_equal(step[length(step)], gain * sd(bent$u) / 2, tolerance = 0.05)
  records <- arx_fit(transform(bent, run = ifelse(t > 99, "b", "a")), time = ~t, groups = ~run)
  expect_identical(levels(autoplot(records)$data$record), c("a", "b"))
  expect_draws(autoplot(network, "residuals"))
})

test_that("what needs rows that stand alone refuses a dynamic fit", {
  uses <- list(
    cross_validate, virtual_loo, input_importance, jacobian_matrix, lack_of_fit, criteria,
    function(fit) select_model(list(a = fit, b = fit)), function(fit) optimise_inputs(fit),
    function(fit) suggest_points(fit, later), function(fit) inverse_predict(fit, 1)
  )
  for (use in uses) expect_refusal(use(network), "unsupported", "levdyn")
})

test_that("levnet() points here when it is given a lag of the response", {
  hint <- "levnet_message_response_lag"
  expect_message(levnet(y ~ c(NA, head(y, -1)), bent, size = 0), "levdyn", class = hint)
  expect_message(levnet(y ~ u + past, transform(bent, past = shifted(y, 2)), 0), class = hint)
  expect_silent(levnet(y ~ past, transform(bent, past = shifted(u, 1)), size = 0))
})
