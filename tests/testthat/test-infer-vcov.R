test_that("the squared loss has least squares' HC3 covariance, with or without weights", {
  skip_if_not_installed("sandwich")
  d <- plane_rows(200, spread = function(x1) 0.5 + x1)
  for (w in list(NULL, 1 + d$x1)) {
    fit <- svr(y ~ x1 + x2 + g, d, weights = w, loss = "gaussian")
    expect_equal(vcov(fit), sandwich::vcovHC(lm(y ~ x1 + x2 + g, d, weights = w)), tolerance = 1e-6)
  }
})

test_that("each loss has its asymptotic variance under normal noise", {
  d <- plane_rows(20000)
  unit <- sqrt(diag(solve(crossprod(model.matrix(~ x1 + x2, d)))))
  d$y <- d$y - (d$g == "b")
  clipped <- integrate(function(r) pmin(r^2, 1) * dnorm(r), -Inf, Inf)$value
  ratios <- list(
    epsilon = sqrt(2 * pnorm(-0.5)) / (2 * dnorm(0.5)),
    laplace = sqrt(pi / 2),
    huber = sqrt(clipped) / (2 * pnorm(1) - 1)
  )
  for (loss in names(ratios)) {
    fit <- svr(y ~ x1 + x2, d, loss = loss, epsilon = if (loss != "laplace") 0.5)
    expect_equal(standard_errors(fit), ratios[[loss]] * unit, tolerance = 0.05)
  }
})

test_that("the bread follows a fan", {
  spread <- function(x1) 0.1 + 3 * x1
  d <- plane_rows(20000, spread = spread)
  x <- model.matrix(~ x1 + x2 + g, d)
  bread <- solve(crossprod(x, 2 * dnorm(0) / spread(d$x1) * x))
  expected <- sqrt(diag(bread %*% crossprod(x) %*% bread))
  ratios <- standard_errors(svr(y ~ x1 + x2 + g, d, loss = "laplace")) / expected
  expect_lt(max(abs(ratios - 1)), 0.08)
})

test_that("standard errors follow the units, and not the weights' scale or the rows' order", {
  d <- plane_rows(150)
  d$w <- 1 + d$x1
  errors <- standard_errors(svr(y ~ x1 + x2, d, weights = w))
  moved <- svr(I(1e6 * y + 1e9) ~ I(1e-4 * x1) + I(x2 + 1e5), d, weights = 1000 * w)
  ratios <- unname(standard_errors(moved) / errors)[-1]
  expect_equal(ratios / c(1e10, 1e6), c(1, 1), tolerance = 1e-3)
  reversed <- svr(y ~ x1 + x2, d, weights = w, subset = 150:1)
  expect_equal(standard_errors(reversed), errors, tolerance = 1e-4)
  expect_equal(standard_errors(svr(as.matrix(d[1:2]), d$y, weights = d$w)), errors)
})

test_that("outliers that stand clear, and rows of zero weight, do not change the covariance", {
  d <- with_gross_errors(plane_rows(300, noise = function(n) runif(n, -1, 1)), 1:20)
  trimmed <- svr_trim(y ~ x1 + x2 + g, d, epsilon = 0.3)
  expect_setequal(outliers(trimmed)$row, 1:20)
  rest <- svr(y ~ x1 + x2 + g, d[-(1:20), ], epsilon = 0.3)
  expect_equal(standard_errors(trimmed), standard_errors(rest), tolerance = 0.01)
  idle <- svr(y ~ x1 + x2 + g, d, weights = rep(0:1, c(20, 280)), epsilon = 0.3)
  expect_equal(vcov(idle), vcov(rest), tolerance = 1e-4)
})

test_that("a large table needs no leverages, unless one of its rows lies far out", {
  d <- plane_rows(2e5)
  by_leverage <- function(fit) {
    parts <- linear_inference(fit, linear_design(fit))
    tcrossprod(unit_map(parts$design) %*% parts$root)
  }
  fit <- svr(y ~ x1 + x2 + g, d)
  expect_true(is_sampled(linear_inference(fit)$design))
  expect_equal(unname(vcov(fit) / by_leverage(fit))[cbind(1:5, 1:5)], rep(1, 5), tolerance = 0.002)
  far <- setdiff(1:20, sample_of_kept(fit))[1]
  d[far, c("x2", "y")] <- c(1e4, -1e4)
  expect_false(is_sampled(linear_inference(svr(y ~ x1 + x2 + g, d))$design))
})

test_that("many rows near the cut-off enlarge the standard errors", {
  d <- with_gross_errors(plane_rows(400), 1:40, size = c(-3.5, 3.5))
  trimmed <- svr_trim(y ~ x1 + x2 + g, d, rule = rule_thesis(2), epsilon = 0.6)
  rest <- svr(y ~ x1 + x2 + g, d[-outliers(trimmed)$row, ], epsilon = 0.6)
  expect_true(all(standard_errors(trimmed) > 1.05 * standard_errors(rest)))
})

