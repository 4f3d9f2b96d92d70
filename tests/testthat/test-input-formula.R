# The squared loss at a huge cost is least squares, so lm() is the reference.

expect_like_lm <- function(fit, reference, newdata) {
  testthat::expect_equal(coef(fit), coef(reference), tolerance = 1e-6)
  testthat::expect_equal(fitted(fit), fitted(reference), tolerance = 1e-6)
  testthat::expect_equal(residuals(fit), residuals(reference), tolerance = 1e-6)
  testthat::expect_equal(predict(fit), predict(reference), tolerance = 1e-6)
  testthat::expect_equal(predict(fit, newdata), predict(reference, newdata), tolerance = 1e-6)
  testthat::expect_equal(model.matrix(fit), model.matrix(reference))
  testthat::expect_equal(weights(fit), weights(reference))
  testthat::expect_identical(nobs(fit), nobs(reference))
}

test_that("formulas mean what they mean to lm()", {
  data <- mixed_data()
  degree <- 3
  formulas <- c(
    y ~ a + count, y ~ ., y ~ . - town - day, y ~ group * a, y ~ group:town + 0, y ~ group / a,
    y ~ (a + b + flag)^2, y ~ grade + town, y ~ 0 + a + b, y ~ group + a - 1, y ~ 1, y ~ day,
    y ~ a + offset(b) + offset(count), y ~ offset(b), y ~ poly(b, degree),
    y ~ poly(a, b, degree = 2), y ~ C(group, sum), y ~ sapply(b, function(value) 1 / value),
    y ~ splines::ns(b, 3) + splines::bs(a, 4), log(y) ~ I(a^2) + sqrt(b), y ~ scale(b) + I(a > 0),
    y ~ factor(w), y ~ cut(b, c(0, 4, 8, 12)), y ~ relevel(group, "r"), y ~ cbind(a, b),
    y ~ interaction(group, town), y ~ as.POSIXct(day), flag ~ a + b, scale(y) ~ a, count ~ a:b
  )
  for (formula in formulas) {
    fit <- svr(formula, data, loss = "gaussian")
    reference <- lm(formula, data)
    expect_equal(coef(fit), coef(reference), tolerance = 1e-6, label = deparse1(formula))
    expect_equal(fitted(fit), fitted(reference), tolerance = 1e-6, ignore_attr = TRUE)
    expect_equal(model.matrix(fit), model.matrix(reference), ignore_attr = "contrasts")
    # These rows lack some levels. lm() warns that it drops the contrasts of C(), and restores them.
    new <- data[6:5, ]
    expect_equal(predict(fit, new), suppressWarnings(predict(reference, new)), tolerance = 1e-6)
  }
})

test_that("contrasts come from the factor or the options, and stay with the fit", {
  data <- mixed_data()
  contrasts(data$group) <- contr.helmert(3)
  withr::with_options(list(contrasts = c("contr.sum", "contr.treatment")), {
    fit <- svr(y ~ group + town + grade + flag, data, loss = "gaussian")
    reference <- lm(y ~ group + town + grade + flag, data)
  })
  expect_like_lm(fit, reference, mixed_data()[7, ])
})

test_that("names need not be syntactic or ASCII", {
  skip_if_not(l10n_info()[["UTF-8"]], "no UTF-8 here")
  data <- mixed_data()[c("y", "a", "b", "group")]
  names(data) <- c("net yield", "gr\u00f6\u00dfe", "2nd dose (mg)", "soil type")
  for (columns in list(1:3, 1:4)) {
    part <- data[columns]
    reference <- lm(`net yield` ~ ., part)
    expect_like_lm(svr(`net yield` ~ ., part, loss = "gaussian"), reference, part[2:3, -1])
    fit <- svr(part[-1], part[[1]], loss = "gaussian")
    expect_equal(predict(fit, part), fitted(reference), tolerance = 1e-6)
  }
})

