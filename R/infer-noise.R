# The size and shape of a fit's noise.

# Summaries of the residuals gain nothing from more rows than this.
noise_sample_rows <- 20000

# As many of these rows as a summary of the residuals needs
thin_rows <- function(rows) {
  if (length(rows) <= noise_sample_rows) return(rows)
  rows[sample_positions(length(rows), noise_sample_rows)]
}

kept_positions <- function(fit) {
  fit[["known_kept"]] %||%
    if (fit$nobs == nrow(fit$model)) seq_len(fit$nobs) else which(kept_rows(fit))
}

sample_of_kept <- function(fit) thin_rows(kept_positions(fit))

# The size of residual that rounding and the solver's tolerance can explain
residual_resolution <- function(fit) {
  if (!is.null(fit[["known_resolution"]])) return(fit$known_resolution)
  rows <- thin_rows(seq_along(fit$residuals))
  fitted <- values_at(fit$fitted.values, rows)
  centre <- stats::median(fitted)
  size <- stats::median(abs(fitted - centre)) + stats::median(abs(values_at(fit$residuals, rows)))
  max(1e-7 * size + 1e-13 * abs(centre), 1e-150)
}

# The noise about a fit
#
# The rule's own model serves if it describes all the rows. Otherwise one of the same kind is
# learnt from these residuals.
# Returns a list: the core's `model`, the `scale` of the fit's own rows as `noise_scales()` gives
# it, and whether the fit is `exact`.
noise_of <- function(fit, x, residuals, weights) {
  own <- list(frame = fit$model, x = x, roles = fit$roles)
  fitted <- fitted_function(fit)
  resolution <- residual_resolution(fit)
  model <- fit$detector
  if (is.null(model$tails) || length(model$atoms) > 0) {
    table <- core_table(own, fitted + unname(fit$residuals), fit$settings$weight_type)
    runtime <- quiet_runtime(fit$settings$control)
    model <- as_core_error(cpp_learn_noise(table, fitted, residuals, weights, resolution, runtime))
  }
  rows <- thin_rows(seq_along(weights))
  rows <- if (any(weights[rows] > 0)) rows[weights[rows] > 0] else which(weights > 0)
  # When most residuals are zero and many are not, the others are the noise, as with counts.
  exact <- mean(abs(residuals[rows]) > resolution) <= 0.1
  scale <- pmax(noise_scales(fit, model, own, fitted), resolution)
  list(model = model, scale = scale, exact = exact)
}

# The noise's standard deviation at each row, or one number if it is the same for all
# `model`: the core's record of the noise.
# `fitted`: the fitted function at those rows.
noise_scales <- function(fit, model, rows, fitted) {
  if (length(model$spread_terms) == 0 && !follows_weights(fit, model)) return(model$scale)
  table <- core_table(rows, NULL, fit$settings$weight_type)
  as_core_error(cpp_noise_scales(table, fitted, model, quiet_runtime(fit$settings$control)))
}

# A linear fit's `design`, `slopes`, `deleted` residuals, their `noise` and its local `scale`
linear_residuals <- function(fit, design = linear_design(fit, dummies = FALSE)) {
  slopes <- loss_slopes(fit)
  deleted <- deleted_residuals(fit, design, slopes)
  informative <- design$weights
  if (max(design$hat) > full_leverage && fit$nobs > design_rank(design)) {
    informative[design$hat > full_leverage] <- 0
  }
  x <- if (has_coded(fit)) input_of(fit)$x else design$x
  noise <- noise_of(fit, x, deleted, informative)
  list(design = design, slopes = slopes, deleted = deleted, noise = noise, scale = noise$scale)
}
