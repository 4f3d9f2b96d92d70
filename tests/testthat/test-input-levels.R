test_that("levels that differ by case, spaces or punctuation are grouped", {
  groups <- list(
    c("New York", "new york", "NewYork", "New-York", "new_york ", "New  York."),
    c("St. Mary's", "St Marys"), c("M", "m"), c("1-5", "1 - 5"), c("A+", "a +"), c("N/A", "n.a."),
    c("site 1", "Site1", "site-1", "site_1"), c("<5", "< 5"), c("Korea (South)", "Korea, South")
  )
  expect_identical(similar_levels(c(unlist(groups), "Boston", NA)), groups)
})

test_that("marks that carry meaning tell levels apart", {
  distinct <- c(
    "A+", "A-", "A", "A'", "<5", ">5", "5", "-5", ".5", "5%", "$5", "<=5", "1.5", "15", "1-5",
    "1/5", "1 5", "1:5", "C", "C#", "C++", "day 1", "day -1", "(0,1]", "[0,1)", "ER+/PR-",
    "ER-/PR+", "BB", "Bb", "bb", "1.11", "11.1"
  )
  expect_identical(similar_levels(distinct), list())
})

test_that("Unicode forms and encodings are grouped, and other letters are not", {
  skip_if_not_installed("utf8")
  groups <- list(c("caf\u00e9", "cafe\u0301", "CAF\u00c9"), c("a b", "a\u00a0b", "a\u200bb"))
  expect_identical(similar_levels(c(unlist(groups), "cafe", "\u6771", "\u897f")), groups)
  expect_length(similar_levels(c("caf\xe9", "Caf\xe9 ", "tea")), 1)
})

test_that("a fit warns of such levels", {
  data <- transform(ramp(), site = c("North", "north", "South"))
  expect_warning(svr(y ~ site, data), "\"North\"", class = "svrtrim_warning_data")
  expect_warning(svr(y ~ x, data, cluster = ~site), "`site`", class = "svrtrim_warning_data")
})
