# Plans, the choice of inputs, Sobol's indices and the check in service. The arguments "optimal",
# "filling", "inputs", "shares" and "service" run those parts alone.
source("bench/common.R")
require_packages(any_version("AlgDesign", "lhs"))
options(levnet.threads = 1)

box <- function(d) setNames(rep(list(c(-1, 1)), d), letters[seq_len(d)])

optimal_problems <- list(
  list(box(2), 7), list(box(2), 13), list(box(3), 14), list(box(4), 18), list(box(5), 26),
  list(box(6), 35), list(box(6), 10, "linear"), list(box(11), 12, "linear"),
  list(c(box(3), list(g = c("p", "q", "r"))), 18), list(c(box(2), list(k = 1:4)), 15),
  list(box(3), 16, "quadratic", ~ a + b <= 0.5), list(box(1), 9)
)

# The peer chooses among five levels of each range, or three where that would be over 20,000 rows.
efficiency <- function(inputs, n, model = "quadratic", constraint = NULL) {
  count <- if (model == "linear") 2 else if (5^length(inputs) > 2e4) 3 else 5
  grid <- expand.grid(lapply(inputs, function(x) {
    if (is.double(x)) seq(-1, 1, length = count) else x
  }))
  grid <- grid[if (is.null(constraint)) TRUE else eval(constraint[[2]], grid), , drop = FALSE]
  numbers <- names(Filter(is.numeric, grid))
  products <- if (model == "quadratic") {
    c(sprintf("(%s)^2", paste(numbers, collapse = "+")), sprintf("I(%s^2)", numbers))
  }
  terms <- reformulate(c(names(grid), products))
  value <- function(runs) {
    determinant(crossprod(model.matrix(terms, runs)))$modulus[[1]] / ncol(model.matrix(terms, grid))
  }
  ours <- timed(suppressMessages(plan_runs(inputs, n, model, constraint = constraint)))
  # With replicates allowed, as ours has them.
  doubled <- grid[rep(seq_len(nrow(grid)), if (nrow(grid) < 1000) 3 else 1), , drop = FALSE]
  peer <- AlgDesign::optFederov(terms, doubled, n, nRepeats = 10)$design
  c(
    inputs = length(inputs), n = n, efficiency = exp(value(ours$value) - value(peer)),
    seconds = ours$seconds
  )
}

if (wanted("optimal")) {
  set.seed(1)
  show_table("D-efficiency over optFederov()", lapply(optimal_problems, do.call, what = efficiency))
  settings <- function(...) toString(sort(unique(suppressMessages(plan_runs(...))$x)))
  cat(
    "Michaelis-Menten (1.43, 10):",
    settings(list(x = c(0, 10)), 6, ~ a * x / (k + x), c(a = 1, k = 2)),
    "\nExponential (0, 2):", settings(list(x = c(0, 20)), 6, ~ a * exp(-k * x), c(a = 1, k = 0.5)),
    "\nLogistic (-1.04, 1.04):",
    settings(list(x = c(-6, 6)), 6, ~ plogis(a + b * x), c(a = 0, b = 1)), "\n"
  )
}

simulators <- list(
  borehole = list(
    ranges = list(
      rw = c(0.05, 0.15), r = c(100, 50000), tu = c(63070, 115600), hu = c(990, 1110),
      tl = c(63.1, 116), hl = c(700, 820), l = c(1120, 1680), kw = c(9855, 12045)
    ),
    model = quote(
      2 * pi * tu * (hu - hl) /
        (log(r / rw) * (1 + 2 * l * tu / (log(r / rw) * rw^2 * kw) + tu / tl))
    )
  ),
  piston = list(
    ranges = list(
      m = c(30, 60), s = c(0.005, 0.02), v0 = c(0.002, 0.01), k = c(1000, 5000),
      p0 = c(90000, 110000), ta = c(290, 296), t0 = c(340, 360)
    ),
    model = quote({
      force <- p0 * s + 19.62 * m - k * v0 / s
      volume <- s / (2 * k) * (sqrt(force^2 + 4 * k * p0 * v0 * ta / t0) - force)
      2 * pi * sqrt(m / (k + s^2 * p0 * v0 * ta / (t0 * volume^2)))
    })
  ),
  circuit = list(
    ranges = list(
      rb1 = c(50, 150), rb2 = c(25, 70), rf = c(0.5, 3), rc1 = c(1.2, 2.5), rc2 = c(0.25, 1.2),
      beta = c(50, 300)
    ),
    model = quote({
      gain <- beta * (rc2 + 9)
      ((12 * rb2 / (rb1 + rb2) + 0.74) * gain + 11.35 * rf + 0.74 * rf * gain / rc1) / (gain + rf)
    })
  ),
  # These two played no part in choosing the criterion.
  arm = list(
    ranges = list(p = c(0, 1), q = c(0, 1), s = c(0, 1), u = c(0, 3), v = c(0, 3)),
    model = quote(sqrt((p + q * cos(u) + s * cos(u + v))^2 + (q * sin(u) + s * sin(u + v))^2))
  ),
  beam = list(
    ranges = list(e = c(2, 4), x = c(300, 700), z = c(700, 1300), w = c(2, 4), h = c(2, 4)),
    model = quote(sqrt((z / h^2)^2 + (x / w^2)^2) / (e * w * h))
  )
)

