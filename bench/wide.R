# More columns than rows, or nearly: spectra, a few inputs among many, and other shapes.
# An argument names the parts to run: spectra, simulated, classes or time.
source("bench/common.R")
require_packages(any_version("pls", "glmnet", "modeldata"))
options(levnet.threads = 1)

as_frame <- function(x, y) {
  frame <- data.frame(y = y)
  frame$x <- unname(unclass(as.matrix(x)))
  frame
}

# Each peer is tuned by cross-validation on the training rows.
partial_squares <- function(training, test) {
  most <- min(25, nrow(training) - 5)
  fit <- pls::plsr(y ~ x, data = training, ncomp = most, validation = "CV")
  drop(predict(fit, test, ncomp = which.min(fit$validation$PRESS)))
}

# By exact leave-one-out. glmnet's path stops far short of the decay that spectra need.
ridge <- function(training, test) {
  z <- scale(training$x)
  y <- training$y - mean(training$y)
  parts <- svd(z)
  along <- drop(crossprod(parts$u, y))
  decays <- parts$d[1]^2 * 10^seq(-11, 2, by = 0.2)
  errors <- vapply(decays, function(decay) {
    kept <- parts$d^2 / (parts$d^2 + decay)
    rmse((y - parts$u %*% (kept * along)) / (1 - 1 / length(y) - parts$u^2 %*% kept))
  }, 0)
  slopes <- parts$v %*% (along * parts$d / (parts$d^2 + decays[which.min(errors)]))
  new <- scale(test$x, attr(z, "scaled:center"), attr(z, "scaled:scale"))
  mean(training$y) + drop(new %*% slopes)
}

lasso <- function(training, test, ...) {
  fit <- glmnet::cv.glmnet(training$x, training$y, ...)
  drop(predict(fit, test$x, s = "lambda.min", type = "response"))
}

# Mean squared errors, and coverages.
compare <- function(data, training_rows, test_rows = -training_rows, truth = NULL) {
  training <- data[training_rows, ]
  test <- data[test_rows, ]
  fit <- quietly(levnet(y ~ x, training))
  limits <- quietly(predict(fit, test, interval = "prediction"))
  squares <- function(predictions) mean((predictions - test$y)^2)
  c(
    levnet = squares(limits[, "fit"]), committee = squares(predict(committee(fit), test)),
    pls = squares(partial_squares(training, test)), ridge = squares(ridge(training, test)),
    lasso = if (!is.null(truth)) squares(lasso(training, test)),
    stated = prediction_error(fit)$risk, covered = covers(limits, test$y),
    mean_covered = if (!is.null(truth)) {
      covers(quietly(predict(fit, test, interval = "confidence")), truth[test_rows])
    }
  )
}

summarise <- function(name, runs) {
  means <- rowMeans(cbind(runs))
  errors <- sqrt(means)
  best <- min(errors[c("pls", "ridge")])
  figures <- c(
    rmse = errors[["levnet"]], over_linear = errors[["levnet"]] / best,
    committee = errors[["committee"]] / best,
    if ("lasso" %in% names(errors)) c(over_lasso = errors[["levnet"]] / errors[["lasso"]]),
    stated = errors[["stated"]] / errors[["levnet"]], means[grepl("covered", names(means))]
  )
  data.frame(data = name, as.list(figures))
}

random_splits <- function(data, n, count) {
  replicate(replicates(count), compare(data, sample.int(nrow(data), n)))
}

meats <- as.data.frame(modeldata::meats)
if (wanted("spectra")) {
  set.seed(1)
  cases <- expand.grid(n = c(60, 172), response = c("fat", "water", "protein"))
  by_case <- function(run) {
    Map(cases$n, as.character(cases$response), f = function(n, response) {
      summarise(paste(response, n), run(as_frame(meats[1:100], meats[[response]]), n))
    })
  }
  show_table("meats, tested on rows 173 to 215", by_case(function(data, n) {
    replicate(replicates(3), compare(data, seq_len(n), 173:215))
  }))
  show_table("Random splits", c(by_case(function(data, n) random_splits(data, n, 6)), list(
    summarise("gasoline 40", random_splits(with(pls::gasoline, as_frame(NIR, octane)), 40, 12)),
    summarise("yarn 21", random_splits(with(pls::yarn, as_frame(NIR, density)), 21, 12))
  )))
}

