# What summary() says about the residuals, beyond the standard errors' own caveats.

# A sentence on residuals that are correlated from one row to the next, or none
# `cluster`: Correlation within a cluster is already allowed for.
# `rank`: the model's degrees of freedom.
describe_serial_correlation <- function(fit, cluster, rank) {
  if (is_serial(cluster)) return(character())
  kept <- kept_positions(fit)
  steps <- thin_rows(seq_len(fit$nobs - 1))
  pairs <- cbind(kept[steps], kept[steps + 1])
  if (is_sorted_by_response(fit, pairs)) return(character())
  if (!is.null(cluster)) {
    pairs <- pairs[cluster[pairs[, 1]] != cluster[pairs[, 2]], , drop = FALSE]
  }
  residuals <- values_at(fit$residuals, pairs) * sqrt(row_precisions(fit, pairs))
  # Ranks keep a few large residuals from deciding.
  ranks <- mid_ranks(round(residuals / residual_resolution(fit)))
  ranks <- matrix(ranks - nrow(pairs) - 0.5, ncol = 2)
  products <- ranks[, 1] * ranks[, 2]
  correlation <- mean(products) / mean(ranks^2)
  error <- sqrt(sum(products^2)) / sum(ranks^2) * 2
  # Fitting itself makes neighbours' residuals negatively correlated, by up to this much.
  induced <- if (isTRUE(correlation < 0)) rank / max(fit$nobs - rank, 1) else 0
  if (!isTRUE(abs(correlation) - induced > max(3 * error, 0.1))) return(character())
  paste0(
    "The residuals are serially correlated in the order given (", format(correlation, digits = 2),
    " between neighbours), and the standard errors do not allow for it. Look for a missed trend ",
    "or curve; for groups give `cluster`, and for a series give svr_trim() its `time`."
  )
}

# As `rank()`, whose own sort is several times slower
mid_ranks <- function(values) {
  sorted <- order(values)
  ties <- rle(values[sorted])$lengths
  replace(values, sorted, rep(cumsum(ties) - (ties - 1) / 2, ties))
}

# Whether the rows follow the response, wholly or within groups, in a way that the model does not
#
# Sorting by the response correlates any residuals. A series that climbs with its fitted values is
# another matter.
is_sorted_by_response <- function(fit, pairs) {
  moves <- function(values) sign(values[pairs[, 2]] - values[pairs[, 1]])
  response <- moves(numeric_response(fit$model))
  direction <- if (sum(response) < 0) -1 else 1
  sum(response == -direction) <= sum(response == direction) / 4 &&
    sum(moves(unname(fit$fitted.values)) == direction) < 0.8 * nrow(pairs)
}

# A sentence on a fit that skewed noise has put away from the mean, or none
# `gross`: the rows that are gross errors.
describe_skew <- function(fit, gross) {
  if (fit$loss == "gaussian" || !has_constant(fit)) return(character())
  weights <- final_weights(fit)
  residuals <- unname(fit$residuals)
  average <- function(values, weights) cpp_moments(values, weights)$mean
  # A few gross errors move the mean too, but they are no reason to follow it.
  usual <- if (length(gross) > 0) replace(weights, gross, 0) else weights
  errors <- cpp_moments(residuals, usual)
  gap <- errors$mean
  spread <- sqrt(errors$variance)
  if (!isTRUE(abs(gap) > max(spread / 10, residual_resolution(fit)))) return(character())
  if (abs(gap) <= 2 * sqrt(sum((usual * (residuals - gap))^2)) / sum(usual)) return(character())
  fitted <- average(unname(fit$fitted.values), weights)
  means <- format(fitted + c(0, average(residuals, weights)), digits = 3, trim = TRUE)
  paste0(
    "The residuals are skewed, so the fit lies ", if (gap > 0) "below" else "above", " the mean: ",
    "its values average ", means[1], ", and the ", if (length(fit$removed) > 0) "kept ",
    "responses ", means[2], ". To estimate means or totals, use `loss = \"gaussian\"`."
  )
}
