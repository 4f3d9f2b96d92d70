# A small summary of a table's columns, by which a later batch can be seen to have moved.

# With 1,000 rows on each side, half a standard deviation is 11 standard errors.
profiled_rows <- 1000
# These limits keep the summary of a wide table or of a panel small and quick.
profiled_columns <- 100
profiled_levels <- 100
# The middle values of so many equal slices stand for a column of numbers.
profiled_slices <- 100

# `columns`: a named list of vectors.
# Returns a list with an element for each column, which holds the number of `rows` that it
# describes, and `quantiles` for numbers or `counts` for labels. It is empty for any other column.
batch_profile <- function(columns, rows = profile_positions(max(lengths(columns), 0))) {
  lapply(utils::head(columns, profiled_columns), function(values) column_profile(values[rows]))
}

profile_positions <- function(count) {
  if (count > profiled_rows) sample_positions(count, profiled_rows) else seq_len(count)
}

column_profile <- function(values) {
  # Next month's dates have always moved.
  if (is.object(values) && is_date(values)) return(list())
  if (!is.numeric(values) && (is_text(values) || is.logical(values))) return(label_profile(values))
  cpp_number_profile(as.double(values), profiled_slices)
}

label_profile <- function(values) {
  labels <- if (is.factor(values)) levels(values) else unique(values[!is.na(values)])
  if (length(labels) > profiled_levels) return(list())
  counts <- tabulate(if (is.factor(values)) values else match(values, labels), length(labels))
  list(rows = sum(counts), counts = with_names(counts, labels))
}

# Some rows of a model frame's variables, as a named list of vectors
frame_columns <- function(frame, rows) {
  columns <- list()
  if (is_matrix_frame(frame)) {
    x <- .subset2(frame, 2)
    # Most of a sparse column is zero, and its other values are too few to compare.
    used <- seq_len(if (is_sparse(x)) 0 else min(ncol(x), profiled_columns - 1))
    columns <- with_names(lapply(used, function(j) x[rows, j]), attr(frame, "column_names")[used])
    return(c(lapply(unclass(frame)[1], `[`, rows), columns))
  }
  used <- which(is_used_variable(attr(frame, "terms")))
  # The first column of poly() or of a spline rises with its variable.
  lapply(.subset(frame, used[seq_along(used) <= profiled_columns]), `[`, rows)
}

# The profile of a fit's `columns`, and of its `residuals` if it has any
fit_profile <- function(frame, residuals = NULL) {
  rows <- profile_positions(.row_names_info(frame, 2))
  list(
    columns = lapply(frame_columns(frame, rows), column_profile),
    residuals = if (!is.null(residuals)) column_profile(values_at(residuals, rows))
  )
}
