# The size and the power of lack_of_fit().
source("bench/common.R")

even <- function(n) data.frame(x = seq(0, 10, length.out = n))
triplicates <- function(n) data.frame(x = rep(even(n / 3)$x, 3))
decades <- function(n) data.frame(x = 10^seq(-2, 2, length.out = n))
scattered <- function(n) data.frame(x = runif(n, 0, 10), u = runif(n, 1, 3), v = rnorm(n))
grouped <- function(n) data.frame(x = runif(n, 0, 10), g = gl(3, 1, n))

formula_fit <- function(formula, ...) function(data) levnls(formula, data, start = list(...))
linear_fit <- function(formula, ...) function(data) levnet(formula, data, size = 0, decay = 0, ...)
decay <- formula_fit(y ~ a * exp(-k * x), a = 8, k = 0.4)
three <- formula_fit(y ~ a * u * exp(-k * x) + b * v, a = 4, k = 0.3, b = 1)
weighted <- function(data) {
  levnls(y ~ a * exp(-k * x), data, start = list(a = 8, k = 0.4), weights = exp(0.8 * x))
}

# `response` is an expression in the inputs and in `e`, which is standard normal. `culprit` is the
# input that the test should name.
problem <- function(design, fit, response, sizes = c(12, 30, 300), culprit = NA) {
  list(design = design, fit = fit, response = substitute(response), sizes = sizes, input = culprit)
}

true_models <- list(
  exponential = problem(even, decay, 8 * exp(-0.4 * x) + 0.1 * e, c(8, 12, 20, 50, 300)),
  `Michaelis-Menten, log-spaced` = problem(
    decades, formula_fit(y ~ a * x / (k + x), a = 5, k = 1), 5 * x / (1 + x) + 0.1 * e
  ),
  logistic = problem(
    even, formula_fit(y ~ b + a * plogis(k * (x - m)), a = 5, b = 1, k = 1, m = 5),
    1 + 5 * plogis(x - 5) + 0.1 * e
  ),
  `three inputs` = problem(scattered, three, 4 * u * exp(-0.3 * x) + v + 0.2 * e),
  `line and factor` = problem(grouped, linear_fit(y ~ x + g), x + (g == 2) + e, c(15, 100)),
  weights = problem(even, weighted, 8 * exp(-0.4 * x) * (1 + 0.05 * e)),
  `uneven noise, no weights` = problem(even, decay, 8 * exp(-0.4 * x) * (1 + 0.05 * e)),
  `heavy tails` = problem(even, decay, 8 * exp(-0.4 * x) + 0.1 * rt(length(x), 3)),
  `skewed noise` = problem(even, decay, 8 * exp(-0.4 * x) + 0.1 * (rexp(length(x)) - 1)),
  `network of size 2` = problem(
    even, function(data) levnet(y ~ x, data, size = 2, n_starts = 3),
    tanh(x - 3) - tanh(x - 7) + 0.1 * e, 40
  ),
  `committee of size 2` = problem(
    even, function(data) committee(levnet(y ~ x, data, size = 2, n_starts = 3)),
    tanh(x - 3) - tanh(x - 7) + 0.1 * e, 40
  ),
  `replicates, exponential` = problem(triplicates, decay, 8 * exp(-0.4 * x) + 0.1 * e, 18),
  `replicates, network` = problem(
    triplicates, function(data) levnet(y ~ x, data, size = 2, n_starts = 3),
    tanh(x - 3) - tanh(x - 7) + 0.1 * e, 45
  ),
  counts = problem(
    even, linear_fit(y ~ x, family = poisson), rpois(length(x), exp(0.4 * x - 1)), c(30, 300)
  ),
  `two classes` = problem(
    even, linear_fit(y ~ x, family = binomial), rbinom(length(x), 1, plogis(0.5 * x - 4)),
    c(60, 300)
  )
)

wrong_models <- list(
  `double exponential` = problem(
    even, decay, 5 * exp(-1.5 * x) + 3 * exp(-0.2 * x) + 0.1 * e, c(12, 20, 50, 300), "x"
  ),
  `double exponential, noise 0.3` = problem(
    even, decay, 5 * exp(-1.5 * x) + 3 * exp(-0.2 * x) + 0.3 * e, c(12, 20, 50), "x"
  ),
  `double exponential, log-spaced` = problem(
    decades, decay, 5 * exp(-1.5 * x) + 3 * exp(-0.2 * x) + 0.1 * e, c(12, 30), "x"
  ),
  `double exponential, weights` = problem(
    even, weighted, 5 * exp(-1.5 * x) + 3 * exp(-0.2 * x) + 0.2 * exp(-0.4 * x) * e, c(12, 30), "x"
  ),
  `double exponential, three inputs` = problem(
    scattered, three, u * (3 * exp(-1.5 * x) + 2 * exp(-0.1 * x)) + v + 0.1 * e, c(30, 100), "x"
  ),
  `square of one input` = problem(
    scattered, three, 4 * u * exp(-0.3 * x) + v + 0.3 * v^2 + 0.2 * e, c(30, 100), "v"
  ),
  interaction = problem(
    scattered, three, 4 * u * exp(-0.3 * x) + v * (1 + (u - 2) / 2) + 0.2 * e, c(30, 100), "u:v"
  ),
  ripple = problem(even, decay, 8 * exp(-0.4 * x) + 0.15 * sin(3 * x) + 0.1 * e, c(30, 100), "x")
)

simulate_tests <- function(problems, n_sets) {
  do.call(rbind, unlist(recursive = FALSE, Map(function(name, problem) {
    lapply(problem$sizes, function(n) {
      set.seed(n + nchar(name))
      outcomes <- rowMeans(replicate(replicates(n_sets), {
        data <- problem$design(n)
        data$y <- eval(problem$response, cbind(data, e = rnorm(n)))
        fit <- quietly(problem$fit(data))
        test <- tidy(lack_of_fit(fit))
        rejected <- test$p.value <= 0.05
        c(rejected = rejected, named = rejected & test$input == problem$input)
      }))
      data.frame(problem = name, rows = n, t(outcomes))
    })
  }, names(problems), problems)))
}

set.seed(1)
gaps <- replicate(100, {
  data <- data.frame(x = rep(1:6, sample(2:4, 6, TRUE)))
  data <- transform(data, y = sqrt(x) + rnorm(x, 0, 0.1), w = runif(x, 1, 3))
  reference <- anova(lm(y ~ x, data, weights = w), lm(y ~ factor(x), data, weights = w))
  abs(lack_of_fit(levnet(y ~ x, data, weights = w, size = 0, decay = 0))$statistic /
    reference$F[2] - 1)
})
cat("Largest relative gap between the pure-error F and anova()'s:", format(max(gaps)), "\n")

show_table("True models: share rejected at the 5% level", simulate_tests(true_models, 160)[-4])
show_table(
  "Wrong models: share rejected, and with the right input", simulate_tests(wrong_models, 40)
)
