#!/usr/bin/env bash
# Runs the tests on conda-forge's current R, ggplot2 and RcppEigen. It needs micromamba.
# An argument names the environment's folder.
set -euo pipefail
cd "$(dirname "$0")/.."
prefix=$(realpath -m "${1:-.build/current-r}")
if [ ! -x "$prefix/bin/Rscript" ]; then
  packages=$(Rscript -e 'source("tools/dependencies.R")' \
    -e 'names <- names(declared_packages(c("Imports", "LinkingTo", "Suggests")))' \
    -e 'cat(paste0("r-", tolower(setdiff(names, rownames(installed.packages(priority = "base"))))))')
  # shellcheck disable=SC2086
  micromamba create -y -q -p "$prefix" -c conda-forge r-base $packages
fi

# In a copy, since the checkout may hold another compiler's objects.
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
git ls-files -z --cached --others --exclude-standard | xargs -0 cp --parents -t "$work"
cd "$work"
env -u R_LIBS micromamba run -p "$prefix" Rscript tools/test.R --all
