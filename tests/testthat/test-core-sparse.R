skip_if_not_installed("Matrix")

test_that("the first-order solver's gap is that of a feasible dual point", {
  for (data in list(sparse_data(5000, 1100), sparse_data(1100, 5000))) {
    weights <- rep_len(c(1, 2, 0, 1), length(data$y))
    fit <- svr(data$x, data$y, weights = weights, weight_type = "sampling", cost = 0.5,
               epsilon = 0.2, scale = FALSE)
    expect_true(is_first_order(fit$model) && fit$converged)
    slopes <- coef(fit)[-1]
    residuals <- data$y - coef(fit)[[1]] - as.vector(data$x %*% slopes)
    primal <- sum(slopes^2) / 2 + 0.5 * sum(weights * pmax(abs(residuals) - 0.2, 0))
    dual <- replace(numeric(length(weights)), fit$support, fit$dual)
    bound <- sum(dual * data$y - 0.2 * abs(dual)) - sum(Matrix::crossprod(data$x, dual)^2) / 2
    expect_equal(fit$objective, primal)
    expect_true(all(abs(dual) <= 0.5 * weights * (1 + 1e-12)))
    expect_lt(abs(sum(dual)), 1e-4 * sum(abs(dual)))
    expect_lte(abs(primal - bound) / primal, 1e-4)
  }
})

test_that("every loss reaches the optimum of the dense solver", {
  data <- sparse_data(600, 120)
  # Empty columns change no optimum, and make the matrix too large for Newton steps.
  empty <- Matrix::sparseMatrix(integer(), integer(), x = 0, dims = c(600, 9000))
  padded <- cbind(data$x, empty)
  tight <- svr_control(tolerance = 1e-7)
  for (loss in c("epsilon", "laplace", "huber", "gaussian")) {
    epsilon <- if (loss %in% c("epsilon", "huber")) 0.3
    fit <- function(x) svr(x, data$y, loss = loss, cost = 0.05, epsilon = epsilon, control = tight)
    expect_equal(fit(padded)$objective, fit(as.matrix(data$x))$objective, tolerance = 2e-7)
  }
  classes <- factor(data$y > 3)
  fit <- function(x) svc(x, classes, influence = 1 / 100, control = tight)
  expect_equal(fit(padded)$decision, fit(as.matrix(data$x))$decision, tolerance = 1e-2)
})

test_that("a first-order fit does not depend on the threads, and warns if it is cut short", {
  data <- sparse_data(15000, 400)
  fit <- function(...) svr(data$x, data$y, control = svr_control(...))
  expect_identical(coef(fit(threads = 1)), coef(fit(threads = 2)))
  expect_warning(short <- fit(max_iterations = 2), class = "svrtrim_warning_convergence")
  expect_gt(short$duality_gap, 1e-4)
})

test_that("a wild response does not excuse a poor fit to the rest", {
  data <- sparse_data(13000, 400)
  fit <- svr(data$x, replace(data$y, 1, 1e8), cost = 1, epsilon = 0.5)
  expect_lt(stats::sd(fitted(fit) - data$signal), 0.3)
})
