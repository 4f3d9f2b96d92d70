# Row 10 has a tenfold weight, and row 20 one that is far too high for no known reason.
visits <- function(data = patients(200)) {
  data <- cbind(code = sprintf("%04d", 1:200), data)
  data$weight[10] <- 10 * data$weight[10]
  data$weight[20] <- data$weight[20] + 47.3
  data
}

decide <- function(data, rows, decision, corrected = NA, column = "weight") {
  data.frame(
    code = data$code[rows], column, value = data[[column]][rows], decision, corrected,
    note = "checked"
  )
}

visit_fit <- function(data, ...) svr_trim(weight ~ waist + height, data, id = ~code, ...)

test_that("a decision overrides the rule in every action, for a fit and an audit", {
  data <- visits()
  answers <- decide(data, c(20, 30, 40), c("right", "wrong", ""), c(NA, NA, 70.5))
  true <- patients(200)$weight[10]
  for (result in list(visit_fit(data), audit_table(data, id = ~code))) {
    weights <- function(action) cleaned(result, data, action, decisions = answers)$weight
    expect_identical(weights("drop"), replace(data$weight, 40, 70.5)[-c(10, 30)])
    expect_identical(weights("blank"), replace(data$weight, c(10, 30, 40), c(NA, NA, 70.5)))
    expect_identical(weights("repair"), replace(data$weight, c(10, 30, 40), c(true, NA, 70.5)))
    mended <- cleaned(result, data, "repair", decisions = answers)
    log <- attr(mended, "changes")
    expect_identical(
      paste(log$code, log$by, log$note),
      c("0010 rule NA", "0030 decision checked", "0040 decision checked")
    )
    expect_match(removal_note(mended), "rule repaired 1 value \\(code 0010\\). A reviewer's")
  }
})

test_that("a fit heeds decisions after a sort, and says which rows were the reviewer's", {
  data <- visits()
  answers <- decide(data, c(20, 30, 40), c("right", "wrong", "wrong"), c(NA, NA, 70.5))
  answers$corrected[3] <- data$weight[40] + 0.1
  sorted <- `row.names<-`(data[order(data$height), ], NULL)
  fit <- visit_fit(sorted, decisions = answers)
  expect_setequal(outliers(fit)$code, c("0010", "0030"))
  by_hand <- transform(data, weight = replace(weight, 40, answers$corrected[3]))[-c(10, 30), ]
  plain <- svr(weight ~ waist + height, by_hand, cost = fit$cost, epsilon = fit$epsilon)
  expect_equal(coef(fit), coef(plain), tolerance = 1e-5)
  expect_identical(nobs(fit), 198L)
  expect_setequal(cleaned(fit, sorted)$weight, by_hand$weight)
  expect_match(removal_note(fit), paste(
    "decisions removed 1 row as wrong \\(code 0030\\), corrected 1 row \\(code 0040\\) and",
    "confirmed 1 row as right \\(code 0020\\). The other 199 .* It removed 1 row .*code 0010\\),",
    "leaving 198"
  ))
  expect_output(print(fit), "Removed 1 of 199")
  expect_false("0020" %in% wrong_values(fit)$code)
  expect_equal(coef(update(fit, data = sorted, decisions = answers)), coef(fit))
  expect_true(all(is.finite(confint(fit))))
  expect_s3_class(compare_fits(fit), "svrtrim_comparison")
  xy <- svr_trim(
    sorted[c("code", "waist", "height")], sorted$weight, id = ~code,
    decisions = transform(answers, column = "y")
  )
  expect_equal(coef(xy), coef(fit))
  expect_identical(cleaned(xy, sorted)$weight, cleaned(fit, sorted)$weight)
})

test_that("a correction mends a row that could not be used", {
  data <- visits()
  data$waist[5] <- NA
  answers <- decide(data, 5, "", patients(200)$waist[5], "waist")
  fit <- svr_trim(weight ~ log(waist), data, id = ~code, decisions = answers)
  expect_length(fitted(fit), 200)
  expect_identical(cleaned(fit, data, "blank")$waist, patients(200)$waist)
})

test_that("an old decision does not shield a new error in its row", {
  data <- visits()
  answers <- decide(data, 10, "right", column = "height")
  expect_true(10 %in% outliers(visit_fit(data, decisions = answers))$row)
  expect_false("0010" %in% cleaned(visit_fit(data), data, decisions = answers)$code)
  outside <- decide(data, 30, "wrong", column = "span")
  expect_message(fit <- visit_fit(data, decisions = outside), "does not use")
  expect_identical(coef(fit), coef(visit_fit(data)))
})

test_that("an audit and a classifier remember theirs", {
  data <- visits()
  audit <- audit_table(data, id = ~code, decisions = decide(data, c(20, 30), c("right", "wrong")))
  expect_setequal(outliers(audit)$code, c("0010", "0030"))
  expect_identical(cleaned(audit)$code, data$code[-c(10, 30)])
  expect_output(print(audit), "0030")
  expect_match(removal_note(audit), "as wrong \\(code 0030\\).*error in 1 row \\(code 0010\\)")

  withr::local_seed(1)
  clean <- blobs(100, 2, apart = 8)
  data <- relabel(clean, c(5, 50, 150))
  answers <- data.frame(
    row = c(5, 50, 60), column = "y", decision = c("right", "wrong", "wrong"),
    corrected = c(NA, toupper(clean$y[50]), NA)
  )
  fit <- svc_trim(y ~ u + v, data, rule = "misclassified", decisions = answers)
  expect_setequal(outliers(fit)$row, c(60, 150))
  wanted <- replace(replace(clean$y, 5, data$y[5]), 60, NA)
  expect_identical(cleaned(fit, data, "blank")$y, replace(wanted, 150, NA))
})

