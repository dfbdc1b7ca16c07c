# Noise that varies. First, the error of a network with `noise` over that of one without it, on
# curves that span decades or start from 0. Then how often the intervals of a formula's parameters
# cover the truth when the noise is not declared. An argument shifts the seeds.
source("bench/common.R")
options(levnet.threads = 1)
shift <- as.integer(c(commandArgs(trailingOnly = TRUE), 0)[1])

replicated <- function(count, run) {
  do.call(rbind, parallel::mclapply(seq_len(count), mc.cores = 2, function(seed) {
    set.seed(seed + shift)
    quietly(run(seed))
  }))
}

# Each draws a curve on x from 0 to 1.
curves <- list(
  decay = function(x) 100 * exp(-runif(1, 3, 12) * x),
  growth = function(x) exp(runif(1, 3, 9) * x),
  onset = function(x) 20 * pmax(x - runif(1, 0.3, 0.7), 0)^sample(1:2, 1)
)

ratios <- replicated(200, function(seed) {
  kind <- names(curves)[seed %% 3 + 1]
  n <- sample(c(25, 50, 100), 1)
  x <- if (runif(1) < 0.5) seq(0, 1, length.out = n) else runif(n)
  truth <- curves[[kind]](x)
  data <- data.frame(x, y = truth * exp(rnorm(n, 0, runif(1, 0.05, 0.2))))
  noise <- if (seed %% 2 == 0) ~.fitted else ~x
  error <- function(fit) sqrt(mean((fitted(fit) - truth)^2))
  data.frame(kind, ratio = error(levnet(y ~ x, data, noise = noise)) / error(levnet(y ~ x, data)))
})
print(digits = 3, do.call(rbind, lapply(split(ratios$ratio, ratios$kind), function(ratio) {
  c(fits = length(ratio), mean = exp(mean(log(ratio))), worst = max(ratio), over_3 = sum(ratio > 3))
})))

# A dose-response curve on eight doses in triplicate.
assay <- y ~ low + (top - low) / (1 + (half / dose)^slope)
truth <- c(low = 0.05, top = 3, half = 400, slope = 1.1)
plate <- data.frame(dose = rep(1000 / 2^(0:7), 3))
means <- eval(assay[[3]], c(as.list(truth), plate))
spreads <- list(`6% of the mean` = 0.06 * means, even = 0.05)
print(digits = 3, t(vapply(spreads, FUN.VALUE = c(default = 0, profile = 0), function(spread) {
  100 * colMeans(replicated(1000, function(seed) {
    fit <- levnls(assay, cbind(plate, y = rnorm(24, means, spread)), truth)
    vapply(c("calibrated", "profile"), FUN.VALUE = NA, function(method) {
      limits <- confint(fit, "half", method = method)
      !isTRUE(limits[1] > truth[["half"]]) && !isTRUE(limits[2] < truth[["half"]])
    })
  }))
})))
