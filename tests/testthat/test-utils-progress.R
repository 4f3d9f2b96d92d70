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

test_that("long work in R shows a bar, if it is asked to", {
  delayed <- delayed_progress_bar
  replace_bar <- function(bar) utils::assignInNamespace("delayed_progress_bar", bar, "svrtrim")
  replace_bar(function(delay = 2) delayed(if (is.finite(delay)) 0 else delay))
  withr::defer(replace_bar(delayed))
  data <- patients(60)
  data$weight[5] <- 999
  fit <- svr_trim(weight ~ height + waist, data)
  curve <- svr(waist ~ height, data, kernel = "rbf")
  for (progress in c(TRUE, FALSE)) {
    fit$settings$control$progress <- curve$settings$control$progress <- progress
    shown <- c(
      on_stderr(invisible(wrong_values(fit))), on_stderr(invisible(predict(curve, se.fit = TRUE))),
      on_stderr(invisible(withr::with_seed(1, vcov(fit, method = "bootstrap", resamples = 20))))
    )
    expect_identical(grepl(" [1-4][0-9]%.* [6-9][0-9]%.*100%", shown), rep(progress, 3))
  }
})
