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

test_that("the core reports its share of the work", {
  data <- ramp(200)
  input <- input_of(fit <- svr(y ~ x, data))
  core <- core_settings(fit$settings, input)
  shares <- numeric()
  core$progress <- function(share) shares <<- c(shares, share)
  grid <- rep(list(fixed_settings(fit)), 2000)
  cpp_cross_validate(input$x, data$y, NULL, core, NULL, list(), grid, rep(1:2, 100))
  expect_gt(length(unique(shares[!is.na(shares)])), 1)
  expect_true(all(shares >= 0 & shares <= 1, na.rm = TRUE))
})

test_that("a fit in a forked process works after a threaded one", {
  skip_on_os("windows")
  data <- plane(3000)
  fit_both <- function(...) {
    list(
      coef(svr(y ~ ., data, kernel = kernel_rbf(1), cost = 1)),
      coef(svr_trim(y ~ ., plane(50000), rule = "thesis"))
    )
  }
  expected <- fit_both()
  job <- parallel::mcparallel(fit_both())
  result <- parallel::mccollect(job, wait = FALSE, timeout = 60)
  if (is.null(result)) tools::pskill(job$pid, tools::SIGKILL)
  expect_identical(result[[1]], expected)
})

test_that("an interrupt stops a long fit, and the next fit works", {
  skip_on_cran()
  skip_on_os("windows")
  set.seed(1)
  x <- matrix(stats::rnorm(40000 * 10), ncol = 10)
  y <- stats::rnorm(40000)
  # Each would run for many minutes.
  long_fits <- list(
    function() svr(x, y, kernel = kernel_rbf(0.1), cost = 1e4),
    function() svc(x, y > 0, kernel = kernel_rbf(0.1), influence = 1),
    function() svr_tune(x, y, kernel = "rbf", cost = 1e4, epsilon = 0.1, gamma = 0.1)
  )
  for (long_fit in long_fits) {
    started <- withr::local_tempfile()
    job <- parallel::mcparallel(tryCatch(
      list(file.create(started), long_fit()),
      interrupt = function(e) svr(y ~ x, ramp())$converged
    ))
    for (wait in 1:600) if (!file.exists(started)) Sys.sleep(0.05)
    Sys.sleep(0.3)
    tools::pskill(job$pid, tools::SIGINT)
    result <- parallel::mccollect(job, wait = FALSE, timeout = 20)
    if (is.null(result)) tools::pskill(job$pid, tools::SIGKILL)
    expect_true(result[[1]])
  }
})
