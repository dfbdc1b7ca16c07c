# Wall time beside caret's tuned nnet, and beside brnn at the same size.
source("bench/common.R")
require_packages(any_version("caret", "nnet", "brnn"))
invisible(lapply(c("caret", "brnn"), loadNamespace))

concrete <- reference_csv("uci", "concrete.csv")
set.seed(1)
ours <- timed(levnet(strength ~ ., concrete))
theirs <- timed(suppressWarnings(
  caret::train(strength ~ ., concrete, method = "nnet", linout = TRUE, trace = FALSE)
))
cat(sprintf(
  "Concrete with defaults: levnet %.1f s, caret %.1f s, ratio %.2f\n",
  ours$seconds, theirs$seconds, ours$seconds / theirs$seconds
))
set.seed(1)
alone <- timed(levnet(strength ~ ., concrete, control = levnet_control(threads = 1)))
cat(sprintf("Two threads are %.2f times as fast as one\n", alone$seconds / ours$seconds))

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
