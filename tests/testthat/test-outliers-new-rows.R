test_that("planted errors among new rows are found, with few false flags", {
  d <- with_gross_errors(plane_rows(500), 1:20)
  new <- with_gross_errors(plane_rows(1000, seed = 2), 101:150, size = c(-10, 10))
  fits <- list(
    svr_trim(y ~ x1 + x2 + g, d), svr(y ~ x1 + x2 + g, d),
    svr_trim(y ~ x1 + x2 + g, d, kernel = kernel_rbf(0.02), cost = 20, epsilon = 0.6)
  )
  for (fit in fits) {
    found <- outliers(fit, newdata = new)
    expect_true(all(101:150 %in% found$row))
    expect_lt(nrow(found), 60)
    expect_false(is.unsorted(-abs(found$score)))
    expect_named(found, names(outliers(fit, all = TRUE)))
  }
})

test_that("clean new rows have uniform p-values, and the flags are Benjamini and Hochberg's", {
  fit <- svr_trim(y ~ x1 + x2 + g, plane_rows(3000), rule = rule_robust(0.2))
  new <- with_gross_errors(plane_rows(3000, seed = 2), 1:200, 3)
  found <- outliers(fit, all = TRUE, newdata = new)
  expect_equal(unname(quantile(found$p_value[-(1:200)], 1:3 / 4)), 1:3 / 4, tolerance = 0.08)
  expect_identical(found$outlier, p.adjust(found$p_value, "BH") <= 0.2)
  expect_gt(sum(found$outlier), 50)
})

test_that("a new row is judged by the spread near it", {
  d <- plane_rows(2000, spread = function(x1) 0.1 + 2 * x1)
  new <- data.frame(x1 = c(0.05, 0.95), x2 = 0, g = "a")
  for (fit in list(svr_trim(y ~ x1 + x2 + g, d), svr(y ~ x1 + x2 + g, d))) {
    new$y <- predict(fit, new) + 2
    expect_identical(outliers(fit, newdata = new)$row, 1L)
  }
})

test_that("rounding error off an exact fit is not an outlier, and a real error is", {
  d <- transform(plane_rows(40), y = 0.1 + 0.3 * x1)
  new <- transform(plane_rows(30, seed = 2), y = 0.1 + 0.3 * x1 + (seq_len(30) == 9) * 0.01)
  for (fit in list(svr_trim(y ~ x1, d), svr(y ~ x1, d), svr_trim(y ~ x1, d, rule = "thesis"))) {
    expect_identical(outliers(fit, newdata = new)$row, 9L)
  }
})

test_that("the thesis's rule applies its own cut-off", {
  fit <- svr_trim(y ~ x1 + x2 + g, plane_rows(200), rule = rule_thesis(k = 3), epsilon = 0.5)
  found <- outliers(fit, all = TRUE, newdata = with_gross_errors(plane_rows(100, seed = 2), 7))
  first <- abs(residuals(svr(y ~ x1 + x2 + g, plane_rows(200), epsilon = 0.5))) - 0.5
  slacks <- pmax(abs(found$residual) - 0.5, 0) / sd(first[first > -1e-6])
  expect_equal(abs(found$score), slacks, tolerance = 1e-4)
  expect_identical(found$outlier, slacks >= 3)
  expect_true(all(is.na(found$p_value)))
})

test_that("a classifier flags the new rows that it misclassifies", {
  labelled <- function(seed) transform(plane_rows(200, seed), kind = ifelse(x2 > 0, "up", "down"))
  fit <- svc_trim(kind ~ x1 + x2, labelled(1))
  new <- subset(labelled(2), abs(x2) > 0.5)
  new$kind[c(2, 5)] <- ifelse(new$x2[c(2, 5)] > 0, "down", "up")
  found <- outliers(fit, newdata = new)
  expect_setequal(found$row, c(2, 5))
  expect_true(all(found$p_value < 0.1 & found$score > 0))
  expect_named(found, names(outliers(fit)))
  new$kind[1] <- "sideways"
  expect_error(outliers(fit, newdata = new), "sideways", class = "svrtrim_error_data")
})

test_that("new rows may be a matrix, empty or incomplete, but need the response", {
  d <- plane_rows(100)
  new <- with_gross_errors(plane_rows(10, seed = 2), 4)
  from_matrix <- svr_trim(as.matrix(d[1:2]), d$y)
  expect_identical(outliers(from_matrix, newdata = as.matrix(new[-3]))$row, 4L)
  fit <- svr_trim(y ~ x1 + x2, d)
  expect_identical(nrow(outliers(fit, newdata = new[0, ])), 0L)
  new$y[2] <- new$x1[6] <- NA
  expect_identical(which(is.na(outliers(fit, all = TRUE, newdata = new)$outlier)), c(2L, 6L))
  expect_transcript(outliers(fit, newdata = new)$row)
  expect_transcript(outliers(fit, newdata = new[1:2]), error = TRUE)
})
