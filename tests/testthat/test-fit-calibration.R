test_that("probabilities match the truth, though trimming leaves separable rows", {
  set.seed(1)
  x <- cbind(a = stats::rnorm(4000), b = stats::rnorm(4000))
  truth <- stats::plogis(-1 + 2 * x[, "a"] - x[, "b"])
  y <- stats::runif(4000) < truth
  for (class_weights in list(NULL, "balanced")) {
    chance <- predict(svc_trim(x, y, class_weights = class_weights, rule = "misclassified"),
                      type = "prob")
    expect_lt(mean(abs(chance - truth)), 0.03)
    expect_within(mean(chance), mean(y), 0.005)
  }
})

test_that("no label is certain where a share of them is wrong", {
  set.seed(2)
  x <- stats::rnorm(3000, c(-3, 3))
  y <- xor(c(FALSE, TRUE), stats::runif(3000) < 0.1)
  expect_within(predict(svc_trim(x, y, rule = "misclassified"), c(-6, 6), type = "prob"),
                c(0.1, 0.9), 0.025)
})

test_that("on separable data probabilities rise with the decision value, short of 0 and 1", {
  for (fit in by_each_kernel_and_route(svc, climates())) {
    chance <- predict(fit, type = "prob")
    expect_false(is.unsorted(chance[order(fitted_at(fit))]))
    expect_identical(unname(chance > 0.5), climates()$y == "warm")
    expect_true(all(chance[c(12, 13)] > 0.001 & chance[c(12, 13)] < 0.999))
  }
})

test_that("weights count as repeated rows, whatever the decision's units", {
  set.seed(3)
  decision <- stats::rnorm(3000)
  positive <- stats::runif(3000) < stats::plogis(2 * decision)
  weights <- ifelse(positive, 3, 1)
  at <- c(-1, 0, 1)
  weighted <- calibrated_probability(calibrate(1e-9 * decision, positive, weights), 1e-9 * at)
  expect_within(weighted, stats::plogis(2 * at + log(3)), 0.03)
})

test_that("a class of a few rows among many is calibrated too", {
  decision <- c(-seq(1, 3, length.out = 50000), 1:8 / 4)
  calibration <- calibrate(decision, decision > 0, NULL)
  expect_within(calibrated_probability(calibration, c(-2, 1.5)), c(0, 1), 0.15)
})
