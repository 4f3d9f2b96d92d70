# How far a new response may lie from a prediction.

# The distances from each prediction to the ends of its prediction interval
#
# The kept rows' out-of-sample residuals, each over its own standard deviation, show how far a new
# row falls on each side.
prediction_margins <- function(fit, errors, new, level) {
  noise <- errors$noise
  own <- sqrt(noise$scale^2 + errors$own^2)
  weights <- final_weights(fit) * errors$informative
  rows <- thin_rows(which(weights > 0))
  if (length(rows) < 2) return(matrix(NA_real_, length(errors$se), 2))
  scores <- (errors$deleted / own)[rows]
  # The rule cuts off the ends of the good rows' distribution along with the outliers.
  tails <- pmax((1 - level) / 2 - trimmed_tails(fit, noise$model), (1 - level) / 8)
  normal <- all(noise$model$tail_reach <= notable_ratio) && length(noise$model$atoms) == 0
  ends <- c(
    -upper_quantile(-scores, weights[rows], tails[1], normal),
    upper_quantile(scores, weights[rows], tails[2], normal)
  )
  if (is.null(new)) return(outer(own, ends))
  outer(sqrt(new_scales(fit, noise$model, new)^2 + errors$se^2), ends)
}

# The noise's standard deviation at new rows; `NA` where a value that it follows is missing
# `model`: the core's record of the noise.
new_scales <- function(fit, model, new) {
  count <- nrow(new$frame)
  if (!is.null(new$weights)) new$frame[["(weights)"]] <- rep_len(as.double(new$weights), count)
  rows <- judgeable_rows(fit, new)
  some <- some_new_rows(fit, new, rows)
  replace(rep(NA_real_, count), rows, noise_scales(fit, model, some, evaluate_fit(fit, some$x)))
}

# The shares of good rows that the rule removed below and above the fit
# `model`: the core's record of the noise.
trimmed_tails <- function(fit, model) {
  if (length(fit$removed) == 0) return(c(0, 0))
  removed <- fit$verdict$scores[fit$removed]
  kept <- stats::na.omit(fit$verdict$scores[kept_rows(fit)])
  counts <- vapply(1:2, function(side) {
    cutoff <- fit$detector$cutoffs[side]
    # A normal tail ends soon after the cut-off.
    reach <- if (model$tail_reach[side] > notable_ratio) Inf else 1.5
    # Any tail thins out, so it has no more rows beyond the cut-off than in the stretch before it.
    min(sum(removed / cutoff > 0 & removed / cutoff < reach), sum(kept / cutoff > 0.7))
  }, 0)
  counts / fit$nobs
}

# The value that a new score exceeds with a given chance
# `normal`: whether the scores look normal.
upper_quantile <- function(scores, weights, tail, normal) {
  count <- length(scores)
  order <- order(scores, decreasing = TRUE)
  sorted <- scores[order]
  shares <- weights[order] / mean(weights)
  beyond <- (cumsum(shares) - shares / 2 + 0.5) / (count + 1)
  observed <- stats::approx(beyond, sorted, tail, rule = 2, ties = "ordered")$y
  if (tail < beyond[1]) {
    # Past the last score, the tail goes on thinning at the rate of the largest few.
    top <- min(ceiling(sqrt(count)), count - 1)
    observed <- sorted[1] + (mean(sorted[seq_len(top)]) - sorted[top + 1]) * log(beyond[1] / tail)
  }
  if (!normal) return(observed)
  # The normal curve steadies a quantile that has few rows beyond it.
  student <- stats::qt(tail, count - 1, lower.tail = FALSE) * sqrt(mean(shares * sorted^2))
  observed + (student - observed) * 3 / (3 + count * tail)
}
