skip_if_not_installed("parsnip")

with_engine <- function(model, ...) parsnip::set_engine(model, "svrtrim", ...)

test_that("each model's arguments reach the fitter", {
  data <- report_data()
  expect_same <- function(model, ...) {
    fit <- parsnip::fit(model, y ~ x * g, data)
    direct <- svr_trim(y ~ x * g, data, cost = 50, epsilon = 0.3, ...)
    expect_equal(predict(fit, data)$.pred, unname(fitted(direct)))
  }
  expect_same(
    with_engine(parsnip::svm_linear("regression", cost = 50, margin = 0.3), loss = "huber"),
    loss = "huber"
  )
  expect_same(
    with_engine(parsnip::svm_rbf("regression", cost = 50, margin = 0.3, rbf_sigma = 0.05)),
    kernel = kernel_rbf(0.05)
  )
  expect_same(
    with_engine(
      parsnip::svm_poly("regression", cost = 50, margin = 0.3, degree = 2, scale_factor = 0.2),
      offset = 2
    ),
    kernel = kernel_polynomial(2, 0.2, 2)
  )
})

test_that("case weights, x and y, and intervals work", {
  data <- report_data()
  w <- rep(1:3, 30)
  model <- with_engine(parsnip::svm_linear("regression"), trim = FALSE)
  fit <- parsnip::fit_xy(model, data[1:2], data$y, case_weights = parsnip::importance_weights(w))
  direct <- svr(y ~ x + z, data, weights = w)
  expect_equal(coef(parsnip::extract_fit_engine(fit)), coef(direct))
  fit <- parsnip::fit(model, y ~ x + z, data, case_weights = parsnip::frequency_weights(w))
  by_xy <- parsnip::fit_xy(model, data[1:2], data$y, case_weights = parsnip::frequency_weights(w))
  direct <- svr(y ~ x + z, data, weights = w, weight_type = "sampling")
  expect_equal(coef(parsnip::extract_fit_engine(by_xy)), coef(direct))
  expect_equal(
    predict(fit, data[1, ], type = "pred_int", level = 0.8)$.pred_upper,
    predict(direct, data[1, ], interval = "prediction", level = 0.8)[, "upr"]
  )
  expect_equal(
    predict(fit, data[1, ], type = "conf_int")$.pred_lower,
    predict(direct, data[1, ], interval = "confidence")[, "lwr"]
  )
})

test_that("`std_error` adds the fit's standard error, or a new row's", {
  data <- report_data()
  fit <- parsnip::fit(with_engine(parsnip::svm_linear("regression")), y ~ x + z, data)
  direct <- predict(fit$fit, data[1:3, ], se.fit = TRUE)
  errors <- function(type) predict(fit, data[1:3, ], type = type, std_error = TRUE)$.std_error
  expect_equal(errors("conf_int"), unname(direct$se.fit))
  expect_equal(errors("pred_int")^2, unname(direct$se.fit^2 + direct$residual.scale^2))
  expect_named(predict(fit, data[1:3, ], type = "conf_int"), c(".pred_lower", ".pred_upper"))
})

test_that("outliers() and cleaned() take a parsnip fit, from a formula or from x and y", {
  data <- transform(report_data(), code = paste0("R", 1:90))
  model <- with_engine(parsnip::svm_linear("regression"))
  named <- parsnip::fit(with_engine(parsnip::svm_linear("regression"), id = ~code), y ~ ., data)
  expect_identical(outliers(named)$code, paste0("R", report_outliers))
  fits <- list(
    named, parsnip::fit_xy(model, data[1:3], data$y), parsnip::fit_xy(model, data[1:3], data["y"])
  )
  for (fit in fits) {
    expect_identical(outliers(fit)$row, report_outliers)
    expect_identical(outliers(fit, newdata = data[21:23, ], level = 0.01)$row, 2L)
    expect_identical(cleaned(fit, data), data[-report_outliers, ])
    expect_error(cleaned(fit, data[90:1, ]), class = "svrtrim_error_argument")
  }
  other <- parsnip::fit(parsnip::linear_reg(), y ~ x, data)
  expect_error(outliers(other), "set_engine", class = "svrtrim_error_argument")
})

test_that("a parameter that the kernel lacks is refused", {
  expect_error(
    fit_for_parsnip(y ~ x, ramp(), gamma = 1), "no `gamma`", class = "svrtrim_error_argument"
  )
})

test_that("the engine is there whichever package loads first, and svrtrim loads no other", {
  skip_on_cran()
  printed <- in_new_session({
    engines <- function() sum(parsnip::show_engines("svm_poly")$engine == "svrtrim")
    invisible(loadNamespace("svrtrim"))
    loaded <- sum(c("parsnip", "ggplot2", "emmeans", "generics", "car") %in% loadedNamespaces())
    cat(loaded, engines(), "")
    unloadNamespace("svrtrim")
    unloadNamespace("parsnip")
    cat(engines(), "")
    invisible(loadNamespace("svrtrim"))
    writeLines(format(engines()))
  })
  expect_equal(printed, "0 2 0 2")
})
