expect_same_errors <- function(dummies, absorbed, ...) {
  slopes <- names(coef(absorbed))
  expect_equal(confint(dummies, slopes, ...), confint(absorbed, ...), tolerance = 0.01)
  errors <- standard_errors(dummies, ...)[slopes]
  expect_equal(errors, standard_errors(absorbed, ...), tolerance = 0.02)
}

test_that("dummies and absorbed effects give one standard error, under every loss", {
  for (years in 2:5) {
    d <- panel_rows(40, years, seed = years)
    loss <- c("epsilon", "huber", "laplace", "gaussian")[years - 1]
    dummies <- svr(y ~ x + z + g, d, loss = loss)
    absorbed <- svr(y ~ x + z | g, d, loss = loss)
    expect_same_errors(dummies, absorbed)
    expect_same_errors(dummies, absorbed, cluster = ~firm)
    expect_same_errors(dummies, absorbed, cluster = ~ I(firm %% 11))
  }
})

test_that("they do so however the dummies are made", {
  d <- with_gross_errors(transform(panel_rows(30, 5), h = factor(year), arm = gl(2, 1, 150)), 7)
  fit <- function(formula) svr(formula, d, weights = w, epsilon = 0.6)
  absorbed <- fit(y ~ x + z | g)
  for (formula in c(y ~ x + z + ordered(g), y ~ 0 + g + x + z, y ~ x + paste(g) + z)) {
    expect_same_errors(fit(formula), absorbed)
  }
  columns <- model.matrix(~ x + z + g, d)[, -1]
  expect_same_errors(svr(columns, d$y, weights = d$w, epsilon = 0.6), absorbed)
  expect_same_errors(svr(as.data.frame(columns), d$y, weights = d$w, epsilon = 0.6), absorbed)
  expect_same_errors(fit(y ~ arm + g), fit(y ~ arm | g))
  expect_same_errors(fit(y ~ x + h + g), fit(y ~ x + h | g))
  expect_same_errors(fit(y ~ x + h + g), fit(y ~ x | h + g))
  expect_same_errors(fit(y ~ x + g | h), fit(y ~ x | h + g))
})

test_that("singleton levels change no slope's standard error", {
  d <- panel_rows(20, 4)
  alone <- transform(panel_rows(90, 1, seed = 2), g = factor(firm + 20))
  expected <- standard_errors(svr(y ~ x + z + g, d, epsilon = 0.6))[2:3]
  for (formula in c(y ~ x + z + g, y ~ x + z | g)) {
    fit <- svr(formula, rbind(d, alone), epsilon = 0.6)
    expect_equal(standard_errors(fit)[c("x", "z")], expected, tolerance = 0.15)
    expect_within(svr(formula, rbind(d, alone))$epsilon, 0.6, 0.25)
  }
})

test_that("the dummies' own errors are near those of least squares", {
  for (years in c(2, 4)) {
    d <- panel_rows(100, years)
    ratios <- standard_errors(svr(y ~ x + z + g + factor(year), d)) /
      standard_errors(lm(y ~ x + z + g + factor(year), d))
    expect_within(median(ratios), 1.25, 0.25)
  }
})

test_that("powers of calendar years give the fit and the errors of years from 1", {
  d <- transform(panel_rows(25, 6), t = year - 2000)
  d$y <- d$y + sin(d$firm) * d$t^2 / 4 + d$t^3 / 20
  for (formula in c(y ~ x + g * (t + I(t^2)), y ~ x + t + t^2 + t^3 | g)) {
    for (loss in c("gaussian", "epsilon")) {
      near <- svr(formula, d, loss = loss)
      expect_no_warning(far <- svr(formula, transform(d, t = year), loss = loss))
      expect_true(far$nearly_collinear)
      expect_equal(df.residual(far), df.residual(near))
      expect_equal(coef(summary(far))["x", 1:2], coef(summary(near))["x", 1:2], tolerance = 0.03)
      expect_equal(predict(far, transform(d, t = year)), fitted(far), tolerance = 1e-6)
      if (loss == "gaussian") expect_equal(fitted(far), fitted(near), tolerance = 1e-5)
    }
  }
})
