test_that("totals, subtotals and headings among the rows are named as such", {
  data <- cbind(who = sprintf("P%03d", 1:60), patients(60)[2:4])
  sums <- function(rows, who) data.frame(who, as.list(colSums(data[rows, -1])))
  expect_identical(causes_by_row(rbind(data, sums(1:60, NA))), "61 total row")
  parted <- rbind(
    data[1:30, ], sums(1:30, "Subtotal"), data[31:60, ], sums(31:60, "Subtotal"),
    sums(1:60, "Total")
  )
  expect_identical(causes_by_row(parted), paste(c(31, 62, 63), "total row"))
  expect_identical(nrow(cleaned(audit_table(parted))), 60L)
  headed <- rbind(c(NA, "cm", "kg", "cm"), data, names(data))
  expect_identical(causes_by_row(headed), paste(c(1, 62), "not a number"))
  data$who[4] <- "Total Oil"
  expect_false("4 total row" %in% causes_by_row(data, suspects = TRUE))
})

test_that("a repeated row is removed only if chance cannot explain it", {
  data <- invoices()
  expect_identical(causes_by_row(data[c(1:300, 7, 8), ]), paste(301:302, "duplicate"))
  ratings <- withr::with_seed(1, as.data.frame(matrix(sample(5, 2000, TRUE), 500)))
  expect_identical(causes_by_row(ratings), character())
  expect_identical(causes_by_row(iris), character())
  data$order[20] <- data$order[5]
  found <- wrong_values(audit_table(data, id = ~order), suspects = TRUE)
  expect_match(found$evidence[found$row == 20], "same `order` as row 5")
})

test_that("a code is known by its evidence, whatever its digits", {
  for (code in c(-555, -888, 12345, 0)) {
    data <- patients()
    data$waist[1:30] <- code
    expect_setequal(causes_by_row(data), paste(1:30, "missing-value code"))
    expect_identical(which(is.na(repaired(data)$waist)), 1:30)
  }
})

test_that("ceilings, true zeros, small groups and long tails are left alone", {
  data <- withr::with_seed(1, {
    role <- rep(c("clerk", "analyst", "director"), c(500, 480, 20))
    data.frame(
      role, pay = round(ifelse(role == "director", 33e4, 3e4) * rlnorm(1000, 0, 0.1)),
      age = pmin(round(runif(1000, 20, 90)), 80),
      spend = round(rlnorm(1000, 4) * (runif(1000) < 0.6)),
      seconds = round(10 + abs(rt(1000, 3)), 1), rain = round(rgamma(1000, 0.2, 0.05), 1)
    )
  })
  expect_identical(repaired(data), data)
  expect_lte(nrow(outliers(audit_table(data))), 2)
})

test_that("a saved audit judges new rows without the old table", {
  audit <- audit_table(invoices(), id = ~order)
  audit$data <- audit$data[0, ]
  audit <- unserialize(serialize(audit, NULL))
  batch <- clean <- invoices(15, seed = 2)
  expect_identical(nrow(wrong_values(audit, newdata = batch)), 0L)
  batch$price[1] <- 10 * batch$price[1]
  batch$town[2] <- setdiff(batch$town, batch$town[2])[1]
  batch$town[3] <- toupper(batch$town[3])
  batch$shipped[4] <- as.Date(sub("2024", "2025", batch$shipped[4]))
  found <- wrong_values(audit, newdata = batch)
  expect_identical(
    found$cause[order(found$row)], c("decimal shift", "contradiction", "spelling", "wrong year")
  )
  expect_equal(cleaned(audit, action = "repair", newdata = batch), clean, ignore_attr = "changes")
  expect_setequal(outliers(audit, newdata = batch)$order, batch$order[c(1, 2, 4)])
  expect_identical(nrow(wrong_values(audit, newdata = batch[0, ])), 0L)
  expect_error(wrong_values(audit, newdata = iris), "none of", class = "svrtrim_error_data")
})

