# Runs the benchmarks, each in its own process: all of them, or those that the arguments name. With
# the argument "quick", each takes fewer sets or replicates, and those that cannot are left out.
quick_forms <- list(
  real = c("0", "snar", "suzuki", "swiss", "quakes"), accuracy = "yacht", `small-data` = NULL,
  coverage = "10", families = NULL, noise = NULL, classes = "10", `many-classes` = "5",
  designs = character(), wide = "classes", monotone = "2", `lack-of-fit` = "8", domain = NULL,
  suspects = "1", missing = "slump", nnbenchmark = NULL, peers = NULL, scale = NULL,
  nist = character(), `formula-starts` = NULL, `formula-speed` = character(), decisions = NULL,
  pools = "1", responses = NULL
)

arguments <- commandArgs(trailingOnly = TRUE)
quick <- "quick" %in% arguments
named <- setdiff(arguments, "quick")
if (!all(named %in% names(quick_forms))) {
  stop("The benchmarks are ", toString(names(quick_forms)), ".", call. = FALSE)
}
forms <- if (length(named) > 0) quick_forms[named] else quick_forms
forms <- if (quick) Filter(Negate(is.null), forms) else forms
statuses <- vapply(names(forms), FUN.VALUE = 0, function(name) {
  cat("\n==", name, "\n")
  script <- file.path("bench", paste0(name, ".R"))
  system2(file.path(R.home("bin"), "Rscript"), c(script, if (quick) forms[[name]]))
})
quit(status = as.integer(any(statuses != 0)))
