drifting_rows <- function(n, seed = 1, correlation = 0.8) {
  withr::with_seed(seed, {
    drift <- function() as.numeric(stats::filter(rnorm(n), correlation, "recursive"))
    rows <- data.frame(t = seq_len(n), x = drift())
    transform(rows, y = 2 * rows$x + drift())
  })
}

test_that("subjects are the clusters, unless others are named", {
  d <- clustered_rows()
  fit <- svr_trim(y ~ x1 + x2, d, subject = ~id)
  expect_equal(vcov(fit), vcov(fit, cluster = d$id))
  expect_equal(confint(fit), confint(fit, cluster = ~id))
  expect_gt(vcov(fit)[2, 2], 1.5 * vcov(fit, cluster = FALSE)[2, 2])
  expect_output(print(summary(fit)), "clustered by id")
  d$site <- d$id %% 10
  expect_equal(vcov(update(fit, cluster = ~site)), vcov(fit, cluster = d$site))
})

test_that("a series has the long-run variance that theory gives it", {
  fit <- svr_trim(y ~ x, drifting_rows(10000), time = ~t, loss = "gaussian")
  ratios <- diag(vcov(fit)) / diag(vcov(fit, cluster = FALSE))
  expect_within(ratios / c(1.8 / 0.2, 1.64 / 0.36), c(1, 1), 0.35)
})

test_that("every method has a series' errors, in any order of the rows", {
  d <- drifting_rows(400)
  fit <- svr_trim(y ~ x, d, time = ~t)
  table <- coef(summary(fit))
  df <- summary(fit)$test_df
  expect_lt(df, 20)
  expect_equal(table[, 2], standard_errors(fit))
  expect_equal(confint(fit)[, 2] - coef(fit), qt(0.975, df) * table[, 2])
  expect_equal(log(anova(fit)$`Pr(>F)`[1]), log(table[2, 4]))
  origin <- predict(fit, data.frame(x = 0), interval = "confidence")
  expect_equal(unname(origin[1, -1]), unname(confint(fit)[1, ]))
  expect_output(print(summary(fit)), "HAC in t")
  expect_false(any(grepl("serially", summary(fit)$notes)))
  expect_equal(summary(fit, vcov = diag(2))$test_df, df.residual(fit))
  expect_equal(vcov(update(fit, data = d[order(d$x), ])), vcov(fit), tolerance = 1e-3)
  alone <- update(fit, data = cbind(d, id = 1), subject = ~id)
  expect_true(is_serial(cluster_of(alone)))
  skip_if_not_installed("broom")
  expect_equal(broom::tidy(fit)$p.value, unname(table[, 4]))
})

test_that("blocks lengthen with the correlation, and never part equal times", {
  blocks <- function(d) cluster_of(svr_trim(y ~ x, d, time = ~t))
  expect_gte(nlevels(blocks(drifting_rows(400, correlation = 0))), 19)
  expect_lt(nlevels(blocks(drifting_rows(400, correlation = 0.95))), 8)
  d <- transform(drifting_rows(400), t = t %/% 7)
  expect_warning(weeks <- blocks(d), "repeated", class = "svrtrim_warning_data")
  expect_true(all(rowSums(table(d$t, weeks) > 0) == 1))
})
