d <- transform(panel_rows(20), treat = 1 * (z > 0), post = 1 * (year > 2003), region = firm %% 3)

test_that("a power before a bar is a power", {
  fit <- svr(y ~ x + x^2 + z:w^3 | firm, d, loss = "gaussian")
  least <- lm(y ~ x + I(x^2) + z:I(w^3) + g, d)
  expect_equal(coef(fit), coef(least)[names(coef(fit))], tolerance = 1e-6)
  expect_length(coef(fit), 3)
  expect_equal(predict(fit, d), fitted(least), tolerance = 1e-6)
  expect_named(coef(update(svr(y ~ x | firm, d), . ~ . + z^2)), c("x", "I(z^2)"))
  expect_named(coef(svr(y ~ (x + z)^2, d)), names(coef(lm(y ~ (x + z)^2, d))))
})

test_that("a bar between 0/1 columns absorbs the second", {
  for (formula in c(y ~ treat | post, y ~ treat > 0 | post > 0)) {
    slope <- coef(svr(formula, d, loss = "gaussian"))
    expect_equal(unname(slope), coef(lm(y ~ treat + post, d))[[2]], tolerance = 1e-6)
  }
})

test_that("the rest of fixest's syntax is refused with its cause", {
  refused <- c(
    "power or interactions" = y ~ (x + z)^2 | firm, "power or" = y ~ x + firm^year | firm,
    "before the bar" = y ~ x | firm + offset(z), "second bar" = y ~ treat | post | firm,
    "several responses" = c(y, z) ~ x | firm, "several models" = y ~ csw0(x, z) | firm,
    "models" = y ~ x | sw(firm, year), "a lag" = y ~ log(l(w, 1)) | firm,
    "dummies" = y ~ i(year, treat, ref = 2001) | firm, "macros" = y ~ x.[1:2] | firm
  )
  for (cause in names(refused)) {
    expect_error(svr(refused[[cause]], d), cause, class = "svrtrim_error")
  }
  f <- function(values) values^2
  expect_equal(coef(svr(y ~ f(x) | firm, d)), coef(svr(y ~ x^2 | firm, d)), ignore_attr = TRUE)
})

test_that("what is fitted is what fixest fits", {
  skip_if_not_installed("fixest", "0.13.0")
  formulas <- c(
    y ~ x + x^2 | firm, y ~ log(w)^2 * z | region^year, y ~ treat | post, y ~ x^2 | 0,
    y ~ x + offset(z) | firm - 1, y^2 ~ x | firm + region^post
  )
  for (formula in formulas) {
    theirs <- fixest::feols(formula, d, cluster = ~ firm^post, fixef.tol = 1e-10, notes = FALSE)
    ours <- svr(formula, d, loss = "gaussian", cluster = ~ firm^post)
    expect_equal(coef(ours), coef(theirs), tolerance = 1e-6)
    if (!has_absorbed(ours)) next
    expect_equal(vcov(ours), vcov(theirs), tolerance = 1e-5, ignore_attr = TRUE)
  }
})

test_that("a cluster's `^` combines groups", {
  fit <- svr(y ~ x | firm, d)
  expected <- vcov(fit, cluster = paste(d$firm, d$post))
  for (cluster in list(~ firm^post, "firm^post", ~ firm:post, ~ firm^I(year > 2003))) {
    expect_equal(vcov(fit, cluster = cluster), expected)
    expect_equal(vcov(update(fit, cluster = cluster)), expected)
  }
  expect_error(vcov(fit, cluster = ~ firm - post), "one grouping", class = "svrtrim_error")
})

test_that("an absorbed value finds its level in any spelling, and no other level", {
  spellings <- list(identity, factor, as.character, as.integer)
  d$id <- 1e5 * d$firm
  for (old in spellings) {
    fit <- svr(y ~ x | id + region^id, transform(d, id = old(id)))
    for (new in spellings) expect_equal(predict(fit, transform(d, id = new(id))), fitted(fit))
  }
  midnight <- as.POSIXct("2020-01-01", "UTC")
  for (id in list(1234567890123450 + d$firm, midnight + 43200 * d$firm)) {
    d$id <- id
    fit <- svr(y ~ x | id, d)
    expect_equal(predict(fit, d[7:8, ]), fitted(fit)[7:8])
  }
  expect_identical(
    match_levels(c("1.10", "01", "1234567890123457"), c("1.1", "1", "1234567890123456")),
    rep(NA_integer_, 3)
  )
})
