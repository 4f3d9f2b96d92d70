test_that("a vector is many rows of one predictor, unless it names that predictor", {
  data <- ramp()
  for (fit in by_each_route(svr, data)) {
    expected <- fitted_at(fit)[2:3]
    expect_equal(predict(fit, c(p = 2, q = 3)), c(p = expected[1], q = expected[2]))
    expect_equal(fitted_at(fit, cbind(2:3)), expected)
    expect_equal(fitted_at(fit, c(other = 9, x = 2)), expected[1])
  }
})

test_that("columns with no names are taken in order, and must be as many as the fit's", {
  data <- plane()
  x <- unname(as.matrix(data[1:2]))
  for (fit in c(by_each_route(svr, data), list(svr(x, data$y)))) {
    expect_equal(fitted_at(fit, x), fitted_at(fit))
    expect_error(predict(fit, cbind(x, 1)), class = "svrtrim_error_data")
  }
})

test_that("a column that is all missing may be of any type", {
  data <- mixed_data()
  fits <- list(svr(y ~ a + day + group + flag, data), svr(as.matrix(data[c("a", "b")]), data$y))
  for (fit in fits) {
    for (blank in list(NA, NA_character_, factor(NA))) {
      new <- data.frame(a = blank, b = 1:2, day = blank, group = blank, flag = blank)
      expect_identical(fitted_at(fit, new), c(NA_real_, NA_real_))
    }
  }
})

test_that("a duration is converted to the fit's units", {
  data <- transform(ramp(), x = as.difftime(x, units = "hours"))
  fit <- svr(y ~ x, data)
  expect_equal(fitted_at(fit, data.frame(x = as.difftime(120, units = "mins"))), fitted_at(fit)[2])
})

test_that("a constant may come from the formula's environment, but a column may not", {
  data <- ramp()
  options <- list(power = 2)
  fit <- svr(y ~ I(x^options$power), data)
  expect_equal(fitted_at(fit, data[1:2, ]), fitted_at(fit)[1:2])
  x <- data$x
  y <- data$y
  expect_error(predict(svr(y ~ log(x)), data.frame(z = 1:24)), "no column `x`")
})
