#' Signal a classed error or warning
#' @param kind String: the end of the condition's specific class.
#' @param ... Strings and numbers, pasted into the message.
#' @noRd
abort <- function(kind, ...) {
  stop(errorCondition(paste0(...), class = c(paste0("svrtrim_error_", kind), "svrtrim_error")))
}

warn <- function(kind, ...) {
  classes <- c(paste0("svrtrim_warning_", kind), "svrtrim_warning")
  warning(warningCondition(paste0(...), class = classes))
}

#' Give an error from R's model machinery the package's class
#' @param expr Expression that reads the user's data.
#' @noRd
as_data_error <- function(expr) {
  withCallingHandlers(expr, error = function(e) {
    if (inherits(e, "svrtrim_error")) return()
    abort("data", "The data could not be read: ", conditionMessage(e))
  })
}

#' @param value,fallback Any objects; the second stands in for a `NULL` first.
#' @noRd
`%||%` <- function(value, fallback) if (is.null(value)) fallback else value
