# na_impute against dropping rows and against filling with means, on the real experiments that have
# six or more inputs, with 10% of the input cells removed at random. Default fits, over five outer
# folds. Arguments pick the sets, and a number among them changes the seed.
source("bench/common.R")
options(levnet.threads = 1)

problems <- reference_csv("experiments", "problems.csv")
names <- problems$name[problems$inputs >= 6]
if (any(names %in% arguments)) {
  names <- intersect(names, arguments)
} else if (quick) {
  names <- names[2]
}
seed <- as.integer(c(grep("^[0-9]+$", arguments, value = TRUE), 0)[1])
folds <- reference_csv("experiments", "folds.csv")

with_means <- function(data, means) {
  data[] <- Map(function(values, mean) replace(values, is.na(values), mean), data, means)
  data
}

# Each test row is predicted twice: `whole`, and with its `holes`. The other fits cannot predict
# a row with holes, so they are given the means there. A fit to the `intact` rows shows the most
# that any filling could gain.
run_fold <- function(training, intact, whole, holes) {
  means <- colMeans(training, na.rm = TRUE)
  others <- list(drop = na.omit(training), means = with_means(training, means), intact = intact)
  # The refits change no prediction.
  others <- lapply(others, function(data) {
    quietly(levnet(y ~ ., data, control = levnet_control(refits = 0)))
  })
  fit <- quietly(levnet(y ~ ., training, na.action = na_impute))
  data.frame(
    y = whole$y, filled = !complete.cases(holes), stated = prediction_error(fit)$rmse,
    quietly(predict(fit, holes, interval = "prediction")),
    holes = lapply(others, predict, with_means(holes, means)),
    whole = lapply(c(others, list(fit = fit)), predict, whole)
  )
}

run_set <- function(name) {
  whole <- holes <- reference_csv("experiments", paste0(name, ".csv"))
  set.seed(seed)
  for (input in setdiff(names(whole), "y")) {
    holes[[input]][runif(nrow(whole)) < 0.1] <- NA
  }
  fold <- with(folds[folds$name == name, ], fold[order(row)])
  do.call(rbind, lapply(1:5, function(k) {
    set.seed(100 * seed + k)
    run_fold(holes[fold != k, ], whole[fold != k, ], whole[fold == k, ], holes[fold == k, ])
  }))
}

score_set <- function(rows, name) {
  error <- function(column) rmse(rows$y - rows[[column]])
  data.frame(
    name, rmse = error("fit"), over_drop = error("fit") / error("holes.drop"),
    over_means = error("fit") / error("holes.means"),
    whole_over_drop = error("whole.fit") / error("whole.drop"),
    whole_over_means = error("whole.fit") / error("whole.means"),
    intact_over_drop = error("whole.intact") / error("whole.drop"),
    stated = rmse(rows$stated) / error("fit"),
    cover_complete = covers(rows[!rows$filled, ], rows$y[!rows$filled]),
    cover_filled = covers(rows[rows$filled, ], rows$y[rows$filled])
  )
}

runs <- lapply(names, run_set)
sets <- show_table("na_impute", Map(score_set, runs, names))
cat("\nGeometric means\n")
overall <- function(sets) sapply(sets[3:8], geometric_mean)
# With 25 inputs, too few rows of that set are complete for any fit to them.
print(round(cbind(
  all = overall(sets), `without steel-fatigue` = overall(sets[sets$name != "steel-fatigue", ])
), 3))
rows <- do.call(rbind, runs)
cat("\nCoverage over all the rows\n")
print(round(sapply(split(rows, ifelse(rows$filled, "filled", "complete")), function(rows) {
  covers(rows, rows$y)
}), 3))
