removed_cells <- function(...) wrong_values(..., suspects = FALSE)

test_that("cells are named in the user's own variables, however the model is written", {
  data <- clean <- patients()
  data$height[10] <- data$height[10] * 10
  data$waist[20] <- data$waist[20] / 10
  data[30, c("waist", "weight")] <- data[30, c("weight", "waist")]
  x <- data[c("height", "waist")]
  power <- 2
  fits <- list(
    svr_trim(weight ~ height + waist + sex, data),
    svr_trim(log(weight) ~ log(height) * sex + I(waist^power) + log(waist), data),
    svr_trim(weight ~ . - span - temperature + offset(height / 2), data, subset = 300:2),
    svr_trim(data$weight ~ data$height + sqrt(data$waist)),
    svr_trim(x, data$weight),
    svr_trim(as.matrix(x), data$weight)
  )
  for (fit in fits) {
    cells <- removed_cells(fit)
    cells$column[cells$column == "y"] <- "weight"
    expect_setequal(cells$row, outliers(fit)$row)
    cells <- cells[cells$row %in% c(10, 20, 30), ]
    wanted <- c("10 height", "20 waist", "30 waist", "30 weight")
    expect_identical(cell_names(cells), wanted[c(10, 20, 30, 30) %in% cells$row])
    expect_gte(nrow(cells), 3)
    expect_identical(cells$suggestion, mapply(function(i, j) clean[i, j], cells$row, cells$column))
  }
})

test_that("a kernel fit tests slips against its own curve", {
  data <- withr::with_seed(1, data.frame(u = round(runif(400, 0, 10), 2), e = rnorm(400, 0, 0.2)))
  data <- clean <- data.frame(u = data$u, y = round(20 + 5 * sin(2 * data$u) + data$e, 2))
  data$y[5] <- data$y[5] * 10
  data$y[6] <- -data$y[6]
  fit <- svr_trim(y ~ u, data, kernel = kernel_rbf(gamma = 5))
  cells <- removed_cells(fit)
  cells <- cells[match(5:6, cells$row), ]
  expect_identical(cells$cause, c("decimal shift", "sign"))
  expect_identical(cells$suggestion, clean$y[5:6])
})

test_that("a row off a line is undecided, unless one value is out of range", {
  data <- withr::with_seed(1, data.frame(x = runif(200, 10, 20), y = rnorm(200, 40, 0.1)))
  data$y <- data$y + data$x
  data[7, ] <- c(12.34567891234, 57.65432198765)
  data$y[8] <- data$y[8] + 33
  cells <- removed_cells(svr_trim(y ~ x, data))
  expect_identical(cell_names(cells), c("7 x", "7 y", "8 y"))
  expect_identical(cells$cause[order(cells$row)], c("undecided", "undecided", "unknown"))
  expect_equal(cells$expected[cells$column == "x"], 17.65, tolerance = 0.01)
})

test_that("a wrong level is named as the factor, not as a dummy", {
  data <- withr::with_seed(1, data.frame(x = runif(150), g = gl(3, 50), e = rnorm(150, 0, 0.05)))
  data <- transform(data, y = x + c(0, 10, 30)[g] + e)
  data$g[1] <- "3"
  fit <- svr_trim(y ~ x + g, data)
  cells <- removed_cells(fit)
  expect_identical(cells$suggested_label[cells$column == "g"], "1")
})

test_that("rows are the data's, ids are carried, and the table is found or refused", {
  data <- transform(patients(), code = sprintf("P%03d", 1:300))
  data$waist[2] <- NA
  data$weight[10] <- data$weight[10] * 10
  fit <- svr_trim(log(weight) ~ log(waist), data, id = ~code)
  cells <- wrong_values(fit)
  first <- data.frame(row = 10L, name = "10", code = "P010", column = "weight")
  expect_identical(cells[1, 1:4], first)
  expect_identical(which(is.na(cleaned(fit, data, "blank")$weight)), 10L)
  expect_identical(which(is.na(cleaned(fit, data[-2, ], "blank")$weight)), 9L)
  plain <- svr_trim(weight ~ waist, data)
  kept <- data
  data$waist <- data$waist + 1
  expect_error(wrong_values(fit, data), "not the table", class = "svrtrim_error_argument")
  expect_identical(wrong_values(fit, kept), cells)
  expect_identical(wrong_values(plain)$row[1], 10L)
})

test_that("a fit with no flags has an empty table of the same columns", {
  full <- wrong_values(svr_trim(weight ~ waist, with_slips(patients())))
  expect_message(none <- wrong_values(svr(weight ~ waist, patients())), "svr_trim")
  expect_identical(none, full[0, ])
  expect_error(wrong_values(lm(dist ~ speed, cars)), class = "svrtrim_error_argument")
})

test_that("known slips in public tables are named", {
  for (name in c("carData", "MASS")) skip_if_not_installed(name)
  davis <- subset(wrong_values(svr_trim(weight ~ height + sex, carData::Davis)), row == 12)
  expect_setequal(paste(davis$column, davis$cause), c("weight swap", "height swap"))
  hills <- wrong_values(svr_trim(time ~ dist + climb, MASS::hills))
  expect_identical(hills$column[hills$row == 18][1], "time")
})

