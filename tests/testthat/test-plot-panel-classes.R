test_that("each row lies in the cell of its given and its suggested label", {
  set.seed(1)
  for (classes in 2:3) {
    d <- relabel(blobs(50, classes, apart = 4), 1:6)
    for (fit in list(robust_labels(d), svc_trim(y ~ ., d, rule = "misclassified"), svc(y ~ ., d))) {
      panel <- classifier_panels(fit, "labels")$labels
      table <- outliers(fit, all = TRUE)[panel$points$row, ]
      expect_setequal(panel$points$row, seq_len(nrow(d)))
      expect_identical(names(panel$ticks)[round(panel$points$x)], as.character(table$observed))
      expect_identical(names(panel$yticks)[round(panel$points$y)], as.character(table$predicted))
      expect_identical(tolower(panel$points$key), table$status)
    }
  }
})

test_that("the boundaries of several classes run where the two best scores tie", {
  set.seed(2)
  fit <- svc_trim(y ~ u + v, blobs(40, 4, apart = 4), kernel = "rbf", rule = "misclassified")
  panels <- classifier_panels(fit, 1:2)
  traced <- do.call(rbind, panels$boundary$lines)
  scores <- predict(fit, data.frame(u = traced$x, v = traced$y), type = "decision")
  expect_lt(max(apply(scores, 1, function(row) -diff(sort(row, decreasing = TRUE))[1])), 0.1)
  points <- panels$decision$points
  expect_identical(points$y > 0, unname(fitted(fit) == fit$model$y)[points$row])
})

test_that("a suspect has one symbol in every plot", {
  set.seed(1)
  for (classes in 2:3) {
    fit <- svc_trim(y ~ u + v, blobs(60, classes, apart = 1.5))
    for (panel in classifier_panels(fit, 1:3)) {
      suspects <- panel$points$row[panel$points$key == "Suspect"]
      expect_setequal(suspects, which(outliers(fit, all = TRUE)$status == "suspect"))
      expect_true(all(panel$points$flagged[panel$points$key == "Suspect"]))
      expect_equal(panel$styles[panel$styles$key == "Suspect", ], status_style("suspect"),
                   ignore_attr = TRUE)
    }
  }
})

test_that("a removed row is drawn over the suspects", {
  flowers <- iris
  flowers$Species[c(1, 60, 110)] <- c("virginica", "setosa", "setosa")
  points <- classifier_panels(svc_trim(Species ~ ., flowers), "labels")[[1]]$points
  expect_identical(rle(worst_on_top(points)$key)$values, c("Suspect", "Removed"))
})
