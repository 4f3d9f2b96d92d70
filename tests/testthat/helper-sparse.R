# A few normal values in each row, and unit noise about a plane.
sparse_data <- function(rows, cols, per_row = 8) {
  set.seed(1)
  count <- rows * per_row
  x <- Matrix::sparseMatrix(
    rep(seq_len(rows), per_row), sample.int(cols, count, TRUE), x = stats::rnorm(count),
    dims = c(rows, cols)
  )
  signal <- as.vector(x %*% stats::rnorm(cols))
  list(x = x, signal = signal, y = 3 + signal + stats::rnorm(rows))
}
