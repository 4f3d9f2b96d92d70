# One of caret's dependencies asks the system for its time zone on loading, unless TZ is set.
withr::with_envvar(c(TZ = "UTC"), skip_if_not_installed("caret"))

test_that("caret's final model is svr_trim() at the best setting, with weights and arguments", {
  withr::local_seed(1)
  data <- report_data()
  w <- rep(1:3, 30)
  trained <- suppressPackageStartupMessages(caret::train(
    y ~ x + z + g, data, weights = w, method = caret_svr_trim(), metric = "MAE", tuneLength = 2,
    trControl = caret::trainControl("cv", number = 3), loss = "huber"
  ))
  best <- trained$bestTune
  direct <- svr_trim(
    y ~ x + z + g, data, w, cost = best$cost, epsilon = best$epsilon, loss = "huber"
  )
  expect_equal(nrow(trained$results), 4)
  expect_equal(predict(trained, data), fitted(direct))
  expect_setequal(outliers(trained$finalModel)$row, report_outliers)
})

test_that("kernel parameters are searched and used", {
  withr::local_seed(1)
  data <- report_data()
  for (kernel in c("rbf", "polynomial")) {
    model <- caret_svr_trim(kernel)
    trained <- caret::train(
      data[1:3], data$y, method = model, tuneLength = 2,
      trControl = caret::trainControl("cv", number = 2, search = "random")
    )
    final <- trained$finalModel
    used <- c(final[c("cost", "epsilon")], final$kernel)
    expect_equal(used[model$parameters$parameter], as.list(trained$bestTune))
    expect_true(all(is.finite(trained$results$MAE)))
  }
})

test_that("the default grid follows the response's units", {
  data <- report_data()
  grid <- caret_svr_trim()$grid
  expect_equal(grid(data[1:2], 1000 * data$y, 3), 1000 * grid(data[1:2], data$y, 3))
})

test_that("the default grid suits the loss, wherever it is named, and the loss can be tuned", {
  withr::local_seed(1)
  data <- report_data()
  train <- function(model, ...) {
    caret::train(
      data[1:2], data$y, method = model, metric = "MAE", tuneLength = 2,
      trControl = caret::trainControl("cv", number = 2), ...
    )
  }
  squared <- svr_trim(data[1:2], data$y, loss = "gaussian")
  both <- list(train(caret_svr_trim(), loss = "gaussian"), train(caret_svr_trim(loss = "gaussian")))
  for (trained in both) {
    expect_equal(max(trained$results$cost), squared$cost)
    expect_identical(trained$results$epsilon, c(0, 0))
    expect_identical(trained$finalModel$loss, "gaussian")
  }
  trained <- train(caret_svr_trim(loss = c("laplace", "huber")))
  expect_identical(c(table(trained$results$loss)), c(huber = 4L, laplace = 2L))
  expect_identical(trained$finalModel$loss, as.character(trained$bestTune$loss))
})
