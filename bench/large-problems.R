# Ten truths of 1,000 to 100,000 rows. Each has its `train` and `test` rows, with the response `y`.
simulated <- function(n, n_inputs, noise, truth) {
  set.seed(n)
  x <- matrix(runif((n + 2000) * n_inputs), ncol = n_inputs)
  rows <- data.frame(x, y = truth(x) + rnorm(nrow(x), sd = noise))
  list(train = rows[seq_len(n), ], test = rows[-seq_len(n), ])
}

observed <- function(rows, n) {
  set.seed(n)
  rows <- rows[sample(nrow(rows)), ]
  list(train = rows[seq_len(n), ], test = utils::head(rows[-seq_len(n), ], 2000))
}

friedman <- function(x) {
  10 * sin(pi * x[, 1] * x[, 2]) + 20 * (x[, 3] - 0.5)^2 + 10 * x[, 4] + 5 * x[, 5]
}
ishigami <- function(x) {
  x <- pi * (2 * x - 1)
  sin(x[, 1]) * (1 + 0.1 * x[, 3]^4) + 7 * sin(x[, 2])^2
}
stones <- with(ggplot2::diamonds, data.frame(carat, depth, table, color, clarity, y = log(price)))

large_sets <- list(
  concrete = observed(reference_csv("tabarena", "concrete.csv"), 1000),
  insurance = observed(reference_csv("tabarena", "insurance.csv"), 1100),
  airfoil = observed(reference_csv("tabarena", "airfoil.csv"), 1200),
  wine = observed(setNames(reference_csv("uci", "wine-red.csv"), c(letters[1:11], "y")), 1300),
  ishigami = simulated(2000, 3, 0.5, ishigami),
  friedman = simulated(5000, 10, 1, friedman),
  peak = simulated(10000, 2, 0.1, function(x) exp(-20 * rowSums((x - 0.4)^2))),
  diamonds = observed(stones, 20000),
  plane = simulated(50000, 8, 1, function(x) x %*% 1:8),
  `large friedman` = simulated(100000, 10, 1, friedman)
)
