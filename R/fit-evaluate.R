# The fitted function, without any offset, at the given predictors
evaluate_fit <- function(fit, x) {
  predictor <- fit$predictor
  if (is_linear(fit)) {
    values <- all_coefficients(fit)
    predictor <- list(intercept = values[[1]], coefficients = in_core_order(values[-1], x))
  }
  predictor$kernel <- fit$kernel
  cpp_predict(x, predictor, quiet_runtime(fit$settings$control))
}

# The fitted function at new rows, offset included; `NA` where a predictor is missing
evaluate_new <- function(fit, new) {
  values <- evaluate_fit(fit, new$x) + (new$offset %||% 0)
  values[!new$complete] <- NA
  with_names(values, row_names(new$frame))
}

# The fitted values without names or offset
fitted_function <- function(fit) {
  values <- unname(fit$fitted.values)
  if (is.null(fit$offset)) values else values - fit$offset
}
