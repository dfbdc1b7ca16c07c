# The answers from a fit, against a known truth: the coverage of derived(), inverse_predict() and
# optimise_inputs(), and their time. Arguments name the parts to run; by default, all.
source("bench/common.R")
options(levnet.threads = 1)
parts <- commandArgs(TRUE)
wanted <- function(part) length(parts) == 0 || part %in% parts
silently <- function(expr) suppressMessages(suppressWarnings(expr))
over_seeds <- function(count, trial, ...) {
  rows <- parallel::mclapply(seq_len(count), mc.cores = 2, function(seed) {
    set.seed(seed)
    silently(trial(...))
  })
  do.call(rbind, rows)
}
holds <- function(lower, upper, truth) any(lower <= truth & truth <= upper)

# Each has a `mean`, its true coefficients, a `quantity`, and an `unknown` input to recover.
curves <- list(
  decay = list(
    mean = quote(a * exp(-k * x)), truth = list(a = 10, k = 0.3), x = seq(0, 10, length.out = 12),
    quantity = quote(log(2) / k), unknown = 3, sd = 0.6, family = "gaussian"
  ),
  saturation = list(
    mean = quote(a * x / (k + x)), truth = list(a = 200, k = 0.06), x = rep(0.02 * 2^(0:5), 2),
    quantity = quote(a / k), unknown = 0.08, sd = 10, family = "gaussian"
  ),
  dose = list(
    mean = quote(a / (1 + (k / x)^h)), truth = list(a = 2, k = 4, h = 1.2), x = rep(2^(-2:6), 2),
    quantity = quote(k * 9^(1 / h)), unknown = 3, sd = 0.08, family = "gaussian"
  ),
  counts = list(
    mean = quote(a * exp(-k * x)), truth = list(a = 300, k = 0.3), x = 0:11,
    quantity = quote(log(2) / k), unknown = 4, family = "poisson"
  )
)

curve_trial <- function(curve) {
  mean_of <- function(x) eval(curve$mean, c(curve$truth, list(x = x)))
  draw <- function(x) {
    if (is.null(curve$sd)) rpois(length(x), mean_of(x)) else rnorm(length(x), mean_of(x), curve$sd)
  }
  runs <- data.frame(x = curve$x, y = draw(curve$x))
  model <- as.formula(call("~", quote(y), curve$mean))
  fit <- levnls(model, runs, curve$truth, family = curve$family)
  answer <- derived(fit, !!curve$quantity)
  readings <- c(draw(curve$unknown), mean(draw(rep(curve$unknown, 3))))
  read <- inverse_predict(fit, readings, replicates = c(1, 3))
  level <- inverse_predict(fit, mean_of(curve$unknown), interval = "confidence")
  covers <- function(row) isTRUE(holds(row$lower, row$upper, curve$unknown))
  c(
    derived = holds(answer$conf.low, answer$conf.high, eval(curve$quantity, curve$truth)),
    one_reading = covers(read[1, ]), three_readings = covers(read[2, ]), level = covers(level)
  )
}

network_trial <- function() {
  mean_of <- function(x) 2 / (1 + exp(-(x - 5)))
  runs <- data.frame(x = seq(0, 10, length.out = 30))
  runs$y <- rnorm(30, mean_of(runs$x), 0.08)
  fit <- levnet(y ~ x, runs)
  x <- runif(1, 3.5, 6.5)
  covers <- function(...) isTRUE(with(inverse_predict(fit, ...), holds(lower, upper, x)))
  c(
    derived = NA, one_reading = covers(rnorm(1, mean_of(x), 0.08)),
    three_readings = covers(mean(rnorm(3, mean_of(x), 0.08)), replicates = 3),
    level = covers(mean_of(x), interval = "confidence")
  )
}

