skip_if_not_installed("car")

data <- report_data()
data$x[9] <- NA
fit <- svr_trim(y ~ x + z + g, data, cost = 100, epsilon = 0.3)
coefficients <- coef(summary(fit))

test_that("car gives Wald F tests and variance inflation", {
  expect_equal(car::linearHypothesis(fit, "z = 0")$`Pr(>F)`[2], coefficients["z", 4])
  expect_equal(car::linearHypothesis(fit, "z = 0", test = "Chisq")$Chisq[2], coefficients["z", 3]^2)
  crossed <- update(fit, . ~ . + x:g)
  expect_equal(car::Anova(crossed)$Df, anova(crossed)$Df)
  expect_equal(car::Anova(fit)$F, anova(fit)$`F value`)
  expect_equal(car::vif(fit)[1:2, "GVIF"], diag(solve(cov2cor(vcov(fit)[-1, -1])))[1:2])
})

test_that("under the squared loss the tests are lm()'s, however they are asked for", {
  d <- plane_rows(300)
  fit <- svr(y ~ x1 * g + x2, d, loss = "gaussian")
  least_squares <- lm(y ~ x1 * g + x2, d)
  for (type in 2:3) {
    for (white in c("hc3", "hc0")) {
      theirs <- suppressMessages(car::Anova(least_squares, type = type, white.adjust = white))
      ours <- car::Anova(fit, type = type, white.adjust = white)
      expect_equal(ours, theirs, tolerance = 1e-5, ignore_attr = "heading")
    }
  }
  tests <- car::Anova(fit)[1:4, ]
  expect_equal(car::Anova(fit, test = "Chisq")$Chisq, tests$F * tests$Df)
  hypothesis <- c("gb = gc", "x2 = -1")
  expect_equal(
    car::linearHypothesis(fit, hypothesis, vcov. = "classical")$F,
    car::linearHypothesis(least_squares, hypothesis)$F, tolerance = 1e-5
  )
  expect_equal(
    car::deltaMethod(fit, "x1 / x2", vcov. = "classical"),
    car::deltaMethod(least_squares, "x1 / x2"), tolerance = 1e-5
  )
})

test_that("the tests follow the clusters", {
  fit <- svr(y ~ x1 + g, clustered_rows(), cluster = ~id)
  plain <- update(fit, cluster = NULL)
  expected <- anova(fit)["g", "Pr(>F)"]
  expect_equal(car::Anova(fit)["g", "Pr(>F)"], expected)
  expect_equal(car::Anova(plain, cluster = ~id)["g", "Pr(>F)"], expected)
  expect_equal(car::linearHypothesis(plain, c("gb", "gc"), cluster = ~id)$`Pr(>F)`[2], expected)
  expect_equal(car::deltaMethod(plain, "x1", cluster = ~id)$SE, standard_errors(fit)[["x1"]])
})

test_that("only what the data determine is tested", {
  fit <- svr(mpg ~ wt + kg + hp, collinear_cars(), loss = "gaussian")
  expect_error(car::linearHypothesis(fit, "kg = 0"), "aliased", class = "svrtrim_error")
  expect_error(car::deltaMethod(fit, "kg / hp"), "aliased", class = "svrtrim_error")
  expect_error(car::Anova(fit, type = 3), "aliased", class = "svrtrim_error")
  expect_named(which(is.na(car::Confint(fit, vcov. = vcov)[, 2])), c("wt", "kg"))
  expect_named(which(is.na(car::compareCoefs(fit, print = FALSE)[, 2])), c("wt", "kg"))
  plain <- anova(update(fit, . ~ . - kg))$`F value`
  expect_equal(car::linearHypothesis(fit, "wt + 453.6 * kg")$F[2], plain[1], tolerance = 1e-5)
  expect_equal(car::Anova(fit)$F[1:3], c(NA, NA, plain[2]), tolerance = 1e-5)
  cells <- svr(breaks ~ wool * tension, empty_cell(), loss = "gaussian")
  theirs <- suppressMessages(car::Anova(lm(breaks ~ wool * tension, empty_cell())))
  expect_equal(car::Anova(cells, vcov. = "classical")$F, theirs$`F value`, tolerance = 1e-5)
  expect_error(car::linearHypothesis(cells, "woolB:tensionH"), "aliased")
})

test_that("Boot() draws from every row", {
  resampled <- in_new_session({
    library(svrtrim)
    suppressMessages(library(car))
    d <- data.frame(x = 1:40, y = cos(1:40) + 50 * (1:40 %in% c(3, 9)))
    fit <- svr_trim(y ~ x, d)
    cat(nobs(fit), nrow(suppressMessages(Boot(fit, R = 3))$data))
  })
  expect_identical(resampled, "38 40")
})
