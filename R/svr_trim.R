#' Remove the outliers, and fit the rest
#'
#' Names the rows that do not belong, and fits a support vector regression to the rest. The default
#' cost, epsilon and scaling come from the rows that are kept.
#'
#' By default the rows are named by a robust least-squares [rule][rules], which has fits of its own,
#' and the support vector regression is fitted once. The thesis's rule instead fits it to all rows,
#' flags by that fit, and refits.
#'
#' With `time` or `subject`, each row is judged by its neighbours instead: see [svrtrim_series].
#'
#' Removal never empties a factor level: if all of a level's rows are flagged they are kept, with a
#' warning. With too few rows to judge any, all are kept, with a warning.
#'
#' @inheritParams svr
#' @param rule String (`"robust"` or `"thesis"`) or a [rule][rules].
#' @param keep Rows known to be right, which are scored but never removed: a logical vector, in
#'   which `NA` counts as `FALSE`, positions, or ids or row names as text. It is evaluated in
#'   `data`, like `subset`.
#' @param time What orders the rows, if they are a series or repeated visits: a formula such as
#'   `~stamp`, a column's name, or a vector. A number, `Date` or `POSIXct`.
#' @param subject Rows that belong together, such as a patient's, a firm's or a sensor's, given in
#'   the same ways. It is the default `cluster`. The columns of `time` and `subject` are left out of
#'   a formula's `.`, and out of `x`.
#' @param decisions A data frame of a reviewer's [decisions], which override the rule, or `NULL`.
#' @return A list of class `svrtrim_svr_trim`, described in [svrtrim_fit]. Its fitted values and
#'   residuals include the removed rows.
#' @seealso [outliers()] lists the removed rows and [cleaned()] drops them from the table.
#'   [compare_fits()] shows what they did, and [removal_note()] describes them for a report.
#' @examplesIf requireNamespace("MASS", quietly = TRUE)
#' fit <- svr_trim(time ~ dist + climb, data = MASS::hills)
#' fit
#' outliers(fit)
#'
#' # The thesis's rule and settings
#' svr_trim(time ~ dist + climb, MASS::hills, rule = "thesis", cost = 100, epsilon = 0.5,
#'          scale = FALSE)
#'
#' # A curve
#' svr_trim(accel ~ times, MASS::mcycle, kernel = "rbf")
#' @export
svr_trim <- function(x, ...) UseMethod("svr_trim", dispatch_on(x, ...))

#' @rdname svr_trim
#' @export
svr_trim.formula <- function(formula, data, weights, subset, na.action, kernel = "linear",
                             loss = NULL, cost = NULL, epsilon = NULL, scale = TRUE,
                             control = svr_control(), rule = "robust", weight_type = "precision",
                             id = NULL, keep = NULL, cluster = NULL, time = NULL, subject = NULL,
                             decisions = NULL, ...) {
  check_dots_empty(...)
  settings <- regression_settings(kernel, loss, cost, epsilon, scale, control, weight_type)
  rule <- as_rule(rule)
  if (!missing(data) && is_lazy_table(data)) {
    return(fit_database("svr_trim", match.call(), environment(), parent.frame(), settings, rule))
  }
  fit_trimmed("svr_trim", match.call(), environment(), parent.frame(), settings, rule)
}

#' @rdname svr_trim
#' @export
svr_trim.default <- function(x, y, weights = NULL, subset = NULL, na.action, kernel = "linear",
                             loss = NULL, cost = NULL, epsilon = NULL, scale = TRUE,
                             control = svr_control(), rule = "robust", weight_type = "precision",
                             id = NULL, keep = NULL, cluster = NULL, time = NULL, subject = NULL,
                             decisions = NULL, ...) {
  check_dots_empty(...)
  settings <- regression_settings(kernel, loss, cost, epsilon, scale, control, weight_type)
  rule <- as_rule(rule)
  fit_trimmed("svr_trim", match.call(), environment(), parent.frame(), settings, rule)
}
