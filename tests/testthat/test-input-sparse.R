skip_if_not_installed("Matrix")

test_that("a small sparse matrix gives the results of a dense one", {
  data <- sparse_data(300, 12, 3)
  y <- replace(data$y, 1:3, 40)
  dense <- as.matrix(data$x)
  for (kernel in c("linear", "rbf")) {
    fit <- svr_trim(data$x, y, kernel = kernel)
    twin <- svr_trim(dense, y, kernel = kernel)
    expect_equal(outliers(fit), outliers(twin))
    expect_equal(predict(fit, dense), predict(twin, data$x))
  }
  fit <- svr_trim(data$x, y)
  twin <- svr_trim(dense, y)
  expect_s4_class(fit$model$x, "dgCMatrix")
  expect_equal(coef(summary(fit)), coef(summary(twin)))
  expect_equal(model.matrix(fit), model.matrix(twin))
  expect_equal(wrong_values(fit), wrong_values(twin))
  expect_equal(coef(svr_trim(methods::as(data$x, "TsparseMatrix"), y)), coef(twin))
  expect_equal(coef(svr(data$x != 0, y)), coef(svr(dense != 0, y)))
})

test_that("missing and infinite values are dealt with as in a dense matrix", {
  data <- sparse_data(100, 5, 2)
  x <- data$x
  x[7, 2] <- NA
  fit <- svr(x, data$y, subset = -1, na.action = stats::na.exclude)
  twin <- svr(as.matrix(x), data$y, subset = -1, na.action = stats::na.exclude)
  expect_equal(residuals(fit), residuals(twin))
  expect_equal(unname(which(is.na(predict(fit, x)))), 7)
  x[9, 4] <- Inf
  expect_error(svr(x, data$y), "`x4` is Inf in row 9", class = "svrtrim_error_data")
  x@i[1] <- 1000L
  expect_error(svr(x, data$y), "not a valid sparse", class = "svrtrim_error_data")
})

test_that("a matrix that could never be dense is fitted, trimmed and predicted", {
  data <- sparse_data(4000, 200)
  x <- cbind(data$x, Matrix::sparseMatrix(integer(), integer(), x = 0, dims = c(4000, 20000)))
  y <- data$y + 12 * (seq_len(4000) <= 40)
  control <- svr_control(memory_gb = 0.05)
  fit <- svr_trim(x, y, control = control)
  expect_true(all(1:40 %in% outliers(fit)$row) && nrow(outliers(fit)) <= 46)
  expect_equal(predict(fit, x), fitted(fit))
  expect_match(summary(fit)$notes, "too large to compute")
  expect_true(is.finite(sigma(fit)))
  expect_error(vcov(fit), class = "svrtrim_error_memory")
  expect_error(model.matrix(fit), class = "svrtrim_error_memory")
  expect_error(svr(x, y, kernel = "rbf", control = control), class = "svrtrim_error_memory")
})

test_that("wrong labels are found among sparse columns", {
  data <- sparse_data(3000, 30)
  x <- cbind(data$x, Matrix::sparseMatrix(integer(), integer(), x = 0, dims = c(3000, 2000)))
  flipped <- which(abs(data$signal) > 3)[1:20]
  classes <- factor(xor(data$signal > 0, seq_len(3000) %in% flipped))
  for (rule in c("misclassified", "robust")) {
    fit <- svc_trim(x, classes, rule = rule)
    expect_true(all(flipped %in% outliers(fit)$row))
    expect_gt(mean(predict(fit, x) == (data$signal > 0)), 0.95)
  }
  three <- cut(data$signal, c(-Inf, -1, 1, Inf))
  expect_gt(mean(predict(svc(x, three), x) == three), 0.95)
})
