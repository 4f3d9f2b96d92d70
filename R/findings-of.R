# The findings of each kind of result.

# Every finding of a fit or an audit, suspects too, with the worst first
# `data`: the table that was fitted, or `NULL` for the one that the fit's call names.
# `newdata`: rows to judge in place of its own.
# `trusted`: the user's argument, which names columns that are never blamed.
findings <- function(x, data = NULL, newdata = NULL, trusted = NULL, caller = parent.frame()) {
  if (is_lazy_table(newdata)) {
    abort("unsupported", "Here `newdata` cannot be a database table. Use dplyr::collect().")
  }
  if (inherits(x, "svrtrim_audit")) return(audit_findings(x, data, newdata, trusted))
  fit <- if (inherits(x, "svrtrim_tune")) open_regression(x) else open_fit(x)
  check_unchanged(fit$model)
  check_flagged_unchanged(fit)
  if (!is.null(data)) fitted_positions(fit, data)
  if (!is.null(newdata) && lacks_columns(fit, newdata)) {
    return(named_findings(new_findings(), fit$prototype, attr(fit$prototype, "roles")$id))
  }
  if (is.null(newdata %||% fit$verdict)) message(describe_no_rule(fit))
  if (inherits(fit, "svrtrim_svc")) {
    label_findings(fit, newdata, trusted)
  } else {
    regression_findings(fit, data, newdata, trusted, caller)
  }
}

audit_findings <- function(audit, data, newdata, trusted) {
  audit <- open_audit(audit)
  if (!is.null(data)) check_audited(audit, data)
  found <- if (is.null(newdata)) audit$cells else new_audit_findings(audit, newdata)
  found <- without_trusted(found, trusted_names(trusted, audit$columns$column))
  id <- if (is.null(newdata)) audit$id else table_ids(audit$id, newdata)
  named_findings(found, newdata %||% audit$data, id)
}

# Findings that blame no trusted column. What was either such a column or another is the other.
without_trusted <- function(found, trusted) {
  alone <- found$other %in% trusted & found$cause %in% c("swap", "undecided")
  some_findings(of_unknown_cause(found, alone), !found$column %in% trusted)
}

# Findings of which some `lines` have lost their explanation
of_unknown_cause <- function(found, lines) {
  if (!any(lines)) return(found)
  found$cause[lines] <- "unknown"
  found$suggestion[lines] <- found$expected[lines]
  found$other[lines] <- NA
  found$recovered[lines] <- FALSE
  found$evidence[lines] <- stock_evidence(found[lines, ])
  found
}

# `known`: the columns that it may name.
trusted_names <- function(trusted, known) {
  if (is.null(trusted)) return(character())
  names <- if (inherits(trusted, "formula") && length(trusted) == 2) all.vars(trusted) else trusted
  if (!is.character(names)) abort_argument("trusted", "a formula such as `~column`", trusted)
  if (all(names %in% known)) return(names)
  abort(
    "argument", "`trusted` names ", listing(setdiff(names, known), "`"), ", but the columns are ",
    listing(known, "`"), "."
  )
}

label_findings <- function(fit, newdata, trusted) {
  if (is.null(newdata)) {
    own <- row_findings(fit$verdict, doubted_statuses)
    judged <- list(
      frame = fit$model, id = fit$roles$id, positions = fit$rows, rows = own$row,
      status = own$status, checks = own_label_checks(fit, own$row)
    )
    judged$checks$scores <- fit$verdict$scores[own$row]
  } else {
    judged <- flagged_new_labels(fit, newdata)
  }
  checks <- judged$checks
  label <- as.character(judged$frame[[1]][judged$rows])
  suggested <- fit$levels[checks$suggested]
  # A reviewer may reject a label that the classifier agrees with.
  agrees <- (label == suggested) %in% TRUE & judged$rows %in% fit$verdict$findings$decided_wrong
  found <- new_findings(
    judged$positions[judged$rows], label_column(fit), ifelse(agrees, "unknown", "wrong label"),
    judged$status, label = label, suggested_label = replace(suggested, agrees, NA),
    confidence = checks$p_suggested, score = checks$scores, p_value = checks$p_values,
    recovered_if_wrong = !agrees & checks$p_suggested >= sure_chance * checks$p_wrong
  )
  known <- c(label_column(fit), all.vars(fit$terms), fit$x_names)
  found <- without_trusted(found, trusted_names(trusted, known))
  if (is.null(newdata)) found <- overruled(found, fit$decisions)
  named_findings(found, judged$frame, judged$id, match(found$row, judged$positions))
}

flagged_new_labels <- function(fit, newdata) {
  judged <- new_label_checks(fit, newdata, NULL)
  rows <- flagged_new_rows(judged$new, judged$status, judged$checks$scores)
  list(
    frame = judged$new$frame, id = judged$new$roles$id, positions = seq_len(nrow(judged$new$frame)),
    rows = rows, status = judged$status$status[rows], checks = lapply(judged$checks, `[`, rows)
  )
}

# Positions of the new rows that were removed, and then of the suspects, worst first
# `status`: a list of each row's `status` and `reason`.
flagged_new_rows <- function(new, status, scores) {
  warn_unjudged(status, row_labels(new), "outliers(suspects = TRUE)")
  worst_first(status$status, scores, doubted_statuses)
}

# The user's column whose values are the labels, or else the response as it was written
label_column <- function(fit) {
  response <- fit$terms[[2]]
  wrappers <- c("factor", "as.factor", "ordered", "as.character", "droplevels", "I", "(")
  while (length(response) == 2 && deparse1(response[[1]]) %in% wrappers) response <- response[[2]]
  if (is_plain_variable(response)) variable_name(response) else names(fit$prototype)[1]
}
