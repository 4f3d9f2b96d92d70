# Megabytes of R vectors alive at once while `expr` runs, beyond those alive before.
peak_mb <- function(expr) {
  before <- gc(reset = TRUE)["Vcells", "used"]
  force(expr)
  (gc()["Vcells", "max used"] - before) * 8 / 2^20
}

test_that("a fit that would not fit in memory is refused before it allocates", {
  rows <- 60000
  data <- data.frame(
    x = ripple(rows), id = paste0("c", seq_len(rows)), y = rep(0:1, length.out = rows),
    shop = factor(seq_len(rows) %% 401), week = factor(seq_len(rows) %% 199)
  )
  refused <- function(expr, pattern) expect_error(expr, pattern, class = "svrtrim_error_memory")
  used <- peak_mb({
    refused(svr(y ~ x + id, data), "`id` makes 59,999 columns")
    refused(svc_trim(y ~ x + shop * week, data), "`shop:week` makes 79,200 columns")
    refused(svr_trim(data[c("x", "id")], data$y, kernel = "rbf"), "`id`")
    refused(svr(y ~ x, data, kernel = kernel_rbf(rank = 50000)), "`rank` is 50,000")
    refused(svr_tune(y ~ x, data, cost = 1:200, epsilon = 1:100), "20,000 settings")
  })
  expect_lt(used, 200)
})

test_that("`memory_gb` sets the limit", {
  tight <- svr_control(memory_gb = 1e-6)
  expect_error(svr(y ~ x, ramp(), control = tight), class = "svrtrim_error_memory")
  expect_true(svr(y ~ x, ramp(), control = svr_control(memory_gb = 1e-3))$converged)
})

test_that("the width of a term is counted as model.matrix() builds it", {
  for (formula in c(y ~ group * grade, y ~ group / a + poly(b, 3):grade, y ~ flag * group + day)) {
    frame <- model.frame(formula, mixed_data())
    built <- tabulate(attr(model.matrix(formula, frame), "assign"))
    expect_equal(unname(term_widths(frame)), built)
  }
})

test_that("plain numeric predictors are not copied", {
  set.seed(1)
  x <- matrix(stats::runif(40 * 2e5), ncol = 40)
  y <- x[, 1] + stats::rnorm(2e5)
  data <- data.frame(x, y)
  quarter_of_x <- length(x) * 8 / 2^20 / 4
  fit <- svr(y ~ ., data[1:100, ])
  expect_lt(peak_mb(fit <- svr(x, y)), quarter_of_x)
  expect_lt(peak_mb(predict(fit, x)), quarter_of_x)
  expect_lt(peak_mb(fit <- svr_trim(y ~ ., data, rule = "thesis")), quarter_of_x)
  expect_lt(peak_mb(predict(fit, data)), quarter_of_x)
  expect_lt(peak_mb(svr(data[1:40], y)), quarter_of_x)
})

test_that("the limit holds where ties decide what a fit needs", {
  set.seed(1)
  x <- matrix(stats::rnorm(3e5), ncol = 3)
  y <- (x[, 1] + stats::rnorm(1e5)) * (stats::runif(1e5) > 0.7)
  tight <- svr_control(memory_gb = 0.02)
  expect_error(svr(x, y, control = tight), "tied", class = "svrtrim_error_memory")
  expect_true(svr(x, y, loss = "gaussian", control = tight)$converged)
})
