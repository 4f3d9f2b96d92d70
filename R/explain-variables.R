# A model frame holds log(x) and not x. Findings are in the user's own variables, so those are
# looked up after the fit, with the recipe that makes each of the frame's columns from them.

# The variables of a model frame's rows, as the user has them
# `table`: a function that gives the user's `data`, and the `rows` of the frame in it. It is called
# only if the formula transforms a variable.
# Returns a list: the named `values`, of which the response is first, and for each of the frame's
# columns its `recipes`, a call on those names, or `NULL` if the fit does not use it.
source_variables <- function(fit, frame, table) {
  if (is_matrix_frame(frame)) {
    columns <- dense_matrix(frame[[2]], fit$settings$control)
    x <- lapply(seq_along(fit$x_names), function(j) unname(columns[, j]))
    values <- with_names(c(list(frame[[1]]), x), c(names(frame)[1], fit$x_names))
    return(list(values = values, recipes = list(as.name(names(frame)[1]))))
  }
  terms <- attr(frame, "terms")
  written <- as.list(attr(terms, "predvars") %||% attr(terms, "variables"))[-1]
  used <- setdiff(seq_along(written), unused_variables(terms))
  own <- vapply(written, is_plain_variable, NA) |
    names(frame)[seq_along(written)] %in% names(absorbed_factors(frame))
  source <- if (!all(own[used])) table()
  found <- list(values = list(), recipes = vector("list", length(written)), written = list())
  for (j in used) {
    traced <- if (!own[j]) traced_variable(found, written[[j]], frame[[j]], source, fit)
    # What cannot be computed row by row, such as a lag, stands for itself.
    traced <- traced %||% with_variable(found, written[[j]], frame[[j]], names(frame)[j])
    found[c("values", "written")] <- traced[c("values", "written")]
    found$recipes[[j]] <- traced$recipe
  }
  found
}

# Whether a formula's variable is a name, or a column such as `d$x`
is_plain_variable <- function(written) {
  is.name(written) || is.call(written) && deparse1(written[[1]]) %in% c("$", "[[", "[")
}

variable_name <- function(written) {
  if (is.name(written)) return(as.character(written))
  last <- written[[length(written)]]
  named <- identical(written[[1]], quote(`$`)) || is.character(last)
  if (named) as.character(last) else deparse1(written)
}

# Add a variable unless it is there already, and set `recipe` to its name
with_variable <- function(found, written, values, name = NULL) {
  k <- Position(function(known) identical(known, written), found$written)
  if (is.na(k)) {
    k <- length(found$values) + 1
    if (is_plain_variable(written)) name <- variable_name(written)
    found$values[[make.unique(c(names(found$values), name))[k]]] <- values
    found$written[[k]] <- written
  }
  found$recipe <- as.name(names(found$values)[k])
  found
}

# Add the variables within an expression; or `NULL`, if its recipe does not give the frame's column
traced_variable <- function(found, written, column, source, fit) {
  home <- environment(fit$terms)
  data <- decoded_table(source$data, all.vars(written), attr(fit$prototype, "measures"))
  rewrite <- function(part) {
    if (!is.language(part) || !nzchar(deparse1(part))) return(part)
    values <- eval(part, data, home)
    inside <- any(all.vars(part) %in% names(data))
    rows <- if (inside) source$rows else source$outer_rows
    # A part such as `mean(x)` is a constant, which trial values must not move.
    if (!is.atomic(values) || NROW(values) < max(rows, source$least_rows)) return(values)
    if (!is_plain_variable(part)) return(as.call(c(part[[1]], lapply(as.list(part)[-1], rewrite))))
    found <<- with_variable(found, part, some_values(values, rows))
    found$recipe
  }
  # Some rows, in another order, show whether each row's value depends on that row alone.
  some <- rev(utils::head(seq_len(NROW(column)), min(50, ceiling(NROW(column) / 2))))
  same <- try(silent = TRUE, suppressWarnings({
    recipe <- as.call(c(written[[1]], lapply(as.list(written)[-1], rewrite)))
    again <- eval(recipe, lapply(found$values, some_values, some), home)
    length(differing_rows(some_values(column, some), again, seq_along(some), "")) == 0
  }))
  if (isTRUE(same) && length(all.vars(recipe)) > 0) `[[<-`(found, "recipe", recipe)
}

some_values <- function(values, rows) {
  if (is.matrix(values)) values[rows, , drop = FALSE] else values[rows]
}

# For `source_variables()`: the table that was fitted
fitted_source <- function(fit, data, caller) {
  function() {
    remedy <- "Pass it as `data`, as it was."
    if (is.null(data) && !is.null(fit$call[["data"]])) data <- called_data(fit, caller)
    rows <- if (!is.null(data)) fitted_positions(fit, data, remedy)
    data <- as_corrected(fit, if (is.matrix(data)) as.data.frame(data) else data)
    list(data = data, rows = rows, outer_rows = fit$rows, least_rows = 2)
  }
}

batch_source <- function(newdata, count) {
  rows <- seq_len(count)
  function() {
    data <- if (is.matrix(newdata)) as.data.frame(newdata) else newdata
    list(data = data, rows = rows, outer_rows = rows, least_rows = if (count > 1) 2 else 1)
  }
}

# The column of a table that each variable came from, or `NA`
#
# A name is not enough: `y` may have come from another table, or be the log of this one's.
# `rows`: the table's row for each of the variables' values.
variable_homes <- function(values, data, rows) {
  columns <- Filter(function(v) NCOL(v) == 1 && (is.atomic(v) || is_date(v)), table_columns(data))
  holds <- function(name, variable) {
    column <- columns[[name]]
    same <- function(at) {
      found <- try(differing_rows(variable[at], column, rows[at], name), silent = TRUE)
      length(found) == 0
    }
    same(utils::head(seq_along(rows), 20)) && same(seq_along(rows))
  }
  unlist(Map(function(variable, name) {
    if (name %in% names(columns) && holds(name, variable)) return(name)
    alike <- Filter(function(other) holds(other, variable), names(columns))
    if (length(alike) == 1) alike else NA_character_
  }, values, names(values)))
}
