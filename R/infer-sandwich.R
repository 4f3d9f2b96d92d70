# The sandwich covariance of a linear fit. At the optimum the rows' scores, each a weight times
# the loss's slope times the predictors, balance the penalty's. The bread is the inverse of how
# that balance changes with the coefficients, and the meat is the variance of the scores.

# The density kernel's width, in local standard deviations, is this over the fifth root of the rows.
bandwidth_factor <- 1.3

# A row with this leverage takes half its curvature from the other rows.
pooling_leverage <- 0.1

# What each residual would be had its row been left out, to first order
deleted_residuals <- function(fit, design, slopes) {
  residuals <- unname(fit$residuals)
  if (is_sampled(design)) return(residuals)
  rows <- design$sample
  spare <- max(1 - design_rank(design) / fit$nobs, 0.1)
  sizes <- abs(residuals[rows]) * sqrt(row_precisions(fit, rows))
  middle <- stats::quantile(sizes, 1 - spare / 2, names = FALSE)
  precisions <- row_precisions(fit)
  # A row of no weight has no leverage, so any precision will do for it.
  precisions[precisions == 0] <- max(precisions)
  typical <- middle / stats::qnorm(0.75) / sqrt(precisions)
  # The mean curvature under normal noise of that size.
  width <- pmax(typical, fit$epsilon / 2, residual_resolution(fit))
  curvature <- smoothed_curvature(fit, 0, width)
  hat <- design$hat
  if (max(hat) > 0.9) hat <- pmin(hat, 0.9)
  residuals + slopes * hat / (1 - hat) / curvature
}

# Each row's part in the bread
#
# A kernel estimate from the row's own residual (Powell, 1991) follows any pattern in the spread.
# The kernel widens with the local scale, and a row with much leverage leans on the other rows.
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
  level <- sum(design$loss_weights[rows] * own[rows]) /
    sum(design$loss_weights[rows] * if (length(shape) > 1) shape[rows] else shape)
  own + (level * shape - own) * (design$hat / (design$hat + pooling_leverage))
}

# Each row's part in the meat: its squared score, enlarged for its leverage
#
# The fit follows a row with much leverage, whose own residual then says little, so the other rows'
# average stands in for it.
# `classical`: whether the average stands in for every row.
row_variances <- function(fit, parts, classical) {
  design <- parts$design
  hat <- design$hat
  squares <- (design$loss_weights * parts$slopes)^2
  if (is_sampled(design) && !classical) return(squares)
  # Absorbed effects take a like share from all of a level's rows, which one factor puts back.
  left <- if (is_within(design)) 1 - level_hat(design) else 1
  if (is_within(design)) hat <- pmin(pmax(1 - (1 - hat) / left, 0), 1)
  variances <- squares / (left * (1 - hat)^2)
  high <- if (classical) seq_along(squares) else which(hat > 0.2)
  if (length(high) == 0) return(variances)
  # A score's variance grows as a precision does, and as the square of a sampling weight.
  weights <- design$weights
  counts <- if (has_precisions(fit)) weights > 0 else weights
  pooled <- sum((squares / weights)[weights > 0]) / max(sum(counts * (1 - design$hat)), 1e-8)
  borrowed <- if (classical) 1 else pmin((hat[high] - 0.2) / 0.3, 1)
  own <- if (classical) 0 else ifelse(borrowed < 1, (1 - borrowed) * variances[high], 0)
  replace(variances, high, own + borrowed * pooled * (weights * counts)[high])
}

# The penalty's second derivative in each standardised coefficient, on the scale of the mean loss
penalty_curvatures <- function(fit, design) {
  spread <- design$spread
  slopes <- ifelse(spread > 0, if (fit$settings$scale) 1 else 1 / spread^2, 0)
  c(if (design$intercept) 0, slopes) / (fit$cost * design$mean_weight)
}

# Everything that inference on a linear fit rests on
# `classical`: whether to take the noise's spread as known up to one factor.
# Returns the list from `linear_residuals()`, and for the standardised coefficients the `bread`, a
# `root` whose `tcrossprod()` is their covariance, and the `bias` that the penalty causes. With a
# `cluster`, also that and the rest of the list from `cluster_meat()`. Where dummies count as
# effects, also the `slope_design` from `within_effects()`.
linear_inference <- function(fit, design = NULL, cluster = NULL, classical = FALSE) {
  design <- design %||% (if (is.null(cluster)) sampled_design(fit)) %||% linear_design(fit)
  residuals <- linear_residuals(fit, design)
  basis <- design$basis
  if (ncol(basis) == 0) {
    return(c(residuals, list(bread = tcrossprod(basis), root = basis, bias = numeric(nrow(basis)))))
  }
  shares <- design$loss_weights * row_curvatures(fit, residuals)
  sets <- if (has_every_row(design)) effect_sets(fit)
  if (length(sets) > 0 && !is_within(design)) shares <- shares * stein_factor(fit, residuals)
  parts <- design_sandwich(fit, residuals, shares, cluster, classical)
  if (is.null(parts)) return(linear_inference(fit, linear_design(fit), classical = classical))
  for (set in sets) {
    residuals$design <- within_effects(design, set)
    if (is.null(residuals$design)) break
    parts <- with_slope_parts(parts, design_sandwich(fit, residuals, shares, cluster, classical))
  }
  parts
}

# The same for one design, or `NULL` if it was sampled and leverage turns out to matter
# `parts`: from `linear_residuals()`.
# `shares`: each row's part in the bread.
design_sandwich <- function(fit, parts, shares, cluster, classical) {
  design <- parts$design
  if (is_within(design)) shares <- shares * curvature_factor(fit, parts, shares)
  curvature <- basis_gram(design, shares)
  # A far row that the sample missed stretches one direction.
  if (is_sampled(design) && norm(curvature, "2") > 2 * sum(shares) / fit$nobs) return(NULL)
  curvature <- allow_for_trimming(curvature, fit, design)
  meat <- basis_gram(design, row_variances(fit, parts, classical))
  if (!is.null(cluster)) {
    parts <- c(parts, list(cluster = cluster), cluster_meat(design, parts$slopes, cluster, meat))
    meat <- parts$meat
  }
  c(parts, sandwich_parts(fit, design, curvature, meat))
}

# The `bread`, `root` and `bias` of `linear_inference()`
sandwich_parts <- function(fit, design, curvature, meat) {
  basis <- design$basis
  penalty <- penalty_curvatures(fit, design)
  half_bread <- basis %*% matrix_power(curvature + crossprod(basis, penalty * basis), -1)
  slopes <- utils::tail(design_coefficients(fit, design), length(design$spread)) * design$spread
  gradient <- penalty * c(if (design$intercept) 0, slopes)
  list(
    bread = tcrossprod(half_bread, basis), root = half_bread %*% matrix_power(meat, 0.5),
    bias = -drop(basis %*% matrix_power(curvature, -1) %*% crossprod(basis, gradient))
  )
}

# A power of a symmetric matrix, with its eigenvalues kept above rounding error
matrix_power <- function(square, power) {
  parts <- eigen(square, symmetric = TRUE)
  values <- pmax(parts$values, 1e-14 * parts$values[1], 1e-300)
  parts$vectors %*% (values^power * t(parts$vectors))
}
