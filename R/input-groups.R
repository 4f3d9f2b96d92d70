# Values as groups, and the labels by which new rows find their group again.

# A factor with a level for each distinct value. `factor()` would merge numbers that print alike.
as_groups <- function(values) {
  if (inherits(values, "integer64")) values <- as.character(values)
  distinct <- unique(values)
  distinct <- distinct[order(distinct, method = "radix")]
  codes <- match(unclass(values), unclass(distinct))
  labels <- id_text(distinct)
  if (is.double(distinct) && !is.object(distinct)) {
    # A label must tell its number from every other, whichever of them a table holds.
    rounded <- which(suppressWarnings(as.double(labels)) != distinct)
    labels[rounded] <- sprintf("%.17g", distinct[rounded])
  }
  structure(codes, levels = make.unique(labels), class = "factor")
}

# Each label's position among some levels
#
# One value has several spellings: R writes 100000 as "1e+05" in a factor, rounds to 15 digits, and
# leaves out the time of day if all its times are midnight.
match_levels <- function(labels, levels) {
  found <- match(labels, levels)
  lost <- which(is.na(found) & !is.na(labels))
  if (length(lost) == 0) return(found)
  distinct <- unique(labels[lost])
  keys <- plain_spelling(levels)
  again <- match(plain_spelling(distinct), keys, incomparables = keys[duplicated(keys)])
  # Two whole numbers that are written out differ, even if only in the sixteenth digit.
  again[!has_pattern(paste(distinct, levels[again]), "[0-9][.e:]")] <- NA
  replace(found, lost, again[match(labels[lost], distinct)])
}

# Labels in one spelling. A combination's parts are joined by "_".
plain_spelling <- function(labels) {
  number <- "(?<![^_])-?(0|[1-9][0-9]*)([.][0-9]*[1-9])?(e[-+][0-9]{2,3})?(?![^_])"
  plain <- which(has_pattern(labels, "^[ -~]+$"))
  text <- gsub(" 00:00:00", "", labels[plain], fixed = TRUE)
  long <- has_pattern(text, "[0-9]e|[0-9.]{16}")
  places <- gregexpr(number, text[long], perl = TRUE)
  regmatches(text[long], places) <- lapply(regmatches(text[long], places), function(numbers) {
    sprintf("%.15g", as.double(numbers))
  })
  replace(labels, plain, text)
}
