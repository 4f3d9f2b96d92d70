#' Which values are wrong, and what they should be
#'
#' For each row that a fit or an audit flagged, names the fewest values that explain it, the slip
#' that each may have been, and what it should be. Columns are the user's own variables, in their
#' units: never `log(x)` or a dummy.
#'
#' Every account of a row is weighed by how well the row fits once that slip is undone, and by how
#' often the other rows show it. A cause is named only if it has at least 80% of the weight, and a
#' cell likewise.
#'
#' | `cause` | Meaning | `suggestion` |
#' |---|---|---|
#' | `"decimal shift"` | Out by a power of ten | The slip undone |
#' | `"swap"` | Exchanged with the column in `other` | The slip undone |
#' | `"transposed digits"` | Two neighbouring digits exchanged | The slip undone |
#' | `"sign"` | A minus sign lost or gained | The slip undone |
#' | `"change of unit"` | Pounds, inches, feet, miles, ounces, hours or degrees | Converted |
#' | `"missing-value code"` | Such as -999, 9999, or zero in a measurement | The expected value |
#' | `"unknown"` | Wrong, but no slip fits beyond chance | The expected value |
#' | `"wrong label"` | Another level fits far better | That level |
#' | `"spelling"` | A rarer form of another label | The usual form |
#' | `"undecided"` | This value is wrong, or that in `other` is | As if it were this one |
#'
#' With one predictor, a row off the line is often undecided, since either variable could have put
#' it there.
#'
#' @param fit A fit from [svr_trim()], [svc_trim()] or [svr_tune()], or a result of [audit_table()].
#' @param data The data frame or matrix that was fitted. It is needed only if the formula transforms
#'   a variable, and is by default the one that the fit's call names.
#' @param suspects Logical: whether the suspects are explained too, after the removed rows.
#' @param ... Must be empty.
#' @return A data frame with a row for each cell: the worst row first, and within a row the
#'   likeliest cell.
#' \describe{
#'   \item{`row`, `column`}{The position in the data as it was passed, and the variable's name. Any
#'     `id` stands between them.}
#'   \item{`value`}{As recorded.}
#'   \item{`expected`, `lower`, `upper`}{What the rest of the row points to, with a 95% interval.}
#'   \item{`cause`, `suggestion`, `other`}{As above.}
#'   \item{`confidence`}{The chance that this value is wrong. For a row that a regression removed,
#'     it takes for granted that some value is.}
#'   \item{`status`}{The row's, as in [outliers()].}
#'   \item{`label`, `suggested_label`}{The value and the suggestion as text, for a label or a date.}
#' }
#' For a classifier, `value`, `expected` and `suggestion` are themselves labels.
#' @seealso [cleaned()] blanks or repairs the values.
#' @examples
#' timber <- trees
#' timber$Girth[20] <- 138
#' fit <- svr_trim(log(Volume) ~ log(Girth) + log(Height), timber)
#' wrong_values(fit)
#' @export
wrong_values <- function(fit, data, suspects, ...) UseMethod("wrong_values")

#' @export
wrong_values.default <- function(fit, data, suspects, ...) {
  open_fit(fit, makers = "svr_trim(), svc_trim() or audit_table()")
  abort("unsupported", "wrong_values() has no method for this kind of fit.")
}

#' @rdname wrong_values
#' @export
wrong_values.svrtrim_svr <- function(fit, data, suspects = TRUE, ...) {
  check_dots_empty(...)
  explain_fit(open_fit(fit), if (!missing(data)) data, suspects, parent.frame())
}

#' @export
wrong_values.svrtrim_tune <- function(fit, data, suspects = TRUE, ...) {
  check_dots_empty(...)
  explain_fit(open_regression(fit), if (!missing(data)) data, suspects, parent.frame())
}

explain_fit <- function(fit, data, suspects, caller) {
  check_flag(suspects, "suspects")
  check_unchanged(fit$model)
  # The suspects always have their say on how often each slip occurs.
  rows <- listed_rows(fit, FALSE, "svr", TRUE)
  rows <- rows[row_status(fit)[rows] != "unjudged"]
  raw <- raw_variables(fit, data, caller)
  cells <- if (length(rows) > 0) regression_cells(fit, raw, rows) else no_cells()
  if (!suspects) cells <- `row.names<-`(cells[cells$status == "removed", ], NULL)
  positions <- cells$row
  cells$row <- fit$rows[positions]
  with_ids(cells, fit$roles$id, positions, after = 1)
}

no_cells <- function() {
  cells <- cell_table(integer(), "", 0, 0, "", 0, 0, "")
  cbind(cells, label = character(), suggested_label = character())
}
