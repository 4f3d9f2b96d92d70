# The designs on which bench/coverage.R measures intervals.

coverage_truth <- c(1, 2, -1, 0.5)

coverage_noises <- list(
  clean = function(position) rnorm(length(position)),
  `10% outliers` = function(position) rnorm(length(position)),
  `t(3)` = function(position) rt(length(position), 3),
  # The standard deviation grows fivefold along the first predictor.
  fan = function(position) (0.4 + 1.6 * position) * rnorm(length(position)),
  skewed = function(position) rexp(length(position)) - 1
)

coverage_rows <- function(n, noise, curved = FALSE, clean = FALSE) {
  rows <- data.frame(x1 = runif(n), x2 = rnorm(n), x3 = rnorm(n))
  signal <- if (curved) {
    4 * sin(2 * pi * rows$x1) + rows$x2
  } else {
    drop(cbind(1, as.matrix(rows)) %*% coverage_truth)
  }
  rows$y <- signal + coverage_noises[[noise]](rows$x1)
  if (noise == "10% outliers" && !clean) {
    bad <- seq_len(n / 10)
    rows$y[bad] <- rows$y[bad] + runif(length(bad), 6, 15)
  }
  rows
}

# Moves 3% of the responses by 6 to 15 standard deviations.
with_errors <- function(rows, spread = 1) {
  bad <- sample(nrow(rows), round(0.03 * nrow(rows)))
  rows$y[bad] <- rows$y[bad] + runif(length(bad), 6, 15) * rep_len(spread, nrow(rows))[bad]
  rows
}

clustered_table <- function(clusters = 40, size = 12) {
  id <- rep(seq_len(clusters), each = size)
  n <- length(id)
  # One predictor is the same throughout a cluster, one partly so and one not at all.
  rows <- data.frame(
    id, x1 = rnorm(clusters)[id], x2 = (rnorm(clusters)[id] + rnorm(n)) / sqrt(2), x3 = rnorm(n)
  )
  noise <- (rnorm(clusters)[id] + rnorm(n)) / sqrt(2)
  rows$y <- drop(cbind(1, as.matrix(rows[-1])) %*% coverage_truth) + noise
  with_errors(rows)
}

precision_table <- function(weights) {
  rows <- coverage_rows(length(weights), "clean")
  signal <- drop(cbind(1, as.matrix(rows[1:3])) %*% coverage_truth)
  rows$y <- signal + (rows$y - signal) / sqrt(weights)
  with_errors(cbind(rows, w = weights), 1 / sqrt(weights))
}

ratings_table <- function(n, centre, effect, spread) {
  arm <- rep(0:1, n / 2)
  data.frame(arm, y = pmin(pmax(round(rnorm(n, centre + effect * arm, spread)), 1), 5))
}

# The first arm's mean rating, and the difference between the arms'.
ratings_truth <- function(centre, effect, spread) {
  means <- sapply(centre + c(0, effect), function(at) 1 + sum(pnorm(at - 1:4 - 0.5, 0, spread)))
  c(means[1], diff(means))
}

# Levels of a few rows, with a predictor that follows their effects. `sizes`: each level's rows.
level_table <- function(sizes) {
  g <- factor(rep(seq_along(sizes), sizes))
  effects <- rnorm(length(sizes), sd = 3)
  x <- rnorm(length(g)) + effects[g] / 6
  rows <- data.frame(g, x, y = x + effects[g] + rnorm(length(g)))
  # An error in a row that is alone in its level cannot be told from that level's effect.
  rows <- with_errors(rows, spread = sizes[g] > 1)
  list(rows = rows, contrasts = effects[-1] - effects[1])
}

# A stationary series of variance 1, with an autocorrelation of 0.8 between neighbours.
autoregression <- function(n) {
  as.numeric(stats::filter(rnorm(n, sd = 0.6), 0.8, "recursive", init = rnorm(1)))
}

# One predictor drifts as the noise does, one does not, and one may be a trend.
drifting_table <- function(n, trend = FALSE) {
  rows <- data.frame(t = seq_len(n), x1 = autoregression(n), x2 = rnorm(n))
  rows$x3 <- if (trend) rows$t / n else sin(rows$t / 4)
  rows$y <- drop(cbind(1, as.matrix(rows[-1])) %*% coverage_truth) + autoregression(n)
  with_errors(rows)
}

# Each subject has its own level and course, 2 to 10 visits, and noise that drifts between them.
visits_table <- function(subjects) {
  visits <- sample(2:10, subjects, replace = TRUE)
  id <- rep(seq_len(subjects), visits)
  rows <- data.frame(id, x1 = sequence(visits), x2 = rnorm(subjects)[id], x3 = rnorm(length(id)))
  noise <- rnorm(subjects)[id] + rnorm(subjects, sd = 0.2)[id] * rows$x1 +
    unlist(lapply(visits, autoregression))
  rows$y <- drop(cbind(1, as.matrix(rows[-1])) %*% coverage_truth) + noise
  with_errors(rows)
}

# Firms over years, with 2% errors. Within a firm the noise and `x` are autocorrelated.
firm_years <- function(firms = 50, years = 10) {
  rows <- expand.grid(year = seq_len(years), firm = seq_len(firms))
  drifting <- function() c(replicate(firms, autoregression(years)))
  effects <- rnorm(firms)[rows$firm] + rnorm(years)[rows$year]
  rows$x <- drifting() + effects / 2
  rows$z <- rnorm(nrow(rows))
  rows$y <- rows$x - rows$z + effects + drifting() + 10 * (runif(nrow(rows)) < 0.02)
  rows
}
