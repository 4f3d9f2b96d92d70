# A formula with more terms than this is slow to build and of no use to read.
most_named_terms <- 500

# Make a model frame of `x` and `y`
#
# A matrix stays whole, as one variable, so that it is never copied.
xy_source <- function(x, call, argument) {
  y <- argument("y")
  if (is.null(y)) abort("argument", "`y` is missing. Give `x` and `y`, or a `formula` and `data`.")
  if (inherits(y, "formula")) {
    abort("argument", "The formula must come first, or be named: `formula = ", deparse1(y), "`.")
  }
  if (is.data.frame(y) && ncol(y) == 1) y <- y[[1]]
  if (!is.atomic(y)) abort_argument("y", "a vector", y)
  x <- as_predictor_table(x, "x")
  if (NROW(y) != nrow(x)) {
    abort(
      "argument", "`x` has ", count_of(nrow(x), "row"), ", but `y` has ",
      count_of(NROW(y), "value"), "."
    )
  }
  data <- x
  role <- function(name) {
    tryCatch(argument(name), error = function(e) {
      abort("data", "`", name, "` could not be read: ", conditionMessage(e))
    })
  }
  id <- read_id(role("id"), x, call[["id"]])
  order <- order_columns(role, x, call)
  apart <- c(id_names(id, x), order_names(order, x))
  if (length(apart) > 0) {
    others <- !colnames(x) %in% apart
    x <- if (is.data.frame(x)) as.data.frame(x)[others] else x[, others, drop = FALSE]
  }
  names <- column_names(x)
  response <- make.unique(c(names, "y"))[length(names) + 1]
  frame <- if (is.data.frame(x)) {
    variables <- with_names(c(list(y), x), c(response, names))
    table <- structure(variables, class = "data.frame", row.names = .row_names_info(x, 0))
    evaluate_formula(sum_formula(response, names), table)
  } else {
    matrix_frame(x, y, names, response)
  }
  list(
    frame = add_weights(frame, role("weights")), subset = role("subset"), data = data,
    roles = list(id = id, keep = role("keep"), cluster = role("cluster")), order = order
  )
}

# A data frame, a double matrix or a `dgCMatrix`
as_predictor_table <- function(x, name) {
  if (is.data.frame(x)) return(x)
  if (is_sparse(x, "sparseMatrix")) return(as_sparse_columns(x, name))
  if (isS4(x) && !is.atomic(x)) x <- as_data_error(as.matrix(x))
  if (any(is.null(x), !is.atomic(x), length(dim(x)) > 2)) {
    abort_argument(name, "a matrix or a data frame", x)
  }
  if (is.matrix(x)) as_double_matrix(plain_column(x, name), name) else one_column_table(x)
}

one_column_table <- function(x) {
  load_class(x, "x")
  usable_names <- !anyDuplicated(names(x)) && !anyNA(names(x))
  values <- if (is.null(dim(x))) x else c(x)
  `row.names<-`(list2DF(list(x = unname(values))), if (usable_names) names(x))
}

as_double_matrix <- function(x, name) {
  if (!is.numeric(x) && !is.logical(x)) {
    # One stray value makes text of every column, so look for it before blaming the first.
    for (j in seq_len(ncol(x))) {
      values <- as.character(x[, j])
      if (!all(is_plain_number(values) | is.na(values))) {
        check_text_column(values, column_names(x)[j])
      }
    }
    abort(
      "data", "`", name, "` is a ", typeof(x), " matrix. Pass a numeric matrix, or a data frame ",
      "if some columns are categories."
    )
  }
  if (!is.double(x)) storage.mode(x) <- "double"
  x
}

# Distinct names, with `x1`, `x2`, ... where there are none
column_names <- function(x) {
  names <- colnames(x) %||% character(ncol(x))
  blank <- is.na(names) | names == ""
  names[blank] <- paste0("x", which(blank))
  reserved <- c("(Intercept)", "(weights)")
  make.unique(c(reserved, names))[-seq_along(reserved)]
}

# `response ~ a + b + ...`, built from the names without parsing them
sum_formula <- function(response, names) {
  right <- Reduce(function(sum, term) call("+", sum, term), lapply(names, as.name)) %||% 1
  stats::as.formula(as.call(c(quote(`~`), lapply(response, as.name), right)), env = baseenv())
}

matrix_frame <- function(x, y, names, response) {
  labels <- rownames(x) %||% names(y)
  if (is.null(labels) || anyNA(labels)) labels <- .set_row_names(nrow(x))
  if (is.character(labels)) labels <- make.unique(labels)
  named <- if (length(names) <= most_named_terms) names else "x"
  terms <- stats::terms(sum_formula(response, named))
  structure(
    with_names(list(plain_column(y, response), x), c(response, "x")),
    class = "data.frame", row.names = labels, terms = terms, column_names = names
  )
}

is_matrix_frame <- function(frame) !is.null(attr(frame, "column_names"))
