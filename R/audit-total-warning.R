# A total lies on any line through the origin, so a regression may find no fault with it, and yet be
# ruled by it.

inverses <- list(
  log = exp, log1p = expm1, log2 = function(x) 2^x, log10 = function(x) 10^x, sqrt = function(x) x^2
)

# Warn if the largest response, or the last value of a predictor, is the sum of the others
# `settled`: rows that the user has decided on.
# Returns `input`.
warn_of_total <- function(input, settled = integer()) {
  frame <- input$frame
  for (j in seq_along(frame)) {
    values <- .subset2(frame, j)
    if (any(!is.numeric(values), is.object(values), !is.null(dim(values)))) next
    row <- if (j == 1) which.max(values) else length(values)
    name <- names(frame)[j]
    undo <- if (endsWith(name, ")")) inverses[[sub("[(].*", "", name)]]
    if (!is_total_at(values, row, undo %||% identity)) next
    if (any(row %in% settled, input$weights[row] == 0)) next
    warn(
      "total", "In `", name, "`, ", name_rows(input, row), " is the sum of the other rows. If it ",
      "is a total, leave it out: it is no observation, and it may rule the fit."
    )
    break
  }
  input
}

# A few rows settle it for nearly every column.
is_total_at <- function(values, row, undo) {
  few <- seq_len(min(length(values), 20))
  large <- abs(undo(values[row])) > 0.9 * sum(abs(undo(values[few[few != row]])))
  isTRUE(large) && row %in% total_row(undo(as.double(values)))
}
