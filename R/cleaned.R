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
#' value that is plausible in itself, as those of a design are.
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
  if (is_lazy_table(newdata %||% data)) {
    if (!is.null(decisions) || is.null(newdata) && !is.null(fit$decisions)) {
      abort("unsupported", "`decisions` cannot be applied to a database table.")
    }
    return(lazy_cleaned(fit, newdata %||% data, FALSE, action, fitted = is.null(newdata)))
  }
  if (!is.null(newdata)) return(clean_batch(fit, data, newdata, action, decisions, caller))
  positions <- fitted_positions(fit, data)
  check_flagged_unchanged(fit)
  if (is.null(fit$verdict) && is.null(decisions)) {
    fitter <- if (inherits(fit, "svrtrim_svc")) "svc" else "svr"
    warn("ignored", fitter, "() keeps every row. Use ", fitter, "_trim() to look for outliers.")
  }
  if (action == "drop" && is.null(decisions %||% fit$decisions)) {
    return(drop_rows(data, positions[fit$removed]))
  }
  found <- suppressMessages(findings(fit, data, caller = caller))
  found$row <- positions[match(found$row, fit$rows)]
  judged <- list(
    values = judged_variables(fit, fit$model, fitted_source(fit, data, caller)), rows = positions,
    id = fit$roles$id,
    corrected = match(fit$decisions$row[!is.na(fit$decisions$corrected)], fit$rows)
  )
  clean_judged(data, found, action, decisions, judged)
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

clean_batch <- function(fit, data, newdata, action, decisions, caller) {
  if (!is.data.frame(newdata) && !is.matrix(newdata)) {
    abort_argument("newdata", "a data frame", newdata)
  }
  if (lacks_columns(fit, newdata)) return(clean_table(newdata, new_findings(), action))
  if (action == "drop" && is.null(decisions)) {
    return(drop_rows(newdata, outliers(fit, newdata = newdata)$row))
  }
  found <- findings(fit, data, newdata, caller = caller)
  new <- read_newdata(fit, newdata, response = TRUE, lenient = TRUE)
  judged <- list(
    values = judged_variables(fit, new$frame, batch_source(newdata, nrow(newdata))),
    rows = seq_len(nrow(newdata)), id = new$roles$id
  )
  clean_judged(newdata, found, action, decisions, judged)
}

judged_variables <- function(fit, frame, table) {
  if (inherits(fit, "svrtrim_svr")) return(source_variables(fit, frame, table)$values)
  with_names(list(frame[[1]]), label_column(fit))
}

# `judged`: the fit's variables (`values`) and `id`, their `rows` in the table, and which of those
# were `corrected` before the fit.
clean_judged <- function(data, found, action, decisions, judged) {
  at <- match(seq_len(nrow(data)), judged$rows)
  id <- table_ids(judged$id, data) %||% if (!is.null(judged$id)) role_rows(judged$id, at)
  # A decision may be about any variable, and a repair only about those that were blamed.
  wanted <- !is.null(decisions) | names(judged$values) %in% found$column
  values <- Filter(function(v) NCOL(v) == 1, judged$values[wanted])
  same <- !seq_along(judged$rows) %in% judged$corrected
  homes <- variable_homes(lapply(values, `[`, same), data, judged$rows[same])
  if (!is.null(decisions)) {
    columns <- table_columns(data)
    for (name in names(homes)) {
      columns[[name]] <- if (is.na(homes[[name]])) values[[name]][at] else columns[[homes[[name]]]]
    }
    decided <- match_decisions(decisions, columns, data, id)
    # A reviewer may call a variable by the name of the column that it came from.
    renamed <- decided$column %in% homes[!is.na(homes)] & !decided$column %in% names(homes)
    decided$column[renamed] <- names(homes)[match(decided$column[renamed], homes)]
    found <- overruled(found, decided)
  }
  clean_table(data, found, action, id, homes)
}

# The id of every row of a table that has its columns, or else `NULL`
table_ids <- function(id, table) {
  if (is.null(id) || !all(names(id) %in% column_names(table))) return(NULL)
  list2DF(table_columns(table)[names(id)])
}
