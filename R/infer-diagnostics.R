#' Residuals, leverage and other diagnostics
#'
#' The accessors of an [lm()] report. Those that describe rows give one value for each row of the
#' model frame, removed rows included, and pad with `NA` under `na.exclude`.
#'
#' \describe{
#'   \item{`sigma()`}{The root mean square residual of the kept rows, corrected for degrees of
#'     freedom. Gross errors, beyond six robust standard deviations, are left out. With sampling
#'     weights it is in the response's units; with precisions it is for a row of weight 1.}
#'   \item{`df.residual()`}{The kept rows less the number of independent coefficients. For a kernel
#'     that number is how closely the fitted values follow the responses: the count of rows on the
#'     tube's edge or, for a smooth loss, an estimate from one refit.}
#'   \item{`weights()`}{Those given, or `NULL`. `type = "final"` has 0 for the removed rows.}
#'   \item{`hatvalues()`}{The least-squares leverage among the kept rows, and 0 for the others.}
#'   \item{`rstandard()`, `rstudent()`}{The residual over its standard deviation, which is larger
#'     for a removed row, since the fit has not seen it. `rstudent()` leaves each row out of its own
#'     `sigma()`. Neither follows a changing spread, as the scores of [outliers()] do. A kernel fit
#'     makes no allowance for leverage. Precisions count as they do in [lm()].}
#'   \item{`cooks.distance()`}{Cook's formula: how far least squares would move if a kept row were
#'     left out, or a removed row put back. The bounded losses move less.}
#'   \item{`deviance()`}{The weighted sum of the kept rows' squared residuals.}
#'   \item{`logLik()`, `AIC()`, `BIC()`, `extractAIC()`}{An error: the fit has no likelihood.}
#' }
#' @param object,model A fit from [svr()] or [svr_trim()]; a linear one for `hatvalues()`,
#'   `cooks.distance()` and partial residuals.
#' @param type String. For `residuals()`, `"response"` or `"working"` (the same); `"pearson"` or
#'   `"deviance"`, which are multiplied by the root of the weights; or `"partial"`, which adds each
#'   term. For `weights()`, `"prior"` or `"final"`. For `rstandard()`, `"sd.1"`, or for a linear fit
#'   `"predictive"`: the residual had the row been left out, exactly so under the squared loss.
#' @param full Logical: whether to name the rows that are not in the final fit too. Every column is
#'   in the fit, so `variable.names()` always names them all.
#' @param ... For the arguments that other packages pass to any model.
#' @return A number, or a vector named by row. Partial residuals are a matrix.
#' @examples
#' fit <- svr_trim(Fertility ~ ., swiss)
#' sigma(fit)
#' head(cbind(rstandard(fit), hatvalues(fit), cooks.distance(fit)))
#' @importFrom stats sigma df.residual weights hatvalues rstandard rstudent cooks.distance deviance
#' @importFrom stats case.names variable.names logLik extractAIC
#' @name svrtrim_diagnostics
NULL

#' @rdname svrtrim_diagnostics
#' @export
sigma.svrtrim_svr <- function(object, ...) {
  check_dots_harmless(...)
  object <- open_fit(object)
  scale <- if (is_linear(object) && !lacks_covariance(object)) linear_residuals(object)$scale
  goodness_of_fit(object, stats::df.residual(object), scale)$sigma
}

#' @rdname svrtrim_diagnostics
#' @export
df.residual.svrtrim_svr <- function(object, ...) {
  check_dots_harmless(...)
  object[["df.residual"]] %||% max(object$nobs - kernel_freedom(open_fit(object)), 0)
}

# The sum of each fitted value's derivative in its own response
kernel_freedom <- function(fit) {
  weights <- final_weights(fit)
  if (has_corners(fit)) {
    slopes <- abs(loss_slopes(fit))
    return(max(sum(weights > 0 & slopes > 1e-6 & slopes < 1 - 1e-6), 1))
  }
  # Nudge every response up or down, and see how much of that the fit follows.
  size <- 0.2 * max(stats::median(abs(fit$residuals[weights > 0])), residual_resolution(fit))
  signs <- c(0, -1, 1)[cpp_folds(weights, 2) + 1]
  input <- with_response(input_of(fit), numeric_response(fit$model) + size * signs)
  refit <- refit_with_weights(input, weights, fixed_settings(fit))
  max(round(sum(signs * (refit$fitted.values - fit$fitted.values)) / size), 1)
}

# Name one value for each row of the model frame, and pad for `na.exclude`
by_row <- function(fit, values) {
  stats::naresid(fit$na.action, with_names(values, row_names(fit$model)))
}

#' @rdname svrtrim_diagnostics
#' @export
residuals.svrtrim_svr <- function(object, type = "response", ...) {
  check_dots_harmless(...)
  type <- check_choice(type, "type", c("response", "working", "pearson", "deviance", "partial"))
  values <- switch(type,
    pearson = ,
    deviance = object$residuals * sqrt(object$weights %||% 1),
    partial = object$residuals + predict_terms(object)$fit,
    object$residuals
  )
  stats::naresid(object$na.action, values)
}

