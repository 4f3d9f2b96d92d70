# Flipped labels: how many the paper's rule finds, and how fast.

# Two Gaussian classes whose means are 5 standard deviations apart
gaussian_classes <- function(rows, cols = 4) {
  class <- runif(rows) < 0.5
  list(x = matrix(rnorm(rows * cols), rows) + 5 * class / sqrt(cols), class = class)
}

ring_classes <- function(rows) {
  class <- runif(rows) < 0.5
  angle <- runif(rows, 0, 2 * pi)
  list(x = (1 + 2 * class + rnorm(rows, sd = 0.25)) * cbind(cos(angle), sin(angle)), class = class)
}

flip <- function(data, share) {
  data$flipped <- sample(seq_along(data$class) <= share * length(data$class))
  data$label <- factor(xor(data$class, data$flipped))
  data
}

# Flips found, flags and flips, for each method
count_flips <- function(data, kernel) {
  logistic <- suppressWarnings(glm.fit(cbind(1, data$x), data$label, family = binomial()))
  libsvm <- e1071::svm(data$x, data$label, kernel = if (kernel == "rbf") "radial" else kernel)
  flags <- cbind(
    svrtrim = outliers(svc_trim(data$x, data$label, kernel = kernel, rule = "misclassified"),
                       all = TRUE)$outlier,
    glm = abs(logistic$y - logistic$fitted.values) > 0.5,
    e1071 = fitted(libsvm) != data$label
  )
  rbind(colSums(flags & data$flipped), colSums(flags), sum(data$flipped))
}

bench_classifier <- function(samples = 50) {
  biopsy <- na.omit(MASS::biopsy)
  designs <- list(
    "Gaussian classes, n = 1,000" = function() gaussian_classes(1000),
    "Rings, RBF, n = 1,000" = function() ring_classes(1000),
    "`MASS::biopsy`" = function() {
      list(x = as.matrix(biopsy[2:10]), class = biopsy$class != "benign")
    }
  )
  cases <- expand.grid(share = c(0.05, 0.1), design = seq_along(designs))
  rows <- Map(function(share, design) {
    kernel <- if (design == 2) "rbf" else "linear"
    counts <- mean_over(samples, function() count_flips(flip(designs[[design]](), share), kernel))
    found <- counts[1, ] / counts[3, ]
    right <- counts[1, ] / counts[2, ]
    data.frame(
      Data = paste0(names(designs)[design], ", ", 100 * share, "% flipped"),
      t(setNames(paste(percent(found), "/", percent(right)), colnames(counts))),
      Target = if (design < 3) "95 / 85" else "",
      Met = if (design < 3) found[[1]] >= 0.95 && right[[1]] >= 0.85 else NA
    )
  }, cases$share, cases$design)
  list("The paper's rule: % of flips found / % of flags that are flips" = do.call(rbind, rows))
}

bench_classifier_speed <- function() {
  set.seed(1)
  large <- flip(gaussian_classes(1e6, 20), 0.05)
  large <- data.frame(large$x, label = large$label)
  small <- flip(gaussian_classes(2e4, 20), 0.05)
  nu <- 2 * svc(small$x, small$label)$k / 2e4
  time <- seconds(
    large = svc_trim(label ~ ., large, rule = "misclassified"),
    glm = glm(label ~ ., binomial, large), default = svc_trim(label ~ ., large),
    small = svc_trim(small$x, small$label, rule = "misclassified"),
    libsvm = e1071::svm(small$x, small$label, type = "nu-classification", nu = nu,
                        kernel = "linear", cachesize = 200, fitted = FALSE),
    times = c(3, 3, 1, 7, 1)
  )
  list("Classifier speed, choice of D included" = rbind(
    versus("`svc_trim()`, 1e6 x 20", "`glm()`", time$default, time$glm),
    versus("The paper's rule, 1e6 x 20", "`glm()`", time$large, time$glm, 1),
    versus("The paper's rule, 2e4 x 20", "one e1071 fit at that nu", time$small, time$libsvm,
           faster = 50)
  ))
}
