# The burden of proof is on removal.

moved_rows <- function(n, share, shift) {
  d <- data.frame(a = rnorm(n), b = rnorm(n))
  d$y <- d$a - 2 * d$b + rnorm(n) + shift * (seq_len(n) <= share * n)
  d
}

statuses_of <- function(...) outliers(quiet_trim(...), all = TRUE)$status

test_that("a crowd with little space before it is kept, listed and warned of, at any size", {
  withr::local_seed(1)
  for (case in list(c(400, 0.25), c(400, 0.4), c(20000, 0.3))) {
    d <- moved_rows(case[1], case[2], 6)
    bad <- seq_len(nrow(d)) <= case[2] * nrow(d)
    expect_warning(fit <- svr_trim(y ~ a + b, d), "crowds = ", class = "svrtrim_warning_crowd")
    status <- outliers(fit, all = TRUE)$status
    expect_gte(mean(status[bad] == "suspect"), 0.97)
    expect_gte(mean(status[!bad] == "kept"), 0.98)
    expect_output(print(fit), "A crowd of rows")
    removed <- flags_of(y ~ a + b, d, rule = rule_robust(crowds = "any"))
    expect_gte(mean(removed[bad]), 0.97)
    expect_lte(mean(removed[!bad]), 0.05)
  }
  expect_error(rule_robust(crowds = "some"), "`crowds`", class = "svrtrim_error_argument")
})

test_that("a gross error is removed from beside a crowd that is kept", {
  withr::local_seed(2)
  d <- moved_rows(400, 0.3, 6)
  d$y[400] <- d$y[400] + 40
  expect_identical(removed_rows(y ~ a + b, d), 400L)
})

test_that("a crowd of gross errors goes, whether they are alike or of any size", {
  withr::local_seed(3)
  for (shift in list(20, runif(400, 20, 200), sample(c(-1, 1), 400, TRUE) * rlnorm(400, 5))) {
    flags <- flags_of(y ~ a + b, moved_rows(400, 0.15, shift))
    expect_gte(mean(flags[1:60]), 0.97)
    expect_lte(sum(flags[-(1:60)]), 6)
  }
})

test_that("a crowd in one part of an uneven table is a group, and a scattered one is not", {
  withr::local_seed(13)
  x <- runif(600, 0, 10)
  local_sd <- 0.2 + x / 2
  y <- 2 * x + local_sd * rnorm(600)
  group <- which(x > 2 & x < 4)[1:60]
  expect_warning(
    fit <- svr_trim(x, replace(y, group, y[group] - 20)), class = "svrtrim_warning_crowd"
  )
  expect_lte(length(fit$removed), 0.04 * 600)
  expect_true(all(outliers(fit, all = TRUE)$status[group] != "kept"))
  expect_gte(mean(flags_of(x, y + 15 * local_sd * (1:600 <= 60))[1:60]), 0.97)
  expect_true(all(flags_of(x, replace(y, group, 1000 * y[group]))[group]))
})

test_that("a mild code in a predictor is removed, unless the responses went with it", {
  withr::local_seed(14)
  for (case in list(c(40, 0.45, 99), c(200, 0.3, 0), c(5000, 0.2, 99))) {
    x <- rnorm(case[1], 50, 8)
    y <- x + rnorm(case[1], 0, 4)
    coded <- seq_along(x) <= case[1] * case[2]
    flags <- flags_of(replace(x, coded, case[3]), y)
    expect_true(all(flags[coded]))
    expect_lte(sum(flags[!coded]), 1)
    real <- replace(y, coded, case[3] + rnorm(sum(coded), 0, 4))
    expect_lte(sum(flags_of(replace(x, coded, case[3]), real)), 1)
  }
})

test_that("many codes do not take good rows with them", {
  withr::local_seed(15)
  d <- moved_rows(400, 0, 0)
  d$y[1:150] <- -999
  expect_identical(removed_rows(y ~ a + b, d), 1:150)
})

test_that("gross errors are found however many rows lie on a floor", {
  withr::local_seed(16)
  x <- rnorm(1000)
  y <- pmax(x + rnorm(1000) - 0.7, 0)
  y[1:20] <- 12 + runif(20)
  expect_true(all(flags_of(x, y)[1:20]))
})

test_that("a bend, a long tail and rows off an exact relation are no errors", {
  withr::local_seed(4)
  age <- c(runif(300, 0, 2), runif(40, 2, 10), runif(300, 10, 20))
  height <- 50 + 30 * sqrt(age) + rnorm(640, 0, 2 + sqrt(age))
  expect_lte(sum(flags_of(height ~ splines::ns(age, 5))), 2)
  x <- rnorm(600)
  expect_lte(sum(flags_of(x, exp(0.3 * x + rnorm(600)))), 4)
  expect_lte(sum(flags_of(x, x + (runif(600) < 0.3) * rexp(600))), 0.02 * 600)
})

