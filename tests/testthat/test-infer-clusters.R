d <- clustered_rows()
model <- y ~ x1 + x2
squared <- svr(model, d, loss = "gaussian")

test_that("under the squared loss the clustered covariance is the jackknife's", {
  expect_equal(vcov(squared, cluster = ~id), jackknife_covariance(model, d, d$id), tolerance = 1e-6)
  # Clusters with fewer rows than there are coefficients take another path.
  pairs <- rep(1:90, each = 2)
  w <- 1 + d$id %% 4
  for (type in c("sampling", "precision")) {
    fit <- svr(model, d, weights = w, weight_type = type, loss = "gaussian")
    expected <- jackknife_covariance(model, d, pairs, w)
    expect_equal(vcov(fit, cluster = pairs), expected, tolerance = 1e-6)
  }
})

test_that("clusters of one row change only the jackknife's factor, for any loss", {
  for (loss in c("epsilon", "huber")) {
    fit <- svr_trim(model, with_gross_errors(d, 1:4), loss = loss)
    expect_equal(vcov(fit, cluster = seq_len(180)), vcov(fit) * (1 - 1 / nobs(fit)))
  }
})

test_that("every method has the same clustered errors, on one less than the clusters", {
  fit <- svr_trim(model, with_gross_errors(d, 1:6), cluster = ~id)
  errors <- standard_errors(fit)
  expect_gt(errors[["x1"]], 1.3 * standard_errors(fit, cluster = FALSE)[["x1"]])
  expect_equal(vcov(update(fit, cluster = NULL), cluster = ~id), vcov(fit))
  # The first cluster was removed whole.
  chances <- 2 * pt(-abs(coef(fit) / errors), 28)
  expect_equal(log(coef(summary(fit))[, 4]), log(chances))
  expect_equal(confint(fit)[, 2] - coef(fit), qt(0.975, 28) * errors)
  expect_equal(log(anova(fit)$`Pr(>F)`[1:2]), log(unname(chances[-1])))
  expect_equal(log(drop1(fit)$`Pr(>F)`), log(unname(chances[-1])))
  expect_equal(log(anova(update(fit, . ~ x1), fit)$`Pr(>F)`[2]), log(chances[["x2"]]))
  origin <- predict(fit, data.frame(x1 = 0, x2 = 0), interval = "confidence")
  expect_equal(unname(origin[1, -1]), unname(confint(fit)[1, ]))
  expect_output(print(summary(fit)), "clustered by id \\(29 clusters\\)")
})

test_that("a cluster is found by formula, name or vector, whatever rows the fit left out", {
  d$x2[c(3, 50)] <- NA
  fit <- svr(model, d, subset = 170:2, loss = "gaussian")
  rest <- na.omit(d[170:2, ])
  expected <- jackknife_covariance(model, rest, rest$id)
  outside <- d$id
  for (cluster in list(~id, "id", d$id, rest$id, d["id"], ~outside, ~ factor(id))) {
    expect_equal(vcov(fit, cluster = cluster), expected, tolerance = 1e-6)
  }
  from_matrix <- svr(as.matrix(d[c("x1", "x2")]), d$y, subset = 170:2, loss = "gaussian")
  expect_equal(vcov(from_matrix, cluster = ~outside), expected, tolerance = 1e-6)
})

test_that("clusters that cannot be matched to the rows are refused", {
  refused <- function(cluster, pattern, fit = squared) {
    expect_error(vcov(fit, cluster = cluster), pattern, class = "svrtrim_error")
  }
  refused(d$id[-1], "179 values")
  refused(replace(d$id, 4, NA), "row 4")
  refused(~absent, "absent")
  refused(rep(1, 180), "one group")
  table <- d
  fit <- svr(y ~ x1, table)
  environment(fit$terms)$table <- table[order(table$y), ]
  refused(~id, "not the table", fit)
})

test_that("an effect for each cluster leaves the slopes the errors of absorbed effects", {
  fit <- svr(y ~ x1 + x2 + factor(id), d, loss = "gaussian", cluster = ~id)
  within <- as.data.frame(lapply(d[c("y", "x1", "x2")], function(v) v - ave(v, d$id)))
  expected <- jackknife_covariance(y ~ 0 + x1 + x2, within, d$id)
  expect_equal(vcov(fit)[2:3, 2:3], vcov(update(fit, . ~ x1 + x2 | id)), tolerance = 1e-6)
  expect_equal(standard_errors(fit)[2:3], sqrt(diag(expected)), tolerance = 0.05)
  expect_match(summary(fit)$notes, "single cluster", all = FALSE)
  # There are more coefficients than clusters, so they cannot all be tested at once.
  expect_null(summary(fit)$fstatistic)
  resampled <- withr::with_seed(1, standard_errors(fit, method = "bootstrap", resamples = 100))
  expect_equal(resampled[2:3], sqrt(diag(expected)), tolerance = 0.25)
  expect_true(all(is.na(resampled[-(2:3)])))
})

test_that("one treated cluster, or a few clusters, give a warning", {
  inference <- "svrtrim_warning_inference"
  expect_warning(vcov(svr(y ~ I(id == 1), d), cluster = ~id), "single cluster", class = inference)
  expect_warning(vcov(squared, cluster = ~g), "only 3 clusters", class = inference)
})

test_that("the bootstrap and a kernel's half samples take whole clusters", {
  copies <- wave_rows(60)[rep(1:60, each = 4), ]
  copies$id <- rep(1:60, each = 4)
  line <- svr(y ~ x, copies, loss = "gaussian", cluster = ~id)
  resampled <- withr::with_seed(1, standard_errors(line, method = "bootstrap", resamples = 200))
  expect_equal(resampled, standard_errors(line), tolerance = 0.15)
  curve <- svr(y ~ x, copies, kernel = kernel_rbf(1), cost = 5, loss = "gaussian")
  mean_error <- function(...) mean(predict(curve, se.fit = TRUE, ...)$se.fit)
  # Four copies of each row halve the errors that take them as independent.
  expect_equal(mean_error(cluster = ~id) / mean_error(), 2, tolerance = 0.25)
})

test_that("clustered intervals cover where the others do not", {
  covers <- vapply(1:120, function(seed) {
    fit <- svr(model, clustered_rows(seed = seed))
    limits <- rbind(confint(fit, "x1", cluster = ~id), confint(fit, "x1"))
    limits[, 1] < 2 & 2 < limits[, 2]
  }, logical(2))
  expect_gt(mean(covers[1, ]), 0.89)
  expect_lt(mean(covers[2, ]), 0.87)
})
