# Runs benchmarks, each in its own process: all of them, or those that the arguments name. With the
# argument "quick", each takes a twentieth of its replicates.
benchmarks <- c(
  "real", "accuracy", "designs", "wide", "intervals", "families", "classes", "monotone", "missing",
  "dependence", "dynamic", "lack-of-fit", "domain", "suspects", "formulas", "kinetics",
  "answers", "assays", "planning", "tabarena", "waiting", "speed", "scale"
)

arguments <- commandArgs(trailingOnly = TRUE)
named <- setdiff(arguments, "quick")
if (!all(named %in% benchmarks)) {
  stop("The benchmarks are ", toString(benchmarks), ".", call. = FALSE)
}
statuses <- vapply(if (length(named) > 0) named else benchmarks, FUN.VALUE = 0, function(name) {
  cat("\n==", name, "\n")
  script <- file.path("bench", paste0(name, ".R"))
  system2(file.path(R.home("bin"), "Rscript"), c(script, intersect(arguments, "quick")))
})
quit(status = as.integer(any(statuses != 0)))
