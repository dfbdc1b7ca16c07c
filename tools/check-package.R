# Builds the tarball, runs R CMD check on it, and installs the package in the two ways that users
# do. An error or a warning fails.
source("tools/dependencies.R")
require_packages(c(
  declared_packages(c("Imports", "LinkingTo", "Suggests")),
  any_version("remotes")
))

do.call(Sys.setenv, as.list(build_variables()))
Sys.setenv(TESTTHAT_PARALLEL = "true", TESTTHAT_CPUS = "2")
checkout <- getwd()
setwd(tempdir())

run <- function(program, ...) {
  if (system2(file.path(R.home("bin"), program), c(...)) != 0) {
    stop(program, " failed.", call. = FALSE)
  }
}

expect_working_package <- function(library) {
  code <- sprintf(
    "library(levnet, lib.loc = '%s'); stopifnot(sigma(levnet(accel ~ times, MASS::mcycle)) < 25)",
    library
  )
  run("Rscript", "-e", shQuote(code))
}

run("R", "CMD", "build", shQuote(checkout))
tarball <- list.files(pattern = "^levnet_.*\\.tar\\.gz$")
# tools/test.R runs every test. Here run those that read files, which the tarball must hold.
Sys.setenv(LEVNET_TEST_FILTER = "^(formats|rooms|source-figures|storage)$")
Sys.unsetenv("LEVNET_REFERENCE_DATA")
# Without the two checks that ask a server: whether the name is free on CRAN, and the time.
Sys.setenv(`_R_CHECK_CRAN_INCOMING_REMOTE_` = "false", `_R_CHECK_SYSTEM_CLOCK_` = "false")
# The build has run the vignettes, and without --run-donttest the examples would run twice.
run("R", "CMD", "check", "--as-cran", "--no-manual", "--no-vignettes", "--run-donttest", tarball)
if (any(grepl("^Status:.*(ERROR|WARNING)", readLines("levnet.Rcheck/00check.log")))) {
  stop("R CMD check found an error or a warning.", call. = FALSE)
}
# R CMD check has run R CMD INSTALL on the tarball, into this folder.
expect_working_package("levnet.Rcheck")

dir.create("from-git")
remotes::install_git(
  paste0("file://", checkout), lib = "from-git", git = "external", dependencies = FALSE,
  upgrade = "never", force = TRUE, quiet = TRUE
)
expect_working_package("from-git")
