curve_problem <- function(rows, cols = 2) {
  x <- matrix(runif(rows * cols, -2, 2), rows)
  list(x = x, y = sin(2 * x[, 1]) + x[, cols]^2 / 2 + rnorm(rows, sd = 0.2))
}

test_that("the KKT conditions hold for each kernel and loss", {
  set.seed(1)
  kernels <- list(kernel_rbf(0.7), kernel_polynomial(3, gamma = 0.5))
  for (kernel in kernels) for (loss in losses) for (cost in c(1e-2, 1, 1e2, 1e4)) {
    p <- curve_problem(80)
    for (formula in list(y ~ x, y ~ 0 + x)) {
      fit <- svr(formula, p, weights = runif(80, 0.2, 3), weight_type = "sampling", kernel = kernel,
                 loss = loss, cost = cost,
                 epsilon = tube_for(loss, 0.1), scale = FALSE)
      expect_optimal(fit, p$x, p$y, tolerance = 1e-6)
    }
  }
})

test_that("shrinking and a tiny cache leave the optimum where it is", {
  set.seed(2)
  p <- curve_problem(1500, 4)
  fit_with <- function(cache_mb) {
    svr(p$x, p$y, kernel = kernel_rbf(0.3), cost = 3, epsilon = 0.1, scale = FALSE,
        control = svr_control(cache_mb = cache_mb))
  }
  tiny <- fit_with(0.01)
  expect_optimal(tiny, p$x, p$y, tolerance = 1e-6)
  expect_equal(fitted(tiny), fitted(fit_with(200)), tolerance = 1e-4)
})

test_that("predictions agree with e1071's", {
  skip_if_not_installed("e1071")
  set.seed(3)
  p <- curve_problem(200)
  new <- curve_problem(50)$x
  kernels <- list(radial = kernel_rbf(0.7), polynomial = kernel_polynomial(3, gamma = 0.7))
  for (name in names(kernels)) {
    fit <- svr(p$x, p$y, kernel = kernels[[name]], cost = 2, epsilon = 0.1, scale = FALSE)
    peer <- e1071::svm(p$x, p$y, kernel = name, gamma = 0.7, coef0 = 1, cost = 2, epsilon = 0.1,
                       scale = FALSE, tolerance = 1e-7)
    expect_equal(unname(predict(fit, new)), unname(predict(peer, new)), tolerance = 1e-4)
    expect_equal(fit$support, peer$index)
    expect_named(coef(fit), c("(Intercept)", peer$index))
  }
})

test_that("a degree-1 polynomial agrees with the linear engine", {
  set.seed(4)
  p <- random_problem(300, 3)
  for (loss in losses) for (cost in c(0.1, 1e4)) {
    fit_with <- function(kernel) {
      svr(p$x, p$y, kernel = kernel, loss = loss, cost = cost, epsilon = tube_for(loss, 0.3))
    }
    expect_equal(fitted(fit_with(kernel_polynomial(1, gamma = 1))), fitted(fit_with("linear")),
                 tolerance = 1e-5)
  }
})

test_that("a low-rank fit approaches the exact one from above, and says that it is approximate", {
  set.seed(5)
  p <- curve_problem(600)
  fit_at <- function(rank, loss) {
    svr(p$x, p$y, kernel = kernel_rbf(0.5, rank), loss = loss, cost = 2,
        epsilon = tube_for(loss, 0.1))
  }
  for (loss in losses) {
    fits <- lapply(c(8, 200, Inf), fit_at, loss)
    expect_gt(fits[[1]]$objective, 1.01 * fits[[3]]$objective)
    expect_equal(fits[[2]]$objective, fits[[3]]$objective, tolerance = 1e-4)
    expect_equal(predict(fits[[2]], p$x), fitted(fits[[3]]), tolerance = 5e-3)
  }
  expect_output(print(fits[[1]]), "approximate")
})

