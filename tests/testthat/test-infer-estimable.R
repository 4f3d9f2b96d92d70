test_that("the fit and its standard errors agree with lm() on the rank", {
  d <- plane_rows(300)
  d$start <- 1e3 * d$x2
  d$end <- d$start + d$x1
  d$year <- 2000 + seq_len(300) %% 21
  models <- c(
    y ~ start + end + I(end - start), y ~ x1 + I(2 * x1) + g, y ~ g + I(g == "b") + I(0 * x1),
    y ~ year + I(year^2)
  )
  for (model in models) {
    for (rows in list(1:300, 1:100, 51:222, 200:300)) {
      expect_no_warning(fit <- svr(model, d[rows, ], loss = "gaussian"))
      least_squares <- lm(model, d[rows, ])
      expect_equal(df.residual(fit), df.residual(least_squares))
      expect_equal(hatvalues(fit), hatvalues(least_squares), tolerance = 1e-6)
    }
  }
})

test_that("shifting a predictor changes no other term's estimate, error or test", {
  d <- transform(plane_rows(300), t = seq_len(300) %% 31 - 15)
  for (loss in c("gaussian", "epsilon", "huber")) {
    results <- lapply(c(0, 2005), function(shift) {
      d$t <- d$t + shift
      fit <- svr(y ~ x1 + g + t + I(t^2) + I(t^3), d, loss = loss)
      c(coef(summary(fit))[c(2:4, 7), 1:2], as.matrix(anova(fit)[c(1, 2, 5), 1:2]))
    })
    expect_equal(results[[2]] / results[[1]], rep(1, 14), tolerance = 1e-3)
  }
})

test_that("nearly collinear columns get the least-squares fit or a warning", {
  d <- data.frame(x = seq(-8.8, -3.1, length.out = 82))
  d$y <- plogis(4.5 * (d$x + 6.7)) + ripple(82) / 100
  warned <- vapply(2:14, function(degree) {
    powers <- y ~ poly(x, degree, raw = TRUE)
    fit <- tryCatch(svr(powers, d, loss = "gaussian"), svrtrim_warning_data = function(w) NULL)
    if (!is.null(fit)) expect_within(deviance(fit) / deviance(lm(y ~ poly(x, degree), d)), 1, 1e-4)
    is.null(fit)
  }, NA)
  expect_false(any(warned[1:4]))
  expect_true(warned[13])
  # A time's square holds its curve only in its last digits.
  expect_warning(svr(y ~ I(1.7e9 + x) + I((1.7e9 + x)^2), d), "nearly collinear")
})

test_that("predict() warns of the rows that the data do not determine, and of no others", {
  fit <- svr(breaks ~ wool * tension, empty_cell(), loss = "gaussian")
  cells <- unique(warpbreaks[c("wool", "tension")])
  expected <- suppressWarnings(predict(lm(breaks ~ wool * tension, empty_cell()), cells[1:5, ]))
  expect_equal(expect_no_warning(predict(fit, cells[1:5, ])), expected, tolerance = 1e-6)
  expect_warning(found <- predict(fit, cells, se.fit = TRUE), "row 46 ", class = "svrtrim_warning")
  expect_equal(unname(is.na(found$se.fit)), 1:6 == 6)
  blanked <- predict(fit, cells, interval = "confidence", rankdeficient = "NA")
  expect_equal(unname(rowSums(is.na(blanked))), 3 * (1:6 == 6))
  fit <- svr(mpg ~ wt + kg, collinear_cars())
  fit[c("model", "fitted.values", "residuals")] <- NULL
  expect_warning(predict(fit, data.frame(wt = 3, kg = c(3 * 453.6, 1000))), "row 2 ")
})

test_that("rows inside the tube are not support vectors, even where the optimum is flat", {
  for (seed in 1:5) {
    d <- clustered_rows(18, 10, seed)
    fit <- svr(y ~ x2 + factor(id), d)
    expect_true(all(abs(residuals(fit))[fit$support] > 0.999 * fit$epsilon))
    expect_true(all(which(abs(residuals(fit)) > 1.001 * fit$epsilon) %in% fit$support))
  }
})
