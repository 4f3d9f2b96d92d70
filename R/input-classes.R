#' The response as a factor with two levels
#' @param frame Model frame.
#' @noRd
class_response <- function(frame) {
  y <- frame[[1]]
  name <- names(frame)[1]
  if (NCOL(y) != 1 || !is.atomic(y)) abort("data", "The response `", name, "` must be one column.")
  if (!is.factor(y)) {
    values <- sort(unique(as.vector(y)))
    y <- structure(match(y, values), levels = make.unique(as.character(values)), class = "factor")
  }
  if (nlevels(y) > 2 || any(tabulate(y, nlevels(y)) == 0)) y <- droplevels(y)
  if (nlevels(y) < 2) {
    abort(
      "data", "The response `", name, "` has only one class, \"", levels(y), "\"; two are needed."
    )
  }
  if (nlevels(y) > 2) {
    abort(
      "data", "The response `", name, "` has ", count_of(nlevels(y)), " classes (",
      listing(levels(y), "\""), "), but must have two. Merge them or use `subset`; for a ",
      "number, use svr()."
    )
  }
  structure(as.integer(y), levels = levels(y), class = "factor")
}

#' Each row's weight times its class's
#' @param classes Factor with two levels.
#' @param weights Numeric vector or `NULL`.
#' @param class_weights As for [svc()].
#' @noRd
combine_class_weights <- function(classes, weights, class_weights) {
  codes <- as.integer(classes)
  totals <- if (is.null(weights)) tabulate(codes, 2) else as.vector(rowsum(weights, codes))
  if (any(totals == 0)) {
    abort(
      "data", "Only one class, \"", levels(classes)[totals > 0], "\", remains: `weights` are ",
      "zero for all of the other."
    )
  }
  if (is.null(class_weights)) return(weights)
  factors <- if (identical(class_weights, "balanced")) {
    mean(totals) / totals
  } else {
    named_class_weights(class_weights, levels(classes))
  }
  (weights %||% 1) * factors[codes]
}

#' @param class_weights Any object.
#' @param levels Character vector of length 2.
#' @noRd
named_class_weights <- function(class_weights, levels) {
  valid <- is.numeric(class_weights) && length(class_weights) == 2 &&
    setequal(names(class_weights), levels) && all(is.finite(class_weights) & class_weights > 0)
  if (!valid) {
    abort(
      "argument", "`class_weights` must be \"balanced\", or two positive numbers named ",
      listing(levels, "\""), "."
    )
  }
  as.double(class_weights)[match(levels, names(class_weights))]
}
