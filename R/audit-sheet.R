# The stages of an audit, and the sheet that they work on.
#
# Each stage learns a part of the model from the sheet, and then judges the sheet by that part. New
# rows are only judged. A stage sees the values as the earlier ones left them: read as numbers,
# mended where the true value was recovered, and missing where it was not.

# The chance from which a repair may write a value
recovered_chance <- 0.95
# A rule that more rows break than this is not the table's rule.
most_broken_share <- 0.1

audit_stages <- function() {
  list(
    columns = list(learn_readers, read_columns),
    rows = list(function(sheet) list(), judge_rows),
    text = list(learn_text, judge_text),
    codes = list(learn_codes, judge_codes),
    dates = list(learn_dates, judge_dates),
    equations = list(learn_equations, judge_equations),
    gaps = list(learn_gaps, judge_gaps),
    keys = list(learn_keys, judge_keys),
    neighbours = list(learn_neighbours, judge_neighbours),
    crowds = list(learn_crowds, judge_crowds),
    numbers = list(learn_numbers, judge_numbers),
    orders = list(learn_orders, judge_orders),
    rules = list(function(sheet) list(), judge_rules)
  )
}

# `settings`: the audit's `level`, `trusted`, `rules` and `control`.
# `model`: `NULL` to learn one.
run_stages <- function(table, settings, model = NULL) {
  sheet <- c(settings, list(
    table = table, rows = nrow(table), new = !is.null(model), model = model %||% list(),
    cleared = list(), found = new_findings(), relations = relation_lines()
  ))
  stages <- audit_stages()
  for (name in names(stages)) {
    if (!sheet$new) sheet$model[name] <- list(stages[[name]][[1]](sheet))
    sheet <- stages[[name]][[2]](sheet, sheet$model[[name]])
  }
  without_harmful_repairs(sheet)
}

# The names of the columns that are read as one of these kinds
columns_of <- function(sheet, kinds) {
  names(Filter(function(reader) reader$kind %in% kinds, sheet$model$columns))
}

# Record findings on some cells of a column
# `to`: what each should be, as the sheet holds it.
# `why`: the evidence, which follows "`column` is value".
noted <- function(sheet, rows, column, cause, status, why, to = NA, recovered = FALSE, ...) {
  if (length(rows) == 0 || column %in% sheet$trusted) return(sheet)
  reader <- sheet$model$columns[[column]]
  given <- sheet$table[[column]][rows]
  to <- rep_len(to, length(rows))
  typed <- is_text(given) || is.logical(given)
  label <- if (typed || reader$kind == "date") cell_text(given) else NA
  value <- if (reader$kind != "text") sheet$read[[column]][rows] else NA_real_
  found <- new_findings(
    rows, column, cause, status, value = value, label = label,
    suggestion = if (reader$kind != "text") to,
    suggested_label = if (typed || reader$kind == "date") written(reader, to),
    recovered = recovered & status != "suspect",
    evidence = paste0("`", column, "` is ", shown_cell(value, label), why, "."), ...
  )
  firm <- found$status != "suspect"
  known <- found$recovered & found$cause != "missing-value code"
  sheet$values[[column]][rows[firm]] <- replace(to, !known, NA)[firm]
  earlier <- sheet$found$column %in% column & sheet$found$row %in% rows[firm]
  sheet$found <- bind_findings(sheet$found[!earlier, ], found)
  sheet
}

# Record findings on whole rows. Those that are removed have no further say.
noted_records <- function(sheet, rows, cause, status, evidence, ...) {
  if (length(rows) == 0) return(sheet)
  found <- new_findings(rows, NA, cause, status, evidence = evidence, recovered = FALSE, ...)
  gone <- rows[found$status == "removed"]
  if (length(gone) > 0) sheet$values <- lapply(sheet$values, replace, gone, NA)
  sheet$found <- bind_findings(sheet$found[!sheet$found$row %in% gone, ], found)
  sheet
}

# `kept`: for each row, whether it keeps a rule on these columns.
with_cleared <- function(sheet, columns, kept) {
  kept <- !is.na(kept) & kept
  for (name in columns) sheet$cleared[[name]] <- kept | (sheet$cleared[[name]] %||% FALSE)
  sheet
}

relation_lines <- function(rule = character(), kind = character(), kept = integer(),
                           broken = integer()) {
  data.frame(rule, kind, kept, broken)
}

with_relation <- function(sheet, rule, kind, kept) {
  line <- relation_lines(rule, kind, sum(kept, na.rm = TRUE), sum(!kept, na.rm = TRUE))
  sheet$relations <- rbind(sheet$relations, line)
  sheet
}

# No repair may leave its row breaking a rule that involves its column
without_harmful_repairs <- function(sheet) {
  found <- sheet$found
  guessed <- which(found$recovered & found$status == "removed" & !is.na(found$suggestion))
  rows <- found$row[guessed]
  values <- lapply(sheet$values, `[`, rows)
  verdicts <- c(
    lapply(sheet$model$equations, function(rule) list(rule$columns, keeps_equation(rule, values))),
    lapply(sheet$model$orders, function(rule) list(rule$columns, order_margin(rule, values) >= 0))
  )
  for (verdict in verdicts) {
    harmful <- found$column[guessed] %in% verdict[[1]] & verdict[[2]] %in% FALSE
    sheet$found$recovered[guessed[harmful]] <- FALSE
  }
  sheet
}

# At most so many rows, chosen by their numbers alone, and so in whatever order they come
# `values`: a list of numeric columns.
rows_by_content <- function(values, most) {
  key <- Reduce(
    `+`, lapply(values, function(v) replace(sin(pmin(abs(v), 1e12) * 7.3), is.na(v), 0))
  )
  utils::head(order((1e3 * round(key, 9)) %% 1), most)
}

finite_values <- function(values) values[is.finite(values)]

quantiles <- function(values, shares) stats::quantile(values, shares, names = FALSE, na.rm = TRUE)

# The worth of a column's last digit, or 0 if its numbers were computed
last_digit <- function(values) {
  values <- finite_values(values)
  if (length(values) == 0) 0 else cpp_column_profile(values)$unit
}

# The slips of a number that, undone, leave it within limits
# Returns a data frame: the position of the number (`of`), and the `cause`, `share` and `value`.
undone_slips <- function(values, lower, upper, unit) {
  slips <- list2DF(cpp_undo_slips(values, lower, upper, if (unit > 0) 11 * unit else pi))
  slips[slips$cause != "change of unit", c("of", "cause", "share", "value")]
}

commonest <- function(values, weights = rep(1, length(values))) {
  distinct <- sort(unique(values), method = "radix")
  distinct[which.max(rowsum(weights, match(values, distinct)))]
}

shown_cell <- function(number, label) {
  label <- rep_len(label, max(length(number), length(label)))
  shown <- ifelse(is.na(label), sprintf("%.10g", number), paste0("\"", label, "\""))
  replace(shown, is.na(label) & is.na(number), "missing")
}

# Values that the sheet holds, as a sentence shows them
shown_as <- function(sheet, column, values) {
  reader <- sheet$model$columns[[column]]
  if (reader$kind %in% c("number", "id")) return(shown_cell(values, NA))
  shown_cell(NA_real_, written(reader, values))
}

# A column's name as a rule shows it
rule_name <- function(names) ifelse(make.names(names) == names, names, paste0("`", names, "`"))
