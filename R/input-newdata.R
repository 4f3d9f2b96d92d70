# Read new rows as the fit read its own
# `response`: whether the response must be read too.
# `lenient`: whether a row that cannot be judged is marked, where it would otherwise be an error.
# Returns a list: the model `frame`, its columns `x`, the `offset`, the rows' `roles`, and which
# rows are `complete`. If `lenient`, also the `reason` why each of the others is not, and the
# `labels` of each variable that has an unseen level.
read_newdata <- function(fit, newdata, response = FALSE, lenient = FALSE) {
  if (is_lazy_table(newdata)) {
    abort("unsupported", "Here `newdata` cannot be a database table. Use dplyr::collect().")
  }
  read <- if (is_matrix_frame(fit$prototype)) {
    list(frame = new_matrix_frame(fit, newdata, response))
  } else {
    new_model_frame(fit, newdata, response, lenient)
  }
  frame <- read$frame
  if (response) frame[[1]] <- in_units_of(frame[[1]], fit$prototype[[1]], names(frame)[1])
  finite <- all_finite(frame, fit$settings$control)
  new <- read_new_roles(fit, newdata)
  reason <- NULL
  if (lenient) {
    reason <- read$reason %||% rep(NA_character_, nrow(frame))
    if (!finite) {
      reason <- add_missing_reasons(reason, frame)
      frame <- blank_infinite_predictors(frame)
    }
    if (!is.null(new$reason)) reason[is.na(reason)] <- new$reason[is.na(reason)]
    complete <- is.na(reason)
  } else {
    if (!finite) check_finite(frame, allow_missing = TRUE)
    complete <- rep(TRUE, nrow(frame))
    if (!finite) complete <- stats::complete.cases(with_row_faults(frame))
  }
  list(
    frame = frame, x = predictor_columns(frame, fit$contrasts),
    offset = as.vector(stats::model.offset(frame)), complete = complete, reason = reason,
    roles = new$roles, labels = read$labels %||% list()
  )
}

# Give each row with no reason yet its first value that is missing or infinite
add_missing_reasons <- function(reason, frame) {
  for (j in seq_along(frame)) {
    cells <- find_cells(frame[[j]], function(values) {
      if (is.double(values)) !is.finite(unclass(values)) else is.na(unclass(values))
    })
    rows <- cells$row
    first <- is.na(reason[rows]) & !duplicated(rows)
    values <- cells$value[first]
    name <- names(frame)[j]
    if (is_matrix_frame(frame) && j == 2) {
      name <- attr(frame, "column_names")[cells$column[first]]
    }
    fault <- ifelse(is.nan(values), "not a number", "missing")
    fault[is.infinite(values)] <- "infinite"
    reason[rows[first]] <- sprintf("`%s` is %s", name, fault)
  }
  reason
}

# Arithmetic on a missing value is safe everywhere, and on an infinite one it is not
blank_infinite_predictors <- function(frame) {
  for (j in setdiff(which(vapply(frame, is.double, NA)), attr(attr(frame, "terms"), "response"))) {
    infinite <- is.infinite(frame[[j]])
    if (any(infinite)) frame[[j]][infinite] <- NA
  }
  frame
}

check_columns_present <- function(missing) {
  if (length(missing) == 0) return(invisible())
  abort(c("data", "absent"), "`newdata` has no column ", listing(missing, "`", last = "or"), ".")
}

# A vector is one row, unless there is only one predictor
# `names`: the predictors' names.
as_new_table <- function(newdata, names) {
  if (is.data.frame(newdata)) return(as.data.frame(newdata))
  if (is.list(newdata)) return(as_data_error(as.data.frame(newdata, optional = TRUE)))
  if (!is.null(dim(newdata))) return(as_predictor_table(newdata, "newdata"))
  if (!is.atomic(newdata)) abort_argument("newdata", "a data frame or a matrix", newdata)
  if (length(names) == 1 && sum(names(newdata) == names, na.rm = TRUE) != 1) {
    return(with_names(as_predictor_table(newdata, "newdata"), names))
  }
  as_predictor_table(t(newdata), "newdata")
}

new_matrix_frame <- function(fit, newdata, response) {
  names <- fit$x_names
  table <- as_new_table(newdata, names)
  y_name <- names(fit$prototype)[1]
  if (response) check_columns_present(setdiff(y_name, colnames(table)))
  y <- if (response) table[, y_name] else numeric(nrow(table))
  given <- column_names(table)
  by_name <- !is.null(colnames(table)) &&
    (all(names %in% given) || !is.null(colnames(fit$prototype$x)))
  if (by_name) {
    check_columns_present(setdiff(names, given))
    if (!identical(names, given)) table <- table[, match(names, given), drop = FALSE]
  } else if (ncol(table) != length(names)) {
    abort(
      "data", "`newdata` has ", count_of(ncol(table), "column"), ", but the fit has ",
      length(names), "."
    )
  }
  if (is.data.frame(table)) {
    for (j in seq_along(table)) {
      table[[j]] <- in_units_of(plain_column(table[[j]], names[j]), fit$prototype$x, names[j])
      check_same_kind(table[[j]], 0, names[j])
    }
    table <- as_predictor_table(data.matrix(table), "newdata")
  }
  sparse <- is_sparse(table) || is_sparse(fit$prototype$x)
  matrix_frame(if (sparse) table else in_units_of(table, fit$prototype$x, "x"), y, names, y_name)
}

