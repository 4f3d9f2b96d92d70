# Kernel fits and wide tables with default settings: what is flagged, and how well they predict.

sinc_data <- function(rows) {
  x <- runif(rows, -10, 10)
  list(x = matrix(x), y = sin(x) / x + rnorm(rows, sd = 0.1), truth = sin(x) / x, noise = 0.1)
}

curve_lines <- function(name, draw, n, samples) {
  bad <- seq_len(n) <= 0.1 * n
  means <- mean_over(samples, function() {
    d <- draw(n)
    test <- draw(2000)
    fit <- svr_trim(d$x, d$y + 10 * d$noise * bad, kernel = "rbf")
    error <- function(fit) mean((predict(fit, test$x) - test$truth)^2)
    c(
      length(svr_trim(d$x, d$y, kernel = "rbf")$removed) / n, mean(which(bad) %in% fit$removed),
      error(fit), error(svr(d$x, d$y, subset = !bad, kernel = "rbf"))
    )
  })
  rbind(
    measured(paste0(name, ", % of clean rows flagged"), 100 * means[1], most = 0.5),
    measured("With 10% moved by 10 sd, % found", 100 * means[2], 95),
    measured("Its test error over that of `svr()` on the good rows", sqrt(means[3] / means[4]),
             most = 1.2)
  )
}

# Five normal factors make the columns and the response, of which five values are moved by 10.
wide_lines <- function(samples) {
  shares <- 100 * mean_over(samples, function() {
    factors <- matrix(rnorm(500), 100)
    x <- factors %*% matrix(rnorm(2500), 5) + rnorm(5e4)
    y <- drop(factors %*% rnorm(5)) + rnorm(100)
    moved <- svr_trim(x, y + c(10 * sample(c(-1, 1), 5, TRUE), numeric(95)))$removed
    c(length(svr_trim(x, y)$removed) > 0, sum(moved <= 5) / 5)
  })
  rbind(
    measured("100 rows and 500 columns, % of clean samples with a flag", shares[1], most = 10),
    measured("With 5% moved by 10 sd, % found", shares[2], 90)
  )
}

bench_curves <- function(samples = 100) {
  lines <- rbind(
    curve_lines("Sinc, 500 rows", sinc_data, 500, samples / 2),
    curve_lines("Friedman's, 2,000 rows", friedman_data, 2000, samples / 10), wide_lines(samples)
  )
  lines[names(lines) != "Peer"]
}
