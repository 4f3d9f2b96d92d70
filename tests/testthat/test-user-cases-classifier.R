test_that("the second level is the positive class, whatever the order of the rows", {
  data <- climates()
  ends <- data.frame(x = c(-5, 5))
  forward <- by_each_kernel_and_route(svc_trim, data)
  backward <- by_each_kernel_and_route(svc_trim, data[24:1, ])
  for (fit in c(forward, backward)) expect_identical(sign(fitted_at(fit, ends)), c(-1, 1))
  expect_equal(coef(forward$linear.formula), coef(backward$linear.matrix), tolerance = 1e-6)
  expect_gt(coef(forward$linear.formula)[["x"]], 0)
})

test_that("text labels are classes, and come back as they were given", {
  # A cubic could bend round one wrong label, but not two.
  data <- transform(climates(), y = replace(as.character(y), c(3, 20), c("warm", "cold")))
  for (fit in by_each_kernel_and_route(svc_trim, data, rule = "misclassified")) {
    expect_setequal(outliers(fit)$row, c(3, 20))
    expect_identical(as.character(predict(fit, data.frame(x = c(-5, 5)))), c("cold", "warm"))
  }
  expect_error(svr(y ~ x, data), "`y` is not numeric", class = "svrtrim_error_data")
  expect_error(svr_trim(data["x"], data$y), "`y` is not numeric", class = "svrtrim_error_data")
})

test_that("weights that leave one class are refused", {
  for (kernel in kernel_names) {
    expect_error(
      svc_trim(y ~ x, climates(), weights = as.numeric(x > 0), kernel = kernel,
               rule = "misclassified"), "Only one class"
    )
  }
})

test_that("a large column that hardly varies does not stall the solver", {
  data <- data.frame(u = 1:10, v = 8e5 + c(1, 0), y = factor(rep(c("s", "t"), each = 5)))
  for (fit in by_each_kernel_and_route(svc_trim, data)) {
    expect_true(fit$converged)
    expect_identical(unname(fitted(fit)), data$y)
  }
  expect_identical(unname(fitted(svc_trim(y ~ ., data, scale = FALSE, rule = "misclassified"))),
                   data$y)
})

test_that("the iteration cap gives a warning, and is recorded", {
  capped <- svr_control(max_iterations = 1)
  for (task in each_task(plane(80))) {
    for (kernel in kernel_names) {
      expect_warning(
        fit <- task$fitter(y ~ ., task$data, kernel = kernel, control = capped),
        class = "svrtrim_warning_convergence"
      )
      expect_false(fit$converged)
    }
  }
})

test_that("a rare class is not trimmed away", {
  data <- data.frame(
    x = c(seq(0, 20, length.out = 66), 19, 20, 21),
    y = factor(rep(c("usual", "rare"), c(66, 3)))
  )
  for (kernel in kernel_names) {
    fit <- suppressWarnings(svc_trim(y ~ x, data, kernel = kernel, rule = "misclassified"),
                            "svrtrim_warning_trimming")
    expect_false(all(67:69 %in% outliers(fit)$row))
    for (fit in by_each_route(svc_trim, data, kernel = kernel, class_weights = "balanced")) {
      expect_identical(as.character(predict(fit, data.frame(x = 21))), "rare")
    }
  }
})

test_that("by default a table whose classes only overlap keeps its rows, in any order of levels", {
  skip_if_not_installed("carData")
  skip_if_not_installed("MASS")
  tables <- list(lfp = carData::Mroz, type = MASS::Pima.te)
  for (label in names(tables)) {
    data <- tables[[label]]
    fit <- svc_trim(reformulate(".", label), data)
    expect_lte(length(fit$removed), 0.005 * nrow(data))
    data[[label]] <- factor(data[[label]], rev(levels(data[[label]])))
    turned <- svc_trim(reformulate(".", label), data)
    expect_identical(outliers(turned, all = TRUE)$status, outliers(fit, all = TRUE)$status)
  }
})

test_that("print() counts a rare class's predictions, and says if there are none", {
  skip_if_not_installed("MASS")
  printed <- function(fit) gsub(" +", " ", paste(capture.output(print(fit)), collapse = " "))
  for (rule in c("robust", "misclassified")) {
    for (model in c(low ~ age + lwt + smoke, low ~ smoke, low ~ age)) {
      fit <- suppressWarnings(svc_trim(model, MASS::birthwt, rule = rule), "svrtrim_warning")
      count <- sum(predict(fit) == "1")
      if (rule == "robust") expect_within(count, 59, 20)
      expect_identical(grepl("Overlap between|labels are est", printed(fit)), rule == "robust")
      said <- if (count == 0) "No row is predicted to be \"1\"" else paste("predicted for", count)
      expect_identical(grepl(said, printed(fit)), count == 0 || fit$balanced)
    }
  }
})
