# The bootstrap. A resample is a set of weights, so the data are never copied, and a row
# that is drawn twice does not look to the outlier rule like two rows that agree.

# How many times each row is drawn
# `used`: the rows to draw from.
# `always`: rows that the fit cannot do without.
draw_counts <- function(used, factors, always) {
  rows <- which(used)
  counts <- tabulate(rows[sample.int(length(rows), replace = TRUE)], length(used))
  counts[always] <- 1L
  for (levels in factors) {
    absent <- tabulate(levels[counts > 0], nlevels(levels)) == 0
    counts[used & absent[as.integer(levels)]] <- 1L
  }
  counts
}

# How many times each row's cluster is drawn
# `used`: the rows to draw from.
draw_clusters <- function(used, cluster) {
  draw_counts(tabulate(cluster[used], nlevels(cluster)) > 0, list(), integer())[cluster]
}

# The coefficients of each bootstrap resample, one to a row
bootstrap_coefficients <- function(fit, parts, resamples) {
  input <- input_of(fit)
  used <- used_rows(fit)
  if (!is.null(parts$cluster)) {
    resample <- function(k) list(input = input, counts = draw_clusters(used, parts$cluster))
    return(refitted_coefficients(fit, resample, resamples, rests_on_one_cluster(parts)))
  }
  if (has_absorbed(fit)) {
    abort(
      "unsupported", "With absorbed effects the bootstrap must draw whole groups. Give `cluster`."
    )
  }
  factors <- grouping_factors(fit$model)
  alone <- which(parts$design$hat > full_leverage)
  response <- numeric_response(fit$model)
  scale <- rep_len(parts$scale, length(used))[alone]
  refitted_coefficients(fit, function(k) {
    # Resampling cannot show the noise in a row that has a coefficient to itself, so it is drawn.
    noisy <- replace(response, alone, stats::rnorm(length(alone), response[alone], scale))
    list(input = with_response(input, noisy), counts = draw_counts(used, factors, alone))
  }, resamples)
}

# Repeat the whole fit on each resample that determines what the fit does
# `lost`: the coefficients that resamples need not determine, which get `NA`.
refitted_coefficients <- function(fit, resample, resamples, lost = FALSE) {
  wanted <- !lost & !is_aliased(fit)
  may_lose <- any(lost) || has_absorbed(fit)
  bar <- progress_bar(fit$settings$control)
  on.exit(bar$close())
  refits <- vapply(seq_len(resamples), function(k) {
    bar$update((k - 1) / resamples)
    drawn <- resample(k)
    weights <- drawn$counts * (fit$weights %||% 1)
    refit <- refit_with_weights(drawn$input, weights, fit$settings, fit$rule)
    determined <- refit$rank >= fit$rank || may_lose && !any(is_aliased(refit)[wanted])
    c(refit$converged, determined, replace(refit$coefficients, lost, NA))
  }, numeric(2 + length(fit$coefficients)))
  warn_unconverged_refits(refits[1, ] == 1)
  check_resamples_left(refits[2, ] == 1)
  t(refits[-(1:2), refits[2, ] == 1, drop = FALSE])
}

# Say how many resamples were of no use, and stop if most were
# `determined`: whether each resample determined every coefficient.
check_resamples_left <- function(determined) {
  if (all(determined)) return(invisible())
  problem <- paste0(
    sum(!determined), " of ", count_of(length(determined), "resample"),
    " lacked the rows that some coefficient rests on"
  )
  if (mean(determined) < 0.5) abort("unsupported", problem, ". Use `method = \"sandwich\"`.")
  warn("inference", problem, ", and were left out.")
}
