# Every output tells of the same rows.

# The numbers that end the first of some printed sentences to match
printed_rows <- function(x, start) {
  text <- paste(trimws(capture.output(print(x))), collapse = " ")
  found <- regmatches(text, regexec(paste0(start, "[^:]*: ([^.]*)[.]"), text))[[1]][2]
  if (is.na(found)) integer() else as.integer(strsplit(found, "\\D+")[[1]])
}

expect_one_story <- function(fit, data, panels, decided_wrong = integer()) {
  listed <- outliers(fit, suspects = TRUE)
  cells <- wrong_values(fit, data)
  removed <- listed$row[listed$status == "removed"]
  suspects <- listed$row[listed$status == "suspect"]
  testthat::expect_identical(sort(removed), fit$rows[fit$removed])
  testthat::expect_setequal(cells$row[cells$status == "removed"], removed)
  testthat::expect_setequal(cells$row[cells$status == "suspect"], suspects)
  dropped <- setdiff(row.names(data), row.names(cleaned(fit, data)))
  testthat::expect_setequal(dropped, as.character(removed))
  testthat::expect_identical(printed_rows(fit, "Removed"), setdiff(removed, decided_wrong))
  testthat::expect_identical(head(printed_rows(fit, "suspects?"), 5), head(suspects, 5))
  for (panel in panels(fit, NULL)) {
    points <- panel$points
    testthat::expect_identical(fit$rows[points$row[startsWith(points$key, "Removed")]], removed)
    testthat::expect_identical(fit$rows[points$row[points$key == "Suspect"]], suspects)
  }
  # The score and the p-value say why the rule removed a row.
  by_rule <- listed[listed$outlier & !listed$row %in% decided_wrong, ]
  testthat::expect_true(all(by_rule$p_value < 0.05))
  testthat::expect_true(all(is.finite(by_rule$score)))
  removed
}

reviewed <- function(column, right, wrong) {
  data.frame(row = c(right, wrong), column, decision = c("right", "wrong"))
}

test_that("a regression's outputs agree, with decisions too", {
  data <- patients()
  data$height[10] <- data$height[10] * 10
  data$weight[c(20, 30)] <- c(999, data$weight[30] + 60)
  data[40, c("waist", "weight")] <- data[40, c("weight", "waist")] * c(3, 1)
  data$waist[2] <- NA
  formula <- weight ~ height + waist + sex
  removed <- expect_one_story(svr_trim(formula, data), data, regression_panels)
  expect_true(all(c(10, 20, 30, 40) %in% removed))
  fit <- svr_trim(formula, data, decisions = reviewed("weight", 30, 50))
  expect_setequal(expect_one_story(fit, data, regression_panels, 50), c(setdiff(removed, 30), 50))
  thesis <- svr_trim(formula, data, rule = "thesis")
  expect_setequal(wrong_values(thesis)$row, outliers(thesis)$row)
})

test_that("a classifier's outputs agree, with decisions too", {
  data <- relabel(blobs(), c(5, 150, 250))
  expect_setequal(expect_one_story(robust_labels(data), data, classifier_panels), c(5, 150, 250))
  fit <- robust_labels(data, decisions = reviewed("y", 5, 20))
  expect_setequal(expect_one_story(fit, data, classifier_panels, 20), c(20, 150, 250))
})

test_that("a series' outputs agree, with decisions too", {
  data <- withr::with_seed(1, data.frame(t = 1:300, y = round(50 + cumsum(rnorm(300)), 2)))
  data$y[c(50, 120, 200)] <- c(10 * data$y[50], data$y[120] + 20, -999)
  fit <- svr_trim(y ~ 1, data, time = t)
  expect_setequal(expect_one_story(fit, data, regression_panels), c(50, 120, 200))
  fit <- svr_trim(y ~ 1, data, time = t, decisions = reviewed("y", 120, 70))
  expect_setequal(expect_one_story(fit, data, regression_panels, 70), c(50, 70, 200))
})

test_that("an audit's outputs agree, with decisions too", {
  data <- patients()
  data$height[10] <- data$height[10] * 10
  data$weight[c(20, 30)] <- c(999, data$weight[30] / 10)
  removed_by <- function(audit) {
    removed <- sort(outliers(audit)$row)
    cells <- wrong_values(audit)
    expect_setequal(cells$row[cells$status == "removed"], removed)
    expect_identical(setdiff(row.names(data), row.names(cleaned(audit))), as.character(removed))
    printed <- grep("^  Row ", capture.output(print(audit)), value = TRUE)
    expect_identical(sort(as.integer(sub("^  Row (\\d+).*", "\\1", printed))), removed)
    expect_identical(cell_map(audit, 30, FALSE)$rows, as.character(removed))
    removed
  }
  expect_identical(removed_by(audit_table(data)), c(10L, 20L, 30L))
  decided <- audit_table(data, decisions = reviewed("weight", 30, 50))
  expect_identical(removed_by(decided), c(10L, 20L, 50L))
})
