read_both <- function(formula, data) {
  call <- quote(svr(formula = formula, data = data))
  settings <- regression_settings("linear", NULL, NULL, NULL, TRUE, svr_control())
  list(
    frame = plain_model_frame(formula, data, call, settings),
    quick = read_input("svr", call, environment(), environment(), settings),
    checked = checked_input("svr", call, environment(), environment(), settings, NULL)
  )
}

test_that("a plain table gives the input that every check would", {
  d <- data.frame(`a b` = sin(1:20), n = 20:1, y = cos(1:20), check.names = FALSE)
  for (data in list(d, d[c(3, 9, 2), ], `row.names<-`(d, letters[1:20]))) {
    for (formula in c(y ~ ., y ~ n, n ~ y + `a b`, y ~ n + . + n)) {
      read <- read_both(formula, data)
      expect_s3_class(read$frame, "data.frame")
      expect_equal(read$quick, read$checked)
    }
  }
})

test_that("anything else takes the checks", {
  d <- data.frame(x = sin(1:20), y = cos(1:20))
  tables <- list(
    transform(d, x = replace(x, 2, NA)), transform(d, x = x > 0), transform(d, x = gl(2, 10)),
    transform(d, x = as.Date("2020-01-01") + 1:20), as.list(d)
  )
  for (data in tables) expect_null(read_both(y ~ x, data)$frame)
  outside <- 1:20
  d$log <- 1
  for (formula in c(y ~ log(x + 2), y ~ x + outside, y ~ . - x, y ~ x:log, log(log) ~ x)) {
    expect_null(read_both(formula, d)$frame)
  }
  expect_warning(svr(y ~ x + y, d), "on the right", class = "svrtrim_warning_ignored")
  expect_error(svr(y ~ x, transform(d, x = x / 0)), "finite", class = "svrtrim_error_data")
  expect_equal(coef(svr(y ~ 0 + x, d)), coef(svr(y ~ x - 1, d)))
  expect_named(coef(svr(y ~ 1, d)), "(Intercept)")
  expect_error(svr(y ~ x + 2, d), class = "svrtrim_error_data")
})
