# `cleaned()` for a fit, whose variables must first be found in the user's table.

clean_fitted <- function(fit, data, action, decisions, caller) {
  positions <- fitted_positions(fit, data)
  check_flagged_unchanged(fit)
  if (is.null(fit$verdict) && is.null(decisions)) warn("ignored", describe_no_rule(fit))
  if (action == "drop" && is.null(decisions %||% fit$decisions)) {
    return(drop_rows(data, positions[flagged_rows(fit, "removed")]))
  }
  found <- suppressMessages(findings(fit, data, caller = caller))
  found$row <- positions[match(found$row, fit$rows)]
  judged <- list(
    values = judged_variables(fit, fit$model, fitted_source(fit, data, caller)), rows = positions,
    id = fit$roles$id,
    corrected = match(fit$decisions$row[!is.na(fit$decisions$corrected)], fit$rows)
  )
  clean_judged(data, found, action, decisions, judged)
}

clean_lazy <- function(fit, data, newdata, action, decisions) {
  if (!is.null(decisions) || is.null(newdata) && !is.null(fit$decisions)) {
    abort("unsupported", "`decisions` cannot be applied to a database table.")
  }
  lazy_cleaned(fit, newdata %||% data, FALSE, action, fitted = is.null(newdata))
}

clean_batch <- function(fit, data, newdata, action, decisions, caller) {
  if (!is.data.frame(newdata) && !is.matrix(newdata)) {
    abort_argument("newdata", "a data frame", newdata)
  }
  if (lacks_columns(fit, newdata)) return(clean_table(newdata, new_findings(), action))
  if (action == "drop" && is.null(decisions)) {
    return(drop_rows(newdata, outliers(fit, newdata = newdata)$row))
  }
  found <- findings(fit, data, newdata, caller = caller)
  new <- read_newdata(fit, newdata, response = TRUE, lenient = TRUE)
  judged <- list(
    values = judged_variables(fit, new$frame, batch_source(newdata, nrow(newdata))),
    rows = seq_len(nrow(newdata)), id = new$roles$id
  )
  clean_judged(newdata, found, action, decisions, judged)
}

judged_variables <- function(fit, frame, table) {
  if (inherits(fit, "svrtrim_svr")) return(source_variables(fit, frame, table)$values)
  with_names(list(frame[[1]]), label_column(fit))
}

# `judged`: the fit's variables (`values`) and `id`, their `rows` in the table, and which of those
# were `corrected` before the fit.
clean_judged <- function(data, found, action, decisions, judged) {
  at <- match(seq_len(nrow(data)), judged$rows)
  id <- table_ids(judged$id, data) %||% if (!is.null(judged$id)) role_rows(judged$id, at)
  # A decision may be about any variable, and a repair only about those that were blamed.
  wanted <- !is.null(decisions) | names(judged$values) %in% found$column
  values <- Filter(function(v) NCOL(v) == 1, judged$values[wanted])
  same <- !seq_along(judged$rows) %in% judged$corrected
  homes <- variable_homes(lapply(values, `[`, same), data, judged$rows[same])
  if (!is.null(decisions)) {
    columns <- table_columns(data)
    for (name in names(homes)) {
      columns[[name]] <- if (is.na(homes[[name]])) values[[name]][at] else columns[[homes[[name]]]]
    }
    decided <- match_decisions(decisions, columns, data, id)
    # A reviewer may call a variable by the name of the column that it came from.
    renamed <- decided$column %in% homes[!is.na(homes)] & !decided$column %in% names(homes)
    decided$column[renamed] <- names(homes)[match(decided$column[renamed], homes)]
    found <- overruled(found, decided)
  }
  clean_table(data, found, action, id, homes)
}

# The id of every row of a table that has its columns, or else `NULL`
table_ids <- function(id, table) {
  if (is.null(id) || !all(names(id) %in% column_names(table))) return(NULL)
  list2DF(table_columns(table)[names(id)])
}
