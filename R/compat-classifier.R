# What broom and parsnip need from a classifier.

#' @rdname augment.svrtrim_svr
#' @section Classifiers:
#' A classifier adds the class as `.fitted`, `.decision`, the second class's `.probability` and, for
#' its own rows, `.outlier`.
#' @exportS3Method generics::augment
augment.svrtrim_svc <- function(x, data = stats::model.frame(x), newdata = NULL, ...) {
  x$na.action <- NULL
  x <- open_fit(x)
  decision <- stats::predict(x, newdata, type = "decision", ...)
  columns <- list(
    .fitted = classify(decision, x$levels), .decision = decision,
    .probability = calibrated_probability(x$calibration, decision)
  )
  if (!is.null(newdata)) return(add_columns(augmented_table(newdata, x), columns))
  add_own_columns(data, x, c(columns, list(.outlier = is_removed(x))))
}

#' How parsnip gets each type of prediction from a classifier
#' @noRd
parsnip_class_predictions <- function() {
  both_classes <- function(result, object) {
    with_names(data.frame(1 - unname(result), unname(result)), object$fit$levels)
  }
  list(
    class = parsnip_prediction(function(result, object) unname(result)),
    prob = parsnip_prediction(both_classes, type = "prob"),
    raw = parsnip_prediction(NULL)
  )
}
