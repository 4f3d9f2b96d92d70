test_that("the paragraph accounts for every row", {
  data <- transform(report_data(), code = sprintf("R%02d", 1:90), w = as.numeric(1:90 != 3))
  data$x[1:2] <- NA
  fit <- svr_trim(y ~ x + z, data, weights = w, id = ~code, keep = code == "R60")
  fit$verdict$findings[c("in_tail", "own_coefficient")] <- list(8L, 9L)
  expect_identical(unclass(removal_note(fit)), paste(
    "The analysis left out 2 rows with a missing value and 1 row with zero weight.",
    "The 87 rows were screened by svrtrim's robust rule, which tests each row against a robust",
    "least-squares fit, at a false discovery rate of 5%. Of these, 1 row was exempt from removal.",
    "It removed 2 rows (2.3%; code R05 and R22), leaving 85 for the fit.",
    "It marked 1 row as suspect but kept it (code R10).",
    "Among those kept, 1 row could not be judged (code R11)."
  ))
  expect_match(removal_note(fit, most = 1), "R05 and 1 more")
})

test_that("it says what each kind of fit did", {
  data <- report_data()
  expect_match(removal_note(svr(y ~ x, data)), "not screened")
  expect_match(removal_note(svr_trim(y ~ x, ramp())), "No row was removed[.]$")
  expect_match(removal_note(svr_trim(y ~ x, data, rule = rule_thesis(3))), "Malik.* 3 or more")
  expect_match(removal_note(svc_trim(class ~ a, report_classes(), rule = "misclassified")),
               "misclassifies.*2 rows")
  fit <- svr_trim(y ~ x + z, data)
  comparison <- compare_fits(fit)
  expect_identical(
    unclass(removal_note(comparison)),
    paste(c(removal_note(fit), attr(comparison, "conclusions")), collapse = " ")
  )
  expect_error(removal_note(lm(y ~ x, data)), class = "svrtrim_error_argument")
})

test_that("it works inline in knitr", {
  skip_if_not_installed("knitr")
  fit <- svr_trim(y ~ x + z, report_data())
  text <- knitr::knit(text = "Methods. `r removal_note(fit)`", quiet = TRUE, envir = environment())
  expect_identical(text, paste("Methods.", removal_note(fit)))
})
