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
