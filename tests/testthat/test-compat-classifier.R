skip_if_not_installed("parsnip")

with_engine <- function(model, ...) parsnip::set_engine(model, "svrtrim", ...)

test_that("classification gives classes and probabilities, and refuses a cost", {
  data <- report_classes()
  fit <- parsnip::fit(with_engine(parsnip::svm_linear("classification")), class ~ a + b, data)
  direct <- svc_trim(class ~ a + b, data)
  expect_equal(predict(fit, data)$.pred_class, unname(fitted(direct)))
  expect_equal(predict(fit, data, type = "prob")$.pred_yes, unname(predict(direct, type = "prob")))
  costly <- with_engine(parsnip::svm_linear("classification", cost = 1))
  expect_error(parsnip::fit(costly, class ~ a, data), class = "svrtrim_error_argument")
})
