data <- report_data()
data$x[9] <- NA
fit <- svr_trim(y ~ x + z + g, data, cost = 100, epsilon = 0.3)
coefficients <- coef(summary(fit))

test_that("modelsummary makes the same table by either route", {
  skip_if_not_installed("modelsummary")
  skip_if_not_installed("broom")
  local_null_default()
  tables <- lapply(c("easystats", "broom"), function(route) {
    withr::local_options(modelsummary_get = route)
    modelsummary::modelsummary(fit, output = "data.frame")
  })
  expect_equal(tables[[1]], tables[[2]], ignore_attr = TRUE)
  cells <- split(tables[[1]][[4]], tables[[1]]$term)
  expect_equal(cells$x, sprintf(c("%.3f", "(%.3f)"), coefficients["x", 1:2]))
  expect_equal(unlist(cells[c("Num.Obs.", "outliers", "epsilon")], use.names = FALSE),
               c("86", "3", "0.3"))
})

test_that("modelsummary shows the errors that it names, by either route", {
  for (package in c("modelsummary", "broom", "sandwich")) skip_if_not_installed(package)
  local_null_default()
  d <- with_gross_errors(clustered_rows(), c(2, 40))
  fit <- svr_trim(y ~ x1, d)
  clustered <- sandwich::vcovCL(fit, ~id)
  forms <- list(~id, "HC1", "NeweyWest", sandwich::vcovHAC, 4 * clustered)
  expected <- list(
    clustered, sandwich::vcovHC(fit, "HC1"), sandwich::NeweyWest(fit), sandwich::vcovHAC(fit),
    4 * clustered
  )
  for (route in c("easystats", "broom")) {
    withr::local_options(modelsummary_get = route)
    for (k in seq_along(forms)) {
      found <- modelsummary::get_estimates(fit, vcov = forms[[k]])
      expect_equal(found$std.error, unname(sqrt(diag(expected[[k]]))))
      expect_equal(found$conf.high, unname(confint(fit, vcov = expected[[k]])[, 2]))
    }
  }
  table <- modelsummary::modelsummary(update(fit, cluster = ~id), output = "data.frame")
  expect_true("by: id" %in% table[[4]])
})

test_that("gtsummary shows tidy()'s numbers, and counts the kept rows", {
  for (package in c("gtsummary", "broom.helpers", "broom")) skip_if_not_installed(package)
  d <- with_gross_errors(clustered_rows(), c(2, 40))
  fit <- svr_trim(y ~ x1 + g, d)
  body <- gtsummary::tbl_regression(fit, cluster = ~id)$table_body
  body <- body[!is.na(body$std.error), ]
  expect_equal(unname(body$conf.low), unname(confint(fit, cluster = ~id)[-1, 1]))
  expect_equal(unname(body$N[1]), nobs(fit))
})
