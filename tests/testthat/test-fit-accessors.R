d <- plane_rows(60)
d$x2[c(4, 9)] <- NA
model <- y ~ log(x1) + x2 + g

test_that("model.frame() and model.matrix() choose rows as lm()'s do", {
  fit <- svr(model, d, subset = 1:50)
  least_squares <- lm(model, d, subset = 1:50)
  choices <- list(
    list(subset = d$x1 > 0.5), list(subset = c(60, 4, 2)), list(na.action = na.pass),
    list(data = d[1:20, ], subset = 3:12), list(subset = 1:10, na.action = na.pass)
  )
  for (choice in choices) {
    for (accessor in list(model.frame, model.matrix)) {
      ours <- do.call(accessor, c(list(fit), choice))
      theirs <- do.call(accessor, c(list(least_squares), choice))
      expect_equal(ours, theirs, ignore_attr = TRUE)
      expect_identical(dimnames(ours), dimnames(theirs))
    }
  }
  expect_equal(nrow(model.frame(fit, subset = g == "b")), 20)
  expect_error(model.frame(fit, na.action = na.fail), "x2", class = "svrtrim_error")
  summed <- model.matrix(fit, contrasts.arg = list(g = "contr.sum"))
  expect_identical(colnames(summed)[4:5], c("g1", "g2"))
  from_matrix <- svr(cbind(a = d$x1), d$y)
  expect_equal(model.frame(from_matrix, subset = 5:6)$a, d$x1[5:6])
})

test_that("no method passes over an argument in silence", {
  fit <- svr_trim(model, d)
  methods <- list(
    vcov, summary, sigma, df.residual, residuals, weights, hatvalues, rstandard, rstudent,
    cooks.distance, deviance, case.names, variable.names, nobs, model.frame, model.matrix
  )
  for (method in methods) {
    expect_error(method(fit, dispersion = 2), "dispersion", class = "svrtrim_error_argument")
    expect_no_warning(method(fit, verbose = FALSE))
  }
  misspelt <- function(call, hint) expect_error(call, hint, class = "svrtrim_error_argument")
  misspelt(vcov(fit, metod = "bootstrap"), "`method`")
  misspelt(summary(fit, clusters = ~g), "`cluster`")
  misspelt(summary(fit, clus = ~g), "`cluster`")
  misspelt(anova(fit, vcov. = diag(5)), "`vcov`")
  misspelt(residuals(fit, tpye = "pearson"), "`type`")
  misspelt(rstandard(fit, type = "deleted"), "predictive")
})

test_that("another package may pass its own arguments", {
  fit <- svr(model, d)
  foreign <- function(model) vcov(model, its_own = TRUE)
  environment(foreign) <- asNamespace("stats")
  expect_identical(expect_no_warning(foreign(fit)), vcov(fit))
})
