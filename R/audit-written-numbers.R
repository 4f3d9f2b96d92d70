# Numbers as people type them: with units, currencies, separators, and letters for digits.

# Each unit's names, what it measures, and its size
known_units <- data.frame(
  unit = c(
    "mg", "g", "kg", "oz", "lb", "mm", "cm", "m", "km", "in", "ft", "mi", "ml", "l",
    "s", "min", "h", "days", "weeks", "months", "years", "%", "fraction"
  ),
  names = c(
    "mg", "g|gr|grams?", "kgs?|kilos?|kilograms?", "oz|ounces?", "lbs?|pounds?", "mm",
    "cms?|centimet(re|er)s?", "m|met(re|er)s?", "kms?|kilomet(re|er)s?", "in|inch|inches",
    "ft|feet|foot", "mi|miles?", "ml", "l|lit(re|er)s?", "s|secs?|seconds?", "mins?|minutes?",
    "h|hrs?|hours?", "days?", "wks?|weeks?", "mos?|months?", "yrs?|years?", "%|pct|percent",
    "fraction"
  ),
  measure = rep(c("mass", "length", "volume", "time", "share"), c(5, 7, 2, 7, 2)),
  size = c(
    1e-3, 1, 1e3, 28.349523125, 453.59237, 1e-3, 0.01, 1, 1e3, 0.0254, 0.3048, 1609.344, 1e-3, 1,
    1, 60, 3600, 86400, 604800, 2629800, 31557600, 0.01, 1
  )
)

# The line of `known_units` that the first word of each text names, or `NA`
unit_line <- function(text) {
  line <- rep(NA_integer_, length(text))
  for (k in seq_len(nrow(known_units))) {
    line[has_pattern(text, paste0("(?i)^\\s*(", known_units$names[k], ")([.\\s]|$)"))] <- k
  }
  line
}

# Each label's `number`, what stands `before` and `after` it, and the `marks` within it
# `mark`: the column's decimal mark, which settles what "1,234" means.
number_parts <- function(labels, mark) {
  pattern <- paste0(
    "^\\s*([-+(\u2212]?)\\s*(\\p{Sc}?\\s?)(-?)((?:[0-9]+(?:[ ,.'\u00a0][0-9]{3}(?![0-9]))*",
    "(?:[.,][0-9]*)?|[.,][0-9]+)(?:[eE][-+]?[0-9]+)?)([^0-9]*?)[)]?\\s*$"
  )
  labels <- enc2utf8(labels)
  labels[!grepl(pattern, labels, perl = TRUE)] <- NA
  part <- function(groups) sub(pattern, groups, labels, perl = TRUE)
  body <- part("\\4")
  digits <- gsub("[ '\u00a0]", "", body, perl = TRUE)
  comma <- has_pattern(digits, ",([0-9]{1,2}|[0-9]{4,})$|[.].*,|^0?,") |
    mark == "," & has_pattern(digits, "^[^,]*,[0-9]*$|^[1-9][0-9]{0,2}([.][0-9]{3})+$")
  digits <- ifelse(
    comma, chartr(",", ".", gsub(".", "", digits, fixed = TRUE)), gsub(",", "", digits)
  )
  sign <- ifelse(grepl("[-(\u2212]", part("\\1\\3"), perl = TRUE), -1, 1)
  data.frame(
    number = sign * suppressWarnings(as.double(digits)), before = part("\\2"), after = part("\\5"),
    comma, grouped = !comma & !is_plain_number(body) & !is.na(body),
    signed = grepl("[(\u2212]", part("\\1"), perl = TRUE)
  )
}

# How to read text that holds measurements, or `NULL` if it holds codes or names
# `counts`: from `label_counts()`.
written_number_reader <- function(counts, name) {
  rows <- counts$rows
  share <- function(chosen, among = TRUE) sum(rows[chosen & among], na.rm = TRUE) / sum(rows[among])
  if (is_id_name(name) || share(has_pattern(counts$label, "^0[0-9]+$")) > 0.02) return(NULL)
  decimals <- function(mark) share(has_pattern(counts$label, paste0(mark, "[0-9]{1,2}(?![0-9])")))
  mark <- if (decimals(",") > decimals("[.]")) "," else "."
  parts <- number_parts(counts$label, mark)
  read <- !is.na(parts$number)
  line <- unit_line(parts$after)
  bare <- read & parts$after == ""
  if (!any(read)) return(NULL)
  # What nearly all of the rows have is the column's own style.
  usual <- function(text) {
    first <- commonest(text[read], rows[read])
    if (share(text == first, read) > 0.8) first else ""
  }
  after <- usual(parts$after)
  measured <- bare | !is.na(line) | read & parts$after == after
  # A few whole numbers with no unit are as likely to name categories.
  few <- length(unique(parts$number[measured])) < fewest_values && all(is.na(line))
  lettered <- read & !measured & has_pattern(parts$after, "^[[:alpha:]]$")
  if (any(share(measured) < readable_share, few, share(lettered) > most_broken_share / 2)) {
    return(NULL)
  }
  large <- read & abs(parts$number) >= 1000
  plain <- if (sum(rows[bare]) >= fewest_values) bare else measured
  usual_range <- quantiles(rep(parts$number[plain], rows[plain]), c(0.02, 0.98))
  list(
    kind = "number", mark = mark, before = usual(parts$before), after = after,
    grouped = isTRUE(share(parts$grouped, large) > 0.8), range = usual_range,
    unit = column_unit(name, parts$number, line, rows, usual_range)
  )
}

