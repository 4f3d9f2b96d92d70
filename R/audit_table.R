#' Check every value of a table
#'
#' Learns the rules and the habits of a table, with no formula, and lists what breaks them: which
#' value is wrong, what the slip was, what it should be, and the evidence. It changes nothing;
#' [cleaned()] does that. A saved audit judges new rows by itself, as `newdata`.
#'
#' @section What is checked:
#' In this order, each step on what the earlier ones have read and mended. `vignette("audit")` gives
#' the methods.
#'
#' 1. Text among numbers or dates: units, separators, letters for digits, and words for missing. The
#'    `cause` is `"format"`, `"not a number"`, `"change of unit"` or `"missing-value code"`.
#' 1. Rows that are no record: a `"total row"`, a `"duplicate"`, or headings (`"not a number"`).
#' 1. Rare forms of a common label (`"spelling"`, `"typo"`), and codes or times in an odd
#'    `"format"`.
#' 1. A number that several rows share, apart from the rest: a `"missing-value code"`.
#' 1. Dates away from their column, their neighbours or the row's other dates: a `"wrong year"`, or
#'    `"day and month"` swapped.
#' 1. Equations, orders and bounds (see [relations()]), and your `rules`: a `"broken rule"`, or the
#'    slip that broke it.
#' 1. A value that differs from the others with its key, or is missing there: a `"contradiction"`.
#' 1. With `time` or `subject`, numbers that their neighbours contradict.
#' 1. Numbers and labels that the rest of their row contradicts: the slips in [wrong_values()].
#'
#' A finding's `status` is `"removed"` if it is sure, and `"suspect"` if not. It is `"kept"` if the
#' row is sound and the cell needs only tidying, as `"12 kg"` among numbers does. A finding on a
#' whole row has no `column`.
#'
#' @section Limits:
#' * Numbers are predicted from the rest of their row by an additive model, learnt from at most
#'   4,000 rows. A value that is wrong only in light of an interaction is missed; [svr_trim()] with
#'   a formula or a kernel can find it.
#' * A label is judged only if a key fixes it, or if it has up to 50 levels and the numbers foretell
#'   it. [svc_trim()] looks harder.
#' * If most rows of a level share a slip, they pass for a group with its own mean.
#' * Constant columns, lists, matrices and columns with fewer than 8 values are left out. Whole
#'   numbers are taken for an id if they count off the rows, or have a name such as `patient_id`.
#'   `print()` says what was not checked.
#'
#' @param data A data frame or a matrix.
#' @param id One-sided formula, column names or a vector: what names each row. `NULL` for none. An
#'   id is never changed, and changes no verdict on the other columns. If it names nearly every row,
#'   one that repeats is a suspect.
#' @param level Number between 0 and 1: the greatest chance of being right that a row may have, if
#'   the model of the numbers is to flag it.
#' @param control A result of [svr_control()], for its `threads` and `progress`.
#' @param trusted One-sided formula or column names: columns that are right by design. They inform,
#'   and are never blamed.
#' @param rules A `validate::validator()` of rules that every row must keep, or `NULL`. If nothing
#'   else explains why a row breaks one, each of the rule's columns is listed. No repair breaks one.
#' @param decisions A data frame of a reviewer's [decisions], which override the rule, or `NULL`.
#' @param time,subject What orders the rows, and which rows belong together, as for [svr_trim()].
#'   Each numeric column is then also judged by its neighbours: see [svrtrim_series]. A value that
#'   they bear out, as in a storm, is not removed for being far from the other rows.
#' @return An object of class `svrtrim_audit`, for `print()`, [plot()][plot.svrtrim_audit()],
#'   [relations()], [wrong_values()], [outliers()] and [cleaned()]. Its `columns` is a data frame
#'   that says how each `column` was `checked`, and the `reason` if it was not compared with the
#'   others.
#'
#'   `outliers()` gives a row for each row with a wrong value: its `row`, `name` and id, the
#'   `columns` concerned, the greatest `confidence` among them, and `outlier`, `status` and `reason`
#'   as for a fit.
#' @examples
#' flowers <- iris
#' flowers$Sepal.Length[10] <- 49
#' flowers[120, c("Petal.Length", "Petal.Width")] <- flowers[120, c("Petal.Width", "Petal.Length")]
#' audit <- audit_table(flowers)
#' audit
#' wrong_values(audit)
#' attr(cleaned(audit, flowers, "repair"), "changes")
#'
#' # New rows, by the same model
#' wrong_values(audit, newdata = transform(iris[1:2, ], Sepal.Width = c(3.5, 30)))
#' @export
audit_table <- function(data, id = NULL, level = 0.05, control = svr_control(), trusted = NULL,
                        rules = NULL, decisions = NULL, time = NULL, subject = NULL) {
  if (missing(data)) abort("argument", "`data` is missing.")
  table <- as_audited(data)
  settings <- list(
    level = check_number(level, "level", "share"), control = as_control(control),
    trusted = trusted_names(trusted, names(table)), rules = check_rules(rules)
  )
  id <- read_id(id, table, substitute(id))
  id_columns <- id_names(id, table)
  order <- audit_order(time, subject, table, match.call())
  sheet <- run_stages(table, c(settings, list(order = order)))
  columns <- column_report(sheet, id_columns)
  if (length(sheet$values) == 0) {
    reasons <- paste0("`", columns$column, "` (", columns$reason, ")")
    abort("data", "`data` has no column that can be checked: ", listing(reasons), ".")
  }
  audit <- structure(
    list(
      format_version = audit_format,
      model = list(parts = sheet$model, settings = settings, id_columns = id_columns),
      cells = final_findings(sheet, id, id_columns), columns = columns, relations = sheet$relations,
      level = settings$level, id = own_copy(id), data = own_copy(data)
    ),
    class = "svrtrim_audit"
  )
  audit$model$batch <- audit_profile(sheet, id_columns, audit$cells)
  with_decisions(audit, decisions)
}

