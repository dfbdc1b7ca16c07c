decay <- differential(P ~ -k * P, initial = list(P ~ P0))
chain <- differential(P ~ -k1 * P, M ~ k1 * P - k2 * M, initial = list(P ~ P0))
bateman <- function(time, k1, k2, p0) p0 * k1 / (k1 - k2) * (exp(-k2 * time) - exp(-k1 * time))

rows <- seeded(data.frame(time = rep(c(0, 1, 2, 4, 7, 10, 15, 25), 2)) |> transform(
  parent = 50 * exp(-0.4 * time) + rnorm(16, 0, 0.8),
  product = bateman(time, 0.4, 0.1, 50) + rnorm(16, 0, 0.8)
))

# A fit that stays at the values that it is given, to look at the model there.
held_at <- function(values, formula, data, states) {
  suppressWarnings(levnls(formula, data, fixed = values, states = states))
}

test_that("a fit with no start is nls()'s of the closed form, with its derivatives", {
  fit <- seeded(suppressWarnings(levnls(product ~ M, rows, states = chain, upper = c(k2 = 0.25))))
  closed <- nls(
    product ~ bateman(time, k1, k2, P0), rows, list(k1 = 0.4, k2 = 0.1, P0 = 50),
    control = list(tol = 1e-7)
  )
  expect_equal(coef(fit), coef(closed), tolerance = 1e-6)
  expect_equal(vcov(fit), vcov(closed), tolerance = 1e-5)
  exact <- function(theta) do.call(bateman, c(list(rows$time), unname(as.list(theta))))
  expect_same(fitted(fit), exact(coef(fit)), 1e-9)
  expect_same(jacobian_matrix(fit), finite_jacobian(exact, coef(fit)), 1e-7)
  expect_output(print(fit), "dM/dtime = k1 * P - k2 * M", fixed = TRUE)
  expect_identical(deparse(formula(fit)), "product ~ M")
})

test_that("the guesses follow the units, and find a state that is not measured", {
  epidemic <- differential(S ~ -b * S * I, I ~ b * S * I - g * I, initial = list(S ~ n, I ~ I0))
  for (units in list(c(1, 1), c(1e7, 1e-5), c(1e-8, 3e4))) {
    truth <- c(b = 1e-3 / prod(units), g = 0.3 / units[2], I0 = 4 * units[1])
    data <- data.frame(time = 1:20 * units[2], n = 1000 * units[1], y = 1:20)
    data$y <- fitted(held_at(truth, y ~ I, data, epidemic)) * seeded(rnorm(20, 1, 0.01))
    expect_same(coef(seeded(levnls(y ~ I, data, states = epidemic))) / truth, c(1, 1, 1), 0.05)
  }
})

test_that("an oscillator is found over many turns", {
  spring <- differential(x ~ v, v ~ -stiffness * x - friction * v, initial = list(x ~ x0))
  time <- seq(0.2, 40, by = 0.25)
  y <- exp(-0.05 * time) * (cos(2 * time) + sin(2 * time) / 40) + seeded(rnorm(160, 0, 0.03))
  fit <- seeded(levnls(y ~ x, data.frame(time, y), states = spring))
  expect_same(coef(fit), c(4.0025, 0.1, 1), 0.01)
})

test_that("a stiff system agrees with deSolve, and its export runs there", {
  skip_if_not_installed("deSolve")
  robertson <- differential(
    A ~ k3 * B * C - k1 * A, B ~ k1 * A - k3 * B * C - k2 * B^2, C ~ k2 * B^2, initial = list(A ~ 1)
  )
  solve <- function(k, rates = NULL) {
    rates <- rates %||% function(time, y, parms) {
      flows <- k * c(y[2] * y[3], y[1], y[2]^2)
      list(c(flows[1] - flows[2], flows[2] - flows[1] - flows[3], flows[3]))
    }
    deSolve::ode(c(1, 0, 0), c(0, 10^(-4:8)), rates, NULL, rtol = 1e-12, atol = 1e-22)[-1, 3]
  }
  truth <- c(k3 = 1e4, k1 = 0.04, k2 = 3e7)
  data <- data.frame(time = 10^(-4:8), y = solve(truth) * seeded(rnorm(13, 1, 0.01)))
  fit <- levnls(log(y) ~ log(B), data, truth, states = robertson)
  expect_lt(max(abs(fitted(fit) - log(solve(coef(fit))))), 1e-6)
  slopes <- finite_jacobian(function(logs) log(solve(exp(logs))), log(coef(fit)), 1e-3)
  expect_same(jacobian_matrix(fit) %*% diag(coef(fit)), slopes, 1e-5)
  exported <- eval(str2lang(export_equation(fit)), baseenv())
  expect_same(log(solve(rates = exported)), fitted(fit), 1e-7)
  expect_match(export_equation(fit, "latex"), "\\text{B}}{d\\,\\text{time}}", fixed = TRUE)
  expect_refusal(export_equation(fit, "C"), "unsupported", "R or LaTeX")
})

