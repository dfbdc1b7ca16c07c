wave_data <- function(n = 40, noise = 0.1, seed = 1) {
  set.seed(seed)
  x <- seq(0, 6, length.out = n)
  data.frame(x, z = runif(n), g = rep_len(c("a", "b"), n), y = sin(x) + rnorm(n, 0, noise))
}

sinc_data <- function(n = 50, noise = 0.1, seed = 1) {
  set.seed(seed)
  x <- runif(n, 0.1, 15)
  data.frame(x, y = sin(x) / x + rnorm(n, 0, noise))
}

# Two well-separated units, so that a fit of size 2 is well conditioned.
teacher_mean <- function(data) {
  1 + 2 * tanh(2 * data$x1 - data$x2 + 0.5) - 1.5 * tanh(data$x1 + 2 * data$x2 - 1)
}

teacher_data <- function(n = 200, noise = 0.1, seed = 1) {
  set.seed(seed)
  data <- data.frame(x1 = rnorm(n), x2 = rnorm(n))
  data$y <- teacher_mean(data) + rnorm(n, 0, noise)
  data
}

reference_csv <- function(...) {
  root <- Sys.getenv("LEVNET_REFERENCE_DATA")
  testthat::skip_if(root == "", "LEVNET_REFERENCE_DATA does not name the reference data")
  utils::read.csv(file.path(root, ...))
}

# A central composite design in two inputs: four corners, four axial runs and five at the centre.
composite_runs <- function(truth, noise) {
  runs <- data.frame(
    x1 = c(-1, 1, -1, 1, -sqrt(2), sqrt(2), numeric(7)),
    x2 = c(-1, -1, 1, 1, 0, 0, -sqrt(2), sqrt(2), numeric(5))
  )
  cbind(runs, y = eval(truth, runs) + rnorm(13, 0, noise))
}

surface_lm <- function(runs) lm(y ~ x1 + x2 + I(x1^2) + I(x2^2) + x1:x2, runs)

# `a` and `b` belong to the lot, and `x` to the row.
lot_data <- function(n_lots = 12, size = 6, between = 1, within = 0.3, truth = function(d) d$x) {
  lot <- rep(seq_len(n_lots), rep_len(size, n_lots))
  data <- data.frame(
    lot, x = runif(length(lot), -2, 2), a = runif(n_lots)[lot], b = runif(n_lots)[lot]
  )
  cbind(data, y = truth(data) + rnorm(n_lots, 0, between)[lot] + rnorm(lot, 0, within))
}

logged_data <- function(n = 150, phi = 0.8) {
  data <- data.frame(time = seq_len(n), x = runif(n, -2, 2))
  cbind(data, y = data$x + c(arima.sim(list(ar = phi), n, sd = 0.3)))
}

# A log of y(t) = step(the last two states, the last input), with noise in the state and the
# reading.
plant_log <- function(n = 200, step = function(s, u) 1.2 * s[1] - 0.5 * s[2] + 0.5 * u, state = 0,
                      reading = 0.05) {
  u <- rep(runif(n, -1, 1), each = 3)[seq_len(n)]
  s <- numeric(n)
  for (t in 3:n) s[t] <- step(s[t - 1:2], u[t - 1]) + rnorm(1, 0, state)
  data.frame(t = seq_len(n), u, y = s + rnorm(n, 0, reading))
}

saturating_step <- function(s, u) 1.2 * s[1] - 0.5 * s[2] + 0.5 * tanh(3 * u)

# The model of plant_log(), by least squares one step ahead.
arx_fit <- function(data, ..., formula = y ~ u) {
  levdyn(formula, data, lags = list(y = 1:2, u = 1), size = 0, horizon = 1, ...)
}

shifted <- function(x, by) c(rep(NA, by), utils::head(x, -by))
