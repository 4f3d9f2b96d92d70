# Columns that are missing exactly when another column has certain values.

# Each rule has the `column` that is missing, the `other` one, and its `levels` that say so
learn_gaps <- function(sheet) {
  gaps <- Filter(function(gap) min(sum(gap), sum(!gap)) >= fewest_values, lapply(sheet$read, is.na))
  if (length(gaps) == 0) return(list())
  few <- function(values) length(unique(utils::head(values, 5000))) <= most_checked_levels
  groups <- lapply(Filter(few, sheet$values), function(values) {
    levels <- present_values(unique(values))
    codes <- match(values, levels)
    list(levels = levels, codes = codes, rows = tabulate(codes, length(levels)))
  })
  rules <- lapply(names(gaps), function(name) {
    rules <- lapply(setdiff(names(groups), name), function(other) {
      group <- groups[[other]]
      missing <- tabulate(group$codes[gaps[[name]]], length(group$levels))
      broken <- sum(pmin(missing, group$rows - missing))
      side <- min(sum(missing), sum(group$rows - missing))
      levels <- group$levels[missing > group$rows / 2]
      if (side >= max(fewest_values, 2 * length(group$levels)) &&
            broken <= most_broken_share * side / 2) {
        list(
          column = name, other = other, levels = sort(levels), known = group$levels,
          cost = broken + length(group$levels) / 100
        )
      }
    })
    rules <- Filter(Negate(is.null), rules)
    rules[which.min(vapply(rules, `[[`, 0, "cost"))]
  })
  unlist(rules, recursive = FALSE)
}

present_values <- function(values) values[!is.na(values)]

judge_gaps <- function(sheet, rules) {
  for (rule in rules) {
    if (!rule$column %in% names(sheet$table)) next
    other <- sheet$values[[rule$other]]
    missing <- is.na(sheet$read[[rule$column]])
    kept <- replace(missing == other %in% rule$levels, !other %in% rule$known, NA)
    text <- paste(
      rule_name(rule$column), "is missing when", rule_name(rule$other), "is",
      listing(shown_as(sheet, rule$other, rule$levels), last = "or")
    )
    sheet <- with_relation(sheet, text, "missing", kept)
    if (length(rule$known) == 2) sheet <- with_cleared(sheet, rule$other, kept)
    rows <- which(!kept & !missing)
    why <- paste0(", but ", text, ", as it is here")
    sheet <- noted(sheet, rows, rule$column, "broken rule", "suspect", why, other = rule$other)
    why <- paste0(", but elsewhere ", text, ", and only then")
    sheet <- noted(
      sheet, which(!kept & missing), rule$column, "broken rule", "suspect", why, other = rule$other
    )
  }
  sheet
}
