test_that("new labels are judged by the model alone, as held-out rows are", {
  set.seed(1)
  for (classes in 2:3) {
    fit <- robust_labels(relabel(blobs(150, classes), 1:20))
    new <- relabel(blobs(60, classes), 1:10)
    fit[c("model", "fitted.values", "decision", "rows", "verdict", "removed", "dual")] <- NULL
    flagged <- outliers(fit, newdata = new)
    expect_gte(sum(flagged$row <= 10), 9)
    expect_lte(sum(flagged$row > 10), 1)
    expect_false(is.unsorted(-flagged$p_wrong))
    expect_lt(nrow(outliers(fit, newdata = new, level = 1e-9)), nrow(flagged))
  }
})

test_that("a model of clean rows finds a batch's wrong labels, and none in a clean batch", {
  set.seed(2)
  fit <- robust_labels(blobs(100, 3, apart = 5))
  batch <- blobs(100, 3, apart = 5)
  expect_identical(nrow(outliers(fit, newdata = batch)), 0L)
  expect_gt(sum(outliers(fit, newdata = relabel(batch, 1:40))$row <= 40), 32)
})

test_that("new rows that cannot be judged say why, under every rule", {
  set.seed(3)
  d <- cbind(blobs(40), site = c("p", "q"), tag = paste0("t", 1:120))
  new <- transform(d[1:6, ], y = c("b", "z", NA, "a", "a", "a"), site = replace(site, 4, "r"))
  new$u[5] <- Inf
  fits <- list(svc(y ~ ., d, id = ~tag), svc_trim(y ~ ., d, id = ~tag, rule = "misclassified"),
               robust_labels(d, id = ~tag))
  for (fit in fits) {
    table <- outliers(fit, all = TRUE, newdata = new)
    expect_named(table, names(outliers(fit, all = TRUE)))
    expect_identical(table$tag, new$tag)
    expect_identical(table$status, c("removed", rep("unjudged", 4), "kept"))
    expect_identical(as.character(table$predicted), c("a", NA, NA, NA, NA, "a"))
    expect_match(table$reason[2], "unseen class \"z\"")
    expect_warning(outliers(fit, newdata = new), class = "svrtrim_warning_ignored")
    expect_identical(outliers(fit, newdata = new[2:3, ], suspects = TRUE)$row, 1:2)
  }
  far <- outliers(fits[[3]], all = TRUE, newdata = transform(d[1, ], u = -999))
  expect_identical(far$status, "unjudged")
  expect_error(outliers(fits[[2]], newdata = new, level = 0.1), class = "svrtrim_error_argument")
  fits[[3]]$detector$model1_flips <- 1
  expect_error(outliers(fits[[3]], newdata = d), "damaged", class = "svrtrim_error_argument")
})

test_that("a row in `keep` is scored but stays, under either rule", {
  set.seed(4)
  d <- relabel(blobs(50), 1:5)
  for (rule in c("misclassified", "robust")) {
    table <- outliers(svc_trim(y ~ ., d, rule = rule, keep = 2), all = TRUE)
    expect_identical(table$status[1:3], c("removed", "kept", "removed"))
    expect_gt(table$p_wrong[2], 0.9)
  }
})

test_that("print() says when the default rule has mostly removed overlap", {
  set.seed(5)
  for (classes in 2:3) {
    for (kernel in c("linear", "rbf")) {
      printed <- function(data) {
        toString(capture.output(svc_trim(y ~ ., data, kernel = kernel, rule = "misclassified")))
      }
      expect_match(printed(blobs(150, classes, apart = 2)), "overlap.*\"robust\"")
      expect_no_match(printed(relabel(blobs(150, classes), sample(300, 20))), "overlap|Theorem")
    }
  }
})

test_that("a classifier refuses the rules and settings of a regression", {
  rules <- list("thesis", rule_thesis(), rule_robust(spread = ~1), rule_robust(tails = "normal"), 1)
  for (rule in rules) {
    expect_error(svc_trim(y ~ x, climates(), rule = rule), class = "svrtrim_error_argument")
  }
})

test_that("wrong_values() suggests labels, and cleaned() puts in those that it is sure of", {
  set.seed(6)
  clean <- blobs(60, 3, apart = 4)
  d <- cbind(relabel(clean, c(5, 70, 130, 131, 150, 20, 90)), tag = paste0("t", 1:180))
  d$code <- 10 * as.integer(d$y)
  for (rule in c("robust", "misclassified")) {
    fit <- svc_trim(y ~ u + v, d, rule = rule, id = ~tag)
    cells <- wrong_values(fit)
    listed <- outliers(fit, suspects = TRUE)
    expect_identical(cells[c("row", "tag", "status")], listed[c("row", "tag", "status")])
    expect_identical(cells$suggestion, as.character(listed$predicted))
    expect_true(all(cells$confidence <= listed$p_wrong + 1e-12))
    repaired <- suppressMessages(cleaned(fit, d, action = "repair"))
    sure <- sort(cells$row[cells$status == "removed" & cells$confidence >= 0.8])
    if (rule == "misclassified") expect_true(length(sure) %in% seq_len(length(fit$removed) - 1))
    expect_identical(which(repaired$y != d$y), sure)
    expect_identical(repaired$y[sure], listed$predicted[match(sure, listed$row)])
    coded <- svc_trim(factor(code) ~ u + v, d, rule = rule)
    coded <- suppressMessages(cleaned(coded, d, action = "repair"))
    expect_identical(coded$code, 10 * as.integer(repaired$y))
  }
  derived <- svc_trim(code > 10 ~ u + v, d, rule = "misclassified")
  expect_error(cleaned(derived, d, action = "blank"), class = "svrtrim_error")
})
