expect_as_fixest <- function(formula, data, cluster, ...) {
  ours <- do.call(svr, list(formula, data, loss = "gaussian", cluster = cluster, ...))
  theirs <- fixest::feols(formula, data, cluster = cluster, fixef.tol = 1e-10, notes = FALSE, ...)
  expect_equal(coef(ours), coef(theirs), tolerance = 1e-6)
  expect_equal(vcov(ours), vcov(theirs), tolerance = 1e-5, ignore_attr = TRUE)
  expect_equal(confint(ours), as.matrix(confint(theirs)), tolerance = 1e-5, ignore_attr = TRUE)
}

test_that("slopes and clustered errors are fixest's", {
  skip_if_not_installed("fixest", "0.13.0")
  skip_if_not_installed("AER")
  utils::data("Fatalities", package = "AER", envir = environment())
  expect_as_fixest(I(1e4 * fatal / pop) ~ beertax + unemp | state + year, Fatalities, ~state)
  sparse <- panel_rows(120, share = 0.45)
  sparse <- transform(sparse, region = firm %% 20, other = seq_along(x) %% 25)
  expect_true(any(table(sparse$firm) == 1))
  for (cluster in c(~firm, ~region, ~other)) {
    expect_as_fixest(y ~ x + z | firm + year, sparse, cluster)
  }
  expect_as_fixest(y ~ x + z | firm, sparse, ~firm, weights = sparse$w)
  expect_as_fixest(y ~ x + z | firm + year, disconnected_rows(), ~firm)
})

test_that("least squares within levels has the diagnostics of lm()", {
  d <- panel_rows(share = 0.8)
  fit <- svr(y ~ x + z | firm + year, d, loss = "gaussian")
  least <- lm(y ~ x + z + g + factor(year), d)
  for (method in list(hatvalues, rstandard, cooks.distance, sigma, df.residual)) {
    expect_equal(method(fit), method(least), tolerance = 1e-5)
  }
  expect_equal(vcov(fit, vcov = "classical"), vcov(least)[2:3, 2:3], tolerance = 1e-5)
  expect_equal(summary(fit)$adj.r.squared, summary(least)$adj.r.squared, tolerance = 1e-5)
  expect_equal(
    predict(fit, d[1:3, ], interval = "confidence", vcov = "classical"),
    predict(least, d[1:3, ], interval = "confidence"), tolerance = 1e-5
  )
  expect_equal(anova(fit, vcov = "classical")$F[1:2], drop1(least, test = "F")$F[2:3],
               tolerance = 1e-5)
  expect_identical(row.names(drop1(fit)), c("x", "z"))
  expect_equal(anova(update(fit, . ~ x), fit)$F[2], anova(fit)$F[2])
  expect_equal(
    anova(update(fit, . ~ . | firm), fit, vcov = "classical")$F[2], anova(least)$F[4],
    tolerance = 1e-5
  )
  skip_if_not_installed("sandwich")
  for (type in c("HC1", "HC3")) {
    expect_equal(vcov(fit, vcov = type), sandwich::vcovHC(least, type)[2:3, 2:3], tolerance = 1e-5)
  }
  expect_equal(
    sandwich::vcovCL(fit, ~firm), sandwich::vcovCL(least, d$firm, "HC0")[2:3, 2:3], tolerance = 1e-5
  )
  expect_error(
    suppressWarnings(sandwich::vcovCL(fit, d$firm, "HC3")), class = "svrtrim_error_unsupported"
  )
})

test_that("two periods' median slope has the standard error that theory gives it", {
  d <- panel_rows(3000, 2)
  fit <- svr(y ~ x + z | firm + year, d, loss = "laplace")
  # It is the median regression of the differences, whose noise and columns have variance 2.
  expect_within(standard_errors(fit, cluster = ~firm) / sqrt(pi / 2 / 3000), c(1, 1), 0.2)
  expect_within(standard_errors(fit) / sqrt(pi / 2 / 3000), c(1, 1), 0.2)
  expect_false(anyNA(vcov(svr(y ~ x + z | firm + year, d[1:400, ]))))
})

test_that("a column that the effects determine is named, and has no standard error", {
  d <- transform(panel_rows(share = 0.8), age = year - 1950 - firm %% 9)
  expect_warning(fit <- svr(y ~ x + age | firm + year, d), "`age`", class = "svrtrim_warning_data")
  expect_identical(is.na(standard_errors(fit)), c(x = FALSE, age = TRUE))
  expect_no_warning(predict(fit, d))
})

test_that("an effect of one treated cluster is said to be doubtful", {
  d <- transform(panel_rows(), treated = firm == 1 & year > 2003)
  fit <- svr(y ~ x + treated | firm + year, d, cluster = ~firm)
  expect_warning(vcov(fit), "One cluster .* `treatedTRUE`", class = "svrtrim_warning_inference")
})

test_that("the bootstrap draws clusters, and the reports take absorbed effects", {
  d <- with_gross_errors(panel_rows(40), c(5, 99))
  fit <- svr_trim(y ~ x + z | firm + year, d, cluster = ~firm)
  drawn <- withr::with_seed(1, standard_errors(fit, TRUE, "bootstrap", 40))
  expect_within(drawn / standard_errors(fit), c(1, 1), 0.5)
  expect_error(
    vcov(fit, method = "bootstrap", cluster = FALSE), class = "svrtrim_error_unsupported"
  )
  comparison <- compare_fits(fit)
  expect_equal(comparison$x[1], coef(lm(y ~ x + z + g + factor(year), d))[["x"]], tolerance = 1e-6)
  withr::local_pdf(NULL)
  expect_no_error(plot(fit))
  skip_if_not_installed("broom")
  expect_equal(broom::tidy(fit)$std.error, unname(standard_errors(fit)))
  expect_equal(which(broom::augment(fit, d)$.outlier), sort(fit$removed))
  skip_if_not_installed("modelsummary")
  table <- modelsummary::modelsummary(fit, output = "data.frame")
  expect_true(all(c("x", "z", "FE: firm", "FE: year") %in% table$term))
})