new_model_frame <- function(fit, newdata, response, lenient) {
  terms <- used_terms(if (response) fit$terms else stats::delete.response(fit$terms))
  variables <- all.vars(attr(terms, "variables"))
  if (!is.list(newdata) || is.data.frame(newdata)) newdata <- as_named_frame(newdata, variables)
  frame <- evaluate_new_terms(terms, newdata, setdiff(variables, names(newdata)), fit$prototype)
  frame <- check_offsets(plain_offsets(frame, fit$prototype[[1]]))
  match_variables(frame, names(predictor_variables(frame)), fit$prototype, lenient)
}

# Code new variables as the old ones were coded
# `frame`, `prototype`: the new rows, and the old columns.
# `names`: the variables to code.
# `lenient`: whether an unseen level becomes a missing value.
# Returns a list: the `frame`, and if `lenient` the `reason` for each row with an unseen level, and
# the `labels` of those variables as they came.
match_variables <- function(frame, names, prototype, lenient) {
  reason <- if (lenient) rep(NA_character_, nrow(frame))
  given <- list()
  # New firms or years are usual in a panel, so they do not stop a prediction.
  absorbed <- names(absorbed_factors(prototype))
  for (name in names) {
    new <- frame[[name]]
    old <- prototype[[name]]
    frame[[name]] <- match_variable(new, old, name)
    unseen <- if (is.factor(old)) which(is.na(frame[[name]]) & !is.na(new))
    if (length(unseen) == 0) next
    labels <- as.character(new[unseen])
    if (lenient) {
      given[[name]] <- new
      reason[unseen] <- paste0("`", name, "` has the unseen level \"", labels, "\"")
      next
    }
    fault <- paste0(
      "`", name, "` has the level ", listing(unique(labels), "\""), " in `newdata`, which the fit ",
      "has not seen."
    )
    if (!name %in% absorbed) {
      abort("data", fault, " Its levels are ", listing(levels(old), "\""), ".")
    }
    warn("data", fault, " Such rows get `NA`.")
  }
  list(frame = frame, reason = reason, labels = given)
}

# Columns with no names are taken in the fit's order
as_named_frame <- function(newdata, names) {
  table <- as_new_table(newdata, names)
  by_position <- is.null(colnames(table)) && ncol(table) == length(names)
  # A formula's terms are evaluated on ordinary columns.
  if (is_sparse(table)) table <- as.matrix(table)
  with_names(as.data.frame(table), if (by_position) names else column_names(table))
}

# A constant, such as a polynomial's degree, may come from the formula's environment, but a
# column may not: its old values would be taken for new ones.
# `absent`: the names in `terms` that `newdata` lacks.
evaluate_new_terms <- function(terms, newdata, absent, model) {
  found <- lapply(absent, get0, environment(terms))
  long <- vapply(found, NROW, 0) >= max(attr(model, "rows"), 2)
  check_columns_present(absent[long | absent %in% names(model)])
  unknown <- vapply(found, function(value) is.null(value) || is.function(value), NA)
  frame <- withCallingHandlers(
    evaluate_formula(terms, newdata, attr(model, "measures")),
    svrtrim_error = function(e) check_columns_present(absent[unknown])
  )
  if (is.data.frame(newdata) && nrow(frame) != nrow(newdata)) check_columns_present(absent)
  frame
}

match_variable <- function(new, old, name) {
  if (!is.factor(old)) {
    if (is_blank(new, old)) return(old[rep(NA_integer_, NROW(new))])
    new <- in_units_of(new, old, name)
    check_same_kind(new, old, name)
    return(if (is.logical(new) && !is.logical(old)) new + 0 else new)
  }
  codes <- match_levels(as.character(new), levels(old))
  structure(codes, levels = levels(old), class = c(if (is.ordered(old)) "ordered", "factor"))
}

check_same_kind <- function(new, old, name) {
  if (is_text(new)) check_text_column(new, name)
  allowed <- c(kind_of(old), if (kind_of(old) == "numeric") "logical")
  if (!kind_of(new) %in% allowed && !is_blank(new, old)) {
    abort(
      "data", "`", name, "` is ", kind_of(new), " in `newdata`, but was ", kind_of(old),
      " in the fit. Convert it."
    )
  }
}

# A column that is all missing has whatever type its reader chose
is_blank <- function(new, old) NCOL(old) == 1 && !is.numeric(new) && all(is.na(new))

# What a variable's numbers mean: dates count days, and times count seconds
kind_of <- function(values) {
  if (is_text(values)) return("text")
  if (NCOL(values) > 1) return(paste("a matrix of", NCOL(values), "columns"))
  if (inherits(values, "Date")) return("a date")
  if (inherits(values, "POSIXt")) return("a date and time")
  if (inherits(values, "difftime")) return(paste("a duration in", units(values)))
  mode(values)
}

# A model frame's columns with their types, levels and units, and none of its rows
frame_prototype <- function(frame) {
  empty <- lapply(unclass(frame), function(values) {
    if (length(dim(values)) == 2) values[0, , drop = FALSE] else values[0]
  })
  kept <- attributes(frame)
  kept[c("na.action", "fingerprint")] <- NULL
  kept[c("row.names", "rows")] <- list(kept$row.names[0], length(kept$row.names))
  `attributes<-`(empty, kept)
}
