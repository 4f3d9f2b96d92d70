# The size and shape of a fit's noise.

# Summaries of the residuals gain nothing from more rows than this.
noise_sample_rows <- 20000

#' As many of these rows as a summary of the residuals needs
#' @param rows Integer vector.
#' @noRd
thin_rows <- function(rows) rows[sample_positions(length(rows), noise_sample_rows)]

#' @param fit An `svrtrim_svr`.
#' @noRd
sample_of_kept <- function(fit) {
  thin_rows(if (fit$nobs == nrow(fit$model)) seq_len(fit$nobs) else which(kept_rows(fit)))
}

#' The size of residual that rounding and the solver's tolerance can explain
#' @param fit An `svrtrim_svr`.
#' @noRd
residual_resolution <- function(fit) {
  rows <- thin_rows(seq_along(fit$residuals))
  fitted <- values_at(fit$fitted.values, rows)
  centre <- stats::median(fitted)
  size <- stats::median(abs(fitted - centre)) + stats::median(abs(values_at(fit$residuals, rows)))
  max(1e-7 * size + 1e-13 * abs(centre), 1e-150)
}

#' The core's description of some residuals: their scale, how it changes, and their tails
#' @param fit An `svrtrim_svr`.
#' @param x List from `predictor_columns()`: the fit's own.
#' @param residuals,weights Numeric vectors, one value for each row of the model frame.
#' @param fitted Numeric vector: the fitted function there. All four may be cut to a sample.
#' @noRd
noise_of <- function(fit, x, residuals, weights, fitted = fitted_function(fit)) {
  rounding <- residual_resolution(fit)
  noise <- cpp_describe_noise(x, fitted, residuals, weights, rounding)
  if (!noise$exact) return(noise)
  rows <- thin_rows(which(weights > 0))
  sizes <- abs(residuals[rows])
  # When most residuals are zero and many are not, the others are the noise, as with counts.
  if (mean(sizes > rounding) > 0.1) {
    noise$scale <- sqrt(stats::weighted.mean(sizes^2, weights[rows]))
    noise[c("exact", "tied")] <- list(FALSE, TRUE)
  }
  noise
}

#' The noise's standard deviation at each row, or one number if it is the same for all
#' @param noise List from `noise_of()`.
#' @param x List from `predictor_columns()`.
#' @param fitted Numeric vector: the fitted function at those rows.
#' @noRd
local_scale <- function(noise, x, fitted) {
  if (length(noise$knots) == 0) return(noise$scale)
  positions <- if (noise$along == 0) fitted else predictor_column(x, noise$along)
  noise$scale * exp(stats::approx(noise$knots, noise$log_scales, positions, rule = 2)$y)
}

#' A linear fit's `design`, `slopes`, `deleted` residuals, their `noise` and its local `scale`
#' @param fit A linear `svrtrim_svr`.
#' @param design List from `linear_design()` or `flat_design()`.
#' @noRd
linear_residuals <- function(fit, design = linear_design(fit)) {
  slopes <- loss_slopes(fit)
  deleted <- deleted_residuals(fit, design, slopes)
  informative <- design$weights
  if (max(design$hat) > full_leverage && fit$nobs > ncol(design$basis)) {
    informative[design$hat > full_leverage] <- 0
  }
  fitted <- fitted_function(fit)
  rows <- design$sample
  noise <- if (is_flat(design)) {
    noise_of(fit, design$sample_x, deleted[rows], informative[rows], fitted[rows])
  } else {
    noise_of(fit, design$x, deleted, informative, fitted)
  }
  scale <- local_scale(noise, design$x, fitted)
  list(design = design, slopes = slopes, deleted = deleted, noise = noise, scale = scale)
}
