# A fit as ggplot()'s data.

#' @exportS3Method ggplot2::fortify
fortify.svrtrim_svr <- function(model, data = stats::model.frame(model), ...) {
  table <- as.data.frame(augment.svrtrim_svr(model, data, ...))
  # The name that ggplot2 gives this column for lm().
  table$.stdresid <- table$.std.resid
  table
}
