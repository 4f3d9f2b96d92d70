expect_screening_exact <- function(formula, data, ...) {
  screened <- svr(formula, data, ...)
  direct <- svr(formula, data, ..., control = unscreened())
  testthat::expect_true(screened$converged && direct$converged)
  testthat::expect_equal(screened$objective, direct$objective, tolerance = 1e-9)
  testthat::expect_equal(fitted(screened), fitted(direct), tolerance = 1e-5)
}

large_problem <- function(n = 20000, draw = rnorm) {
  data <- data.frame(a = draw(n), b = draw(n), c = draw(n))
  data$y <- 1 + data$a - 2 * data$b + rnorm(n) + 10 * (runif(n) < 0.05)
  data
}

test_that("the screened solution satisfies the KKT conditions on all rows", {
  set.seed(1)
  data <- large_problem()
  x <- as.matrix(data[1:3])
  for (loss in losses) for (cost in c(1e-3, 1, 1e6)) {
    fit <- svr(x, data$y, weights = runif(nrow(x), 0.5, 2), weight_type = "sampling", loss = loss,
               cost = cost,
               epsilon = tube_for(loss, 0.5), scale = FALSE)
    expect_optimal(fit, x, data$y)
  }
})

test_that("screening is exact on sorted rows", {
  set.seed(2)
  data <- large_problem()
  expect_screening_exact(y ~ ., data[order(data$y), ])
  expect_screening_exact(y ~ ., data[order(data$a), ], loss = "huber")
})

test_that("screening is exact with a level of 2 rows in 200,000", {
  set.seed(3)
  data <- large_problem(2e5)
  data$g <- factor(replace(rep(c("p", "q"), 1e5), c(77, 150001), "a rare one"))
  data$y <- data$y + 30 * (data$g == "a rare one")
  expect_screening_exact(y ~ a + g, data)
})

test_that("screening is exact when thousands of rows lie on an edge", {
  set.seed(4)
  data <- transform(large_problem(), y = round(0.1 * a + rnorm(20000)), g = gl(4, 1, 20000))
  expect_screening_exact(y ~ a + b, data, loss = "laplace")
  expect_screening_exact(y ~ a + g, data, cost = 1, epsilon = 1)
  expect_screening_exact(y ~ g, data, cost = 1, epsilon = 0.25)
})

test_that("screening is exact with heavy-tailed and collinear predictors", {
  set.seed(5)
  expect_screening_exact(y ~ ., large_problem(draw = rcauchy))
  expect_screening_exact(y ~ ., transform(large_problem(), d = a + b, e = 2 * c, f = 1))
})

test_that("screening is exact on diamonds", {
  skip_if_not_installed("ggplot2")
  expect_screening_exact(log(price) ~ log(carat) + cut + color + clarity, ggplot2::diamonds)
  expect_screening_exact(price ~ carat + x + y + z, ggplot2::diamonds, cost = 1, epsilon = 100)
})

test_that("a warm-started refit is the fit to the kept rows", {
  set.seed(6)
  data <- transform(large_problem(), y = y + 100 * (seq_along(y) %% 100 == 0))
  for (cost in list(NULL, 0.001)) {
    trimmed <- svr_trim(y ~ ., data, rule = "thesis", cost = cost)
    expect_length(trimmed$removed, 200)
    expect_equal(coef(trimmed), coef(svr(y ~ ., data[-trimmed$removed, ], cost = cost)),
                 tolerance = 1e-6)
  }
})
