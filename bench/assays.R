# Censored and ordinal responses, detection limits, and comparisons of curves. The arguments
# "censored", "ordinal", "limits" and "curves" run those parts alone.
source("bench/common.R")
require_packages(any_version("carData", "ordinal", "survival"))
library(survival)
options(levnet.threads = 1)

hill <- function(x, bottom, top, half, slope) bottom + (top - bottom) / (1 + (half / x)^slope)

# Each has 30% of its rows below a limit or, for `side` 1, above one.
censored_formulas <- list(
  decay = list(
    model = quote(a * exp(-k * x)), truth = c(a = 2, k = 0.5), x = seq(0.25, 8, length = 30),
    sd = 0.05, side = -1
  ),
  fatigue = list(
    model = quote(a + b * log(x)), truth = c(a = 65, b = -9), x = rep(seq(280, 400, 30), 4),
    sd = 0.5, side = 1
  ),
  plate = list(
    model = quote(hill(x, 0, top, half, slope)), truth = c(top = 3, half = 20, slope = 1.2),
    x = rep(400 / 2.5^(0:7), 3), sd = 0.08, side = -1
  )
)

censor <- function(y, means, sd, side) {
  share <- function(limit) mean(pnorm(side * (means - limit) / sd)) - 0.3
  limit <- uniroot(share, range(means) + c(-5, 5) * sd)$root
  data.frame(y = if (side < 0) pmax(y, limit) else pmin(y, limit), seen = side * (limit - y) > 0)
}

formula_trial <- function(problem) {
  means <- eval(problem$model, c(as.list(problem$truth), problem["x"]))
  data <- censor(means + rnorm(length(means), 0, problem$sd), means, problem$sd, problem$side)
  data$x <- problem$x
  type <- if (problem$side < 0) "left" else "right"
  formula <- eval(bquote(Surv(y, seen, type = .(type)) ~ .(problem$model)))
  fit <- quietly(levnls(formula, data, start = problem$truth))
  limits <- quietly(confint(fit))
  c(
    coef(fit) - problem$truth,
    !(limits[, 1] > problem$truth | limits[, 2] < problem$truth) %in% TRUE,
    covers(quietly(predict(fit, interval = "confidence")), means)
  )
}

censored_networks <- list(
  wave = list(n = 80, d = 1, sd = 0.2, f = function(x) sin(6 * x[, 1])),
  bend = list(n = 100, d = 2, sd = 0.15, f = function(x) exp(-3 * x[, 1]) * (1 + 2 * x[, 2]) + 0.3),
  ridge = list(n = 150, d = 4, sd = 0.3, f = function(x) {
    2 * tanh(3 * (x[, 1] - x[, 2])) + x[, 3] + 3
  })
)

network_trial <- function(problem) {
  draw <- function(n) as.data.frame(matrix(runif(n * problem$d), n))
  inputs <- draw(problem$n)
  new <- draw(200)
  means <- problem$f(as.matrix(inputs))
  truth <- problem$f(as.matrix(new))
  data <- cbind(inputs, censor(means + rnorm(problem$n, 0, problem$sd), means, problem$sd, -1))
  fit <- quietly(levnet(Surv(y, seen, type = "left") ~ ., data))
  plain <- function(values, rows = TRUE) {
    rmse(predict(quietly(levnet(y ~ ., cbind(inputs, y = values)[rows, ])), new) - truth)
  }
  error <- rmse(predict(fit, new) - truth)
  c(
    covered = covers(quietly(predict(fit, new, interval = "confidence")), truth), error = error,
    stated = prediction_error(fit)$rmse / sqrt(error^2 + problem$sd^2),
    dropped = plain(data$y, data$seen), limit = plain(data$y),
    half = plain(ifelse(data$seen, data$y, data$y / 2))
  )
}

if (wanted("censored")) {
  show_table("Censored formulas: largest bias in standard errors; coverage", lapply(
    censored_formulas, function(problem) {
      runs <- replicated(400, formula_trial, problem)
      own <- seq_along(problem$truth)
      covered <- colMeans(runs[, length(own) + own])
      c(
        bias = max(abs(colMeans(runs[, own])) / apply(runs[, own], 2, sd)), least = min(covered),
        most = max(covered), curve = mean(runs[, ncol(runs)])
      )
    }
  ))
  show_table("Censored networks: coverage; RMSE from the truth; stated over true error", lapply(
    censored_networks, function(problem) colMeans(replicated(70, network_trial, problem))
  ))
}

