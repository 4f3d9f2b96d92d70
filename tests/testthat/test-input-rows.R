test_that("rows are reported by their position in the data as it was passed", {
  data <- plane(60)
  row.names(data) <- 160:101
  data$y[c(20, 47)] <- data$y[c(20, 47)] + c(30, -15)
  data$u[c(3, 25)] <- NA
  weights <- replace(rep(2, 60), c(8, 30), 0)
  used <- setdiff(6:60, c(25, 8, 30))
  for (subset in list(6:60, 60:6, seq_len(60) > 5, -(1:5))) {
    fits <- by_each_route(
      svr_trim, data, weights = weights, subset = subset, na.action = na.exclude, epsilon = 0.05
    )
    for (fit in fits) {
      expect_identical(outliers(fit)$row, c(20L, 47L))
      expect_identical(outliers(fit)$name, c("141", "114"))
      expect_identical(outliers(fit, all = TRUE)$row, used)
      expect_identical(outliers(fit, all = TRUE)$observed, data$y[used])
      kept <- setdiff(used, c(20, 47))
      distance <- abs(data$y - fitted_at(fit, data))
      expect_true(all(kept[distance[kept] > 0.0501] %in% fit$support))
      expect_true(all(fit$support %in% kept[distance[kept] > 0.0499]))
    }
  }
})

test_that("a classifier's rows are reported in the same way", {
  data <- climates(20)
  data$y[36] <- "cold"
  data$x[c(2, 9)] <- NA
  for (fit in by_each_route(svc_trim, data, subset = 40:2)) {
    expect_identical(outliers(fit)$row, 36L)
    expect_true(all(abs(data$x[fit$support]) < 6))
  }
})

test_that("a row with no weight has no effect on the fit", {
  for (task in each_task(plane(40))) {
    padded <- rbind(transform(task$data[1:3, ], u = 1e4), task$data)
    for (kernel in kernel_names) {
      fit <- task$fitter(y ~ ., padded, weights = rep(0:1, c(3, 40)), kernel = kernel)
      expected <- task$fitter(y ~ ., task$data, kernel = kernel)
      expect_equal(fitted_at(fit)[-(1:3)], fitted_at(expected), tolerance = 1e-3)
    }
  }
})

test_that("a level whose rows all have no weight is not passed over in silence", {
  data <- mixed_data()
  expect_warning(
    svr(y ~ a + group, data, weights = as.numeric(group != "q")), "\"q\" of `group`",
    class = "svrtrim_warning_ignored"
  )
})

test_that("repeated or missing names on a matrix or vector do no harm", {
  data <- plane()
  x <- unname(as.matrix(data[1:2]))
  expected <- unname(fitted(svr(x, data$y)))
  for (names in list(c("y", "y"), c("x", ""), c(NA, "x1"), c("(weights)", "(Intercept)"))) {
    dimnames(x) <- list(rep(c("same", "again"), 15), names)
    for (given in list(x, `names<-`(data[1:2], names))) {
      fit <- svr(given, data$y)
      expect_equal(unname(fitted(fit)), expected)
      expect_equal(fitted_at(fit, given), expected)
      expect_identical(anyDuplicated(names(coef(fit))), 0L)
    }
  }
  named <- with_names(data$u, c(NA, 2:30))
  expect_equal(coef(svr(named, data$y)), coef(svr(data$u, data$y)))
})

test_that("an error calls a row by its name, as print() does", {
  at_third <- function(value, others = 1) replace(rep_len(others, 32), 3, value)
  expect_error(svr(mpg ~ wt, transform(mtcars, wt = at_third(Inf, wt))), "row Datsun 710")
  expect_error(svr(mpg ~ wt, mtcars, weights = at_third(-1), subset = -1), "row Datsun 710")
  expect_error(svr(mpg ~ wt, mtcars, cluster = at_third(NA, 1:4)), "row Datsun 710")
  fit <- svr_trim(mpg ~ wt, mtcars)
  expect_error(cleaned(fit, transform(mtcars, wt = at_third(9, wt))), "row Datsun 710")
})