test_that("doses add up, and a row at a later dose is a trough", {
  doses <- data.frame(time = c(0, 6, 6, 3), state = "P", amount = c(8, 2, 3, 4), id = c(1, 1, 1, 2))
  data <- data.frame(time = c(0, 3, 6, 9), id = rep(1:2, each = 4), y = 1:8)
  fit <- held_at(c(k = 0.2), y ~ P, data, differential(P ~ -k * P, runs = "id", events = doses))
  first <- 8 * exp(-0.2 * data$time[1:4]) + c(0, 0, 0, 5 * exp(-0.6))
  expect_same(fitted(fit), c(first, 0, 0, 4 * exp(-0.2 * c(3, 6))))
  expect_same(predict(fit, data[8:7, ]), fitted(fit)[8:7])
  expect_refusal(predict(fit, data.frame(time = 1, id = 3)), "new_level", "doses")
  expect_refusal(predict(fit, data.frame(time = 1)), "new_data", "`id`")
})

heater <- differential(x ~ gain * u - k * x, runs = "run")
heated <- function(time, u, gain = 2, k = 0.5) {
  step <- function(x, i) gain * u[i] / k + (x - gain * u[i] / k) * exp(-k * (time[i + 1] - time[i]))
  Reduce(step, seq_along(time[-1]), 0, accumulate = TRUE)
}
log <- seeded(data.frame(run = rep(c("a", "b"), each = 15), time = 0:14, u = round(runif(30), 1)))
log$y <- c(heated(0:14, log$u[1:15]), heated(0:14, log$u[16:30])) + seeded(rnorm(30, 0, 0.02))

test_that("an input is held from row to row, whichever rows are fitted", {
  patchy <- transform(log, y = replace(y, c(3, 20), NA))[seeded(sample(30)), ]
  fit <- seeded(levnls(y ~ x, patchy, subset = time != 7, states = heater))
  exact <- function(u) heated(0:14, u, coef(fit)[["gain"]], coef(fit)[["k"]])
  both <- c(exact(log$u[1:15]), exact(log$u[16:30]))
  expect_same(fitted(fit), both[as.integer(names(fitted(fit)))])
  expect_same(coef(fit), c(2, 0.5), 0.03)
  expect_same(predict(fit, log[c(9, 25), c("run", "time")]), both[c(9, 25)])
  expect_lt(seeded(cross_validate(fit, k_fold(3)))$risk, 4 * 0.02^2)

  new <- data.frame(time = 0:14, u = rep(1:0, c(5, 10)))
  expect_same(predict(fit, new), exact(new$u))
  expect_same(predict(fit, cbind(new, run = "c"), interval = "confidence")[, "fit"], exact(new$u))
  expect_refusal(predict(fit, data.frame(time = 1, run = "c")), "new_level", "never saw")
  expect_refusal(levnls(y ~ x, log, states = differential(x ~ gain * u - k * x)), "states", "runs")
})

test_that("runs have their own conditions and initial values, and a summary is of the data", {
  data <- expand.grid(time = 1:6, kelvin = c(300, 315, 330))
  data$run <- factor(data$kelvin)
  curve <- quote(P0[run] * exp(-k * exp(E * (1 / mean(kelvin) - 1 / kelvin)) * time))
  truth <- list(k = 0.2, E = 5000, P0 = c(4, 5, 7))
  data$y <- eval(curve, c(data, truth)) + seeded(rnorm(18, 0, 0.03))
  hot <- differential(
    P ~ -k * exp(E * (1 / mean(kelvin) - 1 / kelvin)) * P, initial = list(P ~ P0[run]), runs = "run"
  )
  fit <- seeded(levnls(y ~ P, data, states = hot))
  closed <- levnls(rlang::new_formula(quote(y), curve), data, truth)
  expect_equal(coef(fit), coef(closed), tolerance = 1e-7)
  limits <- lapply(list(fit, closed), predict, data[2, ], interval = "prediction")
  expect_equal(limits[[1]], limits[[2]], tolerance = 1e-5)
  ramp <- data.frame(time = 0:2, kelvin = c(315, 330, 300), run = "315")
  rates <- coef(fit)[["k"]] * exp(coef(fit)[["E"]] * (1 / 315 - 1 / ramp$kelvin[1:2]))
  expect_same(predict(fit, ramp), coef(fit)[["P02"]] * exp(-cumsum(c(0, rates))))
  expect_draws(autoplot(fit))
})

