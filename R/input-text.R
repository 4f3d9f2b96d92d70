# What programs write for a missing number. No one names a category so.
missing_marks <- c(
  "", "-", "--", ".", "?", "na", "n/a", "n.a.", "nan", "null",
  "#n/a", "#div/0!", "#value!", "#ref!", "#num!"
)

# Up to this many different numbers, each used more than once, may well be codes for categories.
most_codes <- 20

is_text <- function(values) is.character(values) || is.factor(values)

# Match by bytes, so that text in any encoding can be read
has_pattern <- function(labels, pattern) grepl(pattern, labels, perl = TRUE, useBytes = TRUE)

# Which labels R would read as numbers, which people would, and which stand for a missing one
is_plain_number <- function(labels) {
  has_pattern(labels, "^\\s*[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?\\s*$")
}

is_written_number <- function(labels) {
  # Signs, currencies, per cent, accountants' brackets, and a spreadsheet's quote and equals sign.
  before <- "^[-+($'=\"\\s\\x80-\\xff]*"
  after <- "[-%)$\"\\s\\x80-\\xff]*$"
  digits <- "[.,]?[0-9][0-9.,' \\x80-\\xff]*([eE][-+]?[0-9]+)?"
  # Dates and section numbers have several dots, but not three digits after each.
  dotted <- has_pattern(labels, "[.][0-9]{1,2}[.]")
  has_pattern(labels, paste0(before, digits, after)) & !dotted
}

is_missing_mark <- function(labels) {
  marked <- !has_pattern(labels, "[^ -~]")
  marked[marked] <- tolower(trimws(labels[marked])) %in% missing_marks
  marked
}

# Refuse numbers that were read as text, which would become one dummy for each value
check_text_column <- function(values, name) {
  labels <- if (is.factor(values)) levels(values) else unique(as.vector(values))
  labels <- labels[!is.na(labels)]
  if (!looks_numeric(labels, values) || is_deliberate_factor(values)) return(invisible())
  plain <- is_plain_number(labels)
  if (all(plain)) {
    abort(
      "data", "`", name, "` holds numbers stored as text, such as \"", labels[1],
      "\". Convert it with as.numeric(), or write factor(", name, ") in a formula if they are ",
      "categories."
    )
  }
  # A stray word is a likelier cause than a format, and is named first.
  stray <- labels[!is_written_number(labels)]
  culprit <- encodeString(c(stray, labels[!plain])[1], quote = "\"")
  remedy <- if (length(stray) > 0) {
    paste0("Correct it, or read the file with `na.strings = ", culprit, "`")
  } else if (all(has_pattern(labels, "^\\s*[-+]?[0-9]*(,[0-9]+)?([eE][-+]?[0-9]+)?\\s*$"))) {
    "Read the file with `dec = \",\"` if the commas are decimal, or else remove them"
  } else {
    "Remove the marks and convert it with as.numeric()"
  }
  abort(
    "data", "`", name, "` looks numeric but is text, because of values such as ", culprit, ". ",
    remedy, ". Write factor(", name, ") in a formula if it really holds categories."
  )
}

# Whether a factor shows signs that reading a file would not leave
is_deliberate_factor <- function(values) {
  if (!is.factor(values)) return(FALSE)
  is.ordered(values) || !is.null(attr(values, "contrasts")) || all(is_plain_number(levels(values)))
}

# Whether text holds measurements rather than categories that are named by numbers
looks_numeric <- function(labels, values) {
  if (!any(has_pattern(labels, "[0-9]"))) return(FALSE)
  number <- is_written_number(labels)
  marked <- is_missing_mark(labels)
  numbers <- labels[number]
  if (length(numbers) < max(2, 1.5 * sum(!number & !marked))) return(FALSE)
  if (are_identifiers(numbers, labels[!number & !marked], values)) return(FALSE)
  if (length(numbers) > min(most_codes, length(values) / 2)) return(TRUE)
  # A few values could be codes, so only a sign of a misread file counts against them.
  commas <- any(has_pattern(numbers, "[0-9],[0-9]"))
  all(number | marked) && (commas || any(marked) && is.character(values))
}

# Whole numbers are names if they are padded with zeros, like postcodes, or mixed with codes such
# as "B12", or if other names are common among them, like the chromosomes X and Y
# `numbers`, `words`: the distinct values of each kind.
are_identifiers <- function(numbers, words, values) {
  if (!all(has_pattern(numbers, "^[0-9]+$"))) return(FALSE)
  if (any(has_pattern(numbers, "^0[0-9]"))) return(TRUE)
  if (sum(has_pattern(words, "^[A-Za-z]+[0-9]+$")) > 1) return(TRUE)
  no_answer <- "(?i)^[<>]|unknown|missing|none|refused|not |know"
  names <- words[!has_pattern(words, no_answer)]
  length(names) > 1 && mean(values %in% names) > 0.03
}
