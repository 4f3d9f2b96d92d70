#' Which values are wrong, and what they should be
#'
#' @param fit A fit.
#' @param data The data frame or matrix that was fitted. By default, the one that the call names.
#' @param suspects Logical: whether to explain the suspects too.
#' @param ... Must be empty.
#' @return A data frame with a row for each cell.
#' @export
wrong_values <- function(fit, data, suspects, ...) UseMethod("wrong_values")

#' @export
wrong_values.default <- function(fit, data, suspects, ...) {
  open_fit(fit, makers = "svr_trim(), svc_trim() or audit_table()")
  abort("unsupported", "wrong_values() has no method for this kind of fit.")
}

#' The table that [wrong_values()] returns
#' @param row Integer vector of positions in the user's data.
#' @param column Character vector: names of the data's columns.
#' @param value,expected,suggestion Vectors of one type: numbers, or labels.
#' @param cause,status,other Character vectors.
#' @param confidence,lower,upper Numeric vectors.
#' @noRd
cell_table <- function(row, column, value, expected, cause, suggestion, confidence, status,
                       lower = NA_real_, upper = NA_real_, other = NA_character_) {
  columns <- list(
    row = row, column = column, value = value, expected = expected, lower = lower, upper = upper,
    cause = cause, suggestion = suggestion, confidence = confidence, other = other, status = status
  )
  list2DF(lapply(columns, function(values) unname(rep(values, length.out = length(row)))))
}
