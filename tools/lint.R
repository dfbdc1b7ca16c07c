# lintr on all the R code: the package, its tests, and the scripts.
source("tools/dependencies.R")
require_packages(any_version("lintr"))

folders <- c("R", "tests", "tools", "bench", "inst", "vignettes")
files <- list.files(folders, "\\.R(md)?$", recursive = TRUE, full.names = TRUE)
files <- setdiff(files, "R/RcppExports.R")
reports <- unlist(parallel::mclapply(files, mc.cores = 2, function(file) {
  found <- as.data.frame(lintr::lint(file))
  sprintf("%s:%d: %s", file, found$line_number, found$message)
}))
writeLines(reports)
quit(status = as.integer(length(reports) > 0))
