#' Robust distances from the bulk of the fit's predictors, and the distance that counts as far
#' @param fit An `svrtrim_fit`.
#' @param x List from `predictor_columns()`: the rows to measure.
#' @noRd
robust_leverage <- function(fit, x) {
  own <- input_of(fit)
  found <- cpp_robust_distance(own$x, own$weights, x, quiet_runtime(fit$settings$control))
  list(distance = found$distance, cutoff = sqrt(stats::qchisq(0.975, max(found$dimension, 1))))
}

#' @param table Data frame with a column `outlier`.
#' @param fit An `svrtrim_svr`.
#' @param x List from `predictor_columns()`.
#' @param rows Integer vector: the table's rows in `x`.
#' @noRd
add_leverage <- function(table, fit, x, rows) {
  leverage <- robust_leverage(fit, x)
  table$leverage <- leverage$distance[rows]
  table$type <- c("vertical", "bad leverage")[1 + (table$leverage > leverage$cutoff)]
  table$type[!table$outlier %in% TRUE] <- NA
  table
}
