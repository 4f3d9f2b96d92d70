#' Predict from a regression
#'
#' Predictions, standard errors and intervals, in the shapes that [predict.lm()] gives.
#'
#' @section Standard errors and confidence intervals:
#' A linear fit's come from its [sandwich covariance][vcov.svrtrim_svr], with the same warnings. A
#' kernel fit's come from refitting up to 31 balanced halves of the kept rows, which takes a few
#' times as long as the fit. The halves are fixed, so the result is repeatable. They measure how the
#' curve varies between samples, and not the bias of smoothing a sharp bend or of extrapolating.
#'
#' @section Prediction intervals:
#' They are for a new row like those that the fit kept. Their ends are quantiles of the kept rows'
#' out-of-sample residuals, so they follow skewed or heavy-tailed noise and need not be symmetric.
#' Their width follows a spread that changes with the fitted value or with one predictor.
#'
#' @param object A fit from [svr()] or [svr_trim()].
#' @param newdata A data frame or matrix. Columns are matched by name and factor levels by label,
#'   and a row with a missing predictor gives `NA`. `NULL` uses the fit's own rows, removed ones
#'   included.
#' @param se.fit Logical: whether to give standard errors too.
#' @param interval String: `"none"`, `"confidence"` or `"prediction"`.
#' @param level Number between 0 and 1: the interval's coverage.
#' @param type String: `"response"`, or for a linear fit `"terms"`, each term's centred part in it.
#' @param terms Names or positions of the terms wanted; `NULL` for all.
#' @param na.action Function: what to do with the rows of `newdata` that have a missing predictor.
#' @param ... Must be empty.
#' @return A named numeric vector, or with an interval a matrix with columns `fit`, `lwr` and `upr`.
#'   With `se.fit`, a list of that `fit`, `se.fit`, `df` and `residual.scale`. For `type = "terms"`
#'   the fit and its standard errors are matrices with a column for each term.
#' @references
#' McCarthy, P. J. (1969) Pseudo-replication: half samples. *Review of the International Statistical
#' Institute* 37, 239-264.
#' @examples
#' fit <- svr_trim(dist ~ speed, cars)
#' new <- data.frame(speed = c(10, 20))
#' predict(fit, new)
#' predict(fit, new, interval = "prediction")
#'
#' predict(svr(dist ~ speed, cars, kernel = "rbf"), new, se.fit = TRUE, interval = "confidence")
#' @export
predict.svrtrim_svr <- function(object, newdata = NULL, se.fit = FALSE,
                                interval = c("none", "confidence", "prediction"), level = 0.95,
                                type = c("response", "terms"), terms = NULL,
                                na.action = stats::na.pass, ...) {
  check_dots_empty(...)
  object <- open_fit(object)
  se.fit <- check_flag(se.fit, "se.fit")
  interval <- check_choice(interval, "interval", c("none", "confidence", "prediction"))
  if (interval != "none") level <- check_number(level, "level", "share")
  type <- check_choice(type, "type", c("response", "terms"))
  if (type == "response" && !is.null(terms)) abort("argument", "`terms` needs `type = \"terms\"`.")
  new <- if (!is.null(newdata)) read_newdata(object, newdata)
  result <- if (type == "terms") {
    predict_terms(object, new, se.fit, interval, terms)
  } else {
    predict_response(object, new, se.fit, interval, level)
  }
  arrange <- row_arranger(object, new, na.action)
  result$fit <- structure(arrange(result$fit), constant = attr(result$fit, "constant"))
  if (!se.fit) return(result$fit)
  result$se.fit <- arrange(result$se.fit)
  result
}

#' A function that pads or drops the rows of a result, as the `na.action` asks
#' @param fit An `svrtrim_svr`.
#' @param new List from `read_newdata()`, or `NULL`.
#' @param na_action Function or its name.
#' @noRd
row_arranger <- function(fit, new, na_action) {
  if (is.null(new)) return(function(values) stats::napredict(fit$na.action, values))
  if (all(new$complete) || identical(na_action, stats::na.pass)) return(identity)
  rows <- match(row_names(drop_missing(new$frame, na_action)), row_names(new$frame))
  function(values) if (is.matrix(values)) values[rows, , drop = FALSE] else values[rows]
}

#' @param fit An `svrtrim_svr`.
#' @param new List from `read_newdata()`, or `NULL`.
#' @param with_errors Logical.
#' @param interval,level As for [predict.svrtrim_svr()].
#' @noRd
predict_response <- function(fit, new, with_errors, interval, level) {
  values <- if (is.null(new)) fit$fitted.values else evaluate_new(fit, new)
  if (!with_errors && interval == "none") return(list(fit = values))
  errors <- prediction_errors(fit, new, interval == "prediction")
  if (is_linear(fit)) warn_unreliable(errors$trust)
  withheld <- isTRUE(errors$trust$withheld)
  if (!withheld && anyNA(errors$se[!is.na(values)])) {
    warn(
      "inference", "There is no standard error for row ",
      listing(names(values)[is.na(errors$se) & !is.na(values)]), " of `newdata`: columns that ",
      "were constant or collinear in the fit are not so there."
    )
  }
  se <- with_names(if (withheld) errors$se * NA else errors$se, names(values))
  if (interval != "none") {
    margins <- if (interval == "confidence" || withheld) {
      outer(se, stats::qt((1 + c(-1, 1) * level) / 2, max(errors$df, 1)))
    } else {
      prediction_margins(fit, errors, new, level)
    }
    values <- cbind(fit = values, lwr = values + margins[, 1], upr = values + margins[, 2])
  }
  list(fit = values, se.fit = se, df = errors$df, residual.scale = errors$sigma)
}

#' @param fit An `svrtrim_svr`.
#' @param new List from `read_newdata()`, or `NULL`.
#' @param with_errors Logical.
#' @param interval,terms As for [predict.svrtrim_svr()].
#' @noRd
predict_terms <- function(fit, new = NULL, with_errors = FALSE, interval = "none", terms = NULL) {
  fit <- open_linear(fit, "`type = \"terms\"`", "A curve is not a sum of terms.")
  if (interval != "none") {
    abort("unsupported", "`type = \"terms\"` has no `interval`. Use `se.fit = TRUE`.")
  }
  layout <- coefficient_terms(fit)
  chosen <- choose_among(terms %||% layout$labels, "terms", layout$labels)
  own <- design_matrix(fit, fit$model)
  weights <- final_weights(fit)
  centre <- drop(crossprod(own, weights)) / sum(weights) * has_intercept(fit)
  centred <- sweep(if (is.null(new)) own else design_matrix(fit, new$frame), 2, centre)
  by_term <- function(part) {
    values <- vapply(chosen, function(term) {
      columns <- which(layout$assign == term)
      part(centred[, columns, drop = FALSE], columns)
    }, numeric(nrow(centred)))
    array(values, c(nrow(centred), length(chosen)), list(rownames(centred), layout$labels[chosen]))
  }
  values <- by_term(function(x, columns) drop(x %*% fit$coefficients[columns]))
  attr(values, "constant") <- sum(centre * fit$coefficients)
  if (!with_errors) return(list(fit = values))
  covariance <- stats::vcov(fit)
  list(
    fit = values,
    se.fit = by_term(function(x, columns) sqrt(rowSums(x %*% covariance[columns, columns] * x))),
    df = fit$df.residual, residual.scale = stats::sigma(fit)
  )
}
