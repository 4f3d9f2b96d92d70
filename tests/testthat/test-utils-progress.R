on_stderr <- function(expr) paste(utils::capture.output(expr, type = "message"), collapse = "")

test_that("the bar waits, never runs backwards and ends full", {
  waiting <- delayed_progress_bar(delay = 1000)
  expect_identical(on_stderr(invisible(c(waiting$update(0.5), waiting$close()))), "")
  bar <- delayed_progress_bar(delay = 0)
  shown <- on_stderr(invisible(c(lapply(c(0.2, NA, 0.6, 0.4), bar$update), bar$close())))
  expect_identical(regmatches(shown, gregexpr("[1-9][0-9]*%", shown))[[1]], c("20%", "60%", "100%"))
})

test_that("a quick fit shows no bar", {
  control <- svr_control(progress = TRUE)
  expect_identical(on_stderr(invisible(svr(y ~ x, ramp(), control = control))), "")
})
