repaired <- function(...) suppressMessages(cleaned(..., action = "repair"))
without_log <- function(table) `attr<-`(table, "changes", NULL)

# The weight in row 10 is ten times too large.
tenfold <- function(data = patients(200)) {
  data$weight[10] <- 10 * data$weight[10]
  data
}

test_that("a repair undoes slips, blanks codes, and counts what it leaves", {
  clean <- patients()
  data <- tenfold(clean)
  data$waist[20] <- -999
  data$weight[30] <- data$weight[30] + 47.3
  data[40, c("waist", "height")] <- 9999
  fit <- svr_trim(weight ~ waist + height, data)
  expect_message(mended <- cleaned(fit, data, "repair"), "Left 1 value unchanged, in row 30")
  wanted <- clean
  wanted$waist[c(20, 40)] <- wanted$height[40] <- NA
  wanted$weight[30] <- data$weight[30]
  expect_equal(without_log(mended), wanted)
  expect_match(removal_note(mended), "rule blanked 3 values .* and repaired 1 value \\(row 10\\)")
})

test_that("two slips in one row are both found", {
  data <- clean <- patients()
  data$weight[10] <- data$weight[10] * 10
  data$waist[10] <- data$waist[10] * 100
  cells <- wrong_values(svr_trim(weight ~ waist, data), suspects = FALSE)
  expect_identical(cell_names(cells), c("10 waist", "10 weight"))
})

test_that("a crowd with one offset is no slip, and a crowd in another unit is", {
  data <- clean <- patients(600)
  rows <- seq(10, 600, 50)
  data$weight[rows] <- data$weight[rows] + 36
  expect_identical(repaired(svr_trim(weight ~ waist, data), data)$weight, data$weight)
  data$weight[rows] <- round(clean$weight[rows] * 2.20462, 1)
  fit <- svr_trim(weight ~ waist, data)
  expect_match(wrong_values(fit)$evidence[1], "converted from pounds to kilograms")
  mended <- repaired(fit, data)
  expect_lt(max(abs(mended$weight - clean$weight)), 0.11)
})

test_that("a wrong group or a design's value is never written over, nor blamed on the response", {
  withr::local_seed(1)
  data <- expand.grid(dose = c(1, 10, 100), site = sprintf("s%02d", 1:60), twice = 1:3)
  data$y <- round(20 + 0.3 * data$dose + 2 * as.integer(data$site) + rnorm(540, sd = 0.5), 1)
  data$site[c(4, 50, 100)] <- c("s40", "s55", "s02")
  data$y[200] <- data$y[200] + 27
  for (formula in list(y ~ dose + site, y ~ dose | site)) {
    fit <- suppressWarnings(svr_trim(formula, data))
    expect_true(all(c(4, 50, 100, 200) %in% outliers(fit)$row))
    expect_identical(without_log(repaired(fit, data)), data)
  }
})

test_that("a few salaries that are only high stay", {
  data <- withr::with_seed(1, data.frame(age = sample(20:65, 150, TRUE), e = rnorm(150, 0, 0.7)))
  data$pay <- signif(30000 * exp(data$age / 100 + data$e), 2)
  data$pay[1:8] <- c(42, 21, 27, 10, 35, 60, 18, 50) * 1e6
  for (formula in list(pay ~ age, log(pay) ~ age)) {
    fit <- suppressWarnings(svr_trim(formula, data))
    expect_true(all(1:8 %in% outliers(fit)$row))
    expect_identical(repaired(fit, data)$pay, data$pay)
  }
})

test_that("a value goes back only to the column that it came from", {
  clean <- patients(200)
  data <- transform(tenfold(clean), y = 1:200)
  x <- data[c("waist", "height")]
  outside <- data$weight
  fits <- list(
    svr_trim(x, data$weight), svr_trim(as.matrix(x), data$weight), svr_trim(outside ~ waist, data),
    svr_trim(log(outside) ~ I(waist - mean(waist)), data), svr_trim(scale(weight) ~ waist, data)
  )
  for (fit in fits) {
    mended <- repaired(fit, data)
    expect_identical(mended$y, data$y)
    expect_equal(mended$weight, clean$weight)
  }
  other <- transform(data, weight = rev(weight))
  logged <- svr_trim(x, log(data$weight))
  for (fit in list(logged, svr_trim(data$weight ~ waist, other))) {
    expect_error(cleaned(fit, other, "blank"), "No column", class = "svrtrim_error_argument")
  }
})

test_that("nothing done to the result in place reaches the user's table, nor the other way", {
  skip_if_not_installed("data.table")
  for (make in list(identity, data.table::as.data.table)) {
    for (action in c("drop", "blank", "repair")) {
      data <- make(tenfold())
      before <- data.table::copy(data)
      for (result in list(svr_trim(weight ~ waist, data), audit_table(data))) {
        table <- data.table::setDT(cleaned(result, data, action))
        data.table::setkeyv(table, "height")
        data.table::setnames(table, "span", "reach")
        data.table::set(table, 1L, "temperature", 0)
        data.table::setattr(table$sex, "levels", c("f", "m"))
        expect_identical(data, before)
      }
    }
  }
})