# The unit that a column's name ends in, or else the commonest whose numbers are like the rest
column_unit <- function(name, numbers, line, rows, range) {
  named <- if (
    has_pattern(name, "[_. (][[:alpha:]]+[)]?$")
  ) unit_line(sub(".*[_. (]|[)]$", "", name))
  if (length(named) == 1 && !is.na(named)) return(named)
  middle <- stats::ave(numbers, replace(line, is.na(line), 0), FUN = stats::median)
  alike <- which(!is.na(line) & middle >= range[1] & middle <= range[2])
  if (length(alike) > 0) commonest(line[alike], rows[alike]) else NA_integer_
}

read_numbers <- function(labels, reader) {
  mark <- reader$mark %||% "."
  range <- reader$range %||% c(-Inf, Inf)
  parts <- number_parts(labels, mark)
  line <- unit_line(parts$after)
  read <- label_readings(parts$number)
  own_unit <- parts$after == (reader$after %||% "") | (line == reader$unit %||% NA) %in% TRUE
  plausible <- function(x) x >= range[1] - diff(range) / 2 & x <= range[2] + diff(range) / 2

  lettered <- chartr("OoIl", "0011", labels)
  misread <- !own_unit %in% TRUE & has_pattern(labels, "[0-9]") & is_plain_number(lettered)
  read$value[misread] <- as.double(lettered[misread])
  converted <- in_column_unit(parts$number, replace(line, own_unit | misread, NA), reader, range)
  other_unit <- !is.na(line) & !own_unit & !misread
  read$value[other_unit] <- converted$value[other_unit]

  styled <- !parts$after %in% (reader$after %||% "") | parts$before != reader$before %||% "" |
    parts$comma & mark != "," | parts$grouped & !isTRUE(reader$grouped) | parts$signed
  sure <- own_unit & !parts$grouped | other_unit & !is.na(reader$unit %||% NA)
  read$recovered <- !is.na(read$value) & (sure | plausible(read$value)) %in% TRUE
  # "12b" may be another thing than 12.
  read$recovered[
    !own_unit & !misread & is.na(line) & has_pattern(parts$after, "^[[:alpha:]]$")
  ] <- FALSE
  read$cause[styled] <- "format"
  read$why <- paste0(", which is ", sprintf("%.10g", read$value), " written another way")
  read$cause[misread] <- "not a number"
  read$why[misread] <- ", with a letter where a digit belongs"
  changed <- other_unit & !is.na(converted$why)
  read$cause[changed] <- "change of unit"
  read$why[changed] <- converted$why[changed]
  lost <- !is.na(read$cause) & !read$recovered
  read[lost, 1:3] <- list(NA, "not a number", ", in a column of numbers")
  read
}

# Numbers converted to the column's unit or, if that is not known, to the only one that fits
in_column_unit <- function(numbers, line, reader, range) {
  value <- rep(NA_real_, length(numbers))
  why <- rep(NA_character_, length(numbers))
  for (from in unique(line[!is.na(line)])) {
    mine <- which(line == from)
    to <- which(known_units$measure == known_units$measure[from])
    middle <- stats::median(numbers[mine]) * known_units$size[from] / known_units$size[to]
    fits <- middle >= range[1] & middle <= range[2]
    to <- if (is.na(reader$unit %||% NA)) to[fits] else intersect(to, reader$unit)
    if (from %in% to) to <- from
    if (length(to) != 1) next
    factor <- known_units$size[from] / known_units$size[to]
    value[mine] <- signif(numbers[mine] * factor, if (to == from) 15 else 6)
    if (to == from) next
    why[mine] <- sprintf(
      ", and from %s to %s (a factor of %.4g) that is %.6g",
      known_units$unit[from], known_units$unit[to], factor, value[mine]
    )
  }
  list(value = value, why = why)
}
