# The ids that name rows in results and messages.

# Read an `id` argument
#
# Ids only name rows, so they keep their class, and may repeat or be missing.
# Returns a data frame with a row for each of `data`'s, or `NULL`.
read_id <- function(id, data, written = NULL) {
  if (is.null(id)) return(NULL)
  columns <- role_columns(id, "id", data, written)
  if (is.data.frame(data)) check_role_length(columns, "id", nrow(data))
  if (!all(vapply(columns, function(values) is.atomic(values) && NCOL(values) == 1, NA))) {
    abort("argument", "Each column of `id` must be a vector.")
  }
  Map(load_class, columns, names(columns))
  columns
}

# The columns of the data that serve as the id, and so are not predictors unless they are named
id_names <- function(id, data) {
  intersect(names(id), if (is.matrix(data)) colnames(data) else names(data))
}

# What to call each row: its id, or else its name
row_labels <- function(fit, rows = NULL) {
  names <- row_names(fit[["model"]] %||% fit[["frame"]], rows)
  id <- fit[["roles"]][["id"]]
  if (is.null(id)) return(names)
  if (!is.null(rows)) id <- role_rows(id, rows)
  labels <- do.call(paste, c(unname(lapply(id, id_text)), sep = "/"))
  unknown <- Reduce(`&`, lapply(id, is.na))
  replace(labels, unknown, paste("row", names[unknown]))
}

# Some rows as a sentence names them, such as "rows 4, 9 and 2 more"
name_rows <- function(fit, rows, most = 6) {
  paste(if (length(rows) == 1) "row" else "rows", listing(row_labels(fit, rows), most = most))
}

# An id as text, with a long number written out
id_text <- function(values) {
  if (inherits(values, "haven_labelled")) values <- as.vector(unclass(values))
  if (is.double(values) && !is.object(values)) sprintf("%.15g", values) else as.character(values)
}

# Put the ids of some rows into a table of them
#
# An id whose name the table already uses, such as `name`, gets the prefix `id_`.
# `rows`: the row of `id` for each row of `table`.
# `after`: how many of the table's columns come first.
with_ids <- function(table, id, rows, after = ncol(table)) {
  if (is.null(id)) return(table)
  id <- role_rows(id, rows)
  taken <- names(id) %in% names(table)
  names(id)[taken] <- paste0("id_", names(id)[taken])
  order <- append(seq_along(table), ncol(table) + seq_along(id), after)
  table[names(id)] <- as.list(id)
  table[order]
}
