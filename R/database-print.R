#' @export
print.svrtrim_database <- function(x, digits = max(3, getOption("digits") - 3), ...) {
  fit <- model_only(x)
  print_call(fit$call)
  print_coefficients(fit, digits)
  say(describe_database_fit(fit, digits))
  invisible(x)
}

describe_database_fit <- function(fit, digits) {
  counts <- fit$database$counts
  removed <- fit$database$removed
  left_out <- function(state, why) {
    if (counts[[state]] > 0) paste0(count_of(counts[[state]], "row"), " with ", why, " left out.")
  }
  c(
    describe_regression(fit, digits), describe_loss(fit),
    paste0(
      count_of(fit$database$support, "support vector"), " among ", count_of(fit$nobs, "row"),
      " in a database, fitted in ", fit$passes, " passes."
    ),
    if (!fit$converged) {
      paste0(
        "The fit did not converge: its duality gap is ", format(fit$duality_gap, digits = 2), "."
      )
    },
    left_out("missing", "a missing value"), left_out("weightless", "zero weight"),
    if (!is.null(fit$rule)) {
      c(
        paste0(
          "Removed ", count_of(removed), " of ", count_of(counts[["used"]], "row"), " by the ",
          format(fit$rule), ". See `outliers(fit, suspects = TRUE)`."
        ),
        describe_noise(fit), describe_misfit(fit), describe_crowd(fit$detector$crowd_share),
        describe_database_excess(fit)
      )
    }
  )
}

#' @export
summary.svrtrim_database <- function(object, method = "sandwich", resamples = 1000,
                                     correlation = FALSE, ..., cluster = NULL, vcov = NULL) {
  check_dots_harmless(...)
  fit <- model_only(object)
  correlation <- check_flag(correlation, "correlation")
  found <- coefficient_covariance(fit, error_request(method, resamples, cluster, vcov))
  table <- coefficient_table(fit, found)
  fields <- list(
    coefficients = table, aliased = found$caveats$aliased,
    df = c(fit$rank, fit$df.residual, nrow(table)), fstatistic = overall_test(fit, found),
    correlation = if (correlation) without_aliased(found) / tcrossprod(table[, 2]),
    method = found$method, test_df = found$df, notes = found$caveats$notes,
    rough = found$caveats$rough, fit = object
  )
  structure(
    c(
      fit[c("call", "terms", "cost", "epsilon")], Filter(Negate(is.null), fields),
      fit$database$goodness
    ),
    class = c("summary.svrtrim_database", "summary.svrtrim_svr")
  )
}

#' @export
print.summary.svrtrim_database <- function(x, digits = max(3, getOption("digits") - 3),
                                           signif.stars = getOption("show.signif.stars"), ...) {
  shown <- replace(x, "fit", list(plotted_fit(x$fit)))
  print_call(x$call)
  writeLines(paste0(
    if (has_precisions(shown$fit)) "Weighted residuals" else "Residuals",
    if (x$fit$database$removed > 0) " of the kept rows", ":"
  ))
  quartiles <- with_names(x$residuals, c("Min", "1Q", "Median", "3Q", "Max"))
  print(zapsmall(quartiles, digits + 1), digits = digits)
  writeLines("")
  print_coefficient_table(shown, digits, signif.stars, ...)
  if (length(x$notes) > 0) say(paste("Note:", x$notes))
  say(c("", describe_goodness(shown, digits), "", describe_database_fit(model_only(x$fit), digits)))
  if (!is.null(x$correlation)) {
    writeLines(c("", "Correlation of coefficients:"))
    print(round(x$correlation, 2))
  }
  invisible(x)
}

describe_database_excess <- function(fit) {
  describe_excess(list(removed = seq_len(fit$database$removed), nobs = fit$nobs))
}
