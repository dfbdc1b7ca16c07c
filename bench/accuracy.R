# Test error and interval coverage with defaults on the 20 standard splits of five data sets.
# Arguments pick the sets, and "peers" runs the other packages in place of levnet.
source("bench/common.R")
options(levnet.threads = 1)

arguments <- commandArgs(trailingOnly = TRUE)
problems <- reference_csv("uci", "problems.csv")
if (any(problems$name %in% arguments)) {
  problems <- problems[problems$name %in% arguments, ]
}

interval_scores <- function(fit, test, ...) {
  limits <- quietly(predict(fit, test, interval = "prediction", ...))
  c(
    rmse = rmse(test$y - limits[, "fit"]), stated = prediction_error(fit)$rmse,
    coverage = covers(limits, test$y), width = mean(limits[, "upr"] - limits[, "lwr"]),
    score = interval_score(limits, test$y)
  )
}

levnet_scores <- function(train, test) {
  fit <- quietly(levnet(y ~ ., train))
  c(
    single = interval_scores(fit, test), committee = interval_scores(committee(fit), test),
    minima = interval_scores(fit, test, method = "minima")[c("coverage", "score")],
    delta_coverage = interval_scores(fit, test, method = "delta")[["coverage"]],
    size = fit$size, loo_rmse = virtual_loo(fit)$rmse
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
  scores <- do.call(rbind, parallel::mclapply(1:20, mc.cores = 2, function(split) {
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
