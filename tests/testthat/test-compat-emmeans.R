skip_if_not_installed("emmeans")

data <- report_data()
data$x[9] <- NA

test_that("emmeans gives predict()'s values at the kept rows' mean", {
  data$x[5] <- 9999
  for (model in c(y ~ x + g, y ~ log(x) + g + offset(-3 * z))) {
    wild <- svr_trim(model, data, na.action = na.exclude)
    means <- summary(emmeans::emmeans(wild, "g"))
    kept <- data[case.names(wild), ]
    at <- data.frame(x = mean(kept$x), z = mean(kept$z), g = means$g)
    expected <- predict(wild, at, interval = "confidence")
    expect_equal(cbind(means$emmean, means$lower.CL, means$upper.CL), unname(expected))
  }
  curve <- svr(y ~ x + g, data, kernel = kernel_rbf(1))
  expect_error(emmeans::emmeans(curve, "g"), class = "svrtrim_error_unsupported")
})

means_of <- function(fit, specs, ...) {
  as.data.frame(suppressMessages(summary(emmeans::emmeans(fit, specs, ...))))
}

test_that("under the squared loss the means are lm()'s, with its prior weights", {
  d <- transform(precise_rows(), h = factor(x1 > 0.3))
  for (model in c(y ~ x2 + g * h, y ~ exp(x2) + g * h)) {
    fit <- svr(model, d, weights = w, weight_type = "precision", loss = "gaussian")
    least_squares <- lm(model, d, weights = w)
    for (weights in c("equal", "proportional", "cells")) {
      expect_equal(
        means_of(fit, "g", weights = weights, vcov. = "classical"),
        means_of(least_squares, "g", weights = weights), tolerance = 1e-6
      )
    }
  }
})

test_that("an empty cell has no mean, whatever the covariates' units", {
  d <- empty_cell()
  d$size <- 1e6 * (3 + cos(seq_len(nrow(d))))
  for (table in list(d, transform(d, tension = relevel(tension, "H"), wool = relevel(wool, "B")))) {
    fit <- svr(breaks ~ wool * tension + size, table, loss = "gaussian")
    least_squares <- lm(breaks ~ wool * tension + I(size / 1e6), table)
    for (specs in c(~ wool * tension, ~wool, ~tension)) {
      ours <- means_of(fit, specs, vcov. = "classical")
      expect_equal(sum(is.na(ours$emmean)), 1)
      expect_equal(ours, means_of(least_squares, specs), tolerance = 1e-6, ignore_attr = TRUE)
    }
  }
})

test_that("the means follow the clusters, and a covariance function gets its arguments", {
  d <- clustered_rows()
  fit <- svr(y ~ g, d)
  means <- means_of(fit, "g", cluster = ~id)
  expect_equal(means, means_of(update(fit, cluster = ~id), "g"))
  expect_equal(c(means$lower.CL[1], means$upper.CL[1]), unname(confint(fit, cluster = ~id)[1, ]))
  scaled <- function(fit, times, ...) times * vcov(fit)
  expect_equal(means_of(fit, "g", vcov. = scaled, times = 4)$SE, 2 * means_of(fit, "g")$SE)
})
