# Switches off each heuristic of the search in turn, and fails unless a test in test-policy.R
# notices. Arguments pick the heuristics by name.
source("tools/dependencies.R")
install_levnet(test_packages())
source("tools/heuristics.R")
options(levnet.threads = 1)

# The tests that fail under those changes.
failing_tests <- function(changes = list()) {
  results <- as.data.frame(with_changes(changes, testthat::test_file(
    "tests/testthat/test-policy.R",
    package = "levnet", load_package = "installed", reporter = "silent"
  )))
  results$test[results$failed > 0 | results$error]
}

asked <- commandArgs(trailingOnly = TRUE)
if (!all(asked %in% names(heuristics))) {
  stop("The heuristics are ", toString(names(heuristics)), ".", call. = FALSE)
}
failing <- failing_tests()
if (length(failing) > 0) {
  stop("With nothing off, these tests fail: ", paste(failing, collapse = "; "), call. = FALSE)
}
noticed <- vapply(if (length(asked) > 0) asked else names(heuristics), function(name) {
  failing <- failing_tests(heuristics[[name]])
  lines <- if (length(failing) > 0) failing else "NOT NOTICED"
  cat(sprintf("%-21s%s\n", c(name, character(length(lines) - 1)), lines), sep = "")
  length(failing) > 0
}, NA)
cat(sprintf("%d noticed, %d not\n", sum(noticed), sum(!noticed)))
quit(status = as.integer(!all(noticed)))
