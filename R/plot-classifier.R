#' Plot a classifier
#'
#' \describe{
#'   \item{1, `"boundary"`}{For two numeric predictors: the rows and the boundaries, and for two
#'     classes the edges of the margin at the two thresholds.}
#'   \item{2, `"decision"`}{Each row's decision value, against the predictor if there is one and
#'     otherwise by class. With more than two classes, how far its own class's score leads.}
#'   \item{3, `"labels"`}{The given label against the one that [outliers()] suggests. Rows off the
#'     diagonal are in doubt, and a crowded cell shows two classes that are confused.}
#' }
#' Removed rows are filled triangles and suspects filled squares, and every one is drawn. The first
#' two panels show the final fit, which did not judge the rows and may put a borderline one on its
#' own side. A row that the robust rule left out for a far value is not drawn.
#'
#' @param x,object A fit from [svc()] or [svc_trim()].
#' @param which Numbers or names of the panels to draw. `NULL` draws the boundary if it can, and
#'   otherwise the decision values of two classes or the labels of more.
#' @inheritParams plot.svrtrim_svr
#' @inherit plot.svrtrim_svr return
#' @examples
#' flowers <- droplevels(iris[51:150, ])
#' plot(svc_trim(Species ~ Petal.Length + Petal.Width, flowers))
#' plot(svc_trim(Species ~ ., flowers))
#'
#' flowers <- iris
#' flowers$Species[c(1, 60, 110)] <- c("virginica", "setosa", "setosa")
#' plot(svc_trim(Species ~ ., flowers), which = "labels")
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
