# How far the fitted function may lie from a prediction.

#' A fit's sampling error at its own rows and at new ones
#' @param fit An `svrtrim_svr`.
#' @param new List from `read_newdata()`, or `NULL` for the fit's own rows.
#' @param with_noise Logical: whether the noise must be described too.
#' @return A list: the standard errors `se` at the rows asked for and their `df`; `sigma`; and for a
#'   linear fit the `trust` in them. With the noise, also its description `noise`, and at the fit's
#'   own rows the standard errors `own` and the `deleted` residuals.
#' @noRd
prediction_errors <- function(fit, new, with_noise) {
  errors <- if (is_linear(fit)) linear_errors(fit, new, with_noise) else kernel_errors(fit, new)
  if (!is.null(new)) errors$se[!new$complete] <- NA
  errors
}

#' @param fit A linear `svrtrim_svr`.
#' @param new,with_noise As for `prediction_errors()`.
#' @noRd
linear_errors <- function(fit, new, with_noise) {
  parts <- linear_inference(fit)
  design <- parts$design
  at <- function(x) sqrt(row_squares(design, parts$root, x))
  own <- if (with_noise || is.null(new)) at(design$x)
  list(
    se = if (is.null(new)) own else replace(at(new$x), outside_span(design, new$x), NA),
    own = own, df = fit$df.residual, deleted = parts$deleted, noise = parts$noise,
    informative = design$hat <= full_leverage, trust = reliability(fit, parts),
    sigma = goodness_of_fit(fit, fit$df.residual, parts$scale)$sigma
  )
}

#' @param fit An `svrtrim_svr` with a kernel.
#' @param new As for `prediction_errors()`.
#' @noRd
kernel_errors <- function(fit, new) {
  halves <- half_sample_errors(fit, new$x)
  list(
    se = if (is.null(new)) halves$own else halves$new, own = halves$own, df = halves$df,
    deleted = halves$deleted, informative = TRUE, sigma = stats::sigma(fit),
    noise = noise_of(fit, input_of(fit)$x, halves$deleted, final_weights(fit))
  )
}
