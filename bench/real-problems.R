# The 48 real sets, each with its `rows` and the outer `fold` of each.
require_packages(any_version("AER", "carData", "mlbench", "modeldata", "robustbase"))

folds <- reference_csv("experiments", "folds.csv")
experiments <- lapply(split(folds, folds$name), function(own) {
  rows <- reference_csv("experiments", paste0(own$name[1], ".csv"))
  list(rows = rows, fold = own$fold[order(own$row)])
})
source(file.path(Sys.getenv("LEVNET_REFERENCE_DATA"), "experiments", "observed.R"))
sets <- c(experiments, observed_sets())
