test_that("a factor level whose rows are all flagged is kept, with a warning that names it", {
  data <- transform(ramp(40), site = rep(c("main", "annex"), c(38, 2)))
  data$y[39:40] <- data$y[39:40] + c(30, -30)
  expect_warning(
    fit <- svr_trim(y ~ x + site, data, rule = rule_thesis(k = 2)), "\"annex\" of `site`",
    class = "svrtrim_warning_trimming"
  )
  expect_false(all(39:40 %in% outliers(fit)$row))
})

test_that("a column that varied only in the removed rows is named", {
  data <- transform(ramp(40), rare = rep(c(0, 3), c(38, 2)))
  data$y[39:40] <- data$y[39:40] + c(30, -30)
  expect_warning(
    fit <- svr_trim(y ~ x + rare, data, rule = rule_thesis(k = 2)), "varied in `rare`",
    class = "svrtrim_warning_trimming"
  )
  expect_identical(coef(fit)[["rare"]], 0)
})
