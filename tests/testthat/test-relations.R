rules_of <- function(data, kinds) with(relations(audit_table(data)), rule[kind %in% kinds])

test_that("a table's equations, keys and orders are learnt, and a clean table is left alone", {
  audit <- audit_table(invoices())
  learnt <- relations(audit)
  expect_named(learnt, c("rule", "kind", "kept", "broken"))
  expect_setequal(learnt$rule[learnt$kind != "bound"], c(
    "total = postage + net", "net = quantity * price", "zip fixes town", "ordered <= shipped"
  ))
  expect_identical(unique(learnt$broken), 0L)
  expect_identical(nrow(wrong_values(audit)), 0L)
})

test_that("equations of each kind are found, to their rounding", {
  withr::local_seed(1)
  weight <- round(rnorm(200, 70, 10), 1)
  height <- round(rnorm(200, 170, 9))
  celsius <- round(runif(200, -5, 30), 1)
  parts <- matrix(rexp(800), 200)
  data <- data.frame(
    weight, height, bmi = round(1e4 * weight / height^2, 1), celsius,
    fahrenheit = round(1.8 * celsius + 32, 1), p = round(100 * parts / rowSums(parts), 1)
  )
  expect_identical(rules_of(data, "ratio"), "bmi = 10000 * weight / height^2")
  expect_identical(rules_of(data, "sum"), "fahrenheit = 1.8 * celsius + 32")
  expect_match(rules_of(data, "shares"), "^p.. [+] p.. [+] p.. [+] p.. = 100$")

  items <- as.data.frame(matrix(rbinom(2400, 1, 0.5), 200))
  items$score <- rowSums(items)
  expect_length(strsplit(rules_of(items, "sum"), "+", fixed = TRUE)[[1]], 12)
  expect_length(rules_of(patients(), c("sum", "difference", "product", "ratio", "key")), 0)
})

test_that("a part that is mostly zero belongs to its sum", {
  data <- invoices()[c("net", "price", "postage", "total")]
  data$fee <- replace(numeric(300), 1:6 * 40, c(5, 12, 7.5, 30, 4, 9))
  data$total <- data$total + data$fee
  audit <- audit_table(data)
  expect_match(relations(audit)$rule[1], "fee")
  expect_identical(nrow(wrong_values(audit)), 0L)
})

test_that("equations are found where no row is complete", {
  data <- withr::with_seed(1, as.data.frame(matrix(round(rlnorm(4500, 3), 1), 150)))
  data$V7 <- data$V2 + data$V25
  data[withr::with_seed(2, matrix(runif(4500) < 0.15, 150))] <- NA
  expect_identical(rules_of(data, "sum"), "V7 = V25 + V2")
})

test_that("clock times that pass midnight are right, and one that misses its delay is not", {
  withr::local_seed(1)
  hhmm <- function(minutes) (minutes %% 1440) %/% 60 * 100 + minutes %% 60
  due <- sample(300:1439, 400, TRUE)
  delay <- round(rexp(400, 1 / 60))
  data <- data.frame(due = hhmm(due), left = hhmm(due + delay), delay)
  expect_identical(rules_of(data, "clock"), "left = due + delay, on the clock")
  expect_identical(causes_by_row(data), character())
  data$left[7] <- 1275
  expect_identical(unique(wrong_values(audit_table(data))$row), 7L)
})

test_that("the cell that breaks an equation is located, and restored exactly", {
  data <- clean <- invoices()
  data$price[10] <- 10 * data$price[10]
  data$net[20] <- data$net[20] + 37.21
  data$total[30] <- 1e10
  data$quantity[40] <- -data$quantity[40]
  data[50, c("postage", "total")] <- data[50, c("total", "postage")]
  expect_equal(repaired(data), clean)
  found <- wrong_values(audit_table(data))
  expect_identical(found$cause[order(found$row)], c(
    "decimal shift", "broken rule", "broken rule", "sign", "swap", "swap"
  ))
  expect_match(found$evidence[found$row == 30], paste("total = postage . net.*", clean$total[30]))
})

