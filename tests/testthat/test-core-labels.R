test_that("wrong labels are found, and their true classes suggested, at about the level asked", {
  set.seed(1)
  counts <- replicate(6, {
    clean <- blobs(100, sample(2:5, 1), apart = 5)
    wrong <- which(stats::runif(nrow(clean)) < 0.1)
    flagged <- outliers(robust_labels(relabel(clean, wrong)))
    hit <- flagged$row %in% wrong
    mended <- flagged$predicted == clean$y[flagged$row]
    c(length(wrong), sum(hit), length(hit), sum(mended))
  })
  total <- rowSums(counts)
  expect_gt(total[2] / total[1], 0.85)
  expect_gt(total[2] / total[3], 0.9)
  expect_gt(total[4] / total[2], 0.95)
})

test_that("p_wrong is near the exact posterior, and the flip rates near the true ones", {
  set.seed(2)
  d <- blobs(500, 3, apart = 4)
  d <- relabel(d, which(stats::runif(1500) < 0.15))
  centres <- 4 / sqrt(3) * cbind(cos(2 * pi * 1:3 / 3), sin(2 * pi * 1:3 / 3))
  flips <- 0.075 + 0.775 * diag(3)
  joint <- exp(as.matrix(d[1:2]) %*% t(centres)) * flips[d$y, ]
  exact <- 1 - joint[cbind(1:1500, d$y)] / rowSums(joint)
  fit <- robust_labels(d)
  expect_lt(mean(abs(outliers(fit, all = TRUE)$p_wrong - exact)), 0.02)
  expect_within(fit$flip_rates, flips, 0.03)
})

test_that("flips between two classes only are placed there", {
  set.seed(3)
  d <- blobs(150, 5, apart = 5)
  wrong <- sample(300, 45)
  d$y[wrong] <- ifelse(d$y[wrong] == "a", "b", "a")
  fit <- robust_labels(d)
  expect_within(fit$flip_rates[cbind(1:2, 2:1)], c(0.15, 0.15), 0.06)
  expect_gt(min(diag(fit$flip_rates)[3:5]), 0.98)
  expect_gt(mean(wrong %in% fit$removed), 0.8)
  expect_output(print(fit), "mostly\\s+between\\s+\"a\"\\s+and\\s+\"b\"")
})

test_that("overlap alone removes next to nothing, and makes suspects", {
  set.seed(4)
  removed <- replicate(60, {
    fit <- robust_labels(blobs(sample(c(20, 150), 1), sample(2:4, 1), stats::runif(1, 0, 3)))
    table <- outliers(fit, all = TRUE)
    expect_identical(table$status == "kept", table$predicted == table$observed)
    length(fit$removed)
  })
  expect_lte(mean(removed > 0), 0.1)
  expect_lt(mean(removed), 0.25)
})

test_that("a rare class keeps its rows, however much it overlaps", {
  set.seed(5)
  for (apart in c(0, 1.5, 2.5)) {
    d <- blobs(600, 2, apart)[1:620, ]
    expect_lte(length(robust_labels(d)$removed), 2)
  }
})

test_that("curved classes, factors and useless columns are no obstacle", {
  set.seed(6)
  angle <- stats::runif(600, 0, 2 * pi)
  ring <- sample(3, 600, replace = TRUE)
  radius <- 2 * ring + stats::rnorm(600, sd = 0.2)
  town <- factor(sample(12, 600, replace = TRUE))
  noise <- matrix(stats::rnorm(600 * 8), 600)
  tables <- list(
    data.frame(u = radius * cos(angle), v = radius * sin(angle), y = factor(ring)),
    data.frame(town, noise, y = factor(as.integer(town) %% 3))
  )
  for (clean in tables) {
    removed <- robust_labels(relabel(clean, 1:40))$removed
    expect_gte(sum(removed <= 40), 36)
    expect_lte(sum(removed > 40), 3)
  }
})

