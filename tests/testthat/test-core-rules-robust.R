planted <- function(n = 400, share = 0, shift = 0, far = FALSE, noise = rnorm) {
  x <- matrix(rnorm(4 * n), n)
  bad <- seq_len(n) <= share * n
  if (far) x[bad, 1] <- rnorm(sum(bad), 8, 0.5)
  list(x = x, y = drop(1 + x %*% c(1, -2, 0.5, 3)) + noise(n) + shift * bad, bad = bad)
}

test_that("clean samples are rarely flagged, however small", {
  set.seed(1)
  for (n in c(20, 30, 100)) {
    any_flag <- replicate(100, with(planted(n), any(flags_of(x, y))))
    expect_lte(mean(any_flag), 0.07)
  }
})

test_that("masked and leverage outliers are found, with few false flags", {
  set.seed(2)
  designs <- list(
    glaring = list(0.1, 6, FALSE), any = list(0.25, 6, FALSE), any = list(0.4, 6, FALSE),
    glaring = list(0.4, 20, FALSE), any = list(0.1, 6, TRUE), glaring = list(0.25, 20, TRUE)
  )
  for (k in seq_along(designs)) {
    samples <- replicate(8, do.call(planted, c(400, designs[[k]])), simplify = FALSE)
    rule <- rule_robust(crowds = names(designs)[k])
    flags <- sapply(samples, function(s) flags_of(s$x, s$y, rule = rule))
    bad <- samples[[1]]$bad
    expect_gte(mean(flags[bad, ]), 0.97)
    expect_lte(sum(flags[!bad, ]) / sum(flags), 0.07)
  }
})

test_that("the flags are Benjamini and Hochberg's, on scores close to rstudent()'s when clean", {
  set.seed(3)
  s <- planted(share = 0.1, shift = 5)
  for (level in c(0.01, 0.2)) {
    table <- outliers(svr_trim(s$x, s$y, rule = rule_robust(level, crowds = "any")), all = TRUE)
    expect_identical(table$outlier, p.adjust(table$p_value, "BH") <= level)
  }
  clean <- outliers(svr_trim(Volume ~ ., log(trees)), all = TRUE)
  expect_within(clean$score, unname(rstudent(lm(Volume ~ ., log(trees)))), 0.15)
})

test_that("a far point is kept on the line, and is bad leverage off it", {
  set.seed(4)
  x <- c(rnorm(60), 30, -30)
  y <- 2 * x + rnorm(62, sd = 0.3) + replace(numeric(62), c(5, 62), c(8, 40))
  table <- outliers(svr_trim(x, y), all = TRUE)
  expect_identical(table$type[c(5, 61, 62)], c("vertical", NA, "bad leverage"))
  expect_gt(table$leverage[61], 20)
})

test_that("a changing spread is recognised, along the fit or a predictor with no effect", {
  set.seed(5)
  x <- runif(2000, 0, 10)
  other <- rnorm(2000)
  bad <- seq_len(2000) <= 100
  noise <- (0.2 + x / 2) * (rnorm(2000) + 6 * bad)
  for (y in list(2 * x + noise, 5 * other + noise)) {
    fit <- svr_trim(cbind(x, other), y)
    flags <- outliers(fit, all = TRUE)$outlier
    expect_gte(mean(flags[bad]), 0.97)
    expect_lte(mean(flags[!bad]), 0.005)
    expect_output(print(fit), "The spread changes with")
  }
  expect_length(svr_trim(rt(500, 5) ~ 1)$detector$spread_terms, 0)
})

test_that("a small sample keeps a noisy group, and names a cluster to one side", {
  set.seed(11)
  wide <- 1:60 <= 15
  shares <- replicate(40, {
    x <- cbind(wide, rnorm(60))
    noise <- rnorm(60)
    noisy <- quiet_trim(x, 5 * wide + x[, 2] + ifelse(wide, 10, 1) * noise)
    moved <- svr_trim(x, 5 * wide + x[, 2] + noise + 10 * (1:60 <= 5))
    c(mean(which(wide) %in% noisy$removed), mean(1:5 %in% outliers(moved, suspects = TRUE)$row))
  })
  expect_lt(mean(shares[1, ]), 0.02)
  expect_gt(mean(shares[2, ]), 0.9)
})

