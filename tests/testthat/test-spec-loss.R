ratings <- function(seed, n = 200) {
  withr::with_seed(seed, {
    arm <- rep(0:1, n / 2)
    data.frame(arm, y = pmin(pmax(round(3 + 0.4 * arm + rnorm(n, 0, 0.8)), 1), 5))
  })
}

test_that("ratings and counts get a smooth loss, in any units, and the fit says so", {
  d <- ratings(1)
  d$count <- withr::with_seed(1, rpois(200, 2 + d$arm))
  for (model in c(y ~ arm, I(y / 10 + 0.03) ~ arm, count ~ arm, I(y > 3) ~ arm)) {
    fit <- svr_trim(model, d)
    expect_identical(fit$loss, "huber")
    expect_equal(coef(fit)[[2]], coef(lm(model, d))[[2]], tolerance = 0.15)
    expect_output(print(fit), "response is coarse")
    expect_output(print(summary(fit)), "response is coarse")
  }
})

test_that("counts are coarse even when large effects spread them out", {
  d <- data.frame(g = gl(12, 60))
  d$y <- withr::with_seed(1, rpois(720, 3)) + 40 * as.integer(d$g)
  expect_identical(svr(y ~ g, d)$loss, "huber")
})

test_that("a named loss or epsilon is obeyed, and a fine response keeps the tube", {
  d <- ratings(1)
  expect_identical(svr(y ~ arm, d, loss = "epsilon")$loss, "epsilon")
  expect_equal(svr(y ~ arm, d, epsilon = 0.3)[c("loss", "epsilon")],
               list(loss = "epsilon", epsilon = 0.3))
  expect_length(describe_loss(svr(y ~ arm, d, loss = "huber")), 0)
  fine <- plane_rows(300)
  for (model in c(y ~ x1, round(y, 2) ~ x1, pmax(y, 2) ~ x1)) {
    expect_identical(svr(model, fine)$loss, "epsilon")
  }
})

test_that("a gross error does not carry off a coarse fit", {
  d <- ratings(2)
  expect_within(coef(svr(y ~ arm, with_gross_errors(d, 1, 999))), coef(svr(y ~ arm, d)), 0.05)
})

test_that("intervals on ratings cover the difference of the means", {
  mean_rating <- function(centre) 1 + sum(pnorm(1:4 + 0.5, centre, 0.8, lower.tail = FALSE))
  truth <- mean_rating(3.4) - mean_rating(3)
  limits <- vapply(1:100, function(seed) confint(svr(y ~ arm, ratings(seed)))[2, ], numeric(2))
  expect_gt(mean(limits[1, ] < truth & truth < limits[2, ]), 0.89)
  expect_gt(mean(limits[1, ] > 0), 0.75)
})

test_that("spread-out counts do not hold a coefficient at zero", {
  for (seed in 1:15) {
    d <- withr::with_seed(seed, data.frame(
      g = gl(3, 50), h = gl(2, 1, 150), x = rnorm(150), y = rnbinom(150, size = 1, mu = 25),
      some = rbinom(150, 1, 0.35)
    ))
    for (model in c(y ~ g + h, y ~ h + x, I(some * y) ~ g + x)) {
      expect_gt(min(abs(coef(svr(model, d)))), 1e-6)
    }
  }
})

test_that("an exact fit keeps a slope of zero", {
  d <- expand.grid(x = 1:10, z = 1:6)
  d$y <- 2 * d$x + 30 * (seq_len(60) %% 7 == 0)
  expect_within(coef(svr(y ~ x + z, d)), c(0, 2, 0), 1e-6)
})
