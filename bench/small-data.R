# Defaults on the small data sets that come with R, over ten seeds.
source("bench/common.R")

over_seeds <- function(name, run) {
  values <- vapply(1:10, function(seed) {
    set.seed(seed)
    quietly(run())
  }, numeric(1))
  data.frame(measure = name, mean = mean(values), lowest = min(values), highest = max(values))
}

error_rate <- function(fit, data, observed) mean(predict(fit, data, type = "class") != observed)
births <- transform(MASS::birthwt[-1], race = factor(race))
helmets <- MASS::mcycle

show_table("Errors", list(
  over_seeds("mcycle, five-fold RMSE", function() {
    cross_validate(levnet(accel ~ times, helmets), k_fold(5))$rmse
  }),
  over_seeds("mcycle, seconds a fit", function() timed(levnet(accel ~ times, helmets))$seconds),
  over_seeds("mcycle, stated RMSE", function() {
    prediction_error(levnet(accel ~ times, helmets))$rmse
  }),
  over_seeds("birthwt, five-fold RMSE over lm's", function() {
    errors <- select_model(list(levnet(bwt ~ ., births), lm(bwt ~ ., births)), k_fold(5))$table$rmse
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
