# levnls() beside minpack.lm's nlsLM(), on one thread: the time of the whole call.
source("bench/common.R")
require_packages(any_version("minpack.lm"))
options(levnet.threads = 1)
nls_lm <- minpack.lm::nlsLM

# The median seconds of each call, over rounds in which the calls take turns.
race <- function(calls, rounds, repeats = 1) {
  times <- replicate(rounds + 1, vapply(calls, function(call) {
    timed(for (k in seq_len(repeats)) call())$seconds / repeats
  }, 0))
  apply(times[, -1, drop = FALSE], 1, median)
}

curves <- function(n) {
  d <- data.frame(plate = rep(seq_len(n), each = 24), dose = rep(10^seq(-2, 2, length.out = 8), 3))
  vary <- function(centre, spread) rep(rnorm(n, centre, spread), each = 24)
  d$y <- vary(5, 2) + vary(90, 5) / (1 + (d$dose / exp(vary(0, 0.5)))^vary(1.2, 0.15)) +
    rnorm(24 * n, 0, 3)
  d
}

set.seed(1)
one <- curves(1)
dose_models <- list(
  power = list(
    y ~ lo + (hi - lo) / (1 + (dose / half)^slope), c(lo = 0, hi = 100, half = 1, slope = 1)
  ),
  logistic = list(
    y ~ lo + (hi - lo) * plogis((mid - log(dose)) / width), c(lo = 0, hi = 100, mid = 0, width = 1)
  )
)
show_table("24 rows, four parameters", lapply(names(dose_models), function(name) {
  model <- dose_models[[name]][[1]]
  start <- dose_models[[name]][[2]]
  fit <- levnls(model, one, start)
  new <- data.frame(dose = c(0.1, 1, 10))
  times <- race(rounds = 15, repeats = 40, list(
    peer = function() nls_lm(model, one, start), start = function() levnls(model, one, start),
    none = function() levnls(model, one),
    bootstrap = function() predict(fit, new, interval = "confidence", method = "bootstrap")
  ))
  data.frame(
    model = name, nlslm_ms = 1000 * times[["peer"]],
    with_start = times[["start"]] / times[["peer"]],
    no_start = times[["none"]] / times[["peer"]],
    bootstrap_over_fit = times[["bootstrap"]] / times[["start"]]
  )
}))

large_models <- list(
  peaks = list(
    y ~ a * exp(-k * x) + h1 * exp(-((x - m1) / s1)^2) + h2 * exp(-((x - m2) / s2)^2),
    c(a = 10, k = 0.1, h1 = 6, m1 = 7, s1 = 1.5, h2 = 4, m2 = 13, s2 = 2)
  ),
  decays = list(
    y ~ base + a1 * exp(-k1 * x) + a2 * exp(-k2 * x) + a3 * exp(-k3 * x),
    c(base = 1, a1 = 5, k1 = 5, a2 = 4, k2 = 1, a3 = 3, k3 = 0.2)
  )
)
show_table("200,000 rows, from 10% off the truth", lapply(names(large_models), function(name) {
  model <- large_models[[name]][[1]]
  truth <- large_models[[name]][[2]]
  d <- data.frame(x = runif(2e5, 0, 20))
  d$y <- eval(model[[3]], c(as.list(truth), d)) + rnorm(2e5, 0, 0.2)
  start <- truth * (1 + 0.1 * (-1)^seq_along(truth))
  times <- race(rounds = 5, list(
    peer = function() nls_lm(model, d, start), ours = function() levnls(model, d, start)
  ))
  data.frame(
    model = name, nlslm_s = times[["peer"]], times_faster = times[["peer"]] / times[["ours"]],
    deviance_ratio = deviance(levnls(model, d, start)) / deviance(nls_lm(model, d, start))
  )
}))

model <- dose_models$power[[1]]
start <- dose_models$power[[2]]
many <- curves(1000)
few <- many[many$plate <= 100, ]
pieces <- split(many, many$plate)
times <- race(rounds = 2, list(
  loop = function() lapply(pieces, function(piece) nls_lm(model, piece, start)),
  start = function() levnls(model, many, start, by = ~plate),
  none = function() levnls(model, many, by = ~plate),
  few = function() levnls(model, few, start, by = ~plate)
))
lowest <- vapply(pieces, function(piece) deviance(nls_lm(model, piece, start)), 0)
unaided <- vapply(as.list(levnls(model, many, by = ~plate)), deviance, 0)
show_table("1,000 curves of 24 rows", data.frame(
  loop_s = times[["loop"]], with_start = times[["start"]] / times[["loop"]],
  no_start = times[["none"]] / times[["loop"]], tenfold_groups = times[["start"]] / times[["few"]],
  reach_peer = mean(unaided <= lowest * (1 + 1e-6))
))
