series <- function(correlation, seed = 1, n = 300) {
  plane_rows(n, seed, noise = function(n) c(stats::filter(rnorm(n), correlation, "recursive")))
}

says <- function(pattern, fit, ...) {
  grepl(pattern, paste(capture.output(print(summary(fit, ...))), collapse = " "))
}

test_that("summary() says when the residuals are serially correlated", {
  model <- y ~ x1 + x2 + g
  for (correlation in c(0.5, -0.5)) expect_true(says("serially", svr(model, series(correlation))))
  expect_false(says("serially", svr(model, series(0.5)), vcov = diag(5)))
  expect_false(any(vapply(1:20, function(seed) says("serially", svr(model, series(0, seed))), NA)))
  trend <- transform(series(0.8), time = 1:300)
  expect_true(says("serially", svr(I(y + 30 * time) ~ time + x1 + x2 + g, trend)))
})

test_that("neither sorting by the response nor known clusters count as serial correlation", {
  d <- series(0)
  for (order in list(order(d$y), order(-d$y), order(d$g, d$y))) {
    expect_false(says("serially", svr(y ~ x1 + g, d[order, ])))
    expect_false(says("serially", svr(round(y) ~ x1 + g, d[order, ], loss = "gaussian")))
  }
  fit <- svr(y ~ x1 + x2, clustered_rows())
  expect_true(says("serially", fit))
  expect_false(says("serially", fit, cluster = ~id))
})

test_that("summary() says when skew, and not chance or a few errors, puts the fit off the mean", {
  skewed <- plane_rows(600, noise = rlnorm)
  expect_match(summary(svr(y ~ x1 + x2 + g, skewed))$skew, "below the mean.*\"gaussian\"")
  expect_true(says("above the mean", svr_trim(-y ~ x1 + x2 + g, skewed)))
  expect_length(summary(svr(y ~ x1 + x2 + g, skewed, loss = "gaussian"))$skew, 0)
  for (seed in 1:10) {
    d <- with_gross_errors(plane_rows(150, seed, noise = function(n) rt(n, 4)), 1:5)
    expect_length(summary(svr(y ~ x1 + x2 + g, d))$skew, 0)
  }
})
