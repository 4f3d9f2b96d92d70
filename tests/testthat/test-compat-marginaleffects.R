skip_if_not_installed("marginaleffects")

data <- report_data()
data$x[9] <- NA
fit <- svr_trim(y ~ x + z + g, data, cost = 100, epsilon = 0.3)
coefficients <- coef(summary(fit))

test_that("marginaleffects recovers slopes and their standard errors", {
  local_null_default()
  slopes <- marginaleffects::avg_slopes(fit, variables = c("x", "z"))
  expect_equal(slopes$estimate, unname(coefficients[2:3, 1]), tolerance = 1e-6)
  expect_equal(slopes$std.error, unname(coefficients[2:3, 2]), tolerance = 1e-3)
  curve <- svr_trim(y ~ x + z, data, kernel = kernel_rbf(0.05))
  slopes <- marginaleffects::avg_slopes(curve, vcov = FALSE)
  expect_equal(slopes$estimate, c(2, -3), tolerance = 0.15)
})

test_that("what cannot be estimated is NA, and the rest has predict()'s errors", {
  local_null_default()
  d <- empty_cell()
  cells <- unique(warpbreaks[c("wool", "tension")])
  for (looms in list(d, transform(d, tension = relevel(tension, "H"), wool = relevel(wool, "B")))) {
    fit <- svr(breaks ~ wool * tension, looms, loss = "gaussian")
    found <- marginaleffects::predictions(fit, newdata = cells)
    expected <- predict(fit, cells, se.fit = TRUE, rankdeficient = "NA")
    expect_equal(found$estimate, unname(expected$fit))
    expect_equal(found$std.error, unname(expected$se.fit), tolerance = 1e-4)
  }
  cars <- collinear_cars()
  fit <- svr(mpg ~ wt + kg + hp, cars)
  slopes <- marginaleffects::avg_slopes(fit, variables = c("hp", "kg"))
  expect_within(slopes$std.error[slopes$term == "hp"] / standard_errors(fit)[["hp"]], 1, 1e-3)
  expect_true(all(is.na(slopes$estimate[slopes$term == "kg"])))
  expect_true(is.na(marginaleffects::hypotheses(fit, "kg = 0")$p.value))
})

test_that("slopes follow the clusters", {
  local_null_default()
  d <- clustered_rows()
  fit <- svr(y ~ x1, d, cluster = ~id)
  expect_within(marginaleffects::avg_slopes(fit)$std.error, standard_errors(fit)[[2]], 1e-4)
})

test_that("averages leave out the removed rows", {
  local_null_default()
  d <- transform(report_data(), x = replace(x, c(9, 11), c(NA, -999)), half = rep(1:2, 45))
  d$w <- 1:90
  fit <- svr_trim(y ~ x + z, d, subset = half == 1)
  expect_true(11 %in% outliers(fit)$row)
  kept <- subset(d[-c(9, outliers(fit)$row), ], half == 1)
  expect_equal(marginaleffects::avg_predictions(fit)$estimate, mean(predict(fit, kept)))
  expect_equal(marginaleffects::avg_predictions(fit, wts = "w")$estimate,
               weighted.mean(predict(fit, kept), kept$w))
  expect_identical(nrow(insight::get_data(fit)), 44L)
})
