test_that("predictions have predict.lm()'s shapes", {
  d <- plane_rows(60)
  d$x1[2] <- NA
  ours <- svr(y ~ x1 + x2 + g, d, loss = "gaussian", na.action = na.exclude)
  theirs <- lm(y ~ x1 + x2 + g, d, na.action = na.exclude)
  shape <- function(value) if (is.list(value)) lapply(value, shape) else attributes(is.na(value))
  for (rows in list(1:4, 1)) for (interval in c("none", "confidence", "prediction")) {
    ask <- function(fit) predict(fit, d[rows, ], interval = interval, se.fit = length(rows) > 1)
    expect_identical(shape(ask(ours)), shape(ask(theirs)))
  }
  padding <- function(fit) is.na(predict(fit, interval = "confidence"))
  expect_identical(padding(ours), padding(theirs))
  expect_equal(predict(ours, interval = "prediction"), predict(ours, d, interval = "prediction"))
  expect_named(predict(ours, d[1:3, ], na.action = na.omit), c("1", "3"))
  expect_identical(dim(predict(ours, d[0, ], interval = "prediction")), c(0L, 3L))
  by_term <- function(fit) predict(fit, d[3:6, ], type = "terms")
  expect_equal(by_term(ours), by_term(theirs), tolerance = 1e-6)
})

test_that("a linear fit's standard errors and confidence intervals follow from vcov()", {
  d <- with_gross_errors(plane_rows(100), 1:4)
  fit <- svr_trim(y ~ x1 * g + offset(-x2), d)
  x <- model.matrix(fit)
  found <- predict(fit, d, se.fit = TRUE, interval = "confidence", level = 0.8)
  expect_equal(found$se.fit, sqrt(rowSums(x %*% vcov(fit) * x)))
  expect_equal(found$fit[, "upr"], fitted(fit) + qt(0.9, df.residual(fit)) * found$se.fit)
  expect_equal(found$residual.scale, sigma(fit))
  terms <- predict(fit, type = "terms", terms = "x1", se.fit = TRUE)
  expect_equal(abs(terms$fit / terms$se.fit)[1], abs(coef(summary(fit))["x1", 3]))
})

test_that("a row that breaks a collinearity has no standard error", {
  d <- transform(plane_rows(80), twice = 2 * x1, same = 1)
  fit <- svr(y ~ x1 + twice + same, d, epsilon = 0.5)
  new <- data.frame(x1 = 0.5, twice = c(1, 3, 1), same = c(1, 1, 2))
  expect_warning(errors <- predict(fit, new, se.fit = TRUE)$se.fit, "row 2 and 3")
  expected <- predict(svr(y ~ x1, d, epsilon = 0.5), new, se.fit = TRUE)$se.fit
  expect_equal(errors, replace(expected, 2:3, NA), tolerance = 1e-3)
})

test_that("prediction intervals follow a fan, and are not widened by removed rows", {
  spread <- function(x1) 0.2 + 2 * x1
  fit <- svr_trim(y ~ x1 + x2 + g, with_gross_errors(plane_rows(4000, spread = spread), 1:400))
  new <- plane_rows(10000, seed = 2, spread = spread)
  limits <- predict(fit, new, interval = "prediction")
  for (rows in split(seq_len(nrow(new)), cut(new$x1, 3))) {
    expect_equal(share_inside(limits[rows, ], new$y[rows]), 0.95, tolerance = 0.025)
  }
})

test_that("prediction intervals leave the right share on each side of skewed and heavy noise", {
  for (noise in c(rexp, function(n) rt(n, 3))) {
    fit <- svr_trim(y ~ x1 + x2 + g, plane_rows(4000, noise = noise))
    new <- plane_rows(20000, seed = 2, noise = noise)
    limits <- predict(fit, new, interval = "prediction", level = 0.9)
    expect_lt(max(abs(c(mean(new$y < limits[, 2]), mean(new$y > limits[, 3])) - 0.05)), 0.015)
  }
})

test_that("prediction intervals widen with the level, even beyond the data", {
  fit <- svr(y ~ x1 + x2 + g, plane_rows(300, noise = rexp))
  uppers <- vapply(c(0.5, 0.9, 0.99, 0.999, 0.9999), function(level) {
    predict(fit, plane_rows(1), interval = "prediction", level = level)[, "upr"]
  }, 0)
  expect_true(all(diff(uppers) > 0))
})

test_that("a kernel fit's standard errors match its variation between samples", {
  new <- data.frame(x = c(0.2, 0.5, 0.8))
  fit_to <- function(seed) {
    svr(y ~ x, wave_rows(200, seed), kernel = kernel_rbf(1), cost = 5, epsilon = 0.2)
  }
  fits <- lapply(1:80, fit_to)
  actual <- apply(vapply(fits, predict, numeric(3), new), 1, sd)
  claimed <- vapply(fits[1:8], function(fit) predict(fit, new, se.fit = TRUE)$se.fit, numeric(3))
  expect_equal(rowMeans(claimed), actual, tolerance = 0.25)
})

test_that("a kernel fit's prediction intervals hold when it overfits, and are repeatable", {
  fit <- svr(y ~ x, wave_rows(300), kernel = kernel_rbf(400), cost = 5, epsilon = 0.05)
  new <- wave_rows(4000, seed = 2)
  withr::local_seed(1)
  seed <- .Random.seed
  limits <- predict(fit, new, interval = "prediction")
  expect_equal(share_inside(limits, new$y), 0.95, tolerance = 0.035)
  expect_identical(predict(fit, new, interval = "prediction"), limits)
  expect_identical(.Random.seed, seed)
})

test_that("every group of rows is left out of some halves, and the halves are balanced", {
  for (rows in c(8, 20, 100, 3000)) {
    inside <- balanced_halves(rep(1, rows))$inside
    expect_lte(max(abs(rowMeans(inside) - 0.5)), 1 / sqrt(ncol(inside)))
    expect_equal(crossprod(2 * inside - 1), diag(nrow(inside), ncol(inside)))
  }
})

test_that("bad requests are refused", {
  fit <- svr(dist ~ speed, cars)
  curve <- svr(dist ~ speed, cars[1:6, ], kernel = kernel_rbf(0.5), cost = 50, epsilon = 5)
  expect_transcript(error = TRUE, {
    predict(fit, interval = "tolerance")
    predict(fit, interval = "confidence", level = 95)
    predict(fit, se_fit = TRUE)
    predict(fit, terms = "speed")
    predict(curve, type = "terms")
    predict(curve, se.fit = TRUE)
  })
})
