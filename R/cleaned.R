#' The data without its wrong rows or values
#'
#' Gives back a copy of the user's own table, with every column and its class. Unlike
#' `data[-outliers(fit)$row, ]`, it is safe when nothing was removed, and it checks that `data` is
#' the table that was fitted: the number of rows, and the values of the model's variables and ids.
#' The copy shares nothing with `data`, so sorting or editing either in place leaves the other as it
#' was. A data.table loses its indices, and its key if a column of that was rewritten.
#'
#' Only the removed rows are touched. Suspects stay as they are, and so do rows that the fit never
#' judged, such as those with a missing value or a zero weight, or outside `subset`. Where the data
#' cannot tell which of a row's values is wrong, `"blank"` blanks each.
#'
#' @section Repairs:
#' A repair writes only what it recovered, and never imputes: a slip undone, a label of which a
#' classifier is sure, or a value that an audit's exact relation fixes. A missing-value code becomes
#' `NA`. For a regression, the slip must have a chance of at least 90%, and the mended row must pass
#' the rule that flagged it. Every other value stays, and a message counts those: a value with no
#' known slip, one whose row has another likely culprit, a predictor's label, and a predictor's
#' value that is plausible in itself, as those of a design are. So does a decimal shift where rows
#' like it span a factor of ten, as salaries may, since some shift of any number would fit.
#'
#' A value is written only to the column that it came from, which is known by its values and not by
#' its name. If the table has no such column, as when `y` was given as `log(data$y)`, that is an
#' error.
#'
#' @param fit A fit from [svr_trim()], [svc_trim()] or [svr_tune()], a parsnip fit or workflow that
#'   holds one, or a result of [audit_table()].
#' @param data The data frame or matrix that was fitted, in the same order. It may have gained
#'   columns. By default, the one that the fit's call names, or that was audited. The rows of a
#'   [table in a database][svrtrim_database] are judged as new rows.
#' @param action String: `"drop"` leaves out the removed rows; `"blank"` sets their
#'   [wrong_values()] to `NA`; `"repair"` puts in the values that were recovered.
#' @param decisions A data frame of a reviewer's [decisions], which override the rule, or `NULL`.
#' @param newdata A data frame or matrix of new rows, to be judged by the same model and cleaned in
#'   place of `data`.
#' @param ... Must be empty.
#' @return An object of the same class as the table. After `"blank"` or `"repair"`, or with
#'   decisions, its attribute `"changes"` is a data frame with a row for each change: its `row` in
#'   the table that was passed, the row's `name` and id, the `column`, the `old` and `new` values as
#'   text, the `cause`, the `change` (`"repaired"`, `"blanked"` or `"dropped"`), whether it was made
#'   `by` the `"rule"` or a `"decision"`, and the reviewer's `note`. [removal_note()] puts it in
#'   words.
#' @seealso [outliers()] lists the rows, and [wrong_values()] the values.
#' @examples
#' timber <- trees
#' timber$Girth[20] <- 138
#' fit <- svr_trim(log(Volume) ~ log(Girth) + log(Height), timber)
#' c(nrow(timber), nrow(cleaned(fit, timber)))
#' attr(cleaned(fit, timber, "repair"), "changes")
#' @export
cleaned <- function(fit, data, action = "drop", ...) UseMethod("cleaned")

#' @export
cleaned.default <- function(fit, data, action = "drop", ...) open_fit(fit)

#' @rdname cleaned
#' @export
cleaned.svrtrim_fit <- function(fit, data, action = "drop", decisions = NULL, newdata = NULL, ...) {
  check_dots_empty(...)
  fit <- if (inherits(fit, "svrtrim_tune")) open_regression(fit) else open_fit(fit)
  action <- check_choice(action, "action", cleaning_actions)
  caller <- parent.frame()
  if (missing(data)) data <- if (is.null(newdata)) called_data(fit, caller)
  if (is_lazy_table(newdata %||% data)) return(clean_lazy(fit, data, newdata, action, decisions))
  if (!is.null(newdata)) return(clean_batch(fit, data, newdata, action, decisions, caller))
  clean_fitted(fit, data, action, decisions, caller)
}

#' @export
cleaned.svrtrim_tune <- cleaned.svrtrim_fit

#' @rdname cleaned
#' @export
cleaned.svrtrim_audit <- function(fit, data, action = "drop", decisions = NULL, newdata = NULL,
                                  ...) {
  check_dots_empty(...)
  action <- check_choice(action, "action", cleaning_actions)
  found <- findings(fit, if (!missing(data)) data, newdata)
  table <- newdata %||% if (missing(data)) fit$data else data
  id <- if (is.null(newdata)) fit$id else table_ids(fit$id, table)
  decided <- match_decisions(decisions, table_columns(table), table, id)
  clean_table(table, overruled(found, decided), action, id)
}
