test_that("update() of a saved fit keeps the defaults that it was made with", {
  flowers <- droplevels(iris[iris$Species != "setosa", ])
  flowers$Species[c(3, 60)] <- c("virginica", "versicolor")
  motors <- transform(mtcars, cyl = factor(cyl), mpg = replace(mpg, 5, 60), hp = replace(hp, 2, NA))
  for (file in c("format-1.rds", "format-2.rds")) {
    saved <- lapply(readRDS(test_path("fixtures", file)), `[[`, "fit")
    weighted <- update(saved$svr_trim, . ~ ., data = motors)
    expect_identical(weighted$settings$weight_type, "sampling")
    expect_equal(coef(weighted), coef(saved$svr_trim), tolerance = 0.02)
    changed <- update(saved$svr_trim, weight_type = "precision")
    expect_identical(changed$settings$weight_type, "precision")
    classifier <- update(saved$svc_trim)
    expect_identical(classifier$rule$name, "misclassified")
    # Format 1 searched for the kernel's width in another way.
    if (file != "format-1.rds") expect_identical(classifier$removed, saved$svc_trim$removed)
    expect_identical(getCall(saved$svr), saved$svr$call)
  }
})

test_that("a search that had sampling weights by default keeps them", {
  tuned <- svr_tune(mpg ~ wt, mtcars, weights = gear, cost = 1, weight_type = "sampling", folds = 3)
  tuned$call$weight_type <- NULL
  expect_identical(update(tuned)$table, tuned$table)
})

test_that("a new fit's call is as it was written", {
  for (fit in list(svr(mpg ~ wt, mtcars, weights = gear), svc_trim(Species ~ ., iris))) {
    expect_identical(getCall(fit), fit$call)
  }
})

test_that("writing out a default changes nothing", {
  ratings <- data.frame(x = 1:200, y = rep(1:4, 50))
  for (fitter in list(svr.formula, svr_trim.formula)) {
    named <- c("kernel", "loss", "cost", "epsilon", "scale", "weight_type")
    written <- do.call(svr, c(list(y ~ x, ratings, weights = ratings$x), formals(fitter)[named]))
    expect_identical(coef(written), coef(svr(y ~ x, ratings, weights = x)))
    expect_identical(written$loss, "huber")
  }
})
