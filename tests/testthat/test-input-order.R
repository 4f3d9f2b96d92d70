visits <- function() {
  set.seed(1)
  data.frame(
    child = rep(letters[1:20], each = 5), day = as.Date("2020-01-01") + rep(0:4, 20) * 30,
    x = rnorm(100), y = rnorm(100) + rep(rnorm(20), each = 5)
  )
}

test_that("time and subject are read by every route, and are no predictors", {
  d <- visits()
  fit <- svr_trim(y ~ ., d, time = ~day, subject = ~child)
  expect_named(coef(fit), c("(Intercept)", "x"))
  expect_identical(fit$roles$time, as.double(d$day))
  expect_identical(as.character(fit$roles$subject), d$child)
  others <- list(
    svr_trim(y ~ x, d, time = day, subject = "child"),
    svr_trim(d[1:3], d$y, time = ~day, subject = ~child),
    svr_trim(cbind(x = d$x), d$y, time = d$day, subject = d$child)
  )
  for (other in others) {
    expect_identical(other$roles, fit$roles)
    expect_equal(coef(other), coef(fit))
  }
  some <- svr_trim(y ~ x, d, subset = child != "a", time = ~day, subject = ~child)
  expect_identical(levels(some$roles$subject), letters[2:20])
  expect_length(some$roles$time, 95)
})

test_that("a row with no time or no subject is left out, and named", {
  d <- visits()
  d$day[7] <- NA
  expect_warning(
    fit <- svr_trim(y ~ x, d, time = ~day, subject = ~child, na.action = na.exclude),
    "`time` is missing in row 7", class = "svrtrim_warning_ignored"
  )
  expect_identical(unname(which(is.na(residuals(fit)))), 7L)
  d$child[9] <- ""
  expect_warning(svr_trim(y ~ x, d, subject = ~child), "`subject` is missing in row 9")
})

test_that("a time that is no time is refused with the remedy", {
  d <- transform(visits(), text = format(day))
  expect_error(svr_trim(y ~ x, d, time = ~text), "as.Date", class = "svrtrim_error_data")
  expect_error(svr_trim(y ~ x, d, time = ~ factor(text)), "is text", class = "svrtrim_error_data")
  expect_error(svr_trim(y ~ x, d, time = ~ day + x), "one column", class = "svrtrim_error")
  expect_error(svr_trim(y ~ x, d, time = 1:3), "3 values", class = "svrtrim_error_argument")
  expect_error(svr_trim(y ~ x, d, time = ~when), "no column `when`", class = "svrtrim_error")
  expect_error(svr_trim(y ~ x, d, time = c(Inf, 2:100)), "finite", class = "svrtrim_error_data")
})
