# Parcels whose fee follows their weight and zone
parcels <- function(rows = 300) {
  zone <- sample(c("city", "country", "island"), rows, replace = TRUE)
  weight <- round(stats::runif(rows, 2, 20), 1)
  days <- round(c(city = 2, country = 5, island = 9)[zone] + stats::rnorm(rows, sd = 0.4), 1)
  fee <- round(5 + 1.5 * weight + 2 * days + stats::rnorm(rows, sd = 0.5), 2)
  parcel <- sprintf("%05d", sample(99999, rows))
  data.frame(parcel, zone, weight, days, fee, row.names = NULL)
}

# The same, with the decimal point of some fees moved
parcels_with_slips <- function(rows = 300, wrong = c(10, 20, 30, 40)) {
  table <- parcels(rows)
  table$fee[wrong] <- round(10 * table$fee[wrong], 1)
  table
}

local_page <- function(x, ..., home = parent.frame()) {
  testthat::skip_if_not_installed("htmltools")
  testthat::skip_if_not_installed("jsonlite")
  review_page(x, withr::local_tempfile(fileext = ".html", .local_envir = home), ...)
}

page_source <- function(file) paste(readLines(file, encoding = "UTF-8"), collapse = "\n")

# The data that a page holds
page_contents <- function(file) {
  line <- grep("id=\"data\"", readLines(file, encoding = "UTF-8"), fixed = TRUE, value = TRUE)
  jsonlite::fromJSON(gsub("^<script[^>]*>|</script>$", "", line), simplifyDataFrame = TRUE)
}
