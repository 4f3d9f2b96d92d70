#!/usr/bin/env bash
# Runs the tests under AddressSanitizer and UBSan, in a scratch library. Needs Linux and g++.
# Usage: tools/sanitize.sh [pattern that the test files' names must match]
set -euo pipefail
cd "$(dirname "$0")/.."

# The tests of plots, pages and other packages add no C++, and a browser that they started would
# inherit the preloaded runtime.
if (($# == 0)); then
  mapfile -t files < <(ls tests/testthat | sed -n 's/^test-\(.*\)[.]R$/^\1$/p' |
    grep -Ev '^.(compat-|plot-|review)')
  set -- "${files[@]}"
fi

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/library"

# -UNDEBUG restores Eigen's checks of sizes and indices. The bindings go without it, since it also
# makes Rcpp abort on a value of the wrong type.
cat > "$scratch/Makevars" <<'MAKEVARS'
CXX17 = g++ -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all
CXX17FLAGS = -O1 -g1 -fno-omit-frame-pointer -D_GLIBCXX_ASSERTIONS $(if $(filter core/% units/core_%,$@),-UNDEBUG)
MAKEVARS

Rscript -e 'source("tools/setup.R"); install_test_needs()'
export R_LIBS="$scratch/library${R_LIBS:+:$R_LIBS}"
R_MAKEVARS_USER="$scratch/Makevars" \
  Rscript -e 'source("tools/setup.R"); install_svrtrim(flags = "--no-test-load")'

# R is not instrumented, so the runtime is preloaded, with libstdc++ so that it can intercept
# exceptions. Leaks are not sought: R does not free its own memory at exit.
LD_PRELOAD="$(g++ -print-file-name=libasan.so) $(g++ -print-file-name=libstdc++.so)" \
  ASAN_OPTIONS=detect_leaks=0 UBSAN_OPTIONS=print_stacktrace=1 \
  Rscript tools/run_tests.R "$@" 2>&1 | tee "$scratch/log"

# A report from a forked child does not reach the exit status.
if grep -E 'ERROR: AddressSanitizer|: runtime error: ' "$scratch/log"; then
  exit 1
fi
