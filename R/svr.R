#' Support vector regression
#'
#' Fits all rows, to a certified optimum. [svr_trim()] removes the outliers first.
#'
#' The fit minimises `|w|^2 / 2 + cost * sum(loss(y - f(x)))`, with a free intercept unless the
#' formula has none. `weight_type` says how `weights` enter the sum.
#'
#' | `loss` | Value at residual `r` |
#' |---|---|
#' | `"epsilon"` | `max(0, abs(r) - epsilon)` |
#' | `"laplace"` | `abs(r)` |
#' | `"huber"` | `r^2 / (4 * epsilon)` up to `abs(r) = 2 * epsilon`, then `abs(r) - epsilon` |
#' | `"gaussian"` | `r^2 / 2` |
#'
#' The response is never rescaled: `epsilon`, `cost` and the coefficients are in the data's units.
#' With `scale = FALSE` the problem is that of `e1071::svm(scale = FALSE)`. Factors, contrasts,
#' interactions, offsets and missing values work as in [lm()]. A constant column gets the
#' coefficient 0, and collinear columns share theirs.
#'
#' @section Kinds of column:
#' | Column | How it is read |
#' |---|---|
#' | Text | As a factor. Numbers stored as text are an error. |
#' | Dates, times | As days and as seconds since 1970. |
#' | `difftime`, `units` | In their own units. New rows and offsets are converted to the fit's. |
#' | `integer64` | As numbers, up to 2^53; as an id or a cluster, at any size. |
#' | haven's labelled | As their codes, with SPSS's user-missing ones missing. |
#'
#' Write `haven::as_factor(x)` in the formula for labelled categories. Levels that differ only by
#' case, spaces, punctuation or Unicode form give a warning; the last needs the utf8 package.
#'
#' @param formula A formula, as for [lm()].
#' @param data A data frame, list or environment that holds the variables. Above a million
#'   values a fit shares its predictors with a data frame, and objects if it finds that they were
#'   sorted or rewritten in place. It always copies a `data.table`. `svr()` and `svr_trim()`
#'   also take a [table in a database][svrtrim_database].
#' @param x A numeric or logical matrix, a data frame or a vector of predictors.
#' @param y Numeric vector: the response, one value for each row of `x`.
#' @param weights Numeric vector, zero or more: by default inverse variances, as in [lm()]. See
#'   `weight_type`. A row of weight 0 is left out.
#' @param subset Logical, integer or character vector: the rows to use.
#' @param na.action Function or its name: what to do with missing values, as in [lm()].
#' @param kernel String (`"linear"`, `"rbf"` or `"polynomial"`) or a [kernel][kernels].
#' @param loss String: `"epsilon"`, `"laplace"`, `"huber"` or `"gaussian"`. `NULL` is
#'   `"epsilon"`. If no `epsilon` is given, it is `"huber"` where the response is coarse, as ratings
#'   and counts are, or where its ties would hold a coefficient at exactly zero.
#' @param cost Positive number: the weight of the loss against the penalty. For a linear fit `NULL`
#'   makes shrinkage negligible beside the standard errors. For a kernel it chooses by
#'   cross-validation on a sample.
#' @param epsilon Number, zero or more: half the tube's height. `NULL` is 0.61 times a robust
#'   estimate of the noise (0.67 for Huber's loss), the most efficient width under normal errors.
#' @param scale Logical: whether the penalty and the kernel see robustly standardised predictors.
#' @param control A list from [svr_control()].
#' @param weight_type String. `"precision"`: `weights` are inverse variances, as [lm()] takes them.
#'   The squared loss is multiplied by the weight, and any other by its root. `"sampling"`: a row
#'   stands for `weights` rows, and is as noisy as any other, as in a survey. The loss is multiplied
#'   by the weight, so a whole-number weight fits like a repeated row.
#' @param id What to call the rows in tables and plots: a formula such as `~patient` or
#'   `~site + visit`, column names, or a vector with a value for each row. Ids may repeat or be
#'   missing. An id's column is left out of a formula's `.`, and out of `x`.
#' @param cluster Groups of rows whose errors may be correlated: a formula such as `~school`, a
#'   column's name, or a vector with a value for each row, none missing. Standard errors then allow
#'   for the groups, and resampling takes them whole. `~a^b` is the combinations of two columns.
#' @param ... Must be empty.
#' @return A list of class `svrtrim_svr`, described in [svrtrim_fit].
#' @seealso [svr_trim()], [svr_tune()], [max_epsilon()]
#' @examples
#' fit <- svr(stack.loss ~ ., stackloss)
#' fit
#' predict(fit, data.frame(Air.Flow = 60, Water.Temp = 20, Acid.Conc. = 85))
#'
#' svr(as.matrix(stackloss[1:3]), stackloss$stack.loss, loss = "huber")
#' @export
svr <- function(x, ...) UseMethod("svr", dispatch_on(x, ...))

#' @rdname svr
#' @export
svr.formula <- function(formula, data, weights, subset, na.action, kernel = "linear",
                        loss = NULL, cost = NULL, epsilon = NULL, scale = TRUE,
                        control = svr_control(), weight_type = "precision", id = NULL,
                        cluster = NULL, ...) {
  check_dots_empty(...)
  settings <- regression_settings(kernel, loss, cost, epsilon, scale, control, weight_type)
  if (!missing(data) && is_lazy_table(data)) {
    return(fit_database("svr", match.call(), environment(), parent.frame(), settings))
  }
  fit_regression(read_input("svr", match.call(), environment(), parent.frame(), settings), settings)
}

#' @rdname svr
#' @export
svr.default <- function(x, y, weights = NULL, subset = NULL, na.action, kernel = "linear",
                        loss = NULL, cost = NULL, epsilon = NULL, scale = TRUE,
                        control = svr_control(), weight_type = "precision", id = NULL,
                        cluster = NULL, ...) {
  check_dots_empty(...)
  settings <- regression_settings(kernel, loss, cost, epsilon, scale, control, weight_type)
  fit_regression(read_input("svr", match.call(), environment(), parent.frame(), settings), settings)
}
