# What trimming adds to the variance. As the fit moves, rows cross the cut-off and stop or start
# pulling on it, which lets it move further. So the bread loses the pull of the rows near the
# cut-off: much when many lie there, and nothing when the outliers stand clear.

# Each removal shrinks the scale and lowers the cut-off in turn, so the kernel that finds the rows
# near it reaches this many times further among the removed rows than among the kept.
removed_reach <- 3

# The share of the curvature that is left in any direction, however many rows lie near the cut-off.
least_curvature_left <- 0.25

allow_for_trimming <- function(curvature, fit, design) {
  # A row that its neighbours judged does not cross the cut-off when the fit moves.
  if (is_sequence(fit)) return(curvature)
  # A reviewer may have removed rows from a table too small for a detector.
  if (length(fit$removed) == 0 || length(fit$detector) == 0) return(curvature)
  if (fit$detector$scale <= residual_resolution(fit)) return(curvature)
  whiten <- matrix_power(curvature, -0.5)
  lost <- eigen(whiten %*% lost_curvature(fit, design) %*% whiten, symmetric = TRUE)
  directions <- matrix_power(curvature, 0.5) %*% lost$vectors
  directions %*% (pmax(1 - lost$values, least_curvature_left) * t(directions))
}

lost_curvature <- function(fit, design) {
  verdict <- fit$verdict
  cutoffs <- abs(fit$detector$cutoffs)
  width <- fit$nobs^-0.2
  rows <- cpp_beyond(as.double(verdict$scores), max(min(cutoffs) - 3 * width, min(cutoffs) / 4))
  scores <- verdict$scores[rows]
  # Gross errors lie too far beyond the cut-off to cross it.
  near <- abs(scores) < max(cutoffs) + 6 * removed_reach * width
  if (!any(near)) return(matrix(0, ncol(design$basis), ncol(design$basis)))
  rows <- rows[near]
  scores <- scores[near]
  sizes <- abs(values_at(fit$residuals, rows))
  excess <- (abs(scores) - cutoffs[1 + (scores > 0)]) / width
  density <- stats::dnorm(ifelse(excess > 0, excess / removed_reach, excess)) / width
  pull <- abs(slope_at(fit, sizes))
  # The density is in scores, and this is a score's size in the response's units.
  unit <- pmax(sizes / abs(scores), fit$detector$scale / sqrt(row_precisions(fit, rows)) / 10)
  given <- fit$weights[rows]
  weights <- (given %||% 1) * loss_factors(fit$settings, given) / design$mean_weight
  design$x <- predictor_rows(design$x, rows)
  design$copies <- design$copies[rows]
  basis_gram(design, weights * pull * density / unit)
}