if (wanted("curves")) {
  trials <- c(lapply(curves, over_seeds, count = 500, trial = curve_trial), list(
    network = over_seeds(500, network_trial)
  ))
  show_table("Per cent of 500 covered by 95% intervals", Map(function(name, results) {
    data.frame(model = name, t(100 * colMeans(results)))
  }, names(trials), trials))
}

surfaces <- list(
  dome = list(inputs = 2, rows = 25, sd = 0.1, mean = function(x) 1 - rowSums((x - 0.2)^2)),
  two_hills = list(inputs = 2, rows = 80, sd = 0.08, mean = function(x) {
    exp(-4 * rowSums((x - 0.4)^2)) + 0.8 * exp(-4 * rowSums((x + 0.4)^2))
  }),
  plateau = list(inputs = 2, rows = 40, sd = 0.3, mean = function(x) tanh(3 * x[, 1] + 1)),
  slope = list(inputs = 3, rows = 30, sd = 0.3, mean = function(x) x[, 1] + 0.3 * x[, 2]),
  ridge = list(inputs = 3, rows = 60, sd = 0.15, mean = function(x) {
    cos(2 * (x[, 1] - x[, 2])) - 0.5 * x[, 3]^2
  }),
  flat = list(inputs = 3, rows = 30, sd = 1, mean = function(x) 0 * x[, 1])
)

surface_trial <- function(surface) {
  x <- matrix(runif(surface$rows * surface$inputs, -1, 1), surface$rows)
  runs <- data.frame(x, y = rnorm(surface$rows, surface$mean(x), surface$sd))
  fit <- levnet(y ~ ., runs)
  best <- optimise_inputs(fit)[1, ]
  inputs <- setdiff(names(runs), "y")
  grid <- expand.grid(lapply(runs[inputs], function(values) {
    seq(min(values), max(values), length.out = round(3e4^(1 / surface$inputs)))
  }))
  on_grid <- max(predict(fit, grid[in_domain(fit, grid), ]))
  truth <- surface$mean(as.matrix(best[inputs]))
  plain <- predict(fit, best[inputs], interval = "confidence")
  c(
    reaches_grid = best$fit >= on_grid - 1e-4 * sd(runs$y),
    covers = holds(best$lwr, best$upr, truth),
    predict_covers = holds(plain[, "lwr"], plain[, "upr"], truth)
  )
}

if (wanted("surfaces")) {
  show_table("Per cent of 100 optima", Map(function(name, surface) {
    data.frame(surface = name, t(100 * colMeans(over_seeds(100, surface_trial, surface))))
  }, names(surfaces), surfaces))
}

if (wanted("time")) {
  set.seed(1)
  runs <- data.frame(matrix(runif(4000, -1, 1), 500))
  runs$y <- with(runs, sin(2 * X1) + X2 * X3 - X4^2 + 0.5 * X5 + rnorm(500, 0, 0.1))
  seconds <- function(expr) {
    call <- substitute(expr)
    median(replicate(3, system.time(silently(eval(call)))[["elapsed"]]))
  }
  fit <- silently(levnet(y ~ ., runs))
  team <- committee(fit)
  line <- silently(levnet(y ~ ., runs, size = 0))
  times <- c(
    derived = seconds(derived(line, X1 / X5)),
    inverse_predict = seconds(inverse_predict(fit, seq(-0.8, 0.8, by = 0.2), "X1")),
    optimise_inputs = seconds(optimise_inputs(fit)),
    suggest_points = seconds(suggest_points(fit, n = 4, goal = "max")),
    committee_inverse = seconds(inverse_predict(team, seq(-0.8, 0.8, by = 0.2), "X1")),
    committee_optimise = seconds(optimise_inputs(team)),
    committee_suggest = seconds(suggest_points(team, n = 4, goal = "max"))
  )
  default_fit <- seconds(levnet(y ~ ., runs))
  show_table("Time over that of a default fit", list(
    data.frame(answer = names(times), seconds = times, ratio = times / default_fit)
  ))
}
