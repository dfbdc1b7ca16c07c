#!/usr/bin/env bash
# Checks the C++: its format, the compiler's warnings, clang-tidy, and that the core never sees R.
set -euo pipefail
cd "$(dirname "$0")/.."

package_headers() {
  Rscript -e "source('tools/dependencies.R'); invisible(project_library())" \
    -e "cat(system.file('include', package = '$1', mustWork = TRUE))"
}
flags=(-std=c++17 -DNDEBUG -DRCPP_NO_MODULES -Isrc -isystem "$(package_headers RcppEigen)")
r_flags=(-isystem "$(Rscript -e 'cat(R.home("include"))')" -isystem "$(package_headers Rcpp)")
warnings=(-Wall -Wextra -Wpedantic -Wshadow -Werror)

find src \( -name '*.cpp' -o -name '*.h' \) ! -name RcppExports.cpp -print0 |
  xargs -0 clang-format --dry-run --Werror

# Without R's headers on the path, a core file that includes one cannot compile.
printf '%s\n' src/*/*.cpp | xargs -P2 -n1 g++ -O2 -c -o /dev/null "${flags[@]}" "${warnings[@]}"
printf '%s\n' src/bind_*.cpp |
  xargs -P2 -n1 g++ -O2 -c -o /dev/null "${flags[@]}" "${r_flags[@]}" "${warnings[@]}"

printf '%s\n' src/bind_*.cpp src/*/*.cpp |
  xargs -P2 -I{} clang-tidy --quiet --header-filter='(^|/)src/([a-z]+/)?[a-z_]+\.h$' {} -- \
    "${flags[@]}" "${r_flags[@]}" 2>&1 | sed '/warnings generated/d'
