#' Do the conclusions depend on the removed rows?
#'
#' Gives each coefficient with its interval in four fits: by least squares and by the SVR, with and
#' without the removed rows. A sentence says which conclusions change. All four have the same terms,
#' weights, offset and clusters. A cost or epsilon left to the data is chosen afresh for each SVR.
#'
#' @section Intervals and conclusions:
#' The least-squares estimates are those of [lm()]. Every interval comes from the
#' [sandwich covariance][vcov.svrtrim_svr], so that the fits differ only in their loss and their
#' rows. Least squares after removal takes the kept rows as given, as `lm()` on [cleaned()] data
#' would; the SVR's interval also allows for the removal.
#'
#' An effect is *positive* or *negative* if its whole interval is, and otherwise *unclear*. A
#' conclusion changes when that word does. An effect that is near the border can change with a small
#' move, so read the intervals too.
#'
#' @section Distances:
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
#' @param level Number between 0 and 1: the intervals' confidence level.
#' @param cluster As for [vcov()][vcov.svrtrim_svr]; `NULL` uses the fit's own.
#' @return A data frame of class `svrtrim_comparison`, with a row for least squares and for each
#'   SVR: the `method`, the `rows` fitted, the mean distances `vertical` and `perpendicular` over
#'   the kept rows, `vertical_all` and `perpendicular_all` over all rows, and a column for each
#'   coefficient. Its attribute `conclusions` holds the sentences.
#' @seealso [compared_models()] for `tidy()` and modelsummary, [plot()][plot.svrtrim_comparison],
#'   and [removal_note()].
#' @examplesIf requireNamespace("MASS", quietly = TRUE)
#' comparison <- compare_fits(svr_trim(time ~ dist + climb, MASS::hills))
#' comparison
#' plot(comparison)
#' @export
compare_fits <- function(fit, level = 0.95, cluster = NULL) {
  fit <- open_regression(fit)
  level <- check_number(level, "level", "share")
  if (!is.null(cluster)) {
    open_linear(fit, "`cluster`", "It has no coefficients to compare.")
    fit$roles$cluster <- cluster_of(fit, cluster)
    fit$settings$independent <- isFALSE(cluster)
  }
  input <- input_of(fit)
  screened <- !is.null(fit$rule)
  trimmed <- if (screened) fit else fit_regression(input, fit$settings, rule_robust())
  plain <- if (screened) fit_regression(input, fit$settings) else fit
  sensitivity <- if (is_linear(fit)) {
    compared_estimates(c(least_squares_pair(trimmed, input), list(plain, trimmed)), level)
  }
  structure(
    compared_distances(plain, trimmed, input),
    class = c("svrtrim_comparison", "data.frame"),
    notes = c(
      if (!is_linear(fit)) paste0("Least squares uses the same ", format(trimmed$kernel), "."),
      describe_removed(trimmed, paste("by the", format(trimmed$rule)))
    ),
    sensitivity = sensitivity, removal = removal_facts(trimmed),
    conclusions = if (is_linear(fit)) describe_conclusions(sensitivity)
  )
}

# Least squares with and without the removed rows, as fits that have standard errors
least_squares_pair <- function(fit, input) {
  settings <- least_squares_settings(fit)
  before <- fit_regression(input, settings)
  if (length(fit$removed) == 0) return(list(before, before))
  list(before, fit_regression(input_of(fit, which(!is_removed(fit))), settings))
}

least_squares_settings <- function(fit) {
  replace(fit$settings, c("loss", "cost", "epsilon", "scale"), list("gaussian", NULL, NULL, TRUE))
}

# The table of mean distances and coefficients
compared_distances <- function(plain, trimmed, input) {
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
  if (is_linear(plain)) table <- cbind(table, do.call(rbind, lapply(fits, `[[`, "coefficients")))
  with_names(table, make.unique(names(table)))
}

# The fit's model under the squared loss, on all rows
# Returns as much of a fit as `compare_fits()` reads.
fit_least_squares <- function(fit, input) {
  if (!is_linear(fit)) {
    settings <- fixed_settings(fit)
    settings[c("loss", "cost", "epsilon")] <- list("gaussian", NULL, NULL)
    return(fit_regression(input, settings))
  }
  if (has_absorbed(fit)) {
    found <- fit_regression(input, least_squares_settings(fit))
    found$coefficients[is_aliased(found)] <- NA
    return(found)
  }
  weights <- input$weights %||% rep(1, input$x$rows)
  found <- stats::lm.wfit(stats::model.matrix(fit), regression_target(input), weights)
  c(found[c("coefficients", "residuals")], fit[c("kernel", "x_names")])
}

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
  sensitivity <- attr(x, "sensitivity")
  whole <- nrow(x) == 3 && NROW(sensitivity$estimates) > 0
  if (whole) print_sensitivity(sensitivity, digits)
  table <- rbind(
    "Rows fitted" = count_of(x$rows),
    if (!whole) section("Coefficients", setdiff(names(x), fixed)),
    section("Mean distance", Filter(function(name) !all(is.na(x[[name]])), distance_columns))
  )
  print(`colnames<-`(table, x$method), quote = FALSE, right = TRUE, print.gap = 2)
  say(c("", attr(x, "notes"), attr(x, "conclusions"), sprintf("Note. %s", sensitivity$caveats)))
  invisible(x)
}

print_sensitivity <- function(sensitivity, digits) {
  table <- with_limits(sensitivity)
  values <- as.matrix(table[c("estimate", "conf.low", "conf.high")])
  table$cell <- apply(values, 1, interval_cell, digits)
  cells <- by_method(table, "cell")
  rownames(cells) <- paste0("  ", rownames(cells))
  pair <- function(columns) cells[, columns, drop = FALSE]
  shown <- rbind("Least squares" = "", pair(1:2), SVR = "", pair(3:4))
  colnames(shown) <- c("All rows", "After removal")
  say(paste0(
    "Coefficients, with ", format(100 * sensitivity$level), "% intervals from ", sensitivity$errors,
    ":"
  ))
  print(shown, quote = FALSE, right = TRUE, print.gap = 2)
  writeLines("")
}

# An estimate and its interval, all to the decimals that the largest of the three deserves
# `values`: the estimate and its limits.
interval_cell <- function(values, digits) {
  size <- max(abs(values), 1e-300, na.rm = TRUE)
  decimals <- max(digits, 2) - 1 - floor(log10(size))
  text <- if (size > 1e9 || size < 1e-5) {
    format(values, digits = max(digits, 2), trim = TRUE)
  } else {
    sprintf("%.*f", as.integer(max(decimals, 0)), values)
  }
  paste0(text[1], if (!is.na(values[2])) paste0(" [", text[2], ", ", text[3], "]"))
}
