#!/usr/bin/env bash
# Runs the core's tests under AddressSanitizer with UBSan, then under ThreadSanitizer.
# An argument, "address,undefined" or "thread", runs one of the two. It needs GCC on Linux.
set -euo pipefail
cd "$(dirname "$0")/.."
Rscript -e 'source("tools/dependencies.R")' \
  -e 'require_packages(declared_packages(c("Imports", "LinkingTo")))' \
  -e 'require_packages(test_packages())'
libraries=$(Rscript -e 'source("tools/dependencies.R"); cat(project_library())')
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

for sanitizer in ${1:-address,undefined thread}; do
  echo "== $sanitizer"
  rm -rf "${work:?}"/*
  mkdir "$work/library"
  cp -r DESCRIPTION NAMESPACE R src "$work"
  echo "CXX17FLAGS = -O1 -g1 -fsanitize=$sanitizer -fno-sanitize-recover=all" >"$work/Makevars"
  echo "LDFLAGS = -fsanitize=$sanitizer" >>"$work/Makevars"
  R_LIBS=$libraries R_MAKEVARS_USER=$work/Makevars MAKEFLAGS=-j2 \
    R CMD INSTALL --preclean --no-test-load --no-docs --library="$work/library" "$work" \
    >"$work/build.log" 2>&1 || { cat "$work/build.log"; exit 1; }

  # R itself is not instrumented, so the runtime is loaded ahead of it, and libstdc++ with it so that
  # exceptions can be intercepted. R keeps memory until it exits, which is no leak.
  runtime=$([ "$sanitizer" = thread ] && echo libtsan.so || echo libasan.so)
  preload="$(g++ -print-file-name="$runtime") $(g++ -print-file-name=libstdc++.so)"
  tests="testthat::test_dir('tests/testthat', filter = '^(core|kernels|pair-products|solver|rank|loo|regularisers|families|censored|ordinal|levnls|tape|formula-search|formula-twins|groups|large|surfaces|domain|edits|noise|random-offsets|serial|mixed-formulas|dynamic|dynamic-logs|differential|shared-responses)$',
    package = 'levnet', load_package = 'installed', reporter = 'summary')"
  R_LIBS=$work/library:$libraries NOT_CRAN=true ASAN_OPTIONS=detect_leaks=0 \
    TSAN_OPTIONS=halt_on_error=1 \
    R CMD env LD_PRELOAD="$preload" "$(R RHOME)/bin/exec/R" --no-echo --no-save <<<"$tests"
done
