# For each family, with a known truth: how often default 95% intervals cover the mean and a new
# observation. Then a robust fit's error beside least squares, and the time of an iteration.
# The parts are "coverage", "robust" and "time".
source("bench/common.R")
options(levnet.threads = 1)

# Michael, Schucany and Haas's method.
draw_inverse_gaussian <- function(mean, dispersion) {
  v <- dispersion * mean * rnorm(length(mean))^2
  smaller <- 1 + v / 2 - sqrt(v + v^2 / 4)
  mean * ifelse(runif(length(mean)) < 1 / (1 + smaller), smaller, 1 / smaller)
}

# Each draws responses about the means `m`, which are `unit` times a curve between 1 and 5.
noise <- function(unit, draw, ...) {
  list(unit = unit, draw = draw, arguments = as.list(substitute(list(...)))[-1])
}
shares <- function(m) rbinom(length(m), 20, m) / 20
clumped_shares <- function(m) shares(rbeta(length(m), 9 * m, 9 * (1 - m)))
amounts <- function(m) rgamma(length(m), 16, 16 / m)
clumped <- function(m) rnbinom(length(m), 4, mu = m)
noises <- list(
  known_sd = noise(1, function(m) rnorm(length(m), m, m / 8), known_sd = truth / 8),
  `noise = ~ .fitted` = noise(1, function(m) rnorm(length(m), m, m / 8), noise = ~.fitted),
  `gaussian, log` = noise(1, function(m) rnorm(length(m), m, 0.3), family = gaussian("log")),
  `Gamma, inverse` = noise(1, amounts, family = Gamma()),
  `Gamma, log` = noise(1, amounts, family = Gamma("log")),
  `inverse Gaussian, log` = noise(
    1, function(m) draw_inverse_gaussian(m, 0.02), family = inverse.gaussian("log")
  ),
  `quasi, mu` = noise(1, function(m) rgamma(length(m), 20 * m, 20), family = quasi("log", "mu")),
  student = noise(1, function(m) m + 0.25 * rt(length(m), 3), family = "student"),
  `poisson, log` = noise(4, function(m) rpois(length(m), m), family = poisson()),
  `poisson, sqrt` = noise(4, function(m) rpois(length(m), m), family = poisson("sqrt")),
  quasipoisson = noise(8, function(m) rnbinom(length(m), m / 2, mu = m), family = quasipoisson()),
  `negative.binomial(4)` = noise(8, clumped, family = MASS::negative.binomial(4)),
  negbin = noise(8, clumped, family = "negbin"),
  `binomial, probit` = noise(0.18, shares, family = binomial("probit"), weights = trials),
  `binomial, cloglog` = noise(0.18, shares, family = binomial("cloglog"), weights = trials),
  quasibinomial = noise(0.18, clumped_shares, family = quasibinomial(), weights = trials)
)

curves <- list(
  network = function(data) exp(0.8 + 0.5 * sin(5 * data$x) + 0.3 * (2 * data$z - 1)^2),
  formula = function(data) 1 + 4 * plogis((data$x - 0.5) / 0.1)
)
draw_rows <- function(n, curve, noise) {
  data <- data.frame(x = runif(n), z = runif(n), trials = 20)
  data$truth <- noise$unit * curve(data)
  data$y <- noise$draw(data$truth)
  data
}
coverages <- function(fit, test) {
  c(
    covers(predict(fit, test, interval = "confidence"), test$truth),
    covers(predict(fit, test, interval = "prediction"), test$y)
  )
}

if (wanted("coverage")) {
  show_table("Coverage of 95% intervals, in per cent", Map(function(name, noise) {
    results <- replicated(200, function() {
      data <- draw_rows(150, curves$network, noise)
      test <- draw_rows(100, curves$network, noise)
      network <- eval(as.call(c(quote(levnet), y ~ x + z, quote(data), noise$arguments)))
      start <- list(low = noise$unit, rise = 4 * noise$unit, middle = 0.5, width = 0.1)
      few <- draw_rows(60, curves$formula, noise)
      formula <- eval(as.call(c(
        quote(levnls), y ~ low + rise / (1 + exp((middle - x) / width)), quote(few), list(start),
        noise$arguments
      )))
      of_formula <- if (check_rank(formula)$full_rank) {
        coverages(formula, draw_rows(100, curves$formula, noise))
      }
      c(coverages(network, test), coverages(committee(network), test), of_formula, NA, NA)[1:6]
    })
    labels <- paste(rep(c("network", "committee", "formula"), each = 2), c("CI", "PI"))
    data.frame(
      family = name, t(setNames(100 * colMeans(results, na.rm = TRUE), labels)),
      undetermined = sum(is.na(results[, 6])), check.names = FALSE
    )
  }, names(noises), noises))
}

