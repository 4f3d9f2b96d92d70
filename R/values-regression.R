# A model frame holds log(x) and not x, so the user's own variables are looked up after the fit.

# The variables of a fit as the user has them, for the rows of its model frame
# Returns a list: the named `values`, of which the response is first; and whether they are `framed`,
# that is, the model frame's own variables.
raw_variables <- function(fit, data, caller) {
  frame <- fit$model
  positions <- if (!is.null(data)) fitted_positions(fit, data)
  if (is_matrix_frame(frame)) {
    columns <- dense_matrix(frame[[2]], fit$settings$control)
    x <- lapply(seq_along(fit$x_names), function(j) unname(columns[, j]))
    values <- with_names(c(list(frame[[1]]), x), c(names(frame)[1], fit$x_names))
    return(list(values = values, framed = TRUE))
  }
  # An absorbed effect names a group, and is no value to be checked.
  terms <- slope_terms(fit$terms)
  written <- as.list(attr(used_terms(terms), "variables"))[-1]
  if (all(vapply(written, is_plain_variable, NA))) {
    used <- setdiff(seq_len(length(attr(terms, "variables")) - 1), unused_variables(terms))
    values <- with_names(unclass(frame)[used], vapply(written, variable_name, ""))
    return(list(values = values, framed = TRUE))
  }
  if (is.null(data) && !is.null(fit$call[["data"]])) {
    data <- called_data(fit, caller)
    positions <- fitted_positions(fit, data, "Pass it as `data`, as it was.")
  }
  list(values = looked_up_variables(fit, written, data, positions), framed = FALSE)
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

# The plain variables within an expression
plain_variables <- function(written) {
  if (is_plain_variable(written)) return(if (nzchar(deparse1(written))) list(written))
  if (is.call(written)) do.call(c, lapply(as.list(written)[-1], plain_variables))
}

# Those of a formula's plain variables that have a value for each row, and are not constants
# `written`: the formula's variables.
# `positions`: the model frame's rows in `data`.
looked_up_variables <- function(fit, written, data, positions) {
  if (is.matrix(data)) data <- as.data.frame(data)
  plain <- unique(do.call(c, lapply(written, plain_variables)))
  table <- decoded_table(data, all.vars(fit$terms), attr(fit$prototype, "measures"))
  values <- lapply(plain, function(variable) {
    inside <- is.name(variable) && as.character(variable) %in% names(data)
    found <- as_data_error(eval(variable, table, environment(fit$terms)))
    rows <- if (inside) positions else fit$rows
    if (!is.atomic(found) || NROW(found) < max(rows, 2)) return(NULL)
    if (is.matrix(found)) found[rows, , drop = FALSE] else found[rows]
  })
  names(values) <- make.unique(vapply(plain, variable_name, ""))
  kept <- !vapply(values, is.null, NA)
  structure(values[kept], written = plain[kept])
}

# A function that gives the fitted values of some rows, had they held other values
# `columns`: those of its variables that the core is given.
trial_predictor <- function(fit, raw, columns) {
  function(rows, trials) {
    values <- lapply(raw$values, function(v) if (is.matrix(v)) v[rows, , drop = FALSE] else v[rows])
    for (j in seq_along(columns)[-1]) {
      name <- names(columns)[j]
      values[[name]] <- as_original(trials[, j], columns[[j]], values[[name]])
    }
    frame <- trial_frame(fit, raw, values, rows)
    complete <- stats::complete.cases(frame[-1])
    frame <- take_rows(frame, which(complete))
    new <- list(
      frame = frame, x = predictor_columns(frame, fit$contrasts),
      offset = as.vector(stats::model.offset(frame)), complete = rep(TRUE, nrow(frame))
    )
    replace(rep(NA_real_, length(rows)), complete, if (any(complete)) evaluate_new(fit, new))
  }
}

# The core's numbers or levels, in the class of the user's column
as_original <- function(numbers, column, original) {
  if (is.factor(column)) {
    labels <- levels(column)[numbers + 1]
    if (is_text(original)) return(replace(original, TRUE, labels))
    if (is.logical(original)) return(as.logical(labels))
    numbers <- as.double(labels)
  }
  `attributes<-`(numbers, attributes(original))
}

# Some rows of the model frame, computed again from other values. What cannot be computed is `NA`.
trial_frame <- function(fit, raw, values, rows) {
  frame <- take_rows(fit$model, rows)
  if (is_matrix_frame(frame)) {
    frame <- dense_frame(frame)
    frame[[2]][] <- unlist(values[-1], use.names = FALSE)
    return(frame)
  }
  recipes <- as.list(attr(fit$terms, "predvars") %||% attr(fit$terms, "variables"))[-1]
  used <- setdiff(seq_along(recipes), unused_variables(slope_terms(fit$terms)))
  for (k in seq_along(used)[-1]) {
    j <- used[k]
    new <- if (raw$framed) values[[k]] else trial_variable(recipes[[j]], raw, values, fit, rows)
    old <- frame[[j]]
    if (is.factor(old)) {
      old[] <- levels(old)[match(as.character(new), levels(old))]
    } else {
      new <- c(unclass(new))
      new[!is.finite(new)] <- NA
      old <- `oldClass<-`(replace(unclass(old), TRUE, new), oldClass(old))
    }
    frame[[j]] <- old
  }
  frame
}

# One of a formula's variables, for trial values
#
# They are put after the real ones, so that a variable such as `I(x - mean(x))` is hardly moved.
trial_variable <- function(recipe, raw, values, fit, rows) {
  written <- attr(raw$values, "written")
  fill <- function(part) {
    k <- Position(function(variable) identical(variable, part), written)
    if (!is.na(k)) return((if (is.matrix(values[[k]])) rbind else c)(raw$values[[k]], values[[k]]))
    if (is.call(part)) as.call(c(part[[1]], lapply(as.list(part)[-1], fill))) else part
  }
  # A trial value may lie outside a function's domain, which only rules it out.
  new <- suppressWarnings(as_data_error(eval(fill(recipe), environment(fit$terms))))
  last <- NROW(new) - length(rows) + seq_along(rows)
  if (is.matrix(new)) new[last, , drop = FALSE] else new[last]
}

# The wrong cells of some rows of a regression
regression_cells <- function(fit, raw, rows) {
  columns <- Map(checkable_column, raw$values, names(raw$values), modelled = TRUE)
  response <- raw$values[[1]]
  if (NCOL(response) == 1 && !is_text(response)) columns[[1]] <- as.double(response)
  checked <- !vapply(columns, is.character, NA)
  if (!checked[1] || sum(kept_rows(fit)) < fewest_values) {
    abort("data", "`", names(columns)[1], "` has too few numbers to say which values are wrong.")
  }
  unchecked <- Filter(function(v) is.character(v) && v == "not numbers or labels", columns)
  if (length(unchecked) > 0) {
    warn("ignored", "The values of ", listing(names(unchecked), "`"), " cannot be checked.")
  }
  columns <- columns[checked]
  originals <- raw$values[checked]
  removed <- rows %in% fit$removed
  control <- fit$settings$control
  found <- run_core(function(core) {
    cpp_explain_rows(
      c(unname(columns), list(as.double(fit$fitted.values))), which(vapply(originals, is_date, NA)),
      as.double(kept_rows(fit)), rows[removed], rows[!removed], trial_predictor(fit, raw, columns),
      core
    )
  }, quiet_runtime(control), control)
  cells_by_row(found_cells(found, columns, originals), rows)
}
