# The findings as flat tables, which inst/review/findings.js puts together again. In `lines`,
# `rows`, `marks` and `tallies`, each line starts with the number of its finding.

page_data <- function(reviewed, most) {
  found <- reviewed$found[reviewed$found$finding <= most, ]
  time <- if (!is.null(reviewed$time)) reviewed$columns[[reviewed$time]]
  found <- found[order(found$finding, time[found$at] %||% found$at), ]
  first <- found[!duplicated(found$finding), ]
  exhibits <- finding_exhibits(reviewed, first, split(found$at, found$finding))
  used <- unique(c(unlist(exhibits$views), first$column[!is.na(first$column)]))
  keys <- saved_row_keys(reviewed, found)
  id <- reviewed$roles[["id"]]
  list(
    heading = page_text(if (is.null(id)) "row" else paste(names(id), collapse = "/")),
    keys = I(page_text(names(keys))),
    ids = I(page_text(if (is.null(id)) "name" else names(keys)[-(1:2)])),
    columns = lapply(used, function(name) {
      pool <- if (name %in% first$column) exhibits$pool
      c(page_column(name, reviewed$columns[[name]], pool), typed = name %in% names(reviewed$typed))
    }),
    views = lapply(exhibits$views, function(view) I(match(view, used))),
    findings = cbind(page_findings(reviewed, first, used), exhibits$findings),
    lines = text_matrix(c(list(found$finding, finding_text(found)), keys)),
    rows = exhibits$rows, marks = exhibits$marks, tallies = exhibits$tallies
  )
}

# The columns that name each line's row in the saved decisions, as `wrong_values()` heads them
saved_row_keys <- function(reviewed, found) {
  id <- reviewed$roles[["id"]]
  named <- named_findings(found[names(blank_finding)], reviewed$frame, id, found$at)
  lapply(shown_findings(named)[seq_len(2 + length(id))], cell_text)
}

page_findings <- function(reviewed, first, used) {
  exact <- first$recovered | first$cause == "wrong label"
  # An expected value is an estimate, and has no more digits than it deserves.
  places <- 1 - floor(log10(first$upper - first$lower))
  rough <- ifelse(is.finite(places), round(first$suggestion, places), signif(first$suggestion, 4))
  number <- ifelse(exact, signif(first$suggestion, 12), rough)
  suggestion <- ifelse(is.na(first$suggested_label), cell_text(number), first$suggested_label)
  alone <- tabulate(reviewed$found$finding)[first$finding] == 1
  offered <- exact & alone & first$cause != "missing-value code"
  kind <- first[["kind"]] %||% NA
  texts <- list(
    label = context_labels(reviewed, first$at), status = first$status,
    cause = ifelse(is.na(kind) | first$cause != "unknown", first$cause, kind),
    evidence = first$evidence,
    shown = ifelse(is.na(first$label), shown_cells(first$value), first$label),
    suggestion = suggestion, offer = replace(suggestion, !offered, NA)
  )
  list2DF(c(
    lapply(c(texts, first[decision_columns]), page_text),
    list(column = match(first$column, used), at = first$value),
    lapply(list(target = number, lower = first$lower, upper = first$upper), as.double)
  ), nrow(first))
}

# `pool`: the rows from which to count its values, if it has a plot.
page_column <- function(name, values, pool) {
  kind <- column_kind(values)
  column <- list(name = page_text(name), kind = kind)
  if (kind != "label" && !is.null(pool)) column$bins <- value_bins(values, pool)
  column
}

column_kind <- function(values) {
  if (inherits(values, "Date")) return("date")
  if (inherits(values, "POSIXt")) return("time")
  if (is.numeric(unclass(values)) && !is.factor(values)) "number" else "label"
}

# A histogram of all but a column's farthest values
value_bins <- function(values, pool) {
  numbers <- stored_numbers(values[pool])
  numbers <- numbers[is.finite(numbers)]
  if (length(numbers) == 0) return(list(from = 0, to = 0, counts = I(0)))
  ends <- stats::quantile(numbers, c(0.002, 0.998), names = FALSE, type = 1)
  breaks <- pretty(ends, min(max(sqrt(length(numbers)), 8), 30))
  if (length(breaks) == 1) return(list(from = breaks, to = breaks, counts = I(length(numbers))))
  # Otherwise the last bar of whole numbers would hold two of them.
  if (ends[2] >= max(breaks)) breaks <- c(breaks, max(breaks) + diff(breaks[1:2]))
  counts <- tabulate(findInterval(numbers, breaks), length(breaks) - 1)
  list(from = breaks[1], to = breaks[length(breaks)], counts = I(counts))
}

# Values as they are shown in a table
shown_cells <- function(values) {
  if (column_kind(values) != "number" || inherits(values, "integer64")) return(cell_text(values))
  numbers <- as.double(values)
  # Seven digits, but no fewer than the whole number and its cents
  digits <- pmin(pmax(7, ceiling(log10(abs(numbers))) + 2, na.rm = TRUE), 15)
  cell_text(signif(numbers, digits))
}

context_labels <- function(reviewed, rows) row_labels(reviewed[c("frame", "roles")], rows)

# Text that is valid in a page
page_text <- function(text) iconv(enc2utf8(as.character(text)), "UTF-8", "UTF-8", sub = "byte")

shortened <- function(text, most) {
  text <- page_text(text)
  long <- which(nchar(text) > most)
  replace(text, long, paste0(substr(text[long], 1, most - 1), "\u2026"))
}

text_matrix <- function(columns) matrix(unlist(lapply(columns, page_text)), ncol = length(columns))
