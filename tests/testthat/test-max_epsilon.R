# Minimises the half-height h subject to |y - design b| <= h, with a ridge too small to matter.
narrowest_by_quadprog <- function(design, y) {
  size <- ncol(design) + 1
  limits <- rbind(cbind(design, 1), cbind(-design, 1))
  quadprog::solve.QP(diag(1e-8, size), -diag(size)[, size], t(limits), c(y, -y))$solution[size]
}

test_that("the narrowest tube is that of an independent solver", {
  skip_if_not_installed("quadprog")
  set.seed(1)
  for (formula in c(y ~ a + b, y ~ a * group, y ~ 0 + a + b, y ~ 1, y ~ a + offset(b))) {
    data <- transform(mixed_data(), y = y + stats::rnorm(60))
    data$y[13] <- 400
    fit <- svr_trim(formula, data, weights = w - 1)
    frame <- model.frame(formula, data[setdiff(which(data$w > 1), outliers(fit)$row), ])
    expected <- narrowest_by_quadprog(
      model.matrix(formula, frame), frame$y - (model.offset(frame) %||% 0)
    )
    tube <- max_epsilon(fit, "narrowest")
    expect_equal(tube$epsilon, expected, tolerance = 1e-5)
    expect_identical(tube$outside, 0L)
    wider <- max_epsilon(fit)
    expect_lte(tube$epsilon, wider$epsilon)
    expect_true(tube$fit$converged && wider$fit$converged)
  }
})

test_that("the thesis's tube is the largest kept residual, and its fit the flattest inside it", {
  skip_if_not_installed("quadprog")
  set.seed(2)
  data <- thesis_data(100)
  fit <- svr_trim(y ~ . - planted, data, rule = "thesis", cost = 100, epsilon = 0.5, scale = FALSE)
  kept <- data[-outliers(fit)$row, ]
  tube <- max_epsilon(fit)
  expect_equal(tube$epsilon, max(abs(kept$y - predict(fit, kept))))
  expect_equal(tube$perpendicular, tube$epsilon / sqrt(1 + sum(coef(fit)[-1]^2)))
  design <- cbind(1, as.matrix(kept[1:4]))
  flattest <- quadprog::solve.QP(
    diag(c(1e-9, 1, 1, 1, 1)), numeric(5), t(rbind(design, -design)),
    c(kept$y, -kept$y) - tube$epsilon
  )
  expect_equal(unname(coef(tube$fit)), flattest$solution, tolerance = 1e-4)
  expect_identical(tube$outside, 0L)
})

test_that("a kernel's narrowest tube is the smallest that a curve no rougher than the fit allows", {
  skip_if_not_installed("quadprog")
  data <- data.frame(x = 1:25 / 5, y = sin(1:25 / 5) + ripple(25))
  fit <- svr(y ~ x, data, kernel = kernel_rbf(1), cost = 1, epsilon = 0.05, scale = FALSE)
  gram <- exp(-outer(data$x, data$x, "-")^2)
  roughness <- drop(fit$dual %*% gram[fit$support, fit$support] %*% fit$dual)
  parts <- eigen(gram, symmetric = TRUE)
  design <- cbind(1, parts$vectors %*% diag(sqrt(pmax(parts$values, 0))))
  least_roughness <- function(height) {
    limits <- t(rbind(design, -design))
    bounds <- c(data$y, -data$y) - height
    2 * quadprog::solve.QP(diag(c(1e-9, rep(1, 25))), numeric(26), limits, bounds)$value
  }
  tube <- max_epsilon(fit, "narrowest")
  expect_equal(least_roughness(tube$epsilon), roughness, tolerance = 1e-3)
  expect_identical(tube$perpendicular, NA_real_)
})

test_that("both methods work for every kernel and loss, and leave the removed rows out", {
  data <- ramp(30)
  data$y[11] <- 50
  for (loss in c("epsilon", "laplace", "huber", "gaussian")) {
    for (kernel in list("linear", "rbf", "polynomial", kernel_rbf(0.1, rank = 8))) {
      fit <- svr_trim(y ~ x, data, kernel = kernel, loss = loss)
      thesis <- max_epsilon(fit)
      narrowest <- max_epsilon(fit, "narrowest")
      expect_lt(thesis$epsilon, 0.5)
      expect_lte(narrowest$epsilon, thesis$epsilon * (1 + 1e-4))
      expect_equal(narrowest$epsilon, max(abs(data$y - predict(narrowest$fit, data))[-11]))
      expect_false(11 %in% c(thesis$fit$support, narrowest$fit$support))
    }
  }
})

test_that("an exact fit has a tube of no height", {
  for (y in list(rep(2, 10), 1:10 / 3)) {
    for (method in c("thesis", "narrowest")) {
      tube <- max_epsilon(svr(1:10, y), method)
      expect_lt(tube$epsilon, 1e-5)
      expect_true(tube$fit$converged)
      expect_identical(tube$outside, 0L)
    }
  }
})

test_that("the refit still knows its rows in the user's table", {
  data <- report_data()
  refit <- max_epsilon(svr_trim(y ~ x + z, data))$fit
  expect_identical(fitted_positions(refit, data), setdiff(1:90, report_outliers))
})
