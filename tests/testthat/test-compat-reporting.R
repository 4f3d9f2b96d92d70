data <- report_data()
data$x[9] <- NA
fit <- svr_trim(y ~ x + z + g, data, cost = 100, epsilon = 0.3)
coefficients <- coef(summary(fit))

test_that("lmtest agrees with summary(), confint() and anova()", {
  skip_if_not_installed("lmtest")
  expect_equal(lmtest::coeftest(fit)[, ], coefficients)
  expect_equal(lmtest::coefci(fit), confint(fit))
  expect_equal(lmtest::waldtest(fit)$F[2], summary(fit)$fstatistic[["value"]])
  small <- update(fit, . ~ . - g)
  for (change in list(small, "g", 3, . ~ . - g)) {
    expect_equal(lmtest::waldtest(fit, change)$`Pr(>F)`[2], anova(fit)["g", "Pr(>F)"])
  }
})

test_that("waldtest() compares fits that removed different rows, but not different data", {
  skip_if_not_installed("lmtest")
  data$y[40] <- data$y[40] + 6
  large <- svr_trim(y ~ x + z, data)
  small <- svr_trim(y ~ z, data[-9, ])
  expect_lt(nobs(large), nobs(small))
  expect_equal(lmtest::waldtest(small, large)$F[2], anova(large)["x", "F value"])
  expect_error(lmtest::waldtest(svr_trim(y ~ z, data[1:50, ]), large), "same")
})

test_that("car gives Wald F tests and variance inflation", {
  skip_if_not_installed("car")
  expect_equal(car::linearHypothesis(fit, "z = 0")$`Pr(>F)`[2], coefficients["z", 4])
  expect_equal(car::linearHypothesis(fit, "z = 0", test = "Chisq")$Chisq[2], coefficients["z", 3]^2)
  crossed <- update(fit, . ~ . + x:g)
  expect_equal(car::Anova(crossed)$Df, anova(crossed)$Df)
  expect_equal(car::Anova(fit)$F, anova(fit)$`F value`)
  expect_equal(car::vif(fit)[1:2, "GVIF"], diag(solve(cov2cor(vcov(fit)[-1, -1])))[1:2])
})

test_that("emmeans gives predict()'s values at the kept rows' mean", {
  skip_if_not_installed("emmeans")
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

test_that("marginaleffects recovers slopes and their standard errors", {
  skip_if_not_installed("marginaleffects")
  local_null_default()
  slopes <- marginaleffects::avg_slopes(fit, variables = c("x", "z"))
  expect_equal(slopes$estimate, unname(coefficients[2:3, 1]), tolerance = 1e-6)
  expect_equal(slopes$std.error, unname(coefficients[2:3, 2]), tolerance = 1e-3)
  curve <- svr_trim(y ~ x + z, data, kernel = kernel_rbf(0.05))
  slopes <- marginaleffects::avg_slopes(curve, vcov = FALSE)
  expect_equal(slopes$estimate, c(2, -3), tolerance = 0.15)
})

test_that("modelsummary makes the same table by either route", {
  skip_if_not_installed("modelsummary")
  skip_if_not_installed("broom")
  local_null_default()
  tables <- lapply(c("easystats", "broom"), function(route) {
    withr::local_options(modelsummary_get = route)
    modelsummary::modelsummary(fit, output = "data.frame")
  })
  expect_equal(tables[[1]], tables[[2]], ignore_attr = TRUE)
  cells <- split(tables[[1]][[4]], tables[[1]]$term)
  expect_equal(cells$x, sprintf(c("%.3f", "(%.3f)"), coefficients["x", 1:2]))
  expect_equal(unlist(cells[c("Num.Obs.", "outliers", "epsilon")], use.names = FALSE),
               c("86", "3", "0.3"))
})

test_that("geom_smooth() draws predict()'s curve and band, and ggplot() takes a fit", {
  skip_if_not_installed("ggplot2")
  data <- transform(report_data(), w = rep(1:3, 30))
  for (kernel in list("linear", kernel_rbf(0.1))) {
    smooth <- ggplot2::layer_data(
      ggplot2::ggplot(data, ggplot2::aes(x, y, weight = w)) +
        ggplot2::geom_smooth(
          method = svr_trim, formula = y ~ x, method.args = list(kernel = kernel)
        )
    )
    direct <- svr_trim(y ~ x, data, weights = w, kernel = kernel)
    expected <- predict(direct, smooth["x"], interval = "confidence")
    expect_equal(cbind(smooth$y, smooth$ymin, smooth$ymax), unname(expected))
  }
  expect_equal(ggplot2::ggplot(fit)$data$.stdresid, unname(rstandard(fit)))
})

test_that("a report written for lm() runs when only the fitter's name changes", {
  for (package in c("knitr", "broom", "car", "emmeans", "MASS")) skip_if_not_installed(package)
  report <- normalizePath(test_path("lm-report.Rmd"))
  withr::local_dir(withr::local_tempdir())
  knit <- function(text) knitr::knit(text = text, quiet = TRUE, envir = new.env())
  for_lm <- readLines(report)
  original <- knit(for_lm)
  changed <- knit(gsub("\\blm[(]", "svr_trim(", for_lm))
  expect_match(changed, "sandwich standard errors")
  expect_no_match(changed, "## (Error|Warning)")
  expect_match(changed, "Men are [7-9][.][0-9] cm taller")
  figures <- function(text) lengths(regmatches(text, gregexpr("[.]png", text)))
  expect_equal(figures(changed), figures(original))
})
