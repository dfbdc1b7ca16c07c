# The time of a default fit beside that of version 0.1.0, on the first fold of the 24 experiments.
# With the argument "large", on simulated sets whose truths need many units. The two versions take
# turns, each in its own process and on one thread. It needs the git history.
source("bench/common.R")
require_packages(any_version("callr"))

released <- file.path(dirname(project_library()), "released")
if (!dir.exists(file.path(released, "levnet"))) {
  sources <- tempfile()
  dir.create(released, showWarnings = FALSE)
  system2("git", c("archive", "--output", paste0(sources, ".tar"), "dd47fa0"))
  utils::untar(paste0(sources, ".tar"), exdir = sources)
  arguments <- c("INSTALL", paste0("--library=", shQuote(released)), sources)
  stopifnot(is.null(r_cmd(arguments, build_variables())))
}

sessions <- lapply(c(released = released, present = project_library()), function(library) {
  session <- callr::r_session$new()
  session$run(function(library) library(levnet, lib.loc = library), list(library))
  session
})

# The seconds, and the RMSE on the `test` rows.
time_fit <- function(training, test, seed) {
  set.seed(seed)
  started <- Sys.time()
  fit <- suppressWarnings(levnet(y ~ ., training, control = levnet_control(threads = 1)))
  seconds <- as.numeric(Sys.time() - started, units = "secs")
  c(seconds = seconds, rmse = sqrt(mean((test$y - suppressWarnings(predict(fit, test)))^2)))
}

compare <- function(name, data, tested, seeds) {
  runs <- lapply(seeds, function(seed) {
    arguments <- list(data[-tested, ], data[tested, ], seed)
    unlist(lapply(sessions, function(one) one$run(time_fit, arguments)))
  })
  data.frame(name, rows = nrow(data) - length(tested), t(Reduce(`+`, runs) / length(seeds)))
}

# The reach of an arm with eight joints, and a sum of waves and a bump in five inputs.
truths <- list(
  arm = function(n) {
    x <- matrix(runif(8 * n, -pi / 2, pi / 2), n)
    angles <- t(apply(x, 1, cumsum)) / 2
    across <- (rowSums(cos(angles)) / 4 - 1)^2 + (rowSums(sin(angles)) / 4 - 0.5)^2
    truth <- sqrt(across + sin(x[, 1] * x[, 5])^2 / 4)
    data.frame(x, y = truth + rnorm(n, 0, 0.1 * sd(truth)))
  },
  waves = function(n) {
    x <- matrix(runif(5 * n, -1, 1), n)
    truth <- sin(3 * x[, 1] * x[, 2]) + cos(4 * x[, 3]) * x[, 4] + exp(-4 * (x[, 5]^2 + x[, 1]^2))
    data.frame(x, y = truth + rnorm(n, 0, 0.2 * sd(truth)))
  }
)

large_sets <- function() {
  Map(c("waves", "arm", "arm", "waves"), c(4000, 7400, 30000, 1e5), f = function(name, n) {
    set.seed(1)
    compare(name, truths[[name]](n + 5000), seq_len(5000), 1)
  })
}

real_sets <- function() {
  folds <- reference_csv("experiments", "folds.csv")
  lapply(unique(folds$name), function(name) {
    data <- reference_csv("experiments", paste0(name, ".csv"))
    compare(name, data, folds$row[folds$name == name & folds$fold == 1], 1:3)
  })
}

invisible(compare("first call", data.frame(x = cars$speed, y = cars$dist), 1, 1))
large <- identical(commandArgs(trailingOnly = TRUE), "large")
times <- show_table("Means over the seeds", if (large) large_sets() else real_sets())
speeds <- times$released.seconds / times$present.seconds
show_table("Speed over 0.1.0's", data.frame(
  geometric_mean = geometric_mean(speeds), least = min(speeds), most = max(speeds)
))
