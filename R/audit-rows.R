# Rows that are no record: a heading or units among the data, a total, or a repeat.

judge_rows <- function(sheet, part) repeated_rows(summary_rows(heading_rows(sheet)))

# Rows with words in most of the columns of numbers, or with the columns' own names
heading_rows <- function(sheet) {
  found <- sheet$found
  measured <- columns_of(sheet, c("number", "date"))
  words <- found$column %in% measured & !found$recovered & !has_pattern(found$label, "^\\W*[0-9]")
  count <- tabulate(found$row[words], sheet$rows)
  for (name in columns_of(sheet, "text")) count <- count + sheet$values[[name]] %in% name
  rows <- which(count >= max(2, length(measured) / 2))
  if (length(rows) > max(1, most_broken_share * sheet$rows)) return(sheet)
  example <- found$label[words][match(rows, found$row[words])]
  noted_records(sheet, rows, "not a number", "removed", paste0(
    "The row holds headings or units, and no data",
    ifelse(is.na(example), "", paste0(": \"", example, "\" stands among numbers")), "."
  ))
}

# The row whose value is the sum of all the others, to their rounding, or none
total_row <- function(values) {
  total <- sum(values, na.rm = TRUE)
  row <- if (isTRUE(total < 0)) which.min(values) else which.max(values)
  if (!is.finite(total) || total == 0 || abs(2 * values[row] - total) > 0.01 * abs(total)) {
    return(integer())
  }
  parts <- finite_values(values[-row])
  if (sum(parts != 0) < 5 || any(abs(parts) > 0.9 * abs(values[row]))) return(integer())
  if (adds_up(values[row], sum(parts), last_digit(utils::head(parts, 1000)), length(parts))) {
    row
  } else {
    integer()
  }
}

# Whether a total is a sum of so many parts, which may have been rounded after it was made
adds_up <- function(total, sum, unit, parts) {
  abs(total - sum) <= pmin(unit * sqrt(parts), 1e-3 * abs(total)) + 1e-9 * abs(total)
}

summary_words <- paste0(
  "(?i)(^|[^a-z])((sub-?)?totals?|sum|overall)($|[^a-z])|", "^\\W*(all|mean|average)\\W*$"
)

summary_rows <- function(sheet) {
  numbers <- sheet$values[columns_of(sheet, "number")]
  if (length(numbers) == 0) return(sheet)
  named <- rows_named_as_summaries(sheet)
  # For each such row, the columns in which it sums up other rows.
  sums <- if (length(named) > 0) lapply(numbers, sums_up, named) else list()
  # The last row needs no name if it is about the sum in every one of several columns.
  last <- if (
    length(numbers) > 1 && !sheet$rows %in% named
  ) lapply(numbers, sums_up, sheet$rows, mean = FALSE)
  if (length(last) > 0 && all(lengths(last) > 0)) sums <- c(sums, last)
  totals <- lapply(numbers, total_row)
  rows <- c(unlist(sums), unlist(totals))
  columns <- c(rep(names(sums), lengths(sums)), rep(names(totals), lengths(totals)))
  for (row in unique(rows)) {
    sheet <- noted_total(sheet, row, unique(columns[rows == row]), numbers, row %in% named)
  }
  sheet
}

# `proof`: the columns in which the row is a total.
noted_total <- function(sheet, row, proof, numbers, named) {
  filled <- sum(vapply(numbers, function(values) !is.na(values[row]), NA))
  # One small count may be the sum of the others by chance.
  first <- numbers[[proof[1]]]
  exact <- abs(first[row]) >= 1000 * last_digit(utils::head(first, 1000))
  if (!any(named, exact, length(proof) >= filled / 2)) return(sheet)
  sure <- any(named, length(proof) > 1, exact & row %in% c(1, sheet$rows))
  noted_records(
    sheet, row, "total row", if (sure) "removed" else "suspect",
    paste0("The row sums up other rows in ", listing(proof, "`"), ".")
  )
}

rows_named_as_summaries <- function(sheet) {
  text <- c(
    Filter(is_text, sheet$table), Filter(is.character, list(attr(sheet$table, "row.names")))
  )
  rows <- lapply(Filter(function(values) NCOL(values) == 1, text), function(values) {
    labels <- unique(values)
    rows <- which(values %in% labels[has_pattern(labels, summary_words)])
    if (length(rows) <= sheet$rows / 4) rows
  })
  sort(unique(unlist(rows)))
}

