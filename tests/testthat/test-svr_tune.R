wave <- function(n = 80) {
  x <- seq_len(n) / 10
  data.frame(x, y = sin(x) + withr::with_seed(1, stats::runif(n, -0.15, 0.15)))
}

# The documented criterion, from separate fits to each fold.
errors_by_loop <- function(tuned, data, fit_at, weights = rep(1, nrow(data))) {
  residuals <- vapply(seq_len(nrow(tuned$table)), function(k) {
    held_out <- numeric(nrow(data))
    for (fold in unique(tuned$folds)) {
      out <- tuned$folds == fold
      fit <- fit_at(data[!out, ], tuned$table[k, ])
      held_out[out] <- abs(data$y[out] - predict(fit, data[out, ]))
    }
    held_out
  }, numeric(nrow(data)))
  apply(residuals, 2, function(r) sqrt(weighted.mean(pmin(r, 4 * mad(r, 0))^2, weights)))
}

test_that("the errors are those of a loop over the folds", {
  data <- wave(60)
  data$y[c(7, 40)] <- 9
  data$w <- 1 + 1:60 %% 3
  control <- svr_control(tolerance = 1e-9)
  for (rule in list(NULL, "robust", "thesis")) {
    fitter <- if (is.null(rule)) svr else function(...) svr_trim(..., rule = rule)
    linear <- svr_tune(
      y ~ poly(x, 3, raw = TRUE), data, w, weight_type = "sampling",
      cost = c(0.01, 10), epsilon = c(0.02, 0.2), rule = rule, folds = 3, control = control
    )
    expected <- errors_by_loop(linear, data, weights = data$w, function(d, at) {
      fitter(y ~ poly(x, 3, raw = TRUE), d, w, cost = at$cost, epsilon = at$epsilon,
             weight_type = "sampling")
    })
    expect_equal(linear$table$error, expected, tolerance = 1e-4)
    curved <- svr_tune(
      y ~ x, data, kernel = "rbf",
      cost = c(0.3, 5), epsilon = 0.05, gamma = c(0.5, 3), rule = rule, folds = 3, control = control
    )
    expected <- errors_by_loop(curved, data, function(d, at) {
      fitter(y ~ x, d, kernel = kernel_rbf(at$gamma), cost = at$cost, epsilon = at$epsilon)
    })
    expect_equal(curved$table$error, expected, tolerance = 1e-3)
  }
})

test_that("the best setting is refitted on all rows, by a call that can be repeated", {
  data <- wave()
  tunings <- expect_silent(list(
    svr_tune(y ~ x, data, folds = 3),
    svr_tune(y ~ x, data, loss = "gaussian", rule = rule_thesis(k = 3), folds = 3),
    svr_tune(data["x"], data$y, kernel = "rbf", loss = "laplace", rule = "robust", folds = 3),
    svr_tune(y ~ x, data, kernel = "polynomial", degree = 1:4, offset = 1:2, cost = 5, folds = 3),
    svr_tune(y ~ x, data, kernel = kernel_rbf(2, rank = 10), loss = "huber", folds = 3)
  ))
  for (tuned in tunings) {
    expect_identical(tuned$best$error, min(tuned$table$error))
    expect_identical(tuned$fit$cost, tuned$best$cost)
    expect_identical(fitted(update(tuned$fit)), fitted(tuned))
    expect_equal(predict(tuned, data), fitted(tuned))
    expect_equal(unname(fitted(tuned) + residuals(tuned)), data$y)
    expect_identical(coef(tuned), coef(tuned$fit))
    expect_identical(nobs(tuned), nobs(tuned$fit))
    expect_identical(max_epsilon(tuned)$epsilon, max_epsilon(tuned$fit)$epsilon)
  }
  expect_identical(coef(summary(tunings[[1]])), coef(summary(tunings[[1]]$fit)))
  expect_identical(tunings[[4]]$fit$kernel$degree, 4)
  expect_identical(unique(tunings[[5]]$table$gamma), 2)
})

test_that("outliers do not decide the choice", {
  data <- wave(120)
  tune <- function(data, ...) {
    svr_tune(y ~ x, data, kernel = "rbf", cost = 2, gamma = c(0.01, 1, 500), folds = 4, ...)
  }
  clean <- tune(data)
  bad <- seq(5, 120, 12)
  data$y[bad] <- 1e4
  for (dirty in list(tune(data), trimmed <- tune(data, rule = "robust"))) {
    expect_identical(dirty$best$gamma, clean$best$gamma)
    expect_lt(dirty$best$error, 3 * clean$best$error)
  }
  expect_setequal(outliers(trimmed)$row, bad)
})

test_that("tuning is repeatable and unit-free, and leaves the seed alone", {
  data <- wave()
  set.seed(1)
  before <- .Random.seed
  first <- svr_tune(y ~ x, data, kernel = "rbf", folds = 4)
  expect_identical(.Random.seed, before)
  set.seed(2)
  second <- svr_tune(y ~ x, data, kernel = "rbf", folds = 4, control = svr_control(threads = 1))
  expect_identical(second[c("table", "folds")], first[c("table", "folds")])
  scaled <- svr_tune(1000 * y ~ x, data, kernel = "rbf", folds = 4)
  expect_equal(scaled$table$error, 1000 * first$table$error, tolerance = 1e-2)
})

