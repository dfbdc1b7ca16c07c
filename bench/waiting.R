# The time that users wait, beside the release and beside lm(). The parts are "small", "large",
# "calls" and "limits". Each version lives in its own process, on one thread, and they take turns.
source("bench/common.R")
source("bench/real-problems.R")
source("bench/large-problems.R")
options(levnet.threads = 1)

release <- "bd92e21"

release_library <- function() {
  folder <- file.path(getwd(), ".build", paste0("release-", release))
  if (!dir.exists(file.path(folder, "levnet"))) {
    dir.create(folder, showWarnings = FALSE)
    sources <- tempfile()
    archive <- tempfile(fileext = ".tar")
    system2("git", c("archive", "-o", archive, release))
    utils::untar(archive, exdir = sources)
    utils::install.packages(sources, folder, repos = NULL, type = "source", quiet = TRUE)
  }
  folder
}

start_versions <- function() {
  versions <- parallel::makePSOCKcluster(2)
  parallel::clusterExport(versions, c("timed", "rmse"))
  parallel::clusterApply(versions, c(release_library(), project_library()), function(folder) {
    library(levnet, lib.loc = c(folder, .libPaths()))
    options(levnet.threads = 1)
    summary(committee(levnet(mpg ~ wt + hp, mtcars)))
    NULL
  })
  versions
}

# The release's figures over this checkout's, each summed over the `problems`.
over_this <- function(job, problems) {
  sums <- Reduce(`+`, lapply(problems, function(problem) {
    do.call(cbind, lapply(1:2, function(k) parallel::clusterCall(versions[k], job, problem)[[1]]))
  }))
  sums[, 1] / sums[, 2]
}

small_job <- function(problem) {
  set.seed(problem$seed)
  fit <- timed(levnet(y ~ ., problem$train))
  c(
    fit = fit$seconds, `with its committee` = fit$seconds + timed(committee(fit$value))$seconds,
    summary = timed(summary(fit$value))$seconds
  )
}

large_job <- function(problem) {
  set.seed(problem$seed)
  fit <- timed(levnet(y ~ ., problem$train))
  c(speed = fit$seconds, accuracy = rmse(problem$test$y - predict(fit$value, problem$test)))
}

show_ratios <- function(title, ratios) {
  cat("\n", title, "\n", sep = "")
  print(round(rbind(ratios, `geometric mean` = apply(ratios, 2, geometric_mean)), 2))
}

versions <- if (wanted(c("small", "large", "calls"))) start_versions()

if (wanted("small")) {
  show_ratios("The 48 sets: speed over the release's", t(sapply(sets, function(set) {
    over_this(small_job, lapply(seq_len(replicates(2)), function(k) {
      list(train = set$rows[set$fold != k, ], seed = k)
    }))
  })))
  clean <- lapply(seq_len(replicates(20)), function(seed) {
    c(simulated(400 + seed, 5, 1, friedman), seed = seed)
  })
  show_ratios("The same on 400 clean rows", rbind(friedman = over_this(small_job, clean)))
}

if (wanted("large")) {
  show_ratios("Default fits: this over the release", t(sapply(large_sets, function(set) {
    over_this(large_job, lapply(seq_len(replicates(3)), function(seed) c(set, seed = seed)))
  })))
}

# The median time of each of the `calls`, which take turns.
median_seconds <- function(calls, times, rounds) {
  seconds <- replicate(rounds, vapply(calls, FUN.VALUE = 0, function(call) {
    timed(for (i in seq_len(times)) quietly(call()))$seconds
  }))
  apply(seconds, 1, median) / times
}

one_row <- function(rows) {
  set.seed(1)
  fit <- quietly(levnet(y ~ ., rows))
  fits <- list(lm(y ~ ., rows), fit, committee(fit))
  new <- rows[1, ]
  calls <- Map(fits[c(1, 1, 2, 2, 3)], c(FALSE, TRUE, FALSE, TRUE, TRUE), f = function(fit, band) {
    function() predict(fit, new, interval = if (band) "prediction" else "none")
  })
  seconds <- median_seconds(calls, 20, 11)
  setNames(seconds[3:5] / seconds[c(1, 2, 2)], c("plain", "interval", "committee's interval"))
}

indexed_fit <- function(n_groups) {
  set.seed(1)
  runs <- data.frame(g = gl(n_groups, 10), x = 1:10)
  runs$y <- rnorm(n_groups, 5, 0.5)[runs$g] * runs$x / (2 + runs$x) + rnorm(nrow(runs), sd = 0.1)
  fit <- levnls(y ~ top[g] * x / (half + x), runs, list(top = rep(5, n_groups), half = 2))
  function() confint(fit)
}

class_fit <- function(n_classes) {
  set.seed(1)
  x <- matrix(rnorm(3000), 1000)
  odds <- exp(x %*% matrix(rnorm(3 * n_classes), 3))
  draw <- function(row) sample.int(n_classes, 1, prob = row)
  rows <- data.frame(x, y = factor(apply(odds, 1, draw)))
  fit <- quietly(levnet(y ~ ., rows))
  function() predict(fit, rows[1:100, ], interval = "confidence")
}

if (wanted("calls")) {
  tables <- c(
    list(mcycle = setNames(MASS::mcycle, c("x", "y"))),
    lapply(sets[c("penguins", "suzuki", "chick", "qsar-fish")], `[[`, "rows")
  )
  parallel::clusterExport(versions, c("median_seconds", "quietly"))
  for (k in 1:2) {
    ratios <- t(parallel::parSapply(versions[k], tables, one_row))
    show_ratios(paste("One row, over predict.lm():", c("the release", "this")[k]), ratios)
  }
  growth <- function(make, sizes) {
    seconds <- median_seconds(lapply(sizes, make), 1, 5)
    c(small = seconds[1], large = seconds[2], ratio = seconds[2] / seconds[1])
  }
  cat("\nGrowth, in seconds\n")
  print(digits = 3, rbind(
    `confint(), 20 and 80 parameters` = growth(indexed_fit, c(19, 79)),
    `intervals, 10 and 50 classes` = growth(class_fit, c(10, 50))
  ))
}

if (wanted("limits")) {
  rows <- simulated(2000, 10, 1, friedman)$train
  calls <- list(
    default = list(y ~ .), `noise model` = list(y ~ ., noise = ~X1),
    `three responses` = list(cbind(y, square = y^2, wave = sin(y)) ~ .),
    `Student's noise` = list(y ~ ., family = "student"), `120 units` = list(y ~ ., size = 120),
    `a scheme` = list(y ~ ., size = 1:8, select = k_fold(5))
  )
  cat("\nThe whole call over max_seconds = 0.3\n")
  print(round(digits = 2, median_seconds(times = 1, rounds = 5, lapply(calls, function(given) {
    function() do.call(levnet, c(given, list(data = rows, control = list(max_seconds = 0.3))))
  })) / 0.3))
}
