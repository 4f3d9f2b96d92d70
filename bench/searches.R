# The jobs that fit many times over: tuning, the choice of influence and the bootstrap.

bench_searches <- function() {
  set.seed(1)
  list(Searches = rbind(tuning_speed(), default_tuning(), random_labels(), weighted_bootstrap()))
}

tuning_speed <- function() {
  d <- friedman_data(2000)
  grid <- list(cost = c(1, 10, 100), gamma = c(0.03, 0.1), epsilon = 0.5)
  time <- seconds(
    ours = svr_tune(d$x, d$y, kernel = "rbf", cost = grid$cost, gamma = grid$gamma,
                    epsilon = grid$epsilon, scale = FALSE),
    peer = e1071::tune(e1071::svm, d$x, d$y, ranges = grid, scale = FALSE, cachesize = 200),
    times = c(3, 1)
  )
  versus("`svr_tune()`, n = 2,000, 6 settings, 10 folds", "`e1071::tune()`", time$ours, time$peer,
         faster = 20)
}

default_tuning <- function() {
  d <- friedman_data(1000)
  time <- seconds(tune = svr_tune(d$x, d$y, kernel = "rbf"), fit = svr(d$x, d$y, kernel = "rbf"))
  versus("`svr_tune(kernel = \"rbf\")`, n = 1,000", "one default fit", time$tune, time$fit, 10)
}

random_labels <- function() {
  times <- vapply(1:5, function(seed) {
    set.seed(seed)
    x <- matrix(rnorm(25000), 5000)
    label <- factor(sample(2, 5000, replace = TRUE))
    unlist(seconds(
      ours = suppressWarnings(svc(x, label, kernel = "rbf")), peer = e1071::svm(x, label), times = 1
    ))
  }, c(0, 0))
  worst <- times[, which.max(times[1, ] / times[2, ])]
  work <- "`svc(kernel = \"rbf\")`, 5,000 x 5, random labels, worst of 5 seeds"
  versus(work, "e1071", worst[[1]], worst[[2]], 2)
}

weighted_bootstrap <- function() {
  d <- plane_frame(1000, 4)
  plain <- svr_trim(y ~ ., d)
  weighted <- svr_trim(y ~ ., d, weights = rlnorm(1000))
  time <- seconds(
    weighted = vcov(weighted, method = "bootstrap"), plain = vcov(plain, method = "bootstrap"),
    times = 1
  )
  versus("Bootstrap of a weighted `svr_trim()`, n = 1,000", "unweighted", time$weighted, time$plain)
}
