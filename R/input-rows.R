# Apply `subset` and `na.action`, keeping track of where each row came from
choose_rows <- function(frame, subset, na_action, control) {
  rows <- seq_len(nrow(frame))
  if (!is.null(subset)) {
    rows <- subset_positions(frame, subset)
    frame <- take_rows(frame, rows)
  }
  if (length(rows) == 0 || anyNA(rows) && all(is.na(rows))) {
    abort("data", if (is.null(subset)) "The data has no rows." else "`subset` leaves no rows.")
  }
  if (!all_finite(frame, control)) {
    complete <- drop_missing(frame, na_action)
    rows <- rows[match(attr(complete, "row.names"), attr(frame, "row.names"))]
    frame <- complete
    check_finite(frame)
  }
  check_weights(frame)
  list(frame = frame, rows = rows)
}

subset_positions <- function(frame, subset, name = "subset") {
  count <- nrow(frame)
  subset <- plain_column(subset, name)
  if (!is.logical(subset) && !is.numeric(subset) && !is.character(subset)) {
    abort_argument(name, "a logical, integer or character vector", subset)
  }
  if (is.logical(subset) && !isTRUE(count %% length(subset) == 0)) {
    abort(
      "argument", "`", name, "` has ", count_of(length(subset), "value"), ", but the data has ",
      count_of(count, "row"), "."
    )
  }
  # As in lm(), an NA stands for a row of missing values, which `na.action` then deals with.
  rows <- if (is.character(subset)) {
    match(subset, row.names(frame))
  } else {
    as_data_error(seq_len(count)[subset])
  }
  if (sum(is.na(rows)) > sum(is.na(subset)) && !is.logical(subset)) {
    abort("argument", "`", name, "` names rows that the data does not have.")
  }
  rows
}

# Rows of a model frame, with its attributes
take_rows <- function(frame, rows) {
  structure(
    frame[rows, , drop = FALSE],
    terms = attr(frame, "terms"), column_names = attr(frame, "column_names"), na.action = NULL,
    fingerprint = NULL
  )
}

# Whether no value is missing or infinite. Far quicker than `na.omit()`, which copies the data.
all_finite <- function(frame, control) {
  if (has_sparse_columns(frame)) {
    return(is_finite_sparse(frame[[2]]) && all_finite(frame[-2], control))
  }
  real <- vapply(frame, is.double, NA)
  columns <- list(blocks = unclass(frame)[real], rows = nrow(frame), skip = 0)
  control$threads <- threads_for(sum(as.double(lengths(unclass(frame)))), control)
  !any(vapply(unclass(frame)[!real], anyNA, NA)) && cpp_all_finite(columns, quiet_runtime(control))
}

drop_missing <- function(frame, na_action) {
  incomplete <- incomplete_columns(frame)
  whole <- frame
  frame <- with_row_faults(frame)
  if (is.null(na_action) || length(incomplete) == 0) return(whole)
  action <- tryCatch(match.fun(na_action), error = function(e) {
    abort_argument("na.action", "a function such as na.omit", na_action)
  })
  complete <- tryCatch(action(frame), error = function(e) {
    abort("data", "`na.action` refused the missing values in ", listing(incomplete, "`"), ".")
  })
  if (!is.data.frame(complete)) {
    abort("argument", "`na.action` must return a data frame, as na.omit() does.")
  }
  if (nrow(complete) == 0) {
    abort(
      "data", "No rows are left: each has a missing value in ",
      listing(incomplete, "`", last = "or"), "."
    )
  }
  if (has_sparse_columns(whole)) {
    kept <- match(attr(complete, "row.names"), attr(whole, "row.names"))
    complete <- with_columns(complete, whole[[2]][kept, , drop = FALSE])
  }
  attr(complete, "terms") <- attr(frame, "terms")
  attr(complete, "column_names") <- attr(frame, "column_names")
  complete
}

# Names of the columns with a missing value, those with most first
incomplete_columns <- function(frame) {
  counts <- vapply(frame, function(values) if (anyNA(values)) sum(is.na(values)) else 0, 0)
  if (is_matrix_frame(frame) && counts[["x"]] > 0) {
    by_column <- tabulate(find_cells(frame[["x"]], is.na)$column, ncol(frame[["x"]]))
    counts <- c(counts[-2], with_names(by_column, attr(frame, "column_names")))
  }
  sub("^[(]weights[)]$", "weights", names(sort(counts[counts > 0], decreasing = TRUE)))
}

# Name the first value that is infinite, or still missing
check_finite <- function(frame, allow_missing = FALSE) {
  unused <- if (!is_matrix_frame(frame)) unused_variables(attr(frame, "terms"))
  for (j in setdiff(seq_along(frame), unused)) {
    cells <- find_cells(frame[[j]], function(values) {
      bad <- if (is.double(values)) is.infinite(values) else FALSE
      if (allow_missing) bad else bad | is.na(values)
    })
    if (length(cells$row) == 0) next
    name <- sub("^[(]weights[)]$", "weights", names(frame)[j])
    if (is_matrix_frame(frame) && name == "x") {
      name <- attr(frame, "column_names")[cells$column[1]]
    }
    value <- cells$value[1]
    abort(
      "data", "`", name, "` is ", format(value), " in row ", row_names(frame, cells$row[1]),
      ", but must be finite. Correct it, or ",
      if (is.na(value)) "use `na.action = na.omit`." else "set it to NA."
    )
  }
}

check_weights <- function(frame) {
  weights <- frame[["(weights)"]]
  if (is.null(weights)) return(invisible())
  if (any(weights < 0)) {
    first <- which.max(weights < 0)
    abort(
      "argument", "`weights` must not be negative, but is ", weights[first], " in row ",
      row_names(frame, first), "."
    )
  }
  if (!any(weights > 0)) abort("argument", "`weights` are all zero, so no rows are left to fit.")
}
