# From decision values to probabilities that allow for wrong labels.

# The calibration of one of the core's fits
calibrate_fit <- function(part, classes, weights, factors) {
  codes <- as.integer(classes)
  if (nlevels(classes) == 2) return(calibrate(c(part$decision), codes == 2, weights))
  weights <- weights %||% rep(1, length(codes))
  rows <- part$held_out
  scores <- part$held_out_decision
  if (length(rows) == 0) {
    rows <- which(weights > 0)
    rows <- rows[sample_positions(length(rows), calibration_rows)]
    scores <- part$decision[rows, , drop = FALSE]
  }
  calibrate_scores(scores, codes[rows], weights[rows], -log(factors))
}

calibration_rows <- 10000

# Each true class's chance by row, and the rates at which a true class is given each label
calibrated_parts <- function(calibration, decision) {
  if (is.matrix(decision)) {
    count <- ncol(decision)
    logits <- calibration$slope * decision + rep(calibration$offsets, each = nrow(decision))
    odds <- exp(logits - logits[cbind(seq_len(nrow(logits)), max.col(logits, "first"))])
    flips <- matrix(calibration$wrong / (count - 1), count, count)
    return(list(true = odds / rowSums(odds), flips = `diag<-`(flips, 1 - calibration$wrong)))
  }
  logits <- calibration[["intercept"]] + calibration[["slope"]] * decision
  positive <- unname(calibration[c("floor", "ceiling")])
  list(
    true = cbind(stats::plogis(-logits), stats::plogis(logits)),
    flips = cbind(1 - positive, positive)
  )
}

# Fit a softmax of the class scores, above a floor, by maximum likelihood
#
# One slope for all classes keeps their order, so the likeliest class is the one predicted.
# `offsets`: the log odds that undo the class weights.
calibrate_scores <- function(scores, codes, weights, offsets) {
  count <- ncol(scores)
  own <- cbind(seq_along(codes), codes)
  weights <- weights / mean(weights)
  curve <- function(p) list(slope = exp(p[1]), offsets = offsets, wrong = p[2])
  deviance <- function(p) {
    right <- calibrated_parts(curve(p), scores)$true[own]
    chance <- (1 - p[2]) * right + p[2] / (count - 1) * (1 - right)
    # Weak priors settle what the data leaves open: few wrong labels, and a moderate slope.
    5 * p[2] - 0.1 * log(p[2]) + exp(2 * p[1]) / 50 - sum(weights * log(chance))
  }
  curve(stats::nlminb(c(0.5, 0.02), deviance, lower = c(-10, 1e-9), upper = c(4, 0.45))$par)
}

# The chance of the positive label at a decision value, or of each label at a row of class scores
#
# A logistic curve between a floor and a ceiling: where some labels are wrong, no position makes
# a label certain.
calibrated_probability <- function(calibration, decision) {
  if (is.matrix(decision)) {
    parts <- calibrated_parts(calibration, decision)
    return(`dimnames<-`(parts$true %*% parts$flips, dimnames(decision)))
  }
  rise <- stats::plogis(calibration[["intercept"]] + calibration[["slope"]] * decision)
  calibration[["floor"]] + (calibration[["ceiling"]] - calibration[["floor"]]) * rise
}

# Fit that curve for two classes by maximum likelihood
calibrate <- function(decision, positive, weights, draw = sample_positions) {
  if (!is.null(weights)) {
    used <- weights > 0
    decision <- decision[used]
    positive <- positive[used]
    weights <- weights[used] / mean(weights[used])
  }
  groups <- group_decisions(decision, positive, weights, draw)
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

# Count each row at the nearest of a few positions, so the search does not grow with the data
# `most`: how many positions each class supplies.
# Returns a list of numeric vectors: each `position`, its `total` weight, and the positive `hits`.
group_decisions <- function(decision, positive, weights, draw, most = 500) {
  some <- function(rows) rows[draw(length(rows), most)]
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
