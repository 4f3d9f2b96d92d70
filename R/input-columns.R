# Make factors of text, drop unused levels, and refuse what cannot be a predictor
prepare_factors <- function(frame) {
  variables <- predictor_variables(frame)
  absorbed <- names(absorbed_factors(frame))
  for (name in names(variables)) {
    values <- variables[[name]]
    if (is.complex(values) || is.raw(values)) {
      abort("data", "`", name, "` is ", class(values)[1], ". Convert it with as.numeric().")
    }
    if (is_text(values)) {
      frame[[name]] <- as_predictor_factor(values, name, name %in% absorbed)
      # An absorbed effect's own variables have been looked at, and its levels may be many.
      if (!name %in% absorbed) warn_similar_levels(levels(frame[[name]]), name)
      warn_weightless_levels(frame[[name]], name, frame[["(weights)"]])
    }
  }
  check_offsets(plain_offsets(frame, frame[[1]]))
}

as_predictor_factor <- function(values, name, absorbed = FALSE) {
  if (NCOL(values) > 1) {
    abort("data", "`", name, "` is a matrix of text. Give its columns as separate variables.")
  }
  # A call such as factor(x) or cut(x, 3) asks for categories.
  if (!absorbed && !has_pattern(name, "^[\\w.:]+[(].*[)]$")) check_text_column(values, name)
  if (is.character(values)) values <- factor(values)
  used <- tabulate(values, nlevels(values)) > 0
  if (!all(used)) {
    if (!is.null(attr(values, "contrasts"))) {
      warn("ignored", "The contrasts of `", name, "` were dropped, as some levels have no rows.")
    }
    values <- structure(
      cumsum(used)[values], levels = levels(values)[used], class = oldClass(values)
    )
  }
  if (nlevels(values) < 2) {
    abort(
      "data", "`", name, "` has only one level, \"", levels(values),
      "\", in the rows used. Leave it out of the model."
    )
  }
  values
}

warn_weightless_levels <- function(values, name, weights) {
  if (is.null(weights)) return(invisible())
  idle <- levels(values)[tabulate(values[weights > 0], nlevels(values)) == 0]
  if (length(idle) == 0) return(invisible())
  warn(
    "ignored", "`weights` are zero for every row of level ", listing(idle, "\""), " of `", name,
    "`, so the fit says nothing about it. Leave those rows out with `subset`."
  )
}

# A model frame whose offsets are numbers
check_offsets <- function(frame) {
  for (j in attr(attr(frame, "terms"), "offset")) {
    values <- frame[[j]]
    if (is_text(values)) check_text_column(values, names(frame)[j])
    if (!is.numeric(values) && !is.logical(values) || NCOL(values) != 1) {
      abort("data", "`", names(frame)[j], "` must be one numeric column.")
    }
  }
  frame
}

# The response as a plain double vector
numeric_response <- function(frame) {
  y <- .subset2(frame, 1)
  if (is.numeric(y) && is.null(attributes(y))) return(as.double(y))
  name <- names(frame)[1]
  if (is_text(y)) {
    check_text_column(y, name)
    abort(
      "data", "The response `", name, "` is not numeric. Convert it, or use svc() or svc_trim() ",
      "for categories."
    )
  }
  numeric <- typeof(y) %in% c("double", "integer", "logical")
  if (!numeric || NCOL(y) != 1) {
    abort("data", "The response `", name, "` must be one numeric column.")
  }
  as.double(y)
}

# Whether every term is a numeric vector that can be read where it lies
has_plain_terms <- function(frame) {
  for (values in predictor_variables(frame)) {
    if (!is.numeric(values) || !is.null(dim(values)) || any(oldClass(values) != "AsIs")) {
      return(FALSE)
    }
  }
  all(attr(attr(frame, "terms"), "order") == 1)
}

# The predictors as the core reads them
#
# Building a model matrix is much of `lm()`'s time, so it is done only where it is needed.
# Returns a list: `blocks` of double columns, of which the first `skip` are not predictors, their
# `rows`, and the predictors' `names` and `contrasts`. `coded_columns()` adds more.
predictor_columns <- function(frame, contrasts = NULL) {
  terms <- attr(frame, "terms")
  plain <- is.null(attr(terms, "coded")) && is.null(attr(terms, "absorbed"))
  if (plain) dense_columns(frame, contrasts) else coded_columns(frame, contrasts)
}

# The same, with a column for every dummy
dense_columns <- function(frame, contrasts) {
  terms <- attr(frame, "terms")
  columns <- function(blocks, names, skip = 0, contrasts = NULL) {
    list(
      blocks = blocks, rows = .row_names_info(frame, 2), skip = skip, names = as.character(names),
      contrasts = contrasts
    )
  }
  if (is_matrix_frame(frame)) return(columns(list(frame[["x"]]), attr(frame, "column_names")))
  if (has_plain_terms(frame)) {
    labels <- attr(terms, "term.labels")
    variables <- .subset(frame, match(labels, dimnames(attr(terms, "factors"))[[1]]))
    return(columns(lapply(variables, function(v) if (is.double(v)) v else as.double(v)), labels))
  }
  design <- as_data_error(stats::model.matrix(used_terms(terms), frame, contrasts))
  skip <- attr(terms, "intercept")
  names <- utils::tail(colnames(design), ncol(design) - skip)
  columns(list(design), names, skip, attr(design, "contrasts"))
}

# One predictor's values
# `j`: the predictor's position.
predictor_column <- function(x, j) {
  first <- x$blocks[[1]]
  as.vector(if (is_grid(first)) first[, j + x$skip] else x$blocks[[j]])
}

# Refuse an interaction that has overflowed
check_products <- function(x, control) {
  has_products <- any(grepl(":", x$names, fixed = TRUE))
  if (!has_products || cpp_all_finite(x, quiet_runtime(control))) return(invisible())
  finite <- vapply(seq_along(x$names), function(j) all(is.finite(predictor_column(x, j))), NA)
  abort("data", listing(x$names[!finite], "`"), " is too large to compute. Rescale its variables.")
}

# Some rows of the predictors
predictor_rows <- function(x, rows) {
  x$blocks <- lapply(x$blocks, function(v) if (is_grid(v)) v[rows, , drop = FALSE] else v[rows])
  if (!is.null(x$factors)) x$factors <- lapply(x$factors, `[`, rows)
  x$rows <- length(rows)
  x
}
