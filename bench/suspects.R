# How many planted mistakes suspect_rows() finds, how often it accuses clean data, and how often the
# 24 real experiments draw a warning.
source("bench/common.R")
options(levnet.threads = 1)

seeds <- 10 + seq_len(replicates(2))

uniform <- function(n, p, from = 0, to = 10) matrix(runif(n * p, from, to), n)
composite <- function(p, centres) {
  rbind(as.matrix(expand.grid(rep(list(c(-1, 1)), p))), diag(p) * 1.5, diag(p) * -1.5,
    matrix(0, centres, p))
}
factorial_runs <- function(p, centres) composite(p, centres)[-(2^p + seq_len(2 * p)), ]
box_behnken <- function() {
  cube <- as.matrix(expand.grid(-1:1, -1:1, -1:1))
  rbind(cube[rowSums(cube^2) == 2, ], matrix(0, 3, 3))
}
mixture <- function() {
  parts <- as.matrix(expand.grid(0:4, 0:4, 0:4))
  parts[rowSums(parts) == 4, ] / 4
}
latin <- function(n, p) replicate(p, (sample(n) - runif(n)) / n)
case <- function(x, truth, sd, formula = NULL) {
  list(x = rlang::enquo(x), truth = rlang::enexpr(truth), sd = sd, formula = formula)
}
cases <- list(
  `design, 13 x 2` = case(composite(2, 5), 60 + 5 * x1 - 3 * x2 - 4 * x1^2 + 2 * x1 * x2, 0.5),
  `design, 20 x 3` = case(composite(3, 6), 40 + 4 * x1 + 2 * x2 * x3 - 3 * x3^2, 0.5),
  `line, 15 x 1` = case(uniform(15, 1), 20 + 3 * x1, 1),
  `bend, 25 x 1` = case(uniform(25, 1), 10 + 30 * (1 - exp(-x1 / 3)), 1),
  `plane, 40 x 4` = case(uniform(40, 4), 50 + 2 * x1 - x2 + x3, 1),
  `wave, 60 x 1` = case(uniform(60, 1), 5 + 2 * sin(x1), 0.15),
  `peak, 100 x 1` = case(uniform(100, 1), 2 + x1 / 5 + 5 * exp(-(x1 - 5)^2), 0.1),
  `ridge, 100 x 3` = case(uniform(100, 3), 30 + 8 * sin(x1 / 2) + x2 * x3 / 5, 0.5),
  `Friedman, 200 x 6` = case(
    uniform(200, 6, 0, 1), 10 * sin(pi * x1 * x2) + 20 * (x3 - 0.5)^2 + 10 * x4 + 5 * x5, 1
  ),
  `saddle, 400 x 2` = case(uniform(400, 2, -2, 2), 10 + 3 * sin(2 * x1) * cos(x2), 0.2),
  `levnls, 14 x 1` = case(uniform(14, 1, 0.2), 200 * x1 / (2 + x1), 4, y ~ a * x1 / (b + x1)),
  `levnls, 80 x 1` = case(uniform(80, 1), 5 + 40 * exp(-x1 / 3), 1, y ~ a + b * exp(-k * x1)),
  `factorial, 11 x 3` = case(
    factorial_runs(3, 3), 50 + 6 * x1 + 4 * x2 + 3 * x1 * x2 - 5 * x3^2, 0.5
  ),
  `factorial, 20 x 4` = case(factorial_runs(4, 4), 30 * exp(0.3 * x1 + 0.2 * x2 - 0.15 * x3), 0.5),
  `Box-Behnken, 15 x 3` = case(box_behnken(), 70 + 5 * x1 - 6 * x2^2 + 4 * x1 * x3, 0.5),
  `mixture, 15 x 3` = case(mixture(), 20 * x1 + 30 * x2 + 45 * x3 + 40 * x1 * x2, 0.5),
  `kinetic, 13 x 2` = case(composite(2, 5), 90 * (1 - exp(-exp(0.8 * x1 + 0.5 * x2))), 1),
  `peaked, 20 x 3` = case(composite(3, 6), 20 + 60 * exp(-((x1 - 0.5)^2 + x2^2 + x3^2) / 3), 1),
  `hypercube, 30 x 3` = case(latin(30, 3), 10 + 40 * x1 / (0.3 + x1) * exp(-x2) + 5 * x3, 0.5),
  `normal, 120 x 2` = case(matrix(rnorm(240), 120), 20 + 4 * tanh(2 * x1) + x2^2, 0.3)
)

