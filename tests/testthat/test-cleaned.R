# Rows 5 and 20 are wrong, row 2 has a missing value and row 3 no weight.
ledger <- function() {
  data <- transform(plane(40), code = sprintf("R%02d", 1:40), w = replace(rep(1, 40), 3, 0))
  data$y[c(5, 20)] <- data$y[c(5, 20)] + 50
  data$u[2] <- NA
  data
}

test_that("the removed rows go, and no others", {
  data <- ledger()
  fits <- list(
    svr_trim(y ~ u + v, data, weights = w, subset = 39:1),
    svr_trim(I(2 * y) ~ I(u - 1) + poly(v, 2), data, na.action = na.exclude),
    svr_trim(data$y ~ data$u + data$v),
    svr_trim(data[c("u", "v")], data$y),
    svr_trim(unname(as.matrix(data[c("u", "v")])), data$y),
    svr_tune(y ~ u + v, data, rule = "robust", cost = 100, epsilon = 0.1, folds = 2)
  )
  for (fit in fits) {
    expect_identical(cleaned(fit, data), data[-c(5, 20), ])
    expect_error(cleaned(fit, data[40:1, ]), "not the table", class = "svrtrim_error_argument")
  }
  expect_identical(cleaned(fits[[1]]), data[-c(5, 20), ])
  x <- as.matrix(data[1:2])
  expect_identical(cleaned(svr_trim(x, data$y), x), x[-c(5, 20), ])
  expect_identical(cleaned(svr_trim(y ~ x, ramp()), ramp()), ramp())
  expect_warning(cleaned(svr(y ~ u, data), data), "svr_trim", class = "svrtrim_warning_ignored")
})

test_that("a classifier's rows go too", {
  data <- climates()
  data$y[2] <- "warm"
  expect_identical(cleaned(svc_trim(y ~ x, data, rule = "misclassified"), data), data[-2, ])
})

test_that("another table is refused, with the reason", {
  data <- ledger()
  fit <- svr_trim(y ~ u + log(v + 1), data, subset = 1:30, id = ~code)
  refused <- function(other, pattern) {
    expect_error(cleaned(fit, other), pattern, class = "svrtrim_error_argument")
  }
  refused(data[1:35, ], "has 35 rows, and that had 40")
  refused(rbind(data, data), "has 80 rows")
  refused(transform(data, v = replace(v, 9, 99)), "`log\\(v \\+ 1\\)` differs in row 9")
  refused(transform(data, code = rev(code)), "`code` differs in row 1")
  refused(data[names(data) != "u"], "no column `u`")
  refused(1:40, "a data frame")
  expect_identical(ncol(cleaned(fit, cbind(data, more = 1))), 6L)
  expect_error(cleaned(fit, data, "delete"), class = "svrtrim_error_argument")
  expect_error(cleaned(lm(y ~ u, data), data), class = "svrtrim_error_argument")
})

test_that("the table and its columns keep their classes and labels", {
  skip_if_not_installed("tibble")
  skip_if_not_installed("data.table")
  data <- transform(ledger(), day = as.Date("2024-01-01") + 1:40, f = factor(code))
  attr(data$v, "label") <- "Visits"
  data$notes <- as.list(1:40)
  for (table in list(data, tibble::as_tibble(data), data.table::as.data.table(data))) {
    kept <- cleaned(svr_trim(y ~ u + v, table), table)
    expect_identical(class(kept), class(table))
    expect_identical(lapply(kept, attributes), lapply(table, attributes))
    expect_identical(kept$code, data$code[-c(5, 20)])
  }
})

test_that("augment() refuses other rows, and carries the id", {
  skip_if_not_installed("generics")
  data <- ledger()
  fit <- svr_trim(y ~ u + v, data[1:18, ], id = ~code)
  expect_error(generics::augment(fit, data[19:40, ]), "newdata", class = "svrtrim_error_argument")
  expect_error(generics::augment(fit, data[19:36, ]), "newdata", class = "svrtrim_error_argument")
  table <- generics::augment(fit)
  expect_identical(table$code[table$.outlier], "R05")
  expect_identical(generics::augment(fit, na.omit(data[1:18, ]))$.outlier, table$.outlier)
})
