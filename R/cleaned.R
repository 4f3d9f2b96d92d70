#' The data without the rows that a fit removed
#'
#' Gives back the user's own table, with every column and its class. Unlike
#' `data[-outliers(fit)$row, ]`, it is safe when nothing was removed, and it checks that `data` is
#' the table that was fitted: the number of rows, and the values of the model's variables and ids.
#'
#' Only the removed rows go. Suspects stay, and so do rows that the fit never judged, such as those
#' with a missing value or a zero weight, or outside `subset`.
#'
#' @param fit A fit from [svr_trim()], [svc_trim()] or [svr_tune()], or a parsnip fit or workflow
#'   that holds one.
#' @param data The data frame or matrix that was fitted, in the same order. It may have gained
#'   columns. By default, the one that the fit's call names.
#' @param action String: `"drop"` leaves out the removed rows.
#' @param ... Must be empty.
#' @return An object of the same class as `data`.
#' @seealso [outliers()] lists the rows.
#' @examples
#' fit <- svr_trim(Ozone ~ Wind + Temp, airquality)
#' nrow(airquality)
#' nrow(cleaned(fit, airquality))
#' @export
cleaned <- function(fit, data, action = "drop", ...) UseMethod("cleaned")

#' @export
cleaned.default <- function(fit, data, action = "drop", ...) open_fit(fit)

#' @export
cleaned.svrtrim_fit <- function(fit, data, action = "drop", ...) {
  check_dots_empty(...)
  fit <- open_fit(fit)
  action <- check_choice(action, "action", c("drop", "blank", "repair"))
  if (missing(data)) data <- called_data(fit, parent.frame())
  positions <- fitted_positions(fit, data)
  if (is.null(fit$verdict)) {
    fitter <- if (inherits(fit, "svrtrim_svc")) "svc" else "svr"
    warn("ignored", fitter, "() keeps every row. Use ", fitter, "_trim() to look for outliers.")
  }
  if (action == "drop") return(drop_rows(data, positions[fit$removed]))
  cells <- suppressMessages(wrong_values(fit, data, suspects = FALSE))
  cells$row <- positions[match(cells$row, fit$rows)]
  mend_cells(data, cells, action)
}

#' @export
cleaned.svrtrim_tune <- function(fit, data, action = "drop", ...) {
  if (missing(data)) data <- called_data(open_regression(fit), parent.frame())
  cleaned(open_regression(fit), data, action, ...)
}

#' A table without some rows, whose columns keep the attributes that `[` drops, such as a label
#' @param data Data frame or matrix.
#' @param rows Integer vector, which may be empty.
#' @noRd
drop_rows <- function(data, rows) {
  kept <- data[!seq_len(nrow(data)) %in% rows, , drop = FALSE]
  for (j in if (is.data.frame(data)) seq_along(data)) {
    old <- attributes(data[[j]])
    lost <- setdiff(names(old), c(names(attributes(kept[[j]])), "names", "dim", "dimnames"))
    # A time series with gaps is no longer one.
    if (length(lost) > 0 && !"tsp" %in% lost) attributes(kept[[j]])[lost] <- old[lost]
  }
  kept
}
