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

# Installs what the chosen steps need, before they run side by side.
step_setup() {
  local tools=(ccache clang-format clang-tidy)
  if [[ $CI_STEPS == *" test "* ]]; then tools+=(chromium postgresql); fi
  if [[ $CI_STEPS =~ \ (check|install)\  ]]; then tools+=(git qpdf pngquant); fi
  if [[ $CI_STEPS =~ \ (test|check|install)\  ]]; then tools+=(pandoc); fi
  if [[ $CI_STEPS =~ \ (alone|clang)\  ]]; then tools+=(clang); fi
  if [[ $CI_STEPS == *" page "* ]] && ! command -v npm > /dev/null; then tools+=(npm); fi
  if [[ $CI_STEPS == *" reference "* ]]; then tools+=(r-cran-pkgdown); fi
  if [[ $CI_STEPS == *" current "* ]] && ! command -v java > /dev/null; then
    tools+=(default-jre-headless)
  fi
  if ! dpkg -s "${tools[@]}" &> /dev/null; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${tools[@]}"
  fi
  Rscript -e 'source("tools/setup.R"); install_check_needs()' \
    -e 'install_required(c(suggested_needs(), RPostgreSQL = "0.7"))'
}

step_layers() {
  Rscript .ci/layers.R
}

step_format() {
  find src .ci \( -name '*.cpp' -o -name '*.h' \) ! -name RcppExports.cpp \
    ! -path 'src/units/*' -print0 | xargs -0 clang-format --dry-run --Werror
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

# A pass is remembered by a hash of all that clang-tidy read.
step_tidy() {
  local passes=${XDG_CACHE_HOME:-$HOME/.cache}/svrtrim/tidy flags file key status=0
  mkdir -p "$passes"
  cd src
  flags="-std=c++17 -DNDEBUG -Wall -Wextra -Wpedantic $(include_flags)"
  for file in units/*.cpp core/simd/*.cpp; do
    key=$({ clang-tidy --version; cat ../.clang-tidy; echo "$flags"; g++ -E -C $flags "$file"; } |
      sha256sum | cut -d ' ' -f 1)
    if [[ -f $passes/$key ]]; then
      echo "$file is unchanged since it passed"
    elif clang-tidy --quiet "$file" -- $flags -fno-caret-diagnostics; then
      touch "$passes/$key"
    else
      status=1
    fi
  done
  return $status
}

# Installs in a library of the step's own, with these lines added to Makevars.
install_with() {
  use_own_library
  cat "$R_MAKEVARS_USER" <(printf '%s\n' "$@") > "$work/Makevars"
  R_MAKEVARS_USER="$work/Makevars" Rscript tools/demo.R
}

# The linker compares the types of all units. Without inlining, the job then runs on whichever copy
# of a function the linker kept.
step_odr() {
  install_with 'CXX17FLAGS = -O0 -flto' \
    'LDFLAGS += -flto -Wodr -Werror=odr -Werror=lto-type-mismatch'
}

# Eigen is some thirty times slower in that build, so only the tests of small tables run.
step_unoptimised() {
  enter_copy
  step_odr
  Rscript tools/run_tests.R "${TEST_FILES:-user-cases|fit-|cleaned|wrong_values|input-absorbed}"
}

# In a unit, a source could rely on a header that only its neighbour includes.
step_alone() {
  local flags
  cd src
  flags=$(include_flags)
  find . -name '*.cpp' ! -name RcppExports.cpp ! -path './units/*' -print0 | xargs -0 -n 1 \
    clang++ -std=c++17 -DNDEBUG -Wall -Wextra -Wpedantic -Werror -fsyntax-only $flags
}

step_reference() {
  Rscript -e 'options(warn = 2); pkgdown::check_pkgdown()'
}

step_clang() {
  install_with 'CXX17 = clang++'
  readelf -p .comment "$work/library/svrtrim/libs/svrtrim.so" | grep clang
}

step_lint() {
  Rscript .ci/lint.R
}

# Lints the review page's script and styles, and checks their layout.
step_page() {
  cp -r .ci/package.json .ci/eslint.config.mjs inst/review "$work"
  cd "$work"
  npm install --no-audit --no-fund --ignore-scripts --loglevel=error
  npx eslint --max-warnings 0 review
  npx prettier --print-width 100 --check review/*.js review/*.css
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
