# Acting on findings: a copy of the user's table, less some rows or with some cells rewritten.

cleaning_actions <- c("drop", "blank", "repair")

# `found`: findings, whose `row` is the position in `data`.
# `homes`: the column of `data` that each variable came from, or `NA`. By default, its namesake.
clean_table <- function(data, found, action, id = NULL, homes = NULL) {
  reviewed <- !is.null(found[["decision"]])
  found <- with_decision_columns(found)
  if (action == "drop") {
    dropped <- found$row %in% found$row[found$status == "removed"]
    if (!reviewed) return(drop_rows(data, found$row[dropped]))
    rewritten <- some_findings(found, !dropped & !is.na(found$corrected))
  } else {
    rewritten <- cells_to_write(found, action, data, id)
  }
  columns <- home_positions(rewritten$column, homes, data, action)
  rewritten$column <- column_names(data)[columns]
  mended <- write_cells(data, rewritten, columns)
  changes <- change_log(rewritten, cell_texts(data, rewritten), cell_texts(mended, rewritten))
  if (action == "drop") {
    gone <- some_findings(found, found$status == "removed")
    changes <- rbind(change_log(gone, finding_text(gone)), changes)
    mended <- without_rows(mended, gone$row)
  }
  changes <- cbind(changes[1], name = table_row_names(data, changes$row), changes[-1])
  attr(mended, "changes") <- with_ids(changes, id, changes$row, after = 2)
  own_table(mended, data, rewritten$column)
}

# The findings that `"blank"` or `"repair"` acts on. Where it writes `NA` they have no suggestion.
cells_to_write <- function(found, action, data, id) {
  corrected <- !is.na(found$corrected)
  restored <- corrected | action == "repair" & found$recovered & found$status != "suspect"
  blanked <- found$status == "removed" & (action == "blank" | found$decision %in% "wrong")
  written <- (restored | blanked) & !is.na(found$column)
  tell_what_is_left(found[found$status == "removed" & !written, ], data, id)
  missing <- !corrected & (!restored | found$cause == "missing-value code")
  found$suggestion[missing] <- NA
  found$suggested_label[missing] <- NA
  some_findings(found, written)
}

tell_what_is_left <- function(left, data, id) {
  named <- function(rows) noted_rows(table_row_labels(data, id, sort(unique(rows))), "row", 6)
  cells <- !is.na(left$column)
  if (any(cells)) {
    message(
      "Left ", count_of(sum(cells), "value"), " unchanged, in ", named(left$row[cells]),
      ": the true value was not recovered. See wrong_values(), or use `action = \"blank\"`."
    )
  }
  if (any(!cells)) {
    message(
      "Left ", named(left$row[!cells]), " in the table: no one value is at fault. ",
      "`action = \"drop\"` leaves such rows out."
    )
  }
}

home_positions <- function(variables, homes, data, action) {
  names <- variables
  moved <- variables %in% names(homes)
  names[moved] <- homes[variables[moved]]
  positions <- match(names, column_names(data))
  if (!anyNA(positions)) return(positions)
  abort(
    "argument", "No column of the table holds the values of ",
    listing(unique(variables[is.na(positions)]), "`"), " that were judged, so there is nothing to ",
    if (action == "drop") "correct" else action, ". Add that column",
    if (action != "drop") ", or use `action = \"drop\"`", "."
  )
}

table_column <- function(data, j) if (is.matrix(data)) data[, j] else .subset2(data, j)

# `columns`: the position of each finding's column.
write_cells <- function(data, found, columns) {
  load_table_class(data)
  for (j in unique(columns)) {
    values <- put_suggestions(table_column(data, j), found[columns == j, ])
    if (is.matrix(data)) data[, j] <- values else data[[j]] <- values
  }
  data
}

# A column with its suggestions put in. Its class stays, and so does its type if that can hold them.
put_suggestions <- function(values, found) {
  if (inherits(values, "POSIXlt")) return(as.POSIXlt(put_suggestions(as.POSIXct(values), found)))
  labels <- found$suggested_label
  numbers <- found$suggestion
  if (is_text(values) || is.logical(values)) {
    labels[is.na(labels)] <- cell_text(numbers[is.na(labels)])
    if (is.factor(values)) levels(values) <- union(levels(values), labels[!is.na(labels)])
    values[found$row] <- if (is.logical(values)) as.logical(labels) else labels
    return(values)
  }
  # A classifier's labels may be numbers.
  numbers[is.na(numbers)] <- as.double(labels[is.na(numbers)])
  if (inherits(values, "integer64")) return(replace(values, found$row, round(numbers)))
  stored <- unclass(values)
  if (is.integer(stored)) {
    numbers <- ifelse(is.na(found$corrected), round(numbers), numbers)
    whole <- numbers == round(numbers) & abs(numbers) <= .Machine$integer.max
    if (all(whole, na.rm = TRUE)) numbers <- as.integer(numbers)
  }
  stored[found$row] <- numbers
  `oldClass<-`(stored, oldClass(values))
}

# `new`: `NULL` if the rows were dropped.
change_log <- function(found, old, new = NULL) {
  change <- c("repaired", "blanked")[1 + is.na(new)]
  if (is.null(new)) change <- rep("dropped", nrow(found))
  data.frame(
    row = found$row, column = found$column, old, new = new %||% rep(NA_character_, nrow(found)),
    cause = found$cause, change,
    by = c("decision", "rule")[1 + is.na(found$decision)], note = found$note
  )
}

# Values as text that loses nothing
cell_text <- function(values) {
  if (inherits(values, c("units", "difftime"))) values <- as.double(values)
  replace(id_text(values), is.na(values), NA)
}

cell_texts <- function(data, found) {
  texts <- character(nrow(found))
  for (name in unique(found$column)) {
    mine <- found$column == name
    texts[mine] <- cell_text(table_column(data, match(name, column_names(data)))[found$row[mine]])
  }
  texts
}

finding_text <- function(found) {
  replace(found$label, is.na(found$label), cell_text(found$value[is.na(found$label)]))
}
