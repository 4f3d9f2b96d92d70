#' Check every value of a table
#'
#' Learns how the columns of a table relate, with no formula, and lists the values that do not fit:
#' which one is wrong, what the slip was, and what it should be. It changes nothing; [cleaned()]
#' does that.
#'
#' Each numeric column is predicted from all the others, on its own scale or a log scale, with
#' curves, and without the row being judged. Its noise is learnt as [rule_robust()] learns it, and
#' then matched to the column's floors, gaps and modes. For a row that does not fit, the accounts
#' in [wrong_values()] are weighed against the chance that nothing is wrong, at the rates that the
#' table's other rows show. The model is learnt from at most 4,000 rows, so the time is linear in
#' the rows.
#'
#' The relations are additive. A value that is wrong only in light of an interaction, or of the rows
#' before and after it, is missed; [svr_trim()] with a formula or a kernel can find it. A slip that
#' a twentieth of a column shares may pass for a second mode.
#'
#' @section Columns:
#' * Numbers are checked, and so are dates and times, though no slip is named for them. Missing
#'   values are allowed, and are never listed.
#' * Factors, text with up to 50 levels, logicals and numbers with two values are checked as
#'   [svc_trim()] checks labels under `rule = "robust"`.
#'   One is left out if the other columns would give another label to over an eighth of its good
#'   rows, or a quarter of all.
#' * Labels that differ only in case, spaces, punctuation or Unicode form are listed with the cause
#'   `"spelling"`. Their rows are kept, and a repair gives them the commonest form.
#' * Ids, free text, constant columns, lists, matrices and columns with fewer than 8 values are left
#'   out. `print()` names them. Whole numbers are taken for an id if they count off the rows, or
#'   have a name such as `patient_id`.
#'
#' @param data A data frame or a matrix.
#' @param id One-sided formula, column names or a vector: what names each row. `NULL` for none.
#' @param level Number between 0 and 1: the share of the flagged rows that may be expected to be
#'   right.
#' @param control A result of [svr_control()], for its `threads` and `progress`.
#' @param decisions A data frame of a reviewer's [decisions], which override the rule, or `NULL`.
#' @return An object of class `svrtrim_audit`, for `print()`, [plot()][plot.svrtrim_audit()],
#'   [wrong_values()], [outliers()] and [cleaned()]. Its `columns` is a data frame that says how
#'   each `column` was `checked`, or the `reason` why it was not.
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
#' @export
audit_table <- function(data, id = NULL, level = 0.05, control = svr_control(),
                        decisions = NULL) {
  if (missing(data)) abort("argument", "`data` is missing.")
  table <- as_audited(data)
  level <- check_number(level, "level", "share")
  control <- as_control(control)
  id <- read_id(id, table, substitute(id))
  originals <- as.list(table)
  variants <- lapply(originals, spelling_variants)
  is_id <- names(table) %in% id_names(id, table)
  variants[is_id] <- list(spelling_variants(NULL))
  columns <- Map(function(values, name, variants, is_id) {
    if (is_id) "the id" else checkable_column(respelled(values, variants), name)
  }, originals, names(table), variants, is_id)
  used <- which(!vapply(columns, is.character, NA))
  if (length(used) == 0) {
    reasons <- paste0("`", names(columns), "` (", unlist(columns), ")")
    abort("data", "`data` has no column that can be checked: ", listing(reasons), ".")
  }
  dates <- vapply(originals, is_date, NA)
  found <- run_core(function(core) {
    cpp_audit(unname(columns[used]), which(dates[used]), level, core)
  }, quiet_runtime(control), control)
  cells <- found_cells(found, columns[used], originals[used])
  cells <- cells_by_row(cells, unique(cells$row[order(cells$status, -cells$confidence)]))
  columns[used[found$unjudged]] <- "the other columns say too little"
  audit <- structure(
    list(
      cells = rbind(cells, spelling_cells(originals, variants, cells)),
      columns = column_report(columns, dates, used[found$logged]),
      variants = Filter(nrow, variants), level = level, id = own_copy(id), data = own_copy(data)
    ),
    class = "svrtrim_audit"
  )
  with_decisions(audit, decisions)
}

# A plain data frame with distinct names
as_audited <- function(data) {
  if (!is.data.frame(data) && !is.matrix(data)) abort_argument("data", "a data frame", data)
  if (nrow(data) < fewest_values || ncol(data) == 0) {
    abort(
      "data", "`data` has ", count_of(nrow(data), "row"), " and ", count_of(ncol(data), "column"),
      ". An audit needs at least ", fewest_values, " rows and one column."
    )
  }
  if (is.matrix(data)) return(with_names(as.data.frame(data), column_names(data)))
  structure(
    lapply(seq_along(data), function(j) .subset2(data, j)),
    names = column_names(data), row.names = .row_names_info(data, 0), class = "data.frame"
  )
}

# A cell for each label in a rarer spelling, unless it is wrong anyway
spelling_cells <- function(originals, variants, found) {
  do.call(rbind, lapply(names(Filter(nrow, variants)), function(name) {
    forms <- variants[[name]]
    form <- match(as.character(originals[[name]]), forms$label)
    wrong <- found$row[found$column == name & found$status == "removed"]
    rows <- setdiff(which(!is.na(form)), wrong)
    cbind(
      cell_table(rows, name, NA_real_, NA_real_, "spelling", NA_real_, NA_real_, "kept"),
      label = forms$label[form[rows]], suggested_label = forms$usual[form[rows]]
    )
  }))
}

# How each column was checked, or why it was not
column_report <- function(columns, dates, logged) {
  reason <- vapply(columns, function(v) if (is.character(v)) v else NA_character_, "")
  checked <- ifelse(vapply(columns, is.factor, NA), "labels", "numbers")
  checked[logged] <- "numbers, on a log scale"
  checked[dates] <- "dates"
  checked[!is.na(reason)] <- NA
  data.frame(column = names(columns), checked = unname(checked), reason = unname(reason))
}
