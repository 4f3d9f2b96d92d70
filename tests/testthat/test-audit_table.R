test_that("each slip is named and undone, and nothing else is blamed", {
  clean <- patients()
  expect_identical(nrow(wrong_values(audit_table(clean))), 0L)
  cells <- wrong_values(audit_table(with_slips(clean)))
  cells <- cells[order(cells$row, cells$column), ]
  expect_identical(cells$row, c(10L, 20L, 20L, 30L, 40L, 50L, 60L))
  expect_identical(cells$cause, c(
    "decimal shift", "swap", "swap", "transposed digits", "sign", "change of unit",
    "missing-value code"
  ))
  truth <- mapply(function(i, name) clean[i, name], cells$row, cells$column)
  expect_identical(cells$suggestion[1:5], truth[1:5])
  expect_equal(cells$suggestion[6:7], truth[6:7], tolerance = 0.02)
  expect_identical(cells$other[2:3], c("waist", "height"))
})

test_that("an error of no known kind gets the expected value, and the intervals cover", {
  clean <- data <- patients(1500)
  rows <- seq(10, 1500, 20)
  data$span[rows] <- data$span[rows] + withr::with_seed(2, round(runif(75, 40, 400), 1))
  cells <- wrong_values(audit_table(data))
  expect_identical(cell_names(cells), sort(paste(rows, "span")))
  expect_gt(mean(cells$cause == "unknown"), 0.9)
  truth <- clean$span[cells$row]
  expect_gt(mean(cells$lower <= truth & truth <= cells$upper), 0.87)
  expect_equal(mean(cells$upper - cells$lower), 2 * 1.96 * 1.5, tolerance = 0.2)
})

test_that("it does not guess between two values that could each be wrong", {
  data <- withr::with_seed(1, data.frame(a = runif(200, 10, 20), e = rnorm(200, sd = 0.1)))
  data <- data.frame(a = data$a, b = 40 + data$a + data$e)
  data[7, ] <- c(12.34567891234, 57.65432198765)
  audit <- audit_table(data)
  cells <- wrong_values(audit)
  expect_identical(cell_names(cells), c("7 a", "7 b"))
  expect_identical(cells$cause, c("undecided", "undecided"))
  expect_identical(cells$other, rev(cells$column))
  expect_message(mended <- cleaned(audit, data, "repair"), "Left 2 values unchanged, in row 7")
  expect_equal(mended, data, ignore_attr = "changes")
  expect_identical(unname(which(is.na(cleaned(audit, data, "blank")))), c(7L, 207L))
})

test_that("skew, modes, floors, counts, curves and rounding are not errors", {
  data <- withr::with_seed(3, {
    u <- runif(800, 0, 3)
    data.frame(
      u, bend = sin(2 * u) + rnorm(800, sd = 0.1), income = round(rlnorm(800, 9 + u / 2)),
      modes = rnorm(800, sample(c(10, 50, 200), 800, TRUE, c(0.6, 0.3, 0.1))),
      spend = round(rexp(800) * 50 * (runif(800) < 0.3), 2), count = rpois(800, 1 + u),
      rating = sample(5, 800, TRUE), a = round(u, 1), b = round(2 * u, 1), total = round(3 * u, 1)
    )
  })
  expect_lte(nrow(outliers(audit_table(data))), 1)
})

test_that("zeros in a measurement are codes, unless the other columns foretell them", {
  data <- patients()
  data$temperature[1:30] <- 0
  data$height[21:40] <- 0
  data$works <- rep(c(TRUE, TRUE, TRUE, TRUE, FALSE), 60)
  data$hours <- data$works * withr::with_seed(1, round(rnorm(300, 40, 3)))
  cells <- wrong_values(audit_table(data))
  expect_setequal(cell_names(cells), c(paste(1:30, "temperature"), paste(21:40, "height")))
  expect_identical(unique(cells$cause), "missing-value code")
})

