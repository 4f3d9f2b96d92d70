# Each part of the noise model, alone.

test_that("an estimated scale gives Student's p-values, and doubt widens them", {
  scores <- c(0.05, 0.5, -1, 2, -3, 5, 12, -60)
  for (df in c(2, 5, 30, 400)) {
    exact <- 2 * pt(-abs(scores), df)
    shown <- exact > 1e-12
    expect_within(log(cpp_normal_p_values(scores, df, 0) / exact)[shown], numeric(sum(shown)), 0.12)
  }
  blurred <- vapply(scores[3:6], function(z) {
    integrate(function(u) 2 * pnorm(-abs(z) * exp(0.3 * u)) * dnorm(u), -8, 8)$value
  }, 0)
  expect_within(log(cpp_normal_p_values(scores[3:6], 1e6, 0.09) / blurred), numeric(4), 0.05)
})

test_that("the cut-off is Benjamini and Hochberg's", {
  withr::local_seed(1)
  for (share in c(0, 0.02, 0.5)) {
    p <- runif(300)^ifelse(runif(300) < share, 12, 1)
    expect_identical(p <= cpp_false_discovery_cutoff(p, 0.1), p.adjust(p, "BH") <= 0.1)
  }
})

test_that("a whole-number weight counts in a quantile as a repeated value does", {
  withr::local_seed(2)
  for (trial in 1:20) {
    values <- rnorm(15)
    weights <- sample(0:4, 15, replace = TRUE)
    share <- sample(c(0.25, 0.5, 0.9), 1)
    expected <- quantile(rep(values, weights), share, type = 2, names = FALSE)
    expect_equal(cpp_weighted_quantile(values, weights, share), expected)
  }
})

test_that("quantiles are R's in any order of the values, with ties and without weights", {
  withr::local_seed(3)
  orders <- list(rnorm(1000), 1:1000, 1000:1, c(1:500, 500:1), rpois(1000, 1), numeric(1000), 7)
  for (values in lapply(orders, as.double)) {
    shares <- c(0, 0.1234, 0.5, 0.75, 1)
    found <- vapply(shares, function(share) cpp_weighted_quantile(values, NULL, share), 0)
    expect_equal(found, quantile(values, shares, type = 2, names = FALSE))
  }
})

test_that("the spread is that of normal noise, whatever a crowd of errors does", {
  withr::local_seed(3)
  y <- rnorm(4000, sd = 3)
  expect_within(noise_about(y)$scales, rep(3, 4000), 0.15)
  expect_within(noise_about(y + 60 * (1:4000 <= 1000))$scales, rep(3, 4000), 0.15)
})

test_that("the spread follows several things at once, and ignores idle ones", {
  withr::local_seed(4)
  x <- data.frame(a = rnorm(4000), idle = runif(4000), g = gl(4, 1000))
  truth <- exp(x$a / 2) * c(1, 4, 0.5, 2)[x$g]
  noise <- noise_about(truth * rnorm(4000), x = x)
  expect_lt(sd(log(noise$scales / truth)), 0.08)
  expect_lt(abs(mean(log(noise$scales / truth))), 0.05)
  expect_setequal(followed_covariates(noise), c(2, 4))
})

test_that("each tail reaches about as far as the noise's own", {
  withr::local_seed(5)
  expect_within(noise_about(rnorm(3000))$tail_reach, c(1, 1), 0.08)
  for (case in list(list(rt(3000, 4), qt(c(5e-4, 0.9995), 4)), list(rexp(3000) - 1, c(NA, 6.6)))) {
    noise <- noise_about(case[[1]])
    ends <- noise$tail_reach * qnorm(0.9995) * noise$scale
    expect_lt(max(abs(log(ends / abs(case[[2]]))), na.rm = TRUE), 0.3)
  }
  expect_lt(noise$tail_reach[1], 1.3)
})

test_that("the step of rounded readings is found, with strays, and in any units", {
  withr::local_seed(6)
  step_of <- function(y) with(noise_about(y), step * response[2])
  y <- rnorm(500, 20, 3)
  expect_equal(step_of(round(y, 1)), 0.1)
  expect_equal(step_of(32 + 1.8 * round(y)), 1.8)
  expect_equal(step_of(replace(round(y), 1:3, 20.137)), 1)
  expect_equal(step_of(c(0.11, 0.21, 0.32, 0.42, 0.53, 0.64, 0.74, 0.85)), 0.01)
  expect_lt(step_of(y), 1e-3)
})

test_that("a floor is an atom, and a code or a common count is not", {
  withr::local_seed(7)
  atoms_of <- function(y) with(quiet_trim(y ~ 1)$detector, response[1] + response[2] * atoms)
  y <- rnorm(500)
  expect_equal(atoms_of(pmin(pmax(y, -0.5), 1)), c(-0.5, 1))
  expect_equal(atoms_of(replace(pmax(y, 0), 1:100, -999)), 0)
  expect_length(atoms_of(rpois(500, 1)), 0)
})
