# A fit's settings, with the values that it chose in place of the defaults
fixed_settings <- function(fit) {
  settings <- fit$settings
  settings[c("cost", "epsilon")] <- fit[c("cost", "epsilon")]
  if (!is_linear(fit)) settings$kernel$gamma <- fit$kernel$gamma
  settings
}

refit_with_weights <- function(input, weights, settings, rule = NULL) {
  input$weights <- weights
  settings$control$progress <- FALSE
  # The caller counts the refits that did not converge, and warns once.
  suppressWarnings(fit_regression(input, settings, rule), classes = "svrtrim_warning")
}

with_response <- function(input, response) {
  input$frame[[1]] <- response
  input
}

warn_unconverged_refits <- function(converged) {
  if (all(converged)) return(invisible())
  warn(
    "convergence", sum(!converged), " of ", count_of(length(converged), "refit"),
    " did not converge. Raise `max_iterations` in svr_control(), or lower the cost."
  )
}
