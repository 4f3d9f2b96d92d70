#' @param fit An `svrtrim_svc`.
#' @param all,newdata As for [outliers()].
#' @noRd
screen_new_labels <- function(fit, all, newdata) {
  new <- read_newdata(fit, newdata, response = TRUE)
  labels <- as.vector(new$frame[[1]])
  observed <- match_variable(labels, factor(fit$levels, fit$levels), names(new$frame)[1])
  decision <- unname(evaluate_new(fit, new))
  side <- 2 * as.integer(observed) - 3
  chance <- calibrated_probability(fit$calibration, decision)
  predicted <- classify(decision, fit$levels)
  table <- data.frame(
    row = seq_along(decision), name = row_names(new$frame), observed = observed,
    predicted = predicted, score = -side * decision / (diff(unname(fit$thresholds)) / 2),
    p_value = 1 - chance + (side > 0) * (2 * chance - 1), outlier = observed != predicted
  )
  listed_new_rows(table, all)
}

#' @rdname outliers
#' @export
outliers.svrtrim_svc <- function(fit, all = FALSE, newdata = NULL, ...) {
  check_dots_empty(...)
  fit <- open_fit(fit)
  if (!is.null(newdata)) return(screen_new_labels(fit, all, newdata))
  rows <- listed_rows(fit, all, "svc")
  observed <- class_response(fit$model)
  side <- 2 * as.integer(observed) - 3
  # Rows are judged by the fit to all of them, in half-widths of its margin.
  half_width <- diff(unname(fit$thresholds)) / 2
  scores <- fit$verdict$scores %||% (-side * unname(fit$decision) / half_width)
  positions <- -side * scores
  chance <- calibrated_probability(calibrate(positions, side > 0, fit$weights), positions[rows])
  data.frame(
    row = fit$rows[rows],
    name = row_names(fit$model, rows),
    observed = observed[rows],
    predicted = classify(positions[rows], fit$levels),
    score = scores[rows],
    p_value = 1 - chance + (side[rows] > 0) * (2 * chance - 1),
    outlier = rows %in% fit$removed
  )
}
