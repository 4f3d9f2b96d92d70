# A residual this many robust standard deviations out has no part in the scale or R-squared.
gross_residual <- 6

# The residual scale and R-squared, from the kept rows that are not gross errors
# `df`: the residual degrees of freedom.
goodness_of_fit <- function(fit, df, scale = NULL) {
  residuals <- unname(fit$residuals)
  fitted <- fitted_function(fit)
  weights <- final_weights(fit)
  if (is.null(scale)) {
    x <- input_of(fit)$x
    scale <- noise_of(fit, x, residuals, weights)$scale
  }
  # A fit draws its residuals in, the more so the fewer rows it has to spare.
  gross <- cpp_beyond(residuals, scale, gross_residual * fit$nobs / max(df, 1))
  gross <- gross[weights[gross] > 0]
  if (length(gross) > 0) weights[gross] <- 0
  errors <- cpp_moments(residuals, weights)
  target <- cpp_moments(fitted + residuals, weights)
  unexplained <- errors$variance + errors$mean^2
  total <- target$variance + if (has_constant(fit)) 0 else target$mean^2
  rows <- fit$nobs - length(gross)
  spare <- if (df > length(gross)) df - length(gross) else NaN
  share <- if (total > residual_resolution(fit)^2) unexplained / total else NaN
  if (length(fit$x_names) == 0 && !has_absorbed(fit)) share <- 1
  list(
    sigma = sqrt(unexplained * (if (has_precisions(fit)) errors$mass else rows) / spare),
    r.squared = max(1 - share, 0),
    adj.r.squared = 1 - min(share, 1) * (rows - has_constant(fit)) / spare, gross = gross
  )
}