# Neighbouring columns have that correlation.
draw_columns <- function(n, p, correlation) {
  x <- matrix(rnorm(n * p), n)
  for (j in 2:p) x[, j] <- correlation * x[, j - 1] + sqrt(1 - correlation^2) * x[, j]
  x
}

from_columns <- function(truth, noise, correlation = 0) {
  function(n) {
    x <- draw_columns(n, 150, correlation)
    list(x = x, truth = truth(x), noise = noise)
  }
}

from_factors <- function(truth, noise) {
  function(n) {
    factors <- matrix(rnorm(n * 5), n)
    x <- factors %*% matrix(rnorm(5 * 300), 5) + rnorm(n * 300)
    list(x = x, truth = truth(factors), noise = noise)
  }
}

straight <- function(x) 2 * x[, 10] - 1.5 * x[, 70] + x[, 130]
curved <- function(x) 2 * sin(1.5 * x[, 10]) + x[, 70]^2 + x[, 130]
shapes <- list(
  "3 straight" = from_columns(straight, 1),
  "3 straight, correlated" = from_columns(straight, 1, 0.9),
  "3 curved" = from_columns(curved, 0.5),
  "3 curved, correlated" = from_columns(curved, 0.5, 0.9),
  "3 with a product" = from_columns(function(x) x[, 10] * x[, 70] + x[, 130], 0.5),
  "3 weak" = from_columns(straight, 3),
  "3 weak, correlated" = from_columns(straight, 3, 0.9),
  "10 alike" = from_columns(function(x) rowSums(x[, 1:10 * 14]), 1.5),
  "all, as 1 / rank" = from_columns(function(x) drop(x %*% (3 / sample(150))), 1.5, 0.5),
  "all, weak" = from_columns(function(x) drop(x %*% rnorm(150)) / 12, 1, 0.5),
  "5 factors" = from_factors(rowSums, 0.5),
  "5 factors, curved" = from_factors(function(z) z[, 1]^2 + 2 * tanh(z[, 2]), 0.3),
  "noise" = from_columns(function(x) 0 * x[, 1], 1)
)

if (wanted("simulated")) {
  set.seed(2)
  show_table("Simulated, on 80 rows", Map(names(shapes), shapes, f = function(name, draw) {
    summarise(name, replicate(replicates(12), {
      drawn <- draw(380)
      data <- as_frame(drawn$x, drawn$truth + rnorm(380, sd = drawn$noise))
      compare(data, 1:80, truth = drawn$truth)
    }))
  }))
}

if (wanted("classes")) {
  set.seed(3)
  show_table("Misclassified: classes of fat, on 100 rows of meats", lapply(2:3, function(k) {
    data <- as_frame(meats[1:100], cut(rank(meats$fat), k, labels = letters[seq_len(k)]))
    shares <- rowMeans(replicate(4, {
      rows <- sample.int(nrow(data), 100)
      fit <- quietly(levnet(y ~ x, data[rows, ]))
      peer <- suppressWarnings(lasso(data[rows, ], data[-rows, ], family = "multinomial"))
      c(
        levnet = mean(predict(fit, data[-rows, ], type = "class") != data$y[-rows]),
        stated = prediction_error(fit)$risk,
        lasso = mean(max.col(peer) != as.integer(data$y[-rows]))
      )
    }))
    data.frame(classes = k, as.list(shares))
  }))
}

if (wanted("time")) {
  set.seed(4)
  seconds <- function(p, truth, as_matrix) {
    x <- draw_columns(200, p, 0.5)
    y <- truth(x) + rnorm(200)
    data <- if (as_matrix) as_frame(x, y) else data.frame(y, x)
    sum(system.time(quietly(levnet(y ~ ., data)))[1:2])
  }
  invisible(seconds(150, curved, FALSE))
  truths <- list(straight = straight, curved = curved, dense = function(x) rowMeans(x) * 20)
  cases <- expand.grid(truth = names(truths), matrix = c(TRUE, FALSE), stringsAsFactors = FALSE)
  for (p in c(200, 2000)) {
    cases[[paste(p, "columns")]] <- mapply(seconds, p, truths[cases$truth], cases$matrix)
  }
  show_table("CPU seconds, on 200 rows", cbind(cases, ratio = cases[[4]] / cases[[3]]))
}