test_that("one of two labels that is found wrong becomes the other", {
  withr::local_seed(1)
  data <- blobs(100, 2, apart = 2)
  fit <- svc_trim(y ~ u + v, data)
  answer <- cbind(wrong_values(fit)[1, ], decision = "wrong")
  expect_identical(answer$status, "suspect")
  mended <- list(
    cleaned(fit, data, "repair", answer),
    cleaned(svc_trim(y ~ u + v, data, decisions = answer), data, "repair")
  )
  for (table in mended) expect_identical(which(table$y != data$y), answer$row)
})

test_that("a decision on one half of a swap bears on the other", {
  data <- clean <- cbind(code = 1:200, patients(200))
  data[7, c("weight", "height")] <- data[7, c("height", "weight")]
  fit <- visit_fit(data)
  row <- function(decision) unlist(cleaned(fit, data, "repair", decide(data, 7, decision))[7, 3:4])
  expect_identical(row("wrong"), unlist(clean[7, 3:4]))
  expect_identical(row("right"), unlist(data[7, 3:4]))
})

test_that("one whose value has changed or whose row is gone is reported, and not applied", {
  data <- visits()
  answers <- decide(data, c(20, 30, 40), c("right", "wrong", "wrong"))
  answers$column[3] <- "mass"
  later <- data[-30, ]
  later$weight[20] <- later$weight[20] + 0.1
  expect_warning(
    fit <- visit_fit(later, decisions = answers),
    "line 2 \\(0030\\), since no row .*line 1 \\(0020\\), since the value .*no column `mass`",
    class = "svrtrim_warning_decisions"
  )
  expect_setequal(outliers(fit)$code, c("0010", "0020"))
})

test_that("the list survives a spreadsheet", {
  data <- visits()
  names(data)[1] <- "visit code"
  data$weight[20] <- data$weight[20] + 1e-3 / 3
  fit <- svr_trim(weight ~ waist + height, data, id = ~`visit code`)
  sheet <- wrong_values(fit, suspects = FALSE)
  sheet <- cbind(sheet, decision = c("wrong", "right"), corrected = c(61.5, NA), note = "=A1")
  wanted <- cleaned(fit, data, "repair", decisions = sheet)
  expect_identical(wanted$weight, replace(data$weight, 10, 61.5))
  file <- withr::local_tempfile()
  saved <- function(table, write = utils::write.csv, read = utils::read.csv, ...) {
    write(table, file, row.names = FALSE, na = "")
    read(file, ...)
  }
  typed <- sheet[c(2, NA, 1, 1, NA), -(1:2)]
  typed[c("decision", "column", "note")] <- list(
    c(" RIGHT", "", "Wrong ", "wrong\u00a0", " "), c("Weight", "", "weight ", "weight", ""), "'=A1"
  )
  variants <- list(
    saved(sheet), saved(typed), saved(sheet, colClasses = "character"),
    saved(sheet, stringsAsFactors = TRUE), saved(sheet, utils::write.csv2, utils::read.csv2),
    saved(sheet, utils::write.csv2, sep = ";"), saved(setNames(sheet, toupper(names(sheet)))),
    saved(replace(sheet, "value", signif(sheet$value, 9))), sheet[names(sheet) != "visit code"]
  )
  for (variant in variants) expect_identical(cleaned(fit, data, "repair", variant), wanted)
})

test_that("what is ambiguous or unreadable is refused, with the cause", {
  data <- transform(visits(), day = as.Date("2024-01-01") + 1:200)
  fit <- visit_fit(data)
  refused <- function(answers, pattern) {
    expect_error(cleaned(fit, data, decisions = answers), pattern, class = "svrtrim_error")
  }
  refused(decide(data, 10, "wrnog"), "line 1 .* \"wrnog\"")
  refused(decide(data, 10, "wrong", "1,234"), "two ways")
  refused(decide(data, 10, "wrong", "about 60"), "no number")
  refused(decide(data, 10, "wrong", "01/02/2024", "day"), "two ways")
  refused(decide(data, 10, "right", 60), "but corrects")
  refused(decide(data, c(10, 10), c("right", "wrong")), "Line 2 .* contradicts line 1")
  refused(decide(data, 10, "wrong")[-1], "column `code`")
  refused(utils::read.csv(text = "code;column;decision\n0010;weight;wrong"), "read.csv2")
  refused(utils::read.csv(text = "Review,,\ncode,column,decision\n0010,weight,wrong"), "skip")
  refused("decisions.csv", "a data frame")
  mended <- cleaned(fit, data, decisions = decide(data, 1, "wrong", "31.01.2024", "day"))
  expect_identical(mended$day[1], as.Date("2024-01-31"))
  by_day <- svr_trim(weight ~ waist, data, id = ~day)
  for (day in list("2024-01-21", "1/21/2024", 45312)) {
    answer <- data.frame(day, column = "weight", decision = "Right.")
    expect_identical(cleaned(by_day, data, decisions = answer)$code, data$code[-10])
  }

  everything <- decide(data, 1:200, "wrong")
  expect_error(visit_fit(data, decisions = everything), class = "svrtrim_error_decisions")

  data$code[11] <- "10"
  twins <- data.frame(code = 10, column = "weight", decision = "right")
  expect_warning(visit_fit(data, decisions = twins), "more than one row")
  fit <- visit_fit(data, decisions = cbind(twins, value = data$weight[10]))
  expect_identical(outliers(fit)$row, 20L)
})
