# Fits with so many coefficients that their covariance is of no use, or out of reach.

# Up to here a covariance takes no time, so even a wide fit's is looked at for collinear columns.
few_columns <- 50

# The work on a covariance grows with the cube of the columns, and at this many takes ten seconds.
many_columns <- 2000

too_many_columns <- function(fit) length(fit$x_names) > many_columns

# Whether a linear fit is known to have no standard errors, before any work is done on them
lacks_covariance <- function(fit) {
  if (!is_linear(fit) || length(fit$predictor$spread) <= few_columns) return(FALSE)
  is_wide(fit) || has_sparse_columns(fit$prototype) && too_many_columns(fit)
}

# Whether a linear fit does not know which directions its rows leave undetermined
lacks_null_space <- function(fit) {
  rows <- attr(fit$prototype, "rows")
  is_wide(fit) ||
    has_sparse_columns(fit$prototype) && cpp_needs_first_order(rows, length(fit$x_names))
}

# Why a fit for which `lacks_covariance()` holds has no standard errors
describe_width <- function(fit) {
  coefficients <- count_of(length(fit$coefficients), "coefficient")
  paste0("There are no standard errors: ", if (is_wide(fit)) {
    paste0(
      "too few rows are left to measure the noise (", count_of(fit$nobs, "row"), " for ",
      coefficients, ")."
    )
  } else {
    paste0("the covariance of ", coefficients, " is too large to compute.")
  })
}

# The table of such a fit's coefficients
untested_coefficients <- function(fit) {
  table <- cbind(fit$coefficients, NA, NA, NA)
  `colnames<-`(table, colnames(coefficient_table(fit, NULL)))
}

# Its summary
wide_summary <- function(fit, request) {
  df <- fit$df.residual
  # A fit through every row leaves no residual to call gross.
  goodness <- goodness_of_fit(fit, df, if (is_wide(fit)) Inf)
  goodness$gross <- length(goodness$gross)
  constant <- c(if (has_intercept(fit)) FALSE, fit$predictor$spread == 0)
  fields <- list(
    residuals = kept_residuals(fit), coefficients = untested_coefficients(fit),
    aliased = with_names(constant | is_wide(fit), names(fit$coefficients)),
    df = c(fit$nobs - df, df, length(fit$coefficients)), method = request$method, test_df = df,
    notes = describe_width(fit), rough = TRUE, removed = fit$rows[fit$removed], fit = fit
  )
  fields$na.action <- fit$na.action
  structure(
    c(fit[c("call", "terms", "cost", "epsilon")], fields, goodness), class = "summary.svrtrim_svr"
  )
}
