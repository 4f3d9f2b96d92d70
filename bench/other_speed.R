# Speed beside robust and sparse solvers, and at ten million rows.

bench_other_speed <- function(shrink = 1) {
  rbind(
    against_lmrob(1e5 / shrink), against_liblinear(1e5 / shrink), on_sparse(2e5 / shrink),
    on_most_rows(1e7 / shrink), audit_speed(shrink)
  )
}

against_lmrob <- function(rows) {
  d <- plane_frame(rows)
  time <- seconds(ours = svr_trim(y ~ ., d), peer = robustbase::lmrob(y ~ ., d), times = c(5, 1))
  versus(at_size("`svr_trim()`", rows), "`lmrob()`", time$ours, time$peer, faster = 25)
}

# `svr()` and LiblineaR on one problem. `by_row`: `x` as LiblineaR takes it.
liblinear_rows <- function(work, x, y, epsilon, faster, runs, by_row = x) {
  objective <- function(slopes, intercept) {
    sum(slopes^2) / 2 + sum(pmax(abs(y - as.vector(x %*% slopes) - intercept) - epsilon, 0))
  }
  fit <- peer <- NULL
  time <- seconds(
    ours = fit <- coef(svr(x, y, cost = 1, epsilon = epsilon, scale = FALSE)),
    peer = peer <- LiblineaR::LiblineaR(by_row, y, type = 13, cost = 1, svr_eps = epsilon)$W,
    times = c(runs, 1)
  )
  stopifnot(objective(fit[-1], fit[[1]]) <= objective(head(c(peer), -1), peer[length(peer)]))
  versus(at_size(work, nrow(x), ncol(x)), "LiblineaR", time$ours, time$peer, faster = faster)
}

against_liblinear <- function(rows) {
  p <- plane_data(rows)
  liblinear_rows("`svr()`", p$x, p$y, 0.5, faster = 200, runs = 9)
}

# Twenty normal values in random columns of each row, and unit noise about a plane
on_sparse <- function(rows, cols = rows / 10) {
  set.seed(1)
  x <- Matrix::sparseMatrix(
    rep(seq_len(rows), 20), sample.int(cols, 20 * rows, TRUE), x = rnorm(20 * rows),
    dims = c(rows, cols)
  )
  y <- as.vector(x %*% rnorm(cols)) + rnorm(rows)
  # LiblineaR makes any other kind of sparse matrix dense.
  by_row <- methods::as(x, "RsparseMatrix")
  liblinear_rows("`svr()`, sparse", x, y, 0.1, faster = 1, runs = 3, by_row)
}

on_most_rows <- function(rows) {
  small <- plane_data(rows / 10)
  large <- plane_data(rows)
  peak <- peak_bytes(svr_trim(large$x, large$y))
  time <- seconds(small = svr_trim(small$x, small$y), large = svr_trim(large$x, large$y), times = 3)
  rbind(
    versus(at_size("`svr_trim(x, y)`", rows), "a tenth of the rows", time$large, time$small, 12),
    versus("Its extra memory", "the input", peak / 1e9, c(object.size(large)) / 1e9, unit = "GB")
  )
}
