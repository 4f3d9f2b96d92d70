test_that("absorbed effects reach the optimum of their dummies", {
  for (d in list(panel_rows(share = 0.7), disconnected_rows())) {
    for (loss in c("epsilon", "laplace", "huber", "gaussian")) {
      settings <- list(loss = loss, cost = 3, epsilon = if (has_tube(loss)) 0.4)
      fit <- do.call(svr, c(list(y ~ x + z | firm + year, d), settings))
      d$g <- droplevels(d$g)
      dense <- do.call(fit_dummies, c(list(svr, y ~ x + z + g + factor(year), d), settings))
      expect_equal(fit$objective, dense$objective, tolerance = 1e-7)
      expect_equal(coef(fit), coef(dense)[c("x", "z")], tolerance = 1e-3)
      expect_equal(df.residual(fit), df.residual(dense))
    }
  }
})

test_that("the slopes and the effects add up to the predictions", {
  d <- panel_rows(share = 0.8)
  fit <- svr_trim(y ~ x + offset(z) | firm + year, d)
  effects <- fixef(fit)
  expect_named(effects, c("firm", "year"))
  by_hand <- coef(fit) * d$x + d$z + effects$firm[paste(d$firm)] + effects$year[paste(d$year)]
  expect_equal(fitted(fit), by_hand, ignore_attr = TRUE)
  expect_equal(predict(unserialize(serialize(fit, NULL)), d), fitted(fit))
  expect_identical(colnames(model.matrix(fit)), "x")
  expect_error(fixef(svr(y ~ x, d)), "no absorbed", class = "svrtrim_error_unsupported")
})

test_that("fixef() serves this package's fits and others', whichever is attached last", {
  skip_if_not_installed("nlme")
  fit <- svr(y ~ x | firm, panel_rows(10))
  expect_identical(nlme::fixef(fit), fixef(fit))
  mixed <- nlme::lme(y ~ x, panel_rows(10), ~ 1 | firm)
  expect_identical(fixef(mixed), nlme::fixef(mixed))
})

test_that("any kind of id is a group, and a missing one drops its row", {
  d <- panel_rows(12)
  expected <- coef(svr(y ~ x | g, d, loss = "gaussian"))
  ids <- list(d$firm * 1e5, d$firm / 7, paste(d$firm), as.Date("2020-01-01") + d$firm, ordered(d$g))
  for (id in ids) {
    d$`the id` <- id
    fit <- svr_trim(y ~ x | `the id`, d, loss = "gaussian", keep = TRUE)
    expect_equal(coef(fit), expected, tolerance = 1e-6)
    expect_equal(predict(fit, d[72:70, ]), fitted(fit)[72:70])
    expect_identical(nrow(cleaned(fit, d)), 72L)
  }
  d$firm[3] <- NA
  fit <- svr(y ~ 1 | firm^year, rbind(d, d), na.action = na.exclude)
  expect_equal(which(is.na(fitted(fit))), c(3, 75), ignore_attr = TRUE)
})

test_that("combinations, dots and a variable on both sides are read as fixest reads them", {
  d <- transform(panel_rows(), region = firm %% 3)
  slopes <- function(formula, data = d) coef(svr(formula, data, loss = "gaussian"))
  least <- function(formula, names = "x") coef(lm(formula, d))[names]
  expect_equal(slopes(y ~ x | region^year), least(y ~ x + paste(region, year)), tolerance = 1e-6)
  expect_identical(slopes(y ~ x | region:year), slopes(y ~ x | region^year))
  expect_named(slopes(y ~ . | firm + year, d[c("y", "x", "z", "firm", "year")]), c("x", "z"))
  expect_identical(slopes(y ~ 0 + x | firm), slopes(y ~ x | firm))
  expect_equal(slopes(y ~ x:year | year), least(y ~ x:year + factor(year), "x:year"),
               tolerance = 1e-6)
  expect_identical(nlevels(effect_groups(c("a_b", "a"), c("c", "b_c"))), 2L)
  expect_false(anyDuplicated(levels(effect_groups(c("a_b", "a"), c("c", "b_c")))) > 0)
  expect_output(print(summary(svr_trim(y ~ 1 | firm, d))), "firm (60 levels)", fixed = TRUE)
})

test_that("what cannot be absorbed is refused", {
  d <- panel_rows(8)
  refused <- c(
    "in each level" = y ~ x | firm[z], "cannot be absorbed" = y ~ x | firm * year,
    "instrumental" = y ~ x | firm | z ~ w, "random effects" = y ~ x + (1 | year) | firm,
    "no column `plant`" = y ~ x | plant, "one column" = y ~ x | cbind(firm, year),
    "has 2 values" = y ~ x | c(1, 2)
  )
  for (cause in names(refused)) {
    expect_error(svr_trim(refused[[cause]], d), cause, class = "svrtrim_error")
  }
  expect_error(svr(y ~ x | firm, d, kernel = "rbf"), "linear", class = "svrtrim_error_unsupported")
})

