#' Compare least squares with the SVR before and after removal
#'
#' Shows what the outliers did to the fit. All three fits have the same terms, rows, weights and
#' offset. A cost or epsilon that was left to the data is chosen afresh for each SVR.
#'
#' A mean distance compares fits only if it is taken over the same rows, so there are two. The one
#' over the *kept* rows shows how well each fit describes the good data. The one over *all* rows
#' includes the outliers, and favours the fits that they pulled. Both are weighted means, and
#' neither measures the error on new data.
#'
#' A vertical distance is the size of a residual. A perpendicular one is that over
#' `sqrt(1 + sum(slopes^2))`. It mixes the units of all the columns, and a fit can shrink it just by
#' being steep.
#'
#' A kernel fit is compared with the same kernel under the squared loss. It has no slopes, so there
#' are no coefficients and the perpendicular distances are `NA`.
#'
#' @param fit A fit from [svr_trim()], [svr()] or [svr_tune()]. If it has not been screened for
#'   outliers, the default rule does so here.
#' @return A data frame of class `svrtrim_comparison`, with a row for each fit: the `method`, the
#'   `rows` fitted, the mean distances `vertical` and `perpendicular` over the kept rows,
#'   `vertical_all` and `perpendicular_all` over all rows, and a column for each coefficient. It has
#'   a [plot][plot.svrtrim_comparison] method.
#' @examples
#' comparison <- compare_fits(svr_trim(stack.loss ~ ., stackloss))
#' comparison
#' plot(comparison)
#' @export
compare_fits <- function(fit) {
  fit <- open_regression(fit)
  input <- input_of(fit)
  screened <- !is.null(fit$rule)
  trimmed <- if (screened) fit else fit_regression(input, fit$settings, rule_robust())
  plain <- if (screened) fit_regression(input, fit$settings) else fit
  fits <- list(fit_least_squares(trimmed, input), plain, trimmed)
  to_perpendicular <- vapply(fits, function(one) {
    # Least squares gives NA for an aliased column, which it has left out.
    one$coefficients[is.na(one$coefficients)] <- 0
    perpendicular_factor(one)
  }, 0)
  kept <- vapply(fits, mean_distance, 0, final_weights(trimmed))
  all <- vapply(fits, mean_distance, 0, final_weights(plain))
  table <- data.frame(
    method = c("Least squares", "SVR on all rows", "SVR after removal"),
    rows = c(plain$nobs, plain$nobs, trimmed$nobs),
    vertical = kept, perpendicular = kept * to_perpendicular,
    vertical_all = all, perpendicular_all = all * to_perpendicular
  )
  if (is_linear(fit)) table <- cbind(table, do.call(rbind, lapply(fits, `[[`, "coefficients")))
  structure(
    with_names(table, make.unique(names(table))),
    class = c("svrtrim_comparison", "data.frame"),
    notes = c(
      if (!is_linear(fit)) paste0("Least squares uses the same ", format(trimmed$kernel), "."),
      describe_removed(trimmed, paste("by the", format(trimmed$rule)))
    )
  )
}

#' The fit's model under the squared loss, on all rows
#' @param fit An `svrtrim_svr`.
#' @param input List from `input_of()`.
#' @return As much of a fit as `compare_fits()` reads.
#' @noRd
fit_least_squares <- function(fit, input) {
  if (!is_linear(fit)) {
    settings <- fixed_settings(fit)
    settings[c("loss", "cost", "epsilon")] <- list("gaussian", NULL, NULL)
    return(fit_regression(input, settings))
  }
  weights <- input$weights %||% rep(1, input$x$rows)
  found <- stats::lm.wfit(stats::model.matrix(fit), regression_target(input), weights)
  c(found[c("coefficients", "residuals")], fit[c("kernel", "x_names")])
}

#' @param fit A list with `residuals`.
#' @param weights Numeric vector.
#' @noRd
mean_distance <- function(fit, weights) stats::weighted.mean(abs(fit$residuals), weights)

distance_columns <- c(
  "Vertical, kept rows" = "vertical", "Vertical, all rows" = "vertical_all",
  "Perpendicular, kept rows" = "perpendicular", "Perpendicular, all rows" = "perpendicular_all"
)

#' @export
print.svrtrim_comparison <- function(x, digits = max(3, getOption("digits") - 3), ...) {
  fixed <- c("method", "rows", distance_columns)
  if (!all(fixed %in% names(x)) || nrow(x) == 0) return(NextMethod())
  section <- function(title, columns) {
    if (length(columns) == 0) return(NULL)
    cells <- do.call(rbind, lapply(unclass(x)[columns], format, digits = digits))
    rownames(cells) <- paste0("  ", names(columns) %||% columns)
    rbind(matrix("", 1, nrow(x), dimnames = list(title, NULL)), cells)
  }
  table <- rbind(
    "Rows fitted" = count_of(x$rows),
    section("Coefficients", setdiff(names(x), fixed)),
    section("Mean distance", Filter(function(name) !all(is.na(x[[name]])), distance_columns))
  )
  print(`colnames<-`(table, x$method), quote = FALSE, right = TRUE, print.gap = 2)
  say(c("", attr(x, "notes")))
  invisible(x)
}
