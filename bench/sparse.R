# Sparse input against LiblineaR, and the rule with more columns than rows.

# Normal values in random columns, and unit noise about a plane through the origin
sparse_plane <- function(rows, cols, per_row = 20) {
  set.seed(1)
  count <- rows * per_row
  x <- Matrix::sparseMatrix(
    rep(seq_len(rows), per_row), sample.int(cols, count, TRUE), x = rnorm(count),
    dims = c(rows, cols)
  )
  list(x = x, y = as.vector(x %*% rnorm(cols)) + rnorm(rows))
}

bench_sparse <- function(rows = 1e6, cols = 1e5) {
  data <- sparse_plane(rows, cols)
  x <- data$x
  y <- data$y
  # LiblineaR makes any other kind of sparse matrix dense.
  by_row <- methods::as(x, "RsparseMatrix")
  objective <- function(slopes, intercept) {
    sum(slopes^2) / 2 + sum(pmax(abs(y - as.vector(x %*% slopes) - intercept) - 0.1, 0))
  }
  fit <- peer <- NULL
  bytes <- peak_bytes(svr(x, y, cost = 1, epsilon = 0.1, scale = FALSE))
  times <- seconds(
    ours = fit <- svr(x, y, cost = 1, epsilon = 0.1, scale = FALSE),
    theirs = peer <- LiblineaR::LiblineaR(by_row, y, type = 13, cost = 1, svr_eps = 0.1)$W,
    times = 1
  )
  reached <- c(objective(coef(fit)[-1], coef(fit)[[1]]), objective(peer[1:cols], peer[cols + 1]))
  input <- as.numeric(utils::object.size(x))
  list("svr() on a sparse matrix" = rbind(
    versus("Time", "LiblineaR", times$ours, times$theirs, at_most = 1),
    versus("Objective reached", "LiblineaR", reached[1], reached[2], at_most = 1, unit = ""),
    versus("Extra memory", "the input", bytes / 2^20, input / 2^20, at_most = 2, unit = "MB")
  ))
}

bench_wide <- function(samples = 200) {
  rates <- function(noise, response) {
    mean_over(samples, function() {
      factors <- matrix(rnorm(500), 100)
      x <- factors %*% matrix(rnorm(2500), 5) + rnorm(5e4, sd = noise)
      y <- drop(response(factors, x)) + rnorm(100)
      moved <- svr_trim(x, y + c(10 * sample(c(-1, 1), 5, TRUE), numeric(95)))$removed
      c(sum(moved <= 5) / 5, length(svr_trim(x, y)$removed) > 0)
    })
  }
  on_factors <- function(factors, x) factors %*% rnorm(5)
  found <- rbind(
    rates(1, on_factors), rates(0.1, on_factors), rates(0.5, function(factors, x) rowSums(x[, 1:3]))
  )
  list("100 rows and 500 columns" = data.frame(
    Response = c("the factors", "the factors", "three columns"), "Columns' noise" = c(1, 0.1, 0.5),
    "Found, %" = percent(found[, 1]), "Clean samples with a flag, %" = percent(found[, 2]),
    Target = "at least 90; at most 10", Met = found[, 1] >= 0.9 & found[, 2] <= 0.1,
    check.names = FALSE
  ))
}
