# Wall time beside caret's tuned nnet, and beside brnn at the same size.
source("bench/common.R")
require_packages(any_version("caret", "nnet", "brnn"))
invisible(lapply(c("caret", "brnn"), loadNamespace))

concrete <- reference_csv("uci", "concrete.csv")
seconds <- rowMeans(vapply(1:3, function(seed) {
  on_threads <- function(threads) {
    set.seed(seed)
    timed(levnet(strength ~ ., concrete, control = levnet_control(threads = threads)))$seconds
  }
  caret <- timed(suppressWarnings(
    caret::train(strength ~ ., concrete, method = "nnet", linout = TRUE, trace = FALSE)
  ))
  c(one = on_threads(1), two = on_threads(2), caret = caret$seconds)
}, numeric(3)))
cat(sprintf(
  "Concrete with defaults: levnet %.1f s, caret %.1f s, ratio %.2f\n",
  seconds[["two"]], seconds[["caret"]], seconds[["two"]] / seconds[["caret"]]
))
cat(sprintf("Two threads are %.2f times as fast as one\n", seconds[["one"]] / seconds[["two"]]))

rows <- lapply(reference_csv("uci", "problems.csv")$name, function(name) {
  data <- reference_csv("uci", paste0(name, ".csv"))
  names(data)[ncol(data)] <- "y"
  splits <- reference_csv("uci", paste0(name, "-test-rows.csv"))
  means <- rowMeans(vapply(1:20, function(split) {
    test <- splits$row[splits$split == split]
    fit <- function(...) {
      set.seed(split)
      timed(quietly(levnet(
        y ~ ., data[-test, ],
        size = 6, decay = "evidence", n_starts = 1, control = list(threads = 1, ...)
      )))
    }
    ours <- fit()
    utils::capture.output(theirs <- timed(brnn::brnn(y ~ ., data[-test, ], neurons = 6)))
    error <- function(run) rmse(data$y[test] - predict(run$value, data[test, ]))
    c(
      levnet_rmse = error(ours), brnn_rmse = error(theirs), levnet_s = ours$seconds,
      brnn_s = theirs$seconds, iterations = ours$value$iterations,
      # What the checks, the scores and the diagnostics cost.
      one_iteration_s = fit(max_iterations = 1)$seconds
    )
  }, numeric(6)))
  data.frame(set = name, t(means), ratio = means[["brnn_s"]] / means[["levnet_s"]])
})
show_table("Six units, one start, one thread, 20 splits", rows)
