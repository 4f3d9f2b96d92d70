# The table of wrong cells.

# The table that [wrong_values()] returns
# `column`: names of the data's columns.
cell_table <- function(row, column, value, expected, cause, suggestion, confidence, status,
                       lower = NA_real_, upper = NA_real_, other = NA_character_) {
  columns <- list(
    row = row, column = column, value = value, expected = expected, lower = lower, upper = upper,
    cause = cause, suggestion = suggestion, confidence = confidence, other = other, status = status
  )
  list2DF(lapply(columns, function(values) unname(rep(values, length.out = length(row)))))
}

# The core's cells as such a table, with labels and dates in columns of their own
# `columns`: what the core was given.
# `originals`: the same columns as the user has them.
found_cells <- function(found, columns, originals) {
  numbers <- as.data.frame(found$cells)
  numbers[is.na(numbers)] <- NA
  cells <- cell_table(
    as.integer(numbers$row), names(columns)[numbers$column], NA_real_, numbers$expected,
    found$causes, numbers$suggestion, pmin(numbers$confidence, 1),
    c("suspect", "removed")[numbers$sure + 1], numbers$lower, numbers$upper,
    c(NA, names(columns))[numbers$other + 1]
  )
  cells$suggested_label <- cells$label <- rep(NA_character_, nrow(cells))
  for (j in unique(numbers$column)) {
    mine <- numbers$column == j
    cells[mine, ] <- with_values(cells[mine, ], columns[[j]], originals[[j]])
  }
  cells
}

# Fill in the values of one column's cells
with_values <- function(cells, column, original) {
  if (is.factor(column)) {
    cells$label <- as.character(column[cells$row])
    cells$suggested_label <- levels(column)[cells$suggestion + 1]
    coded <- !is_text(original) && !is.logical(original)
    if (coded) cells$value <- as.double(cells$label)
    cells$expected <- cells$suggestion <- if (coded) as.double(cells$suggested_label) else NA_real_
    return(cells)
  }
  cells$value <- column[cells$row]
  if (is_date(original)) {
    as_text <- function(numbers) {
      zone <- attr(original, "tzone")[1]
      format(if (inherits(original, "Date")) .Date(numbers) else .POSIXct(numbers, zone))
    }
    cells$label <- as_text(cells$value)
    cells$suggested_label <- as_text(cells$suggestion)
  }
  cells
}

# Cells in the order of their rows, and within a row as they were
cells_by_row <- function(cells, rows) {
  `row.names<-`(cells[order(match(cells$row, rows)), ], NULL)
}
