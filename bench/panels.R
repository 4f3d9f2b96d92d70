# Factors with many levels, and absorbed effects, against lm() and fixest.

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
  data.frame(y, x, z, a, b, moved)
}

bench_panels <- function(rows = 1e6) {
  fixest::setFixest_nthreads(2)
  fixest::setFixest_notes(FALSE)
  within_500 <- function(bytes) versus("Its peak memory", "", bytes / 1e6, 500, 1, unit = "MB")

  # First, or the fit would reuse memory that a larger one has freed.
  ratings <- lme4::InstEval
  ratings_memory <- peak_bytes(svr_trim(y ~ service | s + d, ratings))
  d <- panel_data(rows, rows / 20)
  memory <- peak_bytes(fit <- svr_trim(y ~ x + z | a + b, d))
  removed <- seq_len(rows) %in% outliers(fit)$row
  found <- c(mean(removed[d$moved]), mean(!d$moved[removed]))
  large <- seconds(
    ours = svr_trim(y ~ x + z | a + b, d), summary = summary(fit, cluster = ~a), times = c(3, 1)
  )
  rated <- seconds(
    ours = svr_trim(y ~ service | s + d, ratings),
    theirs = fixest::feols(y ~ service | s + d, ratings), times = 3
  )
  d <- panel_data(1e4, 1000)
  d$g <- factor(d$a)
  small <- seconds(ours = svr_trim(y ~ x + g, d), theirs = lm(y ~ x + g, d), times = 3)
  d <- panel_data(10 * rows, rows / 2)
  largest <- seconds(ours = svr_trim(y ~ x + z | a + b, d), times = 1)

  dummies <- "`svr_trim(y ~ x + g)`, 1e4 rows, 1,000 levels"
  work <- "`svr_trim(y ~ x + z \\| a + b)`, 1e6 rows, 50,000 and 20 levels"
  list(
    `Many levels` = rbind(
      versus(dummies, "`lm()`", small$ours, small$theirs, 0.1),
      versus(paste("Peak memory of", work), "", memory / 1e6, 500, 1, unit = "MB"),
      versus("Its `summary(cluster = ~a)`", "that fit", large$summary, large$ours),
      versus("The same, 1e7 rows, 500,000 and 20 levels", "1e6 rows", largest$ours, large$ours, 12),
      versus("`InstEval`, student and lecturer effects", "`feols()`", rated$ours, rated$theirs, 30),
      within_500(ratings_memory)
    ),
    `Moved rows among 1e6` = data.frame(
      `Found, %` = percent(found[1]), `Good rows among those removed, %` = percent(found[2]),
      Target = "at least 97 found", Met = found[1] >= 0.97, check.names = FALSE
    )
  )
}

# Firms over years. Within a firm the noise and the first predictor are autocorrelated.
# `kind`: `"balanced"`, `"unbalanced"`, `"uneven spread"` or `"2% outliers"`.
firm_years <- function(firms, years, kind) {
  rows <- expand.grid(year = seq_len(years), firm = seq_len(firms))
  drifting <- function() {
    values <- matrix(rnorm(years * firms), years)
    for (t in seq_len(years)[-1]) values[t, ] <- 0.6 * values[t - 1, ] + 0.8 * values[t, ]
    c(values)
  }
  effects <- rnorm(firms)[rows$firm] + rnorm(years)[rows$year]
  rows$x <- drifting() + effects / 2
  rows$z <- rnorm(nrow(rows))
  spread <- if (kind == "uneven spread") exp(rows$z / 3) else 1
  rows$y <- rows$x - rows$z + effects + spread * drifting()
  if (kind == "2% outliers") rows$y <- rows$y + 10 * (runif(nrow(rows)) < 0.02)
  if (kind == "unbalanced") rows[runif(nrow(rows)) < 0.6, ] else rows
}

bench_panel_coverage <- function(samples = 500) {
  cases <- data.frame(
    Firms = c(50, 50, 50, 100, 200, 100, 50), Years = c(10, 10, 10, 6, 2, 4, 10),
    Panel = c(
      "balanced", "2% outliers", "uneven spread", "unbalanced", "balanced", "balanced", "balanced"
    ),
    Loss = c(rep("epsilon", 5), "huber", "gaussian")
  )
  covered <- vapply(seq_len(nrow(cases)), function(k) {
    mean(coverage_mean(samples, k, function() {
      rows <- firm_years(cases$Firms[k], cases$Years[k], cases$Panel[k])
      fit <- svr_trim(y ~ x + z | firm + year, rows, loss = cases$Loss[k], cluster = ~firm)
      limits <- confint(fit)
      (limits[, 1] <= c(1, -1) & c(1, -1) <= limits[, 2]) %in% TRUE
    }))
  }, 0)
  list(`Clustered 95% intervals with absorbed effects` = cbind(
    cases, `Coverage, %` = round(covered, 1), Target = "92 to 97",
    Met = covered >= 92 & covered <= 97
  ))
}
