# The linear engine and both rules, beside least squares, LiblineaR and robustbase.

#' @param shrink Number: divides the sizes, for a trial run.
bench_linear_speed <- function(shrink = 1) {
  list("Linear speed" = rbind(
    on_many_rows(1e6 / shrink),
    on_many_columns(20000 / shrink, 300 / shrink, 2),
    on_many_columns(5000 / shrink, 1000 / shrink, 4),
    on_many_tables(500 / shrink),
    on_diamonds(),
    against_lmrob(1e5 / shrink),
    against_liblinear(1e5 / shrink)
  ))
}

plane_frame <- function(...) with(plane_data(...), data.frame(x, y))

#' @param work String.
#' @param rows,cols Integers.
at_size <- function(work, rows, cols = 20) paste0(work, ", ", figure(rows), " x ", figure(cols))

on_many_rows <- function(rows) {
  p <- plane_data(rows)
  d <- data.frame(p$x, y = p$y)
  design <- cbind(1, p$x)
  fit <- svr_trim(y ~ ., d)
  spelt_out <- formula(terms(y ~ ., data = d))
  time <- seconds(
    svr = svr(p$x, p$y), lm_fit = lm.fit(design, p$y), formula = svr(y ~ ., d),
    thesis = svr_trim(y ~ ., d, rule = "thesis"), robust = svr_trim(y ~ ., d), lm = lm(y ~ ., d),
    feols = fixest::feols(spelt_out, d, nthreads = 2), summary = summary(fit), times = 7
  )
  robust <- at_size("`svr_trim(y ~ ., d)`", rows)
  rbind(
    versus(robust, "`lm()`", time$robust, time$lm, 0.35),
    versus(robust, "`feols()`", time$robust, time$feols, 0.35),
    versus(paste0(robust, ", thesis's rule"), "`svr()`", time$thesis, time$formula, 1.4),
    versus(at_size("`svr(x, y)`", rows), "`lm.fit()`", time$svr, time$lm_fit, 0.4),
    versus(at_size("`summary()`", rows), "that `svr_trim()`", time$summary, time$robust, 1)
  )
}

on_many_columns <- function(rows, cols, target) {
  d <- plane_frame(rows, cols)
  time <- seconds(ours = svr_trim(y ~ ., d), lm = lm(y ~ ., d), times = 3)
  versus(at_size("`svr_trim(y ~ ., d)`", rows, cols), "`lm()`", time$ours, time$lm, target)
}

on_many_tables <- function(count) {
  tables <- split(plane_frame(30 * count, 2), rep(seq_len(count), each = 30))
  time <- seconds(
    ours = suppressWarnings(for (d in tables) svr_trim(y ~ ., d)),
    lm = for (d in tables) lm(y ~ ., d)
  )
  versus(at_size(paste(count, "calls of `svr_trim()`"), 30, 2), "`lm()`", time$ours, time$lm, 4)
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
