# The kernel engine beside Intel's extension for scikit-learn, and libsvm (e1071).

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

#' @rdname run_intel
run_libsvm <- function(case) {
  time <- seconds(
    fitting = fit <- e1071::svm(case$x, case$y, gamma = case$gamma, cost = case$cost,
                                epsilon = case$epsilon, scale = FALSE, cachesize = 200,
                                fitted = FALSE),
    predicting = fitted <- predict(fit, case$x), times = 1
  )
  c(time, objective = kernel_objective(case, fit$index, drop(fit$coefs), fitted))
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

against_kernel_peers <- function(name, case, targets) {
  peers <- list("Intel's" = run_intel(case), e1071 = run_libsvm(case))
  do.call(rbind, lapply(1:2, function(k) {
    peer <- peers[[k]]
    control <- matching_control(case, peer$objective)
    time <- seconds(fit = fit <- fit_case(case, control = control), new = predict(fit, case$x))
    work <- paste0("Fit to ", name, ", gap ", format(control$tolerance, digits = 1))
    rbind(
      versus(work, names(peers)[k], time$fit, peer$fitting, faster = targets[1, k]),
      versus("Its predictions", names(peers)[k], time$new, peer$predicting, faster = targets[2, k])
    )
  }))
}

bench_kernel_speed <- function() {
  set.seed(1)
  d <- friedman_case(20000)
  list("RBF regression on 20,000 rows" = rbind(
    against_kernel_peers("Friedman's", d, cbind(c(5, 4), c(8, 20))),
    against_kernel_peers("diamonds", diamonds_case(20000), cbind(c(4, 4), c(12, 0))),
    trimming_speed(d), million_rows(d, friedman_data(20000))
  ))
}

trimming_speed <- function(d) {
  d$y <- d$y + 10 * (runif(length(d$y)) < 0.05)
  time <- seconds(
    svr = fit_case(d), robust = fit_case(d, svr_trim),
    thesis = fit_case(d, svr_trim, rule = "thesis"), times = 3
  )
  rbind(
    versus("`svr_trim()`, robust rule, 5% moved by 10", "`svr()`", time$robust, time$svr, 2),
    versus("`svr_trim()`, thesis's rule, the same data", "`svr()`", time$thesis, time$svr, 1.3)
  )
}

million_rows <- function(d, test) {
  million <- friedman_case(1e6)
  time <- seconds(fit = peak <- peak_bytes(fit <- fit_case(million)), times = 1)
  error <- function(fit) sqrt(mean((predict(fit, test$x) - test$truth)^2))
  work <- paste0("1e6 rows at rank ", fit$kernel$rank, " (", round(time$fit), " s): peak memory")
  rbind(
    versus(work, "the limit", peak / 1e9, 4, 1, unit = "GB"),
    versus("Its test error", "exact on 20,000", error(fit), error(fit_case(d)), 1, unit = "")
  )
}
