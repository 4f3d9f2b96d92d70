# Prints the message of each call's error or warning, with its class.
report <- function(...) {
  for (call in as.list(substitute(list(...)))[-1]) {
    condition <- tryCatch(eval(call, parent.frame()), error = identity, warning = identity)
    testthat::expect_s3_class(condition, c("svrtrim_error", "svrtrim_warning"))
    text <- paste0("  [", class(condition)[1], "] ", conditionMessage(condition))
    writeLines(c(deparse1(call), text))
  }
}

test_that("a bad argument is named, with what it should be", {
  d <- ramp()
  expect_snapshot_output(report(
    svr(), svr(~x, d), svr(d, y ~ x), svr(y ~ x, 1:3), svr(d$x), svr(d["x"], 1:5), svr(list(1), 1),
    svr(y ~ x, d, cost = -1), svr(y ~ x, d, cost = 1:2), svr(y ~ x, d, epsilon = NA),
    svr(y ~ x, d, loss = "hinge"), svr(y ~ x, d, loss = "laplace", epsilon = 1),
    svr(y ~ x, d, kernel = "sigmoid"), svr(y ~ x, d, kernel = mean), svr(y ~ x, d, scale = "yes"),
    svr_trim(y ~ x, d, rule = "lts"), svr(y ~ x, d, control = list(thread = 1)),
    svr(y ~ x, d, control = list(1)), svr_control(tolerance = 0), kernel_rbf(gamma = 0),
    kernel_polynomial(degree = 2.5), svr(y ~ x, d, weights = 1:3), svr(y ~ x, d, weights = 2 - x),
    svr(y ~ x, d, weights = 0 * x), svr(y ~ x, d, subset = rep(TRUE, 5)),
    svr(y ~ x, d, subset = 20:30), svr(y ~ x * y, d), max_epsilon(lm(y ~ x, d)),
    thesis_data(10, 11), svr_tune(y ~ x, d, folds = 1), svr_tune(y ~ x, d, gamma = 1),
    svr_tune(y ~ x, d, cost = c(1, -1)), svr_tune(y ~ x, d, kernel = "polynomial", degree = 30)
  ))
})

test_that("an argument that does not exist is refused, with those that do", {
  d <- ramp()
  expect_snapshot_output(report(
    svr(y ~ x, d, epsilom = 1), svr(d$x, d$y, data = d), svc(y ~ x, d, cost = 1),
    predict(svr(y ~ x, d), new_data = d)
  ))
})

test_that("bad data is named by column and row", {
  d <- transform(ramp(), gap = replace(x, 4, NA), void = NA, one = "a", z = 1i)
  x <- cbind(a = 1:24, b = replace(d$x, 7, -Inf))
  expect_snapshot_output(report(
    svr(y ~ log(x - 1), d), svr(x, d$y), svr(y ~ x, d, weights = 1 / (x - 1)), svr(y ~ x, d[0, ]),
    svr(y ~ x, d, subset = x > 99), svr(y ~ gap + void, d), svr(cbind(x, c = NA), d$y),
    svr(y ~ gap, d, na.action = na.fail), svr(y ~ gap, d, na.action = na.pass), svr(y ~ one, d),
    svr(y ~ z, d), svr(one ~ x, d), svr(cbind(x, y) ~ 1, d), svr(y ~ offset(one), d),
    svr(as.matrix(d[c("x", "one")]), d$y), svr(y ~ I(1e200 * x):I(1e201 * x), d),
    svr(format(d$x / 7, digits = 2), d$y), svr(chartr(".", ",", d$x / 2), d$y),
    svr(replace(d$x, 2, "n/a"), d$y), svr(y ~ factor(x), d, control = list(memory_gb = 1e-5))
  ))
  expect_error(svr(y ~ time, d), "no column `time`. It has `x`, `y`", class = "svrtrim_error_data")
  expect_error(svr(y ~ log(absent), d), "absent", class = "svrtrim_error_data")
  expect_error(svr(y ~ x, d, weights = absent), "`weights`.*absent", class = "svrtrim_error_data")
})

test_that("bad classes are named", {
  d <- climates()
  expect_snapshot_output(report(
    svc(Sepal.Length ~ ., iris), svc(y ~ x, d[1:5, ]), svc(y ~ x, d, weights = 0 + (x > 0)),
    svc(y ~ x, d, class_weights = c(1, 2)), svc(y ~ 0 + x, d), svc(y ~ 1, d),
    svc(y ~ x, d, influence = 0.01), svc(replace(y, 1, "warm") ~ x, d, influence = 1)
  ))
})

test_that("new data that the fit cannot read is named", {
  d <- mixed_data()
  fit <- svr(y ~ log(b) + group + day, d)
  from_matrix <- svr(cbind(d$a, d$b), d$y)
  expect_snapshot_output(report(
    predict(fit, d[c("group", "day")]), predict(fit, d["b"]), predict(fit, transform(d, b = 0)),
    predict(fit, transform(d, group = "z")), predict(fit, transform(d, day = "2020-01-05")),
    predict(fit, transform(d, day = as.POSIXct(day))), predict(from_matrix, diag(3)[, 1]),
    predict(from_matrix, cbind(1)), predict(fit, mean)
  ))
})
