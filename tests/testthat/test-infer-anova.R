wald_statistic <- function(fit, names) {
  estimate <- coef(fit)[names]
  drop(estimate %*% solve(vcov(fit)[names, names], estimate)) / length(names)
}

test_that("anova() tests each term after the others", {
  fit <- svr_trim(y ~ g + x1 + x2, with_gross_errors(plane_rows(120), 1:3))
  table <- anova(fit)
  expect_identical(rownames(table), c("g", "x1", "x2", "Residuals"))
  expect_equal(table$Df, c(2, 1, 1, df.residual(fit)))
  expect_equal(table["g", "F value"], wald_statistic(fit, c("gb", "gc")))
  expect_equal(table[c("x1", "x2"), "Pr(>F)"], unname(coef(summary(fit))[c("x1", "x2"), 4]))
  expect_equal(anova(fit, test = "Chisq")["g", "Chisq"], 2 * table["g", "F value"])
})

test_that("with interactions, the tests are car's type II whatever the contrasts", {
  skip_if_not_installed("car")
  d <- plane_rows(150)
  fit <- svr(y ~ x1 * g + x2, d, loss = "huber", epsilon = 0.6)
  theirs <- car::Anova(fit, test.statistic = "F")
  expect_equal(anova(fit)$Df, theirs$Df)
  expect_equal(anova(fit)[["F value"]], theirs[["F"]], tolerance = 1e-6)
  contrasts(d$g) <- contr.sum(3)
  expect_equal(anova(update(fit, data = d)), anova(fit), tolerance = 1e-3)
})

test_that("nested fits are compared through the larger one", {
  d <- with_gross_errors(plane_rows(120), 1:3)
  large <- svr_trim(y ~ x1 + x2 + g, d)
  small <- update(large, . ~ x2)
  table <- anova(small, large)
  expect_equal(table$F, c(NA, wald_statistic(large, c("x1", "gb", "gc"))))
  expect_equal(table$Df, c(NA, 3))
  expect_equal(unlist(anova(large, small)[2, c("Df", "F")]), c(Df = -3, F = table$F[2]))
  # A model can be nested without sharing a name.
  curved <- svr(y ~ poly(x1, 2), d)
  expect_equal(anova(svr(y ~ x1, d), curved)$F[2], coef(summary(curved))[3, 3]^2)
})

test_that("drop1() tests what can be dropped, and a determined term has no test", {
  d <- plane_rows(120)
  fit <- svr(y ~ x1 * g + x2, d)
  expect_identical(rownames(drop1(fit)), c("x2", "x1:g"))
  expect_equal(drop1(fit, ~x1)[["F value"]], wald_statistic(fit, "x1"))
  expect_equal(anova(svr(y ~ x1 + I(2 * x1) + x2, d))$Df[1:3], c(0, 0, 1))
})

test_that("tests print, and fits that cannot be compared are refused", {
  d <- plane_rows(90)
  fit <- svr(y ~ x1 + x2 + g, d, cost = 1000, epsilon = 0.5)
  expect_transcript(print(anova(fit), digits = 3))
  expect_transcript(print(anova(update(fit, . ~ . - g), fit), digits = 3))
  expect_transcript(error = TRUE, {
    anova(svr(y ~ x1, d), svr(y ~ x2 + g, d))
    anova(svr(y ~ x1, d[-1, ]), fit)
    anova(fit, lm(y ~ x1, d))
    drop1(fit, "x3")
  })
})
