#' Summarise a regression
#'
#' The coefficient table, the residual scale, a robust R-squared, the settings, and which rows were
#' removed, laid out as [summary.lm()] lays them out.
#'
#' Standard errors are those of [vcov()][vcov.svrtrim_svr], which says when they do not hold. The
#' summary then prints why, and shows fewer digits or `NA`. A coefficient that the penalty has
#' biased gets no test.
#'
#' The scale and R-squared are the usual ones, over the kept rows. Any of those with a residual
#' beyond six robust standard deviations is left out too, so a gross error does not spoil them.
#'
#' The summary also says when the residuals are serially correlated in the order of the rows, unless
#' those are sorted by the response, and when skewed noise puts the fit away from the mean.
#'
#' @inheritParams vcov.svrtrim_svr
#' @param object A fit from [svr()] or [svr_trim()].
#' @param correlation Logical: whether to give the coefficients' correlations too.
#' @param x A summary.
#' @param digits Integer: significant digits.
#' @param signif.stars Logical: whether to mark small p-values.
#' @param ... `summary()` accepts the arguments that other packages pass to any model. `print()`
#'   passes its own to [printCoefmat()].
#' @return A list of class `summary.svrtrim_svr`.
#' \describe{
#'   \item{`coefficients`}{A matrix of estimates, standard errors, t values and p-values. It has no
#'     rows for a kernel fit.}
#'   \item{`sigma`, `r.squared`, `adj.r.squared`}{As above.}
#'   \item{`df`}{The model's degrees of freedom, the residual ones, and the number of coefficients.}
#'   \item{`fstatistic`}{Wald's test that every slope is zero, where there is one.}
#'   \item{`test_df`}{The degrees of freedom of the tests, which are fewer with clusters.}
#'   \item{`residuals`}{Those of the kept rows.}
#'   \item{`aliased`}{Which coefficients belong to constant or collinear columns.}
#'   \item{`notes`}{Sentences on why the standard errors may not hold; empty if they do.}
#'   \item{`skew`}{A sentence on a fit that lies away from the mean, or none.}
#'   \item{`removed`}{The removed rows' positions in the data.}
#'   \item{`call`, `terms`, `cost`, `epsilon`, `method`, `fit`}{The fit and its settings.}
#' }
#' @examples
#' fit <- svr_trim(mpg ~ wt + hp, mtcars)
#' summary(fit)
#' coef(summary(fit))
#' @export
summary.svrtrim_svr <- function(object, method = c("sandwich", "bootstrap"), resamples = 1000,
                                correlation = FALSE, ..., cluster = NULL, vcov = NULL) {
  check_dots_harmless(...)
  object <- open_fit(object)
  correlation <- check_flag(correlation, "correlation")
  if (correlation || !missing(method)) open_linear(object, "A table of coefficients")
  request <- error_request(method, resamples, cluster, vcov)
  if (lacks_covariance(object)) return(wide_summary(object, request))
  fit <- object
  # A summary asks for these many times, and so keeps them on its own copy of the fit.
  object$known_resolution <- residual_resolution(object)
  object$known_kept <- kept_positions(object)
  found <- covariance_if_linear(object, request)
  df <- stats::df.residual(object)
  table <- coefficient_table(object, found)
  goodness <- goodness_of_fit(object, df, found$parts$scale)
  clusters <- if (is.null(found)) cluster_of(object) else found$cluster
  # A covariance of the user's own may well allow for serial correlation.
  serial <- if (!identical(found$method, "supplied") && !isTRUE(found$caveats$withheld)) {
    describe_serial_correlation(object, clusters, object$nobs - df)
  }
  fields <- list(
    residuals = kept_residuals(object), coefficients = table, aliased = found$caveats$aliased,
    df = c(object$nobs - df, df, nrow(table)), fstatistic = overall_test(object, found),
    correlation = if (correlation) without_aliased(found) / tcrossprod(table[, 2]),
    method = found$method, cluster = found$cluster, test_df = found$df,
    notes = as.character(c(found$caveats$notes, serial)), rough = isTRUE(found$caveats$rough),
    skew = describe_skew(object, goodness$gross), removed = object$rows[object$removed],
    na.action = object$na.action, fit = fit
  )
  goodness$gross <- length(goodness$gross)
  structure(
    c(object[c("call", "terms", "cost", "epsilon")], Filter(Negate(is.null), fields), goodness),
    class = "summary.svrtrim_svr"
  )
}

# A linear fit's covariance; `NULL` for any other, of which none may be asked
covariance_if_linear <- function(fit, request) {
  if (inherits(fit, "svrtrim_svr") && is_linear(fit)) {
    if (!lacks_covariance(fit)) return(coefficient_covariance(fit, request))
    warn("inference", describe_width(fit))
    return(NULL)
  }
  if (!identical(request, error_request())) {
    abort(
      "unsupported", "Only a linear regression's coefficients have standard errors, so `method`, ",
      "`cluster` and `vcov` do not apply."
    )
  }
  NULL
}

