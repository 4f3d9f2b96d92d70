diary <- local({
  data <- report_data()
  data$x[2] <- NA
  transform(data, day = as.Date("2024-01-01") + 4 * 1:90, code = paste0("R", 1:90))
})

test_that("residuals are drawn against a column that the model does not use", {
  data <- diary
  fit <- svr_trim(y ~ x + z, data, subset = -1, id = ~code)
  panel <- function(against, table = NULL) {
    against_panels(fit, against, table, quote(day), environment())[[1]]
  }
  for (drawn in list(panel(~day), panel("day", data), panel(data$day))) {
    points <- drawn$points[order(drawn$points$row), ]
    expect_identical(points$x, as.double(data$day[-(1:2)]))
    expect_identical(points$y, unname(residuals(fit)))
    expect_identical(drawn$xlab, "day")
    expect_match(names(drawn$ticks)[1], "Jan")
  }
  expect_named(panel(~g)$ticks, c("a", "b", "c"))
  expect_true(all(c("R5", "R22", "R60") %in% drawn_text(plot(fit, against = ~day))$text))
  expect_error(panel(~dya), "no column `dya`", class = "svrtrim_error_argument")
  expect_error(panel(1:100), "each row", class = "svrtrim_error_argument")
  expect_error(panel(~day, data[90:1, ]), "not the table", class = "svrtrim_error_argument")
  expect_warning(
    gapped <- panel(replace(data$day, 5, NA)), "R5", class = "svrtrim_warning_ignored"
  )
  expect_identical(nrow(gapped$points), 87L)
})

test_that("the trend follows a step in time", {
  data <- transform(diary, y = y + 2 * (day > day[45]))
  fit <- svr_trim(y ~ x + z, data)
  trend <- lines_of(against_panels(fit, ~day, data, NULL, NULL)[[1]], "Trend")[[1]]
  expect_within(mean(tail(trend$y, 20)) - mean(head(trend$y, 20)), 2, 0.5)
})

test_that("autoplot() draws the same, alone or beside other panels", {
  skip_if_not_installed("ggplot2")
  data <- diary
  fit <- svr_trim(y ~ x + z, data)
  panels <- function(...) nrow(ggplot2::ggplot_build(ggplot2::autoplot(fit, ...))$layout$layout)
  expect_identical(panels(against = ~day), 1L)
  expect_identical(panels(which = "qq", against = ~ day + z), 3L)
})
