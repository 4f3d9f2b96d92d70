#' Outlier rules
#'
#' How [svr_trim()] decides which rows to remove. Pass one of these, or its name, as `rule`.
#'
#' @section The robust rule:
#' The fit to all rows is believed first, and the burden of proof is on removal. A row's score is
#' its residual from a least-squares fit without it, in its own standard deviations. One model of
#' the noise turns scores into p-values, and Benjamini and Hochberg's procedure flags rows. The
#' noise is learnt from the same rows, so the false discovery rate is held near `level`, not exactly
#' at it.
#'
#' * The spread may follow the fitted value, the weights, and any variables and factors at once.
#'   The tails may be heavy or skewed. What the data cannot settle widens the p-values. No tail
#'   excuses a few rows that empty space parts from all the others.
#' * More than 4% of the rows are a *crowd*. In a small table it takes four rows, or under 24 rows
#'   more than one in eight. A crowd goes only if it contradicts the fit to all rows and empty space
#'   parts it from the rest: the larger the crowd, the wider the space. Much more is asked if it may
#'   be a group, because it keeps to some fitted values and the other rows fit unevenly. Otherwise
#'   its rows are kept as *suspects*, with a warning of class `svrtrim_warning_crowd`.
#' * A row that only normal noise would flag is a suspect too. So are rows on a smooth bend and,
#'   among the fit's own rows, replicates that agree with each other, since the model is then the
#'   likelier fault.
#' * Rounded readings, repeated rows, floors, ceilings and mostly-zero amounts are ordinary data. A
#'   value that many rows share far from all the others, such as -999, is an error. In a
#'   predictor it is a real value if the responses went with it.
#' * A far point that lies on the line is kept.
#' * With fewer than three rows for every two columns, or a large [sparse matrix][svrtrim_sparse], a
#'   row is judged by a ridge regression on the other rows instead. That needs 20 rows, and finds
#'   only errors that are large beside the error of such a prediction.
#'
#' The flags do not depend on `loss`, `cost`, `epsilon` or the radial basis kernel's `gamma`, nor on
#' units or the order of rows, columns and levels. Above 200,000 rows the order can move the cut-off
#' a little. `vignette("methods")` has the details.
#'
#' @section The thesis's rule:
#' Malik's rule fits all rows, and flags a support vector whose slack (its distance outside the
#' tube) is at least `k` standard deviations of the support vectors' slacks. It finds a few gross
#' errors. It also flags about 1% of clean rows, finds nothing once a tenth of the rows are bad, and
#' misses bad leverage points. It gives no p-values.
#'
#' @param level Number between 0 and 1: the false discovery rate.
#' @param spread One-sided formula: the variables that the noise's spread may follow, which need not
#'   be in the model. `~1` is a constant spread, and `NULL` learns it from the fitted value, the
#'   weights and the model's variables. Weights of `weight_type = "precision"` always apply.
#' @param tails String: `"learn"`, or `"normal"`, which removes the suspects in the tails too.
#' @param crowds String: `"glaring"`, or `"any"`, which removes every crowd that a high-breakdown
#'   fit rejects. Use that when you know that the model is right and many rows are wrong.
#' @param k Positive number: the cut-off in standard deviations.
#' @param measure String: what is compared with the cut-off. The thesis can be read as meaning the
#'   `"slack"` or the `"distance"` from the fit, which flags more.
#' @param passes Whole number: how many times to flag and refit. `Inf` goes on until a pass flags
#'   nothing.
#' @return A list of class `svrtrim_rule`.
#' @references
#' Benjamini, Y. and Hochberg, Y. (1995) Controlling the false discovery rate. *Journal of the Royal
#' Statistical Society B* 57, 289-300.
#'
#' Malik, G. (2010) *Support Vector Regression for Outlier Removal*. M.Tech. dissertation, Indian
#' Statistical Institute, Kolkata.
#'
#' Rousseeuw, P. J. and Van Driessen, K. (2006) Computing LTS regression for large data sets. *Data
#' Mining and Knowledge Discovery* 12, 29-45.
#' @examples
#' outliers(svr_trim(stack.loss ~ ., stackloss, rule = rule_robust(crowds = "any")))
#'
#' set.seed(1)
#' d <- thesis_data()
#' outliers(svr_trim(y ~ x1 + x2 + x3 + x4, d, rule = rule_thesis(k = 4)))
#' @name rules
NULL

#' @rdname rules
#' @export
rule_robust <- function(level = 0.05, spread = NULL, tails = c("learn", "normal"),
                        crowds = c("glaring", "any")) {
  if (!is.null(spread) && !(inherits(spread, "formula") && length(spread) == 2)) {
    abort_argument("spread", "a one-sided formula such as ~batch, or NULL", spread)
  }
  structure(
    list(
      name = "robust", level = check_number(level, "level", "share"), spread = spread,
      tails = check_choice(tails, "tails", c("learn", "normal")),
      crowds = check_choice(crowds, "crowds", c("glaring", "any"))
    ),
    class = "svrtrim_rule"
  )
}

#' @rdname rules
#' @export
rule_thesis <- function(k = 4, measure = c("slack", "distance"), passes = 1) {
  structure(
    list(
      name = "thesis",
      k = check_number(k, "k"),
      measure = check_choice(measure, "measure", c("slack", "distance")),
      passes = check_number(passes, "passes", "count_limit")
    ),
    class = "svrtrim_rule"
  )
}

as_rule <- function(rule) {
  if (is.function(rule)) rule <- rule()
  if (inherits(rule, "svrtrim_rule")) return(rule)
  switch(check_choice(rule, "rule", c("robust", "thesis")),
    robust = rule_robust(),
    thesis = rule_thesis()
  )
}

#' @export
format.svrtrim_rule <- function(x, ...) {
  if (x$name == "robust") {
    spread <- if (!is.null(x$spread)) paste(", spread", deparse1(x$spread))
    tails <- if (identical(x$tails, "normal")) ", normal tails"
    crowds <- if (identical(x$crowds, "any")) ", any crowd"
    return(paste0("robust rule (level ", format(x$level), spread, tails, crowds, ")"))
  }
  passes <- if (is.infinite(x$passes)) ", repeated" else paste0(", up to ", x$passes, " passes")
  paste0("thesis's rule (", x$measure, " of ", format(x$k), " sd", if (x$passes > 1) passes, ")")
}

#' @export
print.svrtrim_rule <- print.svrtrim_kernel
