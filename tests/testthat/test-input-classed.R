test_that("64-bit integers are read as their numbers in every role", {
  skip_if_not_installed("bit64")
  data <- transform(ramp(), y = round(100 * y), o = 7 * (x %% 3), w = 1 + x %% 2, g = x %% 4)
  long <- list2DF(lapply(data, bit64::as.integer64))
  model <- y ~ x + I(x / 7)^2 + sqrt(x) + offset(o)
  fit <- function(table) svr(model, table, weights = w, subset = w * x, cluster = ~g, id = ~x)
  data <- data[rep(1:24, 2), ]
  long <- long[rep(1:24, 2), ]
  expect_equal(coef(fit(long)), coef(fit(data)))
  expect_identical(fit(long)$roles$cluster, fit(data)$roles$cluster)
  expect_s3_class(fit(long)$roles$id$x, "integer64")
  expect_equal(predict(fit(data), long), predict(fit(data), data))

  x <- structure(long$x, dim = c(48, 1))
  plain <- svr(matrix(data$x), data$y)
  expect_equal(coef(svr(x, long$y)), coef(plain))
  expect_equal(unname(coef(svr(long$x, long$y))), unname(coef(plain)))
  expect_equal(unname(coef(svr(long$y ~ long$x))), unname(coef(plain)))
  expect_equal(predict(plain, x), fitted(plain))
  expect_identical(svc(data["x"], bit64::as.integer64(data$x > 9) + 5L)$levels, c("5", "6"))
})

test_that("integers that a double cannot hold may name rows and groups, but are not numbers", {
  skip_if_not_installed("bit64")
  data <- ramp()
  data$key <- bit64::as.integer64("9007199254740993") + rep(0:3, 6)
  fit <- svr(y ~ . - key, data, id = ~key, cluster = ~key)
  expect_identical(row_labels(fit, 1:2), c("9007199254740993", "9007199254740994"))
  expect_identical(nlevels(fit$roles$cluster), 4L)
  expect_error(svr(y ~ key, data), "`key`.*too long", class = "svrtrim_error_data")
})

test_that("SPSS's missing codes are missing in every role, and inside a transformation", {
  skip_if_not_installed("haven")
  coded <- function(values, rows) {
    haven::labelled_spss(replace(values, rows, 99), c(refused = 99), na_range = c(90, 99))
  }
  data <- transform(ramp(), w = 1 + x %% 2, o = x %% 3)
  survey <- list2DF(Map(coded, data, 1:4))
  fit <- function(table) svr(y ~ log(x) + offset(o), table, weights = w)
  expect_equal(coef(fit(survey)), coef(fit(data[-(1:4), ])))
  expect_identical(unname(which(is.na(predict(fit(data), survey)))), c(1L, 4L))
  x <- survey$x
  expect_identical(nobs(svr(data$y ~ log(x))), 23L)
  expect_identical(nobs(svr(x, survey$y)), 22L)
  expect_identical(nobs(svr(matrix(data$x), survey$y)), 23L)
  expect_error(svr(y ~ x, data, cluster = survey$o), "row 4", class = "svrtrim_error_data")
  data$arm <- haven::labelled_spss(rep(c(1, 2, 9), 8), c(a = 1, b = 2, no = 9), na_values = 9)
  expect_identical(svr(y ~ haven::as_factor(arm), data)$xlevels[[1]], c("a", "b"))
  expect_identical(svc(arm ~ x, data, kernel = "rbf", influence = 0.5)$levels, c("1", "2"))
})

test_that("durations take the fit's units, in every role", {
  minutes <- function(values) as.difftime(values, units = "mins")
  data <- with(ramp(), data.frame(x = minutes(x), y = minutes(y), o = minutes(x %% 3)))
  hours <- data
  for (name in names(data)) units(hours[[name]]) <- "hours"
  for (model in c(y ~ x + offset(o), log(as.numeric(y)) ~ sqrt(as.numeric(x)))) {
    fit <- svr(model, data)
    expect_equal(predict(fit, hours), fitted(fit))
    expect_equal(outliers(fit, TRUE, hours)$residual, unname(residuals(fit)))
  }
  expect_error(svr(y ~ x, data, weights = x), "a duration", class = "svrtrim_error_argument")
  mixed <- transform(data, o = hours$o)
  expect_equal(coef(svr(y ~ x + offset(o), mixed)), coef(svr(y ~ x + offset(o), data)))
  fit <- svr(cbind(x = 1:24), data$y)
  expect_equal(outliers(fit, TRUE, data.frame(x = 1:24, y = hours$y))$observed, ramp()$y)
  dated <- transform(ramp(), x = as.Date("2024-01-01") + x)
  expect_error(
    predict(svr(y ~ as.numeric(x), dated), transform(dated, x = as.POSIXct(x))),
    "a date and time in `newdata`", class = "svrtrim_error_data"
  )
})

test_that("units are converted, or refused if they cannot be", {
  skip_if_not_installed("units")
  as_units <- function(values, unit) units::set_units(values, unit, mode = "standard")
  data <- with(ramp(), data.frame(x = as_units(x, "m"), y = as_units(y, "kg")))
  other <- data.frame(x = as_units(data$x, "km"), y = as_units(data$y, "g"))
  for (model in c(y ~ x, y ~ log(x))) {
    fit <- svr_trim(model, data)
    expect_equal(outliers(fit, TRUE, other)$residual, unname(residuals(fit)))
  }
  expect_identical(nrow(cleaned(svr_trim(y ~ x, data), other)), 24L)
  fit <- svr(as_units(matrix(1:24), "m"), ramp()$y)
  expect_equal(predict(fit, as_units(matrix(1:24) / 1000, "km")), fitted(fit))
  expect_error(
    predict(svr(y ~ x, data), data.frame(x = data$y)), "in kg.*in m", class = "svrtrim_error_data"
  )
})

test_that("a table sorted in place cannot change a fit unnoticed", {
  skip_if_not_installed("data.table")
  sort_in_place <- function(table) data.table::setorderv(data.table::setDT(table), "y", -1)
  data <- transform(ramp(), y = replace(y, 2, 40), code = 100 + x)
  fit <- svr_trim(y ~ x, data, id = ~code)
  before <- unserialize(serialize(fit[c("model", "roles")], NULL))
  sort_in_place(data)
  expect_identical(data$code[1:2], c(102, 124))
  expect_equal(fit[c("model", "roles")], before, ignore_formula_env = TRUE)

  large <- as.data.frame(matrix(hashed_uniforms(1.2e6), ncol = 12))
  names(large)[1] <- "y"
  fit <- svr(y ~ ., large, loss = "gaussian")
  expect_identical(input_of(fit)$x$rows, 100000L)
  expected <- predict(fit, large[1, ])
  first <- large[1, ]
  sort_in_place(large)
  expect_error(summary(fit), "in place", class = "svrtrim_error_data")
  expect_identical(predict(fit, first), expected)
})
