# The kernel engine beside Intel's extension for scikit-learn.

# The objective of an RBF fit
# `support`: the rows that have a dual value.
kernel_objective <- function(case, support, dual, fitted) {
  # The dual values sum to zero, so the intercept drops out.
  sum(dual * fitted[support]) / 2 + case$cost * sum(pmax(abs(case$y - fitted) - case$epsilon, 0))
}

fit_case <- function(case, fitter = svr, ...) {
  fitter(case$x, case$y, kernel = kernel_rbf(case$gamma), cost = case$cost, epsilon = case$epsilon,
         scale = FALSE, ...)
}

friedman_case <- function(rows) c(friedman_data(rows), gamma = 0.1, cost = 10, epsilon = 0.5)

diamonds_case <- function(rows) {
  gems <- ggplot2::diamonds[sample.int(53940, rows), ]
  x <- scale(data.matrix(gems[c("carat", "cut", "color", "clarity", "depth", "table")]))
  list(x = x, y = log(gems$price), gamma = 0.2, cost = 2, epsilon = 0.1)
}

# A peer's `objective`, and its seconds of `fitting` and of `predicting`
run_intel <- function(case) {
  files <- tempfile(c("table", "result"))
  on.exit(unlink(files))
  write.csv(cbind(case$x, case$y), files[1], row.names = FALSE)
  arguments <- c("bench/kernel_peer.py", files, case$gamma, case$cost, case$epsilon)
  status <- system2(peer_python("scikit-learn-intelex"), shQuote(arguments))
  if (status != 0) stop("The peer failed.")
  result <- read.csv(files[2])
  c(result[1, c("fitting", "predicting")],
    objective = kernel_objective(case, TRUE, result$dual, result$fitted))
}

# The loosest tolerance, in half decades, at which svrtrim's objective is no worse than a peer's
matching_control <- function(case, objective) {
  for (tolerance in 10^seq(-3, -9, by = -0.5)) {
    control <- svr_control(tolerance = tolerance)
    fit <- fit_case(case, control = control)
    if (kernel_objective(case, fit$support, fit$dual, fitted(fit)) <= objective) return(control)
  }
  stop("svrtrim did not reach the peer's objective.")
}

against_intel <- function(name, case, faster) {
  peer <- run_intel(case)
  control <- matching_control(case, peer$objective)
  time <- seconds(fit = fit <- fit_case(case, control = control), new = predict(fit, case$x))
  rbind(
    versus(paste("`svr()` on", name), "Intel's", time$fit, peer$fitting, faster = faster),
    versus("Its predictions", "Intel's", time$new, peer$predicting, faster = 4)
  )
}

bench_kernel_speed <- function(rows = 20000) {
  set.seed(1)
  d <- friedman_case(rows)
  rbind(
    against_intel("Friedman's", d, 5), against_intel("diamonds", diamonds_case(rows), 4),
    trimming_speed(d), low_rank(d, friedman_case(10 * rows), friedman_data(rows))
  )
}

trimming_speed <- function(d) {
  d$y <- d$y + 10 * (runif(length(d$y)) < 0.05)
  time <- seconds(
    svr = fit_case(d), robust = fit_case(d, svr_trim),
    thesis = fit_case(d, svr_trim, rule = "thesis"), times = 3
  )
  rbind(
    versus("`svr_trim()` on Friedman's, 5% moved by 10", "`svr()`", time$robust, time$svr, 2),
    versus("The same with the thesis's rule", "`svr()`", time$thesis, time$svr, 1.3)
  )
}

low_rank <- function(small, large, test) {
  error <- function(case) sqrt(mean((predict(fit_case(case), test$x) - test$truth)^2))
  work <- paste("Test error of the approximate fit to", figure(length(large$y)), "rows")
  versus(work, "exact, on a tenth", error(large), error(small), 1, unit = "")
}
