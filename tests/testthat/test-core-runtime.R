# Fits that would each run for minutes, so that a listener can end them when it has heard enough.
long_fits <- function() {
  set.seed(1)
  x <- matrix(stats::rnorm(40000 * 10), ncol = 10)
  y <- stats::rnorm(40000)
  control <- svr_control(progress = TRUE)
  list(
    svr = function() svr(x, y, kernel = kernel_rbf(0.1), cost = 1e4, control = control),
    svc = function() svc(x, y > 0, kernel = kernel_rbf(0.1), influence = 1, control = control),
    svr_tune = function() {
      svr_tune(x, y, kernel = "rbf", cost = 1e4, epsilon = 0.1, gamma = 0.1, control = control)
    }
  )
}

# Runs `fit` with `listener` in place of the progress bar: the core calls it while it works.
with_listener <- function(fit, listener) {
  original <- delayed_progress_bar
  on.exit(utils::assignInNamespace("delayed_progress_bar", original, "svrtrim"))
  stand_in <- function(...) list(update = listener, close = function() NULL)
  utils::assignInNamespace("delayed_progress_bar", stand_in, "svrtrim")
  fit()
}

# A listener that does `action` the first time, and leaves the core to notice.
once <- function(action) {
  done <- FALSE
  function(share) {
    if (done) return()
    done <<- TRUE
    action()
  }
}

thread_count <- function(threads) cpp_thread_count(list(threads = threads, progress = NULL))

local_two_threads <- function(frame = parent.frame()) {
  withr::local_envvar(OMP_NUM_THREADS = NA, OMP_THREAD_LIMIT = NA, .local_envir = frame)
  granted <- if (.Platform$OS.type == "unix") parallel::mcaffinity()
  processors <- if (is.null(granted)) parallel::detectCores() else length(granted)
  testthat::skip_if(processors < 2, "no second processor here")
}

test_that("the core reports its share of the work", {
  shares <- numeric()
  callCC(function(leave) {
    with_listener(long_fits()$svc, function(share) {
      shares <<- union(shares, share[!is.na(share)])
      if (length(shares) == 2) leave(NULL)
    })
  })
  expect_length(shares, 2)
  expect_true(all(shares >= 0 & shares <= 1))
})

test_that("an interrupt stops a long fit, and the next fit works", {
  skip_on_os("windows")
  interrupt <- function() tools::pskill(Sys.getpid(), tools::SIGINT)
  # Loaded first, since an interrupt that lands while R loads a function leaves a warning on it.
  pause <- Sys.sleep
  # A shell starts its background jobs with the signal ignored, and a current R leaves it so.
  heard <- tryCatch(c(interrupt(), pause(0.1)), interrupt = identity)
  skip_if_not(inherits(heard, "interrupt"), "this process ignores interrupts")
  for (fit in long_fits()) {
    outcome <- tryCatch(with_listener(fit, once(interrupt)), interrupt = identity)
    expect_s3_class(outcome, "interrupt")
    expect_true(svr(y ~ x, ramp())$converged)
  }
})

test_that("a time limit arrives as R's own error, and the next fit works", {
  withr::defer(setTimeLimit())
  for (fit in long_fits()) {
    limit <- once(function() setTimeLimit(elapsed = 0.01))
    outcome <- tryCatch(with_listener(fit, limit), error = identity, interrupt = identity)
    setTimeLimit()
    expect_s3_class(outcome, "error")
    expect_identical(conditionMessage(outcome), gettext("reached elapsed time limit", domain = "R"))
    expect_true(svr(y ~ x, ramp())$converged)
  }
})

test_that("OpenMP's variables lower the number of threads, and never raise it", {
  local_two_threads()
  expect_identical(thread_count(2), 2L)
  expect_lte(thread_count(1e12), parallel::detectCores())
  count_under <- function(threads, ...) withr::with_envvar(c(...), thread_count(threads))
  expect_identical(count_under(2, OMP_NUM_THREADS = "1"), 1L)
  expect_identical(count_under(2, OMP_NUM_THREADS = "1,4"), 1L)
  expect_identical(count_under(2, OMP_THREAD_LIMIT = "1", OMP_NUM_THREADS = "4"), 1L)
  expect_identical(count_under(1, OMP_NUM_THREADS = "4"), 1L)
  for (unusable in c("", "0", "-1", "many")) {
    expect_identical(count_under(2, OMP_NUM_THREADS = unusable), 2L)
  }
})

test_that("a fit starts only the threads that it may, and leaves none behind", {
  skip_if_not(dir.exists("/proc/self/task"), "no list of threads here")
  local_two_threads()
  threads_started <- function() {
    before <- list.files("/proc/self/task")
    new_threads <- function() setdiff(list.files("/proc/self/task"), before)
    during <- callCC(function(leave) {
      with_listener(long_fits()$svc, function(share) if (isTRUE(share > 0)) leave(new_threads()))
    })
    # The system lists a thread for a moment after it has ended.
    for (wait in 1:1000) if (any(during %in% new_threads())) Sys.sleep(0.01)
    expect_false(any(during %in% new_threads()))
    length(during)
  }
  expect_identical(threads_started(), 1L)
  expect_identical(withr::with_envvar(c(OMP_NUM_THREADS = "1"), threads_started()), 0L)
})

test_that("the core refuses a number of threads that is missing or below one", {
  for (threads in list(NA, NA_integer_, NaN, 0, 0.5, -1, -Inf)) {
    expect_error(thread_count(threads), "threads must be at least 1")
  }
  for (threads in list(NULL, "2", c(1, 2))) {
    expect_error(thread_count(threads), class = "Rcpp::not_compatible")
  }
})

# In the next two tests the timeout only ends a worker that hangs.

test_that("a forked worker uses one thread, and gets its threaded parent's results", {
  skip_on_os("windows")
  fit_both <- function() {
    list(
      coef(svr(y ~ ., plane(3000), kernel = kernel_rbf(1), cost = 1)),
      coef(svr_trim(y ~ ., plane(50000), rule = "thesis"))
    )
  }
  expected <- fit_both()
  job <- parallel::mcparallel(list(thread_count(2), fit_both()))
  result <- parallel::mccollect(job, wait = FALSE, timeout = 300)
  if (is.null(result)) tools::pskill(job$pid, tools::SIGKILL)
  expect_identical(result[[1]], list(1L, expected))
})

test_that("a forked worker can be the first to load svrtrim, after its parent used OpenMP", {
  skip_on_cran()
  skip_on_os("windows")
  skip_if_not_installed("data.table")
  local_two_threads()
  printed <- in_new_session({
    data.table::setDTthreads(2)
    set.seed(1)
    table <- data.table::data.table(x = runif(1e5))
    data.table::setkey(table, "x")
    y <- 3 * table$x + rnorm(1e5)
    slope <- function() coef(svrtrim::svr_trim(cbind(table$x), y))[[2]]
    job <- parallel::mcparallel(slope())
    result <- parallel::mccollect(job, wait = FALSE, timeout = 300)
    if (is.null(result)) tools::pskill(job$pid, tools::SIGKILL)
    cat(identical(result[[1]], slope()))
  })
  expect_identical(printed, "TRUE")
})
