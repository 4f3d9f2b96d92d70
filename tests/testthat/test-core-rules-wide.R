factor_data <- function(seed, rows = 100, cols = 300) {
  set.seed(seed)
  factors <- matrix(stats::rnorm(rows * 5), rows)
  x <- factors %*% matrix(stats::rnorm(5 * cols), 5) + stats::rnorm(rows * cols)
  list(x = x, y = drop(factors %*% stats::rnorm(5)) + stats::rnorm(rows))
}

test_that("with more columns than rows, moved rows are found and clean ones kept", {
  counts <- vapply(1:8, function(seed) {
    data <- factor_data(seed)
    removed <- svr_trim(data$x, data$y + 10 * (1:100 <= 5))$removed
    c(sum(removed <= 5), sum(removed > 5), length(svr_trim(data$x, data$y)$removed))
  }, numeric(3))
  expect_gte(sum(counts[1, ]), 36)
  expect_lte(sum(counts[2:3, ]), 4)
})

test_that("the scores do not depend on the order of rows and columns, nor on their units", {
  data <- factor_data(1)
  y <- replace(data$y, 1:2, c(15, 1e6))
  scores <- function(x, y) outliers(svr_trim(x, y), all = TRUE)$score
  other <- sweep(data$x[100:1, 300:1], 2, 1:300, `*`) + 1000
  expect_equal(rev(scores(other, 7 * rev(y) - 2)), scores(data$x, y), tolerance = 1e-3)
})

test_that("a wide fit judges new rows, and says at once that it has no standard errors", {
  data <- factor_data(2, 140)
  table <- data.frame(data$x, y = data$y + 12 * (1:140 %in% c(3, 105)))
  fit <- svr_trim(y ~ ., table[1:100, ])
  expect_equal(outliers(fit)$row, 3)
  expect_equal(outliers(fit, newdata = table[101:140, ])$row, 5)
  found <- summary(fit)
  expect_true(all(is.na(coef(found)[, -1])))
  expect_output(print(found), "too few rows")
})
