# quadprog on the primal, with each residual split into a curved part and a slack. The slacks have
# no curvature, so proximal steps supply some without moving the optimum.
quadprog_coefficients <- function(x, y, loss, cost, epsilon) {
  n <- nrow(x)
  design <- cbind(1, x)
  if (loss == "gaussian") {
    penalty <- diag(c(0, rep(1 / cost, ncol(x))))
    return(drop(solve(crossprod(design) + penalty, crossprod(design, y))))
  }
  curved <- if (loss == "huber") diag(n) else matrix(0, n, 0)
  curvature <- c(0, rep(1 / cost, ncol(x)), rep(1 / (2 * epsilon), ncol(curved)), numeric(n))
  slope <- c(numeric(length(curvature) - n), rep(1, n))
  tube <- if (loss == "epsilon") epsilon else 0
  explained <- cbind(design, curved)
  constraints <- rbind(
    cbind(explained, diag(n)), cbind(-explained, diag(n)), cbind(0 * explained, diag(n))
  )
  point <- numeric(length(slope))
  for (step in 1:30) {
    point <- quadprog::solve.QP(
      diag(curvature + 1e-3), 1e-3 * point - slope,
      t(constraints), c(y - tube, -y - tube, numeric(n))
    )$solution
  }
  point[seq_len(ncol(design))]
}

test_that("every loss reaches an independent solver's objective, at any cost", {
  skip_if_not_installed("quadprog")
  set.seed(1)
  for (loss in losses) for (cost in 10^(-3:6)) {
    p <- random_problem(sample(12:30, 1), sample(1:5, 1))
    fit <- svr(p$x, p$y, loss = loss, cost = cost, epsilon = tube_for(loss, 0.4), scale = FALSE)
    objective <- function(coefficients) linear_objective(coefficients, p$x, p$y, loss, cost, 0.4)
    expected <- objective(quadprog_coefficients(p$x, p$y, loss, cost, 0.4))
    expect_equal(objective(coef(fit)), expected, tolerance = 1e-7)
  }
})

test_that("the KKT conditions hold with weights, without an intercept and with p > n", {
  expect_weighted_fits_optimal <- function(rows, cols, loss, cost) {
    p <- random_problem(rows, cols)
    weights <- runif(rows, 0.1, 5)
    # An interpolating fit's residuals are rounding error, which the cost multiplies.
    tolerance <- if (cols > rows) 1e-7 + 1e-11 * cost else 1e-7
    for (formula in list(y ~ x, y ~ 0 + x)) {
      fit <- svr(formula, p, weights, loss = loss, cost = cost, epsilon = tube_for(loss, 0.4),
                 scale = FALSE, weight_type = "sampling")
      expect_optimal(fit, p$x, p$y, tolerance = tolerance)
    }
  }
  set.seed(2)
  for (loss in losses) for (cost in 10^c(-3, -1, 1, 3, 6)) {
    expect_weighted_fits_optimal(150, 6, loss, cost)
    expect_weighted_fits_optimal(12, 30, loss, cost)
  }
})

test_that("scale = FALSE is e1071's problem", {
  skip_if_not_installed("e1071")
  fit <- svr(stack.loss ~ ., stackloss, cost = 100, epsilon = 0.5, scale = FALSE)
  peer <- e1071::svm(stack.loss ~ ., stackloss, kernel = "linear", cost = 100, epsilon = 0.5,
                     scale = FALSE, tolerance = 1e-8)
  expect_equal(unname(coef(fit)), unname(coef(peer)), tolerance = 1e-3)
  expect_equal(fit$objective, 3390.4475, tolerance = 1e-7)
  expect_setequal(fit$support, peer$index)
})

test_that("a wild response does not blur the fit", {
  set.seed(3)
  p <- random_problem(60, 3)
  fits <- lapply(c(1e3, 1e12, 1e100), function(wild) {
    coef(svr(p$x, replace(p$y, 7, wild), cost = 10, epsilon = 0.3))
  })
  expect_equal(fits[[2]], fits[[1]], tolerance = 1e-7)
  expect_equal(fits[[3]], fits[[1]], tolerance = 1e-7)
})

test_that("collinear columns share a coefficient, and near collinearity is not shrunk by default", {
  set.seed(4)
  a <- rnorm(50)
  y <- 2 * a + rnorm(50)
  twice <- coef(svr(cbind(a, b = a), y, loss = "gaussian"))
  expect_equal(twice[["a"]], twice[["b"]])
  expect_equal(2 * twice[["a"]], coef(lm(y ~ a))[["a"]])
  year <- 1991:2020
  cubic <- 5 + (year - 2005)^3 / 100 + 0.01 * rnorm(30)
  expect_lt(max(abs(residuals(svr(cubic ~ year + I(year^2) + I(year^3))))), 0.05)
})

test_that("a fit stopped early says so", {
  expect_warning(
    fit <- svr(stack.loss ~ ., stackloss, control = svr_control(max_iterations = 1)),
    class = "svrtrim_warning_convergence"
  )
  expect_false(fit$converged)
  expect_gt(fit$duality_gap, 1e-8)
})