test_that("the low-rank path is automatic above 50,000 rows", {
  set.seed(6)
  x <- runif(50001, -3, 3)
  fit <- svr(x, sin(2 * x) + rnorm(50001, sd = 0.3), kernel = "rbf")
  expect_lt(fit$kernel$rank, 1000)
  expect_true(fit$converged)
  expect_lt(sqrt(mean((fitted(fit) - sin(2 * x))^2)), 0.015)
})

test_that("the defaults follow smooth and wiggly curves, whatever the units", {
  set.seed(7)
  x <- runif(400)
  for (frequency in c(2, 60)) {
    y <- sin(frequency * x) + rnorm(400, sd = 0.1)
    fit <- svr(x, y, kernel = "rbf")
    expect_lt(sqrt(mean((fitted(fit) - sin(frequency * x))^2)), 0.05)
    rescaled <- svr(1e6 - 1e3 * x, 7 + y / 1e4, kernel = "rbf")
    expect_equal((fitted(rescaled) - 7) * 1e4, fitted(fit), tolerance = 1e-5)
  }
})

test_that("a refit that reuses the last fit's kernel sums is optimal for the kept rows", {
  set.seed(8)
  p <- curve_problem(400)
  p$y[1:8] <- p$y[1:8] + 5
  for (loss in losses) for (scale in c(FALSE, TRUE)) {
    fit_with <- function(fitter, ...) {
      fitter(p$x, p$y, kernel = kernel_rbf(0.5), loss = loss, cost = 2,
             epsilon = tube_for(loss, 0.1), scale = scale, ...)
    }
    trimmed <- fit_with(svr_trim, rule = "thesis")
    expect_gte(length(trimmed$removed), 6)
    direct <- fit_with(svr, subset = -trimmed$removed)
    expect_equal(trimmed$objective, direct$objective, tolerance = 1e-7)
    expect_equal(fitted(trimmed), predict(direct, p$x), tolerance = 1e-4)
  }
})

test_that("radial sums are R's near the centres, far from them and in any units", {
  set.seed(9)
  centres <- rbind(matrix(rnorm(1200, 1e3), 400), 1e3 + c(9, 0, 0), 1e3 + c(0, 40, 0))
  x <- rbind(centres, matrix(rnorm(300, 1e3, 4), 100))
  columns <- list(blocks = list(x), rows = nrow(x), skip = 0)
  squares <- apply(centres, 1, function(centre) colSums((t(x) - centre)^2))
  for (gamma in c(1e-3, 0.4, 30)) for (unit in c(1, 1e-250)) {
    coefficients <- rnorm(402)
    predictor <- list(
      intercept = 0, coefficients = unit * coefficients, kernel = kernel_rbf(gamma),
      centre = numeric(3), spread = rep(1, 3), centres = centres
    )
    sums <- cpp_predict(columns, predictor, quiet_runtime(svr_control())) / unit
    expect_lt(max(abs(sums - exp(-gamma * squares) %*% coefficients)), 1e-13)
  }
})

test_that("steps in single precision reach a tolerance that floats cannot hold", {
  set.seed(10)
  p <- curve_problem(1100, 3)
  fit_to <- function(x, y) {
    svr(x, y, kernel = kernel_rbf(1), cost = 2, epsilon = 0.1, scale = FALSE,
        control = svr_control(tolerance = 1e-11))
  }
  plain <- fit_to(p$x, p$y)
  expect_optimal(plain, p$x, p$y, tolerance = 1e-10)
  expect_equal(fitted(fit_to(p$x + 1e5, p$y)), fitted(plain), tolerance = 1e-6)
  # A wild value leaves the whole solve to double precision.
  p$x[1] <- 1e30
  expect_optimal(fit_to(p$x, p$y), p$x, p$y, tolerance = 1e-10)
})

test_that("random labels get a wide margin in few steps", {
  for (seed in 1:2) {
    set.seed(seed)
    fit <- svc(matrix(rnorm(1600 * 3), 1600), runif(1600) < 0.5, kernel = "rbf")
    expect_true(fit$converged)
    expect_gt(fit$k, 0.4 * 1600)
    expect_lt(fit$iterations, 100 * 1600)
  }
})
