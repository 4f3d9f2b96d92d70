# Ordinary kinds of data. bench/worlds.R has more of them, with more samples.

# Each takes the predictor and a factor, and draws a response with no wrong row.
ordinary_worlds <- list(
  uniform = function(x, g) x + runif(length(x), -2, 2),
  heavy = function(x, g) x + rt(length(x), 5),
  skewed = function(x, g) x + rexp(length(x)),
  lognormal = function(x, g) exp(1 + 0.4 * x + 0.5 * rnorm(length(x))),
  counts = function(x, g) rpois(length(x), exp(1.5 + 0.4 * x)),
  rounded = function(x, g) round(2 * x + 0.6 * rnorm(length(x))),
  ceiling = function(x, g) pmin(1, x + rnorm(length(x))),
  spending = function(x, g) (runif(length(x)) < 0.6) * rgamma(length(x), 2, scale = exp(0.3 * x)),
  batches = function(x, g) 3 * x + c(1, 4, 0.5, 8)[g] * rnorm(length(x)),
  both = function(x, g) x + exp(x / 2) * c(1, 1, 3, 3)[g] * rnorm(length(x))
)

test_that("clean rows of every kind are kept, and far errors among them are found", {
  withr::local_seed(1)
  for (name in names(ordinary_worlds)) {
    draw <- ordinary_worlds[[name]]
    shares <- rowMeans(replicate(4, {
      d <- data.frame(x = rnorm(400), g = gl(4, 1, 400))
      d$y <- draw(d$x, d$g)
      ends <- apply(replicate(400, draw(d$x[1:12], d$g[1:12])), 1, quantile, c(0.005, 0.5, 0.995))
      spoilt <- transform(d, y = replace(y, 1:12, ends[2, ] + 3 * (ends[3, ] - ends[1, ])))
      c(mean(flags_of(y ~ x + g, d)), mean(flags_of(y ~ x + g, spoilt)[1:12]))
    }))
    expect_lte(shares[1], 0.005, label = name)
    expect_gte(shares[2], 0.9, label = name)
  }
})

test_that("a calibration with proportional noise keeps its standards, with or without weights", {
  withr::local_seed(2)
  x <- rep(c(1, 2, 5, 10, 20, 50, 100, 200), 3)
  lost <- replicate(30, {
    y <- x * (1 + 0.04 * rnorm(24))
    c(
      sum(flags_of(x, y)), sum(flags_of(x, y, weights = 1 / x^2)),
      sum(flags_of(x, y, weights = 1 / x^2, weight_type = "precision"))
    )
  })
  expect_lt(max(rowMeans(lost)), 0.25)
  y <- x * (1 + 0.04 * rnorm(24) + 0.5 * (1:24 == 10))
  expect_identical(removed_rows(x, y, weights = 1 / x^2, weight_type = "precision"), 10L)
})

test_that("one error among a handful of standards is found, and a last digit is not one", {
  withr::local_seed(3)
  line <- function(n) 0.1 * seq_len(n) + rnorm(n, 0, 0.005)
  found <- vapply(1:48, function(k) {
    k <- k %% 8 + 1
    k %in% removed_rows(1:8, line(8) + 0.05 * (1:8 == k))
  }, NA)
  expect_gte(mean(found), 0.85)
  for (k in 1:5) expect_true(k %in% removed_rows(1:5, line(5) * ifelse(1:5 == k, 10, 1)))
  expect_lte(mean(replicate(30, any(flags_of(1:8, round(line(8), 2))))), 0.1)
})

test_that("mostly-zero amounts are ordinary at any share of zeros", {
  withr::local_seed(4)
  x <- rnorm(5000)
  for (share in c(0.3, 0.79, 0.81, 0.99)) {
    y <- (runif(5000) > share) * rlnorm(5000, 3 + 0.3 * x, 0.7)
    expect_lte(sum(flags_of(x, y)), 5)
    expect_true(flags_of(x, replace(y, 1, 1e5))[1])
  }
})

test_that("repeated rows are judged as one", {
  withr::local_seed(5)
  d <- data.frame(a = rnorm(14), b = rnorm(14), c = rnorm(14))
  d$y <- d$a + runif(14) + 20 * (1:14 == 3)
  expect_identical(flags_of(y ~ ., d[rep(1:14, 5), ]), rep(1:14 == 3, 5))
})

test_that("the order of rows, columns and levels changes no flag and no score", {
  withr::local_seed(6)
  cases <- list(list(300, "linear"), list(3000, "linear"), list(30000, "linear"), list(300, "rbf"))
  for (case in cases) {
    n <- case[[1]]
    d <- data.frame(a = rlnorm(n), b = sample(9, n, TRUE), g = factor(sample(5, n, TRUE)))
    d$y <- round(d$a + d$b + as.integer(d$g) * (1 + rt(n, 3) / 2) + 25 * (runif(n) < 0.05))
    first <- outliers(quiet_trim(y ~ a + b + g, d, kernel = case[[2]]), all = TRUE)
    rows <- sample(n)
    other <- transform(d, g = factor(g, c(3, 5, 1, 4, 2)))[rows, ]
    second <- outliers(quiet_trim(y ~ g + b + a, other, kernel = case[[2]]), all = TRUE)
    expect_gt(sum(first$outlier), 0)
    expect_identical(second$status, first$status[rows])
    expect_equal(second$score, first$score[rows], tolerance = 1e-6)
  }
})