# Those of the `named` rows that hold the sum or the mean of all the others, or the sum of those
# that lead up to it or follow it
sums_up <- function(values, named, mean = TRUE) {
  parts <- replace(values, c(named, which(!is.finite(values))), NA)
  unit <- last_digit(utils::head(parts, 1000))
  ends <- c(1, named, length(values))
  between <- function(terms) diff(c(0, cumsum(replace(terms, is.na(terms), 0))[ends[-1]]))
  sums <- between(parts)
  counts <- between(!is.na(parts))
  # A total may be older than a row or a correction.
  holds <- function(sum, count) {
    count >= 2 & adds_up(values[named], sum, unit, count) |
      count >= 10 & abs(values[named] / sum - 1) < 0.1
  }
  average <- sum(sums) / sum(counts)
  k <- seq_along(named)
  named[which(values[named] != 0 & (
    holds(sums[k], counts[k]) | holds(sums[k + 1], counts[k + 1]) | holds(sum(sums), sum(counts)) |
      mean & length(named) <= 3 &
      abs(values[named] - average) <= min(unit / 2, 0.01 * abs(average)) + 1e-9
  ))]
}

# For each row, the first that has the same values in these columns
first_alike <- function(columns) {
  first <- rep(1, length(columns[[1]]))
  open <- seq_along(first)
  for (values in columns) {
    values <- values[open]
    key <- first[open] * (length(open) + 1) + match(values, values)
    at <- match(key, key)
    first[open] <- open[at]
    open <- open[tabulate(at, length(open))[at] > 1]
  }
  first
}

# Two rows agree by chance with the product of their values' frequencies, if the columns are
# independent. A repeat is removed if fewer than one table in a thousand would have such a pair, and
# if rows that agree in all but their most varied column are not as common, as they would be if the
# columns depended on each other.
repeated_rows <- function(sheet) {
  if (length(sheet$values) == 0) return(sheet)
  variety <- vapply(sheet$values, function(v) length(unique(utils::head(v, 5000))), 0)
  columns <- sheet$values[order(-variety, names(variety), method = "radix")]
  first <- first_alike(columns)
  own <- first == seq_len(sheet$rows)
  rows <- which(!own)
  if (length(rows) == 0) return(sheet)
  count <- sum(own)
  log_chance <- Reduce(`+`, lapply(columns, function(values) {
    codes <- match(values, values)
    times <- tabulate(codes[own], sheet$rows)
    any_pair <- (sum(times * (times - 1)) + 1) / count^2
    log(pmax((times[codes[rows]] - 1) / count, min(any_pair, 1 / count))) * !is.na(values[rows])
  }))
  expected <- exp(log_chance) * count^2 / 2
  near <- if (length(columns) > 1) sum(first_alike(lapply(columns[-1], `[`, own)) != seq_len(count))
  # A column that names every row is evidence enough.
  named <- !anyDuplicated(columns[[1]][own]) && !names(columns)[1] %in% columns_of(sheet, "number")
  rare <- length(rows) <= most_broken_share * sheet$rows
  # The more rows repeat, the more it takes: above one in a hundred, no others may nearly agree.
  allowed <- if (length(rows) <= max(1, 0.01 * sheet$rows)) length(rows) else 0
  sure <- expected < 1e-3 & (named || rare && sum(near) <= allowed)
  listed <- sure | expected < 0.1 & rare
  noted_records(
    sheet, rows[listed], "duplicate", ifelse(sure[listed], "removed", "suspect"),
    paste0("The row repeats row ", row_names(sheet$table, first[rows[listed]]), " in every column.")
  )
}

# Findings on rows that have an earlier row's id, if the id names nearly every row
repeated_ids <- function(id, table, found) {
  known <- Reduce(`&`, lapply(id, Negate(is.na)))
  first <- first_alike(lapply(id, unclass))
  rows <- which(known & first != seq_along(first))
  if (length(rows) > max(1, most_broken_share * length(first))) return(NULL)
  rows <- setdiff(rows, found$row[is.na(found$column)])
  if (length(rows) == 0) return(NULL)
  new_findings(rows, NA, "duplicate", "suspect", recovered = FALSE, evidence = paste0(
    "The row has the same ", listing(names(id), "`"), " as row ", row_names(table, first[rows]),
    ", but other values."
  ))
}
