# R copies a vector before it changes one, but data.table sorts and edits in place, and `setDT()`
# makes a data.table of any data frame. A fit that shared its columns would change with them.

# Copying this many values takes a few milliseconds. Above it, a copy would double the memory.
most_copied_values <- 1e6

# Any sort, and any change to a tenth of a column, is all but sure to move one of this many rows.
fingerprint_rows <- 256

# A model frame that the user's table cannot change unnoticed
#
# The predictors of a large table stay shared, and a sample of them is kept to notice a change by.
own_frame <- function(frame, data) {
  cells <- sum(as.double(lengths(unclass(frame))))
  shared <- if (is_matrix_frame(frame)) {
    2
  } else if (!inherits(data, "data.table") && cells > most_copied_values) {
    match(names(predictor_variables(frame)), names(frame))
  }
  frame <- copy_columns(frame, which(!seq_along(frame) %in% shared))
  if (!is_matrix_frame(frame) && length(shared) > 0) {
    attr(frame, "fingerprint") <- fingerprint(frame, names(frame)[shared])
  }
  frame
}

copy_columns <- function(table, columns = seq_along(table)) {
  copies <- unclass(table)
  copies[columns] <- lapply(copies[columns], function(values) replace(values, 1, values[1]))
  `class<-`(copies, oldClass(table))
}

fingerprint <- function(frame, names) {
  rows <- ceiling(nrow(frame) * hashed_uniforms(fingerprint_rows))
  lapply(unclass(frame)[names], .subset, rows)
}

# Refuse a fit whose shared columns have been changed in place
check_unchanged <- function(frame) {
  then <- attr(frame, "fingerprint")
  if (is.null(then) || identical(fingerprint(frame, names(then)), then)) return(invisible())
  abort(
    "data", "The table was sorted or edited in place after this fit, which shares its columns. ",
    "Fit it again; a fit to a data.table keeps its own copy."
  )
}