test_that("copies of a row stay copies through poly(), in any order of the rows", {
  withr::local_seed(6)
  d <- data.frame(x = rep(-4:4, 12))
  d$y <- d$x^2 + rt(108, 3)
  d <- d[c(1:108, 1:18), ]
  scores <- function(rows) {
    outliers(svr_trim(y ~ poly(x, 3), d[rows, ]), all = TRUE)$score[order(rows)]
  }
  expected <- scores(1:126)
  expect_equal(expected[109:126], expected[1:18])
  for (round in 1:5) expect_equal(scores(sample(126)), expected, tolerance = 1e-6)
})

test_that("replicates that agree, and rows on a bend, are kept and blamed on the model", {
  withr::local_seed(7)
  d <- data.frame(x = rep(1:12, each = 3))
  d$y <- d$x + rnorm(36, sd = 0.05) + 2 * (d$x == 7)
  fit <- svr_trim(y ~ x, d)
  expect_length(fit$removed, 0)
  expect_output(print(fit), "likelier fault")
  expect_true(all(which(d$x == 7) %in% outliers(fit, suspects = TRUE)$row))

  x <- runif(400, 0, 10)
  y <- pmin(x, 7 + (x - 7) / 4) + rnorm(400, sd = 0.1)
  fit <- svr_trim(x, y + 5 * (1:400 == 1))
  expect_lte(length(setdiff(fit$removed, 1)), 2)
  expect_true(1 %in% outliers(fit, suspects = TRUE)$row)
  expect_output(print(fit), "bend smoothly")
  expect_no_match(capture_output(print(svr_trim(x, x + rnorm(400)))), "likelier")
})

test_that("rows that normal noise would flag are suspects, and print() says so", {
  withr::local_seed(8)
  x <- rnorm(1000)
  y <- x + rt(1000, 3)
  fit <- svr_trim(x, y)
  listed <- outliers(fit, suspects = TRUE)
  normal <- svr_trim(x, y, rule = rule_robust(tails = "normal"))
  expect_gt(length(normal$removed), length(fit$removed) + 10)
  expect_true(all(normal$removed %in% listed$row))
  expect_false(is.unsorted(match(listed$status, c("removed", "suspect"))))
  expect_output(print(fit), "are suspects")
})

test_that("`spread` says what the spread may follow, in the model or not", {
  withr::local_seed(9)
  d <- data.frame(x = rnorm(300), lab = gl(2, 150))
  d$y <- d$x + c(0.1, 2)[d$lab] * runif(300, -2, 2) + 1.5 * (1:300 == 1)
  expect_identical(removed_rows(y ~ x, d, rule = rule_robust(spread = ~lab)), 1L)
  even <- quiet_trim(y ~ x + lab, d, rule = rule_robust(spread = ~1))
  expect_length(even$detector$spread_terms, 0)
  fit <- svr_trim(y ~ x, d, rule = rule_robust(spread = ~lab))
  expect_identical(outliers(fit, newdata = data.frame(x = 0, y = 1.5, lab = gl(2, 1)))$row, 1L)
  expect_error(outliers(fit, newdata = d[-2]), "`lab`", class = "svrtrim_error_data")
  expect_error(rule_robust(spread = y ~ x), "`spread`", class = "svrtrim_error_argument")
})

test_that("a row with a level to itself is unjudged, and a vouched row is scored but kept", {
  d <- transform(ramp(30), site = c("north", "south"), y = y + 9 * (x %in% c(4, 9)))
  d <- rbind(d, data.frame(x = sum(d$x), y = sum(d$y), site = "Total"))
  expect_warning(fit <- svr_trim(y ~ x + site, d, keep = x == 9), "total")
  table <- outliers(fit, all = TRUE)
  expect_identical(table$status[c(4, 9, 31)], c("removed", "kept", "unjudged"))
  expect_gt(table$score[9], 10)
  expect_output(print(fit), "1 row could not be judged: 31")
})

test_that("removing over a fifth of the rows is a warning", {
  d <- transform(ramp(40), y = y + 50 * (x %% 4 == 0))
  expect_warning(svr_trim(y ~ x, d), "25%", class = "svrtrim_warning_trimming")
})

test_that("a grid point's error does not depend on the degree in `kernel`", {
  d <- transform(plane_rows(120), y = x2^3 + y + 12 * (seq_len(120) <= 4))
  errors <- function(degree) {
    kernel <- kernel_polynomial(degree)
    svr_tune(y ~ x2, d, kernel = kernel, degree = 3, cost = 10, epsilon = 0.5, rule = "robust",
             folds = 3)$table
  }
  expect_equal(errors(1), errors(3))
})

test_that("an ordered factor's contrasts make no rare level wild, alone or in a product", {
  withr::local_seed(5)
  for (levels in c(4, 7)) {
    grade <- sample(levels, 400, TRUE, prob = c(3.5 * (levels - 1), rep(1, levels - 1)))
    d <- data.frame(x = rnorm(400, 5e4, 1e4), grade = ordered(grade))
    d$y <- d$x / 1e4 + grade + rnorm(400) + 12 * (seq_len(400) == 1)
    for (formula in c(y ~ x + grade, y ~ x * grade)) {
      listed <- outliers(svr_trim(formula, d), suspects = TRUE)
      expect_identical(listed$row[1], 1L)
      expect_lte(nrow(listed), 3)
    }
  }
})

test_that("a balance that is mostly zero, but for traces of rounding, has no wild value", {
  withr::local_seed(6)
  paid <- round(runif(300, 1, 100), 2)
  owed <- replace(numeric(300), 1:45, runif(45, 1, 20))
  d <- data.frame(exact = owed, traced = (paid + 0.1 + 0.2) - paid - 0.3 + owed)
  d$y <- 0.5 * owed + rnorm(300)
  scores <- function(formula) outliers(svr_trim(formula, d), all = TRUE)[c("status", "score")]
  expect_equal(scores(y ~ traced), scores(y ~ exact), tolerance = 1e-4)
})
