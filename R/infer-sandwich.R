# The sandwich covariance of a linear fit. At the optimum the rows' pull, which is each weight times
# the loss's slope times the predictors, balances the penalty's. The bread is the inverse of how
# that balance changes with the coefficients, and the meat is the variance of the rows' pull.

# The density kernel's width, in local standard deviations, is this over the fifth root of the rows.
bandwidth_factor <- 1.3

# A row with this leverage takes half its curvature from the other rows.
leaning_leverage <- 0.1

#' What each residual would be had its row been left out, to first order
#' @param fit A linear `svrtrim_svr`.
#' @param design List from `linear_design()`.
#' @param slopes Numeric vector from `loss_slopes()`.
#' @noRd
deleted_residuals <- function(fit, design, slopes) {
  residuals <- unname(fit$residuals)
  if (is_sampled(design)) return(residuals)
  rows <- design$sample
  spare <- max(1 - ncol(design$basis) / fit$nobs, 0.1)
  middle <- stats::quantile(abs(residuals[rows]), 1 - spare / 2, names = FALSE)
  typical <- middle / stats::qnorm(0.75)
  # The mean curvature under normal noise of that size.
  curvature <- smoothed_curvature(fit, 0, max(typical, fit$epsilon / 2, residual_resolution(fit)))
  hat <- design$hat
  if (max(hat) > 0.9) hat <- pmin(hat, 0.9)
  residuals + slopes * hat / (1 - hat) / curvature
}

#' Each row's part in the bread
#'
#' A kernel estimate from the row's own residual (Powell, 1991) follows any pattern in the spread.
#' The kernel widens with the local scale, and a row with much leverage leans on the other rows.
#' @param fit A linear `svrtrim_svr`.
#' @param parts List from `linear_residuals()`.
#' @noRd
row_curvatures <- function(fit, parts) {
  design <- parts$design
  if (fit$loss == "gaussian") return(1)
  bandwidth <- bandwidth_factor * fit$nobs^-0.2
  # Smoothing widens the residuals' distribution, so they are drawn in by as much.
  shrink <- 1 / sqrt(1 + bandwidth^2)
  own <- smoothed_curvature(fit, shrink * parts$deleted, shrink * bandwidth * parts$scale)
  if (is_sampled(design)) return(own)
  rows <- design$sample
  # As with normal noise of the local scale, at the level that the rows show on average.
  shape <- smoothed_curvature(fit, 0, pmax(parts$scale, fit$epsilon / 3))
  level <- sum(design$weights[rows] * own[rows]) /
    sum(design$weights[rows] * if (length(shape) > 1) shape[rows] else shape)
  own + (level * shape - own) * (design$hat / (design$hat + leaning_leverage))
}

#' Each row's part in the meat: its squared slope, enlarged for its leverage
#'
#' The fit follows a row with much leverage, whose own residual then says little, so the other rows'
#' average stands in for it.
#' @param parts List from `linear_residuals()`.
#' @noRd
row_variances <- function(parts) {
  hat <- parts$design$hat
  variances <- (parts$slopes / (1 - hat))^2
  high <- which(hat > 0.2)
  if (length(high) == 0) return(variances)
  weights <- parts$design$weights
  pooled <- sum(weights * parts$slopes^2) / max(sum(weights * (1 - hat)), 1e-8)
  borrowed <- pmin((hat[high] - 0.2) / 0.3, 1)
  variances[high] <- ifelse(borrowed < 1, (1 - borrowed) * variances[high], 0) + borrowed * pooled
  variances
}

#' The penalty's second derivative in each standardised coefficient, on the scale of the mean loss
#' @param fit A linear `svrtrim_svr`.
#' @param design List from `linear_design()`.
#' @noRd
penalty_curvatures <- function(fit, design) {
  spread <- design$spread
  slopes <- ifelse(spread > 0, if (fit$settings$scale) 1 else 1 / spread^2, 0)
  c(if (design$intercept) 0, slopes) / (fit$cost * design$mean_weight)
}

#' Everything that inference on a linear fit rests on
#' @param fit A linear `svrtrim_svr`.
#' @param design List from `linear_design()` or `sampled_design()`.
#' @return The list from `linear_residuals()`, and for the standardised coefficients the `bread`, a
#'   `root` whose `tcrossprod()` is their covariance, and the `bias` that the penalty causes.
#' @noRd
linear_inference <- function(fit, design = sampled_design(fit) %||% linear_design(fit)) {
  parts <- linear_residuals(fit, design)
  basis <- design$basis
  if (ncol(basis) == 0) {
    return(c(parts, list(bread = tcrossprod(basis), root = basis, bias = numeric(nrow(basis)))))
  }
  in_basis <- function(weights) basis_gram(design, weights)
  shares <- design$weights * row_curvatures(fit, parts)
  curvature <- in_basis(shares)
  # A far row that the sample missed stretches one direction.
  if (is_sampled(design) && norm(curvature, "2") > 2 * sum(shares) / fit$nobs) {
    return(linear_inference(fit, linear_design(fit)))
  }
  curvature <- allow_for_trimming(curvature, fit, design)
  penalty <- penalty_curvatures(fit, design)
  meat <- in_basis(design$weights^2 * row_variances(parts))
  half_bread <- basis %*% matrix_power(curvature + crossprod(basis, penalty * basis), -1)
  slopes <- utils::tail(fit$coefficients, length(design$spread)) * design$spread
  pull <- penalty * c(if (design$intercept) 0, slopes)
  c(parts, list(
    bread = tcrossprod(half_bread, basis), root = half_bread %*% matrix_power(meat, 0.5),
    bias = -drop(basis %*% matrix_power(curvature, -1) %*% crossprod(basis, pull))
  ))
}

#' A power of a symmetric matrix, with its eigenvalues kept above rounding error
#' @param square Matrix with no negative eigenvalue.
#' @param power Number.
#' @noRd
matrix_power <- function(square, power) {
  parts <- eigen(square, symmetric = TRUE)
  values <- pmax(parts$values, 1e-14 * parts$values[1], 1e-300)
  parts$vectors %*% (values^power * t(parts$vectors))
}