test_that("update() works on each side of the bar", {
  d <- panel_rows(8)
  fit <- svr(y ~ x | firm, d)
  written <- function(change, from = fit) deparse1(formula(update(from, change)))
  expect_identical(written(. ~ . + z), "y ~ x + z | firm")
  expect_identical(written(. ~ . | . + year), "y ~ x | firm + year")
  expect_identical(written(. ~ . | . - firm + year), "y ~ x | year")
  expect_identical(written(. ~ . | 0), "y ~ x")
  expect_identical(written(. ~ . | firm, svr(y ~ x, d)), "y ~ x | firm")
})

test_that("a new row that the fit cannot place is named", {
  d <- disconnected_rows()
  fit <- svr_trim(y ~ x | firm + year, d)
  new <- data.frame(x = 0, y = c(0, 90, 0), firm = c(1, 1, 99), year = 2001)
  expect_warning(values <- predict(fit, new), "\"99\"", class = "svrtrim_warning_data")
  expect_identical(unname(is.na(values)), c(FALSE, FALSE, TRUE))
  expect_identical(outliers(fit, TRUE, new)$status[2:3], c("removed", "unjudged"))
  across <- data.frame(x = 0, firm = c(1, 40, 40), year = c(2001, 2001, 2011))
  expect_identical(unname(is.na(predict(fit, across, rankdeficient = "NA"))), c(FALSE, TRUE, FALSE))
})

test_that("both rules find gross errors, and blame no row without company", {
  d <- panel_rows()[-c(2:6, 9:12), ]
  d$y[c(1, 2, 50, 200)] <- d$y[c(1, 2, 50, 200)] + c(0, 15, 15, -15)
  expect_warning(
    fit <- svr_trim(y ~ x + z | firm + year, d), "rows 7 and 8", class = "svrtrim_warning_trimming"
  )
  status <- outliers(fit, all = TRUE)$status
  expect_identical(status[1:3], c("unjudged", "suspect", "suspect"))
  expect_setequal(outliers(fit)$row, c(50, 200))
  thesis <- suppressWarnings(update(fit, rule = "thesis"))
  expect_true(all(c(50, 200) %in% outliers(thesis)$row))
  expect_true(all(c(50, 200) %in% wrong_values(fit)$row))
  expect_false(any(c("firm", "year") %in% wrong_values(fit)$column))
})

test_that("a whole level that is wrong is named", {
  d <- panel_rows()
  expect_no_warning(svr_trim(y ~ x + z | firm + year, d))
  # The first firm is the reference, and its effect must not be taken for its sector's.
  nested <- transform(panel_rows(200), sector = firm %% 10)
  nested$y <- nested$y + 5 * (nested$firm == 1)
  expect_no_warning(svr_trim(y ~ x + z | firm + sector + year, nested))
  d$y[d$firm == 1] <- d$y[d$firm == 1] + 40
  expect_warning(
    fit <- svr_trim(y ~ x + z | firm + year, d), "level \"1\" of `firm`",
    class = "svrtrim_warning_trimming"
  )
  expect_output(print(fit), "A whole level may be wrong")
})

test_that("the classifier, the narrowest tube and tuning take the bar", {
  d <- panel_rows(8, 30)
  for (classes in 2:3) {
    d$class <- cut(rank(d$y), classes)
    fit <- svc(class ~ x + z | firm, d)
    dense <- svc(class ~ x + z + g, d)
    expect_equal(predict(fit, d, type = "decision"), predict(dense, d, type = "decision"))
    expect_equal(as.matrix(coef(fit)), as.matrix(coef(dense))[2:3, , drop = FALSE])
    expect_equal(as.matrix(fixef(fit)$firm)[[1]], as.matrix(coef(dense))[[1]])
  }
  expect_s3_class(svc_trim(class ~ x + z | firm, d, rule = "robust"), "svrtrim_svc_trim")
  tube <- max_epsilon(svr(y ~ x | firm, d), "narrowest")
  expect_equal(tube$epsilon, max_epsilon(svr(y ~ x + g, d), "narrowest")$epsilon)
  expect_equal(predict(tube$fit, d), fitted(tube$fit))
  expect_named(fixef(svr_tune(y ~ x | firm, d, cost = c(1, 10), epsilon = 0.5, folds = 3)), "firm")
})
