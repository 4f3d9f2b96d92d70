# The linear engine and both rules, beside least squares, LiblineaR and robustbase.

bench_linear_speed <- function() {
  p <- plane_data(1e6)
  d <- data.frame(p$x, y = p$y)
  design <- cbind(1, p$x)
  fit <- svr_trim(y ~ ., d)
  big <- seconds(
    svr = svr(p$x, p$y), lm_fit = lm.fit(design, p$y), formula = svr(y ~ ., d),
    thesis = svr_trim(y ~ ., d, rule = "thesis"), robust = svr_trim(y ~ ., d), lm = lm(y ~ ., d),
    summary = summary(fit), times = 11
  )
  gems <- log(price) ~ log(carat) + cut + color + clarity
  diamonds <- ggplot2::diamonds
  real <- seconds(svr = svr(gems, diamonds), lm = lm(gems, diamonds), times = 21)
  thesis <- "`svr_trim(y ~ ., d, rule = \"thesis\")`, 1e6 x 20"
  list("Linear speed" = rbind(
    versus("`svr(x, y)`, 1e6 x 20", "`lm.fit()`", big$svr, big$lm_fit, 0.4),
    versus(thesis, "`lm()`", big$thesis, big$lm, 0.5),
    versus(thesis, "`svr()`", big$thesis, big$formula, 1.4),
    versus("`svr_trim(y ~ ., d)`, 1e6 x 20", "`lm()`", big$robust, big$lm, 0.6),
    versus("`summary()`, 1e6 x 20", "that `svr_trim()`", big$summary, big$robust, 1),
    versus("`svr()` on diamonds", "`lm()`", real$svr, real$lm, 2),
    against_lmrob(),
    against_liblinear()
  ))
}

against_lmrob <- function() {
  as_frame <- function(plane) data.frame(plane$x, y = plane$y)
  large <- as_frame(plane_data(1e5))
  small <- as_frame(plane_data(400, 4))
  time <- seconds(
    large = svr_trim(y ~ ., large), large_peer = robustbase::lmrob(y ~ ., large),
    small = svr_trim(y ~ ., small), small_peer = robustbase::lmrob(y ~ ., small),
    times = c(5, 3, 21, 21)
  )
  rbind(
    versus("`svr_trim(y ~ ., d)`, 1e5 x 20", "`lmrob()`", time$large, time$large_peer, faster = 25),
    versus("`svr_trim(y ~ ., d)`, 400 x 4", "`lmrob()`", time$small, time$small_peer, 1)
  )
}

against_liblinear <- function() {
  p <- plane_data(1e5)
  objective <- function(b) {
    sum(b[-1]^2) / 2 + sum(pmax(abs(p$y - cbind(1, p$x) %*% b) - 0.5, 0))
  }
  time <- seconds(
    ours = fit <- svr(p$x, p$y, cost = 1, epsilon = 0.5, scale = FALSE),
    peer = peer <- LiblineaR::LiblineaR(p$x, p$y, type = 13, cost = 1, svr_eps = 0.5),
    times = c(9, 3)
  )
  values <- c(objective(coef(fit)), objective(peer$W[c(21, 1:20)]))
  work <- "`svr(x, y)`, 1e5 x 20, cost 1, epsilon 0.5"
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
