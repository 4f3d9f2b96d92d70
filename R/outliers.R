#' The rows that a fit flagged
#'
#' Lists the rows that were removed, or screens new rows against the fit.
#'
#' @section New rows:
#' With `newdata`, each new row's residual is scored against the noise that the fit saw, allowing
#' for a changing spread, heavy tails and the fit's own error there. Rows are flagged with the false
#' discovery rate held at the rule's `level` among the new rows, or at 0.05 for a fit from [svr()].
#' The thesis's rule applies its own cut-off instead, and a classifier flags the rows that it
#' misclassifies. `row` is the position in `newdata`, and `outlier` is `NA` for a row with a missing
#' value.
#'
#' @param fit A fit from [svr_trim()] or [svc_trim()]. One from [svr()] or [svc()] has no flags.
#' @param all Logical: `FALSE` gives the flagged rows, worst first, and `TRUE` gives every row
#'   used, in the data's order.
#' @param newdata A data frame or matrix of new rows, with the response; `NULL` for the fit's own.
#'   For a fit from `x` and `y`, the response's column is `y`.
#' @param ... Must be empty.
#' @return A data frame. A column that the rule cannot fill is `NA`.
#' \describe{
#'   \item{`row`, `name`}{The position in the data as it was passed, whatever `subset`, missing
#'     values or zero weights left out, and the row's name.}
#'   \item{`observed`, `fitted`, `residual`}{Against the final fit.}
#'   \item{`score`}{How far off the row is, with the sign of its residual. Under the robust rule it
#'     is a studentised residual, and under the thesis's it is in standard deviations of the
#'     slacks. A row's weight does not enlarge it.}
#'   \item{`p_value`}{The chance that a good row scores as far out, before any allowance for the
#'     number of rows.}
#'   \item{`outlier`}{Whether the row was removed.}
#'   \item{`leverage`}{A robust Mahalanobis distance from the bulk of the continuous predictors.}
#'   \item{`type`}{For a flagged row, `"bad leverage"` if that distance is beyond the 97.5% point
#'     for normal predictors, and otherwise `"vertical"`.}
#' }
#' A classifier's has `predicted` in place of `fitted` and `residual`; see [svc_trim()] for its
#' `score` and `p_value`.
#' @examples
#' fit <- svr_trim(stack.loss ~ ., stackloss)
#' outliers(fit)
#' head(outliers(fit, all = TRUE))
#'
#' fit <- svr_trim(dist ~ speed, cars)
#' outliers(fit, newdata = data.frame(speed = c(10, 15, 20), dist = c(25, 140, 55)))
#' @export
outliers <- function(fit, all = FALSE, newdata = NULL, suspects = FALSE, ...) UseMethod("outliers")

#' @export
outliers.default <- function(fit, ...) open_fit(fit)

#' @rdname outliers
#' @export
outliers.svrtrim_svr <- function(fit, all = FALSE, newdata = NULL, suspects = FALSE, level = NULL,
                                 ...) {
  check_dots_empty(...)
  fit <- open_fit(fit)
  if (!is.null(newdata)) return(screen_new_rows(fit, all, newdata))
  rows <- listed_rows(fit, all, "svr", suspects, level)
  scores <- fit$verdict$scores[rows]
  judged <- !is.null(scores) && !fit$verdict$too_few_rows
  tested <- judged && fit$rule$name == "robust"
  unknown <- rep(NA_real_, length(rows))
  table <- data.frame(
    row = fit$rows[rows],
    name = row_names(fit$model, rows),
    observed = numeric_response(fit$model)[rows],
    fitted = unname(fit$fitted.values)[rows],
    residual = unname(fit$residuals)[rows],
    score = if (judged) scores else unknown,
    p_value = if (tested) cpp_p_values(scores, fit$verdict$noise) else unknown,
    outlier = rows %in% fit$removed
  )
  table <- cbind(add_leverage(table, fit, input_of(fit)$x, rows), status_columns(fit$verdict, rows))
  add_ids(table, fit$roles$id, rows)
}
