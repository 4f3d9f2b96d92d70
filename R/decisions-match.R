# Finding the cell that each decision is about.

# The decisions that apply to a table. One warning reports the others.
# `columns`: the table's columns, as a named list.
# `table`: the table itself, for the names of its rows.
# Returns findings with the `decision`, `corrected` and `note` of each cell, or `NULL`.
match_decisions <- function(decisions, columns, table, id) {
  if (is.null(decisions)) return(NULL)
  read <- read_decisions(decisions, names(id))
  lines <- read$lines
  written <- lines$column
  lines$column <- vapply(written, match_column, "", names(columns), USE.NAMES = FALSE)
  candidates <- candidate_rows(read$keys, table, id)
  pairs <- data.frame(
    line = rep(seq_along(candidates), lengths(candidates)), row = as.integer(unlist(candidates))
  )
  pairs <- pairs[still_holds(lines[pairs$line, ], pairs$row, columns), ]
  pairs <- best_pairs(pairs, read$keys, table, id)
  count <- tabulate(pairs$line, nrow(lines))
  fault <- rep(NA_character_, nrow(lines))
  fault[count > 1] <- "more than one row has that id and value"
  fault[count == 0] <- "the value has changed since"
  fault[lengths(candidates) == 0] <- "no row has that id"
  unknown <- is.na(lines$column) & !is.na(written)
  fault[unknown] <- paste0("there is no column `", written[unknown], "`")
  warn_not_applied(lines$line, fault, read$keys)
  lines$row <- pairs$row[match(seq_len(nrow(lines)), pairs$line)]
  without_repeats(decided_cells(lines[is.na(fault), ], columns))
}

match_column <- function(name, names) {
  if (is.na(name) || name %in% names) return(name)
  alike <- names[tolower(trim_spaces(names)) == tolower(trim_spaces(name))]
  if (length(alike) == 1) alike else NA_character_
}

# For each line, the rows that its id may mean; or else its `name`, or else its `row`
candidate_rows <- function(keys, table, id) {
  count <- max(lengths(c(keys$id, keys[c("name", "row")])))
  rows <- vector("list", count)
  open <- rep(TRUE, count)
  look_up <- function(typed, actual) {
    given <- open & Reduce(`|`, lapply(typed, Negate(is.na)))
    if (!any(given)) return()
    typed <- do.call(paste, c(unname(Map(typed_key, typed, actual)), sep = "\r"))
    actual <- do.call(paste, c(unname(lapply(actual, actual_key)), sep = "\r"))
    hits <- which(actual %in% typed)
    distinct <- unique(typed)
    groups <- split(hits, factor(match(actual[hits], distinct), seq_along(distinct)))
    rows[given] <<- groups[match(typed, distinct)][given]
    open[given] <<- FALSE
  }
  everyone <- seq_len(nrow(table))
  if (length(keys$id) > 0) look_up(keys$id, id)
  if (!is.null(keys$name)) look_up(keys["name"], list(table_row_names(table, everyone)))
  if (!is.null(keys$row)) look_up(keys["row"], list(everyone))
  rows
}

actual_key <- function(values) {
  if (is_date(values)) values <- stored_numbers(values)
  if (is.numeric(values) && !is.object(values)) return(cell_text(as.double(values)))
  text <- cell_text(values)
  distinct <- unique(text)
  valid <- page_text(distinct)
  loose_text(replace(valid, trim_spaces(valid) %in% c("", "NA"), NA))[match(text, distinct)]
}

typed_key <- function(text, like) {
  if (is_text(like) || is.logical(like)) return(loose_text(text))
  readings <- typed_readings(text, like)
  # A whole column is written one way, which is the one that finds the most rows.
  hits <- colSums(matrix(readings %in% stored_numbers(like), nrow(readings)))
  numbers <- one_reading(readings[, hits == max(hits), drop = FALSE])
  ifelse(is.na(numbers), text, cell_text(numbers))
}

stored_numbers <- function(values) {
  if (inherits(values, "POSIXlt")) values <- as.POSIXct(values)
  # bit64 warns of ids too long for a double, which a spreadsheet has rounded too.
  suppressWarnings(as.double(values))
}

# The number on which a text's readings agree, or `NA`
one_reading <- function(readings) {
  readings <- c(asplit(readings, 2), na.rm = TRUE)
  least <- as.double(do.call(pmin, readings))
  replace(least, which(least != do.call(pmax, readings)), NA)
}

# Whether each row still has the value that its line was decided on
still_holds <- function(lines, rows, columns) {
  same <- rep(TRUE, length(rows))
  for (name in intersect(lines$column, names(columns))) {
    mine <- which(lines$column == name & !is.na(lines$value))
    same[mine] <- is_typed_value(lines$value[mine], columns[[name]][rows[mine]])
  }
  same
}

is_typed_value <- function(text, values) {
  if (is_text(values) || is.logical(values)) {
    return((loose_text(text) == actual_key(values)) %in% TRUE)
  }
  readings <- typed_readings(text, values)
  actual <- stored_numbers(values)
  same <- readings == actual | abs(readings - actual) <= 1e-14 * abs(actual)
  if (inherits(values, "POSIXt")) same <- readings == floor(actual) | readings == actual %/% 60 * 60
  # A spreadsheet saves a long fraction as it shows it.
  for (digits in 6:14) {
    shown <- signif(actual, digits)
    same <- same | readings != round(readings) & abs(readings - shown) <= 1e-14 * abs(actual)
  }
  rowSums(same, na.rm = TRUE) > 0
}

