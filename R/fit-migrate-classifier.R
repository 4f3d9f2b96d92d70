# A classifier of format 1, with the flags, scores and probabilities that it had
classifier_from_format_1 <- function(fit) {
  old <- fit$verdict
  positive <- as.integer(class_response(fit$model)) == 2
  decision <- if (is.null(old)) {
    unname(fit$decision) / half_width(fit)
  } else {
    (1 - 2 * positive) * old$scores
  }
  # Format 1 calibrated its own rows when asked, at positions drawn by steps of the golden ratio.
  golden_steps <- function(count, size) {
    if (count <= size) seq_len(count) else ceiling(count * (seq_len(size) * (sqrt(5) - 1) / 2) %% 1)
  }
  calibration <- calibrate(decision, positive, fit$weights, golden_steps)
  first <- list(decision = decision, calibration = calibration, k = old$k %||% fit$k)
  fit$balanced <- FALSE
  fit$first <- first
  if (is.null(old)) return(fit)
  findings <- Filter(length, list(outlier = fit$removed, last_of_level = old$spared))
  fit$verdict <- list(findings = findings, scores = old$scores)
  fit[c("rule", "detector")] <- list(rule_misclassified(), list())
  fit
}
