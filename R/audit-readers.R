# How an audit reads each column: as a number, a date, a clock time, an id or text.

# Text is read as numbers or dates if this share of it can be.
readable_share <- 0.7

learn_readers <- function(sheet) Map(column_reader, sheet$table, names(sheet$table))

# A list with the column's `kind`, which is "none" if there is a `reason` to leave it out
column_reader <- function(values, name) {
  none <- function(reason) list(kind = "none", reason = reason)
  if (inherits(values, "POSIXlt")) values <- as.POSIXct(values)
  plain <- typeof(values) %in% c("double", "integer", "logical", "character") & NCOL(values) == 1
  if (!plain) return(none("not numbers or labels"))
  values <- decoded_column(values, name)
  if (inherits(values, "integer64")) return(list(kind = "text"))
  present <- values[!is.na(values)]
  if (length(present) < fewest_values) return(none("too few values"))
  if (all(unclass(present) == unclass(present)[1])) return(none("constant"))
  typed_reader(values, name)
}

typed_reader <- function(values, name) {
  if (is.logical(values)) return(list(kind = "text"))
  if (is_text(values)) return(text_reader(values, name))
  if (is_date(values)) return(date_reader(values))
  numbers <- as.double(plain_column(values, name))
  if (is_measure(values)) return(list(kind = "number", like = values[0]))
  list(kind = if (looks_like_id(numbers, name)) "id" else "number")
}

text_reader <- function(values, name) {
  counts <- label_counts(as.character(values))
  counts <- utils::head(counts[validEnc(counts$label) & !is_missing_mark(counts$label), ], 2000)
  digits <- has_pattern(counts$label, "[0-9]")
  if (is.ordered(values) || sum(counts$rows[digits]) <= readable_share * sum(counts$rows)) {
    return(list(kind = "text"))
  }
  written_date_reader(counts) %||% written_number_reader(counts, name) %||% list(kind = "text")
}

# Each different `label` and its number of `rows`, the commonest first
label_counts <- function(values) {
  label <- unique(values)
  label <- label[!is.na(label)]
  rows <- tabulate(match(values, label), length(label))
  ranks <- order(-rows, nchar(label, "bytes"), label, method = "radix")
  data.frame(label = label[ranks], rows = rows[ranks])
}

# Whole numbers that are named as an id is, or that count off the rows
looks_like_id <- function(numbers, name) {
  if (!is_whole(utils::head(numbers, 100)) || !is_whole(numbers)) return(FALSE)
  is_id_name(name) ||
    !anyNA(numbers) && diff(range(numbers)) < 1.2 * length(numbers) && !anyDuplicated(numbers)
}

is_whole <- function(values) all(is.finite(values) & values == round(values) | is.na(values))

is_id_name <- function(name) {
  has_pattern(name, "(?i:(^|[^a-z])(id|zip|zipcode|postcode|phone)$|^id[^a-z])|[a-z]I[Dd]$")
}

# The sheet's `values` are doubles or text. `read` keeps them as they were before any was mended.
read_columns <- function(sheet, readers) {
  readers <- Filter(function(reader) reader$kind != "none", readers)
  readings <- Map(function(reader, name) {
    values <- sheet$table[[name]] %||% rep(NA, sheet$rows)
    if (inherits(values, "POSIXlt")) values <- as.POSIXct(values)
    if (!is.atomic(values) || NCOL(values) != 1) {
      abort("data", "`", name, "` was a plain column when it was audited, and is not in `newdata`.")
    }
    read_column(decoded_column(values, name), reader, name)
  }, readers, names(readers))
  sheet$read <- sheet$values <- lapply(readings, `[[`, "values")
  for (name in names(readings)) {
    odd <- readings[[name]]$odd
    if (is.null(odd)) next
    to <- sheet$values[[name]][odd$row]
    sheet <- noted(sheet, odd$row, name, odd$cause, odd$status, odd$why, to, odd$recovered)
  }
  sheet
}

# A list of the `values`, and a data frame of the `odd` ones
read_column <- function(values, reader, name) {
  if (reader$kind != "text" && !is_text(values)) {
    if (is_date(values) != (reader$kind == "date") && !all(is.na(values))) {
      abort(
        "data", "`", name, "` is ", kind_of(values), " in `newdata`, unlike the audited column."
      )
    }
    if (reader$kind == "date") return(list(values = date_numbers(values, reader)))
    return(list(values = as.double(plain_column(in_units_of(values, reader$like, name), name))))
  }
  text <- cell_text(values)
  labels <- unique(text)
  marked <- is_missing_mark(labels) & !is.na(labels)
  blank <- is.na(labels) | has_pattern(labels, "^\\s*$")
  if (reader$kind == "text") {
    # Among codes as short as it, "NA" or "-" is one more code. "Nan" and "Null" are names.
    longest <- max(nchar(labels[!marked & !blank], "bytes"), 0)
    marked <- marked & (longest > 3 | nchar(labels, "bytes") > longest) &
      !has_pattern(labels, "^N[a-z]+$")
    read <- label_readings(labels)
  } else {
    marked <- marked | has_pattern(labels, missing_words)
    parse <- if (reader$kind %in% c("date", "clock")) read_dates else read_numbers
    read <- parse(replace(labels, marked | blank | !validEnc(labels), ""), reader)
  }
  read$value[marked | blank] <- NA
  read[marked, -1] <- list("missing-value code", ", which stands for a missing value", TRUE)
  read$cause[blank] <- NA
  at <- match(text, labels)
  rows <- which(!is.na(read$cause)[at])
  odd <- c(list(row = rows), lapply(read[-1], `[`, at[rows]))
  # Text that many rows hold, such as "<5", is a way of recording, and no reason to lose them.
  lost <- !odd$recovered
  rare <- sum(lost) <= max(2, 0.02 * length(text)) & !has_pattern(text[rows], "^\\s*[<>]")
  odd$status <- ifelse(lost & rare, "removed", "kept")
  list(values = read$value[at], odd = odd)
}

missing_words <- paste0(
  "(?i)^\\s*(missing|unknown|unk|none|nil|refused|n[./]?d[.]?|tb[ad]|[-?.*x]+|",
  "not (available|applicable|known|recorded|measured)|no (data|answer))\\s*$"
)

# What was made of each label: its `value` and, if it is odd, the cause and the evidence
label_readings <- function(value) {
  data.frame(value, cause = NA_character_, why = NA_character_, recovered = FALSE)
}

# Values that the sheet holds, as their column would have them in text
written <- function(reader, values) {
  text <- switch(reader$kind,
    date = format(as_moments(values, reader), reader$format),
    clock = sprintf("%02d:%02d", round(values) %/% 60, round(values) %% 60),
    text = as.character(values),
    paste0(reader$before, chartr(".", reader$mark %||% ".", sprintf("%.12g", values)), reader$after)
  )
  replace(text, is.na(values), NA)
}
