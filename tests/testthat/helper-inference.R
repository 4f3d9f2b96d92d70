# A plane with a factor. `spread` is the noise's standard deviation as a function of `x1`.
plane_rows <- function(n, seed = 1, spread = function(x1) 1, noise = stats::rnorm) {
  withr::with_seed(seed, {
    rows <- data.frame(x1 = stats::runif(n), x2 = stats::rnorm(n), g = gl(3, 1, n, letters[1:3]))
    rows$y <- 1 + 2 * rows$x1 - rows$x2 + (rows$g == "b") + spread(rows$x1) * noise(n)
    rows
  })
}

wave_rows <- function(n, seed = 1, spread = function(x) 0.3) {
  withr::with_seed(seed, {
    x <- stats::runif(n)
    data.frame(x = x, y = 2 * sin(2 * pi * x) + spread(x) * stats::rnorm(n))
  })
}

with_gross_errors <- function(data, rows, size = 30) {
  data$y[rows] <- data$y[rows] + size
  data
}

standard_errors <- function(fit, ...) sqrt(diag(vcov(fit, ...)))

share_inside <- function(limits, y) mean(limits[, "lwr"] <= y & y <= limits[, "upr"])

# Groups of rows that share part of their noise and of their first predictor.
clustered_rows <- function(groups = 30, size = 6, seed = 1) {
  withr::with_seed(seed, {
    id <- rep(seq_len(groups), each = size)
    rows <- data.frame(id, x1 = stats::rnorm(groups)[id] + stats::rnorm(length(id)) / 2)
    rows$x2 <- stats::rnorm(length(id))
    rows$g <- gl(3, 1, length(id), letters[1:3])
    rows$y <- 1 + 2 * rows$x1 - rows$x2 + stats::rnorm(groups)[id] + stats::rnorm(length(id))
    rows
  })
}

# The covariance of least squares from leaving out each cluster in turn.
jackknife_covariance <- function(formula, data, cluster, weights = rep(1, nrow(data))) {
  x <- stats::model.matrix(formula, data)
  estimate <- function(rows) stats::lm.wfit(x[rows, ], data$y[rows], weights[rows])$coefficients
  changes <- sapply(unique(cluster), function(id) estimate(cluster != id) - estimate(TRUE))
  tcrossprod(changes) * (1 - 1 / ncol(changes))
}

# One cell of a two-way layout has no rows.
empty_cell <- function() warpbreaks[warpbreaks$wool != "B" | warpbreaks$tension != "H", ]

collinear_cars <- function() transform(mtcars, kg = 453.6 * mtcars$wt)

# Rows whose noise has the variance 1 / w.
precise_rows <- function(n = 120, seed = 1) {
  rows <- plane_rows(n, seed, spread = function(x1) 0)
  withr::with_seed(seed + 1000, {
    rows$w <- exp(stats::rnorm(n, 1, 1.2))
    rows$y <- rows$y + stats::rnorm(n) / sqrt(rows$w)
    rows
  })
}
