# How often the 95% intervals cover what they should, with every setting at its default.

# Which of `truth` lie within `limits`. A withheld interval counts as a miss.
covers <- function(limits, truth) (limits[, 1] <= truth & truth <= limits[, 2]) %in% TRUE

plane_covers <- function(rows, ...) {
  covers(confint(svr_trim(y ~ x1 + x2 + x3, rows, ...)), coverage_truth)
}

# The slope, and the mean over the dummies
dummies_cover <- function(sizes) {
  table <- level_table(sizes)
  inside <- covers(confint(svr_trim(y ~ x + g, table$rows))[-1, ], c(1, table$contrasts))
  c(inside[1], mean(inside[-1]))
}

# New clean rows, in each third of the first predictor's range
predictions_cover <- function(noise, kernel = "linear") {
  curved <- kernel != "linear"
  formula <- if (curved) y ~ x1 + x2 else y ~ x1 + x2 + x3
  fit <- svr_trim(formula, coverage_rows(400, noise, curved), kernel = kernel)
  new <- coverage_rows(200, noise, curved, clean = TRUE)
  inside <- covers(predict(fit, new, interval = "prediction")[, -1], new$y)
  c(tapply(inside, ceiling(3 * new$x1), mean))
}

# The true curve at 19 points, so that the bias of smoothing counts against the intervals
curve_covers <- function() {
  wave <- function(x) 4 * sin(2 * pi * x)
  x <- runif(240)
  fit <- svr_trim(y ~ x, with_errors(data.frame(x, y = wave(x) + rnorm(240))), kernel = "rbf")
  points <- data.frame(x = seq(0.05, 0.95, 0.05))
  covers(predict(fit, points, interval = "confidence")[, -1], wave(points$x))
}

coefficient_designs <- alist(
  "400 rows, 10% errors" = plane_covers(coverage_rows(400, "10% outliers")),
  "50 rows, 10% errors" = plane_covers(coverage_rows(50, "10% outliers")),
  "400 rows, t(3) noise" = plane_covers(coverage_rows(400, "t(3)")),
  "400 rows, a fan" = plane_covers(coverage_rows(400, "fan")),
  "400 rows, lognormal weights" = {
    rows <- precision_table(rlnorm(400))
    covers(confint(svr_trim(y ~ . - w, rows, weights = rows$w)), coverage_truth)
  },
  "200 ratings from 1 to 5, in two arms" = covers(
    confint(svr_trim(y ~ arm, ratings_table(200, 3, 0.4, 0.8))), ratings_truth(3, 0.4, 0.8)
  ),
  "Dummies, 80 levels of 2 rows" = dummies_cover(rep(2, 80)),
  "Dummies, 40 levels of 5 rows" = dummies_cover(rep(5, 40)),
  "40 clusters of 12 rows" = plane_covers(clustered_table(), cluster = ~id),
  "A panel of 50 firms and 10 years, clustered" = covers(
    confint(svr_trim(y ~ x + z | firm + year, firm_years(), cluster = ~firm)), c(1, -1)
  ),
  "A series of 200 rows, AR(0.8)" = plane_covers(drifting_table(200), time = ~t),
  "500 rows with a trend, AR(0.8)" = plane_covers(drifting_table(500, TRUE), time = ~t),
  "25 subjects, with times" = plane_covers(visits_table(25), subject = ~id, time = ~x1)
)

prediction_designs <- alist(
  "New rows, a fan" = predictions_cover("fan"),
  "New rows, skewed noise" = predictions_cover("skewed"),
  "New rows, RBF, 10% errors" = predictions_cover("10% outliers", "rbf"),
  "19 points on a sine, RBF" = curve_covers()
)

bench_coverage <- function(samples = 1000) {
  designs <- c(coefficient_designs, prediction_designs)
  counts <- rep(c(samples, samples / 5), lengths(list(coefficient_designs, prediction_designs)))
  do.call(rbind, Map(function(name, design, count, seed) {
    covered <- 100 * mean_over(count, function() eval(design), offset = 1e6 * seed)
    data.frame(
      Design = name, Samples = count, `Coverage, %` = round(mean(covered), 1),
      Lowest = round(min(covered), 1), Highest = round(max(covered), 1),
      Met = all(covered >= 92 & covered <= 97), check.names = FALSE
    )
  }, names(designs), designs, counts, seq_along(designs)))
}
