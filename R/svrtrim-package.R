#' svrtrim: support vector regression with outlier removal
#'
#' [svr_trim()] names the bad rows of a table, and fits a support vector regression to the rest. By
#' default a robust least-squares rule names the rows, and the support vector regression is fitted
#' once. Start with `vignette("svrtrim")`. These are the help pages, by job.
#'
#' @section Fit a regression:
#' * [svr_trim()] removes the outliers, [svr()] keeps every row, and [svr_tune()] cross-validates.
#' * With `time` or `subject`, it judges [series and repeated measures][svrtrim_series].
#' * The settings are [rules], [kernels] and [svr_control()].
#' * [The fitted object][svrtrim_fit] has a page of its own.
#'
#' @section Find and mend what is wrong:
#' * [outliers()] lists the rows, and judges new ones.
#' * [wrong_values()] says which value is wrong, and why.
#' * [audit_table()] checks a whole table with no formula, and has a [plot][plot.svrtrim_audit].
#'   [relations()] lists the rules that it learnt.
#' * [review_page()] lets a reader judge each finding, and their [decisions] come back to R.
#' * [cleaned()] drops, blanks or repairs.
#' * A fit or an audit also checks [new batches][batches].
#'
#' @section Report:
#' * [Summaries][summary.svrtrim_svr], [intervals][vcov.svrtrim_svr], [tests][anova.svrtrim_svr],
#'   [predictions][predict.svrtrim_svr] and [diagnostics][svrtrim_diagnostics].
#' * Plots of a [regression][plot.svrtrim_svr] and of a [search][plot.svrtrim_tune].
#' * [compare_fits()] shows what the removal changed, as a [plot][plot.svrtrim_comparison] or
#'   through [compared_models()]. [removal_note()] writes the paragraph.
#'
#' @section Find wrong labels:
#' * [svc_trim()] and [svc()], with their [summary][summary.svrtrim_svc],
#'   [predictions][predict.svrtrim_svc] and [plots][plot.svrtrim_svc].
#'
#' @section Large data:
#' * [Absorbed effects][fixef], [sparse predictors][svrtrim_sparse] and
#'   [tables in a database][svrtrim_database].
#'
#' @section Work with other packages:
#' * [What works with which][reporting], [tidiers], [augment][augment.svrtrim_svr] and
#'   [sandwich][svrtrim_sandwich].
#' * [tidymodels], its [parsnip engine][svrtrim_parsnip] and [step_svr_trim()].
#' * [caret_svr_trim()] and [caret_svc_trim()].
#'
#' @section Reproduce the thesis:
#' * [thesis_data()] and [max_epsilon()].
#'
#' @section Conditions:
#' Every error inherits from `svrtrim_error` and every warning from `svrtrim_warning`. A more
#' specific class names the kind.
#'
#' | Class | Cause |
#' |---|---|
#' | `svrtrim_error_argument` | An argument is wrong, or `data` is not the table that was fitted. |
#' | `svrtrim_error_data` | A column cannot be read or used. |
#' | `svrtrim_error_decisions` | A table of a reviewer's decisions cannot be read. |
#' | `svrtrim_error_influence` | A classifier's `influence` gives no boundary. |
#' | `svrtrim_error_memory` | The job would not fit in memory. |
#' | `svrtrim_error_database` | A database failed, or its table changed during the fit. |
#' | `svrtrim_error_unsupported` | This kind of fit cannot do what was asked. |
#' | `svrtrim_warning_batch` | New rows as a whole are unlike those that were fitted. |
#' | `svrtrim_warning_convergence` | A fit stopped short of its tolerance. |
#' | `svrtrim_warning_crowd` | Many rows were kept as suspects. It is also a `trimming` warning. |
#' | `svrtrim_warning_data` | A column looks mistaken, as with levels that differ only by case. |
#' | `svrtrim_warning_decisions` | Some of a reviewer's decisions could not be applied. |
#' | `svrtrim_warning_ignored` | An argument, a level or some rows had no effect on the result. |
#' | `svrtrim_warning_inference` | Standard errors or predictions are rough, or not estimable. |
#' | `svrtrim_warning_rule` | A table as a whole breaks one of the user's `rules`. |
#' | `svrtrim_warning_total` | A row is the sum of the others. |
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
"_PACKAGE"
