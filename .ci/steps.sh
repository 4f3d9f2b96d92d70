# The steps of .ci/run. Several run at once, so each writes only in its own folder, $work. A step
# stops at its first failing command.

source .ci/current_r.sh
source .ci/engines.sh

run_step() {
  local started=$SECONDS verdict=FAILED
  work=$scratch/$1
  mkdir "$work"
  echo "Started $1"
  # Not the condition of an `if`, where bash would ignore -e.
  (set -euo pipefail; "step_$1") &> "$scratch/$1.log"
  (($? == 0)) && verdict=ok
  echo "$verdict $((SECONDS - started))" > "$scratch/$1.verdict"
  flock "$scratch" cat <(echo "==== $1: $verdict") "$scratch/$1.log"
}

# Moves to a copy of the checkout, for a step that writes beside the sources.
enter_copy() {
  mkdir "$work/copy"
  tar -c --exclude=.git --exclude='*.o' --exclude='*.so' . | tar -x -C "$work/copy"
  cd "$work/copy"
}

use_own_library() {
  mkdir "$work/library"
  export R_LIBS="$work/library${R_LIBS:+:$R_LIBS}"
}

# Prints the compiler flags that find the package's, Rcpp's, Eigen's and R's headers, from src/.
include_flags() {
  make -s -f Makevars --eval 'flags: ; @echo $(PKG_CPPFLAGS)' flags
  Rscript -e 'linked <- file.path(find.package(c("Rcpp", "RcppEigen")), "include")' \
    -e 'cat(paste("-isystem", c(R.home("include"), linked)))'
}

step_setup() {
  local tools=(ccache clang clang-format clang-tidy git pandoc postgresql qpdf)
  command -v java > /dev/null || tools+=(default-jre-headless)
  if ! dpkg -s "${tools[@]}" &> /dev/null; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${tools[@]}"
  fi
  Rscript -e 'source("tools/setup.R"); install_check_needs()' \
    -e 'install_required(c(test_needs(), RPostgreSQL = "0.7"))'
}

step_layers() {
  Rscript .ci/layers.R
}

step_format() {
  find src .ci \( -name '*.cpp' -o -name '*.h' \) ! -name RcppExports.cpp -print0 |
    xargs -0 clang-format --dry-run --Werror
}

step_generated() {
  local checkout=$PWD
  enter_copy
  rm man/*.Rd
  # A warning is a broken tag or link.
  Rscript -e 'options(warn = 2); source("tools/generate.R")'
  diff -ru -x .git -x '*.o' -x '*.so' "$checkout" .
}

step_sanitize() {
  enter_copy
  tools/sanitize.sh ${TEST_FILES:+"$TEST_FILES"}
}

test_copy() {
  enter_copy
  use_own_library
  SVRTRIM_SKIPS_FILE="$work/skips.csv" Rscript tools/test.R ${TEST_FILES:+"$TEST_FILES"}
}

step_test() {
  start_postgres
  test_copy
}

step_current() {
  use_current_r
  install_spark
  test_copy
}

step_skips() {
  Rscript .ci/skips.R "$scratch/test/skips.csv" "$scratch/current/skips.csv"
}

step_check() {
  Rscript .ci/check.R
}

step_install() {
  Rscript tools/check_install.R
}

step_tidy() {
  local flags
  cd src
  flags=$(include_flags)
  find . -name '*.cpp' ! -name RcppExports.cpp -print0 |
    xargs -0 -P "$(nproc)" -I {} clang-tidy --quiet {} -- \
      -std=c++17 -DNDEBUG -Wall -Wextra -Wpedantic -fno-caret-diagnostics $flags
}

step_clang() {
  use_own_library
  cat "$R_MAKEVARS_USER" <(echo 'CXX17 = clang++') > "$work/Makevars"
  R_MAKEVARS_USER="$work/Makevars" Rscript tools/demo.R
  readelf -p .comment "$work/library/svrtrim/libs/svrtrim.so" | grep clang
}

step_lint() {
  Rscript .ci/lint.R
}

# R itself cannot run under ThreadSanitizer, so the threads are driven from C++.
step_races() {
  local flags
  cd src
  flags=$(include_flags)
  g++ -std=c++17 -O1 -g1 -pthread -fsanitize=thread $flags -o "$work/races" \
    ../.ci/races.cpp core/runtime.cpp core/workers.cpp
  # Older runtimes of the sanitizer fail under the address randomisation of newer kernels.
  timeout 600 setarch -R "$work/races"
}