# A column with fewer values than this says nothing of what is usual.
fewest_values <- 8

is_date <- function(values) inherits(values, c("Date", "POSIXt"))

as_audited <- function(data) {
  if (!is.data.frame(data) && !is.matrix(data)) abort_argument("data", "a data frame", data)
  if (nrow(data) < fewest_values || ncol(data) == 0) {
    abort(
      "data", "`data` has ", count_of(nrow(data), "row"), " and ", count_of(ncol(data), "column"),
      ". An audit needs at least ", fewest_values, " rows and one column."
    )
  }
  plain_table(data)
}

# A plain data frame with distinct names
plain_table <- function(data) {
  if (is.matrix(data)) return(with_names(as.data.frame(data), column_names(data)))
  structure(
    lapply(seq_along(data), function(j) .subset2(data, j)),
    names = column_names(data), row.names = .row_names_info(data, 0), class = "data.frame"
  )
}

# How each column was checked, or why it was not
column_report <- function(sheet, id_columns) {
  model <- sheet$model
  names <- names(model$columns)
  kinds <- vapply(model$columns, `[[`, "", "kind")
  has_text <- function(part) names %in% names(Filter(function(p) !is.null(p[[part]]), model$text))
  modelled <- names %in% setdiff(model$numbers$columns, model$numbers$unjudged)
  labels <- names %in% names(Filter(Negate(is.null), model$numbers$levels))
  related <- names %in%
    c(unlist(lapply(model$equations, `[[`, "columns")), unlist(lapply(model$keys, `[[`, "column")))
  checks <- cbind(
    numbers = modelled & !labels & kinds != "date",
    "on a log scale" = modelled & names %in% model$numbers$logged & kinds != "date",
    labels = modelled & labels, dates = modelled & kinds == "date", relations = related,
    neighbours = names %in% names(model$neighbours$fits),
    spelling = has_text("counts") & !vapply(sheet$table, is.logical, NA),
    format = has_text("shape") | kinds == "clock"
  )
  checked <- apply(checks, 1, function(made) toString(colnames(checks)[made]))
  grouping <- names %in% model$numbers$columns | is.null(model$numbers)
  reason <- unlist(Map(unchecked_reason, model$columns, has_text("counts"), grouping))
  reason[modelled | related | checks[, "neighbours"]] <- NA
  reason[names %in% sheet$trusted] <- "trusted"
  reason[names %in% id_columns] <- "the id"
  checked[checked == "" | names %in% c(sheet$trusted, id_columns)] <- NA
  data.frame(column = names, checked = unname(checked), reason = unname(reason))
}

# Why a column's values were not compared with the rest of their rows
unchecked_reason <- function(reader, recurs, grouping) {
  if (reader$kind == "none") return(reader$reason)
  if (reader$kind == "id") return("an id")
  if (reader$kind == "text" && !recurs) return("free text or an id")
  if (reader$kind == "text" && !grouping) "too many levels" else "the other columns say too little"
}
