print_call <- function(call) {
  # A call made by do.call() holds the data itself.
  lines <- deparse(call, nlines = 7)
  writeLines(c("", "Call:", utils::head(lines, 6), if (length(lines) > 6) "    ...", ""))
}

print_coefficients <- function(fit, digits) {
  if (!is_linear(fit)) return(invisible())
  if (length(fit$coefficients) == 0) return(writeLines(c("No coefficients", "")))
  writeLines("Coefficients:")
  print.default(format(fit$coefficients, digits = digits), print.gap = 2, quote = FALSE)
  writeLines("")
}

#' @export
print.svrtrim_svr <- function(x, digits = max(3, getOption("digits") - 3), ...) {
  fit <- open_fit(x)
  print_call(fit$call)
  print_coefficients(fit, digits)
  say(c(
    describe_regression(fit, digits), describe_loss(fit), describe_solution(fit),
    describe_trimming(fit)
  ))
  invisible(x)
}
