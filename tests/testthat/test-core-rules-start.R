# The robust rule's steps before the noise model, alone.

test_that("the canonical order depends on the rows' contents alone", {
  withr::local_seed(1)
  d <- data.frame(a = sample(5, 200, TRUE), b = sample(5, 200, TRUE), g = gl(4, 50))
  d$y <- sample(3, 200, TRUE)
  in_order <- function(data, formula = y ~ a + b + g) {
    data[cpp_canonical_order(table_of(formula, data)), ]
  }
  expected <- in_order(d)
  expect_false(is.unsorted(expected$y))
  expect_equal(in_order(d[sample(200), ], y ~ g + b + a), expected, ignore_attr = TRUE)
  recoded <- I(y / 3) ~ I(7 * a + 100) + b + factor(g, 4:1)
  expect_equal(in_order(d, recoded), expected, ignore_attr = TRUE)
})

test_that("the start is not moved by nearly half the rows, nor does it lose a level", {
  withr::local_seed(2)
  d <- data.frame(x = rnorm(300), g = factor(rep(1:3, c(147, 150, 3))))
  d$y <- 1 + 2 * d$x + c(0, 1, 30)[d$g] + rnorm(300, sd = 0.1)
  d$y[c(sample(297, 120), 300)] <- -50
  plane <- cpp_robust_plane(table_of(y ~ x + g, d), quiet_runtime(svr_control()))
  expect_within(plane, c(1, 2, 1, 30), 0.3)
  d$x[d$y == -50] <- 10
  fitted <- cpp_robust_plane(table_of(y ~ x, d[d$g == 1, ]), quiet_runtime(svr_control()))
  expect_within(fitted, c(1, 2), 0.1)
})

test_that("the robust distance is Mahalanobis's from the good rows, and leaves factors out", {
  withr::local_seed(3)
  x <- matrix(rnorm(3000), 1000) %*% chol(0.7 + diag(0.3, 3))
  x[1:200, ] <- x[1:200, ] + rep(c(6, -6, 0), each = 200)
  d <- data.frame(x, g = gl(2, 1, 1000), y = rnorm(1000))
  found <- outliers(svr(y ~ ., d), all = TRUE)$leverage
  good <- x[-(1:200), ]
  ratios <- found / sqrt(mahalanobis(x, colMeans(good), cov(good)))
  expect_lt(sd(ratios), 0.05)
  expect_within(mean(ratios), 0.9, 0.12)
})

test_that("the sampler spreads distinct positions evenly", {
  rows <- sample_positions(10007, 100)
  expect_lte(max(abs(rows - (1:100 - 0.5) * 100.07)), 51.1)
  expect_false(is.unsorted(rows, strictly = TRUE))
  expect_identical(sample_positions(5, 100), 1:5)
})

test_that("a fifth to nearly half of codes, of any size, leave the scaling and the fit alone", {
  withr::local_seed(4)
  x <- rnorm(1000)
  y <- 1 + 2 * x + rnorm(1000)
  for (code in c(-999, 1e9, 9.97e36)) {
    for (count in c(200, 450)) {
      coded <- seq_len(count)
      fit <- svr(x, replace(y, coded, code), cost = 1, epsilon = 0.5)
      expect_within(coef(fit)[[2]], 2, 0.5)
      expect_within(svr(replace(x, coded, code), y)$predictor$spread, 1, 0.15)
      in_response <- quiet_trim(x, replace(y, coded, code))
      for (fit in list(in_response, quiet_trim(replace(x, coded, code), y))) {
        expect_true(all(coded %in% fit$removed))
        expect_within(unname(coef(fit)), c(1, 2), 0.2)
      }
    }
  }
})
