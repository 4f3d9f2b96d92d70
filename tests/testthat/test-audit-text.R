test_that("text among numbers is read, and the column keeps its other checks", {
  clean <- patients()
  clean$weight[1:8] <- c(70, 65.5, 61.2, 60, 68.0389, 66, 66, 66)
  clean <- clean[c("weight", "temperature")]
  data <- clean
  data$weight[20] <- 10 * data$weight[20]
  data$weight[1:8] <- c("7O", "65,5", "61.2 kg", "60KG", "150 lb", "n/a", "see notes", "<50")
  found <- wrong_values(audit_table(data))
  found <- found[order(found$row), ]
  expect_identical(found$row, c(1:8, 20L))
  expect_identical(found$cause, c(
    "not a number", "format", "format", "format", "change of unit", "missing-value code",
    "not a number", "not a number", "decimal shift"
  ))
  expect_match(found$evidence[5], "from lb to kg (a factor of 0.4536)", fixed = TRUE)
  mended <- repaired(data)$weight
  expect_identical(mended[6:8], c(NA, "see notes", "<50"))
  expect_equal(as.double(mended[-(6:8)]), clean$weight[-(6:8)])
})

test_that("a style that the whole column shares is no error, and repairs follow it", {
  clean <- patients()
  for (style in list(function(x) paste(x, "kg"), function(x) chartr(".", ",", x))) {
    data <- transform(clean, weight = style(replace(weight, 10, 10 * weight[10])))
    expect_identical(causes_by_row(data), "10 decimal shift")
    expect_identical(repaired(data)$weight, style(clean$weight))
  }
})

test_that("codes and categories that look like numbers stay as they are", {
  data <- transform(
    patients(), seat = paste0(1:30, c("A", "B", "C", "D")), branch = sprintf("%03d", 1:50),
    band = c("0-9", "10-19", "20+"), place = c("1st", "2nd", "3rd", "4th"), league = c("NA", "AL")
  )
  expect_identical(causes_by_row(data), character())
})

test_that("typos are mended, and labels that are only alike are not", {
  clean <- transform(
    patients(), town = c("Birmingham", "Manchester", "Leeds", "Type I", "active"),
    unit = rep(c("mW", "MW"), c(180, 120))
  )
  clean$town[c(9, 10, 15)] <- c("Type II", "inactive", "Leeds")
  clean <- withr::with_seed(1, transform(clean, unit = sample(unit)))
  data <- clean
  data$town[1:3] <- c("Birmingam", "Mancehster", "Leedds")
  expect_identical(causes_by_row(data), paste(1:3, "typo"))
  expect_identical(repaired(data), clean)
})

test_that("codes of an odd shape are listed, and put in shape where that loses nothing", {
  data <- clean <- invoices()
  data$order[1:3] <- c(tolower(data$order[1]), sub("-", "", data$order[2]), "A-12")
  expect_identical(causes_by_row(data), paste(1:3, "format"))
  expect_identical(repaired(data)$order, replace(clean$order, 3, "A-12"))
  expect_identical(repaired(data, id = ~order), data)
})

test_that("an id changes no verdict on the other columns", {
  data <- with_slips(patients())
  data$site <- c("north", "south", "east")
  data$site[7] <- "North"
  shown <- c("row", "column", "cause", "suggestion", "confidence", "status")
  found <- wrong_values(audit_table(data), suspects = TRUE)
  named <- wrong_values(audit_table(data, id = ~ site + sex), suspects = TRUE)
  expect_equal(named[shown], found[!found$column %in% c("site", "sex"), shown], ignore_attr = TRUE)
})

test_that("dates in text are read, and other formats are put in the column's", {
  clean <- invoices()
  clean$ordered[1:4] <- clean$shipped[1:4] <- as.Date("2024-03-25")
  clean$ordered <- format(clean$ordered, "%d/%m/%Y")
  data <- clean
  data$ordered[1:4] <- c("2024-03-25", "03/25/2024", "25.03.2024", "31/02/2024")
  expect_identical(causes_by_row(data), c("1 format", "2 day and month", "3 format", "4 format"))
  expect_identical(repaired(data)$ordered, replace(clean$ordered, 4, "31/02/2024"))
})

test_that("wrong years and swapped days do not hide each other", {
  clean <- invoices()
  clean[21:23, "ordered"] <- as.Date(c("2024-02-05", "2024-03-09", "2024-06-01"))
  clean$shipped[21:23] <- clean$ordered[21:23] + 2
  data <- clean
  data$shipped[1:15] <- as.Date(sub("2024", "2023", data$shipped[1:15]))
  data$ordered[16] <- as.Date(sub("2024", "2042", data$ordered[16]))
  data$ordered[21:23] <- as.Date(format(data$ordered[21:23], "%Y-%d-%m"))
  expect_setequal(causes_by_row(data), c(paste(1:16, "wrong year"), paste(21:23, "day and month")))
  expect_identical(repaired(data), clean)
})

test_that("a date is judged by its neighbours if the table is in order, and seasons are no slip", {
  data <- clean <- data.frame(day = as.Date("2021-06-01") + 0:899, level = sin(1:900))
  data$day[215:219] <- data$day[215:219] - 365
  expect_identical(repaired(data), clean)
  summers <- clean[format(clean$day, "%m") %in% c("06", "07"), ]
  expect_identical(causes_by_row(summers), character())
})

test_that("text that is not valid in its encoding is passed by", {
  data <- transform(
    patients(), town = c("Malm\xf6", "Lund", "Ystad"), weight = as.character(weight)
  )
  data$weight[2] <- "70\xb0"
  expect_identical(causes_by_row(data), "2 not a number")
})
