#' The parsnip engine
#'
#' `set_engine("svrtrim")` works for `svm_linear()`, `svm_rbf()` and `svm_poly()` once both packages
#' are loaded, in either order. Regression uses [svr_trim()] and classification [svc_trim()].
#'
#' `margin` is `epsilon`, and `rbf_sigma` and `scale_factor` are `gamma`. `cost` and `margin` are in
#' the response's units, so set their ranges when tuning. Whatever is left out is chosen from the
#' data. A classifier has neither: give `influence` to `set_engine()`.
#'
#' In a regression, `importance_weights()` are inverse variances, as they are for the `"lm"` engine.
#' `frequency_weights()` count repeated rows, so they get `weight_type = "sampling"`. Give
#' `weight_type` to `set_engine()` to choose for yourself.
#'
#' `predict()` gives the types `"numeric"`, `"conf_int"` and `"pred_int"`, or
#' `"class"` and `"prob"`, and `"raw"`. `std_error = TRUE` adds the standard error of the fit to a
#' confidence interval, and that of a new row to a prediction interval. See [tidymodels] for
#' `outliers()` and `cleaned()`.
#'
#' `set_engine()` also takes the fitter's other arguments, the `offset` and `rank` of a
#' [kernel][kernels], and `trim = FALSE`, which keeps every row.
#' @examplesIf requireNamespace("parsnip", quietly = TRUE)
#' model <- parsnip::set_engine(parsnip::svm_linear("regression"), "svrtrim", loss = "huber")
#' stops <- cars
#' stops$dist[10] <- 170
#' fit <- parsnip::fit(model, dist ~ speed, stops)
#' predict(fit, stops[1:3, ])
#' outliers(fit)
#' @name svrtrim_parsnip
NULL

#' The function that parsnip calls
#'
#' It is exported for the [parsnip engine][svrtrim_parsnip].
#'
#' @param formula,data,weights The model, a data frame, and a numeric vector or `NULL`.
#' @param mode String: `"regression"` or `"classification"`.
#' @param kernel String: the kernel's name.
#' @param gamma,degree,offset,rank As in [kernels], or `NULL` for the default.
#' @param trim Logical: `FALSE` keeps every row, with [svr()] or [svc()].
#' @param ... Passed to the fitter.
#' @return The fit.
#' @keywords internal
#' @export
fit_for_parsnip <- function(formula, data, weights = NULL, mode = "regression", kernel = "linear",
                            gamma = NULL, degree = NULL, offset = NULL, rank = NULL, trim = TRUE,
                            ...) {
  regression <- check_choice(mode, "mode", c("regression", "classification")) == "regression"
  if (!regression && any(c("cost", "epsilon") %in% ...names())) {
    abort("argument", "A classifier has no `cost` or `margin`. Give `influence` to set_engine().")
  }
  fitter <- paste0(if (regression) "svr" else "svc", if (check_flag(trim, "trim")) "_trim")
  kernel <- kernel_with(kernel, list(gamma = gamma, degree = degree, offset = offset, rank = rank))
  arguments <- list(kernel = kernel, ...)
  # parsnip passes frequency weights as integers, and all others as doubles.
  if (regression && is.integer(weights)) arguments <- for_frequencies(arguments)
  fit_by_name(fitter, formula, data, weights, arguments)
}

# A regression's arguments, when its weights count repeated rows
for_frequencies <- function(arguments) {
  arguments$weight_type <- arguments[["weight_type"]] %||% "sampling"
  arguments
}

# Fit by a call that names the data, so that it prints briefly; the formula's environment holds it
# `fitter`: an exported function's name.
fit_by_name <- function(fitter, formula, data, weights, arguments) {
  home <- list2env(list(data = data, .case_weights = weights), parent = environment(formula))
  environment(formula) <- home
  arguments <- c(
    list(formula = formula, data = quote(data)),
    if (!is.null(weights)) list(weights = quote(.case_weights)),
    arguments
  )
  eval(as.call(c(call("::", quote(svrtrim), as.name(fitter)), arguments)), home)
}

