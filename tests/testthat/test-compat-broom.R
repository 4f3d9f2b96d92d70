skip_if_not_installed("broom")

test_that("tidy() and glance() agree with summary() and confint(), in broom's columns for lm()", {
  data <- report_data()
  fit <- svr_trim(y ~ x + z + g, data)
  table <- broom::tidy(fit, conf.int = TRUE, conf.level = 0.9, quick = TRUE)
  expect_named(table, names(broom::tidy(lm(y ~ x, data), conf.int = TRUE)))
  expect_equal(table$term, names(coef(fit)))
  expected <- cbind(coef(summary(fit)), confint(fit, level = 0.9))
  expect_equal(unname(as.matrix(table[-1])), unname(expected))
  expect_equal(broom::tidy(fit, TRUE, 0.9, exponentiate = TRUE)$conf.low, exp(table$conf.low))
  expect_equal(
    as.list(broom::glance(fit, quick = TRUE)[c("r.squared", "sigma", "outliers", "nobs")]),
    list(r.squared = summary(fit)$r.squared, sigma = sigma(fit), outliers = 3, nobs = 87)
  )
  expect_transcript(names(broom::glance(fit)))
})

test_that("every kind of fit has a tidy(), a one-row glance() and an augment()", {
  data <- report_data()
  fits <- list(
    svr(y ~ 1, data), svr_trim(y ~ x, data, kernel = kernel_rbf(0.1)),
    svr_trim(as.matrix(data[1:2]), data$y), svc_trim(class ~ a + b, report_classes(90)),
    svr_tune(y ~ x, data, folds = 3)
  )
  for (fit in fits) {
    expect_equal(nrow(broom::tidy(fit, conf.int = TRUE)), NROW(fit[["table"]] %||% coef(fit)))
    expect_equal(nrow(broom::glance(fit)), 1)
    expect_equal(broom::augment(fit)$.fitted, unname(fitted(fit)))
  }
})

test_that("augment() lines up with the data whatever rows were left out", {
  data <- report_data()
  data$x[c(2, 30)] <- NA
  data$w <- replace(rep(1, 90), 7, 0)
  for (action in c(na.omit, na.exclude)) {
    fit <- svr_trim(y ~ x + z, data, weights = w, subset = 89:1, na.action = action,
                    weight_type = "sampling")
    table <- broom::augment(fit, data, se_fit = TRUE, interval = "prediction")
    expect_equal(which(table$.outlier), report_outliers)
    expect_equal(which(is.na(table$.fitted)), c(2, 30, 90))
    expect_equal(table$.resid, table$y - table$.fitted)
    expected <- predict(fit, data[-90, ], se.fit = TRUE, interval = "prediction")
    expect_equal(table$.upper[-90], unname(expected$fit[, "upr"]))
    expect_equal(table$.se.fit[-90], unname(expected$se.fit))
    expect_equal(table$.std.resid[22], rstandard(fit)[["22"]])
    expect_equal(table$.hat[40], hatvalues(fit)[["40"]])
    own <- broom::augment(fit)
    expect_setequal(own$.rownames[own$.outlier], as.character(report_outliers))
  }
  expect_transcript(broom::augment(fit, data[1:5, ]), error = TRUE)
})

test_that("augment() screens new rows that have a response", {
  data <- report_data()
  fit <- svr_trim(y ~ x + z, data[-(4:6), ])
  new <- data[4:6, ]
  new$x[1] <- NA
  expect_equal(broom::augment(fit, newdata = new)$.outlier, c(NA, TRUE, FALSE))
  expect_named(broom::augment(fit, newdata = new[1:2]), c(".rownames", "x", "z", ".fitted"))
  from_matrix <- svr_trim(unname(as.matrix(data[1:2])), data$y)
  expect_equal(broom::augment(from_matrix, newdata = cbind(2, 0.5))$.fitted,
               sum(coef(from_matrix) * c(1, 2, 0.5)))
})

test_that("a classifier is augmented with its flags and probabilities", {
  data <- report_classes()
  fit <- svc_trim(class ~ a + b, data, rule = "misclassified")
  expect_equal(which(broom::augment(fit)$.outlier), c(3, 8))
  chances <- broom::augment(fit, newdata = data)$.probability
  expect_equal(chances, unname(predict(fit, type = "prob")))
  expect_equal(broom::glance(fit)$accuracy, 78 / 80)
})

test_that("tidy() and glance() take the errors asked for, and object to a slip", {
  d <- clustered_rows()
  fit <- svr(y ~ x1 + x2, d)
  found <- summary(fit, cluster = ~id)
  table <- generics::tidy(fit, conf.int = TRUE, cluster = ~id)
  expect_equal(table$p.value, unname(coef(found)[, 4]))
  expect_equal(table$conf.low, unname(confint(fit, cluster = ~id)[, 1]))
  expect_equal(generics::tidy(fit, vcov = diag(c(1, 4, 9)))$std.error, 1:3)
  expect_equal(generics::glance(fit, cluster = ~id)$statistic, found$fstatistic[["value"]])
  expect_error(generics::tidy(fit, conf_int = TRUE), "conf.int", class = "svrtrim_error")
  expect_error(generics::tidy(fit, se.type = "robust"), class = "svrtrim_error_argument")
})
