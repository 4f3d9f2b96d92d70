test_that("a linear pair is the fit that its two classes would have alone", {
  set.seed(1)
  d <- blobs(40, 4, apart = 2)
  fit <- svc(y ~ ., d)
  for (pair in utils::combn(levels(d$y), 2, simplify = FALSE)) {
    name <- paste(pair[2], "vs", pair[1])
    alone <- svc(y ~ ., d, subset = y %in% pair)
    expect_equal(fit$k[[name]], alone$k)
    expect_equal(fit$margin[[name]], alone$margin, tolerance = 1e-6)
    expect_equal(coef(fit)[, name], coef(alone) / half_width(alone), tolerance = 1e-5)
  }
  expect_equal(predict(fit, type = "by_pair"), cbind(1, d$u, d$v) %*% coef(fit), ignore_attr = TRUE)
})

test_that("kernel pairs are e1071's, at a given influence and at the cost that was chosen", {
  skip_if_not_installed("e1071")
  set.seed(2)
  d <- blobs(50, 4, apart = 2.5)
  x <- as.matrix(d[1:2])
  kernels <- list(radial = kernel_rbf(0.3), polynomial = kernel_polynomial(2, 0.3))
  for (name in names(kernels)) {
    # libsvm's decision values are positive for a pair's first class.
    peer <- function(...) {
      fit <- e1071::svm(x, d$y, kernel = name, gamma = 0.3, degree = 2, coef0 = 1, scale = FALSE,
                        tolerance = 1e-8, ...)
      -unname(fit$decision.values)
    }
    given <- svc(x, d$y, kernel = kernels[[name]], influence = 1 / 20.5, scale = FALSE)
    expect_equal(
      unname(predict(given, x, type = "by_pair")), peer(type = "nu-classification", nu = 0.41),
      tolerance = 1e-3
    )
    chosen <- svc(x, d$y, kernel = kernels[[name]], scale = FALSE)
    # The cost is D over the margin's half-width in decision values.
    alone <- svc(x[1:100, ], d$y[1:100], kernel = kernels[[name]], scale = FALSE,
                 influence = chosen$influence[[1]])
    expect_equal(chosen$margin[[1]], alone$margin, tolerance = 1e-4)
    expect_equal(
      unname(predict(chosen, x, type = "by_pair")),
      peer(cost = alone$influence / half_width(alone)), tolerance = 1e-3
    )
  }
})

test_that("sharing the kernel's values, and the number of threads, change nothing", {
  set.seed(3)
  d <- blobs(60, 4, apart = 2.5)
  fit <- function(...) {
    svc_trim(y ~ ., d, kernel = "rbf", control = svr_control(...), rule = "misclassified")
  }
  shared <- fit(threads = 2)
  expect_identical(fit(threads = 1)$decision, shared$decision)
  expect_equal(fit(cache_mb = 0.1)$decision, shared$decision, tolerance = 1e-4)
})

test_that("a class that wins all its contests is the one predicted", {
  set.seed(4)
  d <- blobs(40, 5, apart = 2)
  pairs <- utils::combn(5, 2)
  for (kernel in c(as.list(kernel_names), list(kernel_rbf(rank = 20)))) {
    fit <- svc(y ~ ., d, kernel = kernel)
    expect_true(fit$converged)
    decisions <- predict(fit, d, type = "by_pair")
    wins <- t(apply(decisions, 1, function(row) tabulate(pairs[cbind(1 + (row > 0), 1:10)], 5)))
    clear <- apply(wins, 1, max) == 4
    expect_gt(mean(clear), 0.9)
    expect_identical(as.integer(predict(fit, d))[clear], max.col(wins, "first")[clear])
    expect_equal(predict(fit, d, type = "decision"), predict(fit, type = "decision"))
    expect_gt(mean(fitted(fit) == d$y), 0.62)
  }
})

test_that("probabilities of several classes are near the truth on new rows", {
  set.seed(5)
  d <- blobs(300, 3, apart = 2.5)
  new <- blobs(200, 3, apart = 2.5)
  centres <- 2.5 / sqrt(3) * cbind(cos(2 * pi * 1:3 / 3), sin(2 * pi * 1:3 / 3))
  odds <- exp(as.matrix(new[1:2]) %*% t(centres))
  fits <- list(
    svc(y ~ ., d), svc_trim(y ~ ., d, rule = "misclassified"), svc(y ~ ., d, kernel = "rbf"),
    svc(y ~ ., d, class_weights = c(a = 4, b = 1, c = 1))
  )
  for (fit in fits) {
    chances <- predict(fit, new, type = "prob")
    expect_identical(colnames(chances), levels(d$y))
    expect_equal(unname(rowSums(chances)), rep(1, 600))
    expect_lt(mean(abs(chances - odds / rowSums(odds))), if (is_linear(fit)) 0.03 else 0.07)
  }
  expect_identical(max.col(predict(fits[[3]], new, "prob")), as.integer(predict(fits[[3]], new)))
})

test_that("the default rule removes what the fit to all rows gets wrong, in any order", {
  set.seed(6)
  for (classes in 2:3) {
    d <- relabel(blobs(70, classes, apart = 3), 1:8)
    order <- sample(nrow(d))
    turned <- transform(d[order, c(2, 1, 3)], y = factor(y, rev(levels(y))))
    for (kernel in kernel_names) {
      removed <- svc_trim(y ~ ., d, kernel = kernel, rule = "misclassified")$removed
      expect_identical(removed, unname(which(fitted(svc(y ~ ., d, kernel = kernel)) != d$y)))
      expect_setequal(order[svc_trim(y ~ ., turned, kernel = kernel,
                                     rule = "misclassified")$removed], removed)
    }
  }
})

test_that("classes that nothing tells apart, tiny classes and empty ones still give a fit", {
  set.seed(7)
  d <- blobs(30, 3)
  twins <- rbind(d, transform(d[d$y == "a", ], y = "twin"), data.frame(u = 20, v = 0, y = "lone"))
  for (kernel in kernel_names) {
    fit <- svc(y ~ ., twins, kernel = kernel)
    expect_identical(as.character(fitted(fit))[31:90], rep(c("b", "c"), each = 30))
    without <- svc(y ~ ., d, weights = 0 + (y != "a"), kernel = kernel)
    expect_false("a" %in% fitted(without))
  }
  expect_error(
    svc(y ~ ., twins, influence = 1), "for \"a\" and \"twin\"", class = "svrtrim_error_influence"
  )
})

test_that("missing predictors give missing rows of every type", {
  set.seed(8)
  d <- blobs(15)
  d$u[5] <- NA
  for (kernel in kernel_names) {
    fit <- svc(y ~ ., d, kernel = kernel, na.action = na.exclude)
    for (type in c("class", "decision", "prob", "by_pair")) {
      expect_equal(predict(fit, type = type), predict(fit, d, type = type))
      expect_identical(which(!stats::complete.cases(predict(fit, d, type = type))), 5L)
      expect_identical(NROW(predict(fit, d[0, ], type = type)), 0L)
    }
  }
  fit$predictor$sources[1] <- 1e6
  expect_error(predict(fit, d), "damaged", class = "svrtrim_error_argument")
})
