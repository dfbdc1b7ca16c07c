# Installs what levnet and the core tests need, and runs the tests. With --all it installs the
# adapters' packages too, and a skipped test fails. Another argument keeps the files that match it.
source("tools/dependencies.R")
arguments <- commandArgs(trailingOnly = TRUE)
everything <- "--all" %in% arguments
filter <- setdiff(arguments, "--all")
if (length(filter) > 1 || any(startsWith(filter, "--"))) {
  stop("Usage: Rscript tools/test.R [--all] [pattern]", call. = FALSE)
}
install_levnet(test_packages(everything))

Sys.setenv(
  NOT_CRAN = "true", TESTTHAT_PARALLEL = Sys.getenv("TESTTHAT_PARALLEL", "true"),
  TESTTHAT_CPUS = Sys.getenv("TESTTHAT_CPUS", "2")
)
# A bare container has the C locale, in which the tests of non-ASCII names would skip.
if (!l10n_info()$`UTF-8` && nzchar(suppressWarnings(Sys.setlocale("LC_CTYPE", "C.UTF-8")))) {
  Sys.setenv(LC_ALL = "C.UTF-8")
}
reporter <- testthat::SummaryReporter$new(show_praise = FALSE)
results <- as.data.frame(testthat::test_dir(
  "tests/testthat",
  filter = if (length(filter) > 0) filter, package = "levnet", load_package = "installed",
  reporter = reporter, stop_on_failure = FALSE
))

# The reporter also knows of a skip outside any test, which ends its file and is not in the results.
skips <- reporter$skips$as_list()
reasons <- sub("^Reason: ", "", vapply(skips, conditionMessage, ""))
tests <- vapply(skips, function(skip) c(skip$test, "the rest of a file")[1], "")
refused <- everything & !grepl("LEVNET_REFERENCE_DATA|processor", reasons)
adapters <- setdiff(names(test_packages(all = TRUE)), names(test_packages()))
for_adapter <- grepl(sprintf("\\b(%s)\\b", paste(adapters, collapse = "|")), reasons)

if (any(refused)) {
  cat("\nThese tests may not skip under --all:\n")
  cat(sprintf("  %s (%s)\n", tests, reasons)[refused], sep = "")
} else if (any(for_adapter)) {
  cat("\nThese adapter tests were skipped:\n")
  cat(sprintf("  %s (%s)\n", tests, reasons)[for_adapter], sep = "")
  cat("To install their packages and run them: Rscript tools/test.R --all\n")
}

# A warning that no test expected counts as a failure. .ci/run reads the last line.
failed <- results$failed > 0 | results$error | results$warning > 0
counted <- tests %in% results$test[failed]
n_failed <- sum(failed) + sum(refused & !counted)
n_skipped <- sum(!refused & !counted)
cat(sprintf(
  "%d passed, %d failed%s\n", sum(!failed & !results$skipped), n_failed,
  if (n_skipped > 0) sprintf(", %d skipped", n_skipped) else ""
))
quit(status = as.integer(n_failed > 0))
