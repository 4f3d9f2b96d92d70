# Tables as analysts have them, with factors, ties and skew, where thousands of rows can lie on an
# edge at once. Unlike the odd inputs, every one of these must give a certified fit.

ordinary_column <- function(rows) {
  switch(sample(7, 1),
    rnorm(rows, 50, 10),
    rlnorm(rows, 10, 1.5),
    rpois(rows, 2),
    runif(rows) < 0.1,
    round(runif(rows, 18, 80)),
    factor(sample(4, rows, replace = TRUE)),
    factor(sample(12, rows, replace = TRUE, prob = 0.5^(1:12)))
  )
}

ordinary_case <- function(rows) {
  data <- data.frame(replicate(sample(5, 1), ordinary_column(rows), simplify = FALSE))
  names(data) <- letters[seq_along(data)]
  effects <- rnorm(ncol(data)) * (seq_along(data) == 1 | runif(ncol(data)) < 0.5)
  signal <- drop(scale(scale(data.matrix(data)) %*% effects))
  noisy <- signal + sample(c(0.1, 0.5, 1), 1) * rnorm(rows)
  fitter <- sample(c("svr", "svr_trim", "svr_trim", "svc", "svc_trim"), 1)
  options <- list(weights = if (runif(1) < 0.25) sample(3, rows, replace = TRUE))
  if (startsWith(fitter, "svc")) {
    data$y <- noisy > median(noisy)
  } else {
    data$y <- switch(sample(5, 1),
      noisy + 10 * (runif(rows) < 0.05), exp(noisy), pmax(noisy, 0), round(pmin(abs(noisy), 4)),
      rpois(rows, exp(pmin(signal, 3) - 1))
    )
    options$loss <- sample(losses, 1)
    if (fitter == "svr_trim") options$rule <- sample(c("robust", "thesis"), 1)
  }
  list(fitter = fitter, arguments = c(list(y ~ ., data), options))
}

test_that("every ordinary table gives a certified fit", {
  skip_on_cran()
  converged <- vapply(1:500, function(seed) {
    set.seed(seed)
    case <- ordinary_case(c(200, 1000, 5000)[seed %% 3 + 1])
    about_rows <- c("svrtrim_warning_trimming", "svrtrim_warning_data")
    suppressWarnings(do.call(case$fitter, case$arguments), about_rows)$converged
  }, NA)
  expect_identical(which(!converged), integer())
})

test_that("classes that one factor decides are certified on many rows", {
  set.seed(1)
  data <- data.frame(g = gl(8, 1, 30000), h = factor(sample(5, 30000, TRUE)), u = rnorm(30000))
  data$y <- as.integer(data$g) + rnorm(30000, sd = 2) > 4.5
  for (formula in list(y ~ g + h, y ~ g + h + u)) {
    fit <- svc(formula, data)
    expect_true(fit$converged)
    expect_identical(unname(fitted(fit) == "TRUE"), as.integer(data$g) > 4)
  }
})

test_that("identical rows share their dual value in proportion to their weights", {
  set.seed(2)
  x <- matrix(rbinom(900, 1, 0.5), 300)
  y <- round(x[, 1] + rnorm(300))
  for (loss in losses) {
    fit <- svr(x, y, weights = runif(300, 0.5, 2), weight_type = "sampling", loss = loss, cost = 2,
               epsilon = tube_for(loss, 0.5), scale = FALSE)
    expect_optimal(fit, x, y)
    shares <- replace(numeric(300), fit$support, fit$dual) / weights(fit)
    expect_equal(unname(shares), ave(unname(shares), x[, 1], x[, 2], x[, 3], y))
  }
})
