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

test_that("vcovCL() finds a formula's variables for a fit from x and y", {
  d <- clustered_rows()
  d$x2[5] <- NA
  site <- d$id
  for (rows in list(1:180, 3:150)) {
    expected <- sandwich::vcovCL(svr(y ~ x1 + x2, d[rows, ]), ~id)
    for (x in list(d[c("x1", "x2")], as.matrix(d[c("x1", "x2")]))) {
      expect_equal(sandwich::vcovCL(svr(x, d$y, subset = rows), ~site), expected)
    }
  }
})

test_that("collinear columns get NA from every sandwich, and the others lm()'s errors", {
  fit <- svr(mpg ~ wt + kg + hp, collinear_cars(), loss = "gaussian")
  least_squares <- lm(mpg ~ wt + hp, mtcars)
  by_gears <- function(fit) sandwich::vcovCL(fit, mtcars$carb, "HC0")
  for (method in list(sandwich::vcovHC, sandwich::sandwich, by_gears)) {
    expect_named(which(is.na(diag(method(fit)))), c("wt", "kg"))
    expect_equal(method(fit)[-(2:3), -(2:3)], method(least_squares)[-2, -2], tolerance = 1e-6)
  }
  expect_equal(
    predict(fit, se.fit = TRUE, vcov = "HC0")$se.fit,
    predict(update(fit, . ~ . - kg), se.fit = TRUE, vcov = "HC0")$se.fit, tolerance = 1e-6
  )
  expect_equal(anova(fit, vcov = sandwich::vcovHC(fit))["hp", "F value"],
               coef(fit)[["hp"]]^2 / sandwich::vcovHC(least_squares)[3, 3], tolerance = 1e-6)
  expect_named(which(is.na(diag(sandwich::vcovBS(fit, R = 5)))), c("wt", "kg"))
})

test_that("vcovBS() resamples all of a trimmed fit's rows, or its clusters", {
  withr::local_seed(1)
  d <- data.frame(x = rnorm(100) * rep(c(1, 8), c(80, 20)))
  d$y <- 2 * d$x + rnorm(100) + 30 * (1:100 <= 20)
  fit <- svr_trim(y ~ x, d, loss = "gaussian")
  for (type in c("xy", "fractional")) {
    resampled <- sandwich::vcovBS(fit, R = 60, type = type)
    expect_within(log(resampled[2, 2] / vcov(fit)[2, 2]) / 2, 0, 0.4)
  }
  d <- clustered_rows()
  fit <- svr(y ~ x1, d, loss = "gaussian")
  expect_equal(
    sandwich::vcovBS(fit, ~id, type = "jackknife", center = "estimate"),
    jackknife_covariance(y ~ x1, d, d$id), tolerance = 1e-5
  )
  expect_error(sandwich::vcovBS(fit, type = "wild"), class = "svrtrim_error")
})
