# Crossed factors whose levels fall at random, so that some are small. `moved` marks gross errors.
crossed_rows <- function(rows, first, second, errors = 0, seed = 1) {
  withr::with_seed(seed, {
    d <- data.frame(a = sample.int(first, rows, TRUE), b = sample.int(second, rows, TRUE))
    effects <- rnorm(first, sd = 3)[d$a] + rnorm(second)[d$b]
    d$x <- rnorm(rows) + effects / 3
    d$w <- runif(rows, 0.5, 2)
    d$moved <- runif(rows) < errors
    d$y <- d$x + effects + rnorm(rows) + 12 * d$moved * sample(c(-1, 1), rows, TRUE)
    d
  })
}

# Primal less dual, over the primal, from the definitions alone. The fit must have `scale = FALSE`.
panel_gap <- function(fit, d) {
  dual <- full_dual(fit)
  weights <- weights(fit) %||% 1
  effects <- unlist(lapply(fixef(fit), function(values) values[-1] - values[1]))
  primal <- (sum(coef(fit)^2) + sum(effects^2)) / 2 +
    fit$cost * sum(weights * pmax(abs(residuals(fit)) - fit$epsilon, 0))
  sums <- c(sum(dual * d$x), rowsum(dual, d$a)[-1], rowsum(dual, d$b)[-1])
  expect_lt(abs(sum(dual)), 1e-6 * sum(abs(dual)))
  expect_true(all(abs(dual) <= fit$cost * weights * (1 + 1e-9)))
  1 - (sum(dual * d$y) - fit$epsilon * sum(abs(dual)) - sum(sums^2) / 2) / primal
}

test_that("a screened panel has the optimum of all its rows", {
  d <- crossed_rows(21000, 700, 6, errors = 0.02)
  screened <- svr(y ~ x | a + b, d, weights = w, weight_type = "sampling", cost = 2, epsilon = 0.5,
                  scale = FALSE)
  expect_lt(abs(panel_gap(screened, d)), 1e-6)
  whole <- update(screened, control = unscreened())
  expect_equal(screened$objective, whole$objective, tolerance = 1e-7)
  expect_identical(coef(update(screened, control = svr_control(threads = 1))), coef(screened))
})

test_that("two large factors reach the optimum, however thinly they are linked", {
  d <- crossed_rows(2500, 400, 350)
  chained <- transform(d, b = a + b %% 2)
  for (d in list(d, chained)) {
    fit <- svr(y ~ x | a + b, d, cost = 2, epsilon = 0.5, scale = FALSE)
    expect_lt(abs(panel_gap(fit, d)), 1e-6)
  }
})

test_that("a panel too large to learn from whole has its errors found, in any order", {
  for (d in list(crossed_rows(14000, 900, 8, 0.02), crossed_rows(14000, 700, 400, 0.02))) {
    flags <- flags_of(y ~ x | a + b, d)
    expect_gt(mean(flags[d$moved]), 0.97)
    expect_lt(mean(!d$moved[flags]), 0.1)
    expect_identical(rev(flags_of(y ~ x | a + b, d[rev(seq_len(nrow(d))), ])), flags)
  }
})

test_that("a clean panel loses next to no row, and its fit judges new ones", {
  d <- crossed_rows(12000, 2000, 10)
  fit <- quiet_trim(y ~ x | a + b, d)
  expect_lt(nrow(outliers(fit)), 4)
  new <- d[which(tabulate(d$a)[d$a] > 8)[1:3], ]
  new$y <- predict(fit, new) + c(0, 15, 1)
  expect_identical(outliers(fit, newdata = new)$row, 2L)
})

test_that("each of many levels is judged by its own spread", {
  for (levels in c(300, 1500)) {
    d <- crossed_rows(15 * levels, levels, 5, errors = 0.02)
    spreads <- withr::with_seed(2, exp(rnorm(levels, sd = 0.5)))[d$a]
    noise <- withr::with_seed(3, rnorm(nrow(d)))
    d$y <- d$x + sin(d$a) + spreads * ifelse(d$moved, 12, noise)
    flags <- flags_of(y ~ x | a + b, d)
    expect_gt(mean(flags[d$moved]), 0.85)
    expect_lt(mean(flags[!d$moved]), 0.005)
  }
})
