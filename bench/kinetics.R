# Differential equations in levnls(). The part "published" has nine sets with no start; "simulated"
# has systems in random units; "speed" has the time beside nlsLM() on deSolve; and "tanks" has a
# free run of a grey box. Names among the arguments choose among the simulated systems.
source("bench/common.R")
require_packages(any_version(c("deSolve", "minpack.lm")))
source("bench/kinetics-problems.R")
options(levnet.threads = 1)

fit_problem <- function(problem, ..., plain = FALSE) {
  states <- states_of(problem, runs = if (!is.null(problem$data$run)) "run")
  noise <- if (plain && length(all.vars(problem$formula[[2]])) > 1) ~1
  suppressMessages(quietly(levnls(
    problem$formula, problem$data, states = states, noise = noise, lower = problem$lower, ...
  )))
}

with_data <- function() {
  optima <- reference_csv("kinetics", "problems.csv")
  Map(published, names(published), f = function(problem, name) {
    own <- optima[optima$name == name, ]
    pairs <- strsplit(strsplit(sub(" *[(].*", "", own$least_squares_parameters), "; ")[[1]], "=")
    problem$truth <- setNames(as.numeric(sapply(pairs, `[`, 2)), sapply(pairs, `[`, 1))
    data <- reference_csv("kinetics", paste0(name, ".csv"))
    c(problem, list(data = data, sse = own$least_squares_sse))
  })
}

if (wanted("published")) {
  problems <- with_data()
  show_table("No start, ten seeds", Map(problems, names(problems), f = function(problem, name) {
    runs <- sapply(1:10, function(seed) {
      set.seed(seed)
      run <- timed(fit_problem(problem, plain = TRUE))
      gaps <- coef(run$value)[names(problem$truth)] / problem$truth - 1
      c(abs(deviance(run$value) / problem$sse - 1), max(abs(gaps[is.finite(gaps)])), run$seconds)
    })
    data.frame(name, sse_gap = max(runs[1, ]), gap = max(runs[2, ]), seconds = mean(runs[3, ]))
  }))
}

simulated_trial <- function(problem) {
  problem <- draw_problem(problem)
  started <- fit_problem(problem, start = problem$truth, n_starts = 1)
  found <- timed(tryCatch(fit_problem(problem), error = function(error) NULL))
  misfit <- function(fit) sum(log(colSums(cbind(residuals(fit))^2)))
  limits <- quietly(confint(started))[names(problem$truth), ]
  c(
    reached = !is.null(found$value) && misfit(found$value) < misfit(started) + 1e-3,
    cover = mean(limits[, 1] < problem$truth & problem$truth < limits[, 2]), seconds = found$seconds
  )
}

if (wanted("simulated")) {
  chosen <- simulated[names(simulated) %in% arguments | !any(names(simulated) %in% arguments)]
  table <- show_table("Random units", Map(chosen, names(chosen), f = function(problem, name) {
    data.frame(name, t(colMeans(replicated(40, simulated_trial, problem))))
  }))
  print(round(colMeans(table[-1]), 3))
}

# Both start a third away from the optimum. The peer's tolerances are deSolve's own, but for units.
speed_trial <- function(problem, name) {
  start <- problem$truth + (problem$truth == 0) / 10
  start <- start * rep_len(c(1.3, 0.75), length(start))
  y <- c(eval(problem$formula[[2]], problem$data))
  measured <- !is.na(y)
  model <- solved_by_desolve(problem, problem$data, atol = 1e-6 * min(max(abs(y), na.rm = TRUE), 1))
  curve <- function(...) c(model(setNames(c(...), names(start))))[measured]
  formula <- eval(call("~", quote(y), as.call(lapply(c("curve", names(start)), as.name))))
  lower <- rep(problem$lower, length(start))
  peer <- function() minpack.lm::nlsLM(formula, list(y = y[measured]), start, lower = lower)
  seconds <- function(run) median(replicate(3, timed(run())$seconds))
  times <- c(
    peer = tryCatch(seconds(peer), error = function(error) NA),
    started = seconds(function() fit_problem(problem, start = start, plain = TRUE)),
    unstarted = seconds(function() fit_problem(problem, plain = TRUE))
  )
  data.frame(name, t(times), t(setNames(times[1] / times[2:3], c("with_start", "with_none"))))
}

if (wanted("speed")) {
  set.seed(1)
  problems <- c(with_data(), lapply(simulated, draw_problem))
  table <- show_table("Seconds, and ratios", Map(speed_trial, problems, names(problems)))
  ratios <- na.omit(table[5:6])
  print(round(rbind(mean = sapply(ratios, geometric_mean), least = sapply(ratios, min)), 2))
}

# The pump needs some voltage to lift any water. Each tank spills above its brim, the upper one
# partly into the lower. The sensor sees the lower one, up to 10.
if (wanted("tanks")) {
  rows <- reference_csv("dynamic", "tanks.csv")
  rows$time <- ave(rows$y, rows$part, FUN = function(y) 4 * (seq_along(y) - 1))
  parts <- split(rows, rows$part)
  tanks <- differential(
    upper ~ k4 * (u - u0) - k1 * sqrt(pmax(upper, 0)) - pmax(upper - 10, 0),
    lower ~ k2 * sqrt(pmax(upper, 0)) + spill * pmax(upper - 10, 0) - k3 * sqrt(pmax(lower, 0)) -
      pmax(lower - brim, 0),
    initial = list(upper ~ upper0, lower ~ lower0)
  )
  fit_tanks <- function(rows, ...) {
    quietly(levnls(y ~ pmin(lower + offset, 10), rows, states = tanks, serial = FALSE, ...))
  }
  show_table("The free run of the tanks", lapply(1:5, function(seed) {
    set.seed(seed)
    run <- timed(fit_tanks(parts$train))
    # The first 50 rows may set the state.
    held <- coef(run$value)[!names(coef(run$value)) %in% c("upper0", "lower0")]
    errors <- parts$test$y - predict(fit_tanks(parts$test[1:50, ], fixed = held), parts$test)
    data.frame(seed, training = sigma(run$value), test = rmse(errors[-(1:50)]), run["seconds"])
  }))
}
