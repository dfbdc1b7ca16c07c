# Shared by the benchmarks, which run from the top of the checkout on a plain installation.
source("tools/dependencies.R")
install_levnet(any_version("MASS"))
library(levnet)
options(width = 120)

# A script's arguments name the parts to run, and "quick" takes a twentieth of the replicates.
quick <- "quick" %in% commandArgs(trailingOnly = TRUE)
arguments <- setdiff(commandArgs(trailingOnly = TRUE), "quick")
wanted <- function(part) length(arguments) == 0 || any(part %in% arguments)
replicates <- function(count) if (quick) max(count %/% 20, 1) else count

# A row for each seed, from two processes.
replicated <- function(count, trial, ...) {
  do.call(rbind, parallel::mclapply(seq_len(replicates(count)), mc.cores = 2, function(seed) {
    set.seed(seed)
    suppressMessages(suppressWarnings(trial(...)))
  }))
}

reference_csv <- function(...) {
  root <- Sys.getenv("LEVNET_REFERENCE_DATA")
  if (root == "") {
    stop("Set LEVNET_REFERENCE_DATA to the reference data: see bench/README.md.", call. = FALSE)
  }
  utils::read.csv(file.path(root, ...))
}

# The value of an expression, and its wall time in seconds.
timed <- function(expr) {
  started <- Sys.time()
  list(value = expr, seconds = as.numeric(Sys.time() - started, units = "secs"))
}

quietly <- function(expr) suppressWarnings(expr, classes = "levnet_warning")

rmse <- function(errors) sqrt(mean(errors^2))

# The width of a 95% interval, plus 40 times any distance by which the row falls outside.
interval_score <- function(limits, y) {
  outside <- pmax(limits[, "lwr"] - y, 0) + pmax(y - limits[, "upr"], 0)
  mean(limits[, "upr"] - limits[, "lwr"] + 40 * outside)
}

covers <- function(limits, y) mean(y >= limits[, "lwr"] & y <= limits[, "upr"])

geometric_mean <- function(x) exp(mean(log(x)))

show_table <- function(title, rows) {
  cat("\n", title, "\n", sep = "")
  table <- if (is.data.frame(rows)) rows else do.call(rbind, rows)
  print(table, digits = 3, row.names = FALSE)
  invisible(table)
}
