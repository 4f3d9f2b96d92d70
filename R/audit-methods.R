# What an audit answers, of its own rows and of new ones.

# An audit in today's format. Those of earlier releases have no version and no model.
open_audit <- function(audit) {
  version <- audit[["format_version"]] %||% 2L
  if (!is_number(version)) abort_damaged("format_version")
  if (version > audit_format) {
    abort("unsupported", "This audit was saved by a newer svrtrim. Update the package to use it.")
  }
  if (version == audit_format) return(audit)
  audit$cells <- as_findings(audit$cells)
  audit$variants <- NULL
  audit$relations <- relation_lines()
  audit$format_version <- audit_format
  audit
}

audit_format <- 3L

# The findings on new rows, by the audit's model alone
new_audit_findings <- function(audit, newdata) {
  if (!is.data.frame(newdata) && !is.matrix(newdata)) {
    abort_argument("newdata", "a data frame", newdata)
  }
  model <- audit[["model"]]
  if (is.null(model)) {
    abort(
      "unsupported",
      "This audit is from an earlier release, and holds no model to judge `newdata` by. ",
      "Audit its `data` again."
    )
  }
  table <- plain_table(newdata)
  used <- names(Filter(function(reader) reader$kind != "none", model$parts$columns))
  if (!any(used %in% names(table))) {
    abort("data", "`newdata` has none of the audited columns, such as ", listing(used, "`", 3), ".")
  }
  if (nrow(table) == 0) return(new_findings())
  sheet <- run_stages(table, model$settings, model$parts)
  found <- final_findings(sheet, table_ids(audit$id, newdata), model$id_columns)
  columns <- sheet$read[names(sheet$read) %in% names(table)]
  moving <- model$parts$neighbours$moving
  if (is.null(moving)) return(check_audited_batch(model$batch, columns, found))
  # A series moves on, and only its neighbours can say whether it has moved too far.
  model$batch$columns[moving] <- NULL
  # That the other columns expected an earlier time says nothing of a later batch.
  clock <- setdiff(moving, names(model$parts$neighbours$fits))
  found <- found[!(found$column %in% clock & found$cause == "unknown"), ]
  own <- found$column %in% moving
  bind_findings(found[own, ], check_audited_batch(model$batch, columns, found[!own, ]))
}

# Worst first, with a row's findings together. An id is never changed.
final_findings <- function(sheet, id, id_columns) {
  found <- sheet$found[!sheet$found$column %in% id_columns, ]
  if (!is.null(id)) found <- bind_findings(found, repeated_ids(id, sheet$table, found))
  confidence <- replace(found$confidence, is.na(found$confidence), 1)
  ranks <- order(match(found$status, c("removed", "suspect", "kept")), -confidence, found$row)
  found <- found[ranks, ]
  some_findings(found, order(match(found$row, found$row)))
}

#' @export
outliers.svrtrim_audit <- function(fit, all = FALSE, newdata = NULL, suspects = FALSE, ...) {
  check_dots_empty(...)
  statuses <- listed_statuses(suspects)
  cells <- findings(fit, NULL, newdata)
  cells <- cells[cells$status != "kept", ]
  cells <- cells[order(cells$status), ]
  data <- newdata %||% fit$data
  listed <- unique(cells$row[cells$status %in% statuses])
  rows <- if (check_flag(all, "all")) seq_len(nrow(data)) else listed
  first <- match(rows, cells$row)
  joined <- function(values) {
    by_row <- split(values, match(cells$row, cells$row))
    unname(vapply(by_row, function(v) toString(unique(v[!is.na(v)])), "")[as.character(first)])
  }
  status <- replace(cells$status[first], is.na(first), "kept")
  table <- data.frame(
    row = rows, name = table_row_names(data, rows), columns = joined(cells$column),
    confidence = cells$confidence[first], outlier = status == "removed", status,
    reason = joined(cells$cause)
  )
  with_ids(table, if (is.null(newdata)) fit$id else table_ids(fit$id, newdata), rows, after = 2)
}

# Refuse a table that is not the one audited. It may have gained columns.
check_audited <- function(audit, data) {
  if (identical(data, audit$data)) return(invisible())
  refuse <- function(...) {
    abort(
      "argument", "`data` is not the table that was audited: ", ...,
      ". Pass it as it was, or as `newdata`."
    )
  }
  old <- plain_table(audit$data)
  if (!is.data.frame(data) && !is.matrix(data)) abort_argument("data", "a data frame", data)
  if (nrow(data) != nrow(old)) {
    refuse("it has ", count_of(nrow(data), "row"), ", and that had ", count_of(nrow(old)))
  }
  new <- plain_table(data)
  checked <- audit$columns$column[!is.na(audit$columns$checked)]
  for (name in union(checked, present_values(audit$cells$column))) {
    if (!name %in% names(new)) refuse("it has no column `", name, "`")
    if (identical(old[[name]], new[[name]])) next
    rows <- differing_rows(old[[name]], new[[name]], seq_len(nrow(old)), name)
    if (length(rows) > 0) refuse("`", name, "` differs in row ", row_names(old, min(rows)))
  }
}
