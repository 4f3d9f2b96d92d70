# The robust rule on ordinary kinds of data, beside lmrob().

# A world has predictors, a formula, and `draw`, which makes a fresh response with no wrong row. A
# column `w` holds weights.
world <- function(data, formula, draw) list(data = data, formula = formula, draw = draw)
line_world <- function(x, draw) world(data.frame(x), y ~ x, draw)

worlds <- list(
  normal = function(n = 400, x = rnorm(n)) line_world(x, function() x + rnorm(n)),
  uniform = function(n = 300, x = rnorm(n)) line_world(x, function() x + runif(n, -2, 2)),
  heavy = function(n = 200, x = rnorm(n)) line_world(x, function() x + rt(n, 5)),
  skewed_small = function(n = 60, x = rnorm(n)) line_world(x, function() x + rexp(n)),
  lognormal = function(n = 1000, x = rnorm(n)) {
    line_world(x, function() exp(1 + 0.4 * x + 0.5 * rnorm(n)))
  },
  counts = function(n = 1000, x = rnorm(n)) line_world(x, function() rpois(n, exp(0.5 + 0.6 * x))),
  rounded = function(n = 500, x = rnorm(n)) line_world(x, function() round(2 * x + 0.4 * rnorm(n))),
  floor = function(n = 500, x = rnorm(n)) line_world(x, function() pmax(0, x + rnorm(n, 0, 0.5))),
  spending = function(n = 1000, x = rnorm(n)) {
    line_world(x, function() (runif(n) < 0.6) * rgamma(n, 2, scale = exp(3 + 0.3 * x)))
  },
  fan_small = function(n = 40, x = runif(n, 1, 10)) {
    line_world(x, function() x * (2 + 0.3 * rnorm(n)))
  },
  calibration = function(x = rep(c(1, 2, 5, 10, 20, 50, 100, 200), 3)) {
    line_world(x, function() x * (1 + 0.04 * rnorm(24)))
  },
  slight_curve = function(n = 500, x = runif(n, 0, 3)) {
    line_world(x, function() x + 0.1 * x^2 + 0.2 * rnorm(n))
  },
  two_spreads = function(n = 2000, a = rnorm(n), b = rnorm(n), c = rnorm(n)) {
    draw <- function() a - b + 3 * c + exp((a + b) / 2) * rnorm(n)
    world(data.frame(a, b, c), y ~ a + b + c, draw)
  },
  batches = function(n = 600, x = rnorm(n), g = factor(sample(6, n, TRUE))) {
    world(data.frame(x, g), y ~ x + g, function() 3 * x + c(1, 4, 0.5, 2, 8, 1)[g] * rnorm(n))
  },
  three_arms = function(g = gl(3, 20)) {
    world(data.frame(g), y ~ g, function() c(1, 1, 5)[g] * rnorm(60))
  },
  precisions = function(n = 100, x = runif(n), w = exp(rnorm(n, 0, 1.6))) {
    world(data.frame(x, w), y ~ x, function() 2 * x + rnorm(n) / sqrt(w))
  },
  many_levels = function(n = 250, x = rnorm(n), g = factor(sample(50, n, TRUE))) {
    level <- rnorm(50, 0, 3)
    world(data.frame(x, g), y ~ x + g, function() level[g] + x + rnorm(n))
  },
  serial = function(n = 300) {
    line_world(seq_len(n), function() 0.02 * seq_len(n) + c(arima.sim(list(ar = 0.9), n)))
  }
)

# These had no part in the choice of the noise model's priors.
further_worlds <- list(
  laplace = function(n = 300, x = rnorm(n)) line_world(x, function() x + rexp(n) - rexp(n)),
  proportions = function(n = 400, x = rnorm(n)) {
    line_world(x, function() rbinom(n, 40, plogis(x / 2 - 1)) / 40)
  },
  overdispersed = function(n = 500, x = rnorm(n)) {
    line_world(x, function() rnbinom(n, 2, mu = exp(1.5 + 0.4 * x)))
  },
  skewed_predictor = function(n = 150, x = rlnorm(n)) {
    line_world(x, function() 2 * x + sqrt(x) * rnorm(n))
  },
  duplicate_wells = function(g = gl(30, 2), level = rnorm(30, 25, 4)) {
    world(data.frame(x = level[g]), y ~ x, function() round(level[g] + rnorm(60, 0, 0.15), 1))
  },
  unequal_groups = function(g = factor(rep(1:4, c(100, 40, 15, 8)))) {
    world(data.frame(g), y ~ g, function() rgamma(163, 4) * c(1, 2, 5, 3)[g])
  }
)

# The rows that svrtrim or `lmrob()` flags
flagged_by <- function(formula, data, peer = FALSE) {
  arguments <- c(list(formula, data), if (!is.null(data[["w"]])) list(weights = data$w))
  if (!peer) return(outliers(suppressWarnings(do.call(svr_trim, arguments)))$row)
  fit <- suppressWarnings(do.call(robustbase::lmrob, c(arguments, cov = ".vcov.w")))
  which(fit$rweights < 0.1 / length(fit$rweights))
}

# Shares of clean samples with a flag, of clean rows flagged, and of errors found
score_world <- function(make, samples, peer, point = 0.995) {
  # A small sample has only one or two errors.
  if (!peer) samples <- ceiling(samples * max(1, 400 / nrow(make()$data)))
  100 * mean_over(samples, function() {
    made <- make()
    clean <- spoilt <- cbind(made$data, y = made$draw())
    bad <- sample(nrow(clean), max(1, round(0.03 * nrow(clean))))
    draws <- matrix(replicate(1000, made$draw()[bad]), length(bad))
    points <- apply(draws, 1, quantile, c(0.5, point), type = 1)
    spoilt$y[bad] <- points[1, ] + 3 * (points[2, ] - points[1, ])
    false <- length(flagged_by(made$formula, clean, peer))
    c(false > 0, false / nrow(clean), mean(bad %in% flagged_by(made$formula, spoilt, peer)))
  })
}

bench_worlds <- function(samples = 60, peer_samples = 6) {
  makers <- c(worlds, further_worlds)
  scores <- list(
    t(vapply(makers, score_world, numeric(3), samples, FALSE)),
    t(vapply(makers, score_world, numeric(3), peer_samples, TRUE))
  )
  line <- function(measure, column, summarise, ..., among = names(makers)) {
    measured(measure, lapply(scores, function(found) summarise(found[among, column])), ...)
  }
  skewed <- c("skewed_small", "lognormal", "counts", "spending", "overdispersed", "unequal_groups")
  short <- vapply(makers[skewed], function(make) score_world(make, samples, FALSE, 0.005)[3], 0)
  rbind(
    line("% of clean samples with a flag, mean", 1, mean, most = 10),
    line("The same, in the worst world", 1, max, most = 35),
    line("% of clean rows flagged, in the worst world", 2, max, most = 0.5),
    line("% of errors found, mean", 3, mean, least = 92),
    line("The same, in the six worlds set aside", 3, mean, 92, among = names(further_worlds)),
    line("The same, in the worst world", 3, min, least = 60),
    measured("The same, on the short side, in the worst of six skewed worlds", min(short), 50)
  )
}
