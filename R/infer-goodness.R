# A residual this many robust standard deviations out has no part in the scale or R-squared.
gross_residual <- 6

# `sum(a * b)`, without the vector of products
dot <- function(a, b) drop(crossprod(a, b))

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
  gross <- which(abs(residuals) > gross_residual * fit$nobs / max(df, 1) * scale)
  gross <- gross[weights[gross] > 0]
  if (length(gross) > 0) weights[gross] <- 0
  mass <- sum(weights)
  average <- function(values) dot(weights, values) / mass
  target <- fitted + residuals
  centre <- if (has_constant(fit)) average(target) else 0
  unexplained <- average(residuals^2)
  total <- average((target - centre)^2)
  rows <- fit$nobs - length(gross)
  spare <- if (df > length(gross)) df - length(gross) else NaN
  share <- if (total > residual_resolution(fit)^2) unexplained / total else NaN
  if (length(fit$x_names) == 0 && !has_absorbed(fit)) share <- 1
  list(
    sigma = sqrt(unexplained * (if (has_precisions(fit)) mass else rows) / spare),
    r.squared = max(1 - share, 0),
    adj.r.squared = 1 - min(share, 1) * (rows - has_constant(fit)) / spare, gross = gross
  )
}
