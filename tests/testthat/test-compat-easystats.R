d <- with_gross_errors(clustered_rows(), c(2, 40))
fit <- svr_trim(y ~ x1 + x2 + g, d)

test_that("under the squared loss parameters gives what it gives for lm()", {
  for (package in c("parameters", "sandwich")) skip_if_not_installed(package)
  d <- clustered_rows()
  squared <- svr(y ~ x1 + x2 + g, d, loss = "gaussian")
  least_squares <- lm(y ~ x1 + x2 + g, d)
  choices <- list(
    list(vcov = "HC1", ci = 0.9), list(vcov = "HC3", exponentiate = TRUE),
    list(vcov = "CL", vcov_args = list(cluster = d$id, type = "HC1")),
    list(vcov = "HC0", keep = "^[xg]", drop = "2", p_adjust = "holm")
  )
  for (choice in choices) {
    ours <- do.call(parameters::model_parameters, c(list(squared), choice))
    theirs <- do.call(parameters::model_parameters, c(list(least_squares), choice))
    expect_named(ours, names(theirs))
    expect_equal(ours, theirs, tolerance = 1e-5, ignore_attr = TRUE)
  }
})

test_that("parameters follows the clusters, and prints", {
  skip_if_not_installed("parameters")
  table <- coef(summary(fit, cluster = ~id))
  expect_equal(parameters::standard_error(fit, cluster = ~id)$SE, unname(table[, 2]))
  expect_equal(parameters::p_value(fit, cluster = ~id)$p, unname(table[, 4]))
  expect_equal(parameters::ci(fit, 0.8)$CI_low, unname(confint(fit, level = 0.8)[, 1]))
  clustered <- update(fit, cluster = ~id)
  expect_output(suppressMessages(print(parameters::model_parameters(clustered))), "t\\(29\\)")
  expect_equal(insight::get_df(clustered, "wald"), 29)
  expect_equal(insight::get_df(fit), df.residual(fit))
  expect_error(parameters::model_parameters(fit, standardize = "refit"), class = "svrtrim_error")
})

test_that("performance gives the summary's R-squared and the removed rows", {
  skip_if_not_installed("performance")
  found <- summary(fit)
  expect_equal(unname(unlist(performance::r2(fit))), c(found$r.squared, found$adj.r.squared))
  chosen <- performance::model_performance(fit, c("SIGMA", "R2_adj"))
  expect_equal(unname(unlist(chosen)), c(found$sigma, found$adj.r.squared))
  for (model in list(fit, svr(y ~ x1 + x2 + g, d))) {
    expect_setequal(which(performance::check_outliers(model)), outliers(fit)$row)
  }
  expect_output(print(performance::check_outliers(fit)), "cases 2, 40")
  expect_error(performance::check_outliers(fit, method = "cook"), class = "svrtrim_error")
})