test_that("folds are even, and leave out rows that are incomplete or have no weight", {
  data <- wave(42)
  data$x[5] <- NA
  tuned <- svr_tune(y ~ x, data, weights = as.numeric(1:42 != 9), cost = 1:2, folds = 4)
  expect_identical(tabulate(tuned$folds), rep(10L, 4))
  expect_true(all(is.finite(tuned$table$error)))
  expect_identical(sort(svr_tune(y ~ x, wave(8), folds = 8)$folds), 1:8)
})

test_that("a linear fit is shrunk where that predicts better", {
  set.seed(4)
  x <- matrix(stats::rnorm(1050 * 35), ncol = 35)
  y <- drop(x %*% rep(0.15, 35)) + stats::rnorm(1050)
  for (loss in c("epsilon", "gaussian")) {
    test_error <- function(fit) mean((y - predict(fit, x))[-(1:50)]^2)
    tuned <- svr_tune(x[1:50, ], y[1:50], loss = loss, folds = 5)
    expect_lt(test_error(tuned), 0.7 * test_error(svr(x[1:50, ], y[1:50], loss = loss)))
  }
  wild <- svr_tune(x[1:50, ], replace(y[1:50], 1, 1e8), folds = 5, epsilon = 0.5)
  expect_lt(test_error(wild), 0.7 * test_error(svr(x[1:50, ], y[1:50])))
})

test_that("a setting's error depends on nothing else that was tried, so formulas can be compared", {
  data <- wave()
  data$y[c(7, 40)] <- 9
  tune <- function(model, cost) svr_tune(model, data, cost = cost, epsilon = 0.05, folds = 4)
  alone <- tune(y ~ poly(x, 5), 1e-4)
  among <- tune(y ~ poly(x, 5), c(1e-4, 100))
  expect_equal(among$table$error[1], alone$table$error, tolerance = 1e-4)
  line <- tune(y ~ x, 100)
  expect_identical(line$folds, among$folds)
  expect_gt(line$best$error, 3 * among$best$error)
})

test_that("folds take whole clusters, so a curve cannot learn a cluster's own effect", {
  set.seed(3)
  data <- data.frame(g = rep(1:24, each = 5))
  data$x <- data$g + runif(120, 0, 0.01)
  data$y <- rnorm(24)[data$g] + rnorm(120, 0, 0.05)
  tune <- function(...) {
    svr_tune(y ~ x, data, kernel = "rbf", cost = 10, epsilon = 0.05, gamma = 200, ...)
  }
  tuned <- tune(cluster = ~g, folds = 4, weights = as.numeric(1:120 != 7))
  expect_identical(tuned$folds[7], 0L)
  expect_true(all(tapply(tuned$folds[-7], data$g[-7], sd) == 0))
  expect_identical(tabulate(tuned$folds[!duplicated(data$g)]), rep(6L, 4))
  expect_gt(tuned$best$error, 5 * tune(folds = 4)$best$error)
  expect_identical(max(tune(cluster = ~ I(g %% 3))$folds), 3L)
  expect_error(tune(cluster = ~g, folds = 30), "clusters \\(24", class = "svrtrim_error_argument")
})

test_that("a coarse response is tuned under the smooth loss, unless one is named", {
  data <- transform(wave(200), y = round(3 + y))
  tuned <- svr_tune(y ~ x, data, cost = 1, folds = 2)
  expect_identical(c(tuned$fit$loss, update(tuned$fit)$loss), c("huber", "huber"))
  expect_identical(svr_trim(y ~ x, data)$loss, "huber")
  expect_identical(svr(data["x"], data$y, loss = "epsilon")$loss, "epsilon")
  expect_identical(confint(tuned, level = 0.9), confint(tuned$fit, level = 0.9))
})

test_that("the walk follows a valley to its floor, and stops where chance explains the gain", {
  values <- list(cost = 1:5, epsilon = c(7, 8), gamma = 1:4)
  walk <- function(se) {
    search_grid(values, c("cost", "gamma"), function(at) {
      list(9 * (at$cost + at$gamma - 6)^2 + (at$gamma - 4)^2 + at$epsilon, rep(se, nrow(at)))
    })
  }
  far <- walk(0.1)
  expect_equal(unlist(far[which.min(far$error), 1:3]), c(cost = 2, epsilon = 7, gamma = 4))
  expect_lt(nrow(far), prod(lengths(values)))
  expect_identical(sum(far$epsilon == 7), sum(far$epsilon == 8))
  expect_identical(nrow(walk(100)), 14L)
})

test_that("a kernel's default search holds the untuned fit's setting, and every value given", {
  data <- wave()
  untuned <- svr(y ~ x, data, kernel = "rbf")
  table <- svr_tune(y ~ x, data, kernel = "rbf", folds = 4)$table
  expect_true(any(
    table$cost == untuned$cost & table$epsilon == untuned$epsilon &
      table$gamma == untuned$kernel$gamma
  ))
  expect_setequal(svr_tune(y ~ x, data, kernel = "rbf", cost = 1:6, folds = 4)$table$cost, 1:6)
})
