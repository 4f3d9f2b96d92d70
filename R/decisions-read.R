# A reviewer's decisions, as a page saves them or as they are typed into a spreadsheet.

# Check a table of decisions, and keep the lines that hold one
# `ids`: the names of the id columns.
# Returns a list: the `lines`, as text, and their `keys`, which has the columns that name the rows.
read_decisions <- function(decisions, ids) {
  if (!is.data.frame(decisions)) {
    abort_argument("decisions", "a data frame, as read.csv() gives", decisions)
  }
  field <- function(name) {
    at <- header_position(name, names(decisions))
    if (!is.na(at)) typed_text(decisions[[at]])
  }
  if (is.null(field("decision"))) abort_no_decisions(decisions)
  names <- c("column", "value", "label", "decision", "corrected", "note")
  lines <- lapply(with_names(names, names), function(name) {
    field(name) %||% rep(NA_character_, nrow(decisions))
  })
  lines <- list2DF(c(list(line = seq_len(nrow(decisions))), lines))
  lines$decision <- read_verdicts(lines)
  lines$note <- trim_spaces(lines$note)
  lines$value <- ifelse(is.na(lines$label), lines$value, lines$label)
  decided <- which(!is.na(lines$decision))
  id <- lapply(with_names(ids, ids), function(name) {
    (field(paste0("id_", name)) %||% field(name))[decided]
  })
  keys <- list(
    id = if (!any(vapply(id, is.null, NA))) id, name = field("name")[decided],
    row = field("row")[decided]
  )
  if (length(keys$id) == 0 && is.null(keys$name) && is.null(keys$row)) {
    abort(
      "decisions", "`decisions` does not say which rows it means. It needs the column ",
      if (length(ids) > 0) listing(ids, "`") else "`name` or `row`, or the same `id` as the table",
      "."
    )
  }
  list(lines = lines[decided, ], keys = keys)
}

# A header may have changed its case, or have been made a valid name by read.csv()
header_position <- function(name, headers) {
  plain <- function(text) {
    # The first may begin with what is left of a byte order mark.
    text <- sub("^(X.U.FEFF.|X[.]{3}|\u00ef[.]{2}|\ufeff)", "", enc2utf8(text))
    gsub("^x?[.]+|[.]+$", "", tolower(make.names(trim_spaces(text))))
  }
  exact <- match(name, headers)
  if (is.na(exact)) match(plain(name), plain(headers)) else exact
}

trim_spaces <- function(text) trimws(text, whitespace = "[\\h\\v]")

# A column as text, with `NA` for an empty cell
typed_text <- function(values) {
  text <- enc2utf8(cell_text(values))
  if (!all(validUTF8(text))) {
    abort(
      "decisions", "Line ", which(!validUTF8(text))[1], " of `decisions` is not valid text. Give ",
      "read.csv() the file's encoding, as in `fileEncoding = \"windows-1252\"`."
    )
  }
  # The apostrophe keeps a spreadsheet from taking the text for a formula.
  text <- sub("^'(?=[-=+@\t\r'])", "", text, perl = TRUE)
  replace(text, trim_spaces(text) %in% c("", "NA"), NA)
}

read_verdicts <- function(lines) {
  verdicts <- tolower(sub("[.]$", "", trim_spaces(lines$decision)))
  unknown <- which(!verdicts %in% c("wrong", "right", NA))
  if (length(unknown) > 0) {
    abort(
      "decisions", "A `decision` must be \"wrong\", \"right\" or empty, but line ", unknown[1],
      " of `decisions` has \"", lines$decision[unknown[1]], "\". A true value goes in `corrected`."
    )
  }
  replace(verdicts, is.na(verdicts) & !is.na(lines$corrected), "wrong")
}

abort_no_decisions <- function(decisions) {
  has_word <- function(text) {
    grepl("(^|[;\t,.])\\W*decision\\W*($|[;\t,.])", text, TRUE, useBytes = TRUE)
  }
  below <- which(Reduce(`|`, lapply(decisions, has_word), FALSE))
  remedy <- if (any(has_word(names(decisions))) && ncol(decisions) < 3) {
    "Its columns have run together: read the file with read.csv2() or read.delim()."
  } else if (length(below) > 0) {
    paste0("Its header is in line ", below[1], ": leave out the lines above it with `skip`.")
  } else {
    "Add one to the table from wrong_values(), with \"wrong\" or \"right\" in it."
  }
  abort("decisions", "`decisions` has no column `decision`. ", remedy)
}

# What is left of an id or a label after a spreadsheet, which drops zeros, spaces and case
loose_text <- function(text) {
  text <- tolower(trim_spaces(text))
  numeric <- which(is_plain_number(text))
  text[numeric] <- sprintf("%.15g", as.double(text[numeric]))
  # read.csv() takes a column of T and F for a logical one.
  sub("^(t)rue$|^(f)alse$", "\\1\\2", text)
}

# The numbers that each text may stand for, as a column like this one stores them
# Returns a matrix with a column for each way to read it. Most texts have one reading, or none.
typed_readings <- function(text, like) {
  text <- trim_spaces(text)
  if (is_date(like)) return(date_readings(text, like))
  text <- gsub("[\\h'\u2019]", "", gsub("\u2212", "-", text, fixed = TRUE), perl = TRUE)
  read <- function(point, group) {
    thousands <- sprintf("^[-+]?[1-9][0-9]{0,2}([%s][0-9]{3})+([%s][0-9]*)?$", group, point)
    grouped <- grepl(thousands, text)
    plain <- replace(text, grouped, gsub(group, "", text[grouped], fixed = TRUE))
    plain <- replace(chartr(point, ".", plain), grepl(group, plain, fixed = TRUE), NA)
    as.double(replace(plain, !is_plain_number(plain) & !plain %in% c("Inf", "-Inf"), NA))
  }
  # What R reads as a number is one, so 1.234 is never a thousand.
  cbind(read(".", ","), replace(read(",", "."), is_plain_number(text), NA))
}

date_readings <- function(text, like) {
  text <- sub("^([0-9]+)[./]([0-9]+)[./]", "\\1-\\2-", sub("T", " ", text, fixed = TRUE))
  zone <- if (inherits(like, "Date")) "UTC" else attr(like, "tzone")[1] %||% ""
  read <- function(order, shape) {
    seconds <- rep(NA_real_, length(text))
    for (time in c(" %I:%M:%OS %p", " %I:%M %p", " %H:%M:%OS", " %H:%M", "")) {
      open <- which(is.na(seconds) & grepl(shape, text))
      seconds[open] <- as.double(as.POSIXct(strptime(text[open], paste0(order, time), zone)))
    }
    if (inherits(like, "Date")) seconds %/% 86400 else seconds
  }
  year_last <- "^[0-9]{1,2}-[0-9]{1,2}-[0-9]{4}"
  # A bare number is R's own count, or a spreadsheet's of the days since 1899-12-30.
  count <- as.double(replace(text, !is_plain_number(text), NA))
  cbind(
    read("%Y-%m-%d", "^[0-9]{4}-"), read("%d-%m-%Y", year_last), read("%m-%d-%Y", year_last),
    count, count - 25569
  )
}
