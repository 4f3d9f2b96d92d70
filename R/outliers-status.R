# From the rule's findings to each row's status.

# The core's findings. A row that has none is kept.
finding_table <- local({
  rows <- rbind(
    outlier = c("removed", NA),
    decided_wrong = c("removed", "a reviewer found it wrong"),
    decided_right = c("kept", "a reviewer found it right"),
    known_good = c("kept", "named in `keep`"),
    last_of_level = c("suspect", "all of its level was flagged"),
    one_of_two = c("suspect", "it disagrees with the only other row of its level"),
    in_tail = c("suspect", "the noise may reach this far"),
    in_crowd = c("suspect", "it is one of a crowd that may be real"),
    on_bend = c("suspect", "its neighbours are off the model too"),
    replicates_agree = c("suspect", "its replicates agree with it"),
    shared_value = c("suspect", "many rows share its value"),
    small_blip = c("suspect", "it is small beside the series' own steps"),
    like_another_day = c("suspect", "it would be ordinary at another time in its season"),
    second_state = c("suspect", "the series is often or long at this level"),
    open_ended = c("suspect", "it may be a real step, since the series does not come back"),
    visits_disagree = c("suspect", "it disagrees with another visit, and either may be wrong"),
    few_in_series = c("unjudged", "too few rows vary"),
    misclassified = c("suspect", "the classes overlap here"),
    own_coefficient = c("unjudged", "it has a coefficient to itself"),
    far_value = c("unjudged", "a predictor lies far from all other rows"),
    own_class = c("unjudged", "it has a class to itself"),
    too_few_rows = c("unjudged", "too few rows")
  )
  list(name = rownames(rows), status = unname(rows[, 1]), reason = unname(rows[, 2]))
})

# The `status` and the `reason` of some rows
status_columns <- function(verdict, rows) {
  findings <- verdict$findings
  kinds <- rep(match(names(findings), finding_table$name), lengths(findings))
  kind <- kinds[match(rows, unlist(findings, use.names = FALSE))]
  list(
    status = replace(finding_table$status[kind], is.na(kind), "kept"),
    reason = finding_table$reason[kind]
  )
}

# The status of each row of the model frame
row_status <- function(fit) status_columns(fit$verdict, seq_len(nrow(fit$model)))$status

# Positions of the rows with each status in turn, worst first
rows_with_status <- function(verdict, statuses) {
  as.integer(unlist(lapply(statuses, function(status) {
    rows <- unlist(verdict$findings[finding_table$name[finding_table$status == status]])
    if (length(rows) > 0) rows[order(-abs(verdict$scores[rows]), rows)]
  })))
}

# The statuses that `outliers()` lists
listed_statuses <- function(suspects) {
  c("removed", if (check_flag(suspects, "suspects")) c("suspect", "unjudged"))
}

# Positions in the model frame of the rows that `outliers()` lists
# `fitter`: the name of the fitter that removes nothing.
listed_rows <- function(fit, all, fitter, suspects = FALSE, level = NULL) {
  statuses <- listed_statuses(suspects)
  if (!is.null(level) && !identical(level, fit$rule$level)) {
    abort(
      "argument", "`level` applies to `newdata`. To judge the fit's own rows at another level, ",
      "fit again with `rule = rule_robust(level)`."
    )
  }
  if (check_flag(all, "all")) {
    rows <- which(used_rows(fit))
    return(rows[order(fit$rows[rows])])
  }
  if (is.null(fit$verdict)) {
    message(fitter, "() keeps every row. Use ", fitter, "_trim() to look for outliers.")
  }
  verdict <- list(findings = fit$verdict$findings, scores = fit$verdict$scores)
  verdict$findings$outlier <- setdiff(fit$removed, verdict$findings$decided_wrong)
  rows_with_status(verdict, statuses)
}
