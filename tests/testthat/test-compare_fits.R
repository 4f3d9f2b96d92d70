test_that("the rows are lm(), svr() and svr_trim() on the same weights, offset and rows", {
  data <- report_data()
  data$w <- rep(c(1, 2, 0, 3, 1), 18)
  data$x[9] <- NA
  model <- y ~ x + g + offset(-3 * z)
  fits <- list(
    lm(model, data, weights = w, subset = -1), svr(model, data, weights = w, subset = -1),
    svr_trim(model, data, weights = w, subset = -1)
  )
  table <- compare_fits(fits[[3]])
  used <- data[-c(1, 9), ]
  kept <- !rownames(used) %in% report_outliers
  for (k in 1:3) {
    size <- abs(used$y - predict(fits[[k]], used))
    slant <- sqrt(1 + sum(coef(fits[[k]])[-1]^2))
    expect_equal(unlist(table[k, -(1:6)]), coef(fits[[k]]))
    expect_equal(table$rows[k], nobs(fits[[k]]))
    expect_equal(table$vertical[k], weighted.mean(size[kept], used$w[kept]))
    expect_equal(table$vertical_all[k], weighted.mean(size, used$w))
    expect_equal(table$perpendicular[k], table$vertical[k] / slant)
    expect_equal(table$perpendicular_all[k], table$vertical_all[k] / slant)
  }
})

test_that("a plain fit, a matrix fit and a tuned fit are compared too", {
  data <- report_data()
  expected <- compare_fits(svr_trim(y ~ x + z, data))
  expect_equal(compare_fits(svr(y ~ x + z, data)), expected)
  expect_equal(compare_fits(svr_trim(as.matrix(data[1:2]), data$y)), expected)
  tuned <- svr_tune(y ~ x + z, data, cost = c(1, 10), epsilon = 0.3, folds = 3)
  expect_equal(compare_fits(tuned), compare_fits(tuned$fit))
})

test_that("odd columns keep their own values", {
  data <- transform(report_data(), rows = x, twice = 2 * x)
  table <- compare_fits(svr_trim(y ~ 0 + rows + twice, data))
  expect_equal(table$rows, c(90, 90, 87))
  expect_equal(table$perpendicular[1], table$vertical[1] / sqrt(1 + table$rows.1[1]^2))
  expect_equal(compare_fits(svr_trim(y ~ 1, data))$`(Intercept)`[1], mean(data$y))
})

test_that("a kernel fit is compared with the same kernel under the squared loss", {
  data <- report_data()
  table <- compare_fits(svr_trim(y ~ x, data, kernel = kernel_rbf(0.5)))
  ridge <- svr(y ~ x, data, kernel = kernel_rbf(0.5), loss = "gaussian")
  expect_equal(table$vertical_all[1], mean(abs(residuals(ridge))))
  expect_equal(table$perpendicular, rep(NA_real_, 3))
  expect_no_match(capture_output(print(table)), "Perpendicular|Coefficients")
  expect_error(plot(table, "perpendicular"), class = "svrtrim_error_unsupported")
})

test_that("a comparison prints, whole or in part", {
  table <- compare_fits(svr_trim(y ~ x + z, report_data(), cost = 100, epsilon = 0.3))
  expect_transcript(print(table, digits = 3))
  expect_transcript(table[1:2])
  expect_transcript(compare_fits(lm(dist ~ speed, cars)), error = TRUE)
})
