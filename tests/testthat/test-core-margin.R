two_classes <- function(rows, cols = 2, apart = 1.5) {
  side <- rep(c(-1, 1), length.out = rows)
  list(x = matrix(rnorm(rows * cols), rows) + apart * side / 2, side = side)
}

# quadprog on a problem in w and other variables that have no curvature; proximal steps supply some.
proximal_solution <- function(cols, slope, constraints) {
  curvature <- replace(numeric(length(slope)), seq_len(cols), 1)
  point <- numeric(length(slope))
  for (step in 1:25) {
    point <- quadprog::solve.QP(
      diag(curvature + 1e-3), 1e-3 * point - slope, t(constraints)
    )$solution
  }
  list(w = point[seq_len(cols)], objective = sum(curvature * point^2) / 2 + sum(slope * point))
}

# The variables are w, the upper and lower thresholds, and the slacks.
solve_p2 <- function(x, side, influence) {
  n <- nrow(x)
  margins <- cbind(side * x, -(side > 0), side < 0)
  constraints <- rbind(cbind(margins, diag(n)), cbind(0 * margins, diag(n)))
  proximal_solution(ncol(x), c(numeric(ncol(x)), -1, 1, rep_len(influence, n)), constraints)
}

solve_p5 <- function(x, side, k) {
  composed <- function(class) {
    t(combn(which(side == class), k, function(i) colMeans(x[i, , drop = FALSE])))
  }
  constraints <- rbind(cbind(composed(1), -1, 0), cbind(-composed(-1), 0, 1))
  proximal_solution(ncol(x), c(numeric(ncol(x)), -1, 1), constraints)
}

nontrivial <- function(x, side, k) sqrt(sum(solve_p2(x, side, 1 / k)$w^2)) > 1e-6

test_that("the solution is quadprog's on (P2), with and without weights", {
  skip_if_not_installed("quadprog")
  set.seed(1)
  for (trial in 1:12) {
    p <- two_classes(30, sample(1:4, 1), apart = 2.5)
    weights <- if (trial %% 2 == 0) runif(30, 1, 2) else rep(1, 30)
    influence <- 1 / runif(1, 12, 15)
    fit <- svc(p$x, p$side, weights, influence = influence, scale = FALSE)
    expected <- solve_p2(p$x, p$side, influence * weights)
    expect_equal(unname(coef(fit)[-1]), expected$w, tolerance = 1e-6)
    expect_equal(fit$objective, expected$objective, tolerance = 1e-7)
    expect_equal(coef(fit)[[1]], -mean(fit$thresholds))
    expect_equal(as.vector(rowsum(full_dual(fit), p$side)), c(-1, 1))
  }
})

test_that("the boundary is e1071's at nu = 2 / (D m)", {
  skip_if_not_installed("e1071")
  set.seed(2)
  p <- two_classes(120)
  kernels <- list(
    linear = "linear", radial = kernel_rbf(0.5), polynomial = kernel_polynomial(2, 0.5)
  )
  for (name in names(kernels)) {
    fit <- svc(p$x, p$side, kernel = kernels[[name]], influence = 1 / 35.5, scale = FALSE)
    peer <- e1071::svm(p$x, factor(p$side), type = "nu-classification", nu = 2 * 35.5 / 120,
                       kernel = name, gamma = 0.5, degree = 2, coef0 = 1, scale = FALSE,
                       tolerance = 1e-8)
    # libsvm puts the thresholds at -1 and 1, with its first label positive.
    ours <- predict(fit, p$x, type = "decision") / (diff(fit$thresholds) / 2)
    expect_equal(unname(ours), -as.vector(peer$decision.values), tolerance = 1e-4)
  }
})

test_that("the solution is the hard margin between the composed examples (P5)", {
  skip_if_not_installed("quadprog")
  set.seed(3)
  for (trial in 1:8) {
    p <- two_classes(12, apart = 2)
    for (k in svc(p$x, p$side, scale = FALSE)$k:6) {
      fit <- svc(p$x, p$side, influence = 1 / k, scale = FALSE)
      expect_equal(unname(coef(fit)[-1]), solve_p5(p$x, p$side, k)$w, tolerance = 1e-5)
    }
  }
})

test_that("k is the binary search's, and Theorem 2.1 holds on both sides of it", {
  skip_if_not_installed("quadprog")
  set.seed(4)
  for (trial in 1:200) {
    p <- two_classes(2 * sample(5:9, 1), sample(1:3, 1), apart = runif(1, 0.5, 3))
    # Neighbouring rows have opposite labels.
    if (trial %% 2 == 0) p$x[c(2, 4), ] <- p$x[c(1, 3), ]
    if (trial %% 5 == 0) p$x <- round(p$x)
    low <- 0
    high <- nrow(p$x) / 2 + 1
    while (high - low > 1) {
      middle <- (low + high) %/% 2
      if (nontrivial(p$x, p$side, middle)) high <- middle else low <- middle
    }
    if (high > nrow(p$x) / 2) {
      expect_error(svc(p$x, p$side), class = "svrtrim_error_influence")
      next
    }
    expect_equal(svc(p$x, p$side, scale = trial %% 3 == 0)$k, high)
    if (low > 0) {
      expect_error(svc(p$x, p$side, influence = 1 / low), paste0("works is 1/", high, " "))
    }
  }
})

