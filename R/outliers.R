#' The rows that a fit flagged
#'
#' Lists the rows that were removed and those that deserve a look, or judges new rows.
#'
#' @section Status:
#' \describe{
#'   \item{`"removed"`}{An outlier. It is not in the final fit.}
#'   \item{`"suspect"`}{Kept, but it would be flagged if the noise were normal and the model right.
#'     For a classifier, kept but misclassified.}
#'   \item{`"unjudged"`}{The other rows say too little about it, as when it has a level to itself.}
#'   \item{`"kept"`}{Nothing speaks against it, or `keep` named it.}
#' }
#'
#' @section New rows:
#' With `newdata`, each new row is scored as the rule scored its own removed rows: against its fit
#' and its model of the noise. The false discovery rate is held at `level` among the new rows. A fit
#' from [svr()] uses the default rule, and the thesis's rule applies its own cut-off. `row` is the
#' position in `newdata`. A row that cannot be judged, for an unseen level or a missing or infinite
#' value, is `"unjudged"`, with `NA` for `outlier`.
#'
#' @param fit A fit from [svr_trim()] or [svc_trim()]. One from [svr()] or [svc()] has no flags.
#' @param all Logical: `FALSE` gives the removed rows, worst first, and `TRUE` gives every row
#'   used, in the data's order.
#' @param newdata A data frame or matrix of new rows, with the response; `NULL` for the fit's own.
#'   For a fit from `x` and `y`, the response's column is `y`. A
#'   [table in a database][svrtrim_database] gives a lazy table. See [batches] for rows that have
#'   moved as a whole.
#' @param suspects Logical: whether the removed rows are followed by the suspects, worst first, and
#'   then by the unjudged rows.
#' @param level Number between 0 and 1: the false discovery rate for `newdata`, or `NULL` for the
#'   rule's.
#' @param weights Numeric vector: the weights of the rows of `newdata`, which matter if the noise
#'   depends on them. `NULL` looks in `newdata` for the fit's own `weights`.
#' @param ... Must be empty.
#' @return A data frame. A column that the rule cannot fill is `NA`.
#' \describe{
#'   \item{`row`, `name`}{The position in the data as it was passed, whatever `subset`, missing
#'     values or zero weights left out, and the row's name. Any `id` columns follow.}
#'   \item{`observed`, `fitted`, `residual`}{Against the final fit.}
#'   \item{`score`}{How far off the row is. Under the robust rule it is the residual from the rule's
#'     own fit without the row, over that row's standard deviation. Under the thesis's it is in
#'     standard deviations of the slacks.}
#'   \item{`p_value`}{The chance that a good row scores as far out, before any allowance for the
#'     number of rows.}
#'   \item{`outlier`}{Whether the row was removed.}
#'   \item{`leverage`}{A robust Mahalanobis distance from the bulk of the continuous predictors.}
#'   \item{`type`}{For a removed row, `"bad leverage"` if that distance is beyond the 97.5% point
#'     for normal predictors, and otherwise `"vertical"`.}
#'   \item{`status`, `reason`}{As above, and why a row is a suspect or unjudged.}
#'   \item{`expected`}{With `time` or `subject`, the value that the row's neighbours point to. The
#'     `score` is measured from it.}
#'   \item{`event`, `kind`}{With `time`, the number of the row's run of flagged rows, and
#'     `"spike"`, `"stuck"`, `"offset"` or `"code"`. See [svrtrim_series].}
#' }
#' A classifier's has `predicted` in place of `fitted` and `residual`; see [svc_trim()] for its
#' other columns.
#' @examplesIf requireNamespace("MASS", quietly = TRUE)
#' fit <- svr_trim(time ~ dist + climb, MASS::hills)
#' outliers(fit, suspects = TRUE)
#' head(outliers(fit, all = TRUE))
#'
#' fit <- svr_trim(dist ~ speed, cars)
#' outliers(fit, newdata = data.frame(speed = c(10, 15, 20), dist = c(25, 240, 55)))
#' @export
outliers <- function(fit, all = FALSE, newdata = NULL, suspects = FALSE, ...) UseMethod("outliers")

#' @export
outliers.default <- function(fit, all = FALSE, newdata = NULL, suspects = FALSE, ...) open_fit(fit)

#' @rdname outliers
#' @export
outliers.svrtrim_svr <- function(fit, all = FALSE, newdata = NULL, suspects = FALSE, level = NULL,
                                 weights = NULL, ...) {
  check_dots_empty(...)
  fit <- open_fit(fit)
  if (is_lazy_table(newdata)) {
    return(lazy_outliers(fit, newdata, FALSE, all, suspects, level, weights))
  }
  if (!is.null(newdata)) {
    return(listed_new_rows(judge_new_rows(fit, newdata, level, weights), all, suspects))
  }
  if (!is.null(weights)) abort("argument", "`weights` are those of `newdata`, which is missing.")
  rows <- listed_rows(fit, all, suspects, level)
  table <- outlier_table(
    fit$rows[rows], row_names(fit$model, rows), numeric_response(fit$model)[rows],
    values_at(fit$fitted.values, rows), fit$verdict, rows, status_columns(fit$verdict, rows),
    robust_leverage(fit, predictor_rows(input_of(fit)$x, rows))
  )
  table <- with_events(table, fit, fit$verdict, rows, fit$offset[rows])
  with_ids(table, fit$roles$id, rows, after = 2)
}

# The table of a regression's rows, old or new
# `at`: each row's position in the verdict, or `NA`.
outlier_table <- function(row, name, observed, fitted, verdict, at, status, leverage) {
  judged <- function(values) replace(as.double(values)[at], status$status == "unjudged", NA)
  outlier <- status$status == "removed"
  type <- c("vertical", "bad leverage")[1 + (leverage$distance > leverage$cutoff)]
  data.frame(
    row, name, observed, fitted, residual = observed - fitted, score = judged(verdict$scores),
    p_value = judged(verdict$p_values), outlier, leverage = leverage$distance,
    type = replace(type, !outlier, NA), status
  )
}
