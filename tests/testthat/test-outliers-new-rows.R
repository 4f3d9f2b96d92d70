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
  fit <- svc_trim(kind ~ x1 + x2, labelled(1), rule = "misclassified")
  new <- utils::head(subset(labelled(2), abs(x2) > 0.5), 15)
  new$kind[c(2, 5)] <- ifelse(new$x2[c(2, 5)] > 0, "down", "up")
  found <- outliers(fit, newdata = new)
  expect_setequal(found$row, c(2, 5))
  expect_true(all(found$p_value < 0.1 & found$score > 0))
  expect_named(found, names(outliers(fit)))
  new$kind[1] <- "sideways"
  expect_warning(outliers(fit, newdata = new), "sideways", class = "svrtrim_warning_ignored")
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

test_that("a removed row scores the same as a new one", {
  d <- with_gross_errors(plane_rows(400, spread = function(x1) 0.3 + x1), 1:8, 12)
  for (kernel in c("linear", "rbf")) {
    fit <- svr_trim(y ~ x1 + x2 + g, d, kernel = kernel)
    own <- outliers(fit, all = TRUE)[1:8, ]
    expect_true(all(own$outlier))
    expect_equal(outliers(fit, all = TRUE, newdata = d)$score[1:8], own$score, tolerance = 0.03)
  }
})

test_that("the model predicts and judges new rows without the fit's own", {
  d <- with_gross_errors(plane_rows(200), 1:4)
  new <- with_gross_errors(plane_rows(50, seed = 2), 7)
  by_row <- c("model", "fitted.values", "residuals", "rows", "roles", "support", "dual", "verdict")
  for (kernel in kernel_names) {
    for (rule in c("robust", "thesis")) {
      fit <- bare <- svr_trim(y ~ x1 + x2 + g, d, kernel = kernel, rule = rule)
      bare[by_row] <- NULL
      expect_identical(predict(bare, new), predict(fit, new))
      columns <- c("row", "score", "p_value", "status")
      judged <- function(fit) outliers(fit, all = TRUE, newdata = new)[columns]
      expect_identical(judged(bare), judged(fit))
      expect_identical(judged(bare)$status[7], "removed")
    }
  }
})

test_that("a row that cannot be judged is marked with its reason, and the others are judged", {
  d <- transform(plane_rows(200), x1 = x1 + 1, key = paste0("k", 1:200))
  fit <- svr_trim(y ~ log(x1) + x2 * g, d, id = ~key)
  new <- with_gross_errors(transform(d[1:8, ], g = as.character(g)), 5)
  new$g[2] <- "d"
  new$x1[3] <- 0
  found <- outliers(fit, newdata = new, suspects = TRUE)
  expect_identical(found$key, c("k5", "k2", "k3"))
  expect_identical(found$status, c("removed", "unjudged", "unjudged"))
  expect_match(found$reason[2], "unseen level")
  expect_match(found$reason[3], "infinite")
  expect_identical(outliers(fit, newdata = new[2:3, ], suspects = TRUE)$row, 1:2)

  d$h <- gl(2, 100)
  fit <- svr_trim(y ~ g * h, subset(d, g != "a" | h != "1"))
  found <- suppressWarnings(outliers(fit, all = TRUE, newdata = d[1:3, ]))
  expect_identical(found$status, c("unjudged", "kept", "kept"))
})

test_that("`level` sets the rate for new rows, and is refused where it would do nothing", {
  fit <- svr_trim(y ~ x1 + x2 + g, plane_rows(500))
  new <- with_gross_errors(plane_rows(500, seed = 2), 1:50, 3)
  for (level in c(0.01, 0.3)) {
    found <- outliers(fit, all = TRUE, newdata = new, level = level)
    expect_identical(found$outlier, p.adjust(found$p_value, "BH") <= level)
  }
  expect_error(outliers(fit, level = 0.3), "newdata", class = "svrtrim_error_argument")
  thesis <- svr_trim(y ~ x1, plane_rows(100), rule = "thesis")
  expect_error(outliers(thesis, newdata = new, level = 0.3), "no `level`")
})

test_that("a new row is judged by its own precision", {
  withr::local_seed(3)
  d <- data.frame(x = runif(300), w = exp(rnorm(300, 0, 2)))
  d$y <- d$x + rnorm(300) / sqrt(d$w)
  new <- data.frame(x = 0.5, w = c(0.05, 20), y = 4.5)
  for (type in c("sampling", "precision")) {
    fit <- svr_trim(y ~ x, d, weights = w, weight_type = type)
    expect_identical(outliers(fit, newdata = new)$row, 2L)
    expect_identical(outliers(fit, newdata = new[-2], weights = c(20, 0.05))$row, 1L)
    expect_warning(outliers(fit, newdata = new[-2]), "weights", class = "svrtrim_warning_ignored")
  }
})
