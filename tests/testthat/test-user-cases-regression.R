test_that("a whole-number sampling weight fits like a repeated row", {
  data <- data.frame(x = rep(1:6, 2), y = c(2 * (1:6), 5 * (1:6)))
  weights <- rep(c(1, 7), each = 6)
  for (fit in by_each_route(svr, data, weights = weights)) expect_within(coef(fit)[[2]], 5, 0.4)
  for (fit in by_each_route(svr, data, weights = rev(weights))) {
    expect_within(coef(fit)[[2]], 2, 0.4)
  }
  repeated <- data[rep(1:12, weights), ]
  for (kernel in list("linear", kernel_rbf(0.5), kernel_polynomial(2))) {
    expected <- svr(y ~ x, repeated, kernel = kernel, cost = 0.7, epsilon = 0.3)
    fits <- by_each_route(svr, data, weights = weights, weight_type = "sampling", kernel = kernel,
                          cost = 0.7, epsilon = 0.3)
    for (fit in fits) expect_equal(fitted_at(fit), fitted_at(expected, data), tolerance = 1e-3)
  }
})

test_that("a constant response is predicted exactly, with no outliers", {
  for (level in c(0, -2.3, 1e9)) {
    data <- data.frame(x = 1:14, y = level)
    expect_equal(unname(coef(svr(y ~ x, data))), c(level, 0))
    for (rule in c("robust", "thesis")) {
      for (fit in by_each_kernel_and_route(svr_trim, data, rule = rule)) {
        expect_equal(fitted_at(fit, data.frame(x = c(2.5, 30))), c(level, level))
        expect_identical(nrow(outliers(fit)), 0L)
      }
    }
  }
})

test_that("among rows that fit exactly, only those that do not are flagged", {
  flat <- data.frame(x = 1:17, y = replace(rep(6, 17), c(4, 12), c(-30, 55)))
  for (fit in by_each_kernel_and_route(svr_trim, flat)) {
    expect_setequal(outliers(fit)$row, c(4, 12))
    expect_equal(fitted_at(fit), rep(6, 17))
  }
  sloped <- data.frame(x = 1:17 / 10, y = replace(0.1 + 0.3 * (1:17) / 10, 7, 5))
  for (fit in by_each_kernel_and_route(svr_trim, sloped)) expect_identical(outliers(fit)$row, 7L)
  expect_equal(unname(coef(svr_trim(y ~ x, sloped))), c(0.1, 0.3), tolerance = 1e-5)
})

test_that("the response's units and origin change neither the flags nor the fit", {
  data <- ramp(40)
  data$y[c(9, 31)] <- data$y[c(9, 31)] + c(6, -8)
  for (kernel in kernel_names) {
    for (loss in c("epsilon", "laplace", "huber", "gaussian")) {
      plain <- svr_trim(y ~ x, data, kernel = kernel, loss = loss)
      expect_setequal(outliers(plain)$row, c(9, 31))
      for (change in list(c(0, 1e-7), c(0, 1e7), c(2e5, 1), c(-40, -1.8))) {
        fit <- svr_trim(change[1] + change[2] * y ~ x, data, kernel = kernel, loss = loss)
        expect_identical(outliers(fit)$row, outliers(plain)$row)
        expect_within((fitted_at(fit) - change[1]) / change[2], fitted_at(plain), 5e-3)
      }
    }
  }
})

test_that("linear coefficients are in the data's units, and give the predictions", {
  data <- transform(ramp(), x = 250 * x)
  for (fit in c(by_each_route(svr, data), by_each_route(svr_trim, data))) {
    expect_named(coef(fit), c("(Intercept)", "x"))
    expect_within(coef(fit) / c(3, 0.002), c(1, 1), 0.03)
    expect_equal(drop(cbind(1, data$x) %*% coef(fit)), fitted_at(fit), tolerance = 1e-10)
  }
})

test_that("an offset is taken from the response and added to the prediction", {
  data <- transform(ramp(), known = 20 * (x %% 4), y = y + 20 * (x %% 4))
  for (kernel in kernel_names) {
    fit <- svr_trim(y ~ x + offset(known), data, kernel = kernel)
    expect_within(fitted_at(fit, data.frame(x = 10, known = c(0, 300))), c(8, 308), 0.15)
    expect_identical(nrow(outliers(fit)), 0L)
  }
})

test_that("more columns than rows give a finite fit, and no row is judged", {
  x <- outer(1:7, 1:25, function(i, j) cos(i^2 * j + j))
  y <- sin(1:7)
  expect_identical(sum(is.finite(coef(svr(x, y)))), 26L)
  for (kernel in kernel_names) {
    expect_true(svr(x, y, kernel = kernel)$converged)
    expect_warning(fit <- svr_trim(x, y, kernel = kernel), "too few rows")
    expect_identical(nobs(fit), 7L)
    expect_true(all(is.finite(fitted(fit))))
  }
})

test_that("weights are inverse variances, as in lm()", {
  set.seed(1)
  d <- data.frame(x = runif(600), k = sample(400, 600, replace = TRUE))
  d$y <- 1 + 2 * d$x + rnorm(600, sd = 10 / sqrt(d$k))
  plain <- lm(y ~ x, d, weights = k)
  tuned <- svr_tune(y ~ x, d, weights = k, folds = 2)$fit
  for (fit in list(svr_trim(y ~ x, d, weights = k), svr(d["x"], d$y, weights = d$k), tuned)) {
    expect_length(fit$removed, 0)
    expect_equal(sigma(fit), sigma(plain), tolerance = 0.1)
  }
})
