# How often the 95% intervals cover in a series and with subjects. coverage.R has the method.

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

bench_dependent_coverage <- function(samples = 2000) {
  case <- function(name, seed, table, ...) {
    design_coverage(name, samples, seed, coverage_truth, function() {
      confint(svr_trim(y ~ x1 + x2 + x3, table(), ...))
    })
  }
  list(`Coverage with dependent rows and 3% errors` = rbind(
    case("A series of 200 rows, AR(0.8)", 161, function() drifting_table(200), time = ~t),
    case("A series of 1,000 rows, AR(0.8)", 162, function() drifting_table(1000), time = ~t),
    case("500 rows with a trend, AR(0.8)", 163, function() drifting_table(500, TRUE), time = ~t),
    case("50 subjects", 164, function() visits_table(50), subject = ~id),
    case("25 subjects, with times", 165, function() visits_table(25), subject = ~id, time = ~x1)
  ))
}
