# How often the 95% intervals cover what they should, with every setting at its default.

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

# The mean of what `trial()` returns. Each sample has its own seed, so the cores do not matter.
coverage_mean <- function(samples, seed, trial) {
  results <- parallel::mclapply(seq_len(samples), function(sample) {
    set.seed(1e6 * seed + sample)
    suppressWarnings(trial(), classes = "svrtrim_warning")
  }, mc.cores = if (.Platform$OS.type == "windows") 1 else getOption("mc.cores", 2))
  100 * rowMeans(vapply(results, as.numeric, numeric(length(results[[1]]))))
}

coverage_of_coefficients <- function(samples, n, noise, loss, seed) {
  covered <- coverage_mean(samples, seed, function() {
    limits <- confint(svr_trim(y ~ x1 + x2 + x3, coverage_rows(n, noise), loss = loss))
    # A withheld interval counts as a miss.
    (limits[, 1] <= coverage_truth & coverage_truth <= limits[, 2]) %in% TRUE
  })
  data.frame(
    Rows = n, Noise = noise, Loss = loss,
    `Coverage, %` = round(mean(covered), 1),
    `Lowest coefficient, %` = round(min(covered), 1),
    `Highest coefficient, %` = round(max(covered), 1),
    Target = if (n >= 400) "each 93 to 97" else "each at least 92",
    Met = if (n >= 400) all(covered >= 93 & covered <= 97) else all(covered >= 92),
    check.names = FALSE
  )
}

coverage_of_predictions <- function(samples, kernel, noise, seed, n = 400) {
  curved <- kernel != "linear"
  formula <- if (curved) y ~ x1 + x2 else y ~ x1 + x2 + x3
  covered <- coverage_mean(samples, seed, function() {
    fit <- svr_trim(formula, coverage_rows(n, noise, curved), kernel = kernel)
    new <- coverage_rows(200, noise, curved, clean = TRUE)
    limits <- predict(fit, new, interval = "prediction")
    inside <- limits[, "lwr"] <= new$y & new$y <= limits[, "upr"]
    c(mean(inside), mean(inside[new$x1 < 1 / 3]), mean(inside[new$x1 > 2 / 3]))
  })
  data.frame(
    Kernel = kernel, Rows = n, Noise = noise,
    `Coverage, %` = round(covered[1], 1),
    `Low third of x1, %` = round(covered[2], 1),
    `High third of x1, %` = round(covered[3], 1),
    Target = "93 to 97", Met = covered[1] >= 93 && covered[1] <= 97,
    check.names = FALSE
  )
}

coverage_table <- function(cases, measure, samples) {
  cases$seed <- seq_len(nrow(cases))
  do.call(rbind, do.call(Map, c(list(measure, samples), cases)))
}

bench_coverage <- function(samples = 1000) {
  cases <- function(...) expand.grid(..., stringsAsFactors = FALSE)
  noises <- c("clean", "10% outliers", "t(3)", "fan")
  coefficients <- cases(noise = noises, n = c(400, 50), loss = "epsilon")
  predictions <- cases(noise = c(noises, "skewed"), kernel = "linear")
  list(
    # One coefficient's coverage has a standard error of 0.7 points in 1,000 samples, which is too
    # coarse to judge each of 32 against these targets.
    `Coverage of 95% coefficient intervals` =
      coverage_table(coefficients, coverage_of_coefficients, 2 * samples),
    `Coverage of 95% prediction intervals on new clean rows` =
      coverage_table(predictions, coverage_of_predictions, samples)
  )
}

bench_curve_coverage <- function(samples = 1000) {
  cases <- data.frame(noise = "10% outliers", kernel = "rbf")
  list(`The same for an RBF fit` = coverage_table(cases, coverage_of_predictions, samples))
}

# Coverage beyond independent rows of one weight, and that of the resampled intervals.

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