# The error is against the true mean, among the clean rows' inputs.
robust_problems <- list(
  plane = list(n = 50, sd = 0.3, truth = function(d) 1 + 3 * d$x - 2 * d$z, size = 0),
  curve = list(n = 100, sd = 0.15, truth = function(d) sin(6 * d$x), formula = y ~ x),
  surface = list(n = 200, sd = 0.2, truth = curves$network),
  formula = list(
    n = 50, sd = 0.2, truth = curves$formula, formula = y ~ a + b / (1 + exp((c - x) / d)),
    start = list(a = 0, b = 3, c = 0.4, d = 0.2)
  )
)
robust_errors <- function(problem) {
  draw <- function(n) transform(data.frame(x = runif(n), z = runif(n)), e = rnorm(n))
  clean <- draw(problem$n)
  clean$y <- problem$truth(clean) + problem$sd * clean$e
  rows <- sample(problem$n, round(0.06 * problem$n))
  wild <- clean
  signs <- sample(c(-1, 1), length(rows), TRUE)
  wild$y[rows] <- wild$y[rows] + problem$sd * runif(rows, 8, 40) * signs
  far <- wild
  far$x[rows] <- runif(rows, 3, 3.5)
  far$y[rows] <- min(clean$y) - problem$sd * (20 + clean$e[rows])
  test <- draw(500)
  error <- function(data, family) {
    fit <- if (is.null(problem$start)) {
      levnet(c(problem$formula, y ~ x + z)[[1]], data, problem$size, family = family)
    } else {
      levnls(problem$formula, data, problem$start, family = family)
    }
    mean((predict(fit, test) - problem$truth(test))^2)
  }
  c(
    least = error(clean, "gaussian"), clean = error(clean, "student"),
    outliers = error(wild, "student"), leverage = error(far, "student"),
    gaussian_on_outliers = error(wild, "gaussian")
  )
}
if (wanted("robust")) {
  title <- "Student's RMSE over that of least squares on the clean data"
  show_table(title, Map(function(name, problem) {
    errors <- sqrt(colMeans(replicated(200, robust_errors, problem)))
    data.frame(problem = name, t(errors[-1] / errors[1]))
  }, names(robust_problems), robust_problems))
}

# A function that times some iterations of one start. It calls the solver itself, since a negative
# binomial or Student fit runs it several times.
iteration_timer <- function(noise, size, n_inputs) {
  set.seed(1)
  data <- draw_rows(50000, curves$network, noise)
  data$others <- matrix(runif(50000 * (n_inputs - 2)), 50000)
  fit <- quietly(eval(as.call(c(
    quote(levnet), if (n_inputs > 2) y ~ x + z + others else y ~ x + z, quote(data), size = size,
    n_starts = 1, list(control = levnet_control(max_iterations = 1)), noise$arguments
  ))))
  with(c(as.list(asNamespace("levnet")), list(fit = fit)), {
    problem <- new_problem(fit)
    network <- fit_predictor(fit)
    start <- draw_starts(problem, network, 1)
    penalty <- list(network_penalty("evidence", problem, network))
    problem$solver$tolerance <- 0
    function(n) {
      problem$solver$max_iterations <- n
      run <- timed(engine_descend(problem, network, start, penalty))
      stopifnot(run$value$iterations == n)
      run$seconds
    }
  })
}
# The difference between 25 iterations and 5, each at its quickest. The families take turns, so that
# a busy spell of the machine falls on them all.
iteration_seconds <- function(noises, size, n_inputs, n_rounds) {
  timers <- lapply(noises, iteration_timer, size, n_inputs)
  rounds <- replicate(n_rounds, vapply(timers, function(timer) c(timer(5), timer(25)), numeric(2)))
  least <- apply(rounds, 1:2, min)
  (least[2, ] - least[1, ]) / 20
}
if (wanted("time")) {
  timings <- c(list(gaussian = noise(1, amounts)), noises[-(1:2)])
  seconds <- mapply(
    iteration_seconds, list(timings), size = c(3, 5, 10), n_inputs = c(2, 5, 10),
    n_rounds = vapply(c(15, 9, 3), replicates, 0)
  )
  colnames(seconds) <- paste(c(13, 36, 121), "parameters")
  show_table(
    "An iteration's time over the Gaussian's, on 50,000 rows",
    data.frame(family = names(timings), t(t(seconds) / seconds[1, ]), check.names = FALSE)[-1, ]
  )
  cat("The Gaussian's, in milliseconds:", signif(1000 * seconds[1, ], 3), "\n")
}
