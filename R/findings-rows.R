# The findings of a fit, row by row. outliers(), print(), removal_note() and the plots show them as
# they are, and `findings()` traces each to its cells for wrong_values() and cleaned().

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

doubted_statuses <- c("removed", "suspect")
flag_statuses <- c(doubted_statuses, "unjudged")

# Each `row` with a finding of these statuses, with its `finding`, `status` and `reason`
row_findings <- function(verdict, statuses = c(flag_statuses, "kept")) {
  row <- as.integer(unlist(verdict$findings, use.names = FALSE))
  kind <- rep(match(names(verdict$findings), finding_table$name), lengths(verdict$findings))
  listed <- worst_first(finding_table$status[kind], as.double(verdict$scores)[row], statuses, row)
  kind <- kind[listed]
  list(
    row = row[listed], finding = finding_table$name[kind], status = finding_table$status[kind],
    reason = finding_table$reason[kind]
  )
}

# The positions with each of some `statuses` in turn, by the size of their scores
worst_first <- function(status, scores, statuses, rows = seq_along(status)) {
  order(match(status, statuses), -abs(scores), rows)[seq_len(sum(status %in% statuses))]
}

# Positions in the model frame
flagged_rows <- function(fit, statuses = flag_statuses) row_findings(fit$verdict, statuses)$row

# The same, of the rows that the rule removed and not a reviewer
removed_by_rule <- function(fit) {
  found <- row_findings(fit$verdict, "removed")
  found$row[found$finding == "outlier"]
}

# The `status` and the `reason` of some rows
status_columns <- function(verdict, rows) {
  found <- row_findings(verdict)
  line <- match(rows, found$row)
  list(status = replace(found$status[line], is.na(line), "kept"), reason = found$reason[line])
}

# The status of each row of the model frame
row_status <- function(fit) status_columns(fit$verdict, seq_len(nrow(fit$model)))$status

# The statuses that `outliers()` lists
listed_statuses <- function(suspects) {
  if (check_flag(suspects, "suspects")) flag_statuses else "removed"
}

# Positions in the model frame of the rows that `outliers()` lists
listed_rows <- function(fit, all, suspects, level) {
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
  if (is.null(fit$verdict)) message(describe_no_rule(fit))
  flagged_rows(fit, statuses)
}

describe_no_rule <- function(fit) {
  fitter <- if (inherits(fit, "svrtrim_svc")) "svc" else "svr"
  paste0(fitter, "() keeps every row. Use ", fitter, "_trim() to look for outliers.")
}
