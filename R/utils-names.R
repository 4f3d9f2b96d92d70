with_names <- function(values, names) `names<-`(values, names)

# Row names as text. R defers the conversion of numbers, so a million of them cost nothing.
row_names <- function(frame, rows = NULL) {
  names <- attr(frame, "row.names")
  as.character(if (is.null(rows)) names else names[rows])
}

# Some values of a vector that is named by row. Subsetting it would spell out the names.
values_at <- function(values, rows) unname(values)[rows]
