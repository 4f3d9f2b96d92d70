test_that("a regression prints its settings, its coefficients and what it left out", {
  d <- ramp()
  d$y[c(5, 18)] <- c(30, -40)
  d$x[2] <- NA
  expect_transcript({
    print(svr(y ~ x, d, cost = 10, epsilon = 0.05), digits = 3)
    print(svr(y ~ 0, d, weights = 0 + (1:24 > 3), loss = "gaussian", cost = 1))
    print(svr_trim(y ~ x, d, cost = 10, epsilon = 0.05), digits = 3)
    print(svr_trim(y ~ x, ramp(), loss = "huber", cost = 10, epsilon = 0.05), digits = 3)
    print(svr_trim(y ~ x, d, rule = rule_thesis(k = 2), cost = 10, epsilon = 0.05), digits = 3)
    svr(y ~ x, d, kernel = kernel_rbf(0.5), loss = "gaussian", cost = 10)
    svr(y ~ x, d, kernel = kernel_rbf(2, rank = 5), loss = "gaussian", cost = 10)
  })
})

test_that("a classifier prints its influence and where that came from", {
  d <- climates()
  d$y[3] <- "warm"
  expect_transcript({
    print(svc(y ~ x, climates(), subset = x != 1, scale = FALSE), digits = 3)
    print(svc_trim(y ~ x, d, kernel = kernel_polynomial(1), influence = 1 / 4.5,
                   rule = "misclassified"), digits = 3)
  })
})

test_that("tuning and tubes print their results", {
  d <- ramp()
  expect_transcript({
    print(svr_tune(y ~ x, d, loss = "gaussian", cost = c(0.1, 1, 100), folds = 24), digits = 2)
    print(max_epsilon(svr(y ~ x, d, cost = 10, epsilon = 0.05)), digits = 3)
    print(max_epsilon(svr(y ~ x, d), "narrowest"), digits = 3)
  })
})

test_that("options print what they hold", {
  expect_transcript({
    kernel_rbf()
    kernel_rbf(0.25, rank = 100)
    kernel_polynomial(2, rank = Inf)
    rule_robust(0.01)
    rule_thesis(3, "distance", passes = Inf)
    svr_control(tolerance = 1e-4, progress = FALSE)
  })
})

test_that("a call that holds the data is cut short", {
  expect_lt(length(utils::capture.output(do.call(svr, list(y ~ x, ramp(500))))), 20)
})
