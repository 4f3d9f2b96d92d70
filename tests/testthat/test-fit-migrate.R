test_that("a fit saved in any format still predicts, prints and lists its outliers", {
  for (file in dir(test_path("fixtures"), "^format-", full.names = TRUE)) {
    for (saved in readRDS(file)) {
      expect_equal(predict(saved$fit, saved$newdata, type = saved$type), saved$predictions)
      expect_output(print(saved$fit), "support vectors among")
      expect_output(print(summary(saved$fit)), "Call:")
      if (is.null(saved$outliers)) next
      table <- outliers(saved$fit, all = TRUE)
      expect_equal(table[names(saved$outliers)], saved$outliers, tolerance = 1e-5)
    }
  }
})

test_that("an audit saved in format 3 still lists its findings and judges a batch", {
  saved <- readRDS(test_path("fixtures", "audit-format-3.rds"))
  expect_equal(wrong_values(saved$audit)[names(saved$found)], saved$found)
  found <- wrong_values(saved$audit, newdata = saved$batch)
  expect_identical(found$row, 2L)
  expect_equal(found[names(saved$found_in_batch)], saved$found_in_batch)
})

test_that("a format 2 regression judges new rows by the detector that it saved", {
  fit <- readRDS(test_path("fixtures", "format-2.rds"))$svr_trim_xy$fit
  new <- data.frame(stackloss[5:7, 1:3], y = stackloss$stack.loss[5:7] + c(0, 100, 0))
  expect_identical(outliers(fit, newdata = new)$row, 2L)
})

test_that("a fit from a later format is refused, not misread", {
  fit <- svr(dist ~ speed, cars)
  fit$format_version <- format_version + 1L
  expect_error(predict(fit, cars), "newer svrtrim", class = "svrtrim_error_unsupported")
})

test_that("a format 1 regression still reports, plots and screens new rows", {
  local_null_device()
  for (saved in readRDS(test_path("fixtures", "format-1.rds"))) {
    fit <- saved$fit
    if (!inherits(fit, "svrtrim_svr")) next
    expect_no_error(plot(fit))
    expect_true(all(is.finite(predict(fit, saved$newdata, interval = "prediction")[1, ])))
    new <- as.data.frame(saved$newdata)[c(1, 3, 4), ]
    new[[all.vars(fit$terms)[1]]] <- predict(fit, new) + c(0, 1000, 0)
    expect_identical(outliers(fit, newdata = new)$row, 2L)
  }
})

test_that("a damaged fit is a classed error, wherever the damage is", {
  d <- with_gross_errors(plane_rows(60), 1)
  new <- plane_rows(5, seed = 2)
  fit <- svr_trim(y ~ x1 + g, d)
  expect_error(summary(replace(fit, "cost", list(NULL))), "`cost`", class = "svrtrim_error")
  unthreaded <- fit
  unthreaded$settings$control$threads <- NA
  expect_error(predict(unthreaded, new), "threads", class = "svrtrim_error")
  for (fit in list(fit, svr_trim(y ~ x1 + g, d, kernel = "rbf"))) {
    read <- c("response", "centre", "straight", "landmarks", "theta", "transform", "spread_level",
              "spread_terms", "tails", "bulk_columns", "bulk_transform")
    for (name in read) {
      for (value in list(NULL, "text", NaN, matrix(1e9, 9, 1 + (name != "landmarks") * 3))) {
        broken <- fit
        broken$detector[name] <- list(value)
        expect_error(outliers(broken, newdata = new), "damaged", class = "svrtrim_error")
      }
    }
  }
})
