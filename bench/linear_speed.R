# The linear engine and both rules, beside least squares and fixest.

bench_linear_speed <- function(shrink = 1) {
  kinds <- lapply(c(normal = FALSE, skewed = TRUE), function(skewed) {
    rbind(
      on_many_tables(500 / shrink, skewed),
      against_lm(1e3, 10, 5, skewed), against_lm(1e4 / shrink, 10, 3, skewed),
      against_lm(1e5 / shrink, 10, 1, skewed),
      against_lm(20000 / shrink, 300 / shrink, 1.5, skewed),
      on_many_rows(1e6 / shrink, skewed), on_panel(1e6 / shrink, skewed),
      on_wrong_values(1e5 / shrink, skewed)
    )
  })
  data.frame(
    kinds$normal[c("Work", "Against", "svrtrim", "Other", "Ratio")],
    `Ratio, skewed` = kinds$skewed$Ratio, Target = kinds$normal$Target,
    Met = kinds$normal$Met & kinds$skewed$Met, check.names = FALSE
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
    versus(robust, "`lm()`", time$robust, time$lm, 0.35),
    versus(robust, "`feols()`", time$robust, time$feols, 0.3),
    versus("Its `summary()`", "that fit", time$summary, time$robust, 1),
    versus("The same with the thesis's rule", "`svr()`", time$thesis, time$plain, 1.4)
  )
}

# Two crossed factors with normal effects, and 2% of the responses moved by 10 standard deviations
# `rows`, `levels`: the rows, and the levels of `a`. `b` has 20.
panel_data <- function(rows, levels) {
  set.seed(1)
  a <- sample.int(levels, rows, replace = TRUE)
  b <- sample.int(20, rows, replace = TRUE)
  effects <- rnorm(levels)[a] + rnorm(20)[b]
  x <- rnorm(rows) + effects / 2
  z <- rnorm(rows)
  moved <- runif(rows) < 0.02
  y <- x - z + effects + rnorm(rows) + 10 * moved * sample(c(-1, 1), rows, replace = TRUE)
  data.frame(y, x, z, a, b)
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