calibration_table <- function() {
  x <- rep(c(1, 2, 5, 10, 50, 100, 500, 1000), each = 6)
  data.frame(x, y = x * (1 + rnorm(48, 0, 0.04)), w = 1 / x^2)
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

# Moves 3% of the responses by 6 to 15 standard deviations.
with_errors <- function(rows, spread = 1) {
  bad <- sample(nrow(rows), round(0.03 * nrow(rows)))
  rows$y[bad] <- rows$y[bad] + runif(length(bad), 6, 15) * rep_len(spread, nrow(rows))[bad]
  rows
}

fit_clustered <- function() svr_trim(y ~ x1 + x2 + x3, clustered_table(), cluster = ~id)

fit_precise <- function(rows) svr_trim(y ~ . - w, rows, weights = rows$w, weight_type = "precision")

# One row of a table: how often `limits()`, on a new sample each time, holds each of `truth`.
design_coverage <- function(name, samples, seed, truth, limits, target = TRUE) {
  covered <- coverage_mean(samples, seed, function() {
    found <- limits()
    (found[, 1] <= truth & truth <= found[, 2]) %in% TRUE
  })
  data.frame(
    Design = name, Samples = samples, `Coverage, %` = round(mean(covered), 1),
    `Lowest, %` = round(min(covered), 1), `Highest, %` = round(max(covered), 1),
    Target = if (target) "each 92 to 97" else "",
    Met = if (target) all(covered >= 92 & covered <= 97) else NA, check.names = FALSE
  )
}

# In 1,000 samples a coverage has a standard error of 0.7 points, which is coarse beside a target
# that ends 2 points above 95.
bench_cluster_coverage <- function(samples = 2000) {
  case <- function(name, samples, clustered) {
    limits <- function() confint(fit_clustered(), cluster = if (!clustered) FALSE)
    design_coverage(name, samples, 101, coverage_truth, limits, target = clustered)
  }
  list(`Coverage with 40 clusters of 12 rows and 3% errors` = rbind(
    case("Clustered", samples, TRUE), case("Rows taken as independent", samples %/% 10, FALSE)
  ))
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

bench_dummy_coverage <- function(samples = 1000) {
  designs <- list(
    `80 levels of 2 rows` = rep(2, 80), `40 levels of 3 rows` = rep(3, 40),
    `40 levels of 4 rows` = rep(4, 40), `40 levels of 5 rows` = rep(5, 40),
    `25 levels of 1 row and 20 of 4` = rep(c(1, 4), c(25, 20))
  )
  covered <- t(mapply(function(sizes, seed) {
    coverage_mean(samples, seed, function() {
      table <- level_table(sizes)
      limits <- confint(svr_trim(y ~ x + g, table$rows))[-1, ]
      truth <- c(1, table$contrasts)
      inside <- (limits[, 1] <= truth & truth <= limits[, 2]) %in% TRUE
      c(inside[1], mean(inside[-1]))
    })
  }, designs, 150 + seq_along(designs)))
  list(`Coverage with dummies and 3% errors` = data.frame(
    Design = names(designs), Samples = samples, `The slope, %` = round(covered[, 1], 1),
    `The dummies, %` = round(covered[, 2], 1), Target = "each 92 to 97",
    Met = apply(covered >= 92 & covered <= 97, 1, all), check.names = FALSE, row.names = NULL
  ))
}

bench_precision_coverage <- function(samples = 2000) {
  case <- function(name, seed, truth, table) {
    design_coverage(name, samples, seed, truth, function() confint(fit_precise(table())))
  }
  list(`Coverage with precision weights` = rbind(
    case("400 rows, lognormal weights, 3% errors", 111, coverage_truth, function() {
      precision_table(rlnorm(400))
    }),
    case("200 means of 2 or 200 readings, 3% errors", 112, coverage_truth, function() {
      precision_table(rep(c(2, 200), c(50, 150)))
    }),
    case("48 standards from 1 to 1,000, weights 1 / x^2", 113, c(0, 1), calibration_table)
  ))
}

bench_rating_coverage <- function(samples = 1000) {
  case <- function(name, seed, n, ...) {
    table <- function() ratings_table(n, ...)
    limits <- function() confint(svr_trim(y ~ arm, table()))
    design_coverage(name, samples, seed, ratings_truth(...), limits)
  }
  list(`Coverage of the mean rating, from 1 to 5, and of its difference between two arms` = rbind(
    case("200 rows, near 3", 121, 200, 3, 0.4, 0.8),
    case("60 rows, near 3", 122, 60, 3, 0.4, 1),
    case("1,000 rows, crowded at 5", 123, 1000, 4.2, 0.3, 1.2)
  ))
}

bench_bootstrap_coverage <- function(samples = 75, resamples = 79) {
  case <- function(name, seed, fit) {
    limits <- function() confint(fit(), method = "bootstrap", resamples = resamples)
    design_coverage(name, samples, seed, coverage_truth, limits, target = FALSE)[1:5]
  }
  list(`Coverage of the bootstrap's intervals` = rbind(
    case("100 rows, 10% outliers", 131, function() {
      svr_trim(y ~ x1 + x2 + x3, coverage_rows(100, "10% outliers"))
    }),
    case("25 clusters of 6 rows, 3% errors", 132, function() {
      svr_trim(y ~ x1 + x2 + x3, clustered_table(25, 6), cluster = ~id)
    })
  ))
}

bench_kernel_coverage <- function(samples = 200) {
  points <- data.frame(x = seq(0.05, 0.95, 0.05))
  wave <- function(x) 4 * sin(2 * pi * x)
  case <- function(name, seed, size) {
    design_coverage(name, samples, seed, wave(points$x), target = FALSE, function() {
      id <- rep(seq_len(240 / size), each = size)
      noise <- (rnorm(max(id))[id] + rnorm(240)) / sqrt(2)
      rows <- data.frame(id, x = runif(240))
      rows <- with_errors(cbind(rows, y = wave(rows$x) + noise))
      fit <- svr_trim(y ~ x, rows, kernel = "rbf", cluster = if (size > 1) ~id)
      predict(fit, points, interval = "confidence")[, -1]
    })[1:5]
  }
  list(`Coverage of an RBF fit's confidence intervals, at 19 points on a sine` = rbind(
    case("240 rows, 3% errors", 141, 1), case("40 clusters of 6 rows, 3% errors", 142, 6)
  ))
}
