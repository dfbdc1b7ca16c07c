# What `monotone` gains on monotone truths with 30 rows, whether it holds, and when it warns.
# An argument sets the number of data sets for each truth.
source("bench/common.R")
options(levnet.threads = 1)

n_sets <- replicates(30)
truth <- function(mean, monotone, inputs = names(monotone)) {
  list(mean = mean, monotone = monotone, inputs = inputs)
}
truths <- list(
  sigmoid = truth(~ plogis(12 * (a - 0.5)), c(a = 1)),
  saturation = truth(~ a / (a + 0.1), c(a = 1)),
  `two steps` = truth(~ plogis(25 * (a - 0.25)) + plogis(25 * (a - 0.75)), c(a = 1)),
  threshold = truth(~ pmax(a - 0.6, 0), c(a = 1)),
  `dose and age` = truth(~ a / (a + 0.2) * exp(-1.5 * b), c(a = 1, b = -1)),
  additive = truth(~ sqrt(a) + b^3 - plogis(10 * (c - 0.5)), c(a = 1, b = 1, c = -1)),
  `lesser of two` = truth(~ pmin(a, b), c(a = 1, b = 1)),
  `power law` = truth(
    ~ (a + 0.2) * sqrt(b + 0.1) / (c + 0.5) + 0.2 * d, c(a = 1, b = 1, c = -1, d = 1)
  ),
  `one free input` = truth(~ plogis(8 * (a - 0.5)) + 2 * (b - 0.5)^2, c(a = 1), c("a", "b")),
  `five inputs` = truth(
    ~ tanh(2 * a + b - 1.5) + c^2 + 0.2 * (d + e), c(a = 1, b = 1, c = 1, d = 1, e = 1)
  )
)
against <- list(
  reversed = truth(~ -a, c(a = 1)), peak = truth(~ exp(-20 * (a - 0.6)^2), c(a = 1)),
  `one of two` = truth(~ a + sin(5 * b), c(a = 1, b = 1))
)

draw_inputs <- function(problem, n, low = 0, high = 1) {
  as.data.frame(lapply(setNames(nm = problem$inputs), function(name) runif(n, low, high)))
}

# The moves of one input, among random points up to a hundred ranges away, that go the wrong way by
# more than rounding.
count_violations <- function(fit, problem, n = 1e5) {
  points <- 0.5 + draw_inputs(problem, n, -0.5, 0.5) * 10^runif(n, 0, 2)
  name <- sample(names(problem$monotone), 1)
  moved <- replace(points, name, points[[name]] + 10^runif(n, -3, 1))
  values <- lapply(list(points, moved), function(rows) quietly(predict(fit, rows)))
  sum(problem$monotone[[name]] * (values[[2]] - values[[1]]) < -1e-12 * (1 + abs(values[[1]])))
}

run_set <- function(seed, problem, n = 30, compare = TRUE) {
  set.seed(seed)
  test <- draw_inputs(problem, 500)
  means <- eval(problem$mean[[2]], test)
  noise <- sd(means) * c(0.15, 0.3, 0.5)[seed %% 3 + 1]
  data <- draw_inputs(problem, n)
  data$y <- eval(problem$mean[[2]], data) + rnorm(n, 0, noise)
  fit <- quietly(levnet(y ~ ., data, monotone = problem$monotone))
  warned <- c(warned = "monotone" %in% names(summary(fit)$checks))
  if (!compare) {
    return(warned)
  }
  free <- quietly(levnet(y ~ ., data))
  fits <- list(single = fit, committee = committee(fit))
  error <- function(fit) rmse(quietly(predict(fit, test)) - means)
  coverage <- function(fit, interval, y) covers(quietly(predict(fit, test, interval = interval)), y)
  c(
    error = log(vapply(fits, error, 0) / c(error(free), error(committee(free)))),
    confidence = vapply(c(fits, list(free = free)), coverage, 0, "confidence", means),
    prediction = vapply(fits, coverage, 0, "prediction", means + rnorm(500, 0, noise)), warned,
    violations = if (seed <= 3) sum(vapply(fits, count_violations, 0, problem)) else 0
  )
}

run_all <- function(problems, ...) {
  runs <- parallel::mclapply(problems, mc.cores = 2, function(problem) {
    colMeans(do.call(rbind, lapply(seq_len(n_sets), run_set, problem, ...)))
  })
  do.call(rbind, runs)
}

scores <- run_all(truths)
scores <- rbind(scores, all = colMeans(scores))
scores[, 1:2] <- exp(scores[, 1:2])
cat("Error against the truth over the free fit's, coverage, and the share that warn\n")
print(round(scores, 3))
cat("\nThe share that warn with 300 rows; and where the truth is not monotone, with 30\n")
n_sets <- ceiling(n_sets / 5)
print(round(mean(run_all(truths, 300, FALSE)), 3))
n_sets <- 5 * n_sets
print(round(run_all(against, 30, FALSE), 3))
