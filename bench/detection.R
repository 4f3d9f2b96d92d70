# What the linear rules flag, beside robustbase, rlm() and Bonferroni.

# The peers are slow, so they see only the first few of the samples that svrtrim sees.
peer_samples <- 40

# Each peer's flags, as the columns of a logical matrix
peer_flags <- function(x, y) {
  n <- length(y)
  huber <- suppressWarnings(MASS::rlm(y ~ x))
  cbind(
    lmrob = suppressWarnings(robustbase::lmrob(y ~ x))$rweights < 0.1 / n,
    ltsReg = robustbase::ltsReg(x, y, mcd = FALSE)$lts.wt == 0,
    rlm = abs(residuals(huber)) > 2.5 * huber$s,
    Bonferroni = 2 * pt(-abs(rstudent(lm(y ~ x))), n - ncol(x) - 2) < 0.05 / n,
    thesis = outliers(svr_trim(x, y, rule = "thesis"), all = TRUE)$outlier
  )
}

# Mean counts over samples with four standard normal predictors
# `share`, `shift`: how many rows move, and how far.
# `leverage`: whether the moved rows have x1 near 8.
detect <- function(samples, n = 400, share = 0, shift = 0, leverage = FALSE, noise = rnorm,
                   crowds = "glaring") {
  fan <- identical(noise, "fan")
  truth <- if (fan) c(1, 2) else c(1, 1, -2, 0.5, 3)
  bad <- seq_len(n) <= share * n
  draw <- function() {
    x <- if (fan) matrix(runif(n, 0, 10)) else matrix(rnorm(4 * n), n)
    if (leverage) x[bad, 1] <- rnorm(sum(bad), 8, 0.5)
    errors <- if (fan) (0.2 + x[, 1] / 2) * (rnorm(n) + shift * bad) else noise(n) + shift * bad
    list(x = x, y = drop(cbind(1, x) %*% truth) + errors)
  }
  tally <- function(flags) {
    rbind(hits = colSums(flags & bad), false = colSums(flags & !bad), any = colSums(flags) > 0)
  }
  ours <- mean_over(samples, function() {
    d <- draw()
    fit <- suppressWarnings(
      svr_trim(d$x, d$y, rule = rule_robust(crowds = crowds)), classes = "svrtrim_warning_trimming"
    )
    clean <- lm.fit(cbind(1, d$x)[!bad, ], d$y[!bad])$coefficients
    flags <- cbind(seq_len(n) %in% fit$removed)
    c(tally(flags), sum((coef(fit) - truth)^2), sum((clean - truth)^2),
      sum(bad[outliers(fit, suspects = TRUE)$row]))
  })
  peers <- mean_over(peer_samples, function() tally(do.call(peer_flags, draw())))
  means <- cbind(svrtrim = ours[1:3], peers)
  list(
    found = means["hits", ] / sum(bad), clean = means["false", ] / sum(!bad), any = means["any", ],
    false = means["false", ] / (means["false", ] + means["hits", ]),
    error = sqrt(ours[4] / ours[5]), listed = ours[6] / sum(bad)
  )
}

detection_row <- function(data, measure, shares, target, met) {
  cells <- setNames(ifelse(is.nan(shares), "", sprintf("%.2f", 100 * shares)), names(shares))
  data.frame(Data = data, Measure = measure, t(cells), Target = target, Met = met)
}

