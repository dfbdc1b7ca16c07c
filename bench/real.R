# Default fits of 48 real sets, over five outer folds: 24 experiments and 24 observed tables.
# Names among the arguments pick the sets, and numbers the seeds.
source("bench/common.R")
source("bench/real-problems.R")
options(levnet.threads = 1)

peers <- lapply(c("baselines.csv", "observed-baselines.csv"), function(file) {
  figures <- reference_csv("experiments", file)
  figures[!figures$method %in% c("single", "committee"), c("name", "method", "rmse")]
})
peers <- do.call(rbind, peers)

numbers <- as.integer(grep("^[0-9]+$", arguments, value = TRUE))
jobs <- expand.grid(
  name = if (any(arguments %in% names(sets))) intersect(arguments, names(sets)) else names(sets),
  seed = if (length(numbers) > 0) numbers else seq_len(replicates(3)) - 1,
  stringsAsFactors = FALSE
)

# The test rows of all five folds, as each of the two models predicts them.
run_job <- function(name, seed) {
  set <- sets[[name]]
  do.call(rbind, lapply(1:5, function(k) {
    set.seed(100 * seed + k)
    test <- set$rows[set$fold == k, ]
    single <- timed(quietly(levnet(y ~ ., set$rows[set$fold != k, ])))
    fits <- list(single = single, committee = timed(committee(single$value)))
    do.call(rbind, Map(fits, names(fits), f = function(fit, model) {
      data.frame(
        name, seed, model, y = test$y, quietly(predict(fit$value, test, interval = "prediction")),
        stated = prediction_error(fit$value)$rmse, seconds = fit$seconds, row.names = NULL
      )
    }))
  }))
}

score_job <- function(rows) {
  error <- rmse(rows$y - rows$fit)
  others <- peers[peers$name == rows$name[1], ]
  data.frame(
    rows[1, c("name", "model")], stated = rmse(rows$stated) / error,
    coverage = 100 * covers(rows, rows$y), over_lm = error / others$rmse[others$method == "lm"],
    over_best_peer = error / min(others$rmse), seconds = mean(rows$seconds)
  )
}

invisible(committee(levnet(dist ~ speed, cars)))
runs <- do.call(rbind, parallel::mcmapply(
  run_job, jobs$name, jobs$seed, SIMPLIFY = FALSE, USE.NAMES = FALSE, mc.cores = 2
))
scores <- do.call(rbind, lapply(split(runs, runs[c("name", "seed", "model")]), score_job))
by_set <- show_table("Over the seeds", aggregate(. ~ name + model, scores, geometric_mean))
by_set$kind <- ifelse(by_set$name %in% names(experiments), "experiments", "observed")
parts <- split(by_set, by_set[c("model", "kind")], drop = TRUE)
print(round(digits = 3, sapply(parts, function(own) {
  with(own, c(
    `stated over true error` = geometric_mean(stated),
    `sets within 15%` = sum(abs(stated - 1) <= 0.15), `sets over 15% too low` = sum(stated < 0.85),
    `coverage, %` = mean(coverage), `least coverage, %` = min(coverage),
    `RMSE over lm's` = geometric_mean(over_lm), `worst over lm's` = max(over_lm),
    `RMSE over the best peer's` = geometric_mean(over_best_peer),
    `worst over the best peer's` = max(over_best_peer), `median seconds` = median(seconds)
  ))
})))
