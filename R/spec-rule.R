#' Outlier rules
#'
#' How [svr_trim()] decides which rows to remove. Pass one of these, or its name, as `rule`.
#'
#' @section The robust rule:
#' It starts from a fit that up to half the rows cannot move, grows it over the rows that agree,
#' and scores each row by its studentised leave-one-out residual. Rows are flagged by Benjamini and
#' Hochberg's procedure, so about `level` of the flags are false and about `level` of clean samples
#' have any flag. Noise that changes along the fitted value or a predictor, and heavy or skewed
#' tails, are recognised and allowed for. A far point that lies on the line is kept.
#'
#' The flags do not depend on `loss`, `cost`, `epsilon` or the radial basis kernel's `gamma`. With a
#' kernel, neighbouring rows that rise and fall away together count as a peak and are kept.
#'
#' When most responses tie, other values that are numerous or evenly spaced, such as ratings and
#' counts, are part of the distribution; a lone value off an exact fit is an outlier.
#'
#' @section The thesis's rule:
#' Malik's rule fits all rows, and flags a support vector whose slack (its distance outside the
#' tube) is at least `k` standard deviations of the support vectors' slacks. It finds a few gross
#' errors. It also flags about 1% of clean rows, finds nothing once a tenth of the rows are bad, and
#' misses bad leverage points. It gives no p-values.
#'
#' @param level Number between 0 and 1: the false discovery rate.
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
#' outliers(svr_trim(stack.loss ~ ., stackloss, rule = rule_robust(level = 0.1)))
#'
#' set.seed(1)
#' d <- thesis_data()
#' outliers(svr_trim(y ~ x1 + x2 + x3 + x4, d, rule = rule_thesis(k = 4)))
#' @name rules
NULL

#' @rdname rules
#' @export
rule_robust <- function(level = 0.05, spread = NULL, tails = c("learn", "normal")) {
  if (!is.null(spread) && !(inherits(spread, "formula") && length(spread) == 2)) {
    abort_argument("spread", "a one-sided formula such as ~batch, or NULL", spread)
  }
  structure(
    list(
      name = "robust", level = check_number(level, "level", "share"), spread = spread,
      tails = check_choice(tails, "tails", c("learn", "normal"))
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

#' @param rule String, `svrtrim_rule` or a function that returns one.
#' @noRd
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
  if (x$name == "robust") return(paste0("robust rule (level ", format(x$level), ")"))
  passes <- if (is.infinite(x$passes)) ", repeated" else paste0(", up to ", x$passes, " passes")
  paste0("thesis's rule (", x$measure, " of ", format(x$k), " sd", if (x$passes > 1) passes, ")")
}

#' @export
print.svrtrim_rule <- print.svrtrim_kernel
