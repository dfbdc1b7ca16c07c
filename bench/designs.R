# Default fits of small designed experiments: their error against the truth over the best peer's,
# and the coverage of their 95% intervals.
source("bench/common.R")
source("bench/design-problems.R")
source("bench/design-peers.R")
options(levnet.threads = 1)

seeds <- seq_len(replicates(20))

score_fit <- function(fit, test) {
  limits <- function(interval) quietly(predict(fit, test, interval = interval))
  c(
    error = rmse(predict(fit, test) - test$truth),
    prediction = covers(limits("prediction"), test$y),
    confidence = covers(limits("confidence"), test$truth),
    stated = prediction_error(fit)$rmse, true = rmse(predict(fit, test) - test$y)
  )
}

run_problem <- function(name) {
  runs <- sapply(seeds, function(seed) {
    set.seed(seed)
    data <- draw_experiment(design_problems[[name]])
    fit <- quietly(levnet(y ~ ., data$train))
    c(
      n = nrow(data$train), peer = peer_errors(data$train, data$test),
      single = score_fit(fit, data$test), committee = score_fit(committee(fit), data$test)
    )
  })
  means <- rowMeans(runs)
  peers <- means[startsWith(names(means), "peer")]
  lapply(c(single = "single", committee = "committee"), function(kind) {
    own <- function(measure) means[[paste(kind, measure, sep = ".")]]
    data.frame(
      name, runs = means[["n"]], best_peer = sub("peer.", "", names(which.min(peers))),
      over_best_peer = own("error") / min(peers), prediction = 100 * own("prediction"),
      confidence = 100 * own("confidence"), stated_over_true = own("stated") / own("true")
    )
  })
}

results <- parallel::mclapply(names(design_problems), run_problem, mc.cores = 2)
figures <- sapply(c("single", "committee"), function(kind) {
  with(show_table(kind, lapply(results, `[[`, kind)), c(
    `error over the best peer's` = geometric_mean(over_best_peer),
    `on the worst problem` = max(over_best_peer),
    `prediction intervals cover, %` = mean(prediction), least = min(prediction),
    most = max(prediction), `confidence intervals cover, %` = mean(confidence),
    least = min(confidence), `stated over true error` = geometric_mean(stated_over_true)
  ))
})
cat("\n")
print(round(figures, 3))
