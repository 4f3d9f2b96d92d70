test_that("a large factor stays codes, with the optimum and the names of its dummies", {
  d <- transform(panel_rows(share = 0.9), h = factor(year))
  for (loss in c("epsilon", "laplace", "huber", "gaussian")) {
    for (formula in c(y ~ x + g + h + x:z, y ~ 0 + g + x, y ~ g)) {
      settings <- list(formula, d, loss = loss, cost = 3, weights = d$w)
      if (has_tube(loss)) settings$epsilon <- 0.4
      coded <- do.call(svr, settings)
      dense <- do.call(fit_dummies, c(svr, settings))
      expect_true(has_coded(coded) && !has_coded(dense) && coded$converged)
      expect_equal(coded$objective, dense$objective, tolerance = 1e-7)
      expect_equal(coef(coded), coef(dense), tolerance = 1e-3)
      expect_identical(names(coef(coded)), names(coef(lm(formula, d))))
      expect_equal(predict(coded, d[9:1, ]), fitted(coded)[9:1])
    }
  }
})

test_that("only a plain main effect of a linear regression stays codes", {
  d <- panel_rows()
  expect_false(has_coded(svr(y ~ x * g, d)))
  expect_false(has_coded(svr(y ~ 0 + factor(year) + g, d)))
  expect_false(has_coded(svr(y ~ x + g, d, kernel = "rbf", cost = 1)))
  withr::local_options(contrasts = c("contr.sum", "contr.poly"))
  expect_false(has_coded(svr(y ~ x + g, d)))
})

test_that("a coded factor's inference is that of its dummies", {
  d <- panel_rows()
  coded <- svr(y ~ x + g + z, d, loss = "huber", cost = 50, epsilon = 0.6)
  dense <- fit_dummies(svr, y ~ x + g + z, d, loss = "huber", cost = 50, epsilon = 0.6)
  methods <- list(
    vcov, hatvalues, rstandard, cooks.distance, sigma, df.residual, function(fit) anova(fit)$F,
    function(fit) vcov(fit, cluster = d$firm), function(fit) c(model.matrix(fit)),
    function(fit) predict(fit, d[1:4, ], interval = "prediction"),
    function(fit) predict(fit, d[1:4, ], type = "terms"),
    function(fit) max_epsilon(fit, "narrowest")$epsilon
  )
  for (method in methods) expect_equal(method(coded), method(dense), tolerance = 1e-3)
})

test_that("dummies that would not fit in memory are refused, and the bar is named", {
  fit <- svr(y ~ x + g, panel_rows(1000, 3), control = svr_control(memory_gb = 0.05))
  expect_error(summary(fit), "y ~ x | g", fixed = TRUE, class = "svrtrim_error_memory")
  expect_equal(sum(hatvalues(fit)), 1001)
})

test_that("a column that a coded factor determines has no standard error", {
  d <- transform(panel_rows(), size = sqrt(firm))
  fit <- svr(y ~ x + size + g, d)
  expect_true(is.na(standard_errors(fit)[["size"]]) && !is.na(standard_errors(fit)[["x"]]))
  expect_no_warning(predict(fit, d))
  expect_warning(predict(fit, transform(d[1, ], size = 2)), class = "svrtrim_warning_inference")
})
