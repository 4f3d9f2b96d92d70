withr::with_envvar(c(TZ = "UTC"), skip_if_not_installed("workflows"))
skip_if_not_installed("recipes")

engine <- function(...) parsnip::set_engine(parsnip::svm_linear("regression", ...), "svrtrim")

# A table whose model is a plane only after its columns are transformed.
raw_data <- transform(
  report_data(), x = exp(x), y = exp(y / 20), g = as.character(g), code = paste0("R", 1:90)
)

logged <- function(data) {
  recipes::recipe(stats::reformulate(".", "y"), data) |>
    recipes::update_role("code", new_role = "id") |>
    recipes::step_log("x") |>
    recipes::step_log("y", skip = TRUE) |>
    recipes::step_dummy("g")
}

test_that("new rows go through every kind of preprocessing", {
  data <- raw_data
  direct <- svr_trim(log(y) ~ log(x) + z + g, data)
  flows <- list(
    workflows::workflow(logged(data), engine()),
    workflows::workflow(log(y) ~ log(x) + z + g, engine()),
    workflows::workflow() |>
      workflows::add_variables(y, c(x, z, g)) |>
      workflows::add_model(engine(), formula = log(y) ~ log(x) + z + g),
    workflows::workflow(step_svr_trim(logged(data)), parsnip::linear_reg())
  )
  for (flow in flows) {
    fit <- parsnip::fit(flow, data)
    expect_identical(outliers(fit)$row, report_outliers)
    screened <- outliers(fit, all = TRUE, newdata = data[21:23, ])
    expect_identical(screened$outlier, c(FALSE, TRUE, FALSE))
    expect_equal(screened$residual, unname(residuals(direct)[21:23]), tolerance = 1e-4)
    expect_identical(cleaned(fit, data), data[-report_outliers, ])
    expect_error(cleaned(fit, data[90:1, ]), class = "svrtrim_error_argument")
  }
  expect_identical(screened$code, c("R21", "R22", "R23"))
  expect_error(outliers(flow), "Fit the workflow", class = "svrtrim_error_argument")
})

test_that("rows are traced through steps that drop and reorder them", {
  data <- raw_data
  shuffled <- function(template) {
    recipe <- recipes::step_arrange(recipes::step_slice(logged(template), -(1:3)), z, skip = TRUE)
    parsnip::fit(workflows::workflow(recipe, engine()), data)
  }
  fit <- shuffled(data)
  expect_identical(outliers(fit)$row, report_outliers)
  expect_identical(outliers(fit)$code, paste0("R", report_outliers))
  expect_identical(outliers(fit, newdata = data[4:6, ])$row, 2L)
  fit <- shuffled(data[1:10, ])
  expect_warning(outliers(fit), "87 rows", class = "svrtrim_warning_ignored")
  expect_identical(cleaned(fit, data), data[-report_outliers, ])

  twice <- parsnip::fit(workflows::workflow(step_svr_trim(logged(data)), engine()), data)
  expect_warning(outliers(twice), "3 rows", class = "svrtrim_warning_ignored")
  expect_identical(cleaned(twice, data), data[-report_outliers, ])
})

test_that("tune_grid() scores each setting as a loop over the folds does", {
  skip_if_not_installed("tune")
  withr::local_seed(1)
  data <- report_data()
  folds <- rsample::vfold_cv(data, 3)
  flow <- workflows::workflow(y ~ ., engine(cost = tune::tune(), margin = tune::tune()))
  grid <- data.frame(cost = c(0.01, 10), margin = c(1, 0.2))
  tuned <- tune::tune_grid(flow, folds, grid = grid)
  by_loop <- mapply(function(cost, margin) {
    mean(vapply(folds$splits, function(split) {
      fit <- svr_trim(y ~ ., rsample::analysis(split), cost = cost, epsilon = margin)
      sqrt(mean((rsample::assessment(split)$y - predict(fit, rsample::assessment(split)))^2))
    }, 0))
  }, grid$cost, grid$margin)
  expect_equal(subset(tune::collect_metrics(tuned), .metric == "rmse")$mean, by_loop)
  best <- tune::finalize_workflow(flow, tune::select_best(tuned, metric = "rmse"))
  final <- workflows::extract_fit_engine(parsnip::fit(best, data))
  expect_identical(final$cost, grid$cost[which.min(by_loop)])

  curve <- parsnip::svm_poly("regression", degree = tune::tune(), scale_factor = tune::tune())
  flow <- workflows::workflow(y ~ x + z, parsnip::set_engine(curve, "svrtrim"))
  automatic <- tune::collect_metrics(tune::tune_grid(flow, folds, grid = 2))
  expect_true(nrow(automatic) == 4 && all(automatic$n == 3))
})
