# Writing blanks and repairs into the user's own table.

# A table with its wrong values blanked or repaired, and a record of each change
# `action`: `"blank"` or `"repair"`.
mend_cells <- function(data, cells, action) {
  cells <- cells[cells$status == "removed" | cells$cause == "spelling" & action == "repair", ]
  positions <- match(cells$column, column_names(data))
  if (anyNA(positions)) {
    abort(
      "argument", "`data` has no column ", listing(unique(cells$column[is.na(positions)]), "`"),
      " to ", action, ". Add it, or use `action = \"drop\"`."
    )
  }
  if (action == "repair") {
    undecided <- cells$cause == "undecided"
    warn_undecided(unique(cells$row[undecided]))
    cells <- cells[!undecided, ]
    positions <- positions[!undecided]
  }
  old <- new <- character(nrow(cells))
  for (j in unique(positions)) {
    mine <- positions == j
    rows <- cells$row[mine]
    values <- if (is.matrix(data)) data[, j] else data[[j]]
    old[mine] <- cell_text(values[rows])
    if (action == "blank") values[rows] <- NA else values <- put_suggestions(values, cells[mine, ])
    new[mine] <- cell_text(values[rows])
    if (is.matrix(data)) data[, j] <- values else data[[j]] <- values
  }
  changes <- data.frame(row = cells$row, column = cells$column, old, new, cause = cells$cause)
  attr(data, "changes") <- changes
  data
}

warn_undecided <- function(rows) {
  if (length(rows) == 0) return(invisible())
  warn(
    "undecided", "The data cannot tell which value is wrong in ",
    if (length(rows) == 1) "row " else "rows ", listing(sort(rows)), ", so nothing was repaired ",
    "for that doubt. See wrong_values(), or use `action = \"blank\"`."
  )
}

# Values as text that loses nothing
cell_text <- function(values) {
  if (inherits(values, c("units", "difftime"))) values <- as.double(values)
  replace(id_text(values), is.na(values), NA)
}

# A column with its suggestions put in, and its class and type as they were
# `cells`: the column's rows of [wrong_values()].
put_suggestions <- function(values, cells) {
  suggested <- cells$suggestion
  if (inherits(values, "POSIXlt")) return(as.POSIXlt(put_suggestions(as.POSIXct(values), cells)))
  if (is_text(values) || is.logical(values)) {
    labels <- as.character(cells[["suggested_label"]] %||% suggested)
    values[cells$row] <- if (is.logical(values)) as.logical(labels) else labels
    return(values)
  }
  if (!is.numeric(suggested)) suggested <- as.double(as.character(suggested))
  if (inherits(values, "integer64")) {
    values[cells$row] <- round(suggested)
    return(values)
  }
  stored <- unclass(values)
  whole <- is.integer(stored) && all(abs(suggested) <= .Machine$integer.max)
  stored[cells$row] <- if (whole) as.integer(round(suggested)) else suggested
  `oldClass<-`(stored, oldClass(values))
}