test_that("subset, missing values and zero weights work together as in lm()", {
  data <- mixed_data()
  data$a[c(2, 30)] <- NA
  data$y[11] <- NaN
  data$group[17] <- NA
  data$w[c(5, 6, 40)] <- c(0, NA, 0)
  subsets <- list(NULL, data$a > -0.8, 50:3, -(1:4), c(1:30, 1:30), paste0("case", 2:45))
  for (rows in subsets) {
    for (action in list(na.omit, "na.exclude")) {
      fit <- svr(y ~ a + group, data, w, rows, action, loss = "gaussian")
      reference <- lm(y ~ a + group, data, rows, w, action)
      expect_equal(coef(fit), coef(reference), tolerance = 1e-6)
      expect_equal(residuals(fit), residuals(reference), tolerance = 1e-6)
      expect_equal(weights(fit), weights(reference))
      expect_identical(nobs(fit), nobs(reference))
    }
  }
})

test_that("a missing value can be a level of its own", {
  data <- transform(mixed_data(), group = addNA(replace(group, 1:9, NA)))
  expect_like_lm(svr(y ~ group, data, loss = "gaussian"), lm(y ~ group, data), data[8:11, ])
})

test_that("a column that the formula subtracts plays no part", {
  data <- transform(mixed_data()[c("y", "a", "group")], id = paste0("id", 1:60), note = "same")
  data$ratio <- c(Inf, 1:59)
  fit <- svr(y ~ . - id - note - ratio, data, loss = "gaussian")
  new <- data.frame(a = 0.5, group = "q", id = "id99", note = "other", ratio = Inf)
  expect_equal(predict(fit, new), predict(lm(y ~ a + group, data), new), tolerance = 1e-6)
  expect_equal(predict(fit, new[c("a", "group")]), predict(fit, new))
  expect_identical(colnames(model.matrix(fit)), names(coef(fit)))
})

test_that("the response is never its own predictor", {
  data <- mixed_data()
  for (formula in c(y ~ y + a, y ~ a + y + group)) {
    expect_warning(fit <- svr(formula, data, loss = "gaussian"), class = "svrtrim_warning_ignored")
    expect_equal(coef(fit), coef(suppressWarnings(lm(formula, data))), tolerance = 1e-6)
    expect_equal(predict(fit, data), fitted(fit))
  }
})

test_that("data can be a list, an environment, a matrix, a time series or absent", {
  data <- plane()
  expected <- coef(svr(y ~ u + v, data))
  for (holder in list(as.list(data), list2env(data), as.matrix(data), ts(data))) {
    expect_equal(coef(svr(y ~ u + v, holder)), expected)
  }
  expect_equal(coef(with(data, svr(y ~ u + v))), expected)
  expect_equal(unname(coef(svr(data$y ~ data$u + data[["v"]]))), unname(expected))
})

test_that("tibbles and data tables fit and predict like data frames", {
  skip_if_not_installed("tibble")
  skip_if_not_installed("data.table")
  data <- `row.names<-`(mixed_data()[c("a", "b", "town", "y")], NULL)
  data$a[3] <- NA
  expected <- svr_trim(y ~ ., data)
  from_matrix <- svr(as.matrix(data[2:1]), data$y)
  for (table in list(tibble::as_tibble(data), data.table::as.data.table(data))) {
    for (fit in list(svr_trim(y ~ ., table), svr_trim(table[, 1:3], table[, 4]))) {
      expect_identical(fitted(fit), fitted(expected))
      expect_identical(predict(fit, table), predict(expected, data))
    }
    expect_identical(predict(from_matrix, table), predict(from_matrix, data))
  }
})

test_that("sorting a data table in place does not reach into a fit made from it", {
  skip_if_not_installed("data.table")
  table <- data.table::as.data.table(mixed_data()[c("a", "group", "y")])
  fits <- list(svr(y ~ ., table), svr(table, 1:60))
  before <- serialize(lapply(fits, `[[`, "model"), NULL)
  data.table::setorderv(table, "a")
  expect_identical(lapply(fits, function(fit) as.list(fit$model)[1:3]),
                   lapply(unserialize(before), function(frame) as.list(frame)[1:3]))
})

