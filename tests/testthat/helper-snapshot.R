# Takes the place of expect_snapshot(), whose layout of code and conditions changes with the
# versions of testthat and rlang. It records each call of `code`, what it prints, and the class
# and text of its conditions. With `error = TRUE` at least one call must fail; otherwise none may.
expect_transcript <- function(code, error = FALSE) {
  code <- substitute(code)
  calls <- if (inherits(code, "{")) as.list(code)[-1] else list(code)
  frame <- parent.frame()
  lines <- unlist(lapply(calls, transcribe, frame = frame, allow_error = error))
  if (error) testthat::expect_match(lines, "^Error <", all = FALSE)
  testthat::expect_snapshot_output(writeLines(lines))
}

# The lines that record one call: its code, its conditions in order, then its output.
transcribe <- function(call, frame, allow_error) {
  section <- function(heading, text) {
    if (length(text) > 0) c(heading, paste0("  ", text))
  }
  conditions <- character()
  record <- function(kind, condition) {
    text <- strsplit(conditionMessage(condition), "\n", fixed = TRUE)[[1]]
    conditions <<- c(conditions, section(paste0(kind, " <", class(condition)[1], ">"), text))
  }
  muffle <- function(kind) {
    function(condition) {
      record(kind, condition)
      invokeRestart(paste0("muffle", kind))
    }
  }
  run <- function() {
    result <- withVisible(eval(call, frame))
    if (result$visible) print(result$value)
  }
  output <- testthat::capture_output_lines(withCallingHandlers(
    if (allow_error) tryCatch(run(), error = function(e) record("Error", e)) else run(),
    warning = muffle("Warning"), message = muffle("Message")
  ))
  c(section("Code", deparse1(call)), conditions, section("Output", output))
}
