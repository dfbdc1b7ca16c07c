# With a known truth: how often default 95% intervals cover it, and how far to trust the verdict of
# virtual_loo(). An argument sets the number of replicates.
source("bench/common.R")
options(levnet.threads = 1)
n_replicates <- as.integer(c(commandArgs(trailingOnly = TRUE), 200)[1])

inputs <- function(n, p, draw) as.data.frame(matrix(draw(n * p), n))
teacher <- function(x) {
  2 * tanh(2 * x$V1 - x$V2 + 0.5) - 1.5 * tanh(x$V1 + 2 * x$V2 - x$V3 - 1) + tanh(x$V2 + x$V3)
}
problems <- list(
  sinc = list(
    n = 100, sd = 0.05, inputs = function(n) inputs(n, 1, runif) * 15,
    mean = function(x) sin(x$V1) / x$V1
  ),
  teacher = list(n = 150, sd = 0.3, inputs = function(n) inputs(n, 3, rnorm), mean = teacher),
  friedman = list(n = 200, sd = 1, inputs = function(n) inputs(n, 10, runif), mean = function(x) {
    10 * sin(pi * x$V1 * x$V2) + 20 * (x$V3 - 0.5)^2 + 10 * x$V4 + 5 * x$V5
  }),
  noise = list(n = 100, sd = 1, inputs = function(n) inputs(n, 5, rnorm), mean = function(x) {
    0 * x$V1
  })
)

covers <- function(limits, truth) mean(truth >= limits[, "lwr"] & truth <= limits[, "upr"])

replicated <- function(run) {
  do.call(rbind, parallel::mclapply(seq_len(n_replicates), mc.cores = 2, function(seed) {
    set.seed(seed)
    quietly(run())
  }))
}

show_table("Regression", Map(function(name, problem) {
  runs <- replicated(function() {
    train <- problem$inputs(problem$n)
    train$y <- problem$mean(train) + rnorm(problem$n, 0, problem$sd)
    test <- problem$inputs(500)
    truth <- problem$mean(test)
    true_error <- function(predicted) sqrt(mean((predicted - truth)^2) + problem$sd^2)
    fit <- levnet(y ~ ., train)
    together <- committee(fit)
    loo <- virtual_loo(fit)
    c(
      levnet = covers(predict(fit, test, interval = "confidence"), truth),
      committee = covers(predict(together, test, interval = "confidence"), truth),
      delta = covers(predict(fit, test, interval = "confidence", method = "delta"), truth),
      rmse = true_error(predict(fit, test)), committee_rmse = true_error(predict(together, test)),
      simple_rmse = true_error(
        if (name == "noise") mean(train$y) else predict(lm(y ~ ., train), test)
      ),
      reliable = loo$reliable, close = abs(loo$rmse / true_error(predict(fit, test)) - 1) <= 0.15
    )
  })
  data.frame(
    problem = name, t(colMeans(runs[, colnames(runs) != "close"])),
    within_15_if_reliable = mean(runs[runs[, "reliable"] == 1, "close"])
  )
}, names(problems), problems))

probabilities <- function(x) {
  odds <- exp(cbind(0, 2.5 * tanh(1.5 * x$V1 - x$V2), 2 * tanh(x$V1 + 1.5 * x$V2)))
  odds / rowSums(odds)
}
show_table("Classes and counts", as.data.frame(t(colMeans(replicated(function() {
  train <- inputs(300, 2, rnorm)
  test <- inputs(200, 2, rnorm)
  link <- function(x) 2 * tanh(1.5 * x$V1 - x$V2) + tanh(x$V1 + 1.5 * x$V2)
  event <- runif(300) < plogis(link(train))
  count <- rpois(300, exp(1 + link(train) / 2))
  class <- factor(apply(probabilities(train), 1, function(p) sample(3, 1, prob = p)))
  limits <- function(formula, ...) {
    predict(levnet(formula, train, ...), test, interval = "confidence")
  }
  classes <- limits(class ~ V1 + V2)
  c(
    binomial = covers(limits(event ~ V1 + V2), plogis(link(test))),
    poisson = covers(limits(count ~ V1 + V2, family = poisson()), exp(1 + link(test) / 2)),
    multinomial = covers(cbind(lwr = c(classes$lwr), upr = c(classes$upr)), c(probabilities(test)))
  )
})))))
