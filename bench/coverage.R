# With a known truth and constant Gaussian noise: how often default 95% intervals cover it, and how
# often the 90% range of prediction_error() holds the true error. An argument sets the number of
# replicates.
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

replicated <- function(run) {
  do.call(rbind, parallel::mclapply(seq_len(n_replicates), mc.cores = 2, function(seed) {
    set.seed(seed)
    quietly(run())
  }))
}

regression <- Map(function(name, problem) {
  runs <- replicated(function() {
    train <- problem$inputs(problem$n)
    train$y <- problem$mean(train) + rnorm(problem$n, 0, problem$sd)
    test <- problem$inputs(500)
    truth <- problem$mean(test)
    true_error <- function(predicted) sqrt(mean((predicted - truth)^2) + problem$sd^2)
    fit <- levnet(y ~ ., train)
    measured <- truth + rnorm(500, 0, problem$sd)
    scores <- function(model) {
      error <- true_error(predict(model, test))
      stated <- prediction_error(model)
      limits <- function(...) predict(model, test, interval = "prediction", ...)
      c(
        confidence = covers(predict(model, test, interval = "confidence"), truth),
        prediction = covers(limits(), measured), score = interval_score(limits(), measured),
        plain_score = interval_score(limits(method = "minima"), measured), rmse = error,
        stated_over_true = stated$rmse / error,
        range_holds = stated$lower <= error && error <= stated$upper
      )
    }
    simple <- if (name == "noise") mean(train$y) else predict(lm(y ~ ., train), test)
    c(
      levnet = scores(fit), committee = scores(committee(fit)), simple_rmse = true_error(simple),
      delta = covers(predict(fit, test, interval = "confidence", method = "delta"), truth)
    )
  })
  colMeans(runs)
}, names(problems), problems)
print(signif(do.call(cbind, regression), 4))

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
