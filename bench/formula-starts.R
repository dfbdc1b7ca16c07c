# How often levnls() with no start reaches the minimum that a start at the truth reaches.
source("bench/common.R")
source("bench/formula-problems.R")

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

table <- show_table("Thirty models in random units", Map(function(model, name, k) {
  compiled <- rowMeans(vapply(1000 * k + 101:300, reaches, numeric(2), model = model))
  plain <- rowMeans(vapply(1000 * k + 101:110, reaches, numeric(2), model = model, in_r))
  data.frame(
    model = name, reached = compiled[[1]], ms = compiled[[2]], reached_in_r = plain[[1]],
    ms_in_r = plain[[2]]
  )
}, everyday_models, names(everyday_models), seq_along(everyday_models)))
cat(sprintf(
  "Reached: %.2f%% of 6,000 compiled fits, and %.1f%% of 300 that run in R.\n",
  100 * mean(table$reached), 100 * mean(table$reached_in_r)
))
