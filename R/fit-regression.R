#' Fit a regression to checked input
#' @param input List from `read_input()` or `input_of()`.
#' @param settings List from `regression_settings()`.
#' @param rule An `svrtrim_rule`, or `NULL` to keep every row.
#' @noRd
fit_regression <- function(input, settings, rule = NULL) {
  core <- core_settings(settings, input)
  table <- core_table(input, regression_target(input), settings$weight_type)
  result <- run_core(
    function(core) cpp_regression(table, input$weights, core, rule), core, settings$control
  )
  fit <- new_regression(result, input, settings, core)
  if (is.null(rule)) return(fit)
  findings <- result$verdict$findings
  fit <- mark_removed(fit, as.integer(findings$outlier), "svrtrim_svr_trim")
  if (is_linear(fit)) fit$df.residual <- fit$nobs - fit$rank
  fit$rule <- rule
  noise <- result$detector
  for (flag in c("heavy", "skewed", "exact", "tied")) noise[[flag]] <- isTRUE(noise[[flag]] == 1)
  noise$along <- noise$along %||% 0
  fit$verdict <- list(
    findings = findings, scores = result$verdict$scores, cutoffs = noise$cutoffs, noise = noise,
    spared = as.integer(findings$last_of_level), too_few_rows = !is.null(findings$too_few_rows)
  )
  warn_about_trimming(fit, input, grouping_factors(input$frame))
  fit
}

#' The response less any offset
#' @param input List from `read_input()`.
#' @noRd
regression_target <- function(input) {
  y <- numeric_response(input$frame)
  if (is.null(input$offset)) y else y - input$offset
}

#' @param result List from the core.
#' @param input List from `read_input()`.
#' @param settings List from `regression_settings()`.
#' @param core List from `core_settings()`.
#' @noRd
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

#' @param fit An `svrtrim_svr_trim`.
#' @param input List from `read_input()`.
#' @param factors Named list of factors whose levels were protected.
#' @noRd
warn_about_trimming <- function(fit, input, factors) {
  if (fit$verdict$too_few_rows) {
    warn(
      "trimming", "There are too few rows (", fit$nobs, ") for ",
      count_of(length(input$x$names), "predictor column"),
      " to tell an outlier from the rest, so none was removed."
    )
  }
  spared <- fit$verdict$spared
  if (length(spared) > 0) {
    others <- kept_rows(fit)
    others[spared] <- FALSE
    emptied <- unlist(Map(function(name, values) {
      sprintf("level \"%s\" of `%s`", setdiff(values[spared], values[others]), name)
    }, names(factors), factors))
    warn(
      "trimming", "Every row of ", listing(emptied), " was flagged. They were kept, since ",
      "nothing else could estimate the level; check rows ", listing(fit$rows[spared]), "."
    )
  }
  if (length(fit$removed) == 0 || !input$intercept) return(invisible())
  suspects <- which(fit$predictor$spread == 0)
  lost <- Filter(function(j) {
    values <- predictor_column(input$x, j)
    any(values[fit$removed] != values[which.max(kept_rows(fit))])
  }, suspects)
  if (length(lost) > 0) {
    warn(
      "trimming", "Only the removed rows varied in ", listing(input$x$names[lost], "`"),
      ", so the fit says nothing about its effect."
    )
  }
}
