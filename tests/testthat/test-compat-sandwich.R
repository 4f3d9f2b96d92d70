skip_if_not_installed("sandwich")

test_that("the scores sum to zero, and vcovHC() is vcov(), for every loss", {
  d <- with_gross_errors(plane_rows(200), 1:5)
  d$x2[9] <- NA
  for (loss in c("epsilon", "laplace", "huber", "gaussian")) {
    fit <- svr_trim(y ~ x1 + x2 + g, d, weights = 3 + x1, loss = loss, na.action = na.exclude)
    scores <- sandwich::estfun(fit)
    expect_identical(dim(scores), c(200L, 5L))
    expect_true(all(scores[1:5, ] == 0))
    expect_lt(max(abs(colSums(scores, na.rm = TRUE))), 0.01)
    expect_equal(sandwich::vcovHC(fit), vcov(fit))
    expect_equal(sandwich::sandwich(fit), sandwich::vcovHC(fit, "HC0"))
  }
})

test_that("rows that `subset` repeats or reorders keep their own scores", {
  d <- plane_rows(60)
  rows <- c(60:1, 1:20)
  scores <- function(fit) unname(sandwich::estfun(fit))
  expect_equal(
    scores(svr(y ~ x1, d, subset = rows, epsilon = 0.5)),
    scores(svr(y ~ x1, d[rows, ], epsilon = 0.5)),
    tolerance = 1e-4
  )
})

test_that("clustered errors match lm()'s under the squared loss, and see repeated rows", {
  d <- plane_rows(100)[rep(1:100, each = 4), ]
  id <- rep(1:100, each = 4)
  clustered <- function(fit) sandwich::vcovCL(fit, id, type = "HC0")
  expect_equal(
    clustered(svr(y ~ x1 + x2, d, loss = "gaussian")), clustered(lm(y ~ x1 + x2, d)),
    tolerance = 1e-6
  )
  fit <- svr(y ~ x1 + x2, d, loss = "huber")
  expect_equal(clustered(fit), 4 * sandwich::sandwich(fit) * 100 / 99)
})