bench_detection <- function(samples = 200) {
  sizes <- c(20, 30, 100, 400, 5000)
  clean <- Map(detect, samples * c(10, 10, 5, 5, 2), sizes)
  names(clean) <- paste("Clean, n =", figure(sizes))
  moved <- data.frame(
    share = c(0.01, 0.1, 0.4, 0.1, 0.25, 0.1, 0.1, 0.25, 0.4),
    shift = c(6, 6, 20, 20, 20, 6, 6, 6, 6),
    leverage = c(FALSE, FALSE, FALSE, TRUE, TRUE, TRUE, TRUE, FALSE, FALSE),
    crowds = rep(c("glaring", "any"), c(6, 3)), needed = c(97, 97, 99, 99, 99, 80, 80, 97, 97)
  )
  dirty <- Map(
    detect, samples, 400, moved$share, moved$shift, moved$leverage, crowds = moved$crowds
  )
  names(dirty) <- paste0(
    100 * moved$share, "%", ifelse(moved$leverage, " at x1 near 8,", ""), " moved by ", moved$shift,
    ifelse(moved$crowds == "any", ', `crowds = "any"`', "")
  )
  any_flag <- Map(function(name, r) {
    detection_row(name, "samples with a flag", r$any, "at most 7", r$any[[1]] <= 0.07)
  }, names(clean), clean)
  found <- Map(function(name, r, needed) {
    hard <- needed == 80
    met <- 100 * r$found[[1]] >= needed && (!hard || r$found[[1]] > max(r$found[-1]))
    target <- paste0("at least ", needed, if (hard) ", and best")
    rbind(
      detection_row(name, "found", r$found, target, met),
      if (needed == 97) {
        detection_row("", "flags that are false", r$false, "at most 7", r$false[[1]] <= 0.07)
      }
    )
  }, names(dirty), dirty, moved$needed)
  kept <- lapply(c(0.25, 0.4), function(share) {
    r <- detect(samples, 400, share, 6)
    detection_row(paste0(100 * share, "% moved by 6"), "removed or suspects",
                  replace(r$found, 1, r$listed), "at least 97", r$listed >= 0.97)
  })
  errors <- vapply(c(clean, dirty[moved$needed > 80]), `[[`, 0, "error")
  list(
    "Linear detection, %" = do.call(rbind, c(any_flag, found, kept, other_noise(samples / 2))),
    "Coefficient error over that of least squares on the clean rows" = data.frame(
      Data = paste(length(errors), "of these designs"), Target = "at most 1.3",
      Ratio = paste(sprintf("%.2f", range(errors)), collapse = " to "), Met = max(errors) <= 1.3
    ),
    "Real data" = real_data()
  )
}

other_noise <- function(samples) {
  fan <- detect(samples, 2000, 0.05, 6, noise = "fan")
  noises <- list("t(3)" = function(n) rt(n, 3), Exponential = rexp)
  tails <- Map(function(name, noise) {
    clean <- detect(samples, 2000, noise = noise)$clean
    found <- detect(samples, 2000, 0.05, 20, noise = noise)$found
    rbind(
      detection_row(paste(name, "noise, n = 2,000"), "clean rows flagged", clean, "at most lmrob's",
                    clean[[1]] <= clean[["lmrob"]]),
      detection_row("and 5% moved by 20", "found", found, "at least 99", found[[1]] >= 0.99)
    )
  }, names(noises), noises)
  c(list(
    detection_row("Fan, n = 2,000, 5% moved by 6 local sd", "found", fan$found, "at least 97",
                  fan$found[[1]] >= 0.97),
    detection_row("", "clean rows flagged", fan$clean, "at most 0.5", fan$clean[[1]] <= 0.005)
  ), tails)
}

real_data <- function() {
  case <- function(name, formula, data, target, needed = NULL, allowed = NULL, most = 1,
                   suspects = FALSE) {
    rows <- sort(outliers(suppressWarnings(svr_trim(formula, data)), suspects = suspects)$row)
    share <- length(rows) / nrow(data)
    in_brief <- paste0(length(rows), " rows (", percent(share), "%)")
    data.frame(
      Data = name,
      Flagged = if (length(rows) > 20) in_brief else toString(rows),
      Target = target,
      Met = all(needed %in% rows, is.null(allowed) | rows %in% allowed, share < most)
    )
  }
  gems <- ggplot2::diamonds
  impossible <- which(pmin(gems$x, gems$y, gems$z) == 0 | pmax(gems$x, gems$y, gems$z) > 20)
  dinosaurs <- c(6, 16, 26)
  giants <- c(11, 20, 30, 34)
  rbind(
    case("`starsCYG`", log.light ~ log.Te, robustbase::starsCYG, "includes 11, 20, 30, 34", giants),
    case("`hbk`", Y ~ ., robustbase::hbk, "1 to 10", 1:10, 1:10),
    case("`wood`", y ~ ., robustbase::wood, "4, 6, 8, 19", c(4, 6, 8, 19), c(4, 6, 8, 19)),
    case("`telef`", Calls ~ Year, robustbase::telef, "includes 15 to 20", 15:20),
    case("`Animals` in logs", brain ~ body, log(MASS::Animals), "6, 16, 26", dinosaurs, dinosaurs),
    case("`stackloss`, with the suspects", stack.loss ~ ., stackloss, "4, 21; may add 1, 3",
         c(4, 21), c(1, 3, 4, 21), suspects = TRUE),
    case("`hills`", time ~ ., MASS::hills, "includes 18", 18),
    case("`trees` in logs", Volume ~ ., log(trees), "none", allowed = 0),
    case("`faithful`", eruptions ~ waiting, faithful, "none", allowed = 0),
    case("`diamonds`, `carat ~ I(x * y * z)`", carat ~ I(x * y * z), gems,
         "the 23 impossible sizes; under 1%", impossible, most = 0.01),
    case("`diamonds`, `price ~ carat`", price ~ carat, gems, "under 2%", most = 0.02)
  )
}
