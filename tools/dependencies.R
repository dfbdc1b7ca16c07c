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

missing_packages <- function(wanted) {
  present <- mapply(function(name, version) {
    nzchar(system.file(package = name)) && utils::packageVersion(name) >= version
  }, names(wanted), wanted)
  unique(names(wanted)[!present])
}

# Debian's builds take seconds, where CRAN's sources take minutes. They need root and Debian's R.
install_from_debian <- function(packages) {
  usable <- Sys.info()[["effective_user"]] == "root" && nzchar(Sys.which("apt-get")) &&
    R.home() == "/usr/lib/R"
  if (!usable || system2("apt-get", c("update", "-qq")) != 0) {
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

# Installs the checkout, with what it needs and the packages in `extra`.
install_levnet <- function(extra = character()) {
  require_packages(c(declared_packages(c("Imports", "LinkingTo")), extra))
  if (Sys.getenv("MAKEFLAGS") == "") {
    Sys.setenv(MAKEFLAGS = "-j2")
  }
  message("Building levnet...")
  log <- tempfile()
  arguments <- c("CMD", "INSTALL", paste0("--library=", shQuote(project_library())), ".")
  if (system2(file.path(R.home("bin"), "R"), arguments, stdout = log, stderr = log) != 0) {
    writeLines(readLines(log))
    stop("levnet did not build.", call. = FALSE)
  }
}

any_version <- function(...) setNames(rep("0.0", ...length()), c(...))
