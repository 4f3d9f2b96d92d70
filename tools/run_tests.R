# Runs the tests against the installed package, and ends with the counts of expectations.
# Usage: Rscript tools/run_tests.R [pattern that the test files' names must match]
# If SVRTRIM_SKIPS_FILE is set, the skipped tests are listed there.

Sys.setenv(NOT_CRAN = "true")
pattern <- setdiff(commandArgs(trailingOnly = TRUE), "--all")

# The value of test_dir() leaves out what happens outside a test, such as the skip of a whole file.
kinds <- character()
skips <- data.frame(file = character(), test = character(), reason = character())
current_file <- NULL
recorder <- R6::R6Class(inherit = testthat::Reporter, public = list(
  start_file = function(filename) current_file <<- filename,
  add_result = function(context, test, result) {
    kinds <<- c(kinds, sub("expectation_", "", class(result)[1]))
    if (!inherits(result, "expectation_skip")) return()
    if (is.null(test) || startsWith(test, "(code run outside")) test <- ""
    reason <- sub("^Reason: ", "", conditionMessage(result))
    skips[nrow(skips) + 1, ] <<- c(current_file, test, reason)
  }
))

testthat::test_dir(
  "tests/testthat",
  filter = if (length(pattern) > 0) paste(pattern, collapse = "|"),
  reporter = testthat::MultiReporter$new(list(
    testthat::SummaryReporter$new(show_praise = FALSE, max_reports = Inf), recorder$new()
  )),
  package = "svrtrim", load_package = "installed", stop_on_failure = FALSE
)

skips_file <- Sys.getenv("SVRTRIM_SKIPS_FILE")
if (nzchar(skips_file)) utils::write.csv(skips, skips_file, row.names = FALSE)

passed <- sum(kinds == "success")
# A warning counts too: it is most often a fit that did not converge.
failed <- length(kinds) - passed - nrow(skips)
cat(sprintf("%d passed, %d failed, %d skipped\n", passed, failed, nrow(skips)))
quit(status = as.integer(failed > 0 || passed == 0))
