#' Using a fit with other packages
#'
#' None of these packages is needed, and none needs setting up. Those that test or give intervals
#' take them from [vcov()][vcov.svrtrim_svr], so they need a linear fit, and they follow the
#' fitter's `cluster`. What constant or collinear columns leave undetermined is `NA` or an error.
#'
#' \describe{
#'   \item{broom}{See [tidiers] and [augment()][augment.svrtrim_svr].}
#'   \item{sandwich}{See [svrtrim_sandwich].}
#'   \item{lmtest}{`coeftest()`, `coefci()` and `waldtest()`, which take `cluster`. Its tests of
#'     residuals, such as `bptest()`, refit the model by least squares on all rows.}
#'   \item{car}{`linearHypothesis()` and `Anova()` give Wald F tests, and take `cluster`, as do
#'     `Confint()` and `deltaMethod()`. `vif()` comes from the correlations of the estimates.}
#'   \item{emmeans}{Takes `cluster` and `vcov.`. The reference grid holds covariates at their means
#'     over the kept rows.}
#'   \item{marginaleffects}{Without `newdata`, it predicts and averages over the kept rows.
#'     Give `vcov = FALSE` for a kernel fit.}
#'   \item{modelsummary}{Shows the numbers of `tidy()` and `glance()`, and takes `vcov` in any form.
#'     It reads `"classical"` and `"iid"` as a model's default, which here is the sandwich; for
#'     [lm()]'s standard errors give `vcov = function(fit) vcov(fit, vcov = "classical")`.}
#'   \item{parameters}{`model_parameters()`, `standard_error()`, `ci()` and `p_value()`, which take
#'     `cluster` and `vcov`.}
#'   \item{performance}{`r2()` and `model_performance()` give the figures of `summary()`, and
#'     `check_outliers()` marks the rows that were removed.}
#'   \item{gtsummary}{`tbl_regression()` passes `cluster` and `vcov` to `tidy()`. Its N counts the
#'     kept rows.}
#'   \item{ggplot2}{`geom_smooth(method = svr_trim)` draws the fit and its confidence band. Pass
#'     settings as `method.args = list(kernel = "rbf")`. `ggplot(fit)` has the columns of
#'     `augment()`. See also [autoplot()][plot.svrtrim_svr].}
#'   \item{parsnip, caret}{See [svrtrim_parsnip] and [caret_svr_trim()].}
#' }
#' @examplesIf requireNamespace("emmeans", quietly = TRUE)
#' emmeans::emmeans(svr_trim(breaks ~ wool + tension, warpbreaks), "tension")
#' @name reporting
NULL