test_that("a trusted column is never blamed", {
  data <- withr::with_seed(1, data.frame(x = runif(200, 10, 20), y = rnorm(200, 40, 0.1)))
  data$y <- data$y + data$x
  data[7, ] <- c(12.34567891234, 57.65432198765)
  fit <- svr_trim(y ~ x, data)
  blamed <- function(x, trusted) with(removed_cells(x, trusted = trusted), paste(column, cause))
  for (x in list(fit, audit_table(data))) {
    expect_identical(blamed(x, ~x), "y unknown")
    expect_identical(blamed(x, "y"), "x unknown")
    expect_error(blamed(x, ~z), "`z`", class = "svrtrim_error_argument")
  }
  expect_identical(blamed(fit, ~ x + y), "NA unknown")
})

test_that("the interval is the fit's own, and the evidence can be checked against the table", {
  data <- clean <- patients(1500)
  rownames(data) <- sprintf("p%04d", 1:1500)
  rows <- seq(10, 1500, 30)
  data$span[rows] <- data$span[rows] + withr::with_seed(2, round(runif(50, 60, 400), 1))
  fit <- svr_trim(span ~ height, data)
  cells <- removed_cells(fit, trusted = ~height)
  expect_identical(cells$name, rownames(data)[cells$row])
  expect_equal(cells$expected, unname(fitted(fit)[cells$row]))
  expect_equal(mean(cells$upper - cells$lower), 2 * 1.96 * 1.5, tolerance = 0.15)
  expect_gt(mean(cells$cause == "unknown"), 0.9)
  wanted <- paste0("is ", cells$value[1], ", where rows like it have ", round(cells$lower[1], 1))
  expect_match(cells$evidence[1], wanted, fixed = TRUE)
})

test_that("a long tail is no slip", {
  data <- withr::with_seed(1, data.frame(x = runif(2000, 1, 5), e = rlnorm(2000, sdlog = 0.9)))
  data$y <- round(10 + 2 * data$x + 3 * data$e, 1)
  rule <- rule_robust(tails = "normal", crowds = "any")
  cells <- wrong_values(svr_trim(y ~ x, data, rule = rule))
  expect_gt(nrow(cells), 10)
  expect_true(all(cells$cause %in% c("unknown", "undecided")))
})

test_that("a handful of standards is enough, and so is a model with no predictor", {
  data <- data.frame(
    conc = c(0, 1, 2, 5, 10, 20, 50, 100), area = c(0.3, 10.4, 19.8, 50.9, 99.1, 150, 502, 995)
  )
  fit <- suppressWarnings(svr_trim(area ~ conc, data), classes = "svrtrim_warning_trimming")
  expect_true(6 %in% wrong_values(fit)$row)
  cells <- removed_cells(svr_trim(temperature ~ 1, with_slips(patients())))
  expect_identical(cells$cause[cells$row == 30], "transposed digits")
})

test_that("a predictor's interval is that of inverse regression", {
  data <- withr::with_seed(1, data.frame(x = rnorm(1000, 0, 5), e = rnorm(1000)))
  data$y <- 2 * data$x + data$e
  data$x[1:5] <- -999
  cells <- removed_cells(svr_trim(y ~ x, data))
  cells <- cells[cells$cause == "missing-value code", ]
  wanted <- predict(lm(x ~ y, data[-(1:5), ]), data[cells$row, ], interval = "prediction")
  expect_setequal(cells$row, 1:5)
  expect_lt(max(abs(as.matrix(cells[c("expected", "lower", "upper")]) - wanted)), 0.15)
  expect_equal(noise_density(c(-30, 0, 2)), dt(c(-30, 0, 2), 4))
})

test_that("a fit that was shrunk on purpose explains a row by the rule that flagged it", {
  data <- clean <- transform(patients(), ward = gl(60, 5))
  data$weight[21] <- data$weight[21] + 40
  data$waist[30] <- data$waist[30] / 10
  x <- data[c("height", "waist")]
  fitters <- list(
    function(...) svr_trim(weight ~ height + waist + sex, data, ...),
    function(...) svr_trim(log(weight) ~ log(height) + log(waist) + offset(span / 900), data, ...),
    function(...) svr_trim(weight ~ height + waist + sex | ward, data, ...),
    function(...) svr_trim(weight ~ ward + height + waist + sex, data, ...),
    function(...) svr_trim(weight ~ height + waist + sex, data, kernel = "rbf", ...),
    function(...) svr_trim(as.matrix(x), data$weight, ...)
  )
  for (fitter in fitters) {
    found <- lapply(list(fitter(), fitter(cost = 1e-5), fitter(epsilon = 30)), function(fit) {
      cells <- removed_cells(fit, data)
      cells[match(c(21, 30), cells$row), ]
    })
    width <- found[[1]]$upper - found[[1]]$lower
    for (cells in found[-1]) {
      expect_identical(cells$suggestion[2], clean$waist[30])
      expect_lt(max(abs(cells$lower - found[[1]]$lower) / width), 0.25)
      expect_lt(max(abs(cells$upper - found[[1]]$upper) / width), 0.25)
    }
  }
})
