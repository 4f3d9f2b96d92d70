#' Using a fit with other packages
#'
#' None of these packages is needed, and none needs setting up. Those that test or give intervals
#' take them from [vcov()], so they need a linear fit.
#'
#' \describe{
#'   \item{broom}{See [tidiers] and [augment()][augment.svrtrim_svr].}
#'   \item{lmtest}{`coeftest()`, `coefci()` and `waldtest()`. Its tests of residuals, such as
#'     `bptest()`, refit the model by least squares on all rows.}
#'   \item{car}{`linearHypothesis()` and `Anova()` give Wald F tests. `vif()` comes from the
#'     correlations of the estimates.}
#'   \item{emmeans}{The reference grid holds covariates at their means over the kept rows.}
#'   \item{marginaleffects}{Averages include the removed rows, unless `newdata` leaves them out.
#'     Give `vcov = FALSE` for a kernel fit.}
#'   \item{modelsummary}{Takes its numbers from `tidy()` and `glance()`, with no option to set.}
#'   \item{ggplot2}{`geom_smooth(method = svr_trim)` draws the fit and its confidence band. Pass
#'     settings as `method.args = list(kernel = "rbf")`. `ggplot(fit)` has the columns of
#'     `augment()`. See also [autoplot()][plot.svrtrim_svr].}
#'   \item{parsnip, caret}{See [fit_for_parsnip()] and [caret_svr_trim()].}
#' }
#' @examplesIf requireNamespace("emmeans", quietly = TRUE)
#' emmeans::emmeans(svr_trim(breaks ~ wool + tension, warpbreaks), "tension")
#' @name reporting
NULL

#' @exportS3Method emmeans::recover_data
recover_data.svrtrim_svr <- function(object, data = NULL, ...) {
  terms <- stats::delete.response(object$terms)
  recovered <- emmeans::recover_data(
    object$call, terms, object$na.action, data = data, frame = stats::model.frame(object), ...
  )
  # A removed row with a wild predictor would drag the reference grid with it.
  own <- is.null(data) && is.data.frame(recovered) && nrow(recovered) == nrow(object$model)
  if (own) recovered[kept_rows(object), , drop = FALSE] else recovered
}

#' @exportS3Method emmeans::emm_basis
emm_basis.svrtrim_svr <- function(object, trms, xlev, grid, ...) {
  if (!is_linear(object)) {
    abort("unsupported", "emmeans needs a linear fit. Use predict() or marginaleffects instead.")
  }
  frame <- stats::model.frame(trms, grid, na.action = stats::na.pass, xlev = xlev)
  list(
    X = stats::model.matrix(trms, frame, object$contrasts), bhat = unname(stats::coef(object)),
    nbasis = matrix(NA), V = emmeans::.my.vcov(object, ...),
    dffun = function(k, dfargs) dfargs$df, dfargs = list(df = stats::df.residual(object)),
    misc = list()
  )
}

# car's defaults give chi-squared tests, which would not agree with summary() and anova().

#' @exportS3Method car::Anova
Anova.svrtrim_svr <- function(mod, ..., test.statistic = "F") {
  NextMethod(test.statistic = test.statistic)
}

#' @exportS3Method car::linearHypothesis
linearHypothesis.svrtrim_svr <- function(model, ..., test = "F") NextMethod(test = test)

#' lmtest's default refuses fits with different `nobs()`, and two fits may remove different rows.
#' The test uses only the larger fit's estimates, so it is enough that both were given the same.
#' @noRd
#' @exportS3Method lmtest::waldtest
waldtest.svrtrim_svr <- function(object, ..., vcov = NULL, test = c("F", "Chisq"), name = NULL) {
  fits <- list(object, ...)
  if (length(fits) == 1) fits[[2]] <- . ~ 1
  for (k in seq_along(fits)[-1]) fits[[k]] <- next_fit(fits[[k - 1]], fits[[k]], parent.frame())
  fits <- lapply(fits, function(fit) `class<-`(fit, c("svrtrim_all_rows", class(fit))))
  test <- check_choice(test, "test", c("F", "Chisq"))
  do.call(function(...) lmtest::waldtest.default(..., vcov = vcov, test = test, name = name), fits)
}

#' @export
nobs.svrtrim_all_rows <- function(object, ...) sum(used_rows(object))

#' @param fit An `svrtrim_svr`.
#' @param change Another fit, a formula to update by, or the names or positions of terms to drop.
#' @param caller Environment to refit in.
#' @noRd
next_fit <- function(fit, change, caller) {
  if (is.character(change) || is.numeric(change)) {
    labels <- attr(fit$terms, "term.labels")
    dropped <- lapply(labels[choose_among(change, "...", labels)], str2lang)
    right <- Reduce(function(rest, term) call("-", rest, term), dropped, quote(.))
    change <- stats::as.formula(call("~", quote(.), right), caller)
  }
  if (inherits(change, "formula")) {
    call <- stats::update(fit, change, evaluate = FALSE)
    # Dropping a term must not bring back the rows where it was missing.
    call$subset <- fit$rows
    return(eval(call, caller))
  }
  if (!inherits(change, "svrtrim_svr")) abort_argument("...", "fits, formulas or terms", change)
  change
}

#' modelsummary prints every digit of a number that it does not know, so these go as text
#' @noRd
#' @exportS3Method modelsummary::glance_custom
glance_custom.svrtrim_fit <- function(x, ...) {
  settings <- x[intersect(c("cost", "epsilon", "influence", "k", "margin"), names(x))]
  as.data.frame(lapply(settings, function(value) format(signif(value, 3))))
}

#' @exportS3Method ggplot2::fortify
fortify.svrtrim_svr <- function(model, data = stats::model.frame(model), ...) {
  table <- as.data.frame(augment.svrtrim_svr(model, data, ...))
  # The name that ggplot2 gives this column for lm().
  table$.stdresid <- table$.std.resid
  table
}
