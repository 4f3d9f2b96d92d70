d <- plane_rows(120)
model <- y ~ x1 + x2 + g
fit <- svr(model, d, loss = "gaussian")
least_squares <- lm(model, d)

test_that("lm()'s covariance, given in any form, gives lm()'s tests and intervals", {
  given <- vcov(least_squares)
  for (vcov in list(given, given[5:1, 5:1], unname(given), function(fit) given, "classical")) {
    expect_equal(coef(summary(fit, vcov = vcov)), coef(summary(least_squares)), tolerance = 1e-6)
    expect_equal(confint(fit, vcov = vcov), confint(least_squares), tolerance = 1e-6)
    expect_equal(
      drop1(fit, vcov = vcov)$`F value`, drop1(least_squares, test = "F")$`F value`[-1],
      tolerance = 1e-6
    )
    expect_equal(
      predict(fit, d[1:3, ], interval = "confidence", vcov = vcov),
      predict(least_squares, d[1:3, ], interval = "confidence"), tolerance = 1e-6
    )
  }
  small <- y ~ x1
  expect_equal(
    anova(update(fit, small), fit, vcov = "iid")$F,
    anova(update(least_squares, small), least_squares)$F, tolerance = 1e-6
  )
})

test_that("sandwich's types and functions serve, and a function gets the clusters", {
  skip_if_not_installed("sandwich")
  expect_equal(vcov(fit, vcov = "HC1"), sandwich::vcovHC(least_squares, "HC1"), tolerance = 1e-6)
  id <- rep(1:30, 4)
  found <- summary(fit, vcov = sandwich::vcovCL, cluster = id)
  expect_equal(coef(found)[, 2], sqrt(diag(sandwich::vcovCL(fit, id))))
  expect_equal(found$test_df, 29)
  expect_equal(confint(fit, vcov = ~id), confint(fit, cluster = id))
})

test_that("a covariance that does not fit is refused", {
  refused <- function(call, pattern) expect_error(call, pattern, class = "svrtrim_error")
  refused(confint(fit, vcov = diag(4)), "each coefficient")
  refused(confint(fit, vcov = vcov(lm(y ~ x1 + I(x2^2) + g, d))), "each coefficient")
  refused(confint(fit, vcov = -diag(5)), "negative")
  refused(confint(fit, vcov = 1:5), "square matrix")
  refused(confint(fit, vcov = "HC9"), "HC3")
  refused(confint(fit, vcov = "iid", cluster = ~g), "independent")
  refused(confint(fit, vcov = diag(5), method = "bootstrap"), "not both")
  refused(confint(fit, vcov = function(fit) diag(5), cluster = ~g), "no argument `cluster`")
  curve <- svr(y ~ x1, d, kernel = kernel_rbf(1), cost = 1, epsilon = 0.5)
  refused(summary(curve, cluster = ~g), "do not apply")
  refused(predict(curve, se.fit = TRUE, vcov = "iid"), "linear fit")
})

test_that("precision weights count as in lm()", {
  d <- precise_rows()
  fit <- svr(model, d, weights = w, weight_type = "precision", loss = "gaussian")
  least_squares <- lm(model, d, weights = w)
  predictive <- function(fit) rstandard(fit, type = "predictive")
  for (method in list(coef, sigma, rstandard, rstudent, predictive, cooks.distance, hatvalues)) {
    expect_equal(method(fit), method(least_squares), tolerance = 1e-6)
  }
  expect_equal(vcov(fit, vcov = "classical"), vcov(least_squares), tolerance = 1e-6)
  shared <- c("residuals", "sigma", "r.squared", "adj.r.squared")
  expect_equal(summary(fit)[shared], summary(least_squares)[shared], tolerance = 1e-6)
})

test_that("under a bounded loss, precisions give nearly least squares' errors in any unit", {
  d <- precise_rows(3000)
  best <- standard_errors(lm(model, d, weights = w))
  for (loss in c("epsilon", "laplace", "huber")) {
    fit <- svr(model, d, weights = w, weight_type = "precision", loss = loss)
    ratios <- standard_errors(fit) / best
    expect_true(all(ratios > 0.9 & ratios < 1.45))
    scaled <- update(fit, weights = 1e4 * w)
    expect_equal(standard_errors(scaled), standard_errors(fit), tolerance = 0.01)
  }
})

test_that("prediction intervals follow the new rows' precisions", {
  fit <- svr(model, precise_rows(1500), weights = w, weight_type = "precision")
  new <- transform(d[c(1, 1), ], w = c(1, 16))
  limits <- predict(fit, new, interval = "prediction", weights = ~w)
  expect_equal(unname(limits[, "upr"] - limits[, "lwr"]), 2 * 1.96 / c(1, 4), tolerance = 0.1)
  expect_identical(predict(fit, new, interval = "prediction", weights = new$w), limits)
  expect_warning(predict(fit, new, interval = "prediction"), "precision 1")
  expect_error(predict(fit, new, interval = "prediction", weights = 0), "positive")
  expect_error(predict(svr(model, d), new, weights = 2), "weight_type")
})

test_that("intervals with precision weights cover", {
  covers <- vapply(1:60, function(seed) {
    fit <- svr(model, precise_rows(200, seed), weights = w, weight_type = "precision")
    limits <- suppressWarnings(confint(fit), classes = "svrtrim_warning")
    limits[, 1] < c(1, 2, -1, 1, 0) & c(1, 2, -1, 1, 0) < limits[, 2]
  }, logical(5))
  expect_within(mean(covers), 0.95, 0.04)
})

test_that("rows of zero precision change no covariance, under any loss", {
  d <- precise_rows()
  d$w[1:10] <- 0
  for (loss in c("epsilon", "huber")) {
    fit <- svr(model, d, weights = w, loss = loss, epsilon = 0.6)
    expect_equal(vcov(fit), vcov(update(fit, subset = w > 0)), tolerance = 0.01)
  }
})
