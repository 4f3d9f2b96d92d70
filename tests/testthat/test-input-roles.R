patients <- local({
  data <- plane(30)
  data$patient <- sprintf("P%02d", 1:30)
  data$ward <- rep(c("east", "north", "west"), 10)
  data$u[4] <- NA
  data
})

test_that("roles follow the rows through `subset` and missing values, however they are given", {
  data <- patients
  used <- setdiff(2:30, 4)
  fits <- list(
    svr_trim(y ~ u, data, subset = -1, id = ~patient, keep = v == 0, cluster = ~ward),
    svr_trim(y ~ u, data, subset = -1, id = "patient", keep = 7 * 1:4, cluster = "ward"),
    svr_trim(y ~ u, data, subset = -1, id = patient, keep = patient[v == 0], cluster = ward),
    svr_trim(cbind(u = data$u), data$y, subset = -1, id = data$patient, keep = data$v == 0,
             cluster = data$ward)
  )
  for (fit in fits) {
    expect_identical(fit$roles$id$patient, data$patient[used])
    expect_identical(fit$roles$keep, used %% 7 == 0)
    expect_identical(fit$roles$cluster, structure(factor(data$ward[used]), label = "ward"))
    expect_identical(row_labels(fit, 3:4), c("P05", "P06"))
    part <- input_of(fit, c(1, 1, 5))$roles
    expect_identical(part$id$patient, c("P02", "P02", "P07"))
    expect_identical(part$keep, c(FALSE, FALSE, TRUE))
    expect_identical(attr(part$cluster, "label"), "ward")
  }
})

test_that("an id is not a predictor unless it is named as one", {
  data <- patients[c("patient", "u", "v", "y")]
  expect_named(coef(svr(y ~ ., data, id = ~patient)), c("(Intercept)", "u", "v"))
  expect_named(coef(svr(data[1:3], data$y, id = ~patient)), c("(Intercept)", "u", "v"))
  expect_named(coef(svr(as.matrix(data[2:3]), data$y, id = ~v)), c("(Intercept)", "u"))
  expect_named(coef(svr(y ~ . + v, data[-1], id = ~v)), c("(Intercept)", "u", "v"))
  wrapper <- function(table, v) svr(y ~ u, table, id = v)
  expect_named(wrapper(data, ~patient)$roles$id, "patient")
})

test_that("ids may repeat, be missing, or span columns", {
  data <- transform(ramp(), site = c("a", "b"), visit = 1e5 * (1 + (x > 12)))
  data[3, c("site", "visit")] <- NA
  fit <- svr(y ~ x, data, id = ~ site + visit)
  expect_identical(row_labels(fit, c(1, 3, 5, 24)), c("a/100000", "row 3", "a/100000", "b/200000"))
  table <- with_ids(data.frame(row = 1:2, site = 0), fit$roles$id, 1:2, after = 1)
  expect_named(table, c("row", "id_site", "visit", "site"))
})

test_that("a role that cannot be read is an error that names it", {
  data <- patients
  refused <- function(pattern, ...) {
    expect_error(svr_trim(y ~ u, data, ...), pattern, class = "svrtrim_error")
  }
  refused("`id`.*no column `patinet`", id = ~patinet)
  refused("`cluster`.*no column `wrd`", cluster = "wrd")
  refused("`id` has 3 values", id = 1:3)
  refused("`id` names no column", id = ~1)
  refused("one-sided", cluster = y ~ ward)
  refused("missing.* in row 9", cluster = replace(ward, c(4, 9), NA))
  refused("only one group", cluster = rep(1, 30))
  refused("one grouping", cluster = ~ ward + v)
  refused("`keep` names rows", keep = "P99", id = ~patient)
  refused("`keep` has 4 values", keep = rep(TRUE, 4))
  expect_error(svr_tune(y ~ u, data, keep = 1), "needs a `rule`", class = "svrtrim_error")
  expect_identical(nlevels(svr(y ~ u, data, cluster = ~ ward:v)$roles$cluster), 21L)
})

test_that("new rows that cannot be judged are marked, by the model alone", {
  data <- transform(patients, size = v + 1)
  fit <- svr(y ~ u + log(size) + ward, data, id = ~patient)
  fit[c("model", "roles", "rows")] <- NULL
  batch <- data[1:6, ]
  batch$ward[2] <- "nrth"
  batch$size[3] <- 0
  batch$y[5] <- NA
  new <- read_newdata(fit, batch, response = TRUE, lenient = TRUE)
  expect_identical(new$reason, c(
    NA, "`ward` has the unseen level \"nrth\"", "`log(size)` is infinite", "`u` is missing",
    "`y` is missing", NA
  ))
  expect_identical(new$complete, is.na(new$reason))
  expect_identical(row_labels(new), batch$patient)
  expect_null(read_newdata(fit, data[names(data) != "patient"])$roles$id)
  expect_error(read_newdata(fit, batch), "nrth", class = "svrtrim_error_data")

  fit <- svr(as.matrix(plane()[1:2]), plane()$y)
  new <- read_newdata(fit, cbind(u = 1:2, v = c(1, Inf)), lenient = TRUE)
  expect_identical(new$reason, c(NA, "`v` is infinite"))
})

test_that("the spread's variables are coded alike in the fit and in new rows", {
  data <- patients
  rule <- rule_robust()
  rule$spread <- ~ scale(v) + ward
  fit <- svr_trim(y ~ u, data, rule = rule)
  expect_equal(fit$roles$spread[[1]], scale(data$v)[-4])
  batch <- transform(data[1:3, ], ward = c("east", "south", "west"))
  new <- read_newdata(fit, batch, lenient = TRUE)
  expect_equal(new$roles$spread[[1]], scale(data$v)[1:3])
  expect_identical(levels(new$roles$spread$ward), levels(fit$roles$spread$ward))
  expect_identical(new$complete, c(TRUE, FALSE, TRUE))
  expect_true(all(read_newdata(fit, batch)$complete))
  rule$spread <- ~1
  expect_identical(dim(input_of(svr_trim(y ~ u, data, rule = rule), 1:5)$roles$spread), c(5L, 0L))
})
