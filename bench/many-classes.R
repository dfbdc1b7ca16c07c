# The time of a default fit as the classes grow in number, beside nnet::multinom(), on one thread.
# The arguments are the numbers of classes to try.
source("bench/common.R")
require_packages(any_version("nnet"))

counts <- as.integer(commandArgs(trailingOnly = TRUE))
counts <- if (length(counts) > 0) counts else c(5L, 20L, 50L)

# Each class has random log odds in six inputs. If `bent`, they also depend on two products.
draw_classes <- function(n_rows, n_classes, bent) {
  set.seed(n_classes)
  slopes <- matrix(rnorm(8 * n_classes), 8) * c(rep(1, 6), bent, bent)
  x <- matrix(rnorm(6 * n_rows), n_rows)
  odds <- exp(cbind(x, x[, 1] * x[, 2], x[, 3]^2 - 1) %*% slopes)
  data.frame(x, y = factor(apply(odds, 1, function(row) sample.int(n_classes, 1, prob = row))))
}

# In CPU seconds, which other work on the machine disturbs less.
measure <- function(fit_to, type, training, test) {
  set.seed(1)
  seconds <- system.time(fit <- fit_to(training))[["user.self"]]
  probabilities <- predict(fit, test, type = type)
  chosen <- cbind(seq_len(nrow(test)), match(test$y, colnames(probabilities)))
  list(fit = fit, seconds = seconds, log_loss = -mean(log(probabilities[chosen]), na.rm = TRUE))
}

ours <- function(data) quietly(levnet(y ~ ., data, control = levnet_control(threads = 1)))
theirs <- function(data) nnet::multinom(y ~ ., data, trace = FALSE, maxit = 1000)

invisible(ours(draw_classes(60, 3, FALSE)))
cases <- expand.grid(classes = counts, bent = c(FALSE, TRUE))
rows <- lapply(split(cases, seq_len(nrow(cases))), function(case) {
  data <- draw_classes(3000, case$classes, case$bent)
  training <- droplevels(data[1:1000, ])
  levnet <- measure(ours, "response", training, data[-(1:1000), ])
  multinom <- measure(theirs, "probs", training, data[-(1:1000), ])
  data.frame(
    case,
    size = levnet$fit$size, levnet = levnet[-1], multinom = multinom[-1],
    ratio = levnet$seconds / multinom$seconds
  )
})
table <- show_table("1,000 rows and 6 inputs: seconds, and the log loss on new rows", rows)
for (truth in split(table, table$bent)) {
  cat(sprintf(
    "%s truth: %d classes take %.1f times as long as %d\n",
    if (truth$bent[1]) "Bent" else "Linear", max(counts),
    truth$levnet.seconds[which.max(counts)] / truth$levnet.seconds[which.min(counts)], min(counts)
  ))
}
