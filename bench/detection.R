# What the linear rules flag, beside robustbase and Bonferroni.

# The peers are slow, so they see only the first few of the samples that svrtrim sees.
peer_samples <- 30

# Each peer's flags, as the columns of a logical matrix
peer_flags <- function(x, y) {
  n <- length(y)
  cbind(
    lmrob = suppressWarnings(robustbase::lmrob(y ~ x))$rweights < 0.1 / n,
    ltsReg = robustbase::ltsReg(x, y, mcd = FALSE)$lts.wt == 0,
    Bonferroni = 2 * pt(-abs(rstudent(lm(y ~ x))), n - ncol(x) - 2) < 0.05 / n
  )
}

# Mean counts over samples with four standard normal predictors
# `share`, `shift`: how many rows move, and how far.
# `leverage`: whether the moved rows have x1 near 8.
# `fan`: whether there is one predictor instead, along which the noise grows.
detect <- function(samples, n = 400, share = 0, shift = 0, leverage = FALSE, fan = FALSE,
                   crowds = "glaring") {
  truth <- if (fan) c(1, 2) else c(1, 1, -2, 0.5, 3)
  bad <- seq_len(n) <= share * n
  draw <- function() {
    x <- if (fan) matrix(runif(n, 0, 10)) else matrix(rnorm(4 * n), n)
    if (leverage) x[bad, 1] <- rnorm(sum(bad), 8, 0.5)
    errors <- (rnorm(n) + shift * bad) * if (fan) 0.2 + x[, 1] / 2 else 1
    list(x = x, y = drop(cbind(1, x) %*% truth) + errors)
  }
  tally <- function(flags) {
    rbind(hits = colSums(flags & bad), false = colSums(flags & !bad), any = colSums(flags) > 0)
  }
  ours <- mean_over(samples, function() {
    d <- draw()
    fit <- svr_trim(d$x, d$y, rule = rule_robust(crowds = crowds))
    c(tally(cbind(seq_len(n) %in% fit$removed)), sum(bad[outliers(fit, suspects = TRUE)$row]))
  })
  peers <- mean_over(peer_samples, function() tally(do.call(peer_flags, draw())))
  means <- cbind(svrtrim = ours[1:3], peers)
  list(
    found = means["hits", ] / sum(bad), any = means["any", ],
    false = means["false", ] / (means["false", ] + means["hits", ]),
    listed = c(svrtrim = ours[4], peers["hits", ]) / sum(bad)
  )
}

detection_row <- function(data, measure, shares, least = NULL, most = NULL) {
  judged <- measured(measure, 100 * shares[1], least, most)
  data.frame(
    Data = data, `%` = measure, t(setNames(percent(shares), names(shares))),
    judged[c("Target", "Met")], check.names = FALSE
  )
}

bench_detection <- function(samples = 200) {
  clean <- Map(function(times, n) {
    name <- paste("Clean,", figure(n), "rows")
    detection_row(name, "samples with a flag", detect(times * samples, n)$any, most = 7)
  }, c(5, 5, 1), c(30, 400, 5000))
  found <- function(name, least, ...) {
    detection_row(name, "found", detect(samples, ...)$found, least)
  }
  tenth <- detect(samples, 400, 0.1, 6)
  crowds <- lapply(c(0.25, 0.4), function(share) {
    listed <- detect(samples, 400, share, 6)$listed
    rbind(
      detection_row(paste0(100 * share, "% moved by 6"), "removed or suspects", listed, 97),
      found('with `crowds = "any"`', 97, 400, share, 6, crowds = "any")
    )
  })
  rbind(
    do.call(rbind, clean), found("1% moved by 6", 97, 400, 0.01, 6),
    detection_row("10% moved by 6", "found", tenth$found, 97),
    detection_row("", "flags that are false", tenth$false, most = 7),
    do.call(rbind, crowds), found("40% moved by 20", 99, 400, 0.4, 20),
    found("25% at x1 near 8, moved by 20", 99, 400, 0.25, 20, TRUE),
    found("10% at x1 near 8, moved by 6", 80, 400, 0.1, 6, TRUE),
    found("Fan, 2,000 rows, 5% moved by 6", 97, 2000, 0.05, 6, fan = TRUE)
  )
}

bench_textbook <- function() {
  case <- function(name, formula, data, known) {
    fit <- suppressWarnings(svr_trim(formula, data))
    listed <- setdiff(outliers(fit, suspects = TRUE)$row, fit$removed)
    data.frame(
      Data = name, `Known errors` = toString(known), Removed = toString(sort(fit$removed)),
      Suspects = toString(sort(listed)), Met = all(known %in% fit$removed), check.names = FALSE
    )
  }
  rbind(
    case("`starsCYG`", log.light ~ log.Te, robustbase::starsCYG, c(11, 20, 30, 34)),
    case("`hbk`", Y ~ ., robustbase::hbk, 1:10),
    case("`wood`", y ~ ., robustbase::wood, c(4, 6, 8, 19)),
    case("`telef`", Calls ~ Year, robustbase::telef, 15:20),
    case("`Animals` in logs", brain ~ body, log(MASS::Animals), c(6, 16, 26))
  )
}
