#!/usr/bin/env bash
# Tests the AVX-512 kernels' source on a processor that has only AVX2: the compiler builds the same
# eight-lane code from pairs of AVX2 instructions. With AVX-512, tools/test.R runs the real thing.
set -euo pipefail
cd "$(dirname "$0")/.."
if grep -qw avx512f /proc/cpuinfo || ! grep -qw avx2 /proc/cpuinfo; then
  echo "Nothing to emulate on this processor."
  exit 0
fi

copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
cp -a DESCRIPTION NAMESPACE R man src tests tools "$copy"
sed -i 's/"avx512f"/"avx2,fma"/' "$copy/src/kernels/avx512.cpp"
sed -i 's/"avx512f"/"avx2"/' "$copy/src/kernels/dispatch.cpp"
R_LIBS=$(Rscript -e 'source("tools/dependencies.R"); cat(project_library())')
export R_LIBS
cd "$copy"
Rscript tools/test.R 'kernels|pair-products|solver|tape' | sed 's/ passed, / eight-lane tests passed, /'
R_LIBS=$(echo "$copy"/.build/library-*):$R_LIBS \
  Rscript -e 'stopifnot(levnet:::supported_kernels()[1] == "avx512")'
