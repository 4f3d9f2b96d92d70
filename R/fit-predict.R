#' Predict from a regression
#'
#' Predictions, standard errors and intervals, in the shapes that [predict.lm()] gives.
#'
#' @section Standard errors and confidence intervals:
#' A linear fit's come from its [sandwich covariance][vcov.svrtrim_svr], with the same warnings. A
#' kernel fit's come from refitting up to 31 balanced halves of the kept rows or clusters, which
#' takes a few times as long as the fit. The halves are fixed, so the result is repeatable. They
#' measure how the curve varies between samples, and not the bias of smoothing a sharp bend or of
#' extrapolating.
#'
#' @section Prediction intervals:
#' They are for a new row like those that the fit kept. Their ends are quantiles of the kept rows'
#' out-of-sample residuals, so they follow skewed or heavy-tailed noise and need not be symmetric.
#' Their width follows a spread that changes from row to row.
#'
#' @inheritParams vcov.svrtrim_svr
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
#' @param weights Numeric vector, or one-sided formula in `newdata`: the new rows' precisions, for
#'   the prediction intervals of a fit with `weight_type = "precision"`.
#' @param rankdeficient String: what to do with a new row that constant or collinear columns leave
#'   undetermined, such as an empty cell. `"warnif"` warns, `"NA"` gives `NA` and `"NAwarn"` does
#'   both. A fit with a coefficient for every row relies on its penalty, and does neither.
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
                                na.action = stats::na.pass, ..., cluster = NULL, vcov = NULL,
                                weights = NULL, rankdeficient = c("warnif", "NA", "NAwarn")) {
  check_dots_empty(...)
  object <- open_fit(object)
  se.fit <- check_flag(se.fit, "se.fit")
  interval <- check_choice(interval, "interval", c("none", "confidence", "prediction"))
  if (interval != "none") level <- check_number(level, "level", "share")
  type <- check_choice(type, "type", c("response", "terms"))
  if (type == "response" && !is.null(terms)) abort("argument", "`terms` needs `type = \"terms\"`.")
  request <- error_request(cluster = cluster, vcov = vcov)
  rankdeficient <- check_choice(rankdeficient, "rankdeficient", c("warnif", "NA", "NAwarn"))
  plain <- all(!se.fit, interval == "none", type == "response")
  if (is_lazy_table(newdata)) {
    plain <- plain && is.null(c(weights, cluster, vcov))
    return(lazy_predictions(object, newdata, FALSE, plain, rankdeficient, na.action))
  }
  new <- if (!is.null(newdata)) read_newdata(object, newdata)
  precisions <- new_precisions(object, weights, newdata, new, interval)
  if (!is.null(new)) new$weights <- precisions
  result <- if (type == "terms") {
    predict_terms(object, new, se.fit, interval, terms, request)
  } else {
    predict_response(object, new, se.fit, interval, level, request)
  }
  if (!is.null(new)) result$fit <- mark_inestimable(result$fit, object, new, rankdeficient)
  arrange <- row_arranger(object, new, na.action)
  result$fit <- structure(arrange(result$fit), constant = attr(result$fit, "constant"))
  if (!se.fit) return(result$fit)
  result$se.fit <- arrange(result$se.fit)
  result
}

# The precisions of new rows, for their prediction intervals
new_precisions <- function(fit, weights, newdata, new, interval) {
  applies <- has_precisions(fit) && !is.null(new)
  if (!applies && !is.null(weights)) {
    abort(
      "argument", "`weights` are the precisions of `newdata`, for a fit with `weights` and ",
      "`weight_type = \"precision\"`."
    )
  }
  if (!applies || interval != "prediction") return(NULL)
  count <- nrow(new$frame)
  if (is.null(weights)) {
    warn("inference", "The intervals are for new rows of precision 1. Give theirs as `weights`.")
    return(rep(1, count))
  }
  read_precisions(weights, newdata, count)
}

# Check the new rows' precisions. A formula such as `~1 / x^2` is arithmetic, as in `predict.lm()`.
read_precisions <- function(weights, newdata, count) {
  if (inherits(weights, "formula") && length(weights) == 2) {
    weights <- as_data_error(eval(weights[[2]], as_variables(newdata), environment(weights)))
  }
  sized <- is.numeric(weights) && length(weights) %in% c(1, count)
  if (!sized || !all(is.finite(weights) & weights > 0)) {
    abort_argument("weights", "a positive number, or one for each row of `newdata`", weights)
  }
  rep_len(as.double(weights), count)
}

# Warn of the new rows that the fit cannot estimate, or blank them
# `action`: the choice of `rankdeficient`.
mark_inestimable <- function(values, fit, new, action) {
  rows <- intersect(inestimable_rows(fit, new$x), which(new$complete))
  if (length(rows) == 0) return(values)
  if (action != "NA") {
    warn(
      "inference", "The fit is rank-deficient, and cannot estimate row ",
      listing(row_names(new$frame, rows)), " of `newdata`: columns that were constant or ",
      "collinear in the fit are not so there. There is no standard error, and ",
      if (action == "NAwarn") "no prediction." else "the prediction may be misleading."
    )
  }
  if (action == "warnif") values else replace(values, seq_len(NROW(values)) %in% rows, NA)
}

# A function that pads or drops the rows of a result, as the `na.action` asks
row_arranger <- function(fit, new, na_action) {
  if (is.null(new)) return(function(values) stats::napredict(fit$na.action, values))
  if (all(new$complete) || identical(na_action, stats::na.pass)) return(identity)
  rows <- match(row_names(drop_missing(new$frame, na_action)), row_names(new$frame))
  function(values) if (is.matrix(values)) values[rows, , drop = FALSE] else values[rows]
}

# Predictions of the response, with any standard errors and intervals
predict_response <- function(fit, new, with_errors, interval, level, request) {
  values <- if (is.null(new)) fit$fitted.values else evaluate_new(fit, new)
  if (!with_errors && interval == "none") return(list(fit = values))
  errors <- prediction_errors(fit, new, interval == "prediction", request)
  if (is_linear(fit)) warn_unreliable(errors$caveats)
  withheld <- isTRUE(errors$caveats$withheld)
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

# Each term's centred part in the predictions
predict_terms <- function(fit, new = NULL, with_errors = FALSE, interval = "none", terms = NULL,
                          request = error_request()) {
  fit <- open_linear(fit, "`type = \"terms\"`", "A curve is not a sum of terms.")
  if (interval != "none") {
    abort("unsupported", "`type = \"terms\"` has no `interval`. Use `se.fit = TRUE`.")
  }
  fit <- with_dummies(fit, absorbed = TRUE)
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
  found <- checked_covariance(fit, request)
  covariance <- without_aliased(found)
  list(
    fit = values,
    se.fit = by_term(function(x, columns) sqrt(rowSums(x %*% covariance[columns, columns] * x))),
    df = found$df, residual.scale = stats::sigma(fit)
  )
}