# Each changes some rows of one column.
change <- function(column, how) {
  function(data, rows, sd) {
    data[[column]][rows] <- how(data[[column]][rows], sd, data[[column]])
    data
  }
}
either <- function(values, choices) sample(choices, length(values), replace = TRUE)
mistakes <- list(
  shift = change("y", function(y, sd, all) y + either(y, c(-1, 1)) * runif(length(y), 8, 12) * sd),
  cluster = change("y", function(y, sd, all) y + sample(c(-1, 1), 1) * runif(1, 8, 15) * sd),
  slip = change("y", function(y, sd, all) y * either(y, c(-1, 10, 0.1))),
  code = change("y", function(y, sd, all) sample(c(9999, -999), 1)),
  `input slip` = change("x1", function(x, sd, all) x * either(x, c(-1, 10, 0.1))),
  `input swap` = change("x1", function(x, sd, all) min(all) + max(all) - x),
  `input code` = change("x1", function(x, sd, all) sample(c(9999, -999), 1))
)

with_warning <- function(expr) {
  warned <- FALSE
  fit <- withCallingHandlers(expr, levnet_warning = function(warning) {
    warned <<- warned || inherits(warning, "levnet_warning_suspect_rows")
    invokeRestart("muffleWarning")
  })
  list(fit = fit, warned = warned)
}

# `skewed` has lognormal inputs, and `uneven` noise in proportion to the mean. Both are clean.
draw <- function(case, kind) {
  x <- rlang::eval_tidy(case$x)
  if (kind == "skewed") {
    x[] <- max(x) / 5 * rlnorm(length(x))
  }
  data <- setNames(as.data.frame(x), paste0("x", seq_len(ncol(x))))
  mean <- eval(case$truth, data)
  share <- if (kind == "uneven") 2 * (mean - min(mean)) / diff(range(mean)) + 0.2 else 1
  data$y <- mean + rnorm(nrow(x)) * case$sd * share
  rows <- integer()
  if (kind %in% names(mistakes)) {
    n <- max(1, floor(nrow(x) * sample(c(0.02, 0.05, 0.05), 1)))
    centre <- x[sample(nrow(x), 1), ]
    rows <- if (kind == "cluster") order(colSums((t(x) - centre)^2))[1:n] else sample(nrow(x), n)
    data <- mistakes[[kind]](data, rows, case$sd)
  }
  # A mistake counts if it is a code, or moves the response or its true mean by 8 deviations.
  moved <- abs(eval(case$truth, data) - mean) + abs(data$y - mean) * !startsWith(kind, "input")
  counted <- kind %in% c("shift", "cluster", "code", "input code") | moved > 8 * case$sd
  list(data = data, rows = rows, counted = intersect(rows, which(counted)))
}

trial <- function(name, kind, seed) {
  case <- cases[[name]]
  set.seed(seed * 1000 + match(name, names(cases)) * 20 + match(kind, kinds))
  drawn <- draw(case, kind)
  run <- with_warning(
    if (is.null(case$formula)) levnet(y ~ ., drawn$data) else levnls(case$formula, drawn$data)
  )
  averaged <- is.null(case$formula) && seed %% 2 == 0
  found <- suspect_rows(if (averaged) quietly(committee(run$fit)) else run$fit)
  hits <- found[found$row %in% drawn$counted, ]
  data.frame(
    name, kind, seed, planted = length(drawn$counted), found = length(unique(hits$row)),
    named = sum(hits$column == if (startsWith(kind, "input")) "x1" else "y"),
    false = sum(!found$row %in% drawn$rows), warned = run$warned
  )
}

kinds <- c(names(mistakes), "clean", "skewed", "uneven")
plan <- expand.grid(name = names(cases), kind = kinds, seed = seeds, stringsAsFactors = FALSE)
trials <- do.call(rbind, do.call(Map, c(trial, plan)))

score <- function(trials, by) {
  lapply(split(trials, factor(trials[[by]], unique(trials[[by]]))), function(part) {
    with(part, data.frame(
      part[1, by, drop = FALSE], sets = nrow(part), planted = sum(planted),
      found = sum(found) / sum(planted), right_column = sum(named) / sum(found),
      no_false_row = mean(false == 0), warned = mean(warned)
    ))
  })
}
trials$all <- "all"
planted <- trials[trials$kind %in% names(mistakes), ]
show_table("By kind", c(score(trials, "kind")))
show_table("Planted mistakes, by case", score(planted, "name"))
show_table("Planted mistakes", score(planted, "all"))

real <- lapply(reference_csv("experiments", "problems.csv")$name, function(name) {
  set.seed(1)
  run <- with_warning(levnet(y ~ ., reference_csv("experiments", paste0(name, ".csv"))))
  data.frame(name, rows = nobs(run$fit), suspects = nrow(suspect_rows(run$fit)), run["warned"])
})
real <- show_table("Real experiments", real)
cat("\nWarnings:", sum(real$warned), "of", nrow(real), "\n")
