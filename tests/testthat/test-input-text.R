read_column <- function(cells, factors = FALSE) {
  lines <- c("size;y", paste0(cells, ";", seq_along(cells)))
  utils::read.csv(text = lines, sep = ";", stringsAsFactors = factors)
}

test_that("numbers that were read as text are refused, with the column and the value", {
  sizes <- format(round(900 + 37.25 * (1:30), 2), trim = TRUE)
  grouped <- prettyNum(sizes, big.mark = ",")
  columns <- c(
    lapply(c("n/a", "-", "#DIV/0!", "size", "<0.5", "12 kg", "1O5"), replace, x = sizes, list = 9),
    list(
      chartr(".", ",", sizes), grouped, chartr(".,", ",.", grouped), chartr(",", " ", grouped),
      chartr(",", "'", grouped), paste0("$", sizes), paste0(sizes, "%"),
      c(18:80, rep(c("refused", "unknown"), 9)), c(18:80, 18:80, "forty", "4O"),
      replace(sizes, 4, "(12.50)"), replace(sizes, 4:28, "n/a")[c(1:30, 1:3)]
    )
  )
  for (cells in columns) {
    culprits <- cells[is.na(suppressWarnings(as.numeric(cells)))]
    factors <- if (sum(cells == "n/a") > 1) FALSE else c(FALSE, TRUE)
    for (data in lapply(factors, read_column, cells = cells)) {
      error <- expect_error(svr(y ~ size, data), "`size` looks numeric", class = "svrtrim_error")
      named <- sub('.*such as "([^"]*)".*', "\\1", conditionMessage(error))
      expect_true(named %in% culprits)
    }
  }
})

test_that("such a column is caught wherever it is used", {
  data <- read_column(replace(1:30 / 4, 7, "n/a"))
  fit <- svr(y ~ size, data.frame(size = 1:9, y = 1:9))
  named <- "size.* looks numeric.*\"n/a\""
  expect_error(svr(size ~ y, data), named)
  expect_error(svr_trim(y ~ log(size), data), named)
  expect_error(svr(y ~ offset(size), data), named)
  expect_error(svc(y > 9 ~ size, data), named)
  expect_error(svr(data["size"], data$y), named)
  expect_error(svr(as.matrix(data[2:1]), data$y), named)
  expect_error(predict(fit, data), named)
  expect_error(svr(y ~ 1, data, weights = size), "`weights` looks numeric.*\"n/a\"")
  expect_length(coef(svr(y ~ factor(size), data)), 30)
  expect_error(svr(y ~ factor(size) + absent, data), "absent")
})

test_that("a few repeated values are refused only if they show a misread file", {
  expect_error(svr(y ~ size, read_column(rep(c("0,5", "1", "2"), 10))), "dec = ")
  expect_error(svr(y ~ size, read_column(rep(c(4, 6, 8, "n/a"), 10))), "na.strings")
})

test_that("real categories raise no alarm", {
  categories <- list(
    c("1", "2", "3"), c("0.5", "1", "2"), c("0", "1", "2", "3+"), c("1", "2", "3", "unknown"),
    c("10%", "20%", "50%"), c("18-24", "25-34", "65+"), c("yes", "no", "n/a"), c("", "a", "b"),
    c("1st", "2nd", "3rd"), c("1.1", "1.2", "2.1", "other"), c(1:22, "X", "Y"),
    sprintf("%05d", 1:40 * 307), paste0("S", 1:40), paste0(1:12, "\u6708"),
    paste0("1.", 1:30, ".0"),
    format(as.Date("2021-03-01") + 1:30), format(as.Date("2021-03-01") + 1:30, "%d.%m.%Y")
  )
  for (labels in categories) {
    for (values in list(labels, factor(labels))) {
      data <- data.frame(kind = rep(values, 4), y = ripple(4 * length(labels)))
      expect_length(coef(svr(y ~ kind, data)), length(labels))
    }
  }
  data <- data.frame(kind = factor(1:50), step = ordered(c(1:24, "more")), y = ripple(100))
  expect_length(coef(svr(y ~ kind, data)), 50)
  expect_length(coef(svr(y ~ step, data)), 25)
})

test_that("no categorical column of R's own data sets raises an alarm", {
  tables <- Filter(is.data.frame, as.list(as.environment("package:datasets")))
  columns <- Filter(is.factor, unlist(lapply(tables, as.list), recursive = FALSE))
  expect_gt(length(columns), 20)
  for (name in names(columns)) expect_silent(check_text_column(columns[[name]], name))
})

test_that("a level that a stray space has split is pointed out", {
  data <- mixed_data()
  data$town[3] <- "Ely "
  expect_warning(svr(y ~ town, data), '"Ely" and "Ely "', class = "svrtrim_warning_data")
})

test_that("text in a broken encoding is still a category", {
  towns <- c("K\xf6ln 1", "Bonn", "Ulm")
  expect_silent(check_text_column(towns, "town"))
  expect_silent(warn_similar_levels(towns, "town"))
})
