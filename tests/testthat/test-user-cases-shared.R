# Cases that hold for regression and classification alike.

test_that("a missing predictor in new data gives NA in its place", {
  new <- data.frame(x = c(4, NA, 20), y = c(NA, 1, 1))
  for (task in each_task(ramp())) {
    for (fit in by_each_kernel_and_route(task$fitter, task$data)) {
      expect_equal(fitted_at(fit, new), replace(fitted_at(fit)[c(4, 1, 20)], 2, NA))
      expect_identical(fitted_at(fit, data.frame(x = NA)), NA_real_)
      expect_length(predict(fit, new[0, ]), 0)
    }
  }
  expect_within(fitted_at(svr(y ~ x, ramp()), new)[-2], c(5, 13), 0.1)
})

test_that("a constant column changes nothing, and has the coefficient 0", {
  new <- data.frame(x = c(3500, 17500), same = 4)
  for (task in each_task(transform(ramp(), x = 1000 * x))) {
    plain <- by_each_kernel_and_route(task$fitter, task$data)
    padded <- by_each_kernel_and_route(task$fitter, cbind(task$data, same = 4))
    expect_equal(lapply(padded, fitted_at, new), lapply(plain, fitted_at, new), tolerance = 1e-5)
    expect_identical(coef(padded$linear.formula)[["same"]], 0)
  }
})

test_that("a predictor's units and origin change neither the flags nor the fit", {
  for (task in each_task(plane(50))) {
    changed <- transform(task$data, u = 1e-6 * u, v = 3e4 - 1e3 * v)
    for (kernel in kernel_names) {
      plain <- task$fitter(y ~ ., task$data, kernel = kernel)
      fit <- task$fitter(y ~ ., changed, kernel = kernel)
      expect_identical(fit$removed, plain$removed)
      expect_equal(fitted_at(fit), fitted_at(plain), tolerance = 1e-3)
    }
  }
})

test_that("factor levels are matched by label, and one that `subset` empties is dropped", {
  data <- transform(ramp(36), site = factor(c("n", "s", "w")), y = y + c(0, 3, 7))
  reordered <- data.frame(x = 6, site = factor("w", c("w", "s", "n")))
  for (task in each_task(data)) {
    for (fit in by_each_kernel_and_route(task$fitter, task$data, subset = data$site != "s")) {
      expect_equal(fitted_at(fit, reordered), fitted_at(fit)[4])
      expect_equal(fitted_at(fit, data.frame(x = 6, site = "w")), fitted_at(fit)[4])
      expect_error(predict(fit, data.frame(x = 6, site = "s")), "`site` has the level \"s\"")
    }
  }
  fit <- svr_trim(y ~ x + site, data, subset = site != "s")
  expect_named(coef(fit), c("(Intercept)", "x", "sitew"))
  expect_within(coef(fit), c(3, 0.5, 7), 0.1)
})

test_that("a fit depends on neither the seed nor the threads, and leaves the seed alone", {
  data <- plane(70)
  data$y[c(10, 35, 60)] <- data$y[c(10, 35, 60)] + 9
  for (task in each_task(data)) {
    for (kernel in kernel_names) {
      results <- lapply(1:2, function(count) {
        set.seed(count)
        before <- .Random.seed
        fit <- task$fitter(y ~ ., task$data, kernel = kernel, control = list(threads = count))
        expect_identical(.Random.seed, before)
        fit[c("coefficients", "fitted.values", "support", "dual", "removed", "verdict")]
      })
      expect_identical(results[[1]], results[[2]])
    }
  }
  expect_setequal(outliers(svr_trim(y ~ ., data))$row, c(10, 35, 60))
})

test_that("weights that are all zero, negative or infinite are refused by name", {
  for (task in each_task(ramp())) {
    for (bad in list(numeric(24), c(1, -2, rep(1, 22)), c(rep(1, 23), Inf))) {
      expect_error(task$fitter(y ~ x, task$data, bad), "`weights`", class = "svrtrim_error")
      expect_error(task$fitter(cbind(1:24), task$data$y, bad), "`weights`", class = "svrtrim_error")
    }
  }
})

test_that("a logical matrix is read as zeros and ones", {
  data <- data.frame(lit = rep(c(TRUE, FALSE), 10), y = rep(c(9, 2), 10) + ripple(20))
  x <- as.matrix(data["lit"])
  for (task in each_task(data)) {
    for (kernel in kernel_names) {
      fit <- task$fitter(x, task$data$y, kernel = kernel)
      expect_identical(coef(fit), coef(task$fitter(x + 0, task$data$y, kernel = kernel)))
      expect_equal(fitted_at(fit, x), fitted_at(fit))
      expect_gt(fitted_at(fit)[1], fitted_at(fit)[2])
    }
  }
  expect_within(coef(svr(x, data$y)), c(2, 7), 0.1)
})

test_that("new columns are matched by name, and a vector is one row", {
  row <- c(u = 0.25, v = 4)
  for (task in each_task(plane())) {
    for (fit in by_each_kernel_and_route(task$fitter, task$data)) {
      expected <- fitted_at(fit, data.frame(u = 0.25, v = 4))
      forms <- list(row, rev(row), t(row), cbind(v = 4, spare = 0, u = 0.25), as.list(row))
      expect_identical(vapply(forms, fitted_at, 0, fit = fit), rep(expected, 5))
      expect_error(predict(fit, cbind(v = 4)), "no column `u`", class = "svrtrim_error_data")
    }
  }
  expect_within(fitted_at(svr(y ~ ., plane()), row), -1, 0.1)
})

test_that("a fit from x and y plots with no other argument", {
  withr::local_pdf(NULL)
  grDevices::dev.control("enable")
  for (task in each_task(plane())) {
    for (kernel in kernel_names) {
      graphics::plot.new()
      blank <- length(grDevices::recordPlot()[[1]])
      plot(task$fitter(as.matrix(task$data[1:2]), task$data$y, kernel = kernel))
      expect_gt(length(grDevices::recordPlot()[[1]]), blank)
    }
  }
})

test_that("a fit holds neither its caller's other variables nor a kernel matrix", {
  size <- function(object) length(serialize(object, NULL))
  fit_inside <- function(fitter, data, ...) {
    ballast <- numeric(3e5)
    fitter(y ~ x, data, ...)
  }
  environment(fit_inside) <- globalenv()
  least_squares <- size(lm(stats::as.formula("y ~ x", globalenv()), ramp()))
  for (task in each_task(ramp())) {
    for (kernel in kernel_names) {
      expect_lt(size(fit_inside(task$fitter, task$data, kernel = kernel)), least_squares + 10000)
    }
  }
  expect_lt(size(fit_inside(svr, ramp(1000), kernel = kernel_rbf(1), cost = 1)), 200 * 1000)
})
