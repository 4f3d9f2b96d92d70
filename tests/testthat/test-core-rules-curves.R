curve_flags <- function(x, y, kernel = "rbf", ...) quiet_trim(x, y, kernel = kernel, ...)$removed

test_that("a quarter of the rows off a curve are found, and the fit is as good as a clean one", {
  set.seed(1)
  x <- runif(500, -10, 10)
  bad <- seq_len(500) <= 125
  y <- sin(x) / x + rnorm(500, sd = 0.1)
  fit <- quiet_trim(x, y + bad, kernel = "rbf")
  expect_gte(mean(which(bad) %in% fit$removed), 0.95)
  expect_lt(sqrt(mean((fitted(fit) - sin(x) / x)^2)), 0.03)
  expect_lte(length(curve_flags(x, y)), 2)
})

test_that("outliers are found among many predictors, some of them idle", {
  set.seed(2)
  x <- matrix(runif(6000), 750)
  y <- 10 * sin(pi * x[, 1] * x[, 2]) + 5 * x[, 3] + rnorm(750, sd = 0.5) + 5 * (1:750 <= 150)
  flags <- curve_flags(x, y)
  expect_gte(mean(1:150 %in% flags), 0.95)
  expect_lt(mean(flags > 150), 0.1)
})

test_that("an isolated row that the curve would bend to is found", {
  set.seed(3)
  x <- c(6, runif(200, 0, 5), runif(100, 7, 10))
  y <- sin(x) + rnorm(301, sd = 0.1) + c(2, numeric(300))
  supple <- kernel_rbf(50)
  expect_lt(abs(residuals(svr(x, y, kernel = supple, cost = 100, epsilon = 0.05))[1]), 0.06)
  expect_true(1 %in% curve_flags(x, y, supple, cost = 100, epsilon = 0.05))
})

test_that("a sharp peak is kept and fitted, while a spike and a level block are removed", {
  set.seed(4)
  x <- seq(0, 1, length.out = 500)
  wrong <- c(50, 400:404)
  y <- sin(2 * pi * x) + 3 * dnorm(x, 0.5, 0.015) / dnorm(0, 0, 0.015) + runif(500, -0.15, 0.15)
  fit <- svr_trim(x, y + 3 * seq_along(x) %in% wrong, kernel = "rbf")
  expect_setequal(fit$removed, wrong)
  expect_equal(unname(predict(fit, 0.5)), 3, tolerance = 0.1)
})

test_that("noise that changes along the curve is allowed for", {
  skip_if_not_installed("MASS")
  times <- MASS::mcycle$times
  expect_lte(length(curve_flags(times, MASS::mcycle$accel)), 3)
  # 40 is far out in the quiet start, and ordinary later on.
  moved <- MASS::mcycle$accel + replace(numeric(133), c(8, 60, 110), c(40, 200, -200))
  expect_true(all(c(8, 60, 110) %in% curve_flags(times, moved)))
})

test_that("wild rows on a curve with no noise do not steer the defaults", {
  i <- 1:120
  wild <- seq(5L, 120L, 12L)
  y <- replace(sin(i / 10) + 0.1 * cos(5 * i), wild, 1e4)
  expect_identical(curve_flags(i, y), wild)
  expect_lt(svr(i, y, kernel = "rbf")$epsilon, 0.1)
})

test_that("a rare level with an effect of its own is not a group of outliers", {
  set.seed(8)
  data <- data.frame(x = runif(1000), h = gl(6, 1, 1000))
  data$g <- factor(rep(1:9, c(700, 200, rep(16, 5), 10, 10)))
  wrong <- seq(20, 800, 20)
  data$y <- sin(4 * data$x) + rnorm(9, sd = 3)[data$g] + rnorm(6)[data$h] +
    rnorm(1000, sd = 0.2) + 3 * 1:1000 %in% wrong
  for (kernel in c("rbf", "polynomial")) {
    fit <- expect_no_warning(svr_trim(y ~ ., data, kernel = kernel))
    expect_true(all(wrong %in% fit$removed))
    expect_lte(sum(fit$removed > 900), 2)
  }
})
