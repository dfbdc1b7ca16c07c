# The answers from a fit. The parts "curves", "surfaces" and "time" are for derived(),
# inverse_predict() and optimise_inputs(), against a known truth; "pools" is for suggest_points(),
# and "responses" for several responses.
source("bench/common.R")
source("bench/design-peers.R")
options(levnet.threads = 1)

silently <- function(expr) suppressMessages(suppressWarnings(expr))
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
  trials <- c(lapply(curves, replicated, count = 500, trial = curve_trial), list(
    network = replicated(500, network_trial)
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
    data.frame(surface = name, t(100 * colMeans(replicated(100, surface_trial, surface))))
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

goals <- c(
  `crossed-barrel` = "max", p3ht = "max", suzuki = "max", fullerenes = "max", hplc = "max",
  agnp = "min", `photo-wf3` = "min", `colors-bob` = "min"
)
other_goals <- c(
  alkox = "max", autoam = "max", `qsar-fish` = "max", `real-estate` = "max", `colors-n9` = "min",
  `photo-pce10` = "min", perovskite = "min", airfoil = "min"
)

fitted_to <- function(runs) suppressMessages(quietly(levnet(y ~ ., runs)))

# Each rule gives the positions of four rows of `rest`.
rules <- list(
  levnet = function(runs, rest, goal) {
    match(rownames(suggest_points(fitted_to(runs), rest, 4, goal)), rownames(rest))
  },
  process = function(runs, rest, goal) {
    runs$y <- if (goal == "max") runs$y else -runs$y
    expected_improvers(runs, rest, 4)
  },
  chance = function(runs, rest, goal) sample(nrow(rest), 4)
)

# The share of a pool's best twentieth that 50 runs find, in batches of 4 after 10 random rows.
found <- function(pool, goal, rule) {
  seen <- sample(nrow(pool), 10)
  while (length(seen) < 50) {
    rest <- setdiff(seq_len(nrow(pool)), seen)
    seen <- c(seen, rest[rule(pool[seen, ], pool[rest, names(pool) != "y"], goal)])
  }
  best <- order(pool$y, decreasing = goal == "max")[seq_len(ceiling(nrow(pool) / 20))]
  mean(best %in% seen)
}

show_pools <- function(goals, n_seeds) {
  table <- show_table("Per cent of the best twentieth found", Map(function(name, goal) {
    pool <- aggregate(y ~ ., reference_csv("experiments", paste0(name, ".csv")), mean)
    shares <- lapply(rules, function(rule) 100 * mean(replicated(n_seeds, found, pool, goal, rule)))
    data.frame(pool = name, rows = nrow(pool), shares)
  }, names(goals), goals))
  print(round(colMeans(table[names(rules)]), 1))
}

if (wanted("pools")) {
  show_pools(goals, 20)
  show_pools(other_goals, 5)
}

# Whether responses should share hidden units. nnet can do both, with the best of its settings.
sets <- list(
  `slump-three` = list(responses = c("slump", "flow", "strength"), sizes = c(3, 6, 10)),
  `energy-two` = list(responses = c("heating_load", "cooling_load"), sizes = c(10, 20))
)

# The RMSE of each response over five folds, in its standard deviations.
held_out <- function(x, y, predictor) {
  set.seed(1)
  folds <- sample(rep_len(1:5, nrow(x)))
  errors <- parallel::mclapply(1:5, mc.cores = 2, function(fold) {
    set.seed(fold)
    predictor(x[folds != fold, ], y[folds != fold, ], x[folds == fold, ]) - y[folds == fold, ]
  })
  apply(do.call(rbind, errors), 2, rmse)
}

if (wanted("responses")) {
  show_table("Held-out RMSE over the response's sd", Map(function(name, set) {
    data <- scale(reference_csv("experiments", paste0(name, ".csv")))
    x <- data[, !colnames(data) %in% set$responses]
    y <- data[, set$responses]
    best_of <- function(shared) {
      grid <- expand.grid(size = set$sizes, decay = c(0.003, 0.03, 0.3))
      errors <- mapply(grid$size, grid$decay, FUN = function(size, decay) {
        network <- function(x, y, new) {
          fit <- nnet::nnet(
            x, y, size = size, decay = decay, linout = TRUE, maxit = 500, trace = FALSE
          )
          predict(fit, new)
        }
        apart <- function(x, y, new) apply(y, 2, function(one) network(x, one, new))
        held_out(x, y, if (shared) network else apart)
      })
      if (shared) errors[, which.min(colMeans(log(errors)))] else apply(errors, 1, min)
    }
    own <- held_out(x, y, function(x, y, new) {
      predict(suppressMessages(quietly(levnet(y ~ ., data.frame(x)))), data.frame(new))
    })
    data.frame(
      set = name, response = set$responses, shared = best_of(TRUE), apart = best_of(FALSE),
      levnet = own
    )
  }, names(sets), sets))
}
