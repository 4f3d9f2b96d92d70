# Related measurements, recorded to one decimal, in two groups.
patients <- function(rows = 300, seed = 1) {
  withr::local_seed(seed)
  sex <- factor(sample(c("female", "male"), rows, TRUE))
  height <- rnorm(rows, 163 + 14 * (sex == "male"), 6)
  weight <- 23 * (height / 100)^2 * exp(rnorm(rows, sd = 0.06))
  data.frame(
    sex, height = round(height, 1), weight = round(weight, 1),
    waist = round(30 + 0.8 * weight + rnorm(rows), 1),
    span = round(1.02 * height + rnorm(rows, sd = 1.5), 1),
    temperature = round(rnorm(rows, 36.8, 0.3), 1)
  )
}

# One slip of each kind, in rows 10, 20, ..., 60.
with_slips <- function(data) {
  data$weight[10] <- 10 * data$weight[10]
  data[20, c("height", "waist")] <- data[20, c("waist", "height")]
  data$temperature[30] <- sub("(.)(.)", "\\2\\1", data$temperature[30])
  data$temperature <- as.double(data$temperature)
  data$span[40] <- -data$span[40]
  data$span[50] <- round(data$span[50] / 2.54, 1)
  data$waist[60] <- -999
  data
}

cell_names <- function(cells) sort(paste(cells$row, cells$column))

# Lines of an invoice, held together by a key, a product, a sum and an order of dates.
invoices <- function(rows = 300, seed = 1) {
  withr::local_seed(seed)
  zip <- sample(30, rows, TRUE)
  towns <- c("Ashford", "Bristol", "Carlisle", "Durham", "Exeter", "Falmouth", "Glasgow", "Hexham")
  data <- data.frame(
    order = sprintf("A-%04d", sample(9999, rows)), zip = sprintf("Z%02d", zip),
    town = towns[1 + zip %% 8], quantity = sample(20, rows, TRUE),
    price = round(rlnorm(rows, 3, 0.6), 2), postage = round(runif(rows, 2, 9), 2),
    ordered = as.Date("2024-01-01") + sample(0:180, rows, TRUE)
  )
  data$net <- round(data$quantity * data$price, 2)
  data$total <- round(data$net + data$postage, 2)
  data$shipped <- data$ordered + rpois(rows, 3)
  data
}

repaired <- function(data, ...) {
  `attr<-`(suppressMessages(cleaned(audit_table(data, ...), data, "repair")), "changes", NULL)
}

causes_by_row <- function(data, ..., suspects = FALSE) {
  found <- wrong_values(audit_table(data, ...), suspects = suspects)
  sort(unique(paste(found$row, found$cause)))
}
