skip_if_not_installed("lmtest")

data <- report_data()
data$x[9] <- NA
fit <- svr_trim(y ~ x + z + g, data, cost = 100, epsilon = 0.3)
coefficients <- coef(summary(fit))

test_that("lmtest agrees with summary(), confint() and anova()", {
  expect_equal(lmtest::coeftest(fit)[, ], coefficients)
  expect_equal(lmtest::coefci(fit), confint(fit))
  expect_equal(lmtest::waldtest(fit)$F[2], summary(fit)$fstatistic[["value"]])
  small <- update(fit, . ~ . - g)
  for (change in list(small, "g", 3, . ~ . - g)) {
    expect_equal(lmtest::waldtest(fit, change)$`Pr(>F)`[2], anova(fit)["g", "Pr(>F)"])
  }
})

test_that("waldtest() compares fits that removed different rows, but not different data", {
  data$y[40] <- data$y[40] + 6
  large <- svr_trim(y ~ x + z, data)
  small <- svr_trim(y ~ z, data[-9, ])
  expect_lt(nobs(large), nobs(small))
  expect_equal(lmtest::waldtest(small, large)$F[2], anova(large)["x", "F value"])
  expect_error(lmtest::waldtest(svr_trim(y ~ z, data[1:50, ]), large), "same")
})

test_that("the squared loss has lm()'s tests, with or without an intercept or a formula", {
  skip_if_not_installed("sandwich")
  d <- plane_rows(150)
  hc3 <- sandwich::vcovHC
  for (model in c(y ~ x1 + x2, y ~ 0 + x1 + x2)) {
    fit <- svr(model, d, loss = "gaussian")
    theirs <- lmtest::waldtest(lm(model, d), lm(update(model, . ~ . - x1 - x2), d), vcov = hc3)
    expect_equal(as.list(lmtest::waldtest(fit))[1:4], as.list(theirs)[1:4], tolerance = 1e-6)
    hc1 <- function(fit) lmtest::coeftest(fit, sandwich::vcovHC, type = "HC1")[, ]
    expect_equal(hc1(fit), hc1(lm(model, d)), tolerance = 1e-6)
  }
  from_matrix <- svr(as.matrix(d[1:2]), d$y)
  expect_equal(lmtest::waldtest(from_matrix, "x2")$F[2], anova(from_matrix)["x2", "F value"])
})

test_that("the tests follow the clusters", {
  d <- clustered_rows()
  fit <- svr(y ~ x1 + g, d, cluster = ~id)
  plain <- update(fit, cluster = NULL)
  expect_equal(lmtest::coeftest(fit)[, ], coef(summary(fit)))
  expect_equal(lmtest::coefci(plain, cluster = ~id), confint(fit))
  expect_equal(lmtest::waldtest(plain, "g", cluster = ~id)$`Pr(>F)`[2], anova(fit)["g", "Pr(>F)"])
  expect_error(lmtest::coeftest(plain, clutser = ~id), "`cluster`")
})

test_that("a collinear column has no test", {
  fit <- svr(mpg ~ wt + kg + hp, collinear_cars())
  for (vcov in list(NULL, vcov(fit, complete = FALSE))) {
    expect_named(which(is.na(lmtest::coeftest(fit, vcov)[, 4])), c("wt", "kg"))
  }
  expect_equal(unlist(lmtest::waldtest(fit, "kg")[2, c("Df", "F")]), c(Df = 0, F = NA))
})