# The `kernel` argument of a call
kernel_with <- function(name, parameters) {
  kernel <- as_kernel(name)
  parameters <- Filter(Negate(is.null), parameters)
  if (length(parameters) == 0) return(kernel$name)
  idle <- setdiff(names(parameters), names(kernel))
  if (length(idle) > 0) abort("argument", "The ", kernel$name, " kernel has no `", idle[1], "`.")
  as.call(c(call("::", quote(svrtrim), as.name(paste0("kernel_", kernel$name))), parameters))
}

parsnip_models <- list(
  svm_linear = list(kernel = "linear", arguments = c(cost = "cost", margin = "epsilon")),
  svm_rbf = list(
    kernel = "rbf", arguments = c(cost = "cost", margin = "epsilon", rbf_sigma = "gamma")
  ),
  svm_poly = list(
    kernel = "polynomial",
    arguments = c(cost = "cost", margin = "epsilon", degree = "degree", scale_factor = "gamma")
  )
)

register_parsnip <- function(...) {
  for (model in names(parsnip_models)) {
    if ("svrtrim" %in% parsnip::get_from_env(model)$engine) next
    for (mode in c("regression", "classification")) register_parsnip_mode(model, mode)
    arguments <- parsnip_models[[model]]$arguments
    for (name in names(arguments)) {
      range <- switch(name, margin = "svm_margin", degree = "degree_int", name)
      parsnip::set_model_arg(
        model, "svrtrim", name, arguments[[name]], list(pkg = "dials", fun = range), FALSE
      )
    }
  }
}

register_parsnip_mode <- function(model, mode) {
  parsnip::set_model_engine(model, mode, "svrtrim")
  parsnip::set_dependency(model, "svrtrim", "svrtrim", mode)
  parsnip::set_fit(model, mode, "svrtrim", list(
    interface = "formula", protect = c("formula", "data", "weights"),
    func = c(pkg = "svrtrim", fun = "fit_for_parsnip"),
    defaults = list(mode = mode, kernel = parsnip_models[[model]]$kernel)
  ))
  # The fitter codes factors itself, and needs them whole to keep every level.
  parsnip::set_encoding(model, mode, "svrtrim", list(
    predictor_indicators = "none", compute_intercept = FALSE, remove_intercept = FALSE,
    allow_sparse_x = FALSE
  ))
  predictions <- parsnip_predictions(mode)
  for (type in names(predictions)) {
    parsnip::set_pred(model, mode, "svrtrim", type, predictions[[type]])
  }
}

# How parsnip gets each type of prediction
parsnip_predictions <- function(mode) {
  if (mode == "classification") return(parsnip_class_predictions())
  interval <- function(kind, type) {
    limits <- function(result, object) {
      ends <- unname(result$fit[, c("lwr", "upr"), drop = FALSE])
      table <- data.frame(.pred_lower = ends[, 1], .pred_upper = ends[, 2])
      if (isTRUE(object$spec$method$pred[[type]]$extras$std_error)) {
        noise <- if (kind == "prediction") result$residual.scale else 0
        table$.std_error <- sqrt(unname(result$se.fit)^2 + noise^2)
      }
      table
    }
    parsnip_prediction(limits, se.fit = TRUE, interval = kind, level = quote(level))
  }
  list(
    numeric = parsnip_prediction(function(result, object) unname(result)),
    raw = parsnip_prediction(NULL),
    conf_int = interval("confidence", "conf_int"), pred_int = interval("prediction", "pred_int")
  )
}

# One type of prediction, as `parsnip::set_pred()` takes it
parsnip_prediction <- function(post, ...) {
  arguments <- list(object = quote(object$fit), newdata = quote(new_data), ...)
  list(pre = NULL, post = post, func = c(fun = "predict"), args = arguments)
}
