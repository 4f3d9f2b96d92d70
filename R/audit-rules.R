# The user's own rules, as a validator from the validate package.

check_rules <- function(rules) {
  if (is.null(rules)) return(NULL)
  if (!inherits(rules, "validator")) {
    abort_argument("rules", "a result of validate::validator()", rules)
  }
  if (!requireNamespace("validate", quietly = TRUE)) {
    abort("unsupported", "`rules` needs the validate package. Install it.")
  }
  rules$copy()
}

# The user's table with the sheet's `values` in it. Text that was read as numbers or dates is such.
typed_table <- function(sheet, values) {
  table <- sheet$table
  for (name in intersect(names(values), names(table))) {
    reader <- sheet$model$columns[[name]]
    table[[name]] <- typed_column(table[[name]], values[[name]], sheet$read[[name]], reader)
  }
  table
}

typed_column <- function(column, values, read, reader) {
  if (is_text(column) && reader$kind == "number") return(values)
  if (is_text(column) && reader$kind == "date") {
    return(if (reader$day == 1) .Date(values) else as_moments(values, reader))
  }
  rows <- which((values != read) %in% TRUE | is.na(values) != is.na(read))
  labelled <- is_text(column) || is.logical(column)
  put_suggestions(column, list(
    row = rows, corrected = rep(NA, length(rows)),
    suggestion = if (labelled) rep(NA_real_, length(rows)) else values[rows],
    suggested_label = if (labelled) written(reader, values[rows]) else rep(NA, length(rows))
  ))
}

# For each rule, its `text`, its `columns`, and whether each row `kept` it
rule_verdicts <- function(sheet, values) {
  results <- validate::confront(typed_table(sheet, values), sheet$rules)
  errors <- validate::errors(results)
  if (length(errors) > 0) {
    abort("argument", "The rule `", names(errors)[1], "` could not be checked: ", errors[[1]][1])
  }
  checked <- validate::summary(results)
  Map(function(kept, name, text) {
    columns <- intersect(all.vars(str2lang(text)), names(sheet$table))
    # The summary has each rule with validate's tolerances written in.
    own <- match(name, names(sheet$rules))
    if (!is.na(own)) text <- deparse1(validate::expr(sheet$rules[[own]]))
    list(text = text, columns = columns, kept = as.vector(kept))
  }, validate::values(results, simplify = FALSE, drop = FALSE), checked$name, checked$expression)
}

judge_rules <- function(sheet, part) {
  if (is.null(sheet$rules)) return(sheet)
  mended <- rule_verdicts(sheet, sheet$values)
  gone <- sheet$found$row[is.na(sheet$found$column) & sheet$found$status == "removed"]
  recorded <- rule_verdicts(sheet, lapply(sheet$read, replace, gone, NA))
  for (k in seq_along(recorded)) {
    rule <- recorded[[k]]
    sheet <- with_relation(sheet, rule$text, "given", rule$kept)
    if (length(rule$kept) == sheet$rows) {
      sheet <- broken_rule(sheet, rule, mended[[k]]$kept, gone)
    } else if (any(!rule$kept, na.rm = TRUE)) {
      warn(
        "rule", "The table as a whole breaks the rule `", rule$text, "`, so no row is named for it."
      )
    }
  }
  sheet
}

# `after`: whether each row keeps the rule once it is mended.
broken_rule <- function(sheet, rule, after, gone) {
  found <- sheet$found
  involved <- found$column %in% rule$columns & found$status != "suspect"
  harmful <- involved & after[found$row] %in% FALSE & found$cause != "missing-value code"
  sheet$found$recovered[harmful] <- FALSE
  # A value that is wrong anyway explains the breach.
  explained <- found$row[involved & (found$status == "removed" | !harmful)]
  rows <- setdiff(which(!rule$kept), c(explained, gone))
  blamed <- intersect(setdiff(rule$columns, sheet$trusted), names(sheet$values))
  if (length(blamed) == 0) {
    return(
      noted_records(
        sheet, rows, "broken rule", "removed", paste0("The row breaks the rule ", rule$text, ".")
      )
    )
  }
  for (name in blamed) {
    sheet <- noted(
      sheet, rows, name, "broken rule", "removed",
      paste(", in a row that breaks the rule", rule$text),
      confidence = 1 / length(blamed), other = setdiff(blamed, name)[1]
    )
  }
  sheet
}
