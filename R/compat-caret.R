#' A model for caret
#'
#' Lets `caret::train()` tune and fit [svr_trim()]. Further arguments of `train()`, such as `loss`
#' and `rule`, reach the fitter and the default grid, and so do its `weights`, which are inverse
#' variances unless you also give `weight_type`.
#'
#' The parameters are `cost` and `epsilon`, with `gamma` for a kernel and `degree` for a polynomial.
#' The default grid lies around the values that `svr_trim()` would choose, so it suits the data's
#' units. Outliers in the held-out rows swamp the RMSE, so prefer `metric = "MAE"`. [svr_tune()]
#' does the same job faster.
#'
#' @param kernel String: `"linear"`, `"rbf"` or `"polynomial"`.
#' @param loss Character vector of [losses][svr] to choose among, which makes `loss` a parameter of
#'   the grid if there are several; or `NULL`. `epsilon` is 0 for a loss that has none.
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
caret_svr_trim <- function(kernel = c("linear", "rbf", "polynomial"), loss = NULL) {
  kernel <- check_choice(kernel, "kernel", c("linear", "rbf", "polynomial"))
  losses <- unique(vapply(loss, check_choice, "", "loss", loss_names))
  labels <- c(cost = "Cost", epsilon = "Epsilon", gamma = "Gamma", degree = "Degree")
  labels <- labels[seq_len(switch(kernel, linear = 2, rbf = 3, polynomial = 4))]
  parameters <- data.frame(parameter = names(labels), class = "numeric", label = unname(labels))
  if (length(losses) > 1) parameters <- rbind(parameters, c("loss", "character", "Loss"))
  list(
    label = paste("Support Vector Regression with Outlier Removal,", format(as_kernel(kernel))),
    library = "svrtrim",
    type = "Regression",
    parameters = parameters,
    grid = function(x, y, len = 3, search = "grid") {
      given <- train_arguments(parent.frame())
      grids <- lapply(caret_losses(losses, given[["loss"]], y), function(loss) {
        pilot <- do.call(svr_trim, utils::modifyList(given, list(
          x = quote(x), y = quote(y), kernel = kernel, loss = loss
        )))
        grid <- caret_grid(pilot, len, search)
        if (length(losses) > 1) cbind(grid, loss) else grid
      })
      do.call(rbind, grids)
    },
    # nolint start: object_name_linter. caret passes these arguments by name.
    fit = function(x, y, wts, param, lev, last, classProbs, loss = NULL, ...) {
      chosen <- kernel_with(kernel, list(gamma = param$gamma, degree = param$degree))
      tried <- if (is.null(param[["loss"]])) losses else as.character(param[["loss"]])
      svr_trim(
        x, y, weights = wts, kernel = eval(chosen), loss = caret_losses(tried, loss, y),
        cost = param$cost, epsilon = param$epsilon, ...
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

loss_names <- c("epsilon", "laplace", "huber", "gaussian")

# The arguments of `caret::train()` that reach the fitter. caret gives them to a model's `fit` but
# not to its `grid`, though the units of the cost depend on them.
# `frame`: that of the function which asks for the grid.
train_arguments <- function(frame) {
  if (!identical(topenv(frame), if (isNamespaceLoaded("caret")) asNamespace("caret"))) {
    return(list())
  }
  c(eval(quote(list(...)), frame), list(weights = frame[["weights"]]))
}

# The losses to try. Every fit is given an `epsilon`, so the default has to be settled here.
# `own`: those given to `caret_svr_trim()`.
caret_losses <- function(own, given, y) {
  if (length(own) > 0 && !is.null(given)) {
    abort("argument", "Give `loss` to caret_svr_trim() or to train(), not to both.")
  }
  if (length(own) > 0) return(own)
  values <- y[thin_rows(seq_along(y))]
  coarse <- coarseness(rep(1L, length(values)), values, length(y)) > 1
  given %||% if (coarse) "huber" else "epsilon"
}

# Settings to try, spread around the defaults on a logarithmic scale
# `count`: the values of each parameter, or the settings in a random search.
# `search`: `"grid"` or `"random"`.
caret_grid <- function(pilot, count, search) {
  kernel <- pilot$kernel$name
  epsilon <- if (has_tube(pilot$loss)) pilot$epsilon else 0
  centres <- c(cost = pilot$cost, epsilon = epsilon, gamma = pilot$kernel$gamma)
  # In powers of ten. A linear fit's default cost has no shrinkage, so the choices lie below it.
  spans <- list(
    cost = if (kernel != "linear") c(-1, 1) else c(if (pilot$loss == "gaussian") -12 else -6, 0),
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
