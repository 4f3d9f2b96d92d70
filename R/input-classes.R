# The response as a factor with two levels or more, each of which occurs
class_response <- function(frame) {
  y <- frame[[1]]
  name <- names(frame)[1]
  if (NCOL(y) != 1 || !is.atomic(y)) abort("data", "The response `", name, "` must be one column.")
  fractional <- is.double(y) && any(unclass(y) %% 1 != 0)
  if (!is.factor(y)) {
    values <- sort(unique(as.vector(y)))
    y <- structure(match(y, values), levels = make.unique(as.character(values)), class = "factor")
  }
  if (any(tabulate(y, nlevels(y)) == 0)) y <- droplevels(y)
  if (nlevels(y) < 2) {
    abort(
      "data", "The response `", name, "` has only one class, \"", levels(y), "\"; two are needed."
    )
  }
  if (nlevels(y) > 2 && (fractional || nlevels(y) > length(y) / 2)) {
    abort(
      "data", "The response `", name, "` has ", count_of(nlevels(y)), " different values (",
      listing(levels(y), "\""), ") in ", count_of(length(y), "row"), ". For a number, use svr(); ",
      if (fractional) "for classes, make it a factor." else "for classes, merge the rare ones."
    )
  }
  structure(as.integer(y), levels = levels(y), class = "factor")
}

# Each class's total weight
class_totals <- function(classes, weights) {
  if (is.null(weights)) return(tabulate(classes, nlevels(classes)))
  as.vector(rowsum(weights, as.integer(classes)))
}

# The number that multiplies the weights of each class's rows
class_factors <- function(classes, weights, class_weights) {
  totals <- class_totals(classes, weights)
  present <- totals > 0
  if (sum(present) < 2) {
    abort(
      "data", "Only one class, \"", levels(classes)[present], "\", remains: `weights` are ",
      "zero for all of the other", if (nlevels(classes) > 2) "s", "."
    )
  }
  if (is.null(class_weights)) return(rep(1, nlevels(classes)))
  if (identical(class_weights, "balanced")) {
    return(ifelse(present, mean(totals[present]) / totals, 1))
  }
  named_class_weights(class_weights, levels(classes))
}

named_class_weights <- function(class_weights, levels) {
  valid <- is.numeric(class_weights) && length(class_weights) == length(levels) &&
    setequal(names(class_weights), levels) && all(is.finite(class_weights) & class_weights > 0)
  if (!valid) {
    abort(
      "argument", "`class_weights` must be \"balanced\", or ",
      if (length(levels) == 2) "two" else length(levels), " positive numbers named ",
      listing(levels, "\""), "."
    )
  }
  as.double(class_weights)[match(levels, names(class_weights))]
}

as_classes <- function(codes, levels) {
  `attributes<-`(as.integer(codes), list(levels = levels, class = "factor"))
}

# Every pair of classes, in the core's order, as "positive vs negative"
pair_names <- function(levels) {
  pairs <- utils::combn(levels, 2)
  paste(pairs[2, ], "vs", pairs[1, ])
}
