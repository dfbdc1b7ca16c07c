# Shared by the scripts in this folder, which run from the top of the checkout. Nothing goes into
# the user's own R library: what is missing comes from Debian, or from CRAN into .build/.

project_library <- function() {
  if (!file.exists("DESCRIPTION")) {
    stop("Run this from the top of the levnet checkout.", call. = FALSE)
  }
  path <- file.path(getwd(), ".build", paste0("library-", getRversion()))
  dir.create(path, recursive = TRUE, showWarnings = FALSE)
  .libPaths(c(path, .libPaths()))
  Sys.setenv(R_LIBS = paste(.libPaths(), collapse = .Platform$path.sep))
  path
}

# The least version of each package in these fields of DESCRIPTION.
declared_packages <- function(fields) {
  entries <- trimws(unlist(strsplit(read.dcf("DESCRIPTION", fields), ",")))
  versions <- ifelse(grepl(">=", entries), gsub(".*>= *|\\)", "", entries), "0.0")
  setNames(versions, sub("[ (].*", "", entries))
}

# The core tests need only packages that come with R or with testthat. A test that needs any other
# must start with skip_if_not_installed().
test_packages <- function(all = FALSE) {
  suggested <- declared_packages("Suggests")
  core <- c(
    "boot", "callr", "MASS", "mgcv", "nlme", "nnet", "rpart", "survival", "testthat", "tibble",
    "withr"
  )
  vignettes_only <- c("knitr", "rmarkdown")
  suggested[if (all) !names(suggested) %in% vignettes_only else names(suggested) %in% core]
}

missing_packages <- function(wanted) {
  present <- mapply(function(name, version) {
    nzchar(system.file(package = name)) && utils::packageVersion(name) >= version
  }, names(wanted), wanted)
  unique(names(wanted)[!present])
}

# Debian's builds take seconds, where CRAN's sources take minutes. They need root and Debian's R.
# The lists of packages are fetched once.
debian_ready <- local({
  ready <- NULL
  function() {
    if (is.null(ready)) {
      ready <<- Sys.info()[["effective_user"]] == "root" && nzchar(Sys.which("apt-get")) &&
        R.home() == "/usr/lib/R" && system2("apt-get", c("update", "-qq")) == 0
    }
    ready
  }
})

install_from_debian <- function(packages) {
  if (!debian_ready()) {
    return(invisible())
  }
  offered <- system2("apt-cache", c("pkgnames", "r-cran-"), stdout = TRUE)
  names <- intersect(paste0("r-cran-", tolower(packages)), offered)
  system2(
    "apt-get", c("install", "-y", "-qq", "--no-install-recommends", names),
    env = "DEBIAN_FRONTEND=noninteractive"
  )
}

install_from_cran <- function(packages, library) {
  if ("@CRAN@" %in% getOption("repos")) {
    utils::chooseCRANmirror(ind = 1, local.only = TRUE)
  }
  utils::install.packages(packages, lib = library, Ncpus = 2)
}

require_packages <- function(wanted) {
  library <- project_library()
  if (length(missing_packages(wanted)) > 0) {
    install_from_debian(missing_packages(wanted))
  }
  if (length(missing_packages(wanted)) > 0) {
    install_from_cran(missing_packages(wanted), library)
  }
  if (length(missing_packages(wanted)) > 0) {
    stop("Could not install: ", toString(missing_packages(wanted)), call. = FALSE)
  }
}

# The variables under which levnet is compiled here, on top of the user's own Makevars. Debug
# symbols take compile time and change no instruction. Where there is ccache, the copies of the
# sources that the checks install share their objects.
build_variables <- function() {
  makevars <- tempfile()
  writeLines(con = makevars, c(
    unlist(lapply(tools::makevars_user(), readLines)),
    "CXX17FLAGS += -g0",
    if (nzchar(Sys.which("ccache"))) "CXX17 := ccache $(filter-out ccache,$(CXX17))"
  ))
  c(
    R_MAKEVARS_USER = makevars,
    MAKEFLAGS = if (nzchar(Sys.getenv("MAKEFLAGS"))) Sys.getenv("MAKEFLAGS") else "-j2",
    CCACHE_DIR = Sys.getenv("CCACHE_DIR", file.path(dirname(project_library()), "ccache")),
    CCACHE_NOHASHDIR = "true"
  )
}

# Runs R CMD with these variables set, and returns the lines that it printed if it failed.
r_cmd <- function(arguments, variables) {
  before <- Sys.getenv(names(variables), NA, names = TRUE)
  on.exit({
    Sys.unsetenv(names(variables))
    if (!all(is.na(before))) do.call(Sys.setenv, as.list(before[!is.na(before)]))
  })
  do.call(Sys.setenv, as.list(variables))
  log <- tempfile()
  status <- system2(file.path(R.home("bin"), "R"), c("CMD", arguments), stdout = log, stderr = log)
  if (status != 0) readLines(log)
}

# Compiling needs only the headers, so it can run while the other packages arrive. R CMD INSTALL
# then finds the objects up to date, or meets the same error and reports it.
start_compiling <- function(variables) {
  linked <- names(declared_packages("LinkingTo"))
  headers <- vapply(linked, function(name) system.file("include", package = name), "")
  variables[["CLINK_CPPFLAGS"]] <- paste0("-I'", headers, "'", collapse = " ")
  parallel::mcparallel({
    setwd("src")
    r_cmd(c("SHLIB", "-o", "levnet.so", list.files(pattern = "\\.cpp$")), variables)
  })
}

# Installs the checkout, with what it needs and the packages in `extra`.
install_levnet <- function(extra = character()) {
  require_packages(declared_packages("LinkingTo"))
  variables <- build_variables()
  wanted <- c(declared_packages("Imports"), extra)
  message("Building levnet...")
  if (length(missing_packages(wanted)) > 0 && debian_ready()) {
    compiling <- start_compiling(variables)
    tryCatch(require_packages(wanted), finally = parallel::mccollect(compiling))
  }
  require_packages(wanted)
  failure <- r_cmd(c("INSTALL", paste0("--library=", shQuote(project_library())), "."), variables)
  if (!is.null(failure)) {
    writeLines(failure)
    stop("levnet did not build.", call. = FALSE)
  }
}

any_version <- function(...) setNames(rep("0.0", ...length()), c(...))
