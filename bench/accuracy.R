# Test error and coverage with defaults. The parts are "standard", on the 20 splits of five standard
# sets, "peers" on the same, and "small", on small sets that come with R.
source("bench/common.R")
options(levnet.threads = 1)

# The test rows are drawn at random from among the others, so they are new rows and no new groups.
interval_scores <- function(fit, test, ...) {
  limits <- quietly(predict(fit, test, interval = "prediction", ...))
  c(
    rmse = rmse(test$y - limits[, "fit"]), stated = prediction_error(fit, new = "row")$rmse,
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

standard_scores <- function(name, score_split) {
  records <- reference_csv("uci", "records.csv")
  data <- reference_csv("uci", paste0(name, ".csv"))
  names(data)[ncol(data)] <- "y"
  splits <- reference_csv("uci", paste0(name, "-test-rows.csv"))
  splits_used <- seq_len(replicates(20))
  scores <- do.call(rbind, parallel::mclapply(splits_used, mc.cores = 2, function(split) {
    test <- splits$row[splits$split == split]
    set.seed(split)
    score_split(data[-test, ], data[test, ])
  }))
  c(
    colMeans(scores),
    first_row_se = sd(scores[, 1]) / sqrt(nrow(scores)),
    lowest_published = min(records$value[records$dataset == name & records$metric == "rmse"])
  )
}

show_standard <- function(score_split) {
  results <- sapply(reference_csv("uci", "problems.csv")$name, standard_scores, score_split)
  print(noquote(formatC(results, digits = 4, format = "fg")), right = TRUE)
}

if (wanted("standard")) {
  show_standard(levnet_scores)
}

if (wanted("peers")) {
  require_packages(any_version("nnet", "brnn", "ranger"))
  show_standard(peer_scores)
}

over_seeds <- function(name, run) {
  values <- replicated(10, run)
  data.frame(measure = name, mean = mean(values), lowest = min(values), highest = max(values))
}

error_rate <- function(fit, data, observed) mean(predict(fit, data, type = "class") != observed)
births <- transform(MASS::birthwt[-1], race = factor(race))
helmets <- MASS::mcycle

if (wanted("small")) {
  show_table("Errors", list(
    over_seeds("mcycle, five-fold RMSE", function() {
      cross_validate(levnet(accel ~ times, helmets), k_fold(5))$rmse
    }),
    over_seeds("mcycle, seconds a fit", function() timed(levnet(accel ~ times, helmets))$seconds),
    over_seeds("mcycle, stated RMSE", function() {
      prediction_error(levnet(accel ~ times, helmets))$rmse
    }),
    over_seeds("birthwt, five-fold RMSE over lm's", function() {
      models <- list(levnet(bwt ~ ., births), lm(bwt ~ ., births))
      errors <- select_model(models, k_fold(5))$table$rmse
      errors[1] / errors[2]
    }),
    over_seeds("synth.te, error rate", function() {
      error_rate(levnet(factor(yc) ~ ., MASS::synth.tr), MASS::synth.te, MASS::synth.te$yc)
    }),
    over_seeds("Pima.te, committee's error rate", function() {
      error_rate(committee(levnet(type ~ ., MASS::Pima.tr)), MASS::Pima.te, MASS::Pima.te$type)
    }),
    over_seeds("iris, five-fold error rate", function() {
      cross_validate(levnet(Species ~ ., iris), k_fold(5))$risk
    })
  ))

  set.seed(1)
  held_out <- do.call(rbind, lapply(1:5, function(round) {
    folds <- split(seq_len(nrow(helmets)), sample(rep_len(1:10, nrow(helmets))))
    do.call(rbind, lapply(folds, function(test) {
      fit <- levnet(accel ~ times, helmets[-test, ])
      cbind(helmets[test, ], predict(fit, helmets[test, ], interval = "prediction"))
    }))
  }))
  show_table("mcycle, held out", aggregate(
    cbind(coverage = accel >= lwr & accel <= upr, width = upr - lwr) ~ I(times < 14), held_out, mean
  ))
}
