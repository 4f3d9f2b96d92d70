# The core's passes that stand in for plain R, each against that R.

test_that("moments, twin densities and far positions are those of their formulas", {
  x <- 1e6 + 3 * sin(1:2500)
  weights <- (1:2500 %% 7) / 2
  found <- cpp_moments(x, weights)
  centre <- weighted.mean(x, weights)
  expect_equal(unlist(found, use.names = FALSE),
               c(sum(weights), centre, weighted.mean((x - centre)^2, weights)))
  x <- x - 1e6
  for (sd in list(0.3, weights + 0.1)) {
    expect_equal(cpp_twin_density(x, 0.7, sd), dnorm(x, 0.7, sd) + dnorm(x, -0.7, sd))
    expect_equal(cpp_twin_density(0, 0.7, sd), 2 * dnorm(0.7, 0, sd))
    expect_identical(cpp_beyond(replace(x, 2, NA), sd, 2), setdiff(which(abs(x) > 2 * sd), 2L))
  }
  expect_identical(mid_ranks(round(x)), rank(round(x)))
})

test_that("a profile holds the middles of equal slices of the finite values", {
  expect_identical(cpp_number_profile(c(3, NA, 1, Inf), 100), list(rows = 2L, quantiles = c(1, 3)))
  expect_identical(cpp_number_profile(NA_real_, 100), list())
  for (count in c(101, 200, 999)) {
    x <- sin(seq_len(count))
    expect_identical(cpp_number_profile(x, 100)$quantiles, sort(x)[ceiling(count * 0.5:100 / 100)])
  }
})

test_that("normal scores follow Johnson's transform, at any size", {
  values <- c(-1e200, -40, -0.3, 0, 2, 1e6, 1e200, NA)
  for (knee in list(NULL, 0.5)) {
    m <- list(knee = knee, centre = 1, spread = 2, mean = 0.1, sd = 0.8)
    score <- function(v) (asinh(((if (is.null(knee)) v else asinh(v / knee)) - 1) / 2) - 0.1) / 0.8
    found <- cpp_normal_scores(m, values)
    expect_equal(found$score, score(values))
    expect_equal(cpp_score_values(m, found$score)[2:6], values[2:6])
    slopes <- (score(values + 1e-5) - score(values - 1e-5)) / 2e-5
    expect_equal(found$slope[2:5], slopes[2:5], tolerance = 1e-6)
  }
})

test_that("a slip has its prior rate alone, and gains from rows with the same one", {
  chance_of_slip <- function(rows, variant) {
    found <- Map(
      c, hypotheses(rows, 0, "none", 1, 0 * rows),
      hypotheses(rows, 1, "sign", 1, log(500) + 0 * rows, variant)
    )
    found <- with_posterior(found, 1000, svr_control())
    found$chance[found$cause == "sign"]
  }
  rate <- explain_priors$error_rate * explain_priors$shares[["sign"]]
  alone <- 500 * rate / (1 + 500 * rate)
  expect_equal(chance_of_slip(1, 0), alone)
  expect_equal(chance_of_slip(1:30, as.double(1:30)), rep(alone, 30))
  shared <- chance_of_slip(1:30, 0)
  odds <- 500 * (rate + (29 * shared - explain_priors$coincidences) / 1000)
  expect_equal(shared, odds / (1 + odds), tolerance = 1e-5)
})
