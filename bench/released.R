# The time of a default fit beside that of version 0.1.0, on the first fold of the 24 experiments.
# The two take turns, each in its own process and on two threads. It needs the git history.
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

time_fit <- function(data) {
  set.seed(1)
  started <- Sys.time()
  suppressWarnings(levnet(y ~ ., data))
  as.numeric(Sys.time() - started, units = "secs")
}

folds <- reference_csv("experiments", "folds.csv")
times <- show_table("Seconds, the best of three", lapply(unique(folds$name), function(name) {
  data <- reference_csv("experiments", paste0(name, ".csv"))
  data <- data[-folds$row[folds$name == name & folds$fold == 1], ]
  seconds <- replicate(3, vapply(sessions, function(one) one$run(time_fit, list(data)), 0))
  data.frame(name, t(apply(seconds, 1, min)))
}))
ratios <- times$present / times$released
show_table("Over 0.1.0", data.frame(geometric_mean = geometric_mean(ratios), most = max(ratios)))
