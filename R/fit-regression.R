# Fit a regression to checked input
fit_regression <- function(input, settings, rule = NULL) {
  check_sequence_rule(input, rule)
  open <- isTRUE(settings[["open_loss"]])
  settings <- settle_loss(settings, input)
  core <- core_settings(settings, input)
  table <- core_table(input, regression_target(input), settings$weight_type)
  result <- run_core(
    function(core) cpp_regression(table, input$weights, core, rule), core, settings$control
  )
  fit <- new_regression(result, input, settings, core)
  smooth <- if (open) unsnapped_settings(fit)
  if (!is.null(smooth)) return(fit_regression(input, smooth, rule))
  if (is.null(rule)) return(with_null_space(fit))
  fit <- mark_removed(fit, as.integer(result$verdict$findings$outlier), "svrtrim_svr_trim")
  fit[c("rule", "detector", "verdict")] <- list(rule, result$detector, result$verdict)
  warn_about_trimming(fit, input)
  warn_about_sequence(fit)
  with_null_space(fit)
}

# The response less any offset
regression_target <- function(input) {
  y <- numeric_response(input$frame)
  if (is.null(input$offset)) y else y - input$offset
}

new_regression <- function(result, input, settings, core) {
  fitted <- if (is.null(input$offset)) result$fitted else result$fitted + input$offset
  names <- row_names(input$frame)
  own <- list(
    fitted.values = with_names(fitted, names),
    residuals = with_names(numeric_response(input$frame) - fitted, names),
    loss = settings$loss,
    cost = result$cost,
    epsilon = result$epsilon
  )
  fit <- new_fit(result$solution, input, settings, core, own, "svrtrim_svr")
  if (is_linear(fit)) fit$df.residual <- fit$nobs - fit$rank
  fit
}
