every_engine <- function(control = svr_control()) {
  set.seed(1)
  n <- 9001
  x <- matrix(runif(n * 5), n)
  y <- sin(3 * x[, 1]) + x[, 2] + rnorm(n, sd = 0.1) + 3 * (seq_len(n) %% 20 == 0)
  some <- 1:2603
  polynomial <- kernel_polynomial(2, gamma = 0.2)
  list(
    linear = svr_trim(x, y, control = control),
    rbf = svr(x[some, ], y[some], kernel = kernel_rbf(0.2), cost = 1, epsilon = 0.1,
              control = control),
    polynomial = svr(x[1:301, ], y[1:301], kernel = polynomial, control = control),
    low_rank = svr(x, y, kernel = kernel_rbf(0.2, rank = 37), cost = 1, epsilon = 0.1,
                   control = control),
    classifier = svc_trim(x, y > 1.2, control = control)
  )
}

fit_values <- function(fit) if (is.null(fit$decision)) fitted(fit) else fit$decision

register_lanes <- c(AVX2 = 4L, "AVX-512" = 8L)

for (instructions in names(register_lanes)) {
  test_that(paste("the", instructions, "and portable loops agree"), {
    withr::defer(cpp_limit_lanes(max(register_lanes)))
    lanes <- register_lanes[[instructions]]
    skip_if_not(cpp_limit_lanes(lanes) == lanes, paste("no", instructions, "here"))
    wide <- every_engine()
    expect_identical(cpp_limit_lanes(2), 2L)
    portable <- every_engine()
    for (name in names(wide)) {
      expect_equal(wide[[name]]$objective, portable[[name]]$objective, tolerance = 1e-6)
      expect_equal(fit_values(wide[[name]]), fit_values(portable[[name]]), tolerance = 1e-4)
      expect_identical(wide[[name]]$removed, portable[[name]]$removed)
    }
  })
}

test_that("results are identical at any thread count", {
  fields <- function(fits) lapply(fits, `[`, c("coefficients", "dual", "verdict", "duality_gap"))
  expect_identical(
    fields(every_engine(svr_control(threads = 1))), fields(every_engine(svr_control(threads = 2)))
  )
})

test_that("the vectorised exponential matches R's over its whole range", {
  x <- matrix(c(0, sqrt(seq(1e-6, 120, length.out = 1001))))
  predictor <- list(
    intercept = 0, coefficients = 1, kernel = kernel_rbf(1),
    centre = 0, spread = 1, centres = matrix(0)
  )
  columns <- list(blocks = list(x), rows = nrow(x), skip = 0)
  values <- cpp_predict(columns, predictor, quiet_runtime(svr_control()))
  visible <- x^2 < 100
  expect_lt(max(abs(values / exp(-x^2) - 1)[visible]), 1e-15)
  expect_true(all(values[!visible] == 0))
})

test_that("wide products are R's at every register width, with rows of no weight among them", {
  withr::local_seed(2)
  withr::defer(cpp_limit_lanes(max(register_lanes)))
  x <- matrix(rnorm(531 * 271), 531)
  weights <- rexp(531) * rbinom(531, 1, 0.7)
  design <- list(
    x = list(blocks = list(x), rows = nrow(x), skip = 0), centre = numeric(271),
    spread = rep(1, 271), intercept = FALSE, runtime = quiet_runtime(svr_control())
  )
  full <- matrix(rnorm(271^2), 271)
  for (lanes in c(2, register_lanes)) {
    cpp_limit_lanes(lanes)
    expect_equal(cpp_gram(design, weights, NULL), crossprod(x, weights * x), tolerance = 1e-12)
    for (transform in list(full[, 1:53], full * upper.tri(full), full[, 1, drop = FALSE])) {
      expect_equal(cpp_row_squares(design, transform), rowSums((x %*% transform)^2))
    }
  }
})

test_that("whitening in panels passes over the columns that qr() does", {
  withr::local_seed(3)
  x <- matrix(rnorm(400 * 200), 400)
  aliased <- c(3, 48, 49, 50, 97, 200)
  for (j in aliased) x[, j] <- x[, 1] - x[, j - 1] / 2
  parts <- cpp_whiten(crossprod(x), quiet_runtime(svr_control()))
  expect_equal(which(rowSums(parts$basis^2) == 0), sort(tail(qr(x)$pivot, length(aliased))))
  expect_equal(crossprod(x %*% parts$basis), diag(200 - length(aliased)))
  expect_lt(max(abs(x %*% parts$null)), 1e-9)
})
