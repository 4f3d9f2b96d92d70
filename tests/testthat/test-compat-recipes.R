withr::with_envvar(c(TZ = "UTC"), skip_if_not_installed("recipes"))

test_that("the step removes svr_trim()'s rows from the training data, and none from new data", {
  data <- report_data()
  data$z[9] <- NA
  base <- recipes::recipe(y ~ ., data)
  steps <- list(
    step_svr_trim(base), step_svr_trim(base, recipes::all_outcomes()),
    step_svr_trim(base, x, z, g, outcome = "y"), step_svr_trim(base, x, z, g, y, outcome = y)
  )
  for (recipe in steps) {
    prepared <- recipes::prep(recipe)
    expect_identical(recipes::bake(prepared, NULL)$y, data$y[-report_outliers])
    expect_identical(recipes::bake(prepared, data)$y, data$y)
    expect_identical(recipes::tidy(prepared, 1)$terms, c("x", "z", "g"))
  }
  expect_equal(outliers(prepared), outliers(svr_trim(y ~ ., data)))
  expect_identical(cleaned(prepared, data), data[-report_outliers, ])
  expect_identical(recipes::tidy(prepared, 1)$removed, rep(3L, 3))
  expect_identical(recipes::tidy(steps[[3]], 1)$terms, c("x", "z", "g"))
  expect_true("svrtrim" %in% recipes::required_pkgs(recipe))
  expect_match(paste(unlist(evaluate_promise(print(prepared))[c("output", "messages")]),
                     collapse = ""), "Outlier removal \\(3 rows\\) using")
  expect_no_error(evaluate_promise(print(steps[[1]])))
})

test_that("unskipped, it screens new rows that have the outcome", {
  data <- report_data()
  prepared <- recipes::prep(step_svr_trim(recipes::recipe(y ~ ., data[-(4:6), ]), skip = FALSE))
  expect_identical(recipes::bake(prepared, data[4:6, ])$y, data$y[c(4, 6)])
  expect_identical(nrow(recipes::bake(prepared, data[4:6, 1:3])), 3L)
})

test_that("settings and case weights reach the fitter, and mistakes are named", {
  data <- transform(report_data(), w = hardhat::importance_weights(rep(1:3, 30)))
  base <- recipes::recipe(y ~ ., data)
  recipe <- step_svr_trim(base, rule = rule_robust(0.01), options = list(loss = "huber"))
  direct <- svr_trim(y ~ x + z + g, data, rep(1:3, 30), loss = "huber", rule = rule_robust(0.01))
  fit <- recipes::prep(recipe)$steps[[1]]$fit
  expect_equal(fit[c("coefficients", "rule")], direct[c("coefficients", "rule")])
  expect_error(step_svr_trim(base, loss = "huber"), "options", class = "svrtrim_error_argument")
  expect_error(recipes::prep(step_svr_trim(recipes::recipe(~ x + y, data))), "one outcome")
  expect_error(outliers(recipe), "prepare", class = "svrtrim_error_argument")
})

test_that("a factor outcome has its wrong labels removed", {
  data <- report_classes()[c("a", "class")]
  prepared <- recipes::prep(step_svr_trim(recipes::recipe(class ~ ., data), rule = "misclassified"))
  expect_identical(recipes::bake(prepared, NULL)$a, data$a[-c(3, 8)])
  expect_match(removal_note(prepared), "2 rows")
})

test_that("frequency weights count rows, and importance weights are precisions", {
  type_of <- function(weights, ...) {
    data <- report_data()[c("x", "y")]
    data$w <- weights(rep(1:3, 30))
    step <- step_svr_trim(recipes::recipe(y ~ ., data), ...)
    recipes::prep(step)$steps[[1]]$fit$settings$weight_type
  }
  expect_identical(type_of(hardhat::importance_weights), "precision")
  expect_identical(type_of(hardhat::frequency_weights), "sampling")
  chosen <- list(weight_type = "precision")
  expect_identical(type_of(hardhat::frequency_weights, options = chosen), "precision")
})
