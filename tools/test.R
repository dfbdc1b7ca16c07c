# Installs what is missing and runs the tests. An argument keeps the test files that match it.
source("tools/dependencies.R")
suggested <- declared_packages("Suggests")
# Those two serve only the vignettes.
install_levnet(suggested[!names(suggested) %in% c("knitr", "rmarkdown")])

Sys.setenv(NOT_CRAN = "true")
filter <- commandArgs(trailingOnly = TRUE)
results <- as.data.frame(testthat::test_dir(
  "tests/testthat",
  filter = if (length(filter) > 0) filter[1], package = "levnet", load_package = "installed",
  reporter = "summary", stop_on_failure = FALSE
))

# A warning that no test expected counts as a failure.
failed <- results$failed > 0 | results$error | results$warning > 0
skipped <- results$skipped & !failed
cat(sprintf(
  "%d passed, %d failed%s\n", sum(!failed & !skipped), sum(failed),
  if (any(skipped)) sprintf(", %d skipped", sum(skipped)) else ""
))
quit(status = as.integer(any(failed)))
