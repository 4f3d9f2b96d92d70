# The slope and the curvature of each loss.

# Whether the loss has corners, so that its curvature is a density
has_corners <- function(fit) fit$loss != "gaussian" && (fit$loss != "huber" || fit$epsilon == 0)

# The loss's slope at some residuals
slope_at <- function(fit, residuals) {
  if (fit$loss == "gaussian") return(residuals)
  if (has_corners(fit)) return(sign(residuals) * (abs(residuals) > fit$epsilon))
  pmin(pmax(residuals / (2 * fit$epsilon), -1), 1)
}

# What multiplies each row's loss, for each unit of its weight
#
# A precision applies to a squared residual. The bounded losses grow as the residual itself, so
# they take its root.
loss_factors <- function(settings, weights) {
  if (is.null(weights) || settings$weight_type == "sampling" || settings$loss == "gaussian") {
    return(1)
  }
  1 / sqrt(replace(weights, weights == 0, 1))
}

# Whether a fit's weights are inverse variances
has_precisions <- function(fit) !is.null(fit$weights) && fit$settings$weight_type == "precision"

# The inverse variance of some rows, in units of `sigma()`; one number if all are alike
row_precisions <- function(fit, rows = TRUE) if (has_precisions(fit)) fit$weights[c(rows)] else 1

# The loss's slope at each row's residual
loss_slopes <- function(fit) {
  if (!has_corners(fit)) return(slope_at(fit, unname(fit$residuals)))
  # On a corner only the dual value says which slope holds.
  rows <- fit$rows
  forces <- numeric(length(rows))
  if (!is.unsorted(rows, strictly = TRUE)) {
    complete <- rows[length(rows)] == length(rows)
    forces[if (complete) fit$support else findInterval(fit$support, rows)] <- fit$dual
  } else {
    # `subset` can repeat a row, and the copies share their total.
    first <- match(rows, rows)
    totals <- rowsum(fit$dual, match(fit$support, rows))
    forces[as.integer(rownames(totals))] <- totals
    forces <- forces[first] / tabulate(first)[first]
  }
  if (is.null(fit$weights)) return(forces / fit$cost)
  weights <- replace(fit$weights, fit$weights == 0, 1)
  forces / (fit$cost * weights * loss_factors(fit$settings, fit$weights))
}

# The loss's curvature, averaged over normal noise about each residual
# `width`: that noise's standard deviation.
smoothed_curvature <- function(fit, residuals, width) {
  if (fit$loss == "gaussian") return(rep(1, length(residuals)))
  if (!has_corners(fit)) {
    edge <- 2 * fit$epsilon
    sizes <- abs(residuals)
    return((stats::pnorm((edge - sizes) / width) - stats::pnorm((-edge - sizes) / width)) / edge)
  }
  cpp_twin_density(residuals, fit$epsilon, width)
}
