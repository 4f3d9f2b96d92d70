#' Tidy a fit
#'
#' Methods for the generics that the broom package exports. They return a tibble if that package is
#' installed, and otherwise a data frame.
#'
#' * `tidy()` has a row for each coefficient: `term`, `estimate`, `std.error`, `statistic` and
#'   `p.value`. The last three are `NA` for a kernel fit or a classifier.
#' * `glance()` has one row, with the measures of fit from `summary()`, the settings, and the counts
#'   `support.vectors`, `outliers` and `nobs`. There is no likelihood, so there is no AIC.
#'
#' @param x A fit from [svr()], [svr_trim()], [svc()], [svc_trim()] or [svr_tune()]. For the last,
#'   `tidy()` gives the table of settings and `glance()` describes the best fit.
#' @param conf.int Logical: whether to add `conf.low` and `conf.high`.
#' @param conf.level Number between 0 and 1.
#' @param exponentiate Logical: whether to exponentiate the estimates and their limits, as suits a
#'   logged response.
#' @param ... Table-making packages send other arguments, which are ignored. An unknown one of
#'   your own is an error.
#' @inheritParams vcov.svrtrim_svr
#' @return A table.
#' @seealso [augment.svrtrim_svr()], [reporting]
#' @examplesIf requireNamespace("generics", quietly = TRUE)
#' fit <- svr_trim(Fertility ~ ., swiss)
#' generics::tidy(fit, conf.int = TRUE)
#' generics::glance(fit)
#' @name tidiers
NULL

#' @rdname tidiers
#' @exportS3Method generics::tidy
tidy.svrtrim_fit <- function(x, conf.int = FALSE, conf.level = 0.95, exponentiate = FALSE, ...,
                             method = c("sandwich", "bootstrap"), resamples = 1000,
                             cluster = NULL, vcov = NULL) {
  check_dots_harmless(...)
  x <- open_fit(x)
  level <- if (check_flag(conf.int, "conf.int")) check_number(conf.level, "conf.level", "share")
  found <- covariance_if_linear(x, error_request(method, resamples, cluster, vcov))
  as_tidy_table(estimate_table(x, found, level, exponentiate))
}

# The coefficients as a data frame with broom's names
estimate_table <- function(fit, found, level, exponentiate) {
  estimates <- stats::coef(fit)
  unknown <- function(count) matrix(NA_real_, length(estimates), count)
  if (!is.null(found)) warn_unreliable(found$caveats)
  tests <- if (is.null(found)) cbind(estimates, unknown(3)) else coefficient_table(fit, found)
  table <- data.frame(as.character(names(estimates)), unname(tests))
  names(table) <- c("term", "estimate", "std.error", "statistic", "p.value")
  if (!is.null(level)) {
    limits <- if (is.null(found)) unknown(2) else coefficient_limits(fit, found, level)
    table[c("conf.low", "conf.high")] <- as.data.frame(limits)
  }
  if (check_flag(exponentiate, "exponentiate")) {
    logged <- intersect(c("estimate", "conf.low", "conf.high"), names(table))
    table[logged] <- exp(table[logged])
  }
  table
}

#' @rdname tidiers
#' @exportS3Method generics::glance
glance.svrtrim_svr <- function(x, ..., method = c("sandwich", "bootstrap"), resamples = 1000,
                               cluster = NULL, vcov = NULL) {
  check_dots_harmless(...)
  x <- open_fit(x)
  found <- covariance_if_linear(x, error_request(method, resamples, cluster, vcov))
  df <- stats::df.residual(x)
  test <- as.vector(overall_test(x, found) %||% rep(NA_real_, 3))
  as_tidy_table(data.frame(
    goodness_of_fit(x, df, found$parts$scale)[c("r.squared", "adj.r.squared", "sigma")],
    statistic = test[1], p.value = stats::pf(test[1], test[2], test[3], lower.tail = FALSE),
    df = test[2], cost = x$cost, epsilon = x$epsilon, df.residual = df, row_counts(x)
  ))
}

#' @exportS3Method generics::tidy
tidy.svrtrim_tune <- function(x, ...) {
  check_dots_harmless(...)
  as_tidy_table(open_fit(x, "svrtrim_tune")$table)
}

#' @exportS3Method generics::glance
glance.svrtrim_tune <- function(x, ...) {
  as_tidy_table(cbind(glance.svrtrim_svr(x$fit, ...), cv.error = x$best$error))
}

# The counts that end a glance
row_counts <- function(fit) {
  list(support.vectors = length(fit$support), outliers = length(fit$removed), nobs = fit$nobs)
}

# A table as a tibble, if that package is there
as_tidy_table <- function(table) {
  rownames(table) <- NULL
  attributes(table)[c("terms", "na.action", "column_names")] <- NULL
  if (!requireNamespace("tibble", quietly = TRUE)) return(table)
  tibble::as_tibble(table, .name_repair = "minimal")
}