test_that("no tail excuses a few rows that stand clear of it, old or new", {
  withr::local_seed(5)
  d <- data.frame(x = rnorm(1000))
  d$y <- d$x + rt(1000, 3)
  d$y[1:15] <- d$x[1:15] + 3 * max(abs(d$y - d$x))
  fit <- svr_trim(y ~ x, d)
  expect_true(all(1:15 %in% fit$removed))
  expect_true(all(1:15 %in% outliers(fit, newdata = d)$row))
})

test_that("errors on the short side of skewed noise are found", {
  withr::local_seed(6)
  x <- rnorm(500)
  y <- x + replace(rexp(500), 1:10, -1.4)
  expect_gte(mean(flags_of(x, y)[1:10]), 0.5)
})

test_that("one more tied value never changes the verdict on many rows", {
  withr::local_seed(7)
  x <- rnorm(1000)
  y <- 8 * x + rnorm(1000)
  for (value in c(mean(y), min(y))) {
    removed <- vapply(1:55, function(k) sum(flags_of(x, replace(y, 1:k, value))), 0)
    expect_gt(max(removed), 10)
    expect_lte(max(abs(diff(removed))), max(removed) * 2 / 3)
  }
})

test_that("a code is known beside errors that are further out still", {
  withr::local_seed(9)
  d <- moved_rows(200, 0, 0)
  d$y[1:23] <- c(rep(99, 20), 500, 800, 2000)
  expect_true(all(1:23 %in% removed_rows(y ~ a + b, d)))
})

test_that("a predictor's value that most rows hold is not wild, however often they repeat", {
  withr::local_seed(10)
  x <- c(numeric(600), rnorm(400, 100))
  y <- c(sample(rnorm(50, 5), 600, TRUE), x[-(1:600)] - 90 + rnorm(400, 0, 0.1))
  expect_lte(sum(flags_of(x, y)), 10)
})

test_that("gross errors show under a spline, wherever its start went", {
  skip_if_not_installed("MASS")
  withr::local_seed(12)
  for (round in 1:25) {
    bad <- sample(200, 4)
    d <- transform(MASS::Pima.tr, skin = replace(skin, bad, skin[bad] + 65))
    expect_true(all(statuses_of(skin ~ splines::ns(bmi, 5), d)[bad] != "kept"))
  }
})

test_that("one wrong standard among eight takes no other with it", {
  area <- c(0.3, 10.4, 19.8, 50.9, 99.1, 150, 502, 995)
  expect_identical(removed_rows(c(0, 1, 2, 5, 10, 20, 50, 100), area), 6L)
})

test_that("a removed row has a small p-value, even if only its predictor is absurd", {
  withr::local_seed(8)
  d <- moved_rows(500, 0, 0)
  d$idle <- replace(rnorm(500), 1:60, -9999)
  for (data in list(d, transform(d, y = replace(y, 1:60, 1.5)))) {
    found <- outliers(svr_trim(y ~ a + b + idle, data))
    expect_true(all(1:60 %in% found$row))
    expect_lt(max(found$p_value), 0.05)
    expect_gt(min(abs(found$score)), 2)
  }
})

test_that("the errors of the textbooks are removed", {
  skip_if_not_installed("robustbase")
  skip_if_not_installed("MASS")
  expect_true(all(15:20 %in% removed_rows(Calls ~ Year, robustbase::telef)))
  expect_equal(removed_rows(log(brain) ~ log(body), MASS::Animals), c(6, 16, 26))
})

test_that("one table has the same statuses by every route", {
  skip_if_not_installed("Matrix")
  skip_if_not_installed("RSQLite")
  skip_if_not_installed("dbplyr")
  con <- withr::local_db_connection(DBI::dbConnect(RSQLite::SQLite()))
  for (seed in 1:6) {
    withr::local_seed(seed)
    levels <- c(4, 15, 40)[seed %% 3 + 1]
    d <- data.frame(id = 1:240, x = rnorm(240), g = sprintf("g%02d", sample(levels, 240, TRUE)))
    effect <- as.integer(factor(d$g))
    d$y <- d$x + sin(effect) + (1 + effect %% 2) * rt(240, 5) + runif(240, 5, 25) * (d$id <= 8)
    expected <- statuses_of(y ~ x + g, d)
    expect_gte(sum(expected[1:8] != "kept"), 3)
    dummies <- model.matrix(~ x + g, d)[, -1]
    rows <- sample(240)
    expect_identical(statuses_of(dummies, d$y), expected)
    expect_identical(statuses_of(y ~ ., data.frame(dummies, y = d$y)), expected)
    expect_identical(statuses_of(Matrix::Matrix(dummies, sparse = TRUE), d$y), expected)
    expect_identical(statuses_of(d[c("x", "g")], d$y), expected)
    expect_identical(statuses_of(y ~ x | g, d), expected)
    expect_identical(statuses_of(y ~ g + x, d[rows, ]), expected[rows])
    DBI::dbWriteTable(con, "d", d, overwrite = TRUE)
    stored <- quiet_trim(y ~ x + g, dplyr::tbl(con, "d"), id = ~id)
    found <- dplyr::collect(outliers(stored, all = TRUE))
    expect_identical(found$status[order(found$id)], expected)
  }
})
