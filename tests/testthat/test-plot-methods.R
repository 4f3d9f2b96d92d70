objects <- local({
  data <- transform(report_data(), day = .Date(18000 + round(50 * x)), big = x > 5, one = 1)
  classes <- transform(report_classes(), g = a > 0)
  gaps <- replace(data, "x", replace(data$x, 2, NA))
  x <- as.matrix(data[1:2])
  suppressWarnings(list(
    several = svr_trim(y ~ x + z + g, gaps, na.action = na.exclude), plain = svr(y ~ x, data),
    matrix = svr_trim(x, data$y), column = svr_trim(x[, 1, drop = FALSE], data$y),
    vector = svr_trim(data$x, data$y), rbf = svr_trim(y ~ x, data, kernel = kernel_rbf(1, 10)),
    cubic = svr(y ~ x + z, data, kernel = "polynomial", loss = "laplace"),
    factor = svr_trim(y ~ g, data), logical = svr_trim(y ~ big, data),
    day = svr_trim(y ~ day, data),
    logged = svr_trim(y ~ log(x), data, rule = "thesis"), level = svr_trim(y ~ 1, data),
    nothing = svr(y ~ 0, data), offset = svr_trim(y ~ x + offset(z), data),
    exact = svr_trim(I(2 * x + (y > 40)) ~ x, data), flat = svr_trim(one ~ x, data),
    constant = svr_trim(y ~ one, data), tiny = svr_trim(y ~ x, data[1:2, ]),
    two = svc_trim(class ~ a + b, classes), three = svc(class ~ a + b + c, classes),
    one = svc_trim(class ~ a, classes), mixed = svc_trim(class ~ b + g, classes),
    xy = svc_trim(as.matrix(classes[1:2]), classes$class),
    tuned = svr_tune(y ~ x, data, folds = 3), compared = compare_fits(svr_trim(y ~ x, data)),
    single = svr_tune(y ~ x, data, cost = 1, epsilon = 1, folds = 3)
  ))
})

test_that("everything plots, and leaves the generator and the graphics settings alone", {
  local_null_device()
  withr::local_seed(1)
  seed <- .Random.seed
  # Any plot sets these, and they let the user add to it.
  settings <- function() par()[setdiff(names(par()), c("usr", "xaxp", "yaxp", "xlog", "cxy"))]
  before <- settings()
  for (object in objects) expect_identical(expect_silent(plot(object)), object)
  plot(objects$plain, ask = TRUE, las = 1, cex.main = 2)
  expect_identical(settings(), before)
  expect_identical(.Random.seed, seed)
})

test_that("each kind of panel makes a ggplot", {
  skip_if_not_installed("ggplot2", "3.4.0")
  local_null_device()
  kinds <- c("plain", "factor", "day", "level", "tiny", "two", "three", "tuned", "compared")
  for (object in objects[kinds]) {
    expect_silent(ggplot2::ggplot_build(ggplot2::autoplot(object)))
  }
})

test_that("labels do not overlap, in either system", {
  data <- report_data()
  data[1:8, c("x", "y")] <- list(5 + (1:8) / 100, 80)
  rownames(data) <- sprintf("%05d", 1:90)
  fit <- svr_trim(y ~ x, data)
  expect_apart <- function(text) {
    labels <- text[grepl("^000", text$text), ]
    expect_setequal(labels$text, outliers(fit)$name)
    # A digit of Helvetica is 0.556 of the font's size wide, and under 0.72 tall.
    apart <- dist(labels$x) >= 5 * 0.556 * labels$size[1] | dist(labels$y) >= 0.72 * labels$size[1]
    expect_true(all(apart))
  }
  expect_apart(drawn_text(plot(fit, "data")))
  skip_if_not_installed("ggplot2", "3.4.0")
  expect_apart(drawn_text(print(ggplot2::autoplot(fit, "data"))))
})

test_that("titles, labels and the legend can be changed", {
  fit <- svr_trim(y ~ x + z, report_data(), subset = -1)
  text <- drawn_text(plot(
    fit, c("qq", "map"), main = c("First", "Second"), xlab = "Across", ylab = "Up", legend = FALSE,
    id.n = 2, labels.id = paste("case", 1:90), col = report_data()$g, pch = "+", xlim = c(-5, 5)
  ))$text
  expect_setequal(
    grep("[a-z]", text, value = TRUE), c("First", "Second", "Across", "Up", "case 5", "case 22")
  )
  expect_equal(sum(text == "+"), 2 * 86)
  expect_transcript(grep("[a-z]", drawn_text(plot(fit))$text, value = TRUE))
})

test_that("a ggplot draws the removed rows in their own shape and colour", {
  skip_if_not_installed("ggplot2", "3.4.0")
  data <- report_data()
  plot <- ggplot2::autoplot(svr_trim(y ~ x, data), "data")
  is_points <- vapply(plot$layers, function(layer) inherits(layer$geom, "GeomPoint"), NA)
  points <- ggplot2::ggplot_build(plot)$data[is_points]
  expect_equal(points[[1]]$y, data$y[-report_outliers])
  expect_equal(rev(points[[2]]$y), data$y[report_outliers])
  expect_false(any(points[[2]]$shape %in% points[[1]]$shape))
  expect_false(any(points[[2]]$colour %in% points[[1]]$colour))
})

test_that("bad arguments are explained", {
  local_null_device()
  fit <- svr_trim(y ~ x, report_data())
  expect_transcript(error = TRUE, {
    plot(fit, which = 5)
    plot(fit, id.n = -1)
    plot(fit, labels.id = c("a", "b"))
    plot(svc(class ~ a, report_classes()), which = "boundary")
  })
})
