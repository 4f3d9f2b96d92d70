#' Which values are wrong, and what they should be
#'
#' For each row that a fit or an audit flagged, names the fewest values that explain it, the slip
#' that each may have been, and what it should be. Columns are the user's own variables, in their
#' units: never `log(x)` or a dummy.
#'
#' Each explanation of a row is weighed by how well the row fits once that slip is undone, and by
#' how often the other rows show it. A regression's rows are weighed against the mean and the
#' noise that its rule judged by. A value is named if it has at least 80% of the weight. So is a
#' cause, which must also outweigh the chance that the noise just has a long tail.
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
#' [audit_table()] knows further causes. With one predictor, a row off the line is often undecided,
#' since either variable could have put it there; `trusted` settles that.
#'
#' @param fit A fit from [svr_trim()], [svc_trim()] or [svr_tune()], or a result of [audit_table()].
#' @param data The data frame or matrix that was fitted. It is needed only if the formula transforms
#'   a variable, and is by default the one that the fit's call names.
#' @param suspects Logical: whether the suspects are explained too, after the removed rows.
#' @param trusted One-sided formula or column names: the columns that are right by design, such as a
#'   dose or a date. They inform, and are never blamed. An audit's findings on them are left out;
#'   give `trusted` to [audit_table()] to have their rows explained again.
#' @param newdata A data frame or matrix of new rows, to be judged by the same model in place of its
#'   own; see [outliers()].
#' @param ... Must be empty.
#' @return A data frame with a row for each cell: the worst row first, and within a row the
#'   likeliest cell. Add a column `decision` to it to make a table of [decisions].
#' \describe{
#'   \item{`row`, `name`}{The position in the data as it was passed, and the row's name. Any `id`
#'     columns follow.}
#'   \item{`column`, `value`}{The variable, and its value as recorded. A finding on a whole row has
#'     neither.}
#'   \item{`expected`, `lower`, `upper`}{What the rest of the row points to, with a 95% interval.}
#'   \item{`cause`, `suggestion`, `other`}{As above.}
#'   \item{`confidence`}{The chance that this value is wrong. For a row that a regression removed,
#'     it takes for granted that some value is.}
#'   \item{`status`}{The row's, as in [outliers()].}
#'   \item{`label`, `suggested_label`}{The value and the suggestion as text, for a label or a date.}
#'   \item{`evidence`}{One sentence that can be checked against the table.}
#'   \item{`decision`, `corrected`, `note`}{Only if `fit` was given [decisions].}
#' }
#' For a classifier, `value`, `expected` and `suggestion` are themselves labels.
#' @seealso [cleaned()] blanks or repairs the values.
#' @examples
#' timber <- trees
#' timber$Girth[20] <- 138
#' fit <- svr_trim(log(Volume) ~ log(Girth) + log(Height), timber)
#' wrong_values(fit)
#' wrong_values(fit, newdata = data.frame(Girth = 11, Height = 75, Volume = 182))$evidence
#' @export
wrong_values <- function(fit, data, suspects, ...) UseMethod("wrong_values")

#' @export
wrong_values.default <- function(fit, data, suspects, ...) {
  open_fit(fit, makers = "svr_trim(), svc_trim() or audit_table()")
  abort("unsupported", "wrong_values() has no method for this kind of fit.")
}

#' @rdname wrong_values
#' @export
wrong_values.svrtrim_svr <- function(fit, data, suspects = TRUE, trusted = NULL, newdata = NULL,
                                     ...) {
  check_dots_empty(...)
  check_flag(suspects, "suspects")
  caller <- parent.frame()
  shown_findings(findings(fit, if (!missing(data)) data, newdata, trusted, caller), suspects)
}

#' @export
wrong_values.svrtrim_tune <- wrong_values.svrtrim_svr

#' @rdname wrong_values
#' @export
wrong_values.svrtrim_svc <- function(fit, data, suspects = TRUE, trusted = NULL, newdata = NULL,
                                     ...) {
  check_dots_empty(...)
  found <- findings(fit, if (!missing(data)) data, newdata, trusted)
  found[c("value", "expected", "suggestion")] <- found[c("label", rep("suggested_label", 2))]
  shown_findings(found, suspects)
}

#' @rdname wrong_values
#' @export
wrong_values.svrtrim_audit <- function(fit, data, suspects = FALSE, trusted = NULL, newdata = NULL,
                                       ...) {
  check_dots_empty(...)
  shown_findings(findings(fit, if (!missing(data)) data, newdata, trusted), suspects)
}
