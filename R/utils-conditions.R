# Signal a classed error or warning
# `kind`: the end of the condition's specific class.
abort <- function(kind, ...) {
  stop(errorCondition(paste0(...), class = c(paste0("svrtrim_error_", kind), "svrtrim_error")))
}

warn <- function(kind, ...) {
  classes <- c(paste0("svrtrim_warning_", kind), "svrtrim_warning")
  warning(warningCondition(paste0(...), class = classes))
}

# Give an error from R's model machinery the package's class
as_data_error <- function(expr) {
  withCallingHandlers(expr, error = function(e) {
    if (inherits(e, "svrtrim_error")) return()
    abort("data", "The data could not be read: ", conditionMessage(e))
  })
}

`%||%` <- function(value, fallback) if (is.null(value)) fallback else value
