#' Choose the cost, epsilon and kernel parameters by cross-validation
#'
#' Tries every combination of the values given, and refits the best on all rows. Each fit starts
#' from its neighbour on the grid, and the folds come from a fixed shuffle, so the result is
#' repeatable and R's random generator is left alone.
#'
#' With a kernel, the parameters that are left `NULL` are searched by a walk. It starts at the
#' untuned fit's values, tries their neighbours, and moves to the best for as long as that gains
#' half a standard error.
#'
#' The `error` is a root mean square of the held-out residuals, each capped at four of their own
#' robust standard deviations, so that wrong rows in a held-out fold do not decide. It depends on
#' nothing else that was tried, so errors from two calls compare two formulas, kernels or losses,
#' provided that the response and the rows are the same; the folds then are too.
#'
#' With a `rule`, each fold's training rows are trimmed on their own. With a `cluster`, the folds
#' take whole clusters, and `se` allows for them.
#'
#' @inheritParams svr_trim
#' @param cost,epsilon,gamma Numeric vectors of values to try. `NULL` tries a range around the
#'   value that the untuned fit would choose, or the `gamma` that `kernel` holds.
#' @param degree,offset Numeric vectors of values for a polynomial kernel; `NULL` keeps `kernel`'s.
#' @param rule `NULL` tunes [svr()]. A string or a [rule][rules] tunes [svr_trim()].
#' @param folds Whole number from 2 to the number of rows, or of clusters. `NULL` is 10, or a fold
#'   for each if there are fewer.
#' @return A list of class `svrtrim_tune`: `table`, a data frame with a row for each setting tried,
#'   its `error` and that error's standard error `se`; `best`, the best row; `fit`, the fit with
#'   that setting; and `folds`, each complete row's fold, or 0 if it has no weight. `predict()`,
#'   `coef()`, `fitted()`, `residuals()`, `nobs()`, `summary()`, `vcov()`, `confint()`,
#'   `outliers()`, `cleaned()` and `max_epsilon()` pass on to the fit.
#' @examples
#' tuned <- svr_tune(dist ~ speed, cars, kernel = "rbf", cost = c(10, 100), gamma = c(0.1, 1))
#' tuned
#' predict(tuned, data.frame(speed = 20))
#' @export
svr_tune <- function(x, ...) UseMethod("svr_tune", dispatch_on(x, ...))

#' @rdname svr_tune
#' @export
svr_tune.formula <- function(formula, data, weights, subset, na.action, kernel = "linear",
                             loss = NULL, cost = NULL, epsilon = NULL, scale = TRUE,
                             control = svr_control(), rule = NULL, gamma = NULL, degree = NULL,
                             offset = NULL, folds = NULL, weight_type = "precision", id = NULL,
                             keep = NULL, cluster = NULL, ...) {
  check_dots_empty(...)
  if (!is.null(epsilon)) loss <- loss %||% "epsilon"
  settings <- regression_settings(kernel, loss, NULL, NULL, scale, control, weight_type)
  if (!is.null(rule)) rule <- as_rule(rule)
  input <- read_input("svr_tune", match.call(), environment(), parent.frame(), settings, rule)
  tune_regression(input, settings, rule, mget(tuned_parameters), folds)
}

#' @rdname svr_tune
#' @export
svr_tune.default <- function(x, y, weights = NULL, subset = NULL, na.action, kernel = "linear",
                             loss = NULL, cost = NULL, epsilon = NULL, scale = TRUE,
                             control = svr_control(), rule = NULL, gamma = NULL, degree = NULL,
                             offset = NULL, folds = NULL, weight_type = "precision", id = NULL,
                             keep = NULL, cluster = NULL, ...) {
  check_dots_empty(...)
  if (!is.null(epsilon)) loss <- loss %||% "epsilon"
  settings <- regression_settings(kernel, loss, NULL, NULL, scale, control, weight_type)
  if (!is.null(rule)) rule <- as_rule(rule)
  input <- read_input("svr_tune", match.call(), environment(), parent.frame(), settings, rule)
  tune_regression(input, settings, rule, mget(tuned_parameters), folds)
}

#' @export
print.svrtrim_tune <- function(x, digits = max(3, getOption("digits") - 3), ...) {
  print_call(x$call)
  say(paste0(
    count_of(nrow(x$table), "setting"), " tried by ", max(x$folds),
    "-fold cross-validation. The best:"
  ))
  print(utils::head(x$table[order(x$table$error), ], 5), digits = digits, row.names = FALSE)
  fit <- open_fit(x$fit)
  say(c("", describe_regression(fit, digits), describe_loss(fit)))
  say(c(describe_solution(fit), describe_trimming(fit)))
  invisible(x)
}

#' @export
predict.svrtrim_tune <- function(object, ...) stats::predict(object$fit, ...)

#' @export
coef.svrtrim_tune <- function(object, ...) stats::coef(object$fit, ...)

#' @export
fitted.svrtrim_tune <- function(object, ...) stats::fitted(object$fit, ...)

#' @export
residuals.svrtrim_tune <- function(object, ...) stats::residuals(object$fit, ...)

#' @export
nobs.svrtrim_tune <- function(object, ...) stats::nobs(object$fit, ...)

#' @export
summary.svrtrim_tune <- function(object, ...) summary(object$fit, ...)

#' @export
vcov.svrtrim_tune <- function(object, ...) stats::vcov(object$fit, ...)

#' @export
confint.svrtrim_tune <- function(object, parm, level = 0.95, ...) {
  stats::confint(object$fit, parm, level, ...)
}

#' @export
outliers.svrtrim_tune <- function(fit, all = FALSE, newdata = NULL, suspects = FALSE, ...) {
  outliers(fit$fit, all, newdata, suspects, ...)
}
