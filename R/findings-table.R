# The one table of findings, with a line for each value or row that a fit or an audit doubts.
#
# `status` is "removed" if the value is surely wrong, "suspect" if it may be, and "kept" if the row
# is sound but the cell can be repaired. A finding on a whole row has no `column`. Numbers are in
# `value` and `suggestion`, text is in `label` and `suggested_label`, and a date is in both. A
# repair writes a suggestion only if it is `recovered`, or if a reviewer found the value wrong and
# it is `recovered_if_wrong`, as the other of two labels is.

blank_finding <- list(
  row = NA_integer_, column = NA_character_, value = NA_real_, expected = NA_real_,
  lower = NA_real_, upper = NA_real_, cause = NA_character_, suggestion = NA_real_,
  confidence = NA_real_, other = NA_character_, status = NA_character_, label = NA_character_,
  suggested_label = NA_character_, evidence = NA_character_, score = NA_real_, p_value = NA_real_,
  recovered = NA
)

# The chance from which a cell, a slip or a label is named
sure_chance <- 0.8

# `...`: any other columns of `blank_finding`, or further ones. All are recycled.
new_findings <- function(row = integer(), column = NA, cause = NA, status = NA, ...) {
  given <- list(row = row, column = column, cause = cause, status = status, ...)
  given <- Filter(Negate(is.null), given)
  as_findings(list2DF(lapply(given, function(v) unname(rep(v, length.out = length(row))))))
}

# A table with every column of the findings, in their order and of their types
as_findings <- function(table) {
  known <- Map(function(blank, name) {
    as.vector(table[[name]] %||% rep(blank, nrow(table)), typeof(blank))
  }, blank_finding, names(blank_finding))
  found <- list2DF(c(known, unclass(table)[setdiff(names(table), names(known))]))
  open <- is.na(found$recovered)
  found$recovered[open] <- is_recovered(found)[open]
  open <- is.na(found$evidence)
  if (any(open)) found$evidence[open] <- stock_evidence(found[open, ])
  found
}

is_recovered <- function(found) {
  suggested <- !is.na(found$suggestion) | !is.na(found$suggested_label)
  doubtful <- found$cause %in% c("unknown", "undecided") | is.na(found$column) |
    (found$cause == "wrong label" & found$confidence < sure_chance) %in% TRUE
  !doubtful & (suggested | found$cause == "missing-value code")
}

# Tables of findings, one after another. A column that only some have is `NA` in the others.
bind_findings <- function(...) {
  parts <- lapply(Filter(Negate(is.null), list(...)), as_findings)
  if (length(parts) == 0) return(new_findings())
  names <- unique(unlist(lapply(parts, names)))
  filled <- lapply(parts, function(part) {
    for (name in setdiff(names, names(part))) part[[name]] <- rep(NA, nrow(part))
    part[names]
  })
  `row.names<-`(do.call(rbind, filled), NULL)
}

some_findings <- function(found, lines) `row.names<-`(found[lines, , drop = FALSE], NULL)

# Findings with the `name` of each one's row, and its `id` as a nested data frame
# `rows`: the row of `table` and `id` for each finding.
named_findings <- function(found, table, id, rows = found$row) {
  found$name <- table_row_names(table, rows)
  if (!is.null(id)) found$id <- role_rows(id, rows)
  found
}

table_row_names <- function(table, rows) {
  if (is.data.frame(table)) return(row_names(table, rows))
  rownames(table)[rows] %||% as.character(rows)
}

table_row_labels <- function(table, id, rows) {
  if (is.matrix(table)) {
    table <- structure(list(), row.names = rownames(table) %||% seq_len(nrow(table)))
  }
  row_labels(list(frame = table, roles = list(id = id)), as.integer(rows))
}

# The table that `wrong_values()` returns
shown_findings <- function(found, suspects = TRUE) {
  if (!check_flag(suspects, "suspects")) found <- some_findings(found, found$status != "suspect")
  hidden <- c("id", "score", "p_value", "recovered", "recovered_if_wrong")
  shown <- found[union(c("row", "name"), setdiff(names(found), hidden))]
  # An id must not take the name of a column that a reviewer will add.
  id <- found[["id"]]
  if (!is.null(id)) names(id) <- sub("^(decision|corrected|note)$", "id_\\1", names(id))
  with_ids(shown, id, seq_len(nrow(found)), after = 2)
}
