# Judging new rows by what the rule learnt. It needs none of the fit's own rows.

# Returns the table of `outliers()`, with every row of `newdata`.
judge_new_rows <- function(fit, newdata, level, weights) {
  fit <- with_detector(fit)
  judged <- judged_new_rows(fit, newdata, level, weights)
  rows <- seq_along(judged$fitted)
  leverage <- robust_leverage(fit, judged$x)
  leverage$distance <- leverage$distance[judged$at]
  table <- outlier_table(
    rows, row_names(judged$new$frame), judged$observed, judged$fitted, judged$verdict, judged$at,
    judged$status, leverage
  )
  table <- with_events(table, fit, judged$verdict, judged$at, judged$new$offset)
  with_ids(table, judged$new$roles$id, rows, after = 2)
}

# Returns a list: the rows as they were read (`new`), and each one's `observed` and `fitted` value
# and `status`; the columns `x` and the `verdict` of those that could be judged, and where each row
# is in those (`at`).
judged_new_rows <- function(fit, newdata, level, weights) {
  fit <- with_detector(fit)
  if (length(fit$detector) == 0) {
    abort("unsupported", "The fit has too few rows (", fit$nobs, ") to judge new ones by.")
  }
  new <- with_new_order(fit, read_newdata(fit, newdata, response = TRUE, lenient = TRUE), newdata)
  new$frame[["(weights)"]] <- new_weights(fit, newdata, weights, nrow(new$frame))
  observed <- new_response(new$frame)
  fitted <- unname(evaluate_new(fit, new))
  rows <- judgeable_rows(fit, new)
  some <- c(some_new_rows(fit, new, rows), list(offset = new$offset[rows]))
  some$roles <- c(some$roles, list(time = new$roles$time[rows], subject = new$roles$subject[rows]))
  verdict <- judge_input(fit, some, observed[rows], fitted[rows], level)
  at <- match(seq_along(fitted), rows)
  unusable <- "a weight or a variable of `spread` is unusable"
  status <- new_row_status(verdict, at, replace(new$reason, new$complete, unusable))
  status <- if (is_sequence(fit)) {
    check_continuation(new, status, verdict, rows)
  } else {
    check_batch(fit, new, status, observed - fitted)
  }
  list(
    new = new, observed = observed, fitted = fitted, status = status, x = some$x,
    verdict = verdict, at = at
  )
}

# `at`: each row's position in the verdict, or `NA` for one that its `reasons` left unjudged.
new_row_status <- function(verdict, at, reasons) {
  status <- status_columns(verdict, at)
  status$status[is.na(at)] <- "unjudged"
  status$reason[is.na(at)] <- reasons[is.na(at)]
  status
}

# The detector's verdict on some rows
judge_input <- function(fit, input, observed, fitted, level = NULL) {
  offset <- input$offset %||% 0
  table <- core_table(as_rule_reads(input, fit), observed - offset, fit$settings$weight_type)
  run_core(function(core) {
    cpp_judge_new_rows(table, fitted - offset, core, at_level(fit$rule, level), fit$detector)
  }, detector_settings(fit), fit$settings$control)
}

detector_settings <- function(fit) {
  model <- list(kernel = fit$kernel, scale = fit$settings$scale, intercept = has_intercept(fit))
  c(model, quiet_runtime(fit$settings$control))
}

# A fit with no rule, or from format 1, learns its detector from its own rows when it needs one
with_detector <- function(fit) {
  if (!is.null(fit$rule) && is.null(fit$verdict$notes)) return(fit)
  fit$rule <- fit$rule %||% rule_robust()
  input <- input_of(fit)
  table <- core_table(input, regression_target(input), fit$settings$weight_type)
  fit$detector <- run_core(
    function(core) cpp_learn_detector(table, input$weights, core, fit$rule),
    core_settings(fit$settings, input), fit$settings$control
  )
  fit
}

at_level <- function(rule, level) {
  if (is.null(level)) return(rule)
  if (is.null(rule$level)) abort("argument", "The ", format(rule), " has no `level`.")
  rule$level <- check_number(level, "level", "share")
  rule
}

new_response <- function(frame) {
  if (all(is.na(frame[[1]]))) rep(NA_real_, nrow(frame)) else numeric_response(frame)
}

# The new rows' weights, if the noise's spread depends on them
# `count`: the number of new rows.
new_weights <- function(fit, newdata, weights, count) {
  if (!follows_weights(fit, fit$detector)) return(NULL)
  given <- fit$call$weights
  if (is.null(weights) && length(all.vars(given)) > 0 && all(all.vars(given) %in% names(newdata))) {
    weights <- as_data_error(eval(given, newdata, environment(fit$terms)))
  }
  if (is.null(weights)) {
    warn(
      "ignored", "The noise depends on the weights, but the new rows have none, so they count as ",
      if (fit$settings$weight_type == "precision") "1" else "typical", ". Give `weights`."
    )
    return(NULL)
  }
  if (!is.numeric(weights) || !length(weights) %in% c(1, count)) {
    abort_argument("weights", "one number, or one for each row of `newdata`", weights)
  }
  rep_len(as.double(weights), count)
}

# Positions of the new rows that have all that the rule reads
judgeable_rows <- function(fit, new) {
  weights <- new$frame[["(weights)"]] %||% 1
  spread <- new_spread(fit, new)
  known <- if (length(spread) > 0) stats::complete.cases(spread) else TRUE
  which(new$complete & known & is.finite(weights) & weights > 0)
}

# The new rows' values of the variables that `rule_robust(spread = )` named
new_spread <- function(fit, new) {
  wanted <- all.vars(fit$rule$spread)
  if (length(wanted) > 0 && is.null(new$roles$spread)) {
    abort("data", "`newdata` needs ", listing(wanted, "`"), ", which the noise's spread follows.")
  }
  if (!is.null(fit$rule$spread)) new$roles$spread %||% list()
}

# As much of some new rows as `core_table()` reads
some_new_rows <- function(fit, new, rows) {
  spread <- new_spread(fit, new)
  if (length(rows) == nrow(new$frame)) {
    return(c(new[c("frame", "x")], list(roles = list(spread = spread))))
  }
  frame <- take_rows(new$frame, rows)
  list(
    frame = frame, x = predictor_columns(frame, fit$contrasts),
    roles = list(spread = if (!is.null(spread)) lapply(spread, `[`, rows))
  )
}

# The rows of a table of new rows that `outliers()` lists
listed_new_rows <- function(table, all, suspects) {
  statuses <- listed_statuses(suspects)
  table$outlier[table$status == "unjudged"] <- NA
  if (check_flag(all, "all")) return(table)
  if (!suspects) warn_unjudged(table, table$name, "`suspects = TRUE`")
  some_findings(table, worst_first(table$status, table$score, statuses))
}

# `status`, `names`: each new row's `status` and `reason`, and its name.
# `lister`: what lists the unjudged ones.
warn_unjudged <- function(status, names, lister) {
  reasons <- as.character(status$reason)
  # A batch that has moved has had its warning.
  rows <- which(status$status == "unjudged" & !endsWith(reasons, moved_reason) %in% TRUE)
  if (length(rows) == 0) return(invisible())
  warn(
    "ignored", count_of(length(rows), "row"), " of `newdata` could not be judged (",
    listing(names[rows]), "): ", listing(unique(reasons[rows]), most = 3), ". ", lister,
    " lists them."
  )
}
