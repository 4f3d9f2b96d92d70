# Installs the package and what its own tests need, then runs the tests. With --all it also installs
# the packages that svrtrim works with, whose tests are otherwise skipped if they are missing.
# Usage: Rscript tools/test.R [--all] [pattern that the test files' names must match]

source("tools/setup.R")

install_test_needs()
if ("--all" %in% commandArgs(trailingOnly = TRUE)) install_suggested()
install_svrtrim()
message("== Running the tests. Those that need a missing package are skipped; --all installs them.")
source("tools/run_tests.R")
