#' Predict from a classifier
#'
#' Probabilities come from a logistic curve in the decision values, with a floor and a ceiling for
#' wrong labels. It is fitted to all rows, removed ones included, since the kept rows may be
#' separable by construction.
#'
#' @param object A fit from [svc()] or [svc_trim()].
#' @param newdata A data frame or matrix. Columns are matched by name and factor levels by label,
#'   and a row with a missing predictor gives `NA`. `NULL` uses the fit's own rows.
#' @param type String:
#'   * `"class"`;
#'   * `"decision"`: for two classes, a value that is positive on the second's side of the boundary;
#'     for more, each class's score, of which the highest wins;
#'   * `"prob"`: the probability of the second of two classes, or of each of more;
#'   * `"by_pair"`: each pair's decision value, in half-widths of its margin.
#' @param ... Must be empty.
#' @return A named factor for `"class"`. For two classes, `"decision"` and `"prob"` give a named
#'   numeric vector. Otherwise a matrix, with a column for each class or pair.
#' @examples
#' fit <- svc_trim(am ~ wt + hp, mtcars)
#' predict(fit, data.frame(wt = c(2, 3.2, 4), hp = 120), type = "prob")
#'
#' fit <- svc(Species ~ ., iris, kernel = "rbf")
#' round(predict(fit, iris[c(1, 71, 101), ], type = "prob"), 3)
#' @export
predict.svrtrim_svc <- function(object, newdata = NULL,
                                type = c("class", "decision", "prob", "by_pair"), ...) {
  check_dots_empty(...)
  object <- open_fit(object)
  type <- check_choice(type, "type", c("class", "decision", "prob", "by_pair"))
  evaluate <- if (type == "by_pair") pair_decisions else class_decisions
  decision <- if (!is.null(newdata)) {
    decide_new(object, read_newdata(object, newdata), evaluate)
  } else if (type == "by_pair") {
    own <- c(input_of(object), complete = TRUE)
    stats::napredict(object$na.action, decide_new(object, own, evaluate))
  } else {
    stats::napredict(object$na.action, object$decision)
  }
  switch(type,
    class = classify(decision, object$levels),
    prob = calibrated_probability(object$calibration, decision),
    decision
  )
}

# The class that decision values point to
classify <- function(decision, levels) {
  codes <- if (is.matrix(decision)) max.col(decision, "first") else 1L + (decision > 0)
  with_names(as_classes(codes, levels), rownames(decision) %||% names(decision))
}

has_two_classes <- function(fit) length(fit$levels) == 2

# Half the width of the margin, in the units of the fit's decision values
half_width <- function(fit) if (has_two_classes(fit)) diff(unname(fit$thresholds)) / 2 else 1

# The decision values at some predictors, as `predict()` shapes them
class_decisions <- function(fit, x) {
  if (has_two_classes(fit)) return(evaluate_fit(fit, x))
  `colnames<-`(evaluate_pairs(fit, x, by_pair = FALSE), fit$levels)
}

pair_decisions <- function(fit, x) {
  values <- if (has_two_classes(fit)) {
    as.matrix(evaluate_fit(fit, x) / half_width(fit))
  } else {
    evaluate_pairs(fit, x, by_pair = TRUE)
  }
  `colnames<-`(values, pair_names(fit$levels))
}

evaluate_pairs <- function(fit, x, by_pair) {
  control <- fit$settings$control
  run_core(function(core) {
    cpp_class_scores(x, fit$predictor, fit$kernel, length(fit$levels), by_pair, core)
  }, quiet_runtime(control), control)
}

# Decision values at new rows, named by row, and `NA` where a predictor is missing
decide_new <- function(fit, new, evaluate = class_decisions) {
  values <- evaluate(fit, new$x)
  # The index is recycled over a matrix's columns.
  values[!new$complete] <- NA
  if (is.matrix(values)) return(`rownames<-`(values, row_names(new$frame)))
  with_names(values, row_names(new$frame))
}

#' @export
residuals.svrtrim_svc <- function(object, ...) {
  abort(
    "unsupported", "A classifier has no residuals. See the scores in `outliers(fit, all = TRUE)`."
  )
}
