# Dynamic models, with defaults. The part "real" has free runs on twelve logged processes; "plants"
# has the intervals on simulated ones; "series" has forecasts beside nnetar(); and "time" has the
# cost. Numbers among the arguments are the seeds of "real", and names are its sets.
source("bench/common.R")
source("bench/dynamic-problems.R")
options(levnet.threads = 1)

# The test rows that may set the state. The other sets allow the rows that their models need.
starting_rows <- c(tanks = 50, ced = 10, silverbox = 50)

lagged_by <- function(x, lags) {
  vapply(lags, function(lag) c(rep(NA, lag), utils::head(x, length(x) - lag)), as.double(x))
}

# The peer: least squares on the lags 1 to p of the response and 0 to p of the inputs, with p up to
# 10 by BIC. It gives a function for its free run after the first `given` rows of a record.
linear_arx <- function(train, inputs) {
  columns <- function(rows, p) {
    cbind(1, lagged_by(rows$y, seq_len(p)), do.call(cbind, lapply(rows[inputs], lagged_by, 0:p)))
  }
  fits <- lapply(1:10, function(p) {
    rows <- do.call(rbind, lapply(split(train, train$record), function(own) {
      cbind(own$y, columns(own, p))[-(1:10), ]
    }))
    lm(rows[, 1] ~ rows[, -1] - 1)
  })
  p <- which.min(vapply(fits, BIC, 0))
  weights <- replace(coef(fits[[p]]), is.na(coef(fits[[p]])), 0)
  function(test, given) {
    own <- 1 + seq_len(p)
    driven <- (columns(test, p)[, -own] %*% weights[-own])[-seq_len(given)]
    c(stats::filter(driven, weights[own], "recursive", init = test$y[given + 1 - seq_len(p)]))
  }
}

real_trial <- function(name, seed) {
  rows <- reference_csv("dynamic", paste0(name, if (name == "silverbox") ".csv.gz" else ".csv"))
  rows$record <- if (is.null(rows$record)) 1 else rows$record
  inputs <- grep("^u", names(rows), value = TRUE)
  parts <- split(rows, rows$part)
  set.seed(seed)
  fitted <- timed(quietly(levdyn(reformulate(inputs, "y"), parts$train, groups = ~record)))
  fit <- fitted$value
  together <- committee(fit)
  peer <- linear_arx(parts$train, inputs)
  given <- max(starting_rows[names(starting_rows) == name], 10, unlist(fit$lags))
  do.call(rbind, lapply(split(parts$test, parts$test$record), function(test) {
    scored <- -seq_len(given)
    hidden <- transform(test, y = replace(test$y, scored, NA))
    limits <- function(data, horizon) quietly(predict(fit, data, horizon, "prediction"))[scored, ]
    run <- limits(hidden, 1)
    y <- test$y[scored]
    data.frame(
      name, record = test$record[1], seed, size = fit$size, steps = fit$steps,
      rmse = rmse(y - run[, "fit"]),
      committee = rmse(y - quietly(predict(together, hidden))[scored]),
      arx = rmse(y - peer(test, given)), stated = prediction_error(fit)$rmse,
      cover_1 = covers(limits(test, 1), y), cover_10 = covers(limits(test, 10), y),
      cover_run = covers(run, y), seconds = fitted$seconds
    )
  }))
}

if (wanted("real")) {
  names <- reference_csv("dynamic", "problems.csv")$name
  seeds <- as.integer(grep("^[0-9]+$", arguments, value = TRUE))
  jobs <- expand.grid(
    seed = if (length(seeds) > 0) seeds else seq_len(replicates(5)), stringsAsFactors = FALSE,
    name = if (any(names %in% arguments)) intersect(names, arguments) else names
  )
  runs <- show_table("Free runs", parallel::mcmapply(
    real_trial, jobs$name, jobs$seed, SIMPLIFY = FALSE, mc.cores = 2, mc.preschedule = FALSE
  ))
  show_table("Over the seeds", lapply(split(runs, paste(runs$name, runs$record)), function(own) {
    data.frame(
      own[1, c("name", "record")], median = median(own$rmse), worst = max(own$rmse),
      committee = median(own$committee), arx = own$arx[1], worst_over_arx = max(own$rmse / own$arx)
    )
  }))
  print(round(colMeans(runs[grep("^cover", names(runs))]), 3))
}