test_that("a degree-1 polynomial chooses the same k and boundary as the linear engine", {
  set.seed(5)
  p <- two_classes(150)
  linear <- svc(p$x, p$side)
  kernel <- svc(p$x, p$side, kernel = kernel_polynomial(1, gamma = 1))
  expect_equal(kernel$k, linear$k)
  expect_equal(kernel$decision, linear$decision, tolerance = 1e-4)
})

test_that("sampling and adding violators ends at the exact optimum", {
  set.seed(6)
  for (apart in c(1, 3, 12)) {
    p <- two_classes(12000, 3, apart)
    sampled <- svc_trim(p$x, p$side, rule = "misclassified")
    direct <- svc_trim(p$x, p$side, control = unscreened(), rule = "misclassified")
    expect_true(sampled$converged)
    expect_equal(sampled$k, direct$k)
    expect_equal(sampled$decision, direct$decision, tolerance = 1e-5)
    expect_identical(sampled$removed, direct$removed)
  }
})

test_that("cross-validation chooses where the criterion says nothing", {
  set.seed(7)
  angle <- runif(400, 0, 2 * pi)
  outer <- seq_len(400) > 200
  x <- (1 + 2 * outer + rnorm(400, sd = 0.2)) * cbind(cos(angle), sin(angle))
  flipped <- seq(5, 400, 10)
  fit <- svc_trim(x, xor(outer, seq_len(400) %in% flipped), kernel = "rbf", rule = "misclassified")
  expect_setequal(outliers(fit)$row, flipped)
  expect_output(print(fit), "cross-validation")
  wide <- two_classes(20, 40)
  expect_identical(svc(wide$x, wide$side)$influence_source, "cross-validation")
})

test_that("a point with both labels limits the influence under any kernel", {
  x <- c(1:10, 3, 8)
  labels <- c(rep(0:1, each = 5), 1, 0)
  expect_error(svc(x, labels, kernel = "rbf", influence = 0.5), "works is 1/3 ")
  expect_gt(svc(x, labels, kernel = "rbf", influence = 1 / 3)$norm, 0)
})

test_that("a margin too narrow for pairwise steps is still solved exactly", {
  # Three rare rows lie among the last of the others, so the reduced hulls nearly touch.
  x <- c(seq(0, 20, length.out = 66), 19, 20, 21)
  side <- rep(c(-1, 1), c(66, 3))
  for (kernel in list(kernel_polynomial(3, 1), kernel_rbf(0.25))) {
    fit <- svc(x, side, kernel = kernel, influence = 1 / 2)
    expect_true(fit$converged)
    expect_lt(fit$iterations, 1e5)
  }
})

test_that("a refit classifies as well as the first fit, however the classes overlap", {
  set.seed(8)
  for (trial in 1:20) {
    classes <- sample(2:3, 1)
    d <- blobs(150, classes, apart = runif(1, 0.7, 2.5))[seq_len(150 * classes - sample(0:70, 1)), ]
    fit <- suppressWarnings(svc_trim(y ~ ., d, rule = "misclassified"), "svrtrim_warning_trimming")
    expect_true(fit$converged)
    expect_gte(mean(fitted(fit) == d$y), mean(fitted(svc(y ~ ., d)) == d$y) - 0.02)
  }
  apart <- relabel(blobs(100, 2), c(1:4, 101:104))
  expect_identical(svc_trim(y ~ ., apart, rule = "misclassified")$k, svc(y ~ ., apart)$k)
})

test_that("a refit on many overlapping rows converges", {
  set.seed(9)
  for (trial in 1:3) {
    p <- two_classes(20000, 5, apart = 0.4)
    expect_true(svc_trim(p$x, p$side, rule = "misclassified")$converged)
  }
})

test_that("a rare class within a common one is predicted as often as it occurs", {
  set.seed(10)
  d <- blobs(970, 2, apart = 1)[1:1000, ]
  fit <- svc(y ~ ., d)
  expect_true(fit$converged && fit$balanced)
  expect_identical(sum(fitted(fit) == "b"), 30L)
  balanced <- svc(y ~ ., d, class_weights = "balanced")
  expect_equal(coef(fit)[-1], coef(balanced)[-1], tolerance = 1e-5)
  expect_equal(predict(fit, d, type = "decision"), fit$decision)
  expect_within(mean(predict(fit, type = "prob")), 0.03, 0.003)
  expect_output(print(fit), "rare class")
  expect_warning(trimmed <- svc_trim(y ~ ., d, rule = "misclassified"),
                 class = "svrtrim_warning_trimming")
  expect_true(trimmed$converged)
})

test_that("a small class may lie any distance from the other", {
  set.seed(11)
  for (distance in c(1e3, 1e6)) {
    d <- transform(blobs(100, 2), u = u + distance * (y == "b"))[1:110, ]
    fit <- svc(y ~ ., d)
    expect_true(fit$converged)
    expect_identical(unname(fitted(fit)), d$y)
  }
})

test_that("a fit converges where the whole smaller class nearly touches the other's hull", {
  skip_if_not_installed("modeldata")
  homes <- droplevels(subset(modeldata::Sacramento, type != "Multi_Family"))
  expect_true(svc(type ~ sqft + beds + baths + price, homes)$converged)
})

test_that("the size of the weights does not stop the choice of influence", {
  set.seed(12)
  d <- blobs(100, 2, apart = 1.5)
  for (size in c(1e6, 1e9, 1e15)) {
    fit <- svc(y ~ ., d, weights = rep(size, 200))
    expect_gt(mean(fitted(fit) == fitted(svc(y ~ ., d))), 0.97)
  }
})
