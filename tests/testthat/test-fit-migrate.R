test_that("a fit saved in any format still predicts, prints and lists its outliers", {
  for (file in dir(test_path("fixtures"), "^format-", full.names = TRUE)) {
    for (saved in readRDS(file)) {
      expect_equal(predict(saved$fit, saved$newdata, type = saved$type), saved$predictions)
      table <- outliers(saved$fit, all = TRUE)
      expect_equal(table[names(saved$outliers)], saved$outliers, tolerance = 1e-5)
      expect_output(print(saved$fit), "support vectors among")
      expect_output(print(summary(saved$fit)), "Call:")
    }
  }
})

test_that("a fit from a later format is refused, not misread", {
  fit <- svr(dist ~ speed, cars)
  fit$format_version <- format_version + 1L
  expect_error(predict(fit, cars), "newer svrtrim", class = "svrtrim_error_unsupported")
})
