# The stage of an audit that judges each numeric column by its neighbours in `time` or `subject`.

# A subject with fewer rows than this cannot vouch for a value against the rest of its row.
fewest_vouching_rows <- 3

# What the stage needs of `time` and `subject`, or `NULL` if there is neither
# Returns a list: their `columns` in this table, and the `names` of the table's that they use.
audit_order <- function(time, subject, table, call) {
  given <- list(time = time, subject = subject)
  columns <- order_columns(function(name) given[[name]], table, call)
  if (length(columns) > 0) list(columns = columns, names = order_names(columns, table))
}

# A data frame with the `time` and the `subject` of each row
order_table <- function(columns, rows) {
  for (name in names(columns)) check_role_length(columns[[name]], name, rows)
  table <- list2DF(nrow = rows)
  table$time <- columns$time[[1]]
  if (!is.null(columns$subject)) table$subject <- subject_groups(columns$subject)
  unknown <- which(!Reduce(`&`, lapply(table, function(values) is.finite(unclass(values)))))
  if (length(unknown) > 0) {
    warn(
      "ignored", "There is no ", listing(names(table), "`", last = "or"), " in ",
      count_of(length(unknown), "row"), ", which could not be judged by any neighbours."
    )
    table[unknown, ] <- NA
  }
  table
}

# A fit of `value ~ 1` for each column, and the findings on its own rows
learn_neighbours <- function(sheet) {
  if (is.null(sheet$order)) return(NULL)
  order <- order_table(sheet$order$columns, sheet$rows)
  names <- setdiff(columns_of(sheet, "number"), c(sheet$trusted, sheet$order$names))
  count <- function(values) sum(is.finite(values) & !is.na(order[[1]]))
  names <- names[vapply(sheet$values[names], count, 0) >= fewest_values]
  if (length(names) == 0 || is.null(order$time) && nlevels(order$subject) < 2) return(NULL)
  fits <- lapply(with_names(names, names), function(name) {
    column_fit(with_value(order, sheet$values[[name]]), sheet$level / length(names), sheet$control)
  })
  repeating <- Find(function(fit) fit$detector$repeated_times > 0, fits)
  if (!is.null(repeating)) warn("data", describe_repeats(repeating))
  by_row <- c("model", "fitted.values", "residuals", "rows", "roles", "verdict", "support", "dual")
  list(
    fits = lapply(fits, function(fit) replace(fit, c(by_row, "na.action"), list(NULL))),
    prototype = structure(list(), roles = order_prototypes(sheet$order$columns, list())),
    moving = if (!is.null(order$time)) c(names, sheet$order$names),
    order = order, found = lapply(fits, findings)
  )
}

with_value <- function(order, values) cbind(value = replace(values, !is.finite(values), NA), order)

# Its warnings would speak of a column `value`, and the audit lists the same rows as suspects.
column_fit <- function(rows, level, control) {
  role <- function(name) if (name %in% names(rows)) sum_formula(NULL, name)
  time <- role("time")
  subject <- role("subject")
  suppressWarnings(classes = "svrtrim_warning", svr_trim(
    sum_formula("value", NULL), rows, na.action = stats::na.omit, loss = "gaussian",
    control = control, rule = rule_robust(level), time = time, subject = subject
  ))
}

judge_neighbours <- function(sheet, part) {
  if (is.null(part)) return(sheet)
  order <- part$order %||% new_order_table(part, sheet)
  sheet$model$neighbours[c("order", "found")] <- NULL
  vouching <- !is.na(order[[1]])
  if (!is.null(order$subject) && !sheet$new) {
    vouching <- vouching & tabulate(order$subject)[order$subject] >= fewest_vouching_rows
  }
  for (name in names(part$fits)) {
    found <- part$found[[name]] %||% suppressWarnings(
      findings(part$fits[[name]], newdata = with_value(order, sheet$values[[name]])),
      classes = "svrtrim_warning_ignored"
    )
    sheet <- noted_neighbours(sheet, found, name)
    # A storm is far from the other rows, but not from its neighbours.
    sheet <- with_cleared(sheet, name, replace(vouching, found$row, FALSE))
  }
  sheet
}

new_order_table <- function(part, sheet) {
  columns <- lapply(c(time = "time", subject = "subject"), new_order_columns, part, sheet$table)
  if (!is.null(columns$time)) {
    old <- order_role(part, "time")
    times <- new_times(checked_time(columns$time), old)
    columns$time[[1]] <- `attributes<-`(times, attributes(old[[1]]))
  }
  order_table(Filter(Negate(is.null), columns), sheet$rows)
}

noted_neighbours <- function(sheet, found, name) {
  # A value that keeps an exact relation was at least written as it was meant.
  found$status[sheet$cleared[[name]][found$row] %in% TRUE] <- "suspect"
  noted(
    sheet, found$row, name, found$cause, found$status,
    sub("^`value` is [^ ,;]*(.*)[.]$", "\\1", found$evidence),
    found$suggestion, found$recovered, expected = found$expected, lower = found$lower,
    upper = found$upper, confidence = found$confidence, score = found$score,
    p_value = found$p_value, event = found[["event"]], kind = found[["kind"]]
  )
}
