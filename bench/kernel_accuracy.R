# Curves with default settings: what is flagged, and how well they predict.

sinc_data <- function(rows) {
  x <- runif(rows, -10, 10)
  list(x = matrix(x), y = sin(x) / x + rnorm(rows, sd = 0.1), truth = sin(x) / x, noise = 0.1)
}

curve_detection <- function(name, draw, n, samples) {
  rows <- lapply(c(0, 0.1, 0.25), function(share) {
    bad <- seq_len(n) <= share * n
    m <- mean_over(samples, function() {
      d <- draw(n)
      test <- draw(2000)
      fit <- svr_trim(d$x, d$y + 10 * d$noise * bad, kernel = "rbf")
      flags <- outliers(fit, all = TRUE)$outlier
      error <- function(fit) mean((predict(fit, test$x) - test$truth)^2)
      on_clean <- svr(d$x, d$y, subset = !bad, kernel = "rbf")
      c(mean(flags[bad]), mean(flags[!bad]), error(fit), error(on_clean))
    })
    ratio <- sqrt(m[3] / m[4])
    data.frame(
      Data = paste0(name, ", ", 100 * share, "% moved by 10 sd"), "% found" = percent(m[1]),
      "% of clean rows flagged" = sprintf("%.2f", 100 * m[2]),
      "Error ratio" = sprintf("%.2f", ratio),
      Target = if (share > 0) "95 found; ratio 1.2" else "0.5 flagged",
      Met = if (share > 0) m[1] >= 0.95 && ratio <= 1.2 else m[2] <= 0.005, check.names = FALSE
    )
  })
  do.call(rbind, rows)
}

mcycle_detection <- function() {
  flagged <- function(data) outliers(svr_trim(accel ~ times, data, kernel = "rbf"))$row
  clean <- length(flagged(MASS::mcycle))
  found <- mean_over(100, function() {
    data <- MASS::mcycle
    planted <- sample(nrow(data), 4)
    data$accel[planted] <- data$accel[planted] + sample(c(-200, 200), 4, replace = TRUE)
    mean(planted %in% flagged(data))
  })
  list("`MASS::mcycle`, 4 rows moved by 200", percent(found), paste(clean, "rows, unplanted"), "",
       "95 found; 3 rows", found >= 0.95 && clean <= 3)
}

# Test errors over five splits, each holding out a fifth of the rows
test_errors <- function(formula, data) {
  data <- model.frame(formula, data)
  names(data)[1] <- "response"
  set.seed(1)
  fold <- sample(rep_len(1:5, nrow(data)))
  errors <- parallel::mclapply(1:5, function(k) {
    set.seed(k)
    train <- data[fold != k, ]
    grid <- list(cost = 4^(0:3), gamma = 4^(-1:1) / (ncol(data) - 1), epsilon = c(0.1, 0.3))
    fits <- list(
      svr(response ~ ., train, kernel = "rbf"), e1071::svm(response ~ ., train),
      svr_tune(response ~ ., train, kernel = "rbf"),
      e1071::tune(e1071::svm, response ~ ., data = train, ranges = grid,
                  tunecontrol = e1071::tune.control(cross = 5))$best.model
    )
    test <- data[fold == k, ]
    vapply(fits, function(fit) sum((predict(fit, test) - test$response)^2), 0)
  }, mc.cores = 2)
  sqrt(Reduce(`+`, errors) / nrow(data))
}

bench_kernel_accuracy <- function() {
  errors <- rbind(
    Boston = test_errors(medv ~ ., MASS::Boston),
    mcycle = test_errors(accel ~ times, MASS::mcycle),
    airquality = test_errors(Ozone ~ Solar.R + Wind + Temp, airquality),
    quakes = test_errors(depth ~ lat + long + mag, quakes),
    cpus = test_errors(log(perf) ~ syct + mmin + mmax + cach + chmin + chmax, MASS::cpus),
    faithful = test_errors(eruptions ~ waiting, faithful)
  )
  ratios <- colMeans(errors[, c(1, 3)] / errors[, c(2, 4)])
  table <- data.frame(rownames(errors), matrix(figure(errors), nrow(errors)), "", NA)
  names(table) <- c("Data", "`svr()`", "`svm()`", "`svr_tune()`", "`tune()`", "Target", "Met")
  list(
    "Curve detection" = rbind(
      curve_detection("Sinc, n = 500", sinc_data, 500, 100),
      curve_detection("Friedman, n = 2,000", friedman_data, 2000, 20),
      mcycle_detection()
    ),
    "Root mean squared test error of RBF fits, beside e1071" = rbind(table, list(
      "Mean ratio to e1071", figure(ratios[1]), "", figure(ratios[2]), "",
      "at most 1", all(ratios <= 1)
    ))
  )
}
