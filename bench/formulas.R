# levnls(), on one thread. The parts are "nist", for NIST's certified regressions; "starts", for how
# often a fit with no start reaches the minimum; and "speed", for the whole call beside nlsLM().
source("bench/common.R")
source("bench/formula-problems.R")
require_packages(any_version("minpack.lm"))
options(levnet.threads = 1)

digits <- function(found, certified) {
  min(15, -log10(abs(found - certified) / ifelse(certified == 0, 1, abs(certified))))
}

if (wanted("nist")) {
  problems <- reference_csv("nist-nls", "problems.csv")
  parameters <- reference_csv("nist-nls", "parameters.csv")
  tight <- minpack.lm::nls.lm.control(maxiter = 1000, maxfev = 1e5, ftol = 1e-15, ptol = 1e-15)

  runs <- do.call(rbind, lapply(split(problems, problems$name), function(problem) {
    data <- reference_csv("nist-nls", paste0(problem$name, ".csv"))
    truth <- parameters[parameters$name == problem$name, ]
    formula <- as.formula(problem$formula)
    # Terms can swap places, so a fit with no start is judged by its sum of squares.
    unaided <- sum(vapply(1:10, function(seed) {
      set.seed(seed)
      deviance(quietly(levnls(formula, data))) < problem$rss * (1 + 1e-6) + 1e-20
    }, NA))
    do.call(rbind, lapply(1:2, function(k) {
      start <- setNames(as.list(truth[[paste0("start", k)]]), truth$parameter)
      repeated <- function(fit) timed(replicate(10, fit(), simplify = FALSE)[[1]])
      ours <- repeated(function() levnls(formula, data, start))
      theirs <- repeated(function() {
        tryCatch(
          suppressWarnings(minpack.lm::nlsLM(formula, data, start, control = tight)),
          error = function(error) NULL
        )
      })
      failed <- is.null(theirs$value)
      data.frame(
        problem = problem$name, start = k, digits = digits(coef(ours$value), truth$certified),
        se_digits = digits(sqrt(diag(vcov(ours$value))), truth$certified_sd),
        iterations = ours$value$iterations, ms = 100 * ours$seconds,
        nlslm_digits = if (failed) 0 else digits(coef(theirs$value), truth$certified),
        nlslm_ms = 100 * theirs$seconds, unaided_of_10 = unaided
      )
    }))
  }))
  show_table("Nonlinear problems", runs)
  both <- runs[runs$digits >= 6 & runs$nlslm_digits >= 6, ]
  cat(sprintf(
    "Six digits: levnls %d of 54, tuned nlsLM %d. Fewest: %.1f; in standard errors, %.1f.\n",
    sum(runs$digits >= 6), sum(runs$nlslm_digits >= 6), min(runs$digits),
    min(runs$se_digits[runs$problem != "Lanczos1"])
  ))
  cat(sprintf(
    "With no start: %d of 27 problems under each of ten seeds, %.1f on average.\n",
    sum(runs$unaided_of_10 == 10) / 2, sum(runs$unaided_of_10) / 20
  ))
  cat(sprintf("Time over nlsLM's where both succeed: %.2f\n", sum(both$ms) / sum(both$nlslm_ms)))

  problems <- reference_csv("nist-lls", "problems.csv")
  parameters <- reference_csv("nist-lls", "parameters.csv")
  show_table("Linear problems", lapply(split(problems, problems$name), function(problem) {
    data <- reference_csv("nist-lls", paste0(problem$name, ".csv"))
    certified <- parameters$certified[parameters$name == problem$name]
    data.frame(
      problem = problem$name,
      levnet = digits(coef(levnet(problem$lm_formula, data, size = 0)), certified),
      lm = digits(coef(lm(problem$lm_formula, data, tol = 1e-12)), certified)
    )
  }))
}

# rev() keeps the formula from being compiled.
in_r <- function(formula) {
  formula[[3]] <- call("rev", call("rev", formula[[3]]))
  formula
}

reaches <- function(model, seed, disguise = identity) {
  set.seed(seed)
  case <- simulate_everyday(model)
  lowest <- deviance(quietly(levnls(model$formula, case$data, case$truth, n_starts = 1)))
  found <- timed(quietly(levnls(disguise(model$formula), case$data)))
  c(reached = deviance(found$value) <= lowest * (1 + 1e-6), ms = 1000 * found$seconds)
}

if (wanted("starts")) {
  table <- show_table("Thirty models in random units", Map(function(model, name, k) {
    seeds <- function(count) 1000 * k + 100 + seq_len(replicates(count))
    compiled <- rowMeans(vapply(seeds(200), reaches, numeric(2), model = model))
    plain <- rowMeans(vapply(seeds(10), reaches, numeric(2), model = model, in_r))
    data.frame(
      model = name, reached = compiled[[1]], ms = compiled[[2]], reached_in_r = plain[[1]],
      ms_in_r = plain[[2]]
    )
  }, everyday_models, names(everyday_models), seq_along(everyday_models)))
  cat(sprintf(
    "Reached: %.2f%% of compiled fits, and %.1f%% of those that run in R.\n",
    100 * mean(table$reached), 100 * mean(table$reached_in_r)
  ))
}

nls_lm <- minpack.lm::nlsLM

# The median seconds of each call, over rounds in which the calls take turns.
race <- function(calls, rounds, repeats = 1) {
  times <- replicate(replicates(rounds) + 1, vapply(calls, function(call) {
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

if (wanted("speed")) {
  set.seed(1)
  one <- curves(1)
  dose_models <- list(
    power = list(
      y ~ lo + (hi - lo) / (1 + (dose / half)^slope), c(lo = 0, hi = 100, half = 1, slope = 1)
    ),
    logistic = list(
      y ~ lo + (hi - lo) * plogis((mid - log(dose)) / width),
      c(lo = 0, hi = 100, mid = 0, width = 1)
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
    no_start = times[["none"]] / times[["loop"]],
    tenfold_groups = times[["start"]] / times[["few"]],
    reach_peer = mean(unaided <= lowest * (1 + 1e-6))
  ))
}
