# How far the fitted function may lie from a prediction.

# A fit's sampling error at its own rows and at new ones
# `with_noise`: whether the noise must be described too.
# Returns a list: the standard errors `se` at the rows asked for and their `df`; `sigma`; and for a
# linear fit their `caveats`. With the noise, also its description `noise`, and at the fit's own
# rows the standard errors `own` and the `deleted` residuals.
prediction_errors <- function(fit, new, with_noise, request = error_request()) {
  if (!is.null(request$vcov) || request$method != "sandwich") open_linear(fit, "`vcov`", "")
  errors <- if (!is.null(fit[["database"]])) {
    stored_errors(fit, new, with_noise, request)
  } else if (is_linear(fit)) {
    linear_errors(fit, new, with_noise, request)
  } else {
    kernel_errors(fit, new, cluster_of(fit, request$cluster))
  }
  if (!is.null(new)) errors$se[!new$complete] <- NA
  errors
}

# The same from a linear fit's covariance
linear_errors <- function(fit, new, with_noise, request) {
  if (has_coded(fit)) {
    fit <- with_dummies(fit, absorbed = TRUE)
    if (!is.null(new)) new$x <- predictor_columns(with_coded(new$frame, NULL), fit$contrasts)
  }
  found <- coefficient_covariance(fit, request)
  parts <- found$parts
  design <- parts$design
  lacking <- any(found$unknown) && !found$caveats$withheld
  at <- function(x) sqrt(row_squares(design, found$root, x)) + if (lacking) NA else 0
  own <- if (with_noise || is.null(new)) at(design$x)
  x <- if (is.null(new)) design$x else new$x
  list(
    se = replace(if (is.null(new)) own else at(x), outside_span(design, x), NA),
    own = own, df = found$df, deleted = parts$deleted, noise = parts$noise,
    informative = design$hat <= full_leverage, caveats = found$caveats,
    sigma = goodness_of_fit(fit, fit$df.residual, parts$scale)$sigma
  )
}

# The same from a kernel fit's half samples
kernel_errors <- function(fit, new, cluster) {
  halves <- half_sample_errors(fit, new$x, cluster)
  list(
    se = if (is.null(new)) halves$own else halves$new, own = halves$own, df = halves$df,
    deleted = halves$deleted, informative = TRUE, sigma = stats::sigma(fit),
    noise = noise_of(fit, input_of(fit)$x, halves$deleted, final_weights(fit))
  )
}
