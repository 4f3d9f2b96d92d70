#' Plot a classifier
#'
#' \describe{
#'   \item{1, `"boundary"`}{For two numeric predictors: the rows, the boundary, and the edges of the
#'     margin at the two thresholds.}
#'   \item{2, `"decision"`}{Each row's decision value, against the predictor if there is one and
#'     otherwise by class.}
#' }
#' Removed rows have filled symbols, and every one is drawn. They were judged by the fit to all
#' rows, and the panels show the final fit, which may put a borderline row on its own side.
#'
#' @param x,object A fit from [svc()] or [svc_trim()].
#' @param which Numbers or names of the panels to draw. `NULL` draws the boundary if it can.
#' @inheritParams plot.svrtrim_svr
#' @inherit plot.svrtrim_svr return
#' @examples
#' flowers <- droplevels(iris[51:150, ])
#' plot(svc_trim(Species ~ Petal.Length + Petal.Width, flowers))
#' plot(svc_trim(Species ~ ., flowers))
#' @export
plot.svrtrim_svc <- function(x, which = NULL, id.n = 10, labels.id = NULL, ...) {
  draw_panels(label_panels(classifier_panels(x, which), x, id.n, labels.id), x, ...)
  invisible(x)
}

#' @rdname plot.svrtrim_svc
#' @exportS3Method ggplot2::autoplot
autoplot.svrtrim_svc <- function(object, which = NULL, id.n = 10, labels.id = NULL, ...) {
  check_dots_empty(...)
  ggplot_panels(label_panels(classifier_panels(object, which), object, id.n, labels.id))
}
