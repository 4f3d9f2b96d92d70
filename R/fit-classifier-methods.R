#' Predict from a classifier
#'
#' Probabilities come from a logistic curve in the decision value, with a floor and a ceiling for
#' wrong labels. It is fitted to all rows, removed ones included, since the kept rows are separable
#' by construction.
#'
#' @param object A fit from [svc()] or [svc_trim()].
#' @param newdata A data frame or matrix. Columns are matched by name and factor levels by label,
#'   and a row with a missing predictor gives `NA`. `NULL` uses the fit's own rows.
#' @param type String: `"class"`; `"decision"`, which is positive on the second class's side of the
#'   boundary; or `"prob"`, the probability of the second class.
#' @param ... Must be empty.
#' @return A named factor for `"class"`, and otherwise a named numeric vector.
#' @examples
#' fit <- svc_trim(am ~ wt + hp, mtcars)
#' predict(fit, data.frame(wt = c(2, 3.2, 4), hp = 120), type = "prob")
#' @export
predict.svrtrim_svc <- function(object, newdata = NULL, type = c("class", "decision", "prob"),
                                ...) {
  check_dots_empty(...)
  object <- open_fit(object)
  type <- check_choice(type, "type", c("class", "decision", "prob"))
  decision <- if (is.null(newdata)) {
    stats::napredict(object$na.action, object$decision)
  } else {
    evaluate_new(object, read_newdata(object, newdata))
  }
  switch(type,
    class = with_names(classify(decision, object$levels), names(decision)),
    decision = decision,
    prob = calibrated_probability(object$calibration, decision)
  )
}

#' @export
residuals.svrtrim_svc <- function(object, ...) {
  abort(
    "unsupported", "A classifier has no residuals. See the scores in `outliers(fit, all = TRUE)`."
  )
}

#' @param fit An `svrtrim_svc`.
#' @param digits Integer.
#' @noRd
describe_classifier <- function(fit, digits) {
  first_k <- fit$verdict$k %||% fit$k
  number <- function(value) format(value, digits = digits, scientific = FALSE)
  source <- switch(fit$influence_source,
    given = "as given",
    criterion = "the largest with a nontrivial solution (Theorem 2.1)",
    "chosen by cross-validation, since any labels could be separated"
  )
  c(
    paste0(
      "Soft-margin classifier: ", format(fit$kernel, digits = digits), ", \"", fit$levels[2],
      "\" (positive) against \"", fit$levels[1], "\"."
    ),
    paste0("Influence D = ", number(1 / first_k), " (k = ", number(first_k), "), ", source, "."),
    if (first_k != fit$k) {
      paste0("The refit used k = ", number(fit$k), ", all that is left of the smaller class.")
    },
    describe_solution(fit),
    if (!is.null(fit$verdict)) describe_removed(fit, "as misclassified")
  )
}

#' @export
print.svrtrim_svc <- function(x, digits = max(3, getOption("digits") - 3), ...) {
  fit <- open_fit(x)
  print_call(fit$call)
  print_coefficients(fit, digits)
  say(describe_classifier(fit, digits))
  invisible(x)
}

#' Summarise a classifier
#'
#' @param object A fit from [svc()] or [svc_trim()].
#' @param ... Ignored.
#' @return A list of class `summary.svrtrim_svc`: `influence`, `k`, `margin`, the `confusion` table
#'   of all rows used, removed ones included, against the final fit, its `accuracy`, and the `fit`.
#' @examples
#' summary(svc_trim(am ~ wt + hp, mtcars))
#' @export
summary.svrtrim_svc <- function(object, ...) {
  object <- open_fit(object)
  used <- used_rows(object)
  observed <- class_response(object$model)[used]
  confusion <- table(observed, predicted = object$fitted.values[used])
  structure(
    c(
      object[c("influence", "k", "margin")],
      list(confusion = confusion, accuracy = sum(diag(confusion)) / sum(confusion), fit = object)
    ),
    class = "summary.svrtrim_svc"
  )
}

#' @export
print.summary.svrtrim_svc <- function(x, digits = max(3, getOption("digits") - 3), ...) {
  print(x$fit, digits = digits)
  say(c(
    paste0("Margin: ", format(x$margin, digits = digits), "."), "",
    paste0("All rows against the final fit (", format(100 * x$accuracy, digits = 3), "% agree):")
  ))
  print(x$confusion)
  invisible(x)
}
