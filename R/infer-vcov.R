#' Covariance and confidence intervals of the coefficients
#'
#' For linear fits, with any loss. Weights are sampling weights, so their scale does not matter.
#'
#' @section The sandwich:
#' It allows the spread of the noise to change from row to row, and intervals use Student's t on
#' [df.residual()] degrees of freedom. Its bread is the loss's curvature, estimated at each row's
#' leave-one-out residual by a kernel that widens with the local spread. After trimming it
#' allows for the rows near the cut-off, which another sample might have judged otherwise, so
#' standard errors grow when the outliers do not stand clear. Its meat is that of
#' `sandwich::vcovHC(fit, "HC3")`, except that a row with leverage above 0.2 borrows from the rest.
#'
#' @section The bootstrap:
#' It resamples the rows, removed ones included, and repeats the whole fit on each resample: the
#' outlier rule, and any choice of `cost` and `epsilon`. A factor level that a resample misses is
#' put back. Intervals are percentiles. It uses R's random numbers, so call [set.seed()] first.
#'
#' @section When they do not hold:
#' A coefficient of a constant or collinear column has `NA`. So has every coefficient, with a
#' warning, if the fit is exact, has almost no rows to spare, or has almost all of them inside the
#' tube; and under the sandwich if many residuals tie on a corner of the loss. There is also a
#' warning when a small `cost` biases a coefficient by over half its standard error, and when few
#' rows or some ties make the standard errors rough. [summary()][summary.svrtrim_svr] prints the
#' same notes.
#'
#' @param object A linear fit from [svr()] or [svr_trim()].
#' @param complete Logical. `TRUE` gives `NA` for constant and collinear columns. `FALSE` gives the
#'   singular covariance of the coefficients as the fit shares them out, which is right for any
#'   combination of them that the data determine. Either way it has a row for each of `coef()`.
#' @param method String: `"sandwich"` or `"bootstrap"`.
#' @param resamples Whole number: the bootstrap's size.
#' @param parm Names or positions of coefficients; all by default.
#' @param level Number between 0 and 1: the confidence level.
#' @param ... Ignored by `vcov()`, to which other packages pass their own arguments. Must be empty
#'   for `confint()`.
#' @return A matrix with a row for each coefficient.
#' @references
#' MacKinnon, J. G. and White, H. (1985) Some heteroskedasticity-consistent covariance matrix
#' estimators with improved finite sample properties. *Journal of Econometrics* 29, 305-325.
#'
#' Powell, J. L. (1991) Estimation of monotonic regression models under quantile restrictions. In
#' *Nonparametric and Semiparametric Methods in Econometrics and Statistics*. Cambridge.
#' @examples
#' fit <- svr_trim(dist ~ speed, cars)
#' vcov(fit)
#' confint(fit)
#'
#' set.seed(1)
#' confint(fit, "speed", method = "bootstrap", resamples = 200)
#' @importFrom stats vcov confint
#' @export
vcov.svrtrim_svr <- function(object, complete = TRUE, method = c("sandwich", "bootstrap"),
                             resamples = 1000, ...) {
  object <- open_linear(object, "vcov()")
  complete <- check_flag(complete, "complete")
  found <- coefficient_covariance(object, method, resamples)
  warn_unreliable(found$trust)
  if (complete) without_aliased(found) else found$covariance
}

#' @rdname vcov.svrtrim_svr
#' @export
confint.svrtrim_svr <- function(object, parm, level = 0.95, method = c("sandwich", "bootstrap"),
                                resamples = 1000, ...) {
  check_dots_empty(...)
  object <- open_linear(object, "confint()")
  level <- check_number(level, "level", "share")
  names <- names(object$coefficients)
  chosen <- if (missing(parm)) seq_along(names) else choose_among(parm, "parm", names)
  found <- coefficient_covariance(object, method, resamples)
  warn_unreliable(found$trust)
  tails <- (1 + c(-1, 1) * level) / 2
  errors <- sqrt(diag(without_aliased(found)))
  limits <- if (is.null(found$draws)) {
    object$coefficients + outer(errors, stats::qt(tails, max(object$df.residual, 1)))
  } else {
    t(apply(found$draws, 2, stats::quantile, tails, type = 6))
  }
  limits[is.na(errors), ] <- NA
  percents <- format(100 * tails, trim = TRUE, scientific = FALSE, digits = 3)
  dimnames(limits) <- list(names, paste(percents, "%"))
  limits[chosen, , drop = FALSE]
}

#' @param fit A linear `svrtrim_svr`.
#' @param method,resamples As for [vcov.svrtrim_svr()].
#' @return A list: the `covariance` in the data's units, the `method`, any bootstrap `draws`, the
#'   `parts` from `linear_inference()` and the `trust` from `reliability()`.
#' @noRd
coefficient_covariance <- function(fit, method = "sandwich", resamples = 1000) {
  method <- check_choice(method, "method", c("sandwich", "bootstrap"))
  resamples <- check_number(resamples, "resamples", "count")
  if (resamples < 20) abort_argument("resamples", "at least 20", resamples)
  parts <- linear_inference(fit)
  trust <- reliability(fit, parts, method)
  draws <- if (method == "bootstrap" && !trust$withheld && length(fit$coefficients) > 0) {
    bootstrap_coefficients(fit, parts, resamples)
  }
  covariance <- if (is.null(draws)) {
    tcrossprod(unit_map(parts$design) %*% parts$root)
  } else {
    stats::cov(draws)
  }
  if (trust$withheld) covariance[] <- NA
  dimnames(covariance) <- rep(list(names(fit$coefficients)), 2)
  list(covariance = covariance, method = method, draws = draws, parts = parts, trust = trust)
}

#' @param found List from `coefficient_covariance()`.
#' @noRd
without_aliased <- function(found) {
  covariance <- found$covariance
  covariance[found$trust$aliased, ] <- NA
  covariance[, found$trust$aliased] <- NA
  covariance
}
