#' Scores and bread for the sandwich package
#'
#' With these, `sandwich::vcovHC()`, `vcovCL()`, `vcovHAC()` and the rest work on a linear fit.
#' `vcovHC(fit)` is [vcov(fit)][vcov.svrtrim_svr] whenever no row has leverage above 0.2.
#'
#' @param x A linear fit from [svr()] or [svr_trim()].
#' @param ... Ignored.
#' @return `estfun()` gives a matrix with a row for each row of the model frame, which is zero for a
#'   removed row, so a cluster variable needs no trimming. `bread()` gives the inverse of the mean
#'   curvature over those rows.
#' @examplesIf requireNamespace("sandwich", quietly = TRUE)
#' fit <- svr_trim(weight ~ Time, ChickWeight)
#' sandwich::vcovCL(fit, cluster = ChickWeight$Chick)
#' @name svrtrim_sandwich
#' @exportS3Method sandwich::estfun
estfun.svrtrim_svr <- function(x, ...) {
  x <- open_linear(x, "estfun()")
  scores <- final_weights(x) * loss_slopes(x) * design_matrix(x, x$model)
  attr(scores, "assign") <- attr(scores, "contrasts") <- NULL
  stats::naresid(x$na.action, scores)
}

#' @rdname svrtrim_sandwich
#' @exportS3Method sandwich::bread
bread.svrtrim_svr <- function(x, ...) {
  x <- open_linear(x, "bread()")
  parts <- linear_inference(x)
  trust <- reliability(x, parts)
  warn_unreliable(trust)
  map <- unit_map(parts$design)
  bread <- map %*% tcrossprod(parts$bread, map) * nrow(x$model) / parts$design$mean_weight
  if (trust$withheld) bread[] <- NA
  structure(bread, dimnames = rep(list(names(x$coefficients)), 2))
}
