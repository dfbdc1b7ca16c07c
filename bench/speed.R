# The time of networks beside peers. The parts "nnbenchmark" and "large" have the time to a good
# minimum beside nnet, and "peers" that of whole fits beside caret and brnn.
source("bench/common.R")
require_packages(any_version("nnet"))

usual_limits <- c(50, 200, 1000)

# Each returns the training RMSE of every start.
levnet_starts <- function(data, size, n_starts, limit = 1000) {
  fit <- quietly(levnet(
    y ~ ., data,
    size = size, decay = 0, select = "rss", n_starts = n_starts,
    control = levnet_control(threads = 1, max_iterations = limit)
  ))
  sqrt(candidates(fit)$rss / nrow(data))
}

nnet_starts <- function(data, size, n_starts, limit) {
  x <- scale(data[names(data) != "y"])
  y <- scale(data$y)
  sd(data$y) * replicate(n_starts, {
    sqrt(nnet::nnet(x, y, size = size, linout = TRUE, maxit = limit, trace = FALSE)$value / nrow(x))
  })
}

is_good <- function(errors, problem) errors <= max(1.05 * problem$best_median_rmse, 0.002)

# The same seeded run, repeated for a second, so that a short one is not at the mercy of a pause.
fastest <- function(run) {
  runs <- list()
  seconds <- numeric()
  while (sum(seconds) < 1 && length(seconds) < 10) {
    set.seed(1)
    runs <- c(runs, list(timed(run())))
    seconds <- vapply(runs, `[[`, 0, "seconds")
  }
  runs[[which.min(seconds)]]
}

# The limit with the least time per good start. A limit with no good start is credited with one.
best_limit <- function(starts, limits, data, problem) {
  runs <- do.call(rbind, lapply(limits, function(limit) {
    run <- fastest(function() starts(data, problem$hidden, n_starts, limit))
    good <- sum(is_good(run$value, problem))
    data.frame(limit, good, ms = 1000 * run$seconds / max(good, 1))
  }))
  runs[order(runs$good == 0, runs$ms)[1], ]
}

# Timing nnet at every limit would take an hour. Its trace shows every tenth iteration, so a few
# long runs tell which limit spends the fewest iterations per good start.
nnet_limit <- function(data, problem) {
  limits <- seq(10, if (large) 600 else 2000, 10)
  set.seed(2)
  traces <- replicate(if (large) 6 else 40, simplify = FALSE, {
    lines <- utils::capture.output(nnet::nnet(
      scale(data[names(data) != "y"]), scale(data$y),
      size = problem$hidden, linout = TRUE, maxit = max(limits)
    ))
    sd(data$y) *
      sqrt(as.numeric(sub(".*value", "", grep("^(iter|final)", lines, value = TRUE))) / nrow(data))
  })
  steps <- outer(seq_along(limits), lengths(traces), pmin)
  good <- vapply(
    seq_along(traces),
    function(k) is_good(traces[[k]][steps[, k]], problem),
    logical(length(limits))
  )
  if (any(good)) limits[which.min(rowSums(steps) / rowSums(good))] else 200
}

show_nnbenchmark <- function() {
  problems <- merge(
    reference_csv("nnbenchmark", "problems.csv"), reference_csv("nnbenchmark", "records.csv"),
    by.x = "name", by.y = "dataset"
  )
  problems <- problems[(problems$n > 500) == large, ]
  invisible(levnet_starts(data.frame(x = cars$speed, y = cars$dist), 1, 2))
  rows <- lapply(split(problems, problems$name), function(problem) {
    data <- reference_csv("nnbenchmark", paste0(problem$name, if (large) ".csv.gz" else ".csv"))
    set.seed(1)
    lowest <- min(levnet_starts(data, problem$hidden, if (large) 20 else 100))
    ours <- best_limit(
      levnet_starts, c(6, 8, 10, 14, 20, 25, 35, if (!large) c(50, 70, 100)), data, problem
    )
    theirs <- best_limit(nnet_starts, nnet_limit(data, problem), data, problem)
    usual <- vapply(usual_limits, function(limit) {
      theirs$ms / best_limit(levnet_starts, limit, data, problem)$ms
    }, 0)
    data.frame(
      set = problem$name, rmse = round(lowest, 4), record = problem$best_rmse_no_ensemble,
      levnet = ours, nnet = theirs, ratio = theirs$ms / ours$ms,
      ratio = t(setNames(usual, usual_limits))
    )
  })
  table <- show_table("Lowest training RMSE, and milliseconds per good minimum on one thread", rows)
  cat(sprintf(
    "Times nnet: geometric mean %.1f, lowest %.1f\n",
    geometric_mean(table$ratio),
    min(table$ratio)
  ))
  for (limit in usual_limits) {
    ratios <- table[[paste0("ratio.", limit)]]
    cat(sprintf(
      "With levnet's limit simply %d: geometric mean %.1f, lowest %.1f\n",
      limit, geometric_mean(ratios), min(ratios)
    ))
  }
}

# The one large set, bWoodN1, gets fewer starts than the 12 small ones.
for (large in c(FALSE[wanted("nnbenchmark")], TRUE[wanted("large") && !quick])) {
  n_starts <- if (large) 20 else 200
  show_nnbenchmark()
}

if (wanted("peers")) {
  require_packages(any_version("caret", "nnet", "brnn"))
  invisible(lapply(c("caret", "brnn"), loadNamespace))

  concrete <- reference_csv("uci", "concrete.csv")
  seconds <- rowMeans(vapply(seq_len(replicates(3)), function(seed) {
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
    means <- rowMeans(vapply(seq_len(replicates(20)), function(split) {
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
}