test_that("the order of rows, columns and levels, and the threads, change nothing", {
  data <- with_slips(patients())
  cells <- wrong_values(audit_table(data, control = svr_control(threads = 1)), suspects = TRUE)
  expect_identical(wrong_values(audit_table(data), suspects = TRUE), cells)
  turned <- transform(data, sex = relevel(sex, "male"))[300:1, 6:1]
  other <- transform(wrong_values(audit_table(turned), suspects = TRUE), row = 301L - row)
  expect_identical(cell_names(other), cell_names(cells))
  expect_equal(sort(other$expected), sort(cells$expected), tolerance = 1e-4)
})

test_that("rows beyond the sample that is learnt from are checked too", {
  data <- patients(9000)[2:5]
  rows <- seq(100, 9000, 200)
  data$waist[rows] <- data$waist[rows] / 10
  expect_identical(cell_names(wrong_values(audit_table(data))), sort(paste(rows, "waist")))
})

test_that("every kind of column is checked or named as left out", {
  data <- transform(
    patients(), code = sprintf("P%03d", 1:300), line = 1:300, ward_id = rep(1:30, 10), site = "A",
    seen = as.Date("2024-01-01") + (1:300 * 37) %% 365, note = paste("remark", 1:300), none = NA
  )
  data$files <- as.list(1:300)
  data$height[seq(1, 300, 7)] <- NA
  data$sex[5] <- NA
  data$seen[9] <- as.Date("1924-03-01")
  data$weight[8] <- Inf
  audit <- audit_table(data, id = ~code)
  reasons <- with(audit$columns, setNames(reason, column))
  expect_identical(reasons[c("line", "ward_id", "site", "note", "none", "files")], c(
    line = "an id", ward_id = "an id", site = "constant", note = "free text or an id",
    none = "too few values", files = "not numbers or labels"
  ))
  cells <- wrong_values(audit)
  expect_identical(cell_names(cells), c("8 weight", "9 seen"))
  expect_setequal(cells$code, c("P008", "P009"))
  expect_identical(cells$label[cells$row == 9], "1924-03-01")
  expect_identical(which(is.na(cleaned(audit, data, "blank")$seen)), 9L)
})

test_that("wrong labels and other spellings are found and mended", {
  data <- clean <- transform(iris, Species = as.character(Species))
  data$Species[c(3, 60, 61, 110)] <- c("virginica", "Versicolor", "versicolor ", "setosa")
  audit <- audit_table(data)
  cells <- wrong_values(audit)
  expect_setequal(paste(cells$row, cells$cause), c(
    "3 wrong label", "110 wrong label", "60 spelling", "61 spelling"
  ))
  expect_identical(cleaned(audit, data, "repair")$Species, clean$Species)
  expect_identical(cleaned(audit), data[-c(3, 110), ])
})

test_that("labels that the other columns only hint at are not judged", {
  data <- withr::with_seed(1, data.frame(x = rnorm(1500), e = rnorm(1500)))
  audit <- audit_table(data.frame(x = data$x, grade = cut(data$x + data$e, c(-9, -2:2 * 0.7, 9))))
  expect_identical(nrow(wrong_values(audit)), 0L)
  expect_match(audit$columns$reason[2], "say too little")
  # Some women are tall.
  expect_identical(nrow(outliers(audit_table(transform(patients(100), tall = height > 170)))), 0L)
})

test_that("a repair keeps the table's types, and a record of the old values", {
  clean <- transform(patients(), waist = as.integer(round(waist)))
  attr(clean$waist, "label") <- "Waist"
  data <- clean
  data$waist[4] <- data$waist[4] * 10L
  audit <- audit_table(data)
  mended <- cleaned(audit, data, "repair")
  expect_identical(`attr<-`(mended, "changes", NULL), clean)
  expect_identical(attr(mended, "changes"), data.frame(
    row = 4L, name = "4", column = "waist", old = as.character(data$waist[4]),
    new = as.character(clean$waist[4]), cause = "decimal shift", change = "repaired", by = "rule",
    note = NA_character_
  ))
  x <- unname(as.matrix(data[-1]))
  expect_identical(which(is.na(cleaned(audit_table(x), x, "blank"))), 604L)
  expect_identical(outliers(audit)[c("row", "columns")], data.frame(row = 4L, columns = "waist"))
  expect_identical(which(outliers(audit, all = TRUE)$outlier), 4L)
})