#' @rdname svrtrim_diagnostics
#' @export
weights.svrtrim_svr <- function(object, type = c("prior", "final"), ...) {
  check_dots_harmless(...)
  # Other packages ask for "working" weights, which are those that the fit ended with.
  if (identical(type, "working")) type <- if (length(object$removed) > 0) "final" else "prior"
  if (check_choice(type, "type", c("prior", "final")) == "final") {
    return(by_row(object, final_weights(object)))
  }
  if (!is.null(object$weights)) stats::napredict(object$na.action, object$weights)
}

#' @rdname svrtrim_diagnostics
#' @export
hatvalues.svrtrim_svr <- function(model, ...) {
  check_dots_harmless(...)
  model <- open_linear(model, "hatvalues()", "See `leverage` in `outliers(fit, all = TRUE)`.")
  hat <- linear_design(model, dummies = FALSE)$hat
  by_row(model, replace(hat, hat > full_leverage, 1))
}

# Residuals over their standard deviations
# Returns a list: the `scores`; each residual's `variance` in units of its noise's; and for a linear
# fit the `design`.
standardised_residuals <- function(fit) {
  fit <- open_fit(fit)
  parts <- if (is_linear(fit)) linear_residuals(fit)
  design <- parts$design
  precisions <- row_precisions(fit)
  variance <- 1
  if (!is.null(design)) {
    relative <- if (has_precisions(fit)) precisions / design$mean_weight else 1
    variance <- ifelse(design$weights > 0, 1 - design$hat, 1 + relative * design$unit_variance)
    variance[variance < 1 - full_leverage] <- NaN
  }
  sigma <- goodness_of_fit(fit, stats::df.residual(fit), parts$scale)$sigma
  residuals <- as.vector(fit$residuals)
  resolution <- residual_resolution(fit)
  least <- resolution * sqrt(mean(precisions))
  # Rounding error is not a residual.
  if (isTRUE(sigma <= least)) residuals[abs(residuals) <= resolution] <- 0
  scores <- residuals * sqrt(precisions / variance) / max(sigma, least)
  list(scores = scores, variance = variance, design = design)
}

#' @rdname svrtrim_diagnostics
#' @export
rstandard.svrtrim_svr <- function(model, type = c("sd.1", "predictive"), ...) {
  check_dots_harmless(...)
  # The last two are glm()'s names, and are the same thing for a linear model.
  if (isTRUE(type[1] %in% c("sd.1", "deviance", "pearson"))) type <- "sd.1"
  if (check_choice(type, "type", c("sd.1", "predictive")) == "sd.1") {
    return(by_row(model, standardised_residuals(model)$scores))
  }
  model <- open_linear(model, "`type = \"predictive\"`", "Use svr_tune() for held-out errors.")
  design <- linear_design(model, dummies = FALSE)
  deleted <- if (model$loss == "gaussian") {
    unname(model$residuals) / (1 - design$hat)
  } else {
    deleted_residuals(model, design, loss_slopes(model))
  }
  by_row(model, replace(deleted, design$hat > full_leverage, NaN) * sqrt(row_precisions(model)))
}

#' @rdname svrtrim_diagnostics
#' @export
rstudent.svrtrim_svr <- function(model, ...) {
  check_dots_harmless(...)
  scores <- standardised_residuals(model)$scores
  df <- stats::df.residual(model)
  # A gross error has had no part in the scale.
  inside <- which(kept_rows(model) & scores^2 < min(df, gross_residual^2))
  scores[inside] <- scores[inside] * sqrt((df - 1) / (df - scores[inside]^2))
  by_row(model, scores)
}

#' @rdname svrtrim_diagnostics
#' @export
cooks.distance.svrtrim_svr <- function(model, ...) {
  check_dots_harmless(...)
  model <- open_linear(model, "cooks.distance()", "See `score` in `outliers(fit, all = TRUE)`.")
  found <- standardised_residuals(model)
  design <- found$design
  weights <- (model$weights %||% 1) / design$mean_weight
  influence <- design$unit_variance * if (has_precisions(model)) weights else weights^2
  by_row(model, found$scores^2 * influence / (found$variance * design_rank(design)))
}

#' @rdname svrtrim_diagnostics
#' @export
deviance.svrtrim_svr <- function(object, ...) {
  check_dots_harmless(...)
  sum(final_weights(object) * object$residuals^2)
}

#' @rdname svrtrim_diagnostics
#' @export
case.names.svrtrim_svr <- function(object, full = FALSE, ...) {
  check_dots_harmless(...)
  row_names(object$model, if (!check_flag(full, "full")) which(kept_rows(object)))
}

#' @rdname svrtrim_diagnostics
#' @export
variable.names.svrtrim_svr <- function(object, full = FALSE, ...) {
  check_dots_harmless(...)
  c(if (has_intercept(object)) "(Intercept)", object$x_names)
}

#' @rdname svrtrim_diagnostics
#' @export
logLik.svrtrim_svr <- function(object, ...) {
  abort(
    "unsupported", "A support vector regression has no likelihood, so no logLik(), AIC() or ",
    "BIC(). Compare nested fits with anova(), or settings with svr_tune()."
  )
}

#' @export
extractAIC.svrtrim_svr <- function(fit, scale, k = 2, ...) stats::logLik(fit)
