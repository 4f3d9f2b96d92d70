# Firms over years. `x` follows the firms' effects, so a fit that ignored them would be biased.
panel_rows <- function(firms = 60, years = 6, seed = 1, share = 1) {
  withr::with_seed(seed, {
    rows <- expand.grid(year = 2000 + seq_len(years), firm = seq_len(firms), KEEP.OUT.ATTRS = FALSE)
    effects <- stats::rnorm(firms, sd = 2)[rows$firm]
    rows$x <- stats::rnorm(nrow(rows)) + effects / 2
    rows$z <- stats::rnorm(nrow(rows))
    rows$w <- stats::runif(nrow(rows), 0.5, 2)
    rows$y <- rows$x - rows$z / 2 + effects + sin(rows$year) + stats::rnorm(nrow(rows))
    rows$g <- factor(rows$firm)
    `row.names<-`(rows[stats::runif(nrow(rows)) <= share, ], NULL)
  })
}

# No firm of the first half is seen in a year of the second.
disconnected_rows <- function() {
  rows <- panel_rows()
  rows$year <- rows$year + 10 * (rows$firm > 30)
  rows
}

# A fit whose factors are dummies: contrasts of its own keep a factor from staying codes.
fit_dummies <- function(fitter, formula, data, ...) {
  data$g <- stats::C(data$g, stats::contr.treatment(levels(data$g)))
  do.call(fitter, list(formula, data, ...))
}
