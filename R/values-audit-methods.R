# What an audit answers.

#' @export
outliers.svrtrim_audit <- function(fit, all = FALSE, newdata = NULL, suspects = FALSE, ...) {
  check_dots_empty(...)
  if (!is.null(newdata)) {
    abort("unsupported", "An audit cannot judge `newdata`. Add the rows, and audit again.")
  }
  statuses <- listed_statuses(suspects)
  cells <- fit$cells[fit$cells$status != "kept", ]
  listed <- unique(cells$row[cells$status %in% statuses])
  rows <- if (check_flag(all, "all")) seq_len(nrow(fit$data)) else listed
  first <- match(rows, cells$row)
  joined <- function(values) {
    by_row <- split(values, match(cells$row, cells$row))
    unname(vapply(by_row, function(v) toString(unique(v)), "")[as.character(first)])
  }
  status <- replace(cells$status[first], is.na(first), "kept")
  table <- data.frame(
    row = rows, name = audit_row_names(fit, rows), columns = joined(cells$column),
    confidence = cells$confidence[first], outlier = status == "removed", status,
    reason = joined(cells$cause)
  )
  with_ids(table, fit$id, rows, after = 2)
}

audit_row_names <- function(audit, rows) {
  if (is.data.frame(audit$data)) return(row_names(audit$data, rows))
  rownames(audit$data)[rows] %||% as.character(rows)
}

# Refuse a table that is not the one audited. It may have gained columns.
check_audited <- function(audit, data) {
  if (identical(data, audit$data)) return(invisible())
  refuse <- function(...) {
    abort("argument", "`data` is not the table that was audited: ", ..., ". Pass it as it was.")
  }
  old <- as_audited(audit$data)
  if (!is.data.frame(data) && !is.matrix(data)) abort_argument("data", "a data frame", data)
  if (nrow(data) != nrow(old)) {
    refuse("it has ", count_of(nrow(data), "row"), ", and that had ", count_of(nrow(old)))
  }
  new <- as_audited(data)
  for (name in union(audit$columns$column[!is.na(audit$columns$checked)], names(audit$variants))) {
    if (!name %in% names(new)) refuse("it has no column `", name, "`")
    if (identical(old[[name]], new[[name]])) next
    rows <- differing_rows(old[[name]], new[[name]], seq_len(nrow(old)), name)
    if (length(rows) > 0) refuse("`", name, "` differs in row ", min(rows))
  }
}
