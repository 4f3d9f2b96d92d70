test_that("predictions of each type agree, and are padded under na.exclude", {
  data <- climates()
  data$x[5] <- NA
  fit <- svc_trim(y ~ x, data, na.action = na.exclude, rule = "misclassified")
  expect_identical(fitted(fit), predict(fit))
  expect_identical(unname(predict(fit)), replace(data$y, 5, NA))
  for (type in c("class", "decision", "prob")) {
    expect_equal(predict(fit, type = type), predict(fit, data, type = type))
  }
  expect_equal(fitted_at(fit), drop(cbind(1, data$x) %*% coef(fit)))
})

test_that("wrong labels are ranked by how far they lie, and the confusion table counts them", {
  data <- climates(30)
  data$y[c(20, 58)] <- c("warm", "cold")
  fit <- svc_trim(y ~ x, data, rule = "misclassified")
  flagged <- outliers(fit)
  expect_identical(flagged$row, c(58L, 20L))
  expect_identical(as.character(flagged$predicted), c("warm", "cold"))
  expect_true(all(flagged$score > 0 & flagged$p_value < 0.2))
  expect_identical(c(summary(fit)$confusion), c(29L, 1L, 1L, 29L))
  expect_named(dimnames(summary(fit)$confusion), c("observed", "predicted"))
})
