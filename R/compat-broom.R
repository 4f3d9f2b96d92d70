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
#' @param ... `method` and `resamples` are passed to [summary.svrtrim_svr()] and `confint()`.
#'   Table-making packages send other arguments, which are ignored.
#' @return A table.
#' @seealso [augment.svrtrim_svr()], [reporting]
#' @examplesIf requireNamespace("generics", quietly = TRUE)
#' fit <- svr_trim(stack.loss ~ ., stackloss)
#' generics::tidy(fit, conf.int = TRUE)
#' generics::glance(fit)
#' @name tidiers
NULL

#' @rdname tidiers
#' @exportS3Method generics::tidy
tidy.svrtrim_fit <- function(x, conf.int = FALSE, conf.level = 0.95, exponentiate = FALSE, ...) {
  x <- open_fit(x)
  estimates <- stats::coef(x)
  unknown <- function(count) matrix(NA_real_, length(estimates), count)
  has_errors <- inherits(x, "svrtrim_svr") && is_linear(x)
  found <- if (has_errors) call_with_known(summary.svrtrim_svr, x, ...)
  tests <- found$coefficients %||% cbind(estimates, unknown(3))
  table <- data.frame(as.character(names(estimates)), unname(tests))
  names(table) <- c("term", "estimate", "std.error", "statistic", "p.value")
  if (check_flag(conf.int, "conf.int")) {
    level <- check_number(conf.level, "conf.level", "share")
    limits <- if (has_errors) call_with_known(confint.svrtrim_svr, x, level = level, ...)
    table[c("conf.low", "conf.high")] <- as.data.frame(limits %||% unknown(2))
  } else if (has_errors) {
    # A table has no room for summary()'s notes. confint() gives the same warning.
    warn_unreliable(found)
  }
  if (check_flag(exponentiate, "exponentiate")) {
    logged <- intersect(c("estimate", "conf.low", "conf.high"), names(table))
    table[logged] <- exp(table[logged])
  }
  as_tidy_table(table)
}

#' Call a method with those of the arguments that it knows
#' @param .method Function.
#' @param .fit An `svrtrim_svr`.
#' @param ... Any arguments.
#' @noRd
call_with_known <- function(.method, .fit, ...) {
  given <- list(...)
  known <- given[intersect(names(given), names(formals(.method)))]
  do.call(.method, c(list(quote(.fit)), known))
}

#' @rdname tidiers
#' @exportS3Method generics::glance
glance.svrtrim_svr <- function(x, ...) {
  found <- call_with_known(summary.svrtrim_svr, x, ...)
  test <- as.vector(found$fstatistic %||% rep(NA_real_, 3))
  as_tidy_table(data.frame(
    r.squared = found$r.squared, adj.r.squared = found$adj.r.squared,
    sigma = found$sigma, statistic = test[1],
    p.value = stats::pf(test[1], test[2], test[3], lower.tail = FALSE), df = test[2],
    cost = x$cost, epsilon = x$epsilon, df.residual = found$df[2],
    row_counts(x)
  ))
}

#' @rdname tidiers
#' @exportS3Method generics::glance
glance.svrtrim_svc <- function(x, ...) {
  as_tidy_table(data.frame(summary(x)[c("accuracy", "influence", "k", "margin")], row_counts(x)))
}

#' @exportS3Method generics::tidy
tidy.svrtrim_tune <- function(x, ...) as_tidy_table(open_fit(x, "svrtrim_tune")$table)

#' @exportS3Method generics::glance
glance.svrtrim_tune <- function(x, ...) {
  as_tidy_table(cbind(glance.svrtrim_svr(x$fit, ...), cv.error = x$best$error))
}

#' @param fit An `svrtrim_fit`.
#' @noRd
row_counts <- function(fit) {
  list(support.vectors = length(fit$support), outliers = length(fit$removed), nobs = fit$nobs)
}

#' @param table Data frame.
#' @noRd
as_tidy_table <- function(table) {
  rownames(table) <- NULL
  attributes(table)[c("terms", "na.action", "column_names")] <- NULL
  if (!requireNamespace("tibble", quietly = TRUE)) return(table)
  tibble::as_tibble(table, .name_repair = "minimal")
}
