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

# Most of the time goes on Eigen's headers, so the files of a folder are checked as one. The kernels
# stay apart, since each compiles the same headers for another processor.
joined=$(mktemp -d)
trap 'rm -rf "$joined"' EXIT
join_files() {
  local file
  for file in "${@:2}"; do
    echo "#line 1 \"$file\""
    cat "$file"
  done >"$joined/$1.cpp"
}
for folder in src/*/; do
  if [ "$folder" != src/kernels/ ]; then
    join_files "$(basename "$folder")" "$folder"*.cpp
  fi
done
core=("$joined"/*.cpp src/kernels/*.cpp)

# Without R's headers on the path, a core file that includes one cannot compile.
printf '%s\n' "${core[@]}" | xargs -P2 -n1 g++ -O2 -c -o /dev/null "${flags[@]}" "${warnings[@]}"
printf '%s\n' src/bind_*.cpp |
  xargs -P2 -n1 g++ -O2 -c -o /dev/null "${flags[@]}" "${r_flags[@]}" "${warnings[@]}"

# Left alone, the analyser spends minutes on paths through Eigen.
budget=(-Xclang -analyzer-config -Xclang max-nodes=20000)
printf '%s\n' src/bind_*.cpp "${core[@]}" |
  xargs -P2 -I{} clang-tidy --quiet --config-file=.clang-tidy \
    --header-filter='(^|/)src/([a-z]+/)?[a-z_]+\.h$' {} -- \
    "${flags[@]}" "${r_flags[@]}" "${budget[@]}" 2>&1 | sed '/warnings generated/d'
