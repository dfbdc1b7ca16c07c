# Builds the website in .build/site, with no network once pkgdown is installed.
source("tools/dependencies.R")
install_levnet(any_version(c("pkgdown", "MASS")))
options(pkgdown.internet = FALSE)
pkgdown::build_site(install = FALSE, new_process = FALSE, preview = FALSE)
