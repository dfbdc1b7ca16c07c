# Test error and interval coverage with defaults on the 20 standard splits of five data sets.
# Arguments pick the sets, and "peers" runs the other packages in place of levnet.
source("bench/common.R")

arguments <- commandArgs(trailingOnly = TRUE)
problems <- reference_csv("uci", "problems.csv")
if (any(problems$name %in% arguments)) {
  problems <- problems[problems$name %in% arguments, ]
}

interval_scores <- function(fit, test, ...) {
  result <- quietly(predict(fit, test, se.fit = TRUE, interval = "prediction", ...))
  errors <- test$y - result$fit[, "fit"]
  half_widths <- result$fit[, "upr"] - result$fit[, "fit"]
  spreads <- half_widths / qt(0.975, result$df)
  c(
    rmse = rmse(errors), coverage = mean(abs(errors) <= half_widths), width = 2 * mean(half_widths),
    log_lik = mean(dt(errors / spreads, result$df, log = TRUE) - log(spreads))
  )
}

levnet_scores <- function(train, test) {
  run <- timed(quietly(levnet(y ~ ., train)))
  fit <- run$value
  loo <- virtual_loo(fit)
  c(
    single = interval_scores(fit, test), committee = interval_scores(committee(fit), test),
    delta_coverage = interval_scores(fit, test, method = "delta")[["coverage"]],
    size = fit$size, loo_rmse = loo$rmse, reliable = loo$reliable, seconds = run$seconds
  )
}

# nnet has no usable defaults for regression, so it gets standardised data and a common setting.
peer_scores <- function(train, test) {
  x <- scale(train[names(train) != "y"])
  new <- scale(test[colnames(x)], attr(x, "scaled:center"), attr(x, "scaled:scale"))
  network <- nnet::nnet(
    x, scale(train$y), size = 10, decay = 0.1, linout = TRUE, maxit = 500, trace = FALSE
  )
  utils::capture.output(bayesian <- brnn::brnn(x, train$y, neurons = 6))
  predictions <- list(
    lm = suppressWarnings(predict(lm(y ~ ., train), test)),
    nnet = predict(network, new) * sd(train$y) + mean(train$y), brnn = predict(bayesian, new),
    ranger = predict(ranger::ranger(y ~ ., train, num.threads = 1), test)$predictions
  )
  vapply(predictions, function(predicted) rmse(test$y - predicted), numeric(1))
}

peers <- "peers" %in% arguments
if (peers) {
  require_packages(any_version("nnet", "brnn", "ranger"))
}
records <- reference_csv("uci", "records.csv")
results <- sapply(problems$name, function(name) {
  data <- reference_csv("uci", paste0(name, ".csv"))
  names(data)[ncol(data)] <- "y"
  splits <- reference_csv("uci", paste0(name, "-test-rows.csv"))
  scores <- do.call(rbind, parallel::mclapply(1:20, mc.cores = 1 + peers, function(split) {
    test <- splits$row[splits$split == split]
    set.seed(split)
    (if (peers) peer_scores else levnet_scores)(data[-test, ], data[test, ])
  }))
  c(
    colMeans(scores),
    first_row_se = sd(scores[, 1]) / sqrt(20),
    lowest_published = min(records$value[records$dataset == name & records$metric == "rmse"])
  )
})
print(noquote(formatC(results, digits = 4, format = "fg")), right = TRUE)
