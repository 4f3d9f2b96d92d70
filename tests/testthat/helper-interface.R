kernel_names <- c("linear", "rbf", "polynomial")

# Bounded noise, so that no row is an outlier by chance.
ripple <- function(n) 0.1 * cos(5 * seq_len(n))

# A line with intercept 3 and slope 0.5.
ramp <- function(n = 24) data.frame(x = seq_len(n), y = 3 + seq_len(n) / 2 + ripple(n))

# A plane with intercept 2 and slopes 4 and -1.
plane <- function(n = 30) {
  u <- sin(2 * seq_len(n))
  v <- seq_len(n) %% 7
  data.frame(u, v, y = 2 + 4 * u - v + ripple(n))
}

# "warm", the second level, lies at positive x.
climates <- function(each = 12) {
  labels <- c("cold", "warm")
  data.frame(x = c(-(each:1), 1:each), y = factor(rep(labels, each = each), labels))
}

# Fits `y` on the other columns through each interface. The matrix is left out if there is a factor.
by_each_route <- function(fitter, data, ...) {
  x <- data[names(data) != "y"]
  fits <- list(
    formula = do.call(fitter, list(y ~ ., data, ...)),
    frame = do.call(fitter, list(x, data$y, ...))
  )
  if (all(vapply(x, is.numeric, NA))) {
    fits$matrix <- do.call(fitter, list(as.matrix(x), data$y, ...))
  }
  fits
}

by_each_kernel_and_route <- function(fitter, data, ...) {
  fits <- lapply(kernel_names, function(kernel) by_each_route(fitter, data, kernel = kernel, ...))
  unlist(with_names(fits, kernel_names), recursive = FALSE)
}

# The fitted function, for a regression or a classifier.
fitted_at <- function(fit, newdata = NULL) {
  if (inherits(fit, "svrtrim_svc")) return(unname(predict(fit, newdata, type = "decision")))
  unname(predict(fit, newdata))
}

# The same predictors with a numeric response for regression, and two classes for classification.
each_task <- function(data) {
  classes <- data
  classes$y <- factor(data$y > stats::median(data$y))
  list(
    list(fitter = svr, data = data), list(fitter = svr_trim, data = data),
    list(fitter = svc, data = classes), list(fitter = svc_trim, data = classes)
  )
}

expect_within <- function(object, expected, distance) {
  testthat::expect_length(object, length(expected))
  testthat::expect_lte(max(abs(object - expected)), distance)
}

# Columns of every kind that lm() takes.
mixed_data <- function(n = 60) {
  i <- seq_len(n)
  data <- data.frame(
    a = sin(i), b = 1 + (i * 7) %% 11, count = (i * 5L) %% 13L, flag = i %% 4 == 0,
    group = factor(c("p", "q", "r")[1 + i %% 3]), town = c("Ely", "Rye")[1 + (i %% 5 < 2)],
    grade = ordered(c("low", "mid", "top")[1 + (i %/% 4) %% 3]),
    day = as.Date("2020-01-01") + (i * 17) %% 61, w = 1 + i %% 4,
    row.names = paste0("case", i)
  )
  data$y <- 20 + 2 * data$a + data$b / 2 + as.integer(data$group) + 5 * ripple(n)
  data
}