test_that("a table that was sorted or edited in place is noticed", {
  skip_if_not_installed("data.table")
  edits <- list(
    function(data) data.table::setorderv(data, "height"),
    function(data) data.table::set(data, 3L, "waist", 80)
  )
  for (edit in edits) {
    for (make in list(data.table::copy, data.table::as.data.table)) {
      data <- make(tenfold())
      results <- list(svr_trim(weight ~ log(waist), data), audit_table(data))
      edit(data)
      for (result in results) {
        expect_error(cleaned(result, data, "repair"), "not the table", class = "svrtrim_error")
      }
    }
  }
})

test_that("so is one edit to a removed row of a table too large to copy", {
  skip_if_not_installed("data.table")
  data <- withr::with_seed(1, data.frame(a = rnorm(4e5), b = rnorm(4e5), e = rnorm(4e5)))
  data$y <- data$a + data$b + data$e
  data$a[77] <- 500
  fit <- svr_trim(y ~ a + b, data)
  expect_identical(wrong_values(fit)$column[1], "a")
  data.table::set(data, 77L, "a", 0.5)
  expect_error(cleaned(fit, data), class = "svrtrim_error")
})

test_that("keys, indices and groups are true of the result", {
  skip_if_not_installed("data.table")
  data <- data.table::as.data.table(tenfold())
  for (key in c("weight", "height")) {
    data.table::setkeyv(data, key)
    data.table::setindexv(data, "weight")
    fit <- svr_trim(weight ~ waist, data)
    expect_identical(data.table::key(repaired(fit, data)), if (key == "height") key)
    for (table in list(repaired(fit, data), cleaned(fit, data))) {
      expect_null(data.table::indices(table))
      expect_silent(data.table::set(table, j = "more", value = 1))
    }
    expect_identical(data.table::indices(data), "weight")
  }
  skip_if_not_installed("dplyr")
  grouped <- dplyr::group_by(tenfold(), dplyr::across(c("sex", "weight")))
  fit <- svr_trim(weight ~ waist, grouped)
  for (table in list(repaired(fit, grouped), cleaned(fit, grouped))) {
    again <- dplyr::group_by(dplyr::ungroup(table), dplyr::across(c("sex", "weight")))
    expect_identical(dplyr::group_data(table), dplyr::group_data(again))
  }
})

test_that("a matrix is repaired as a matrix, and its rows keep their names", {
  clean <- as.matrix(patients(200)[-1])
  rownames(clean) <- sprintf("p%03d", 1:200)
  data <- replace(clean, cbind(10, 3), 10 * clean[10, 3])
  mended <- repaired(svr_trim(data[, c("height", "waist")], data[, "weight"]), data)
  expect_equal(without_log(mended), clean)
  expect_identical(attr(mended, "changes")$name, "p010")
})

test_that("new rows are explained and cleaned by the same model", {
  old <- transform(patients(), code = 1:300)
  clean <- transform(patients(40, seed = 2), code = 1001:1040)
  batch <- tenfold(clean)
  batch$waist[20] <- batch$waist[20] / 10
  for (formula in list(weight ~ waist + sex, log(weight) ~ poly(waist, 2))) {
    fit <- svr_trim(formula, old, id = ~code)
    cells <- wrong_values(fit, suspects = FALSE, newdata = batch)
    expect_setequal(paste(cells$code, cells$column), c("1010 weight", "1020 waist"))
    expect_equal(without_log(repaired(fit, newdata = batch)), clean)
    expect_identical(cleaned(fit, newdata = batch), batch[-c(10, 20), ])
    expect_equal(wrong_values(fit, newdata = batch[10, ])$suggestion, clean$weight[10])
  }
  fit$call$data <- quote(long_gone)
  expect_equal(without_log(repaired(fit, newdata = batch)), clean)
  expect_error(wrong_values(fit, newdata = batch[10, ]), "too few", class = "svrtrim_error_data")
  batch$waist[3] <- NA
  expect_warning(wrong_values(fit, newdata = batch), "1003", class = "svrtrim_warning_ignored")
})

test_that("a classifier's new rows get their labels", {
  withr::local_seed(1)
  fit <- svc_trim(y ~ u + v, relabel(blobs(100, 2, apart = 8), c(5, 50, 150)))
  clean <- blobs(20, 2, apart = 8)
  batch <- relabel(clean, 7)
  expect_identical(wrong_values(fit, suspects = FALSE, newdata = batch)$row, 7L)
  expect_identical(repaired(fit, newdata = batch)$y, clean$y)
})