# Among a line's rows, those whose id is as it was typed, and then those with its `name` or `row`
best_pairs <- function(pairs, keys, table, id) {
  prefer <- function(agrees) {
    agrees <- agrees %in% TRUE
    pairs[agrees | !pairs$line %in% pairs$line[agrees], ]
  }
  for (name in names(keys$id)) {
    typed <- keys$id[[name]][pairs$line]
    # A bare 7 may have been 007.
    bare <- is_plain_number(typed) & typed == loose_text(typed)
    pairs <- prefer(!bare & typed == cell_text(id[[name]][pairs$row]))
  }
  if (!is.null(keys$name)) {
    pairs <- prefer(keys$name[pairs$line] == table_row_names(table, pairs$row))
  }
  if (!is.null(keys$row)) pairs <- prefer(keys$row[pairs$line] == pairs$row)
  pairs
}

warn_not_applied <- function(lines, fault, keys) {
  if (all(is.na(fault))) return(invisible())
  ids <- if (length(keys$id) > 0) do.call(paste, c(unname(keys$id), sep = "/"))
  labels <- paste0(lines, " (", ids %||% keys$name %||% keys$row, ")")
  each <- vapply(split(labels, fault), function(some) {
    paste(if (length(some) == 1) "line" else "lines", listing(some))
  }, "")
  count <- sum(!is.na(fault))
  warn(
    "decisions", count_of(count, "decision"), if (count == 1) " was" else " were", " not applied: ",
    paste0(each, ", since ", names(each), collapse = "; "), ".",
    if (is.null(ids)) " Without an `id`, a row is known only by its name, which a sort may change.",
    if (any(grepl("[0-9][eE][+][0-9]|[0-9]+[ ./-]\\w+,?[ ./-][0-9]", ids[!is.na(fault)]))) {
      " A spreadsheet may have rounded a long id or rewritten a date: format that column as text."
    }
  )
}

# Matched lines as findings, with each cell's value and its correction in the column's own terms
decided_cells <- function(lines, columns) {
  found <- new_findings(
    lines$row, lines$column, "unknown", "removed", confidence = 1, recovered = FALSE,
    evidence = "A reviewer found it wrong.", decision = lines$decision,
    corrected = lines$corrected, note = lines$note, line = lines$line
  )
  loose <- which(is.na(lines$column) & !is.na(lines$corrected))
  if (length(loose) > 0) abort_line(lines$line[loose], "has a `corrected` value, but no `column`.")
  for (name in intersect(lines$column, names(columns))) {
    mine <- which(lines$column == name)
    found[mine, ] <- with_corrections(found[mine, ], columns[[name]])
  }
  found
}

with_corrections <- function(found, column) {
  if (NCOL(column) > 1 || is.list(column) && !is_date(column)) {
    abort_line(found$line, "is about `", found$column[1], "`, which holds no single values.")
  }
  values <- column[found$row]
  labelled <- is_text(column) || is.logical(column)
  if (labelled || is_date(column)) found$label <- cell_text(values)
  if (labelled) {
    found$suggested_label <- corrected_labels(found, column)
    unchanged <- found$suggested_label == found$label
  } else {
    found$value <- stored_numbers(values)
    found$suggestion <- corrected_numbers(found, column)
    if (is_date(column)) found$suggested_label <- found$corrected
    unchanged <- found$suggestion == found$value
  }
  contrary <- which(found$decision == "right" & !unchanged)
  if (length(contrary) > 0) {
    abort_line(found$line[contrary], "says \"right\", but corrects the value.")
  }
  found$corrected[found$decision == "right"] <- NA
  found
}

# A label is the one in the column that it differs from only as typing does, or else a new one
corrected_labels <- function(found, column) {
  typed <- found$corrected
  if (all(is.na(typed))) return(typed)
  known <- levels(column) %||% cell_text(if (is.logical(column)) c(TRUE, FALSE) else unique(column))
  keys <- loose_text(known)
  labels <- vapply(seq_along(typed), function(k) {
    alike <- setdiff(known[keys %in% loose_text(typed[k])], found$label[k])
    if (typed[k] %in% known) typed[k] else if (length(alike) == 1) alike else trim_spaces(typed[k])
  }, "")
  strange <- which(is.logical(column) & !labels %in% c(known, NA))
  if (length(strange) > 0) abort_correction(found[strange[1], ], "is neither TRUE nor FALSE")
  labels
}

corrected_numbers <- function(found, column) {
  readings <- typed_readings(found$corrected, column)
  numbers <- one_reading(readings)
  k <- which(is.na(numbers) & !is.na(found$corrected))[1]
  if (is.na(k)) return(numbers)
  kind <- if (is_date(column)) c("date", "2024-01-31") else c("number", "1234.5")
  fault <- if (all(is.na(readings[k, ]))) paste("is no", kind[1]) else "can be read in two ways"
  abort_correction(found[k, ], paste0(fault, ". Write it as in ", kind[2]))
}

abort_correction <- function(cell, fault) {
  abort_line(
    cell$line, "corrects `", cell$column, "` to \"", cell$corrected, "\", which ", fault, "."
  )
}

abort_line <- function(lines, ...) abort("decisions", "Line ", lines[1], " of `decisions` ", ...)

cell_keys <- function(row, column) paste(row, column, is.na(column))

without_repeats <- function(found) {
  cells <- cell_keys(found$row, found$column)
  distinct <- !duplicated(paste(cells, found$decision, found$suggestion, found$suggested_label))
  clash <- which(distinct & duplicated(cells))[1]
  if (!is.na(clash)) {
    first <- found$line[match(cells[clash], cells)]
    abort_line(found$line[clash], "contradicts line ", first, ", which is about the same value.")
  }
  some_findings(found[names(found) != "line"], distinct)
}
