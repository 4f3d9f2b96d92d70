#' Covariance and confidence intervals of the coefficients
#'
#' For linear fits, with any loss. The scale of the weights does not matter.
#'
#' @section The sandwich:
#' It allows the spread of the noise to change from row to row, so it holds for sampling weights and
#' for precisions that are only roughly right. Intervals use Student's t on [df.residual()] degrees
#' of freedom. Its bread is the loss's curvature, estimated at each row's leave-one-out residual by
#' a kernel that widens with the local spread. After trimming it allows for the rows near the
#' cut-off, which another sample might have judged otherwise, so standard errors grow when the
#' outliers do not stand clear. Its meat is that of `sandwich::vcovHC(fit, "HC3")`, except that a
#' row with leverage above 0.2 borrows from the rest.
#'
#' A factor of five or more levels that average under 50 rows counts as a set of effects, and so do
#' adjacent 0/1 columns that are its dummies. The other coefficients then have the standard errors
#' that they would have with it [absorbed][fixef], clustered or not.
#'
#' @section Clusters:
#' The rows of a cluster may be correlated in any way. The meat is then the jackknife's, CR3, and
#' tests have one degree of freedom fewer than there are clusters. A coefficient that rests on one
#' cluster, such as that cluster's own dummy, cannot show how clusters differ; its standard error
#' covers only the noise within them. To cluster in two ways, pass `sandwich::vcovCL()` as `vcov`.
#' With [absorbed effects][fixef] the meat has fixest's correction instead. A fit's `subject`
#' is its default cluster.
#'
#' @section A series:
#' With `time` and one subject or none, the errors allow for heteroskedasticity and autocorrelation
#' (HAC). The rows are cut into blocks of time, which serve as clusters everywhere, the bootstrap
#' included. The more the residuals persist, the longer the blocks: there are from 4 up to the root
#' of the number of rows. Tests have a degree of freedom for each block, less one for the intercept
#' and about one for each trend. Intervals are too short for a coefficient that only part of a short
#' series informs, such as the level before a step, and if the residuals wander without returning.
#'
#' @section The bootstrap:
#' It resamples the rows, removed ones included, or whole clusters, and repeats the whole fit on
#' each resample: the outlier rule, and any choice of `cost` and `epsilon`. A factor level that a
#' resample of rows misses is put back. Intervals are percentiles, widened for the number of
#' clusters. It uses R's random numbers, so call [set.seed()] first.
#'
#' @section When they do not hold:
#' A coefficient of a constant or collinear column has `NA`. So has every coefficient, with a
#' warning, if the fit is exact, has almost no rows to spare, or has almost all of them inside the
#' tube; and under the sandwich if many residuals tie on a corner of the loss. There is also a
#' warning when a small `cost` biases a coefficient by over half its standard error, and when few
#' rows, few clusters or some ties make the standard errors rough. [summary()][summary.svrtrim_svr]
#' prints the same notes.
#'
#' @param object A linear fit from [svr()] or [svr_trim()].
#' @param complete Logical. `TRUE` gives `NA` for constant and collinear columns. `FALSE` gives the
#'   singular covariance of the coefficients as the fit shares them out, which is right for any
#'   combination of them that the data determine. Either way it has a row for each of `coef()`.
#' @param method String: `"sandwich"` or `"bootstrap"`.
#' @param resamples Whole number: the bootstrap's size.
#' @param cluster One-sided formula or name of a column of the fitted data, or a vector with a value
#'   for each of its rows. `NULL` takes the fitter's `cluster`, or else its `subject`, or else its
#'   `time`. `FALSE` takes the rows as independent.
#' @param vcov Another covariance to use: a matrix; a function of the fit, which is passed any
#'   `cluster`; `"classical"`, for noise of one spread, as in [lm()]; or a type of
#'   `sandwich::vcovHC()`, such as `"HC1"`. A formula stands for `cluster`.
#' @param parm Names or positions of coefficients; all by default.
#' @param level Number between 0 and 1: the confidence level.
#' @param ... For the arguments that other packages pass to any model. A misspelt argument is an
#'   error.
#' @return A matrix with a row for each coefficient.
#' @references
#' Bell, R. M. and McCaffrey, D. F. (2002) Bias reduction in standard errors for linear regression
#' with multi-stage samples. *Survey Methodology* 28, 169-181.
#'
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
#'
#' confint(svr_trim(weight ~ Time, ChickWeight), cluster = ~Chick)
#' @importFrom stats vcov confint
#' @export
vcov.svrtrim_svr <- function(object, complete = TRUE, method = c("sandwich", "bootstrap"),
                             resamples = 1000, ..., cluster = NULL, vcov = NULL) {
  check_dots_harmless(...)
  object <- open_linear(object, "vcov()")
  complete <- check_flag(complete, "complete")
  found <- checked_covariance(object, error_request(method, resamples, cluster, vcov))
  # car takes every coefficient that is not NA to be estimable, and some of it has no methods.
  by_car <- !complete && frame_package(calling_frame("svrtrim")) == "car"
  if (complete || by_car) without_aliased(found) else found$covariance
}

#' @rdname vcov.svrtrim_svr
#' @export
confint.svrtrim_svr <- function(object, parm, level = 0.95, method = c("sandwich", "bootstrap"),
                                resamples = 1000, ..., cluster = NULL, vcov = NULL) {
  check_dots_empty(...)
  object <- open_linear(object, "confint()")
  level <- check_number(level, "level", "share")
  names <- names(object$coefficients)
  chosen <- if (missing(parm)) seq_along(names) else choose_among(parm, "parm", names)
  found <- checked_covariance(object, error_request(method, resamples, cluster, vcov))
  coefficient_limits(object, found, level)[chosen, , drop = FALSE]
}
