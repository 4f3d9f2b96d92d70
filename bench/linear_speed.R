# The linear engine and both rules, beside least squares, LiblineaR and robustbase.

bench_linear_speed <- function(shrink = 1) {
  by_kind <- lapply(c(normal = FALSE, skewed = TRUE), function(skewed) {
    rbind(
      on_many_tables(500 / shrink, skewed),
      against_lm(1e3, 10, 5, skewed), against_lm(1e4 / shrink, 10, 3, skewed),
      against_lm(1e5 / shrink, 10, 1, skewed),
      against_lm(20000 / shrink, 300 / shrink, 1.5, skewed),
      on_many_rows(1e6 / shrink, skewed), on_panel(1e6 / shrink, skewed),
      on_wrong_values(1e5 / shrink, skewed)
    )
  })
  list(
    "Normal, independent predictors" = by_kind$normal,
    "Skewed, correlated predictors" = by_kind$skewed,
    "Other peers" = rbind(
      on_diamonds(), against_lmrob(1e5 / shrink), against_liblinear(1e5 / shrink)
    )
  )
}

# The table of `plane_data()`, as a data frame
# `skewed`: whether the predictors are lognormal, and their logs correlated by 0.5.
plane_frame <- function(rows, cols = 20, skewed = FALSE) {
  p <- plane_data(rows, cols)
  if (!skewed) return(data.frame(p$x, y = p$y))
  x <- exp((p$x + rnorm(rows)) / sqrt(2))
  moved <- runif(rows) < 0.05
  data.frame(x, y = drop(x %*% rnorm(cols)) + rnorm(rows) + moved * runif(rows, 25, 40))
}

at_size <- function(work, rows, cols = 20) paste0(work, ", ", figure(rows), " x ", figure(cols))

against_lm <- function(rows, cols, target, skewed) {
  d <- plane_frame(rows, cols, skewed)
  # One small fit is too quick to time alone.
  calls <- ceiling(2e5 / (rows * cols))
  time <- seconds(
    ours = for (k in seq_len(calls)) svr_trim(y ~ ., d),
    lm = for (k in seq_len(calls)) lm(y ~ ., d), times = if (cols > 100) 3 else 7
  )
  work <- at_size("`svr_trim(y ~ ., d)`", rows, cols)
  versus(work, "`lm()`", time$ours / calls, time$lm / calls, target)
}

on_many_tables <- function(count, skewed) {
  tables <- split(plane_frame(30 * count, 2, skewed), rep(seq_len(count), each = 30))
  time <- seconds(
    ours = suppressWarnings(for (d in tables) svr_trim(y ~ ., d)),
    lm = for (d in tables) lm(y ~ ., d)
  )
  versus(at_size(paste(count, "calls of `svr_trim()`"), 30, 2), "`lm()`", time$ours, time$lm, 3)
}

on_many_rows <- function(rows, skewed) {
  d <- plane_frame(rows, 20, skewed)
  fit <- svr_trim(y ~ ., d)
  spelt_out <- formula(terms(y ~ ., data = d))
  time <- seconds(
    plain = svr(y ~ ., d), thesis = svr_trim(y ~ ., d, rule = "thesis"),
    robust = svr_trim(y ~ ., d), lm = lm(y ~ ., d),
    feols = fixest::feols(spelt_out, d, nthreads = 2), summary = summary(fit)
  )
  robust <- at_size("`svr_trim(y ~ ., d)`", rows)
  rbind(
    versus(robust, "`lm()`", time$robust, time$lm),
    versus(robust, "`feols()`", time$robust, time$feols, 0.3),
    versus("Its `summary()`", "that fit", time$summary, time$robust, 1),
    versus("The same with the thesis's rule", "`svr()`", time$thesis, time$plain, 1.4)
  )
}

on_panel <- function(rows, skewed) {
  d <- panel_data(rows, rows / 20)
  if (skewed) {
    rest <- d$y - d$x + d$z
    d[c("x", "z")] <- exp(cbind(d$x, (d$x + d$z) / sqrt(2)))
    d$y <- rest + d$x - d$z
  }
  time <- seconds(
    ours = svr_trim(y ~ x + z | a + b, d),
    feols = fixest::feols(y ~ x + z | a + b, d, nthreads = 2, notes = FALSE), times = 3
  )
  work <- paste("A panel of", figure(rows), "rows and", figure(rows / 20), "levels")
  versus(work, "`feols()`", time$ours, time$feols, 5)
}

on_wrong_values <- function(rows, skewed) {
  d <- plane_frame(rows, 10, skewed)
  fit <- svr_trim(y ~ ., d)
  time <- seconds(values = wrong_values(fit), fit = svr_trim(y ~ ., d), times = c(1, 5))
  versus(at_size("`wrong_values()`", rows, 10), "its fit", time$values, time$fit, 10)
}

on_diamonds <- function() {
  gems <- log(price) ~ log(carat) + cut + color + clarity
  diamonds <- ggplot2::diamonds
  time <- seconds(svr = svr(gems, diamonds), lm = lm(gems, diamonds), times = 11)
  versus("`svr()` on diamonds", "`lm()`", time$svr, time$lm, 2)
}

against_lmrob <- function(rows) {
  large <- plane_frame(rows)
  small <- plane_frame(400, 4)
  time <- seconds(
    large = svr_trim(y ~ ., large), large_peer = robustbase::lmrob(y ~ ., large),
    small = svr_trim(y ~ ., small), small_peer = robustbase::lmrob(y ~ ., small),
    times = c(5, 1, 11, 11)
  )
  work <- "`svr_trim(y ~ ., d)`"
  rbind(
    versus(at_size(work, rows), "`lmrob()`", time$large, time$large_peer, faster = 25),
    versus(at_size(work, 400, 4), "`lmrob()`", time$small, time$small_peer, 1)
  )
}

against_liblinear <- function(rows) {
  p <- plane_data(rows)
  objective <- function(b) {
    sum(b[-1]^2) / 2 + sum(pmax(abs(p$y - cbind(1, p$x) %*% b) - 0.5, 0))
  }
  time <- seconds(
    ours = fit <- svr(p$x, p$y, cost = 1, epsilon = 0.5, scale = FALSE),
    peer = peer <- LiblineaR::LiblineaR(p$x, p$y, type = 13, cost = 1, svr_eps = 0.5),
    times = c(9, 1)
  )
  values <- c(objective(coef(fit)), objective(peer$W[c(21, 1:20)]))
  work <- at_size("`svr(x, y)` at cost 1 and epsilon 0.5", rows)
  rbind(
    versus(work, "LiblineaR type 13", time$ours, time$peer, faster = 200),
    versus("Its objective", "LiblineaR's", values[1], values[2], 1, unit = "")
  )
}

bench_scaling <- function() {
  small <- plane_data(1e6)
  large <- plane_data(1e7)
  input_gb <- as.numeric(object.size(large)) / 1e9
  fitters <- list("`svr(x, y)`" = svr, "`svr_trim(x, y)`" = svr_trim)
  rows <- Map(function(name, fitter) {
    peak_gb <- peak_bytes(fitter(large$x, large$y)) / 1e9
    time <- seconds(small = fitter(small$x, small$y), large = fitter(large$x, large$y))
    plain <- identical(fitter, svr)
    rbind(
      versus(paste0(name, ", 1e7 x 20"), "1e6 x 20", time$large, time$small, 12),
      versus("Its peak memory", "the input", peak_gb, input_gb, if (plain) 0.6, unit = "GB")
    )
  }, names(fitters), fitters)
  list("Ten million rows" = do.call(rbind, rows))
}