plant_trial <- function(draw) {
  fit <- levdyn(y ~ u, draw(500))
  new <- draw(2000)
  unlist(lapply(c(one = 1, ten = 10, run = Inf), function(horizon) {
    limits <- predict(fit, new, horizon, "prediction")[-(1:50), ]
    y <- new$y[-(1:50)]
    error <- rmse(y - limits[, "fit"])
    stated <- prediction_error(fit, horizon = horizon)$rmse
    c(cover = covers(limits, y), stated = stated / error, rmse = error)
  }))
}

if (wanted("plants")) {
  table <- show_table("Simulated plants", Map(names(plants), plants, f = function(name, draw) {
    data.frame(name, t(colMeans(replicated(10, plant_trial, draw))))
  }))
  print(round(sapply(table[-1], function(column) c(mean = mean(column), range(column))), 3))
}

series <- list(
  lynx = lynx, `log lynx` = log(lynx), sunspot.year = sunspot.year, AirPassengers = AirPassengers,
  `log AirPassengers` = log(AirPassengers), nottem = nottem, co2 = co2, Nile = Nile,
  LakeHuron = LakeHuron, UKgas = UKgas, `log UKgas` = log(UKgas), UKDriverDeaths = UKDriverDeaths,
  WWWusage = WWWusage, BJsales = BJsales, ldeaths = ldeaths, fdeaths = fdeaths,
  USAccDeaths = USAccDeaths, JohnsonJohnson = JohnsonJohnson, austres = austres,
  discoveries = discoveries, nhtemp = nhtemp, treering = ts(treering[1:500]),
  front = Seatbelts[, "front"], kms = Seatbelts[, "kms"], DAX = ts(EuStockMarkets[1:400, 1]),
  beaver1 = ts(beaver1$temp)
)

# Forecasts of 1 to 12 steps from six origins.
series_trial <- function(values) {
  results <- lapply(length(values) - 12 - c(0, 3, 7, 10, 14, 17), function(origin) {
    set.seed(origin)
    past <- ts(values[seq_len(origin)], frequency = frequency(values))
    theirs <- forecast(forecast::nnetar(past), h = 12, PI = TRUE, level = 95, npaths = 100)
    list(
      y = cbind(values[origin + 1:12]),
      levdyn = as.matrix(forecast(quietly(levdyn(y ~ 1, past)), 12)[-1]),
      nnetar = cbind(fit = c(theirs$mean), lwr = c(theirs$lower), upr = c(theirs$upper))
    )
  })
  all <- do.call(Map, c(list(rbind), results))
  unlist(lapply(all[-1], function(limits) {
    y <- c(all$y)
    error <- rmse(y - limits[, "fit"])
    c(rmse = error, score = interval_score(limits, y), cover = covers(limits, y))
  }))
}

if (wanted("series")) {
  require_packages(any_version("forecast"))
  trials <- parallel::mclapply(series, function(own) quietly(series_trial(own)), mc.cores = 2)
  table <- do.call(rbind, trials)
  ratios <- table[, 1:2] / table[, 4:5]
  show_table("Over nnetar()'s", data.frame(name = names(series), ratios, table[, c(3, 6)]))
  print(round(c(apply(ratios, 2, geometric_mean), colMeans(table[, c(3, 6)])), 3))
}

if (wanted("time")) {
  show_table("1,000 rows", Map(names(plants), plants, f = function(name, draw) {
    set.seed(1)
    rows <- draw(1000)
    dynamic <- timed(quietly(levdyn(y ~ u, rows)))
    lags <- dynamic$value$lags
    table <- data.frame(y = rows$y, past = lagged_by(rows$y, lags$y), u = lagged_by(rows$u, lags$u))
    static <- timed(suppressMessages(quietly(levnet(y ~ ., table))))
    data.frame(name, seconds = dynamic$seconds, over_levnet = dynamic$seconds / static$seconds)
  }))
  show_table("Growth", lapply(10^(4:(6 - quick)), function(n) {
    set.seed(1)
    rows <- plants[["saturating input, reading"]](n)
    before <- sum(gc(reset = TRUE)[, 2])
    seconds <- timed(levdyn(y ~ u, rows))$seconds
    data.frame(rows = n, seconds, heap_mb = sum(gc()[, 6]) - before)
  }))
}