filling_trial <- function(simulator) {
  d <- length(simulator$ranges)
  scaled <- function(u) {
    as.data.frame(
      Map(function(ends, j) ends[1] + diff(ends) * u[, j], simulator$ranges, seq_len(d))
    )
  }
  test <- scaled(matrix(runif(1000 * d), 1000))
  error <- function(runs) {
    fit <- levnet(
      y ~ ., cbind(runs, y = eval(simulator$model, runs)), control = levnet_control(1, refits = 0)
    )
    rmse(predict(fit, test) - eval(simulator$model, test))
  }
  log(
    error(plan_runs(simulator$ranges, 10 * d, "space")) / error(scaled(lhs::maximinLHS(10 * d, d)))
  )
}

if (wanted("filling")) {
  show_table("RMSE on the filling plan over that on a maximin Latin hypercube", lapply(
    simulators, function(simulator) c(ratio = exp(mean(replicated(20, filling_trial, simulator))))
  ))
}

# Five inputs matter among 30. Inputs 6 and 7 are copies of the first two, one of them exact.
selection_truths <- list(
  products = quote(2 * x1 + sin(2 * x2) + x3^2 + 2 * x4 * x5),
  friedman = quote(2 * sin(pi * (x1 + 1) * (x2 + 1) / 4) + x3^2 + x4 + x5 / 2),
  steps = quote(tanh(3 * x1) + abs(x2) + exp(x3) / 2 + 1.5 * sin(2 * x4) * x5)
)

selection_trial <- function(truth) {
  draw <- function(n) {
    data <- setNames(as.data.frame(matrix(runif(30 * n, -1, 1), n)), paste0("x", 1:30))
    data[6:7] <- list(data$x1, data$x2 + rnorm(n, 0, 0.03))
    cbind(data, y = eval(truth, data) + rnorm(n, 0, 0.3))
  }
  data <- draw(200)
  new <- draw(2000)
  fit <- timed(levnet(y ~ ., data))
  chosen <- timed(select_inputs(fit$value))
  inputs <- c(x6 = "x1", x7 = "x2")[chosen$value$inputs]
  found <- sum(paste0("x", 1:5) %in% c(inputs, chosen$value$inputs))
  error <- rmse(predict(chosen$value$fit, new) - new$y)
  c(
    kept = found / 5, false = length(inputs) - found,
    stated = prediction_error(chosen$value$fit)$rmse / error,
    gain = error / rmse(predict(fit$value, new) - new$y), fits = chosen$seconds / fit$seconds
  )
}

if (wanted("inputs")) {
  show_table("Choice among 30 inputs", lapply(selection_truths, function(truth) {
    colMeans(replicated(10, selection_trial, truth))
  }))
}

ishigami_trial <- function() {
  runs <- plan_runs(setNames(rep(list(c(-pi, pi)), 3), c("a", "b", "d")), 300, "space")
  runs$y <- sin(runs$a) * (1 + 0.1 * runs$d^4) + 7 * sin(runs$b)^2
  shares <- propagate(levnet(y ~ ., runs))$shares
  exact <- cbind(c(0.3139, 0.4424, 0), c(0.5576, 0.4424, 0.2437))
  max(abs(as.matrix(shares[order(shares$input), -1]) - exact))
}

if (wanted("shares")) {
  cat(
    "\nLargest error of an index for Ishigami's function:", max(replicated(4, ishigami_trial)), "\n"
  )
}

# Four sensors that follow two causes. A fault is scaled until it doubles the error.
service_trial <- function(tails) {
  draw <- function(n) {
    causes <- matrix(rnorm(2 * n), n)
    data <- as.data.frame(
      causes %*% rbind(c(1, 0.8, 0, 0.5), c(0, 0.6, 1, -0.5)) + rnorm(4 * n, 0, 0.4)
    )
    cbind(
      data,
      y = 0.3 * data$V1 + tanh(data$V2) + 0.5 * data$V3 +
        0.18 * rt(n, tails) / sqrt(1 + 2 / (tails - 2))
    )
  }
  fit <- levnet(y ~ ., draw(200))
  alarms <- function(spoil) {
    rowMeans(replicate(10, {
      batch <- draw(50)
      found <- prediction_error(fit, newdata = replace(batch, "V1", spoil(batch$V1)))
      c(
        drifted = found$drifted,
        named = length(found$changed) > 0 && (identical(spoil, c) || "V1" %in% found$changed),
        ratio = found$rmse / found$stated
      )
    }))
  }
  c(sound = alarms(c)[1:2], biased = alarms(function(x) x + 1.1), stuck = alarms(function(x) 0))
}

if (wanted("service")) {
  show_table("Alarms on batches of 50 rows", lapply(c(gaussian = 1e6, heavy = 4), function(tails) {
    colMeans(replicated(20, service_trial, tails))
  }))
}