test_that("kinks and jumps in a rate are crossed exactly", {
  data <- data.frame(time = c(3, 40, 400), y = 1:3)
  at <- function(rate, values) {
    unname(fitted(held_at(values, y ~ x, data, differential(rate, initial = list(x ~ 9)))))
  }
  expect_same(at(x ~ -k * sqrt(pmax(x, 0)), c(k = 0.2)), c(2.7^2, 0, 0), 1e-8)
  expect_same(at(x ~ ifelse(x < 10, k, 0), c(k = 0.2)), c(9.6, 10, 10), 1e-8)
  expect_same(at(x ~ k * (time > 100 & time < 100.5), c(k = 2)), c(9, 9, 10), 1e-8)
  late <- transform(rows, y = 50 * exp(-0.3 * pmax(time - 2.6, 0)) + seeded(rnorm(16, 0, 0.3)))
  start <- c(lag = 3, k = 0.2, P0 = 45)
  lagging <- differential(P ~ if (time < lag) 0 else -k * P, initial = list(P ~ P0))
  fit <- levnls(y ~ P, late, start, states = lagging)
  closed <- levnls(y ~ P0 * exp(-k * pmax(time - lag, 0)), late, start)
  expect_equal(coef(fit), coef(closed), tolerance = 1e-6)
  expect_equal(vcov(fit), vcov(closed), tolerance = 1e-4)
})

test_that("a rate or an output that runs in R gives the same fit", {
  start <- c(k = 0.3, P0 = 40)
  compiled <- levnls(parent ~ P, rows, start, states = decay)
  called <- differential(P ~ -prod(k, P), initial = list(P ~ P0))
  fits <- list(
    levnls(parent ~ P, rows, start, states = called),
    levnls(parent ~ c(P), rows, start, states = decay)
  )
  for (fit in fits) {
    expect_null(model_inputs(fit)$tape)
    expect_equal(coef(fit), coef(compiled), tolerance = 1e-7)
    expect_equal(vcov(fit), vcov(compiled), tolerance = 1e-5)
  }
})

test_that("families, groups, by and the answers agree with the closed form", {
  data <- seeded(data.frame(time = 0:7, id = gl(5, 8)) |> transform(
    y = rpois(40, 300 * exp(-rnorm(5, 0.3, 0.05)[id] * time))
  ))
  both <- function(...) {
    start <- c(k = 0.3, P0 = 300)
    suppressWarnings(list(
      levnls(y ~ P, data, start, states = decay, ...),
      levnls(y ~ P0 * exp(-k * time), data, start, ...)
    ))
  }
  agree <- function(fits, ask) expect_equal(ask(fits[[1]]), ask(fits[[2]]), tolerance = 1e-5)
  agree(both(family = poisson()), vcov)
  agree(both(noise = ~.fitted), vcov)
  agree(both(by = ~id), coef)
  agree(both(random = k ~ 1 | id), function(fit) predict(fit, data[9, ], interval = "prediction"))
  plain <- both()
  agree(plain, confint)
  agree(plain, function(fit) unlist(derived(fit, half_life = log(2) / k)[-1]))
  agree(plain, function(fit) unlist(inverse_predict(fit, 150)[1:4]))
  agree(plain, function(fit) suggest_points(fit, data.frame(time = 0:20), 2))
})

test_that("parameters that the data cannot separate are named", {
  twice <- differential(P ~ -(a + b) * P, initial = list(P ~ P0))
  expect_warning(seeded(levnls(parent ~ P, rows, states = twice)), "do not determine `a` and `b`")
})

test_that("a faulty system gets a message that names the cause", {
  fit <- function(..., formula = parent ~ P) levnls(formula, rows, states = differential(...))
  expect_refusal(fit(P ~ -k * p), "states", "`p` is no state")
  expect_refusal(fit(P ~ -k * P, formula = parent ~ Q), "states", "uses no state")
  expect_refusal(fit(P ~ -k * parent), "states", "a response")
  expect_refusal(fit(P ~ -k * P, initial = list(Q ~ 1)), "states", "`Q`")
  expect_refusal(fit(P ~ -k * P, time = "day"), "states", "no column `day`")
  expect_refusal(fit(P ~ -k * P, events = data.frame(time = 1, state = "P")), "states", "amount")
  expect_refusal(fit(P ~ -k * P, from = 0.5), "early_time", "rows 1, 9")
  expect_refusal(fit(P ~ P^2, initial = P ~ 1, formula = parent ~ a * P), "all_failed", "blow up")
  expect_refusal(fit(P ~ -k * P, initial = P ~ P0, formula = parent ~ cumsum(P)), "unsupported")
  expect_refusal(do.call(differential, lapply(paste0("x", 1:51, " ~ 1"), as.formula)), "too_large")
  expect_refusal(levnls(parent ~ P, rows, states = decay, algorithm = "plinear"), "unsupported")
  growing <- held_at(c(k = 0.01), parent ~ P, rows, differential(P ~ k * P^2, initial = P ~ 1))
  expect_refusal(predict(growing, data.frame(time = c(50, 150))), "integration", "150")
  expect_refusal(predict(growing, data.frame(time = -1)), "early_time", "row 1")
})