# The kept rows' residuals, each times the root of any precision
kept_residuals <- function(fit) {
  if (fit$nobs == length(fit$residuals) && !has_precisions(fit)) return(fit$residuals)
  kept <- kept_positions(fit)
  values <- values_at(fit$residuals, kept)
  if (has_precisions(fit)) values <- values * sqrt(row_precisions(fit, kept))
  with_names(values, row_names(fit$model, kept))
}

# Wald's test that every slope is zero, or `NULL` if there is none
overall_test <- function(fit, found) {
  if (is.null(found) || length(fit$x_names) == 0) return(NULL)
  test <- wald_test(wald_space(fit, found), seq_along(fit$x_names) + has_intercept(fit))
  if (!is.na(test[["F"]])) c(value = test[["F"]], numdf = test[["df"]], dendf = found$df)
}

#' @rdname summary.svrtrim_svr
#' @export
print.summary.svrtrim_svr <- function(x, digits = max(3, getOption("digits") - 3),
                                      signif.stars = getOption("show.signif.stars"), ...) {
  fit <- x$fit <- open_fit(x$fit)
  print_call(x$call)
  writeLines(paste0(
    if (has_precisions(fit)) "Weighted residuals" else "Residuals",
    if (length(fit$removed) > 0) " of the kept rows", ":"
  ))
  quartiles <- stats::quantile(as.vector(x$residuals), names = FALSE)
  quartiles[abs(quartiles) <= residual_resolution(fit)] <- 0
  names(quartiles) <- c("Min", "1Q", "Median", "3Q", "Max")
  print(zapsmall(quartiles, digits + 1), digits = digits)
  writeLines("")
  if (nrow(x$coefficients) > 0) print_coefficient_table(x, digits, signif.stars, ...)
  notes <- c(x$notes, x[["skew"]])
  if (length(notes) > 0) say(paste("Note:", notes))
  if (length(notes) + nrow(x$coefficients) > 0) writeLines("")
  say(c(describe_goodness(x, digits), "", describe_regression(fit, digits), describe_loss(fit)))
  say(c(describe_solution(fit), describe_trimming(fit)))
  if (!is.null(x$correlation)) {
    writeLines(c("", "Correlation of coefficients:"))
    print(round(x$correlation, 2))
  }
  invisible(x)
}

# Print the table, with fewer digits where the standard errors are rough
print_coefficient_table <- function(x, digits, stars, ...) {
  table <- x$coefficients
  if (all(is.na(table[, 2]))) {
    writeLines("Coefficients:")
    print(table[, 1, drop = FALSE], digits = digits)
  } else {
    writeLines(paste0("Coefficients, with ", describe_errors(x$fit, x), ":"))
    if (x$rough) {
      shown <- cbind(
        format(table[, 1], digits = digits), formatC(signif(table[, 2], 2), 2, format = "fg"),
        format(round(table[, 3], 1)), format.pval(table[, 4], digits = 1, eps = 0.001)
      )
      print(`dimnames<-`(shown, dimnames(table)), quote = FALSE, right = TRUE)
    } else {
      stats::printCoefmat(table, digits = digits, signif.stars = stars, na.print = "NA", ...)
    }
  }
}

# The lines on the scale, R-squared and the overall test
describe_goodness <- function(x, digits) {
  number <- function(value) format(value, digits = digits)
  sigma <- if (isTRUE(x$sigma <= residual_resolution(x$fit))) 0 else x$sigma
  test <- x$fstatistic
  c(
    paste0(
      "Residual standard error: ", number(sigma), " on ", if (!is_linear(x$fit)) "about ",
      count_of(x$df[2]), " degrees of freedom"
    ),
    if (length(x$fit$x_names) > 0 || has_absorbed(x$fit)) {
      paste0("Robust R-squared: ", number(x$r.squared), ", adjusted: ", number(x$adj.r.squared))
    },
    if (x$gross > 0) {
      paste0("(These leave out ", count_of(x$gross, "gross error"), " still in the fit.)")
    },
    if (!is.null(test)) {
      chance <- stats::pf(test[[1]], test[[2]], test[[3]], lower.tail = FALSE)
      if (x$rough) digits <- 2
      paste0(
        "Wald F-statistic: ", number(signif(test[[1]], digits)), " on ", test[[2]], " and ",
        count_of(test[[3]]), " DF, p-value: ",
        format.pval(chance, digits, if (x$rough) 0.001 else .Machine$double.eps)
      )
    }
  )
}