test_that("a breach that any term could explain is not repaired, unless the others are trusted", {
  clean <- withr::with_seed(1, data.frame(a = sample(100, 200, TRUE), b = sample(100, 200, TRUE)))
  clean[5, ] <- c(40L, 50L)
  data <- clean <- transform(clean, total = a + b)
  data$total[5] <- 103L
  expect_identical(causes_by_row(data), "5 undecided")
  expect_identical(repaired(data), data)
  expect_identical(repaired(data, trusted = ~ a + b), clean)
})

test_that("an extreme row that keeps its equation is at most a suspect", {
  data <- invoices()
  data[3, c("quantity", "net", "total")] <- with(
    data[3, ], c(900, 900 * price, 900 * price + postage)
  )
  expect_identical(causes_by_row(data), character())
  expect_true(3 %in% wrong_values(audit_table(data), suspects = TRUE)$row)
})

test_that("a wall is an order, and a tendency is not", {
  withr::local_seed(1)
  data <- data.frame(start = sample(7000, 1000))
  data <- clean <- transform(data, stop = start + round(rexp(1000, 1 / 40)))
  rows <- which(abs(clean$stop - clean$start - 40) < 10)[1:3]
  data[rows, ] <- data[rows, 2:1]
  expect_identical(rules_of(data, "order"), "start <= stop")
  expect_equal(repaired(data), clean)
  expect_length(rules_of(transform(clean, stop = start + round(rnorm(1000, 100, 40))), "order"), 0)
})

test_that("a key restores and fills the values that it fixes", {
  data <- clean <- invoices()
  data$town[4] <- setdiff(data$town, data$town[4])[1]
  data$town[9] <- NA
  expect_identical(causes_by_row(data), c("4 contradiction", "9 contradiction"))
  expect_identical(repaired(data), clean)
})

test_that("a value that changes at a subject's last visit is not overwritten", {
  data <- withr::with_seed(1, data.frame(
    person = rep(sprintf("P%03d", 1:100), each = 4), year = 2001:2004, pay = round(rlnorm(400, 8)),
    town = rep(sample(c("Ashford", "Bristol", "Durham"), 100, TRUE), each = 4)
  ))
  data$town[1:6 * 40] <- "Exeter"
  expect_identical(repaired(data), data)
  expect_identical(nrow(outliers(audit_table(data))), 0L)
})

test_that("a column that is missing exactly when another says so is known", {
  data <- transform(patients(), died = as.integer(1:300 %% 3 == 0))
  data$cause <- ifelse(data$died == 1, c("heart", "cancer"), NA)
  data$cause[1] <- "heart"
  expect_identical(rules_of(data, "missing"), "cause is missing when died is 0")
  expect_true("1 broken rule" %in% causes_by_row(data, suspects = TRUE))
})

test_that("the user's rules name rows, and no repair breaks one", {
  skip_if_not_installed("validate")
  data <- patients()
  data$weight[10] <- 10 * data$weight[10]
  rules <- validate::validator(temperature < 37.5, span > 0)
  audit <- audit_table(data, rules = rules)
  found <- wrong_values(audit)
  expect_setequal(found$row[found$cause == "broken rule"], which(data$temperature >= 37.5))
  given <- subset(relations(audit), kind == "given")
  expect_identical(given$rule, c("temperature < 37.5", "span > 0"))
  expect_identical(given$broken, c(sum(data$temperature >= 37.5), 0L))
  expect_identical(
    nrow(wrong_values(audit, newdata = transform(data[1, ], temperature = 37.5))), 1L
  )

  data$heavy <- seq_len(300) == 10
  expect_identical(repaired(data, rules = validate::validator(heavy == FALSE | weight > 200)), data)
  expect_error(
    audit_table(data, rules = validate::validator(absent > 0)), "absent",
    class = "svrtrim_error_argument"
  )
  expect_warning(
    audit_table(data, rules = validate::validator(mean(height) > 200)),
    class = "svrtrim_warning_rule"
  )
})
