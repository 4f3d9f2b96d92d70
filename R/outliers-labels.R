# outliers() for a classifier.

#' @rdname outliers
#' @export
outliers.svrtrim_svc <- function(fit, all = FALSE, newdata = NULL, suspects = FALSE, level = NULL,
                                 ...) {
  check_dots_empty(...)
  fit <- open_fit(fit)
  if (!is.null(newdata)) {
    return(listed_new_rows(judge_new_labels(fit, newdata, level), all, suspects))
  }
  rows <- listed_rows(fit, all, suspects, level)
  observed <- class_response(fit$model)
  checks <- own_label_checks(fit, rows)
  verdict <- fit$verdict %||% judge_labels(fit, input_of(fit), observed, fit$decision)
  checks$scores <- verdict$scores[rows]
  table <- label_table(
    fit$rows[rows], row_names(fit$model, rows), observed[rows], checks,
    status_columns(fit$verdict, rows)
  )
  with_ids(table, fit$roles$id, rows, after = 2)
}

label_table <- function(row, name, observed, checks, status) {
  judged <- function(values) replace(values, status$status == "unjudged", NA)
  data.frame(
    row, name, observed, predicted = as_classes(judged(checks$suggested), levels(observed)),
    score = judged(checks$scores), p_value = judged(checks$p_values),
    outlier = status$status == "removed", p_wrong = judged(checks$p_wrong), status
  )
}

# Some rows' `suggested` codes, `p_values`, `p_wrong` and `p_suggested` (that it is right)
#
# What a rule does not supply comes from the calibration of the fit that it read.
label_checks <- function(verdict, source, observed, rows) {
  if (!is.null(verdict$suggested)) {
    return(lapply(verdict[c("suggested", "p_values", "p_wrong", "p_suggested")], `[`, rows))
  }
  decision <- unname(decision_rows(source$decision, rows))
  codes <- as.integer(observed)[rows]
  suggested <- as.integer(classify(decision, levels(observed)))
  parts <- calibrated_parts(source$calibration, decision)
  joint <- parts$true * t(parts$flips)[codes, , drop = FALSE]
  total <- pmax(rowSums(joint), .Machine$double.xmin)
  at <- function(values, columns) values[cbind(seq_along(rows), columns)]
  chance <- calibrated_probability(source$calibration, decision)
  p_values <- if (is.matrix(chance)) {
    at(chance, codes)
  } else {
    1 - chance + (codes == 2) * (2 * chance - 1)
  }
  others <- rowSums(joint * (col(joint) != codes))
  p_wrong <- verdict$p_wrong[rows] %||% unname(others / total)
  share <- at(joint, suggested) / pmax(others, .Machine$double.xmin)
  list(
    suggested = suggested, p_values = p_values, p_wrong = p_wrong,
    p_suggested = ifelse(suggested == codes, 1 - p_wrong, p_wrong * share)
  )
}

decision_rows <- function(decision, rows) {
  if (is.matrix(decision)) decision[rows, , drop = FALSE] else decision[rows]
}

# As `label_checks()`, for the fit's own rows
own_label_checks <- function(fit, rows) {
  observed <- class_response(fit$model)
  source <- fit[["first"]] %||% fit
  source$calibration <- source$calibration %||%
    calibrate(source$decision, as.integer(observed) == 2, fit$weights)
  label_checks(fit$verdict, source, observed, rows)
}

# The verdict on some rows, by what the rule learnt; with no rule, by the fit's mistakes
judge_labels <- function(fit, input, observed, decision, level = NULL) {
  rule <- at_level(fit$rule %||% rule_misclassified(), level)
  table <- core_table(as_rule_reads(input, fit), observed)
  control <- fit$settings$control
  decision <- as.matrix(decision / half_width(fit))
  run_core(function(core) {
    cpp_judge_new_labels(table, decision, core, rule, as.list(fit$detector))
  }, quiet_runtime(control), control)
}

# Returns the table of `outliers()`, with every row of `newdata`.
judge_new_labels <- function(fit, newdata, level) {
  judged <- new_label_checks(fit, newdata, level)
  frame <- judged$new$frame
  rows <- seq_len(nrow(frame))
  table <- label_table(rows, row_names(frame), frame[[1]], judged$checks, judged$status)
  with_ids(table, judged$new$roles$id, rows, after = 2)
}

# Returns a list: the rows as they were read (`new`), and each one's `checks` and `status`.
new_label_checks <- function(fit, newdata, level) {
  new <- read_newdata(fit, newdata, response = TRUE, lenient = TRUE)
  labels <- as.character(as.vector(new$frame[[1]]))
  observed <- as_classes(match(labels, fit$levels), fit$levels)
  unseen <- is.na(observed) & new$complete
  new$reason[unseen] <- sprintf(
    "`%s` has the unseen class \"%s\"", names(new$frame)[1], labels[unseen]
  )
  new$frame[[1]] <- observed
  rows <- which(is.na(new$reason))
  some <- some_new_rows(fit, new, rows)
  source <- list(decision = class_decisions(fit, some$x), calibration = fit$calibration)
  verdict <- judge_labels(fit, some, observed[rows], source$decision, level)
  checks <- c(label_checks(verdict, source, observed[rows], seq_along(rows)), verdict["scores"])
  at <- match(seq_along(labels), rows)
  status <- new_row_status(verdict, at, new$reason)
  checks <- lapply(checks, `[`, at)
  new$labels[[names(new$frame)[1]]] <- labels
  mended <- ifelse(status$status == "removed", fit$levels[checks$suggested], labels)
  list(new = new, checks = checks, status = check_batch(fit, new, status, mended = mended))
}
