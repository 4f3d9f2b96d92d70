#' The data without its wrong rows or values
#'
#' Gives back the user's own table, with every column and its class. Unlike
#' `data[-outliers(fit)$row, ]`, it is safe when nothing was removed, and it checks that `data` is
#' the table that was fitted: the number of rows, and the values of the model's variables and ids.
#'
#' Only the removed rows are touched. Suspects stay as they are, and so do rows that the fit never
#' judged, such as those with a missing value or a zero weight, or outside `subset`.
#'
#' Where the data cannot tell which of a row's values is wrong, `"blank"` blanks each, and
#' `"repair"` leaves them and warns. Where no slip is known, a repair puts in the expected value.
#' That is an imputation, which makes the table look more regular than it is: for inference, prefer
#' `"blank"`.
#'
#' @param fit A fit from [svr_trim()], [svc_trim()] or [svr_tune()], a parsnip fit or workflow that
#'   holds one, or a result of [audit_table()].
#' @param data The data frame or matrix that was fitted, in the same order. It may have gained
#'   columns. By default, the one that the fit's call names, or that was audited. The rows of a
#'   [table in a database][svrtrim_database] are judged as new rows.
#' @param action String: `"drop"` leaves out the removed rows; `"blank"` sets their
#'   [wrong_values()] to `NA`; `"repair"` puts in the suggestions.
#' @param ... Must be empty.
#' @return An object of the same class as `data`. After `"blank"` or `"repair"`, its attribute
#'   `"changes"` is a data frame with the `row`, `column` and `cause` of each change, and the `old`
#'   and `new` values as text.
#' @seealso [outliers()] lists the rows, and [wrong_values()] the values.
#' @examples
#' fit <- svr_trim(Ozone ~ Wind + Temp, airquality)
#' nrow(airquality)
#' nrow(cleaned(fit, airquality))
#'
#' timber <- trees
#' timber$Girth[20] <- 138
#' fit <- svr_trim(log(Volume) ~ log(Girth) + log(Height), timber)
#' attr(cleaned(fit, timber, "repair"), "changes")
#' @export
cleaned <- function(fit, data, action = "drop", ...) UseMethod("cleaned")

cleaning_actions <- c("drop", "blank", "repair")

#' @export
cleaned.default <- function(fit, data, action = "drop", ...) open_fit(fit)

#' @export
cleaned.svrtrim_fit <- function(fit, data, action = "drop", ...) {
  check_dots_empty(...)
  fit <- open_fit(fit)
  action <- check_choice(action, "action", cleaning_actions)
  if (missing(data)) data <- called_data(fit, parent.frame())
  if (is_lazy_table(data)) return(lazy_cleaned(fit, data, FALSE, action))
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

# A table without some rows, whose columns keep the attributes that `[` drops, such as a label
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