test_that("bad input is refused", {
  data <- patients(50)
  audit <- audit_table(data)
  expect_error(audit_table(1:10), class = "svrtrim_error_argument")
  expect_error(audit_table(data, level = 2), class = "svrtrim_error_argument")
  expect_error(audit_table(data[1:3, ]), "at least 8 rows", class = "svrtrim_error_data")
  expect_error(audit_table(data.frame(a = rep(1, 20))), "constant", class = "svrtrim_error_data")
  expect_error(cleaned(audit, data[50:1, ]), "differs in row", class = "svrtrim_error_argument")
  expect_error(audit_table(data, trusted = ~absent), "absent", class = "svrtrim_error_argument")
  expect_error(audit_table(data, rules = "height > 0"), class = "svrtrim_error_argument")
  expect_error(relations(data), class = "svrtrim_error_argument")
})

test_that("an audit prints as a short list, and draws as a map", {
  data <- transform(with_slips(patients()), code = sprintf("P%03d", 1:300), site = "A")
  data$temperature[101:106] <- 0
  audit <- audit_table(data, id = ~code)
  text <- paste(capture.output(print(audit)), collapse = " ")
  expect_match(text, "12 rows have a wrong value")
  expect_match(text, "`temperature` has 0 for a missing value in 6 rows: P101")
  expect_match(text, "Row P010: `weight` is [0-9]+ and should be")
  expect_match(text, "Not checked: `site` \\(constant\\)")
  expect_output(print(audit, n = 2), "and 5 more")
  tiles <- cell_map(audit, Inf, FALSE)$tiles
  expect_identical(tiles$key[tiles$y == 2 & tiles$key != "fits"], c("swap", "swap"))
  expect_identical(sum(tiles$key != "fits"), 13L)
  withr::local_pdf(NULL)
  for (shown in list(audit, audit_table(patients()))) expect_identical(plot(shown), shown)
  skip_if_not_installed("ggplot2")
  expect_identical(nrow(ggplot2::layer_data(ggplot2::autoplot(audit))), nrow(tiles))
  expect_silent(print(ggplot2::autoplot(audit_table(patients()))))
})

test_that("a zero is a suspect below values that run down towards it, and a code far below them", {
  set.seed(1)
  size <- stats::rnorm(200)
  d <- data.frame(
    rate = round(0.05 * exp(0.35 * size + stats::rnorm(200, sd = 0.1)), 4),
    height = round(170 + 8 * size + stats::rnorm(200, sd = 3), 1)
  )
  row <- order(size)[150]
  status_of_zero <- function(column) {
    d[row, column] <- 0
    found <- wrong_values(audit_table(d), suspects = TRUE)
    found$status[found$row == row & found$column == column]
  }
  expect_identical(status_of_zero("rate"), "suspect")
  expect_identical(status_of_zero("height"), "removed")
})

test_that("known slips in public tables are named", {
  for (name in c("carData", "MASS", "mlbench", "ggplot2")) skip_if_not_installed(name)
  davis <- wrong_values(audit_table(carData::Davis))
  expect_setequal(with(davis, paste(column, cause)[row == 12]), c("weight swap", "height swap"))
  expect_identical(with(wrong_values(audit_table(MASS::hills)), column[row == 18][1]), "time")
  data("PimaIndiansDiabetes", package = "mlbench", envir = environment())
  data("PimaIndiansDiabetes2", package = "mlbench", envir = environment())
  zeros <- wrong_values(audit_table(PimaIndiansDiabetes))
  impossible <- which(is.na(PimaIndiansDiabetes2), arr.ind = TRUE)
  expect_setequal(
    cell_names(zeros), paste(impossible[, 1], names(PimaIndiansDiabetes)[impossible[, 2]])
  )
  expect_identical(unique(zeros$cause), "missing-value code")
  widths <- subset(wrong_values(audit_table(ggplot2::diamonds[-(2:4)])), column == "y")$value
  expect_true(all(c(58.9, 31.8) %in% widths))
})
