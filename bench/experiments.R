# The stated error, the intervals and the test error of default fits on 24 real experiments, over
# five outer folds, beside the figures of version 0.1.0 and of the peers. Arguments pick the sets,
# and a number among them changes the seed.
source("bench/common.R")
options(levnet.threads = 1)

arguments <- commandArgs(trailingOnly = TRUE)
problems <- reference_csv("experiments", "problems.csv")
if (any(problems$name %in% arguments)) {
  problems <- problems[problems$name %in% arguments, ]
}
seed <- as.integer(c(grep("^[0-9]+$", arguments, value = TRUE), 0)[1])
folds <- reference_csv("experiments", "folds.csv")
baselines <- reference_csv("experiments", "baselines.csv")

test_rows <- function(fit, test) {
  limits <- quietly(predict(fit, test, interval = "prediction"))
  data.frame(y = test$y, limits, stated = prediction_error(fit)$rmse)
}

run_set <- function(name) {
  data <- reference_csv("experiments", paste0(name, ".csv"))
  fold <- with(folds[folds$name == name, ], fold[order(row)])
  runs <- lapply(1:5, function(k) {
    set.seed(100 * seed + k)
    fit <- quietly(levnet(y ~ ., data[fold != k, ]))
    lapply(list(single = fit, committee = committee(fit)), test_rows, data[fold == k, ])
  })
  do.call(Map, c(rbind, runs))
}

score_set <- function(rows, name, method) {
  covered <- rows$y >= rows$lwr & rows$y <= rows$upr
  score <- interval_score(rows, rows$y)
  third <- ceiling(3 * rank(rows$fit, ties.method = "first") / nrow(rows))
  error <- rmse(rows$y - rows$fit)
  others <- baselines[baselines$name == name, ]
  released <- others[others$method == method, ]
  data.frame(
    name, rmse = error, stated = rmse(rows$stated) / error, coverage = mean(covered),
    worst_third = min(tapply(covered, third, mean)), score = score / released$interval_score,
    negative = if (problems$non_negative[problems$name == name]) mean(rows$lwr < 0) else NA,
    over_released = error / released$rmse,
    over_best_peer = error / min(others$rmse[!others$method %in% c("single", "committee")])
  )
}

runs <- parallel::mclapply(problems$name, run_set, mc.cores = 2, mc.preschedule = FALSE)
targets <- sapply(c("single", "committee"), function(method) {
  sets <- show_table(method, Map(score_set, lapply(runs, `[[`, method), problems$name, method))
  with(sets, c(
    `stated over true error` = geometric_mean(stated),
    `sets within 15%` = sum(abs(stated - 1) <= 0.15), `sets over 15% too low` = sum(stated < 0.85),
    `coverage, %` = 100 * mean(coverage), `sets with a third under 88%` = sum(worst_third < 0.88),
    `interval score over 0.1.0's` = geometric_mean(score),
    `negative lower limits, %` = 100 * mean(negative, na.rm = TRUE),
    `RMSE over 0.1.0's` = geometric_mean(over_released),
    `RMSE over the best peer's, worst set` = max(over_best_peer)
  ))
})
cat("\n")
print(round(targets, 3))