ordered_sets <- function() {
  housing <- MASS::housing[rep(seq_len(72), MASS::housing$Freq), 1:4]
  survey <- na.omit(MASS::survey[c("Exer", "Sex", "Pulse", "Height", "Age", "Smoke")])
  survey$Exer <- ordered(survey$Exer, c("None", "Some", "Freq"))
  sets <- list(
    housing = housing, survey = survey, wine = ordinal::wine[c("rating", "temp", "contact")],
    soup = ordinal::soup[c("SURENESS", "PROD", "SOUPTYPE", "COLD", "GENDER")],
    diamonds = as.data.frame(
      ggplot2::diamonds[seq(1, 53940, 54), c("cut", "depth", "table", "carat")]
    ),
    beliefs = carData::WVS[seq(1, 5381, 4), ], karnofsky = na.omit(lung[c(
      "ph.karno", "age", "sex", "pat.karno", "wt.loss", "ph.ecog"
    )])
  )
  sets$karnofsky$ph.karno <- pmax(sets$karnofsky$ph.karno, 60)
  lapply(sets, function(data) cbind(grade = ordered(data[[1]]), data[-1]))
}

ordinal_losses <- function(data) {
  folds <- sample(rep_len(1:5, nrow(data)))
  losses <- lapply(1:5, function(k) {
    train <- data[folds != k, ]
    test <- data[folds == k, ]
    predicted <- suppressWarnings(suppressMessages(list(
      ordinal = predict(levnet(grade ~ ., train, family = "ordinal"), test),
      polr = predict(MASS::polr(grade ~ ., train), test, "probs"),
      multinom = predict(nnet::multinom(grade ~ ., train, trace = FALSE), test, "probs"),
      classes = predict(levnet(grade ~ ., train), test)
    )))
    sapply(predicted, function(p) -log(pmax(p[cbind(seq_len(nrow(p)), test$grade)], 1e-15)))
  })
  colMeans(do.call(rbind, losses))
}

if (wanted("ordinal")) {
  losses <- lapply(ordered_sets(), function(data) {
    own <- colMeans(replicated(2, ordinal_losses, data))
    c(own, ratio = own[[1]] / min(own[-1]), over_linear = own[[1]] / min(own[2:3]))
  })
  show_table("Log loss on ordered responses", losses)
  means <- apply(sapply(losses, `[`, c("ratio", "over_linear")), 1, geometric_mean)
  cat("Geometric means of the ratios:", means, "\n")
}

# The chances that a blank is declared, and that a sample at the detection limit is not.
limit_trial <- function(direction, floor, ...) {
  ends <- if (direction > 0) c(0.08, 3) else c(3, 0.08)
  curve <- function(x) hill(x, ends[1], ends[2], 20, 1.1)
  noise <- function(x) floor + 0.04 * curve(x)
  data <- data.frame(x = rep(c(0, 400 / 2.5^(0:7)), 3))
  data$y <- curve(data$x) + rnorm(27, 0, noise(data$x))
  fit <- quietly(levnls(y ~ hill(x, bottom, top, half, slope), data, ...))
  limits <- quietly(detection_limits(fit))
  critical <- predict(fit, data.frame(x = limits$decision))
  passes <- function(x) pnorm(direction * (curve(x) - critical) / noise(x))
  c(positives = passes(0)[[1]], negatives = 1 - passes(limits$detection)[[1]])
}

if (wanted("limits")) {
  rates <- function(...) colMeans(replicated(150, limit_trial, ...))
  show_table("Errors at the detection limits", list(
    `rising, constant CV` = rates(1, 0, noise = ~.fitted),
    `rising, with a floor` = rates(1, 0.01, noise = ~.fitted),
    `falling, with a floor` = rates(-1, 0.01, noise = ~.fitted),
    `rising, no noise given` = rates(1, 0.01), `falling, no noise given` = rates(-1, 0.01)
  ))
}

# Two lots on parallel curves, with a potency of 1.5.
curve_trial <- function(growing) {
  data <- expand.grid(x = 400 / 2.5^(0:7), well = 1:2, lot = c("standard", "test"))
  means <- hill(data$x, 0.1, 3, c(20, 20 / 1.5)[data$lot], 1.1)
  data$y <- means + rnorm(32, 0, if (growing) 0.05 * means else 0.06)
  noise <- if (growing) ~.fitted
  parallel <- levnls(y ~ hill(x, bottom, top, half[lot], slope), data, noise = noise)
  free <- levnls(y ~ hill(x, bottom[lot], top[lot], half[lot], slope[lot]), data, noise = noise)
  separate <- levnls(y ~ hill(x, bottom, top, half, slope), data, noise = noise, by = ~lot)
  rejects <- function(other) utils::tail(unlist(anova(parallel, other)), 1)[[1]] < 0.05
  holds <- function(fit) {
    potency <- derived(fit, half["standard"] / half["test"])
    potency$conf.low < 1.5 && potency$conf.high > 1.5
  }
  c(
    indexed = rejects(free), by = rejects(separate), potency = holds(parallel), by = holds(separate)
  )
}

if (wanted("curves")) {
  show_table("Parallel curves that are rejected; coverage of the potency", lapply(
    c(even = FALSE, growing = TRUE),
    function(growing) colMeans(replicated(300, curve_trial, growing))
  ))
}