test_that("the flags depend on no order, no units and no setting of the classifier", {
  set.seed(7)
  d <- relabel(blobs(200, 3, apart = 4), sample(600, 60))
  d$site <- factor(sample(c("p", "q", "r"), 600, replace = TRUE))
  expected <- outliers(robust_labels(d), all = TRUE)
  order <- sample(600)
  other <- transform(
    d[order, 4:1], y = factor(y, c("c", "a", "b")),
    site = stats::relevel(site, "r"), u = 7 + 1e3 * u
  )
  found <- outliers(robust_labels(other, kernel = "rbf", class_weights = "balanced"), all = TRUE)
  expect_identical(found$status, expected$status[order])
  expect_equal(found$p_wrong, expected$p_wrong[order], tolerance = 1e-3)
  expect_identical(outliers(robust_labels(d, control = list(threads = 1)), all = TRUE), expected)
})

test_that("the final fit is svc()'s on the other rows, and a stricter level removes fewer", {
  set.seed(8)
  d <- relabel(blobs(80, 3, apart = 4), sample(240, 30))
  for (kernel in c("linear", "rbf")) {
    fit <- robust_labels(d, kernel = kernel)
    alone <- svc(y ~ ., d[-fit$removed, ], kernel = kernel)
    expect_equal(predict(fit, d, "decision"), predict(alone, d, "decision"), tolerance = 1e-3)
  }
  strict <- svc_trim(y ~ ., d, rule = rule_robust(0.005))$removed
  expect_true(all(strict %in% fit$removed) && length(strict) < length(fit$removed))
  expect_lte(mean(1 - outliers(fit)$p_wrong), 0.05)
})

test_that("a far value has no say under the robust rule, and warns under any", {
  set.seed(9)
  for (classes in 2:3) {
    d <- relabel(blobs(100, classes), 1:8)
    coded <- transform(d, u = replace(u, c(20, 150), -999))
    expect_warning(fit <- robust_labels(coded), "`u`.*2 rows.*say", class = "svrtrim_warning_data")
    expect_equal(coef(fit), coef(robust_labels(d[-c(20, 150), ])), tolerance = 1e-6)
    expect_identical(which(row_status(fit) == "unjudged"), c(20L, 150L))
    expect_identical(nobs(fit), nrow(d) - length(fit$removed) - 2L)
    expect_warning(svc(y ~ ., coded), "turn the boundary", class = "svrtrim_warning_data")
    expect_silent(robust_labels(coded, keep = u == -999))
  }
  # A class, or a crowd, that lies far off is no slip.
  expect_silent(robust_labels(transform(d, u = u + 100 * (y == "c"))[1:210, ]))
  expect_silent(svc(y ~ ., transform(d, u = u + 1e4 * (seq_along(u) %% 6 == 0))))
  expect_silent(robust_labels(transform(d, u = replace(u, seq(6, 300, 6), 1e4 + 1:5))))
})

test_that("rows that cannot be judged are named, and zero weights leave rows out", {
  set.seed(10)
  d <- rbind(relabel(blobs(40), 1:4), data.frame(u = 0, v = 0, y = "lone"))
  table <- outliers(robust_labels(d), suspects = TRUE)
  expect_identical(table$row[table$status == "unjudged"], 121L)
  expect_setequal(table$row[table$outlier], 1:4)
  weighted <- robust_labels(d, weights = rep(c(3, 0), c(110, 11)))
  fewer <- robust_labels(d[1:110, ])
  expect_equal(outliers(weighted)$p_wrong, outliers(fewer)$p_wrong, tolerance = 1e-4)
})

test_that("rows beyond those that the model learns from are checked too", {
  set.seed(11)
  wrong <- sample(33000, 1000)
  fit <- robust_labels(relabel(blobs(16500, 2), wrong))
  expect_false(anyNA(outliers(fit, all = TRUE)$p_wrong))
  expect_gt(mean(wrong %in% fit$removed), 0.95)
  expect_gt(mean(fit$removed %in% wrong), 0.93)
})

test_that("the overlap of a scale's neighbouring grades is not taken for flips", {
  set.seed(12)
  x <- matrix(stats::rnorm(3000 * 3), 3000)
  quality <- x[, 1] + 0.5 * sin(3 * x[, 2]) + 0.25 * stats::rt(3000, 4)
  expect_lte(length(robust_labels(data.frame(x, y = cut(rank(quality), 8)))$removed), 3)
})