test_that("new rows are judged as the audit's own were, one at a time too", {
  audit <- audit_table(patients())
  batch <- with_slips(patients(seed = 2))
  shown <- c("row", "column", "cause")
  by_cell <- function(found) `row.names<-`(found[order(found$row, found$column), shown], NULL)
  expect_identical(
    by_cell(wrong_values(audit, newdata = batch)), by_cell(wrong_values(audit_table(batch)))
  )
  expect_identical(wrong_values(audit, newdata = batch[10, ])$cause, "decimal shift")
  batch$weight[1] <- "n/a"
  expect_identical(wrong_values(audit, newdata = batch[1:2, ])$cause, "missing-value code")
  audit$model$parts$numbers$records[[2]]$counts <- 1
  expect_error(wrong_values(audit, newdata = batch), "damaged", class = "svrtrim_error_argument")
})

test_that("the model does not grow with the rows", {
  sizes <- vapply(
    c(5000, 20000), function(rows) c(object.size(audit_table(patients(rows)[2:3])$model)), 0
  )
  expect_lt(sizes[2], 1.1 * sizes[1])
})

test_that("an audit that the last release saved gives what it gave", {
  saved <- readRDS(test_path("fixtures", "audit-format-2.rds"))
  expect_identical(wrong_values(saved$audit, suspects = TRUE)[names(saved$values)], saved$values)
  expect_identical(outliers(saved$audit, all = TRUE), saved$outliers)
  expect_identical(cleaned(saved$audit), saved$kept)
  expect_output(print(saved$audit), "Row F010: `Sepal.Length` is 49 and should be 4.9")
  expect_identical(nrow(relations(saved$audit)), 0L)
  expect_error(outliers(saved$audit, newdata = iris), "again", class = "svrtrim_error_unsupported")
  saved$audit$format_version <- 4L
  expect_error(print(saved$audit), "newer", class = "svrtrim_error_unsupported")
})

test_that("svr_trim() warns of a total, which a line through the origin fits", {
  shops <- withr::with_seed(1, data.frame(staff = sample(5:60, 40), row.names = paste0("S", 1:40)))
  shops$sales <- withr::with_seed(2, round(shops$staff * rnorm(40, 100, 5)))
  summed <- rbind(shops, Total = colSums(shops))
  total <- "svrtrim_warning_total"
  expect_warning(svr_trim(sales ~ staff, summed), "row Total", class = total)
  expect_warning(svr_trim(log(sales) ~ log(staff), summed[41:1, ]), "row Total", class = total)
  expect_warning(svr_trim(sales / staff ~ staff, summed), class = total)
  expect_silent(svr_trim(sales ~ staff, summed, weights = rep(1:0, c(40, 1))))
  expect_silent(svr_trim(sales ~ staff, shops))
})

test_that("many rows with one slip of scale do not hide each other, and a group is no slip", {
  clean <- patients()
  tens <- transform(clean, weight = weight * rep(c(10, 1), c(45, 255)))
  expect_equal(repaired(tens), clean)
  inches <- transform(clean, span = round(span / rep(c(2.54, 1), c(60, 240)), 1))
  expect_setequal(causes_by_row(inches), paste(1:60, "change of unit"))
  expect_equal(repaired(inches), clean, tolerance = 1e-3)
  group <- withr::with_seed(1, data.frame(
    pay = round(rep(c(3e5, 3e4), c(30, 270)) * rlnorm(300, 0, 0.1)), age = sample(20:65, 300, TRUE)
  ))
  expect_identical(causes_by_row(group), character())
})

test_that("a change of -1 and the log of one are no codes", {
  withr::local_seed(11)
  d <- data.frame(
    a = rnorm(300), b = rnorm(300), change = sample(-1:1, 300, TRUE, c(1, 6, 1)),
    log_count = log(sample(c(1, 20:60), 300, TRUE, c(3, rep(1, 41)))), visits = rpois(300, 6)
  )
  d$visits[1:20] <- -1
  found <- wrong_values(audit_table(d))
  expect_identical(unique(found$column), "visits")
  expect_setequal(found$row, 1:20)
})
