# The share of the lines of R and of C++ that the tests run. Below 90% in either fails.
source("tools/dependencies.R")
require_packages(c(declared_packages(c("Imports", "LinkingTo", "Suggests")), any_version("covr")))

Sys.setenv(NOT_CRAN = "true", MAKEFLAGS = "-j2")
# With counters in Eigen, or atomic ones, the fits would take an hour. It needs GCC.
flags <- "-O2 --coverage -fprofile-update=single -fprofile-exclude-files=include/"
options(covr.flags = c(CXX17FLAGS = flags, LDFLAGS = "--coverage"))
copy <- tempfile()
dir.create(copy)
invisible(file.copy(
  c("DESCRIPTION", "NAMESPACE", "R", "src", "inst", "tests"),
  copy,
  recursive = TRUE
))
unlink(list.files(copy, "\\.s?o$", recursive = TRUE, full.names = TRUE))
lines <- covr::tally_coverage(covr::package_coverage(copy, clean = FALSE), by = "line")

# A line of a header counts once, however many files include it.
lines <- aggregate(value ~ filename + line, lines[grepl("^(R|src)/", lines$filename), ], max)
lines$run <- 100 * (lines$value > 0)
by_file <- sort(tapply(lines$run, lines$filename, mean))
print(round(utils::head(by_file, 10), 1))
by_language <- tapply(lines$run, ifelse(startsWith(lines$filename, "R/"), "R", "C++"), mean)
print(round(by_language, 1))
quit(status = as.integer(length(by_language) < 2 || any(by_language < 90)))
