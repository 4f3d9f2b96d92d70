# A sparse matrix stays one in the model frame, and the core reads it where it lies.

#' Sparse predictors
#'
#' [svr()], [svc()], their trimming versions and `predict()` take any sparse matrix of the Matrix
#' package as `x` or `newdata`. A linear fit keeps it sparse, and solves the same problem as for the
#' dense matrix. A kernel needs it in full, and is refused if that would pass `memory_gb`.
#'
#' @section The solver:
#' Up to 100 columns, or five million cells with at most 1,000 rows or columns, Newton steps read
#' the rows in dense blocks. Beyond that a first-order solver works on one more copy of the stored
#' values. It certifies its duality gap too, by default to `1e-4`. It slows as `cost` grows, so its
#' default cost is lower, and a classifier's default `k` lies a little above the least possible.
#' It does not look for collinear columns.
#'
#' @section The robust rules:
#' A matrix of up to a million cells is expanded for the rule, and gets the flags of a dense one. In
#' a larger one each row is judged by a ridge regression on other rows, and has no `leverage`.
#'
#' @section Limits:
#' Above 2,000 columns `summary()` has no standard errors. `model.matrix()` and [wrong_values()]
#' expand the matrix, within `memory_gb`. A formula cannot hold a sparse matrix.
#' @examplesIf requireNamespace("Matrix", quietly = TRUE)
#' set.seed(1)
#' x <- Matrix::rsparsematrix(5000, 300, density = 0.02)
#' y <- as.vector(x %*% rnorm(300)) + rnorm(5000) + 20 * (1:5000 <= 3)
#' outliers(svr_trim(x, y))
#' @name svrtrim_sparse
NULL

# A table of this many values is no larger than the samples that the rules copy in any case.
most_expanded_values <- 1e6

is_sparse <- function(values, class = "dgCMatrix") isS4(values) && inherits(values, class)

# Whether an object is a matrix, dense or sparse
is_grid <- function(values) is.matrix(values) || is_sparse(values)

has_sparse_columns <- function(frame) is_matrix_frame(frame) && is_sparse(frame[[2]])

# Whether the rules see a frame's predictors as sparse ones
stays_sparse <- function(frame) {
  has_sparse_columns(frame) && prod(dim(frame[[2]])) > most_expanded_values
}

# Whether a linear fit to a frame takes first-order steps
is_first_order <- function(frame) {
  has_sparse_columns(frame) && cpp_needs_first_order(nrow(frame), ncol(frame[[2]]))
}

# Any of the Matrix package's sparse matrices as a valid `dgCMatrix`
as_sparse_columns <- function(x, name) {
  fault <- methods::validObject(x, test = TRUE, complete = TRUE)
  if (is.character(fault)) abort("data", "`", name, "` is not a valid sparse matrix: ", fault[1])
  for (form in c("dMatrix", "generalMatrix", "CsparseMatrix", "dgCMatrix")) {
    if (!inherits(x, form)) x <- as_data_error(methods::as(x, form))
  }
  # A subclass, such as a table of word counts, may have its own idea of `[`.
  methods::as(x, "dgCMatrix", strict = TRUE)
}

is_finite_sparse <- function(x) is.finite(sum(x@x)) || all(is.finite(x@x))

# The `row`, `column` and `value` of each cell that passes a test, column by column
find_cells <- function(values, test) {
  if (is_sparse(values)) {
    found <- which(test(values@x))
    return(list(
      row = values@i[found] + 1, column = findInterval(found - 1, values@p), value = values@x[found]
    ))
  }
  found <- which(test(values))
  list(
    row = (found - 1) %% NROW(values) + 1, column = (found - 1) %/% NROW(values) + 1,
    value = unclass(values)[found]
  )
}

# A frame of `x` and `y` with other predictors
with_columns <- function(frame, x) `class<-`(replace(unclass(frame), 2, list(x)), class(frame))

# A frame that `na.omit()` can read: a sparse matrix gives way to a column that is `NA` where it is
with_row_faults <- function(frame) {
  if (!has_sparse_columns(frame)) return(frame)
  with_columns(frame, replace(numeric(nrow(frame)), find_cells(frame[[2]], is.na)$row, NA))
}

dense_frame <- function(frame) {
  if (has_sparse_columns(frame)) with_columns(frame, as.matrix(frame[[2]])) else frame
}

# A dense matrix, for a method that needs every value, if it is within the limit on memory
dense_matrix <- function(x, control) {
  if (!is_sparse(x)) return(x)
  # The caller makes as much again of it.
  needed <- 16 * prod(dim(x)) / 2^30
  if (needed > control$memory_gb) {
    abort(
      "memory", "This needs the sparse predictors in full, which would take about ",
      count_of(signif(needed, 2)), " GB, more than `memory_gb` (", format(control$memory_gb),
      "). Use fewer rows, or raise `memory_gb` in svr_control()."
    )
  }
  as.matrix(x)
}

expanded_columns <- function(x, control) {
  x$blocks <- lapply(x$blocks, dense_matrix, control)
  x
}

# The columns as the rules see them. They look at each variable of a small table, sparse or not.
working_columns <- function(x) {
  # A sparse matrix is the only block.
  if (length(x$blocks) != 1) return(x)
  small <- as.double(x$rows) * length(x$names) <= most_expanded_values
  if (small) expanded_columns(x, list(memory_gb = Inf)) else x
}

# Whether a fit's rule judges by a ridge regression's held-out predictions
judges_held_out <- function(fit) !is.null(fit$detector[["ridge_doubt"]])

# New rows in the form that the fit's rule was learnt from
as_rule_reads <- function(input, fit) {
  if (identical(fit$rule$name, "robust") && !judges_held_out(fit)) {
    input$x <- expanded_columns(input$x, fit$settings$control)
  }
  input
}
