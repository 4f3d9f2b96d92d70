test_that("the rows are lm(), svr() and svr_trim() on the same weights, offset and rows", {
  data <- report_data()
  data$w <- rep(c(1, 2, 0, 3, 1), 18)
  data$x[9] <- NA
  model <- y ~ x + g + offset(-3 * z)
  fits <- list(
    lm(model, data, weights = w, subset = -1), svr(model, data, weights = w, subset = -1),
    svr_trim(model, data, weights = w, subset = -1)
  )
  table <- compare_fits(fits[[3]])
  used <- data[-c(1, 9), ]
  kept <- !rownames(used) %in% report_outliers
  for (k in 1:3) {
    size <- abs(used$y - predict(fits[[k]], used))
    slant <- sqrt(1 + sum(coef(fits[[k]])[-1]^2))
    expect_equal(unlist(table[k, -(1:6)]), coef(fits[[k]]))
    expect_equal(table$rows[k], nobs(fits[[k]]))
    expect_equal(table$vertical[k], weighted.mean(size[kept], used$w[kept]))
    expect_equal(table$vertical_all[k], weighted.mean(size, used$w))
    expect_equal(table$perpendicular[k], table$vertical[k] / slant)
    expect_equal(table$perpendicular_all[k], table$vertical_all[k] / slant)
  }
})

test_that("a plain fit, a matrix fit and a tuned fit are compared too", {
  data <- report_data()
  expected <- compare_fits(svr_trim(y ~ x + z, data))
  expect_equal(compare_fits(svr(y ~ x + z, data)), expected)
  expect_equal(compare_fits(svr_trim(as.matrix(data[1:2]), data$y)), expected)
  tuned <- svr_tune(y ~ x + z, data, cost = c(1, 10), epsilon = 0.3, folds = 3)
  expect_equal(compare_fits(tuned), compare_fits(tuned$fit))
})

test_that("odd columns keep their own values", {
  data <- transform(report_data(), rows = x, twice = 2 * x)
  table <- compare_fits(svr_trim(y ~ 0 + rows + twice, data))
  expect_equal(table$rows, c(90, 90, 87))
  expect_equal(table$perpendicular[1], table$vertical[1] / sqrt(1 + table$rows.1[1]^2))
  expect_equal(compare_fits(svr_trim(y ~ 1, data))$`(Intercept)`[1], mean(data$y))
})

test_that("a kernel fit is compared with the same kernel under the squared loss", {
  data <- report_data()
  table <- compare_fits(svr_trim(y ~ x, data, kernel = kernel_rbf(0.5)))
  ridge <- svr(y ~ x, data, kernel = kernel_rbf(0.5), loss = "gaussian")
  expect_equal(table$vertical_all[1], mean(abs(residuals(ridge))))
  expect_equal(table$perpendicular, rep(NA_real_, 3))
  expect_no_match(capture_output(print(table)), "Perpendicular|Coefficients")
  expect_error(plot(table, "perpendicular"), class = "svrtrim_error_unsupported")
})

test_that("a comparison prints, whole or in part", {
  table <- compare_fits(svr_trim(y ~ x + z, report_data(), cost = 100, epsilon = 0.3))
  expect_transcript(print(table, digits = 3))
  expect_transcript(table[1:2])
  expect_transcript(compare_fits(lm(dist ~ speed, cars)), error = TRUE)
})

test_that("the intervals are those of each fit made by hand, with weights and clusters", {
  skip_if_not_installed("generics")
  data <- transform(report_data(), w = rep(1:3, each = 30), school = rep(1:30, each = 3))
  model <- y ~ x + g + offset(-3 * z)
  kept <- data[-report_outliers, ]
  for (type in c("sampling", "precision")) {
    by_hand <- function(fitter, table, ...) {
      fitter(model, table, weights = w, weight_type = type, cluster = ~school, ...)
    }
    fits <- list(
      by_hand(svr, data, loss = "gaussian"), by_hand(svr, kept, loss = "gaussian"),
      by_hand(svr, data), by_hand(svr_trim, data)
    )
    table <- generics::tidy(compare_fits(fits[[4]]), conf.level = 0.9)
    limits <- do.call(rbind, lapply(fits, confint, level = 0.9))
    expect_equal(cbind(table$conf.low, table$conf.high), unname(limits))
    expect_equal(table$estimate[5:8], unname(coef(lm(model, kept, weights = w))))
    expect_identical(table$nobs, rep(c(90L, 87L, 90L, 87L), each = 4))
  }
  unclustered <- svr_trim(model, data, weights = w, weight_type = "precision")
  expect_equal(generics::tidy(compare_fits(unclustered, 0.9, ~school)), table)
  expect_error(generics::tidy(compare_fits(unclustered), cluster = ~school), "compare_fits")
})

test_that("the sentence names the conclusions that change, and no others", {
  data <- transform(plane(60), idle = cos(seq_len(60)^2))
  conclusions <- function(table) attr(compare_fits(svr_trim(y ~ ., table)), "conclusions")
  expect_identical(conclusions(data), paste(
    "No conclusion changes: in all four fits, the 95% interval lies above zero for `u`;",
    "below zero for `v`; across zero for `idle`."
  ))
  data$y[data$v == 6][1:3] <- 60
  expect_match(conclusions(data)[1], "on .*`v` \\(from unclear to negative by least squares\\)")
  expect_no_match(conclusions(data)[1], "idle")
  expect_match(conclusions(transform(data, twin = idle)), "no interval for `idle`", all = FALSE)
})

test_that("modelsummary sets the four fits side by side, and takes the comparison itself", {
  skip_if_not_installed("modelsummary")
  comparison <- compare_fits(svr_trim(y ~ x + z, report_data()))
  slopes <- with_limits(attr(comparison, "sensitivity"))[c(2, 5, 8, 11), ]
  shown <- function(models) {
    modelsummary::modelsummary(models, output = "data.frame", statistic = "conf.int")
  }
  cells <- rbind(
    sprintf("%.3f", slopes$estimate), sprintf("[%.3f, %.3f]", slopes$conf.low, slopes$conf.high)
  )
  table <- shown(compared_models(comparison))
  expect_identical(unname(as.matrix(table[table$term == "x", compared_methods])), cells)
  expect_identical(table[table$part == "gof", "SVR after removal"], "87")
  table <- shown(comparison)
  expect_identical(table[startsWith(table$term, "x, "), 4], c(cells))
})

test_that("the plot has each term's four intervals", {
  comparison <- compare_fits(svr_trim(y ~ x + z, report_data()))
  table <- with_limits(attr(comparison, "sensitivity"))
  panels <- comparison_panels(comparison, NULL)
  expect_identical(unname(vapply(panels, `[[`, "", "title")), c("x", "z"))
  bars <- lines_of(panels[[2]], "After removal")
  expect_identical(unname(vapply(bars, function(bar) bar$y[1], 0)), table$conf.low[c(6, 12)])
  expect_length(comparison_panels(comparison, NULL, "(Intercept)"), 1)
  many <- compare_fits(svr_trim(y ~ x + factor(1:90 %% 12), report_data()))
  expect_message(expect_length(comparison_panels(many, NULL), 9), "9 of 12")
})
