test_that("under the squared loss the summary's figures are lm()'s", {
  d <- plane_rows(100)
  shared <- c("sigma", "r.squared", "adj.r.squared", "df", "residuals")
  for (formula in c(y ~ x1 + x2 + g, y ~ 0 + x1 + x2, y ~ 1)) {
    ours <- summary(svr(formula, d, loss = "gaussian"))
    theirs <- summary(lm(formula, d))
    expect_equal(ours[shared], unclass(theirs)[shared], tolerance = 1e-6)
    expect_identical(dimnames(coef(ours)), dimnames(coef(theirs)))
    expect_equal(ours$fstatistic[-1], theirs$fstatistic[-1])
  }
})

test_that("the table and the F statistic follow from vcov()", {
  fit <- svr_trim(y ~ x1 + x2, with_gross_errors(plane_rows(80), 3))
  found <- summary(fit, correlation = TRUE)
  expect_equal(coef(found)[, 2], standard_errors(fit))
  expect_equal(coef(found)[, 4], 2 * pt(-abs(coef(fit) / standard_errors(fit)), df.residual(fit)))
  slopes <- coef(fit)[-1]
  expect_equal(found$fstatistic[["value"]], drop(slopes %*% solve(vcov(fit)[-1, -1], slopes)) / 2)
  expect_equal(found$correlation, cov2cor(vcov(fit)))
  expect_false("3" %in% names(found$residuals))
  expect_true(3 %in% found$removed)
})

test_that("gross errors spoil neither the scale nor R-squared, even when they are kept", {
  d <- plane_rows(300)
  clean <- summary(svr(y ~ x1 + x2 + g, d))
  dirty <- summary(svr(y ~ x1 + x2 + g, with_gross_errors(d, 1:9, size = 1000)))
  expect_equal(dirty[c("sigma", "r.squared")], clean[c("sigma", "r.squared")], tolerance = 0.05)
  expect_identical(dirty$gross, 9L)
})

test_that("a kernel fit's summary has the noise's scale and few degrees of freedom", {
  d <- wave_rows(300)
  for (loss in c("epsilon", "gaussian")) {
    found <- summary(svr(y ~ x, d, kernel = kernel_rbf(1), cost = 10, loss = loss))
    expect_equal(found$sigma, 0.3, tolerance = 0.1)
    expect_true(found$df[1] >= 3 && found$df[1] <= 20)
    expect_identical(dim(coef(found)), c(0L, 4L))
  }
})

test_that("summaries print", {
  d <- with_gross_errors(plane_rows(90, noise = function(n) runif(n, -1, 1)), c(4, 40))
  d$x2[7] <- NA
  clean <- d[-c(4, 7, 40), ]
  curve <- wave_rows(80)
  aliased <- y ~ x1 + I(2 * x1) + x2 + I(0 * x2)
  expect_transcript({
    print(summary(svr_trim(y ~ x1 + x2 + g, d, cost = 1000, epsilon = 0.4)), digits = 3)
    print(summary(svr(aliased, d, cost = 1000, epsilon = 0.4)), digits = 3)
    print(summary(svr(y ~ x1 + x2, clean, cost = 0.02, epsilon = 0.4)), digits = 3)
    print(summary(svr(y ~ x1 + x2, clean[1:5, ], cost = 1000, epsilon = 0.1)), digits = 3)
    print(summary(svr(y ~ x, curve, kernel = kernel_rbf(1), cost = 5, epsilon = 0.2)), digits = 2)
  })
})
