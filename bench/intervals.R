# Default 95% intervals against a known truth. The parts are "truth" and "classes", where the noise
# is as the model says; "noise", for the error of a network with that argument over one without; and
# "assay", for a formula's parameter under noise that is not declared.
source("bench/common.R")
options(levnet.threads = 1)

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

if (wanted("truth")) {
  regression <- Map(function(name, problem) {
    runs <- replicated(200, function() {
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
}

probabilities <- function(x) {
  odds <- exp(cbind(0, 2.5 * tanh(1.5 * x$V1 - x$V2), 2 * tanh(x$V1 + 1.5 * x$V2)))
  odds / rowSums(odds)
}
if (wanted("classes")) {
  show_table("Classes and counts", as.data.frame(t(colMeans(replicated(200, function() {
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
      multinomial = covers(sapply(classes[c("lwr", "upr")], c), c(probabilities(test)))
    )
  })))))
}

# Each draws a curve on x from 0 to 1.
curves <- list(
  decay = function(x) 100 * exp(-runif(1, 3, 12) * x),
  growth = function(x) exp(runif(1, 3, 9) * x),
  onset = function(x) 20 * pmax(x - runif(1, 0.3, 0.7), 0)^sample(1:2, 1)
)

if (wanted("noise")) {
  ratios <- replicated(200, function() {
    kind <- sample(names(curves), 1)
    n <- sample(c(25, 50, 100), 1)
    x <- if (runif(1) < 0.5) seq(0, 1, length.out = n) else runif(n)
    truth <- curves[[kind]](x)
    data <- data.frame(x, y = truth * exp(rnorm(n, 0, runif(1, 0.05, 0.2))))
    noise <- if (runif(1) < 0.5) ~.fitted else ~x
    error <- function(fit) sqrt(mean((fitted(fit) - truth)^2))
    data.frame(kind, ratio = error(levnet(y ~ x, data, noise = noise)) / error(levnet(y ~ x, data)))
  })
  print(digits = 3, do.call(rbind, lapply(split(ratios$ratio, ratios$kind), function(ratio) {
    c(n = length(ratio), mean = geometric_mean(ratio), worst = max(ratio), over_3 = sum(ratio > 3))
  })))
}

# A dose-response curve on eight doses in triplicate.
assay <- y ~ low + (top - low) / (1 + (half / dose)^slope)
truth <- c(low = 0.05, top = 3, half = 400, slope = 1.1)
plate <- data.frame(dose = rep(1000 / 2^(0:7), 3))
means <- eval(assay[[3]], c(as.list(truth), plate))
spreads <- list(`6% of the mean` = 0.06 * means, even = 0.05)
if (wanted("assay")) {
  print(digits = 3, t(vapply(spreads, FUN.VALUE = c(default = 0, profile = 0), function(spread) {
    100 * colMeans(replicated(1000, function() {
      fit <- levnls(assay, cbind(plate, y = rnorm(24, means, spread)), truth)
      vapply(c("calibrated", "profile"), FUN.VALUE = NA, function(method) {
        limits <- confint(fit, "half", method = method)
        !isTRUE(limits[1] > truth[["half"]]) && !isTRUE(limits[2] < truth[["half"]])
      })
    }))
  })))
}
