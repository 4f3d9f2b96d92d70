test_that("the thesis's rule is its definition, by either measure and in repeated passes", {
  set.seed(10)
  d <- thesis_data()
  fit_with <- function(fitter, data, ...) {
    fitter(y ~ x1 + x2 + x3 + x4, data, cost = 100, epsilon = 0.5, scale = FALSE, ...)
  }
  by_definition <- function(data, inset) {
    fit <- fit_with(svr, data)
    size <- abs(residuals(fit))[fit$support]
    fit$support[size - inset >= 4 * sd(pmax(size - 0.5, 0))]
  }
  removed <- function(data, ...) fit_with(svr_trim, data, rule = rule_thesis(...))$removed
  expect_equal(removed(d), which(d$planted))
  clean <- d[!d$planted, ]
  expect_equal(removed(clean), by_definition(clean, 0.5))
  expect_equal(removed(clean, measure = "distance"), by_definition(clean, 0))
  second <- which(!d$planted)[by_definition(clean, 0)]
  expect_gt(length(second), 0)
  expect_setequal(removed(d, measure = "distance", passes = 2), c(which(d$planted), second))
})

test_that("the thesis's settings find Knock Hill", {
  skip_if_not_installed("MASS")
  fit <- svr_trim(time ~ dist + climb, MASS::hills, rule = "thesis", cost = 100, epsilon = 0.5,
                  scale = FALSE)
  expect_identical(outliers(fit)$name, "Knock Hill")
})

test_that("precisions put the slacks on one scale", {
  withr::local_seed(11)
  d <- data.frame(x = runif(300), w = rep(c(1, 400), 150))
  d$y <- d$x + (runif(300, -1, 1) + 8 * (1:300 == 2)) / sqrt(d$w)
  fit <- svr_trim(y ~ x, d, weights = w, weight_type = "precision", rule = "thesis", epsilon = 0)
  expect_identical(fit$removed, 2L)
})