test_that("model.frame() and model.matrix() read other data as they do for lm()", {
  data <- mixed_data()
  other <- transform(data[1:6, ], b = replace(b, 2, NA))
  fit <- svr(y ~ log(b) + group, data)
  reference <- lm(y ~ log(b) + group, data)
  expect_equal(model.matrix(fit, data = other), model.matrix(reference, data = other))
  expect_equal(c(model.frame(fit, data = other)), c(model.frame(reference, data = other)))
  expect_equal(model.matrix(fit, data = model.frame(fit)), model.matrix(reference))
  from_matrix <- svr(as.matrix(data[c("a", "b")]), data$y)
  expect_equal(model.matrix(from_matrix, data = other), model.matrix(y ~ a + b, other))
})

test_that("a call can be written in any of the usual ways", {
  data <- mixed_data()
  expected <- coef(svr(y ~ a, data, weights = w))
  passes_dots <- function(...) svr(...)
  fits <- list(
    svr(data = data, y ~ a, weights = w), svr("y ~ a", data, w),
    data |> svr(formula = y ~ a, weights = w), svr(terms(y ~ a), data, w),
    do.call(svr, list(y ~ a, data, data$w)), do.call("svr", list(y ~ a, data, quote(w))),
    passes_dots(y ~ a, data, weights = w), lapply(c(y ~ a), svr, data = data, weights = w)[[1]],
    Map(svr, c(y ~ a), list(data), list(data$w))[[1]]
  )
  for (fit in fits) expect_identical(coef(fit), expected)
  expect_identical(coef(update(passes_dots(y ~ a, data, weights = w), cost = NULL)), expected)
})

test_that("weights and subset can be local to a function that was handed the formula", {
  data <- mixed_data()
  expected <- coef(svr(y ~ a, data, weights = w, subset = 1:40))
  fit_with <- function(formula, weights, chosen) svr(formula, data, weights, chosen)
  expect_identical(coef(fit_with(y ~ a, data$w, 1:40)), expected)
})

test_that("a fit made in a function keeps the local values that it needs", {
  make <- function(data, degree) {
    shrink <- function(values) values / 10
    svr(y ~ poly(shrink(b), degree), data, loss = "gaussian")
  }
  data <- mixed_data()
  fit <- unserialize(serialize(make(data, 2), NULL))
  expect_equal(predict(fit, data[1:3, ]), fitted(lm(y ~ poly(b, 2), data))[1:3], tolerance = 1e-6)
})

test_that("update() changes the formula, the data and the settings", {
  data <- mixed_data()
  power <- 2
  fit <- svr_trim(y ~ a + b, data, weights = w, cost = 3)
  direct <- svr_trim(log(y) ~ a + I(b^power), data, weights = w, cost = 3)
  expect_identical(coef(update(fit, log(.) ~ . - b + I(b^power))), coef(direct))
  expect_identical(coef(update(fit, "log(.) ~ . - b + I(b^power)")), coef(direct))
  expect_identical(coef(update(fit, weights = NULL, cost = NULL)), coef(svr_trim(y ~ a + b, data)))
  expect_identical(update(fit, data = data[1:30, ])$rows, 1:30)
  rows <- 5:40
  expect_identical(update(fit, subset = rows)$rows, rows)
  expect_identical(update(fit, . ~ . - b, subset = rows)$rows, rows)
  from_xy <- svr(data[c("a", "b")], data$y)
  expect_identical(update(from_xy, loss = "huber")$loss, "huber")
  expect_error(update(from_xy, . ~ a), class = "svrtrim_error_unsupported")
})

test_that("a mixed model's bar is refused, and one between conditions means or", {
  d <- transform(mtcars, gear = factor(gear))
  barred <- c(mpg ~ wt + (1 | gear), mpg ~ (1 | am), mpg ~ wt | cyl | gear, mpg ~ wt || gear)
  for (formula in barred) {
    expect_error(svr_trim(formula, d), "random effects", class = "svrtrim_error_argument")
  }
  expect_equal(coef(svr(mpg ~ wt + (am | vs), d)), coef(svr(mpg ~ wt + I(am | vs), d)),
               ignore_attr = TRUE)
})
