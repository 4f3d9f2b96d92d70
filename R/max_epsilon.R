#' The tube that holds every kept row
#'
#' The thesis calls the half-height of such a tube "max epsilon".
#'
#' `"thesis"` takes the largest residual among the kept rows as epsilon, and refits with it. The
#' thesis takes the perpendicular distance, but epsilon is measured vertically, and a tube of that
#' height would leave many rows outside; the perpendicular figure is reported beside it. At a low
#' cost the refit may trade a few rows for a flatter fit, and `outside` counts them.
#'
#' `"narrowest"` is the smallest tube that any hyperplane allows, a linear programme. A flexible
#' curve could pass through every row, so for a kernel fit it is the smallest tube about any curve
#' that is no rougher (in `|w|`) than the fit.
#'
#' @param fit A fit from [svr()], [svr_trim()] or [svr_tune()].
#' @param method String: `"thesis"` or `"narrowest"`.
#' @return A list of class `svrtrim_max_epsilon`: `epsilon`; `perpendicular`, the same half-height
#'   measured at right angles to the hyperplane (`NA` for a kernel); `fit`, the fit with that tube;
#'   `outside`, the number of kept rows outside it; and `method`.
#' @examples
#' fit <- svr_trim(Fertility ~ ., swiss)
#' max_epsilon(fit)
#' max_epsilon(fit, "narrowest")$epsilon
#' @export
max_epsilon <- function(fit, method = c("thesis", "narrowest")) {
  fit <- open_regression(fit)
  method <- check_choice(method, "method", c("thesis", "narrowest"))
  kept <- which(kept_rows(fit))
  input <- input_of(fit, kept)
  input$call <- match.call()
  settings <- fixed_settings(fit)
  settings$loss <- "epsilon"
  settings$epsilon <- max(abs(fit$residuals[kept]))
  # The squared loss's cost is in other units.
  if (fit$loss == "gaussian") settings["cost"] <- list(NULL)
  refit <- switch(method,
    thesis = fit_regression(input, settings),
    narrowest = fit_narrowest(fit, input, settings)
  )
  sloped <- if (method == "thesis") fit else refit
  slack <- 1e-6 * refit$epsilon + 1e-12 * max(abs(refit$fitted.values))
  structure(
    list(
      epsilon = refit$epsilon,
      perpendicular = refit$epsilon * perpendicular_factor(sloped),
      fit = refit,
      outside = sum(abs(refit$residuals) > refit$epsilon + slack),
      method = method
    ),
    class = "svrtrim_max_epsilon"
  )
}

# What turns a vertical distance into a perpendicular one
perpendicular_factor <- function(fit) {
  if (!is_linear(fit)) return(NA_real_)
  1 / sqrt(1 + sum(utils::tail(fit$coefficients, length(fit$x_names))^2))
}

fit_narrowest <- function(fit, input, settings) {
  if (!input$intercept && !is_linear(fit)) {
    abort("unsupported", "`method = \"narrowest\"` needs an intercept when there is a kernel.")
  }
  if (!is_linear(fit)) settings$kernel$rank <- Inf
  core <- core_settings(settings, input)
  target <- regression_target(input)
  # The linear programme reads no codes.
  frame <- with_coded(input$frame, NULL)
  if (has_coded(fit)) check_memory(frame, settings)
  x <- if (has_coded(fit)) predictor_columns(frame, fit$contrasts) else input$x
  result <- run_core(
    function(core) cpp_narrowest(x, target, NULL, core, fit$norm), core, settings$control
  )
  if (has_coded(fit)) result$solution$predictor <- as_coded(result$solution$predictor, input$x)
  result$cost <- Inf
  result$epsilon <- max(abs(target - result$fitted))
  result$solution$objective <- result$epsilon
  new_regression(result, input, settings, core)
}

#' @export
print.svrtrim_max_epsilon <- function(x, digits = max(3, getOption("digits") - 3), ...) {
  how <- if (x$method == "thesis") "the largest residual" else "the narrowest tube"
  perpendicular <- if (!is.na(x$perpendicular)) {
    paste0(", or ", format(x$perpendicular, digits = digits), " perpendicular")
  }
  say(c(
    paste0("Max epsilon (", how, "): ", format(x$epsilon, digits = digits), perpendicular, "."),
    paste0("Outside the tube: ", count_of(x$outside), " of ", count_of(x$fit$nobs, "row"), "."),
    ""
  ))
  print_coefficients(x$fit, digits)
  invisible(x)
}
