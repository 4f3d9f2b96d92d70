test_that("under the squared loss the diagnostics are lm()'s, padded for na.exclude", {
  d <- plane_rows(80)
  d$x1[c(3, 50)] <- NA
  ours <- svr(y ~ x1 + x2 + g, d, loss = "gaussian", na.action = na.exclude)
  theirs <- lm(y ~ x1 + x2 + g, d, na.action = na.exclude)
  partial <- function(fit) residuals(fit, type = "partial")[, ]
  for (accessor in c(sigma, df.residual, deviance, rstandard, rstudent, cooks.distance, weights,
                     variable.names, residuals, partial)) {
    expect_equal(accessor(ours), accessor(theirs), tolerance = 1e-6)
  }
  expect_equal(hatvalues(ours), replace(hatvalues(theirs), c(3, 50), NA))
})

test_that("weights enter the leverage and Pearson residuals as in lm()", {
  d <- plane_rows(60)
  ours <- svr(y ~ x1 + g, d, weights = 1 + x1, loss = "gaussian")
  theirs <- lm(y ~ x1 + g, d, weights = 1 + x1)
  for (accessor in c(hatvalues, weights, deviance, function(fit) residuals(fit, "pearson"))) {
    expect_equal(accessor(ours), accessor(theirs), tolerance = 1e-6)
  }
  expect_equal(sigma(ours), sigma(theirs), tolerance = 1e-6)
  sampled <- update(ours, weight_type = "sampling")
  expect_equal(sigma(sampled), sigma(theirs) / sqrt(mean(1 + d$x1)), tolerance = 1e-6)
})

test_that("a removed row keeps its place, and is judged as a new row would be", {
  d <- with_gross_errors(plane_rows(60, noise = function(n) runif(n, -1, 1)), 5)
  fit <- svr_trim(y ~ x1 + x2 + g, d, loss = "gaussian")
  expect_equal(rstudent(fit)[5], rstudent(lm(y ~ x1 + x2 + g, d))[5], tolerance = 1e-6)
  expect_equal(hatvalues(fit)[-5], hatvalues(lm(y ~ x1 + x2 + g, d[-5, ])))
  expect_equal(unname(weights(fit, "final")), replace(rep(1, 60), 5, 0))
  expect_identical(case.names(fit), as.character(1:60)[-5])
  expect_length(case.names(fit, full = TRUE), 60)
  expect_equal(fit$df.residual, 54)
  expect_named(which.max(cooks.distance(fit)), "5")
})

test_that("an exact fit has no standardised residuals to speak of", {
  expect_true(all(rstandard(svr(I(3 * x1 - x2) ~ x1 + x2, plane_rows(30))) == 0))
})

test_that("what a fit does not have is a classed error", {
  fit <- svr(dist ~ speed, cars)
  curve <- svr(dist ~ speed, cars, kernel = kernel_rbf(0.5), cost = 50, epsilon = 5)
  for (accessor in c(logLik, AIC, BIC, extractAIC)) {
    expect_error(accessor(fit), class = "svrtrim_error_unsupported")
  }
  expect_equal(rstandard(curve), residuals(curve) / sigma(curve))
  expect_transcript(error = TRUE, {
    AIC(fit)
    hatvalues(curve)
    residuals(fit, type = "studentised")
  })
})