test_that("confint() gives t intervals in lm()'s layout", {
  d <- plane_rows(60)
  fit <- svr_trim(y ~ x1 + x2, d)
  limits <- confint(fit, level = 0.9)
  expect_identical(dimnames(limits), dimnames(confint(lm(y ~ x1 + x2, d), level = 0.9)))
  expect_equal(limits[, 2] - coef(fit), qt(0.95, nobs(fit) - 3) * standard_errors(fit))
  expect_identical(confint(fit, "x2"), confint(fit)[3, , drop = FALSE])
  expect_identical(confint(fit, -1), confint(fit)[-1, ])
})

test_that("the bootstrap repeats the trimming, and follows the seed", {
  d <- with_gross_errors(plane_rows(200), 1:15, size = 100)
  fit <- svr_trim(y ~ x1 + x2 + g, d, loss = "gaussian")
  resampled <- withr::with_seed(1, standard_errors(fit, method = "bootstrap", resamples = 150))
  # Without the trimming they would be about twenty times as large.
  expect_equal(resampled, standard_errors(fit), tolerance = 0.25)
  draw <- function(seed) withr::with_seed(seed, confint(fit, method = "bootstrap", resamples = 20))
  expect_identical(draw(2), draw(2))
  expect_false(identical(draw(2), draw(3)))
})

test_that("a level with one row has the noise's own standard error", {
  d <- plane_rows(120)
  d$g <- replace(as.character(d$g), 7, "z")
  fit <- svr(y ~ x1 + x2 + g, d)
  expected <- standard_errors(lm(y ~ x1 + x2 + g, d))[["gz"]]
  resampled <- withr::with_seed(1, standard_errors(fit, method = "bootstrap", resamples = 100))
  expect_equal(standard_errors(fit)[["gz"]], expected, tolerance = 0.3)
  expect_equal(resampled[["gz"]], expected, tolerance = 0.3)
  expect_match(summary(fit)$notes, "single row \\(7\\)")
})

test_that("constant and collinear columns have no standard errors, and spoil no others", {
  d <- transform(plane_rows(100), twice = 2 * x1 + 1, same = 5)
  fit <- svr(y ~ x2 + x1 + twice + same, d, epsilon = 0.5)
  plain <- svr(y ~ x2 + x1, d, epsilon = 0.5)
  errors <- standard_errors(fit)
  expect_named(which(is.na(errors)), c("(Intercept)", "x1", "twice", "same"))
  expect_equal(errors[["x2"]], standard_errors(plain)[["x2"]], tolerance = 1e-3)
  slope <- c(0, 0, 1, 2, 0)
  variance <- drop(slope %*% vcov(fit, complete = FALSE) %*% slope)
  expect_equal(variance, vcov(plain)[3, 3], tolerance = 1e-3)
})

test_that("standard errors that would mean nothing are withheld, with the reason", {
  d <- plane_rows(200)
  withheld <- function(fit, reason) {
    expect_warning(covariance <- vcov(fit), reason, class = "svrtrim_warning_inference")
    expect_true(all(is.na(covariance)))
  }
  withheld(svr(I(2 * x1) ~ x1 + x2, d), "fit exactly")
  withheld(svr(I(0 * x1 + 7) ~ x1, d), "fit exactly")
  withheld(svr(I(y * 1e-120) ~ I(x1 * 1e100), d), "Rescale")
  withheld(svr(y ~ x1 + x2, d[1:5, ]), "too few rows")
  withheld(svr(matrix(d$x2[1:160], 8), d$y[1:8], cost = 1), "too few rows")
  withheld(svr(y ~ x1, d, epsilon = 0.499 * diff(range(d$y)), cost = 1), "inside the tube")
  withheld(svr(as.numeric(x1 > 0.75) ~ g, d, loss = "laplace"), "tie on a corner")
  expect_no_warning(vcov(svr(as.numeric(x1 > 0.75) ~ g, d, loss = "gaussian")))
})

test_that("a small cost, a small sample and some ties give warnings", {
  d <- plane_rows(400)
  expect_warning(confint(svr(y ~ x1 + x2, d, cost = 0.01)), "small `cost`")
  expect_warning(vcov(svr(y ~ x1 + x2, d[1:9, ], loss = "huber")), "rough")
  expect_warning(vcov(svr(round(y) ~ g, d, loss = "laplace")), "move in steps")
  expect_no_warning(vcov(svr(y ~ x1 + x2, d, cost = 10)))
})

test_that("bad requests are refused", {
  fit <- svr(dist ~ speed, cars)
  curve <- svr(dist ~ speed, cars, kernel = kernel_rbf(0.5), cost = 50, epsilon = 5)
  expect_transcript(error = TRUE, {
    vcov(curve)
    confint(fit, "sped")
    confint(fit, 3)
    confint(fit, level = 95)
    confint(fit, method = "jackknife")
    confint(fit, method = "bootstrap", resamples = 5)
  })
})
