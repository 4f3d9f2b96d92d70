# A fit knows its rows by position, so a table that comes back must be shown to be the one fitted.

# Where each row of a fit's model frame is in a table
# `data`: it must be the table that was fitted, or just the rows that were used.
# `remedy`: a sentence on what to do if it is neither.
fitted_positions <- function(fit, data, remedy = "Pass it as it was, in the same order.") {
  if (!is.data.frame(data) && !is.matrix(data)) abort_argument("data", "a data frame", data)
  found <- locate_rows(fit, data)
  if (is.numeric(found)) return(found)
  abort("argument", "`data` is not the table that was fitted: ", found, ". ", remedy)
}

# Returns an integer vector of positions, or a phrase that says why there are none.
locate_rows <- function(fit, data) {
  check_unchanged(fit$model)
  count <- data_rows(fit)
  whole <- if (is.na(count)) nrow(data) >= max(fit$rows) else nrow(data) == count
  layouts <- unique(c(
    if (whole) list(fit$rows), if (nrow(data) == nrow(fit$model)) list(seq_len(nrow(data)))
  ))
  if (length(layouts) == 0) {
    had <- if (is.na(count)) paste("at least", count_of(max(fit$rows))) else count_of(count)
    return(paste0("it has ", count_of(nrow(data), "row"), ", and that had ", had))
  }
  if (is.matrix(data)) data <- with_names(as.data.frame(data), column_names(data))
  pairs <- paired_columns(fit, as_corrected(fit, data))
  if (is.character(pairs)) return(pairs)
  first <- NULL
  for (rows in layouts) {
    fault <- first_difference(pairs, data, rows)
    if (is.null(fault)) return(rows)
    first <- first %||% fault
  }
  first
}

# How many rows the user's table had; `NA` for a fit in format 1 that took a subset of them
data_rows <- function(fit) {
  omitted <- length(attr(fit$model, "na.action"))
  attr(fit$model, "data_rows") %||%
    if (is.null(fit$call[["subset"]])) nrow(fit$model) + omitted else NA
}

# Each of a fit's variables and ids, beside the same one in a table
# Returns a named list of lists with `old` and `new`, which is `NULL` for a variable that came from
# outside the table; or a phrase that names a column which the table lacks.
paired_columns <- function(fit, data) {
  measures <- attr(fit$prototype, "measures")
  by_name <- function(old, name) {
    list(old = old, new = if (name %in% names(data)) data[[name]])
  }
  frame <- stats::model.frame(fit)
  ids <- Map(by_name, fit$roles$id, names(fit$roles$id))
  if (is.null(fit$call[["formula"]])) {
    predictors <- unclass(frame)[setdiff(names(frame)[-1], "(weights)")]
    response <- list(y = list(old = frame[[1]]))
    return(c(response, Map(by_name, predictors, names(predictors)), ids))
  }
  variables <- as.list(attr(fit$terms, "predvars") %||% attr(fit$terms, "variables"))[-1]
  decoded <- decoded_table(data, all.vars(attr(fit$terms, "variables")), measures)
  pairs <- list()
  for (j in setdiff(seq_along(variables), unused_variables(fit$terms))) {
    name <- names(frame)[j]
    pairs[[name]] <- by_name(frame[[j]], name)
    if (name %in% names(data)) next
    found <- recomputed(variables[[j]], name, decoded, environment(fit$terms))
    if (!is.null(found$fault)) return(found$fault)
    pairs[[name]]$new <- found$values
  }
  c(pairs, ids)
}

# One of a formula's variables, computed from a table
# Returns a list with its `values`, or a `fault`, or neither if it came from outside the table.
recomputed <- function(variable, name, data, home) {
  symbols <- all.vars(variable)
  extracts <- any(c("$", "[[", "[") %in% all.names(variable))
  if (extracts && !all(symbols %in% names(data))) return(list())
  if (!any(symbols %in% names(data))) {
    absent <- Filter(function(symbol) !is.atomic(get0(symbol, home, ifnotfound = list())), symbols)
    return(if (length(absent) > 0) list(fault = paste0("it has no column `", absent[1], "`")))
  }
  # The fit has already given any warning, such as that for the log of a negative number.
  tryCatch(
    list(values = suppressWarnings(eval(variable, data, home))),
    error = function(e) list(fault = paste0("`", name, "` cannot be computed from it"))
  )
}

# Why some rows of a table are not the fit's, or `NULL` if they are
# `rows`: the table's row for each of the model frame's.
first_difference <- function(pairs, data, rows) {
  named <- Filter(function(pair) !is.null(pair$new), pairs)
  for (k in seq_along(named)) {
    differs <- differing_rows(named[[k]]$old, named[[k]]$new, rows, names(named)[k])
    if (length(differs) > 0) {
      first <- row_names(data, min(rows[differs]))
      return(paste0("`", names(named)[k], "` differs in row ", first))
    }
  }
  if (length(named) > 0) return(NULL)
  for (pair in pairs) {
    holds <- function(values) length(differing_rows(pair$old, values, rows, "data")) == 0
    if (!is.null(Find(holds, Filter(is.atomic, data)))) return(NULL)
  }
  "none of its columns is one of the fit's variables"
}

# Which of a variable's values differ from those in some rows of a column, beyond rounding
differing_rows <- function(old, new, rows, name) {
  if (NCOL(new) != NCOL(old) || NROW(new) < max(rows)) return(seq_along(rows))
  load_class(new, name)
  new <- decoded_column(if (is.matrix(new)) new[rows, , drop = FALSE] else new[rows], name)
  # An absorbed effect's numbers are its levels.
  if (is.factor(old) && !is_text(new) && is.null(dim(new))) new <- effect_groups(new)
  if (identical(new, old)) return(integer())
  unique((differing_cells(decoded_column(old, name), new, name) - 1) %% length(rows) + 1)
}

differing_cells <- function(old, new, name) {
  as_text <- function(values) is_text(values) || inherits(values, "integer64")
  if (as_text(old) || as_text(new)) {
    old <- as.character(old)
    new <- as.character(new)
    distinct <- unique(old)
    same <- distinct[match_levels(new, distinct)] == old
  } else {
    new <- as.double(in_units_of(new, old, name, c("in `data`", "in the fit")))
    old <- as.double(old)
    same <- abs(old - new) <= 1e-10 * (abs(old) + stats::median(abs(old), na.rm = TRUE))
  }
  which(!(same %in% TRUE | is.na(old) & is.na(new)))
}

# The table that a fit's call names, as it is now
called_data <- function(fit, caller) {
  written <- fit$call[["data"]] %||% fit$call[["x"]]
  for (home in list(environment(fit$terms), caller)) {
    data <- try(eval(written, home), silent = TRUE)
    if (is.data.frame(data) || is.matrix(data)) return(data)
  }
  abort("argument", "The table that was fitted cannot be found. Pass it as `data`.")
}
