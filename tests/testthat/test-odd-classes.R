odd_classes <- function() {
  rows <- sample(c(4, 6, 9, 20, 60), 1)
  classes <- sample(2:4, 1)
  y <- sample(classes, rows, replace = TRUE, prob = stats::runif(classes)^2)
  column <- function(j) {
    values <- switch(sample(6, 1),
      stats::rnorm(rows, 3 * y), rep(1, rows), y, sample(0:1, rows, replace = TRUE),
      stats::rcauchy(rows), replace(stats::rnorm(rows), 1, -999)
    )
    values * 10^sample(c(0, 0, -30, 30), 1)
  }
  list(
    x = vapply(seq_len(sample(c(1, 2, 5, 30), 1)), column, numeric(rows)), y = letters[y],
    weights = if (stats::runif(1) < 0.3) sample(c(0, 1e-6, 1, 1, 1e3), rows, replace = TRUE),
    kernel = sample(c(as.list(kernel_names), list(kernel_rbf(rank = 3))), 1)[[1]],
    influence = if (stats::runif(1) < 0.15) 0.5,
    class_weights = if (stats::runif(1) < 0.2) "balanced",
    rule = sample(c("robust", "misclassified"), 1)
  )
}

test_that("odd classes give a classed refusal, or a fit that every method can use", {
  fitted <- vapply(1:400, function(seed) {
    set.seed(seed)
    case <- odd_classes()
    fit <- tryCatch(
      suppressWarnings(do.call(svc_trim, case), "svrtrim_warning"),
      svrtrim_error = function(e) NULL
    )
    if (is.null(fit)) return(FALSE)
    table <- outliers(fit, all = TRUE)
    rows <- data.frame(`colnames<-`(case$x, fit$x_names), y = case$y)
    new <- outliers(fit, all = TRUE, newdata = rows)
    chances <- c(predict(fit, case$x, type = "prob"), table$p_value[table$status != "unjudged"])
    sound <- all(chances >= 0 & chances <= 1 + 1e-9) && nrow(new) == length(case$y) &&
      length(capture.output(summary(fit))) > 0
    if (!isTRUE(sound)) fail(paste("seed", seed))
    TRUE
  }, NA)
  expect_gt(mean(fitted), 0.6)
})
