#' The chance of the positive class at a decision value
#'
#' A logistic curve between a floor and a ceiling: where some labels are wrong, no position makes
#' a label certain.
#' @param calibration Named numeric vector from `calibrate()`.
#' @param decision Numeric vector.
#' @noRd
calibrated_probability <- function(calibration, decision) {
  rise <- stats::plogis(calibration[["intercept"]] + calibration[["slope"]] * decision)
  calibration[["floor"]] + (calibration[["ceiling"]] - calibration[["floor"]]) * rise
}

#' Fit that curve by maximum likelihood
#' @param decision Numeric vector.
#' @param positive Logical vector: the observed labels.
#' @param weights Numeric vector, or `NULL`.
#' @noRd
calibrate <- function(decision, positive, weights) {
  if (!is.null(weights)) {
    used <- weights > 0
    decision <- decision[used]
    positive <- positive[used]
    weights <- weights[used] / mean(weights[used])
  }
  groups <- group_decisions(decision, positive, weights)
  total <- groups$total
  hits <- groups$hits
  unit <- max(stats::median(abs(groups$position)), .Machine$double.xmin)
  position <- pmin(pmax(groups$position / unit, -1e3), 1e3)
  # Half a row of doubt for each class keeps the slope finite on separable data.
  hits <- hits * (1 - 0.5 / (sum(hits) + 1)) + (total - hits) * 0.5 / (sum(total - hits) + 1)
  curve <- function(p) c(intercept = p[1], slope = exp(p[2]), floor = p[3], ceiling = 1 - p[4])
  deviance <- function(p) {
    chance <- pmin.int(pmax.int(calibrated_probability(curve(p), position), 1e-12), 1 - 1e-12)
    # Weak priors settle what the data leaves open: no wrong labels, and a moderate slope.
    prior <- 5 * (p[3] + p[4]) + exp(2 * p[2]) / 800
    prior - sum(hits * log(chance) + (total - hits) * log1p(-chance))
  }
  best <- stats::nlminb(
    c(0, 1, 0.01, 0.01), deviance,
    lower = c(-50, -10, 0, 0), upper = c(50, 6, 0.45, 0.45)
  )
  curve(best$par) / c(1, unit, 1, 1)
}

#' Count each row at the nearest of a few positions, so the search does not grow with the data
#' @param decision,positive,weights As for `calibrate()`; no weight is zero.
#' @param most Integer: how many positions each class supplies.
#' @return A list of numeric vectors: each `position`, its `total` weight, and the positive `hits`.
#' @noRd
group_decisions <- function(decision, positive, weights, most = 500) {
  some <- function(rows) rows[sample_positions(length(rows), most)]
  positives <- which(positive)
  sample <- c(some(positives), some(which(!positive)))
  position <- sort(unique(as.vector(decision[sample])))
  group <- findInterval(decision, c(-Inf, position[-1] / 2 + position[-length(position)] / 2))
  tally <- function(group, weights) {
    if (is.null(weights)) return(tabulate(group, length(position)))
    # A zero for each position keeps the empty ones in the result.
    as.vector(rowsum(c(0 * position, weights), c(seq_along(position), group)))
  }
  list(
    position = position, total = tally(group, weights),
    hits = tally(group[positives], weights[positives])
  )
}
