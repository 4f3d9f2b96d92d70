fit <- svr_trim(y ~ x + z + g, report_data())

test_that("geom_smooth() draws predict()'s curve and band, and ggplot() takes a fit", {
  skip_if_not_installed("ggplot2")
  data <- transform(report_data(), w = rep(1:3, 30))
  for (kernel in list("linear", kernel_rbf(0.1))) {
    smooth <- ggplot2::layer_data(
      ggplot2::ggplot(data, ggplot2::aes(x, y, weight = w)) +
        ggplot2::geom_smooth(
          method = svr_trim, formula = y ~ x, method.args = list(kernel = kernel)
        )
    )
    direct <- svr_trim(y ~ x, data, weights = w, kernel = kernel)
    expected <- predict(direct, smooth["x"], interval = "confidence")
    expect_equal(cbind(smooth$y, smooth$ymin, smooth$ymax), unname(expected))
  }
  expect_equal(ggplot2::ggplot(fit)$data$.stdresid, unname(rstandard(fit)))
})
