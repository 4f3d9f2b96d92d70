test_that("the data panel has the tubes of svr() and svr_trim()", {
  data <- report_data()
  for (model in c(y ~ x, y ~ poly(x, 2), y ~ x + I(x^2))) {
    fit <- svr_trim(model, data, subset = -1)
    before <- svr(model, data, subset = -1)
    panel <- data_panel(fit)
    expect_equal(panel$points$x, data$x[-1][panel$points$row])
    curve <- lines_of(panel, "Fit")[[1]]
    expect_equal(curve$y, unname(predict(fit, curve)))
    expect_equal(lines_of(panel, "Tube")[[2]]$y, curve$y + fit$epsilon)
    expect_equal(
      lines_of(panel, "Tube before")[[1]]$y, unname(predict(before, curve)) - before$epsilon
    )
  }
})

test_that("a variable that has changed since the fit is not plotted", {
  x <- report_data()$x
  data <- report_data()[c("z", "y")]
  fit <- svr_trim(y ~ poly(x, 2), data)
  expect_equal(data_panel(fit)$xlab, "x")
  environment(fit$terms) <- list2env(list(x = rev(x)))
  expect_equal(data_panel(fit)$xlab, "Fitted value")
})

test_that("a lone factor has its levels on the axis, each with its fitted value", {
  fit <- svr_trim(y ~ g, report_data())
  panel <- data_panel(fit)
  expect_equal(panel$ticks, c(a = 1, b = 2, c = 3))
  expect_equal(heights_of(panel, "Fit"), unname(predict(fit, data.frame(g = c("a", "b", "c")))))
})

test_that("the cut-off parts removed rows from kept ones, wherever the spread changes", {
  withr::local_seed(3)
  data <- data.frame(x = runif(2000, 1, 10), z = runif(2000, 100, 110), o = rnorm(2000, 0, 30))
  noise <- rnorm(2000) + rep(c(7, -7, 0), c(20, 20, 1960))
  fits <- list(
    svr_trim(I(5 * x + noise) ~ x + z, data),
    svr_trim(I(5 * x + x * noise) ~ x, data),
    svr_trim(I(5 * x + (z - 99) * noise) ~ x + z, data),
    svr_trim(I(o + 5 * x + x * noise) ~ x + offset(o), data),
    svr_trim(I(5 * x + noise) ~ x, data, rule = rule_thesis(3)),
    svr_trim(I(5 * x + noise) ~ x, data, rule = rule_thesis(3, "distance"))
  )
  for (fit in fits) {
    panel <- residual_panel(fit)
    points <- panel$points
    edges <- lapply(lines_of(panel, "Cut-off"), function(line) {
      if (nrow(line) == 2) line$y[1] else approx(line$x, line$y, points$x, rule = 2)$y
    })
    reach <- points$y / ifelse(points$y < 0, edges[[1]], edges[[2]])
    removed <- points$key == "Removed"
    expect_gt(sum(removed), 30)
    # The line is for a typical row, and the rule also allows for the doubt in each row's spread.
    expect_gt(min(reach[removed]), 0.93)
    expect_lt(max(reach[!removed]), 1.15)
  }
})

test_that("the map shows what outliers() lists, and the Q-Q plot what qqnorm() would", {
  fit <- svr_trim(y ~ x + z, report_data(), weights = rep(c(1, 1, 0, 1, 1), 18))
  table <- outliers(fit, all = TRUE)
  in_order <- function(panel) panel$points[order(panel$points$row), ]
  map <- in_order(map_panel(fit))
  expect_equal(map[c("x", "y", "flagged")], table[c("leverage", "score", "outlier")],
               ignore_attr = TRUE)
  qq <- in_order(qq_panel(fit))
  expect_equal(qq$y, unname(rstandard(fit)[table$name]))
  expect_equal(qq$x, qqnorm(qq$y, plot.it = FALSE)$x)
})

test_that("thinning keeps every flagged row and every straggler", {
  withr::local_seed(4)
  x <- rnorm(1e5)
  y <- replace(rnorm(1e5), 77, 9)
  flagged <- 1001:13000
  points <- panel_points(x, y, rep("Kept", 1e5), flagged)
  expect_equal(points$row[points$flagged], flagged)
  expect_true(77 %in% points$row)
  expect_lt(sum(!points$flagged), 15000)
})

test_that("a sample stands in for a large kernel fit before removal, and says so", {
  data <- report_data(12000)
  fit <- svr_trim(y ~ x, data, kernel = kernel_rbf(0.5, 15), cost = 1, rule = rule_thesis())
  curve <- lines_of(data_panel(fit), "Fit before removal (sample)")[[1]]
  whole <- svr(y ~ x, data, kernel = kernel_rbf(0.5, 15), cost = 1)
  expect_equal(curve$y, unname(predict(whole, curve)), tolerance = 0.01)
})

test_that("a classifier's lines lie where its decision value is zero or at a threshold", {
  for (kernel in list("linear", kernel_rbf(0.3))) {
    fit <- svc_trim(class ~ a + b, report_classes(), kernel = kernel, influence = 0.1,
                    rule = "misclassified")
    panel <- boundary_panel(fit)
    at <- function(key) {
      line <- do.call(rbind, lines_of(panel, key))
      unname(predict(fit, data.frame(a = line$x, b = line$y), type = "decision"))
    }
    half <- diff(unname(fit$thresholds)) / 2
    expect_lt(max(abs(at("Boundary"))), 0.01 * half)
    expect_lt(max(abs(abs(at("Margin")) - half)), 0.01 * half)
    expect_setequal(panel$points$row[panel$points$flagged], c(3, 8))
    expect_equal(anyDuplicated(na.omit(panel$styles$shape)), 0)
  }
})

test_that("a search is drawn along one parameter, with a third held at its best", {
  tuned <- svr_tune(
    y ~ x, report_data(), kernel = "rbf", cost = c(1, 10), epsilon = c(0, 1), gamma = c(0.1, 1),
    folds = 3
  )
  panel <- tuning_panels(tuned, NULL)$cost
  expected <- subset(tuned$table, gamma == 1 & epsilon == tuned$best$epsilon)
  expect_equal(lines_of(panel, "gamma 1")[[1]]$y, expected$error)
  expect_equal(c(panel$log, tuning_panels(tuned, "epsilon")$epsilon$log), c("x", ""))
})