test_that("heavy and skewed tails are not outliers, but rows far beyond them are", {
  set.seed(6)
  for (noise in list(function(n) rt(n, 3), rexp)) {
    fit <- with(planted(2000, noise = noise), svr_trim(x, y))
    expect_lt(length(fit$removed), 20)
    expect_output(print(fit), "(heavy tails|long upper tail)")
    expect_gte(with(planted(2000, 0.05, 20, noise = noise), mean(flags_of(x, y)[bad])), 0.99)
  }
})

test_that("the documented outliers of classic data sets are found", {
  skip_if_not_installed("robustbase")
  skip_if_not_installed("MASS")
  expect_true(all(c(11, 20, 30, 34) %in% removed_rows(log.light ~ log.Te, robustbase::starsCYG)))
  expect_equal(removed_rows(Y ~ ., robustbase::hbk), 1:10)
  expect_equal(removed_rows(y ~ ., robustbase::wood), c(4, 6, 8, 19))
  listed <- outliers(quiet_trim(stack.loss ~ ., stackloss), suspects = TRUE)
  expect_true(all(c(4, 21) %in% listed$row))
  expect_true(18 %in% removed_rows(time ~ ., MASS::hills))
  expect_length(removed_rows(eruptions ~ waiting, faithful), 0)
})

test_that("diamonds loses its impossible sizes and little else", {
  skip_if_not_installed("ggplot2")
  gems <- ggplot2::diamonds
  flags <- flags_of(carat ~ I(x * y * z), gems)
  expect_true(all(flags[with(gems, pmin(x, y, z) == 0 | pmax(x, y, z) > 20)]))
  expect_lt(mean(flags), 0.01)
  expect_lt(mean(flags_of(price ~ carat, gems)), 0.02)
})

test_that("ratings and counts are not outliers, but a mistyped one is", {
  set.seed(7)
  x <- rnorm(300)
  responses <- list(
    sample(1:5, 300, TRUE, c(1, 2, 7, 10, 80)), sample(1:5, 300, TRUE, c(3, 7, 10, 35, 45)),
    rbinom(300, 1, 0.3) * rpois(300, 4), rbinom(300, 1, 0.1)
  )
  for (y in responses) for (kernel in c("linear", "rbf")) {
    expect_length(removed_rows(x, y, kernel = kernel), 0)
  }
  expect_equal(removed_rows(x, replace(responses[[1]], 9, 55)), 9)
})

test_that("a rare level follows its majority, and is never emptied in silence", {
  set.seed(8)
  for (n in c(80, 20000)) {
    d <- data.frame(x = rnorm(n), g = c(rep("rare", 3), rep(c("a", "b"), length.out = n - 3)))
    d$y <- d$x + 50 * (d$g == "rare") + runif(n) + c(30, numeric(n - 1))
    expect_equal(removed_rows(y ~ x + g, d), 1)
    expect_warning(fit <- svr_trim(y ~ x + g, d[-3, ]), "level \"rare\" of `g`")
    expect_length(fit$removed, 0)
  }
})

test_that("weights decide the majority if the spread is even, but a heavy row cannot hide", {
  set.seed(9)
  s <- planted(100, 0.01, 12)
  expect_true(1 %in% removed_rows(s$x, s$y, weights = c(1000, rep(1, 99))))
  x <- runif(80, 1, 5)
  heavy <- seq_len(80) <= 35
  y <- ifelse(heavy, 3 * x, -x) + runif(80)
  flags <- flags_of(
    x, y, weights = ifelse(heavy, 5, 1), weight_type = "sampling",
    rule = rule_robust(spread = ~1, crowds = "any")
  )
  expect_equal(flags, !heavy)
})
