with_engine <- function(model, ...) parsnip::set_engine(model, "svrtrim", ...)

test_that("classification gives classes and probabilities, and refuses a cost", {
  skip_if_not_installed("parsnip")
  data <- report_classes()
  fit <- parsnip::fit(with_engine(parsnip::svm_linear("classification")), class ~ a + b, data)
  direct <- svc_trim(class ~ a + b, data)
  expect_equal(predict(fit, data)$.pred_class, unname(fitted(direct)))
  expect_equal(predict(fit, data, type = "prob")$.pred_yes, unname(predict(direct, type = "prob")))
  costly <- with_engine(parsnip::svm_linear("classification", cost = 1))
  expect_error(parsnip::fit(costly, class ~ a, data), class = "svrtrim_error_argument")
})

test_that("parsnip gets several classes, the rule, and a column for a level with no rows", {
  skip_if_not_installed("parsnip")
  set.seed(1)
  d <- relabel(blobs(40), 1:5)
  direct <- robust_labels(d, kernel = "rbf")
  levels(d$y)[4] <- "unused"
  fit <- parsnip::fit(with_engine(parsnip::svm_rbf("classification"), rule = "robust"), y ~ ., d)
  expect_identical(as.character(predict(fit, d)$.pred_class), as.character(fitted(direct)))
  chances <- predict(fit, d, type = "prob")
  expect_named(chances, paste0(".pred_", levels(d$y)))
  expect_equal(as.matrix(chances), cbind(predict(direct, type = "prob"), 0), ignore_attr = TRUE)
})

test_that("the tidiers describe each pair and each class", {
  skip_if_not_installed("generics")
  fit <- svc_trim(Species ~ Petal.Length + Petal.Width, iris)
  terms <- generics::tidy(fit, conf.int = TRUE)
  expect_identical(terms$estimate, coef(fit)[cbind(terms$term, terms$pair)])
  expect_identical(nrow(terms), 9L)
  expect_identical(generics::glance(fit)$accuracy, mean(fitted(fit) == iris$Species))
  rows <- generics::augment(fit, iris)
  expect_identical(rows$.fitted, unname(fitted(fit)))
  expect_identical(rows$.probability_setosa, unname(predict(fit, type = "prob")[, "setosa"]))
  expect_identical(rows$.probability, unname(apply(predict(fit, type = "prob"), 1, max)))
  expect_identical(which(rows$.outlier), fit$removed)
  expect_identical(generics::augment(fit, newdata = iris[1, ])$.decision, rows$.decision[1])
})

test_that("caret tunes a classifier of two classes or more, with probabilities", {
  # One of its dependencies asks the system for its time zone on loading, unless TZ is set.
  withr::with_envvar(c(TZ = "UTC"), skip_if_not_installed("caret"))
  set.seed(2)
  for (kernel in kernel_names) {
    d <- blobs(20, if (kernel == "polynomial") 2 else 3)
    trained <- suppressPackageStartupMessages(caret::train(
      y ~ ., d, method = caret_svc_trim(kernel), rule = "robust", tuneLength = 2,
      trControl = caret::trainControl("cv", number = 2, classProbs = TRUE)
    ))
    expect_gt(max(trained$results$Accuracy), 0.9)
    expect_identical(trained$finalModel$rule$name, "robust")
    chances <- predict(trained, d, type = "prob")
    expect_identical(names(chances)[max.col(chances)], as.character(predict(trained, d)))
  }
})
