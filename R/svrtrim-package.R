#' svrtrim: support vector regression with outlier removal
#'
#' [svr_trim()] names the bad rows of a table, and fits a support vector regression to the rest. By
#' default a robust least-squares rule names the rows, and the support vector regression is fitted
#' once. [svc_trim()] finds mislabelled rows with a soft-margin classifier. [svr()] and [svc()] fit
#' all rows, and [svr_tune()] cross-validates the settings.
#'
#' After a fit, [outliers()] lists the rows, [wrong_values()] says which of their values are wrong,
#' and [cleaned()] gives the table without them. [compare_fits()] shows whether the conclusions
#' depend on them, and [removal_note()] writes the paragraph for a report.
#'
#' @section Conditions:
#' Every error inherits from `svrtrim_error` and every warning from `svrtrim_warning`. A more
#' specific class names the kind.
#'
#' | Class | Cause |
#' |---|---|
#' | `svrtrim_error_argument` | An argument is wrong, or `data` is not the table that was fitted. |
#' | `svrtrim_error_data` | A column cannot be read or used. |
#' | `svrtrim_error_influence` | A classifier's `influence` gives no boundary. |
#' | `svrtrim_error_memory` | The job would not fit in memory. |
#' | `svrtrim_error_database` | A database failed, or its table changed during the fit. |
#' | `svrtrim_error_unsupported` | This kind of fit cannot do what was asked. |
#' | `svrtrim_warning_convergence` | A fit stopped short of its tolerance. |
#' | `svrtrim_warning_data` | A column looks mistaken, as with levels that differ only by case. |
#' | `svrtrim_warning_ignored` | An argument, a level or some rows had no effect on the result. |
#' | `svrtrim_warning_inference` | Standard errors or predictions are rough, or not estimable. |
#' | `svrtrim_warning_trimming` | The rule could not judge the rows, spared some, or removed many. |
#'
#' @references
#' Malik, G. (2010) *Support Vector Regression for Outlier Removal*. M.Tech. dissertation, Indian
#' Statistical Institute, Kolkata.
#'
#' Dai, Y., Tanaka, J. and Watanabe, O. (2002) On the influence of outliers in the soft margin SVM
#' framework.
#'
#' @useDynLib svrtrim, .registration = TRUE
#' @importFrom Rcpp loadModule
#' @keywords internal
"_PACKAGE"
