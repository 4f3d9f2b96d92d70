#' A model for caret
#'
#' Lets `caret::train()` tune and fit [svr_trim()]. Further arguments of `train()`, such as `loss`
#' and `rule`, reach the fitter, and so do its `weights`.
#'
#' The parameters are `cost` and `epsilon`, with `gamma` for a kernel and `degree` for a polynomial.
#' The default grid lies around the values that `svr_trim()` would choose, so it suits the data's
#' units. Outliers in the held-out rows swamp the RMSE, so prefer `metric = "MAE"`. [svr_tune()]
#' does the same job faster.
#'
#' @param kernel String: `"linear"`, `"rbf"` or `"polynomial"`.
#' @return A list to pass as the `method` of `caret::train()`.
#' @examples
#' caret_svr_trim("rbf")$parameters
#'
#' # Loading caret takes several seconds
#' if (interactive() && requireNamespace("caret", quietly = TRUE)) {
#'   caret::train(dist ~ speed, cars, method = caret_svr_trim(), metric = "MAE", tuneLength = 2,
#'                trControl = caret::trainControl("cv", number = 3))
#' }
#' @export
caret_svr_trim <- function(kernel = c("linear", "rbf", "polynomial")) {
  kernel <- check_choice(kernel, "kernel", c("linear", "rbf", "polynomial"))
  labels <- c(cost = "Cost", epsilon = "Epsilon", gamma = "Gamma", degree = "Degree")
  labels <- labels[seq_len(switch(kernel, linear = 2, rbf = 3, polynomial = 4))]
  list(
    label = paste("Support Vector Regression with Outlier Removal,", format(as_kernel(kernel))),
    library = "svrtrim",
    type = "Regression",
    parameters = data.frame(parameter = names(labels), class = "numeric", label = unname(labels)),
    grid = function(x, y, len = 3, search = "grid") caret_grid(x, y, len, search, kernel),
    # nolint start: object_name_linter. caret passes these arguments by name.
    fit = function(x, y, wts, param, lev, last, classProbs, ...) {
      chosen <- kernel_with(kernel, list(gamma = param$gamma, degree = param$degree))
      svr_trim(
        x, y, weights = wts, kernel = eval(chosen), cost = param$cost, epsilon = param$epsilon, ...
      )
    },
    predict = function(modelFit, newdata, submodels = NULL) stats::predict(modelFit, newdata),
    # nolint end
    prob = NULL,
    # The simplest model comes first.
    sort = function(x) {
      flexibility <- unname(x[intersect(c("degree", "gamma", "cost"), names(x))])
      x[do.call(order, c(flexibility, list(-x$epsilon))), , drop = FALSE]
    }
  )
}

#' Settings to try, spread around the defaults on a logarithmic scale
#' @param x,y As for [svr()].
#' @param count Integer: the values of each parameter, or the settings in a random search.
#' @param search String: `"grid"` or `"random"`.
#' @param kernel String.
#' @noRd
caret_grid <- function(x, y, count, search, kernel) {
  pilot <- svr_trim(x, y, kernel = kernel)
  centres <- c(cost = pilot$cost, epsilon = pilot$epsilon, gamma = pilot$kernel$gamma)
  # In powers of ten. A linear fit's default cost has no shrinkage, so the choices lie below it.
  spans <- list(
    cost = if (kernel == "linear") c(-6, 0) else c(-1, 1),
    epsilon = c(-0.4, 0.4), gamma = c(-0.5, 0.5)
  )
  random <- search == "random"
  values <- Map(function(centre, span) {
    if (random) return(centre * 10^stats::runif(count, span[1], span[2]))
    if (count == 1) centre else unique(centre * 10^seq(span[1], span[2], length.out = count))
  }, centres, spans[names(centres)])
  if (kernel == "polynomial") {
    values$degree <- if (random) sample(3, count, replace = TRUE) else utils::tail(1:3, count)
  }
  if (random) as.data.frame(values) else expand.grid(values, KEEP.OUT.ATTRS = FALSE)
}
